//! Writing a pack, a size at a time and in bounded memory.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bands::{BandBox, PackedBands};
use super::bits;
use super::blocks::{Blocks, BodyHasher, HEADER};
use super::fuse::{Keyless, Scrambled, scramble};
use super::index::{Finished, Index, Section, SizeTables};
use super::keyed::{ByteRuns, Keyed, bucket_of};
use super::reader::Pack;
use crate::error::{Error, Result, fail};
use crate::store::digest::Checksum;
use crate::store::form::{Form, encoding};
use crate::store::identity::RulesetId;
use crate::store::regions::ValuedRegion;
use crate::store::shard::Shard;
use crate::store::sorter::RegionSorter;
use crate::store::sqlite::sql::in_file;
use crate::util::atomic_file::{StagingDir, folder_of};
use crate::util::external_sort::ExternalSort;
use crate::util::{parallel, with_stack};
use crate::value::{Id, Values};

/// The regions of one size on their way into a pack. Any number of threads can add to it, and
/// each region must come once.
pub(crate) struct SizeWriter {
    size: u32,
    is_whole: bool,
    keyed: RegionSorter,
    gathered: Mutex<Collected>,
}

struct Collected {
    keyless: ExternalSort<(Scrambled, Id)>,
    count: u64,
    values: FxHashSet<Id>,
    sum: Checksum,
}

impl SizeWriter {
    pub(crate) fn add(&self, page: &[ValuedRegion]) -> Result<()> {
        let (mut sum, serial) =
            (Checksum::default(), |region: &ValuedRegion| region.serial.filter(|_| self.is_whole));
        page.iter().try_for_each(|region| self.keyed.term(region).map(|term| sum.add(term, 1)))?;
        self.keyed.add(page.iter().filter(|region| serial(region).is_none()))?;
        let gathered = &mut *self.gathered.lock();
        gathered.sum.add(sum, 1);
        for region in page {
            gathered.values.insert(region.value);
            if let Some(serial) = serial(region) {
                gathered.keyless.push((scramble(serial), region.value))?;
                gathered.count += 1;
            }
        }
        Ok(())
    }
}

/// The bytes after the header.
struct Body {
    target: PathBuf,
    file: BufWriter<File>,
    hasher: BodyHasher,
}

impl Body {
    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.hasher.update(bytes);
        self.file.write_all(bytes).map_err(|cause| Error::io(&self.target, cause))
    }

    /// Copies bytes of another pack, and returns where they now start.
    fn copy(&mut self, from: &Blocks, start: u64, length: Option<u64>) -> Result<u64> {
        let (at, end) = (self.hasher.end(), start + length.unwrap_or(0));
        for piece in (start..end).step_by(1 << 20) {
            self.put(&from.gather(piece..end.min(piece + (1 << 20)), false)?)?;
        }
        Ok(at)
    }

    /// Ends runs that began at `at`, given the offset of each.
    fn end_runs(&mut self, at: u64, mut offsets: Vec<u64>) -> Result<ByteRuns> {
        let runs = ByteRuns { at, count: offsets.len() as u64, bytes: self.hasher.end() - at };
        offsets.push(runs.bytes);
        self.put(&bits::write(offsets.into_iter(), bits::width_of(runs.bytes))).map(|()| runs)
    }
}

/// A pack that has no name yet.
pub(crate) struct PackWriter {
    body: Body,
    file: PathBuf,
    staging: StagingDir,
    values: Values,
    index: Index,
    /// The pack that it extends. Its values keep their codes, so its tables are copied as they are.
    base: Option<Arc<Pack>>,
    /// The code of each value or else of its negative, and the forms with their offsets.
    codes: FxHashMap<Id, u32>,
    forms: (Vec<u8>, Vec<u64>),
    sum: Checksum,
}

