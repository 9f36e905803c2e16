//! A pack's header, and the index at its end that says where everything is.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::bands::BandBox;
use super::blocks::{BLOCK, HEADER, read_at};
use super::fuse::Keyless;
use super::keyed::{ByteRuns, Keyed};
use crate::error::{Result, fail};
use crate::store::digest::Checksum;
use crate::store::identity::{self, RulesetId, Sample};
use crate::store::shard::{Shard, TINTED};
use crate::store::sqlite::sql::{PACK_MAGIC, damaged};

pub(super) const FORMAT: u64 = 2;

/// A scope, a size, and which of how many shards.
pub(crate) type Finished = (String, u32, u32, u32);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Index {
    pub(super) metadata: BTreeMap<String, String>,
    /// One form for each value and its negative.
    pub(super) forms: ByteRuns,
    /// The number of values, counting negatives.
    pub(super) values: u64,
    pub(super) rulesets: Vec<Section>,
    /// Where the body ends and the checksums of its blocks begin. Format 1 has none.
    pub(super) checksums: Option<u64>,
}

/// What a pack has of one ruleset.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Section {
    pub(super) name: String,
    pub(super) definition: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) samples: Vec<Sample>,
    pub(super) finished: BTreeSet<Finished>,
    pub(super) sizes: BTreeMap<u32, SizeTables>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) bands: Vec<BandBox>,
}

/// The regions of one size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SizeTables {
    /// Every region that has a serial, if the size is complete.
    pub(super) keyless: Option<Keyless>,
    pub(super) keyed: Option<Keyed>,
    /// What they add to the digest.
    pub(super) sum: Checksum,
}

impl SizeTables {
    pub(super) fn regions(&self) -> u64 {
        let keyless = self.keyless.map_or(0, |table| table.regions);
        keyless.saturating_add(self.keyed.map_or(0, |table| table.regions))
    }
}

impl Section {
    pub(super) fn identity(&self) -> RulesetId {
        let identity = RulesetId::new(&self.name, self.definition.as_deref());
        identity.samples.lock().clone_from(&self.samples);
        identity
    }

    /// Whether the pack has this shard of one size of an enumeration, or all of that size.
    pub(super) fn is_finished(&self, scope: &str, size: u32, shard: Shard) -> bool {
        let has =
            |scope: &str, index, count| self.finished.contains(&(scope.into(), size, index, count));
        let is_whole = |(own, at, _, count): &Finished| {
            let serves = own == scope || (own.is_empty() && scope != TINTED);
            serves && *at == size && (1..=*count).all(|index| has(own, index, *count))
        };
        has(scope, shard.index, shard.count) || self.finished.iter().any(is_whole)
    }

    pub(super) fn reach(&self) -> u32 {
        (1..).take_while(|&size| self.is_finished("", size, Shard::WHOLE)).last().unwrap_or(0)
    }
}

impl Index {
    /// Reads the index, and where the body ends and what its hash should be. It checks that every
    /// table lies within the body.
    pub(super) fn read(file: &File) -> Result<(Self, (u64, blake3::Hash))> {
        let mut header = [0; HEADER];
        read_at(file, &mut header, 0)?;
        let [format, at, length] =
            [1, 2, 3].map(|word| u64::from_le_bytes(header.as_chunks().0[word]));
        if !(1..=FORMAT).contains(&format) {
            fail!(
                Format,
                "this pack has format {format}, and this gamecat reads up to {FORMAT}; upgrade it"
            );
        }
        if at < HEADER as u64 || at.checked_add(length) != file.metadata().ok().map(|it| it.len()) {
            return Err(damaged("it is cut short, or has bytes added"));
        }
        let mut text = vec![0; length as usize];
        read_at(file, &mut text, at)?;
        if blake3::hash(&text) != header[64..] {
            return Err(damaged("its index does not match its hash"));
        }
        let index: Self = serde_json::from_slice(&text).map_err(damaged)?;
        let end = index.checksums.unwrap_or(at);
        if index.checksums.is_some() && end.checked_add(4 * end.div_ceil(BLOCK)) != Some(at) {
            return Err(damaged("its checksums lie outside the file"));
        }
        let fits = |start: u64, length: Option<u64>| {
            length.and_then(|length| start.checked_add(length)).is_some_and(|last| last <= end)
        };
        let is_sound = |tables: &SizeTables| {
            tables.keyless.is_none_or(|table| fits(table.at, table.length()))
                && tables.keyed.is_none_or(|table| fits(table.buckets.at, table.buckets.length()))
        };
        let mut strata = index.rulesets.iter().flat_map(|section| section.sizes.values());
        if !fits(index.forms.at, index.forms.length())
            || index.forms.count >> 31 > 0
            || !strata.all(is_sound)
            || !index.rulesets.iter().flat_map(|it| &it.bands).all(|it| fits(it.at, it.length()))
        {
            return Err(damaged("a table lies outside the file"));
        }
        Ok((index, (end, blake3::Hash::from_bytes(header.as_chunks().0[1]))))
    }

    /// The header of a file in which this text of an index follows a body with this hash.
    pub(super) fn header(at: u64, body: blake3::Hash, text: &[u8]) -> Vec<u8> {
        let numbers = [FORMAT, at, text.len() as u64].map(u64::to_le_bytes);
        [PACK_MAGIC, numbers.as_flattened(), body.as_bytes(), blake3::hash(text).as_bytes()]
            .concat()
    }

    /// The digest of a database with the same regions, given what their values add to it.
    pub(super) fn digest(&self, mut sum: Checksum) -> String {
        let mut claims = Vec::new();
        for section in &self.rulesets {
            section.sizes.values().for_each(|tables| sum.add(tables.sum, 1));
            let (name, reach) = (&section.name, section.reach());
            claims.extend(
                section
                    .bands
                    .iter()
                    .map(|it| json!(["bands", name, it.rows, it.columns]).to_string()),
            );
            claims.extend((reach > 0).then(|| json!(["reach", name, reach]).to_string()));
            claims.extend(
                section
                    .definition
                    .iter()
                    .map(|text| json!([identity::key(name), text]).to_string()),
            );
        }
        sum.digest(claims)
    }
}