impl PackWriter {
    pub(crate) fn new(target: &Path, base: Option<&Arc<Pack>>, values: &Values) -> Result<Self> {
        let staging = StagingDir::beside(target)?;
        let path = staging.file("pack")?;
        let file = File::options().write(true).open(&path).and_then(|mut file| {
            file.write_all(&[0; HEADER]).map(|()| BufWriter::with_capacity(1 << 18, file))
        });
        let (file, hasher) =
            (file.map_err(|cause| Error::io(target, cause))?, BodyHasher::default());
        let body = Body { target: target.into(), file, hasher };
        let (index, codes, forms, sum) = Default::default();
        let (values, base) = (values.clone(), base.cloned());
        let mut fresh = Self { body, file: path, staging, values, index, base, codes, forms, sum };
        if let Some(base) = fresh.base.clone() {
            base.check_bytes(&fresh.values.arena().budget)?;
            for (g, number) in base.forms(&fresh.values)?.all()?.into_iter().zip(0..) {
                fresh.number(g, &base.index.forms.get(&base.blocks, number)?)?;
            }
            let bare = |section: &Section| Section {
                sizes: BTreeMap::new(),
                bands: Vec::new(),
                ..section.clone()
            };
            fresh.index.rulesets = base.index.rulesets.iter().map(bare).collect();
            fresh.index.metadata = base.index.metadata.clone();
            // These describe a pack as it was shipped, which this one no longer is.
            fresh.index.metadata.retain(|name, _| name != "selection" && name != "recipe");
        }
        Ok(fresh)
    }

    fn section(&mut self, identity: &RulesetId) -> Result<&mut Section> {
        let rulesets = &mut self.index.rulesets;
        let section = match rulesets.iter().position(|section| section.name == identity.name) {
            Some(at) => &mut rulesets[at],
            None => {
                let (samples, finished, sizes, bands) = Default::default();
                let (name, definition) = (identity.name.clone(), identity.definition.clone());
                rulesets.push_mut(Section { name, definition, samples, finished, sizes, bands })
            }
        };
        let checked = identity.check_against(section.definition.as_deref());
        let new = checked.and_then(|()| identity.new_samples(&section.samples));
        section.samples.extend(in_file(&self.body.target, new)?);
        Ok(section)
    }

    /// Claims these shards of enumerations, whose regions must then be added.
    pub(crate) fn claim(&mut self, identity: &RulesetId, finished: Vec<Finished>) -> Result<()> {
        self.section(identity).map(|section| section.finished.extend(finished))
    }

    /// Starts writing one size, which replaces that size of the base pack. The enumerations that it
    /// finishes must have been recorded first.
    pub(crate) fn start(&mut self, identity: &RulesetId, size: u32) -> Result<SizeWriter> {
        let is_whole = self.section(identity)?.is_finished("", size, Shard::WHOLE);
        let (folder, (count, values, sum)) = (folder_of(&self.body.target), Default::default());
        let keyless = ExternalSort::new(&self.values.arena().budget, &folder);
        let gathered = Collected { keyless, count, values, sum }.into();
        Ok(SizeWriter {
            size,
            is_whole,
            keyed: RegionSorter::new(&identity.name, size, &folder, &self.values),
            gathered,
        })
    }

    fn number(&mut self, g: Id, form: &[u8]) -> Result<u32> {
        let code = 2 * self.forms.1.len() as u32;
        self.forms.1.push(self.forms.0.len() as u64);
        self.forms.0.extend(form);
        self.codes.insert(g, code);
        self.index.values += self.sum.add_value(self.values.arena(), g)?;
        self.values.arena().budget.step().map(|()| code)
    }

    fn known(&self, g: Id) -> Option<u32> {
        self.codes.get(&g).copied().or_else(|| Some(self.codes.get(&-g)? + 1))
    }

    fn code(&mut self, g: Id) -> Result<u32> {
        if let Some(code) = self.known(g) {
            return Ok(code);
        }
        let values = self.values.clone();
        let form = with_stack(|| Form::of(values.arena(), g, |option| self.code(option)))?;
        self.number(g, &form.encode())
    }

    pub(crate) fn add(&mut self, identity: &RulesetId, size: SizeWriter) -> Result<()> {
        let (Collected { keyless, count, values: met, sum }, values) =
            (size.gathered.into_inner(), self.values.clone());
        values.arena().budget.progress().stage(&format!("packing size {}", size.size), count);
        // Ids follow thread timing, and the bytes must not.
        let mut met = parallel::map(&Vec::from_iter(met), |&g| Ok((values.arena().key(g)?, g)))?;
        met.sort_unstable();
        met.into_iter().try_for_each(|(_, g)| self.code(g).map(drop))?;
        let keyless = (count > 0).then(|| self.add_keyless(keyless, count)).transpose()?;
        let keyed = (size.keyed.count() > 0).then(|| self.add_keyed(size.keyed)).transpose()?;
        let section = self.section(identity)?;
        if keyless.is_some() || keyed.is_some() {
            section.sizes.insert(size.size, SizeTables { keyless, keyed, sum });
        }
        Ok(())
    }

    fn add_keyless(
        &mut self,
        regions: ExternalSort<(Scrambled, Id)>,
        count: u64,
    ) -> Result<Keyless> {
        let width = bits::width_of(2 * self.forms.1.len() as u64 - 1);
        let (table, budget) = (
            Keyless::plan(self.body.hasher.end(), count, width),
            self.values.arena().budget.clone(),
        );
        let mut regions = regions.sorted()?;
        let (mut next, mut ready) = (regions.next()?, None::<Vec<_>>);
        for part in 0..=table.parts.into() {
            let (mut solved, mut gathered) = (Vec::new(), Vec::new());
            let solve = &mut || {
                ready.take().map_or(Ok(()), |part| table.solve(&part).map(|bytes| solved = bytes))
            };
            parallel::beside(solve, &mut || {
                while let Some((key, g)) = next.filter(|next| table.part_of(next.0) == part) {
                    gathered.push((key, self.known(g).expect("its value has been numbered")));
                    next = regions.next()?;
                }
                Ok(())
            })?;
            budget.progress().advance(gathered.len() as u64);
            ready = Some(gathered);
            self.body.put(&solved).and_then(|()| budget.check())?;
        }
        Ok(table)
    }

    fn add_keyed(&mut self, sorter: RegionSorter) -> Result<Keyed> {
        let (at, regions, mut offsets) = (self.body.hasher.end(), sorter.count(), Vec::new());
        let buckets = regions.div_ceil(4);
        sorter.each_page(&mut |page| {
            let mut bytes = Vec::new();
            for region in page {
                let (bucket, offset) = (
                    bucket_of(region.key, buckets),
                    self.body.hasher.end() - at + bytes.len() as u64,
                );
                offsets.resize(offsets.len().max(bucket as usize + 1), offset);
                let line = (region.shape, region.orbit, self.code(region.value)?);
                bincode::serde::encode_into_std_write(line, &mut bytes, encoding())
                    .expect("plain data");
            }
            self.body.put(&bytes)
        })?;
        offsets.resize(buckets as usize, self.body.hasher.end() - at);
        Ok(Keyed { regions, buckets: self.body.end_runs(at, offsets)? })
    }

    /// Whether the new pack will have the table of bands of this many rows and columns.
    pub(crate) fn has_bands(&self, ruleset: &str, size: (u32, u32)) -> bool {
        let sections =
            self.base.iter().flat_map(|base| &base.index.rulesets).chain(&self.index.rulesets);
        let mut boxes = sections.filter(|section| section.name == ruleset).flat_map(|it| &it.bands);
        boxes.any(|it| (it.rows, it.columns) == size)
    }

    /// Adds a table of bands: its distinct thermographs, and the place of each entry's among them.
    pub(crate) fn add_bands(
        &mut self,
        identity: &RulesetId,
        (rows, columns): (u32, u32),
        thermographs: &[[u8; 64]],
        mut entries: impl ExactSizeIterator<Item = u64>,
    ) -> Result<()> {
        // A thermograph then lies in one cache line.
        self.body.put(&[0; 64][..self.body.hasher.end().wrapping_neg() as usize % 64])?;
        let (at, count) = (self.body.hasher.end(), thermographs.len() as u64);
        let layout =
            BandBox { rows, columns, at, thermographs: count, entries: entries.len() as u64 };
        self.body.put(thermographs.as_flattened())?;
        // Each piece is a whole number of bytes, so only the last keeps its spare ones.
        while entries.len() > 0 {
            let piece = bits::write(entries.by_ref().take(1 << 20), layout.width());
            self.body.put(&piece[..piece.len() - if entries.len() > 0 { 7 } else { 0 }])?;
            self.values.arena().budget.check()?;
        }
        self.section(identity).map(|section| section.bands.push(layout))
    }

    /// Copies another pack's table of bands, unless this one has it.
    pub(crate) fn copy_bands(&mut self, identity: &RulesetId, table: &PackedBands) -> Result<()> {
        let layout = table.layout;
        if self.has_bands(&identity.name, (layout.rows, layout.columns)) {
            return Ok(());
        }
        let at = self.body.copy(&table.blocks, layout.at, layout.length())?;
        self.section(identity).map(|section| section.bands.push(BandBox { at, ..layout }))
    }

    /// Copies each size of the base pack that has not been replaced.
    fn copy_from_base(&mut self, base: &Pack) -> Result<()> {
        for identity in base.identities() {
            base.bands(&identity.name).try_for_each(|table| self.copy_bands(&identity, &table))?;
        }
        for (old, new) in base.index.rulesets.iter().zip(&mut self.index.rulesets) {
            for (&size, tables) in &old.sizes {
                let std::collections::btree_map::Entry::Vacant(place) = new.sizes.entry(size)
                else {
                    continue;
                };
                let SizeTables { keyless, keyed, .. } = place.insert(tables.clone());
                let keyless = keyless.as_mut().map(|table| (table.length(), &mut table.at));
                let keyed =
                    keyed.as_mut().map(|table| (table.buckets.length(), &mut table.buckets.at));
                for (length, at) in keyless.into_iter().chain(keyed) {
                    *at = self.body.copy(&base.blocks, *at, length)?;
                }
            }
        }
        Ok(())
    }

    /// Ends the file, with `notes` in its metadata. `place` may give it its name.
    pub(crate) fn seal(
        mut self,
        notes: &[(&str, String)],
        place: impl FnOnce(&StagingDir, &Path) -> Result<()>,
    ) -> Result<Arc<Pack>> {
        self.base.take().map(|base| self.copy_from_base(&base)).transpose()?;
        if self.forms.1.len() >> 31 > 0 {
            fail!(Limit, "a pack holds at most 2^31 values");
        }
        let (at, (forms, offsets)) = (self.body.hasher.end(), self.forms);
        self.body.put(&forms)?;
        self.index.forms = self.body.end_runs(at, offsets)?;
        let own = [
            ("digest", self.index.digest(self.sum)),
            ("program", crate::store::sqlite::sql::PROGRAM.into()),
        ];
        self.index
            .metadata
            .extend(notes.iter().cloned().chain(own).map(|(name, note)| (name.into(), note)));
        let Body { target, mut file, hasher } = self.body;
        let end = *self.index.checksums.insert(hasher.end());
        let (hash, checksums) = hasher.finish();
        let text = serde_json::to_vec(&self.index).expect("plain data");
        let ended = file.write_all(&checksums).and_then(|()| {
            file.write_all(&text)?;
            file.rewind()?;
            file.write_all(&Index::header(end + checksums.len() as u64, hash, &text))?;
            file.flush().and_then(|()| File::open(&self.file))
        });
        let ended = ended.map_err(|cause| Error::io(&target, cause))?;
        place(&self.staging, &self.file)?;
        Pack::open(&target, ended, &self.values.arena().budget)
    }
}
