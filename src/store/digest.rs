//! Region keys and the content digest, as `docs/format.md` defines them.
//!
//! Each row adds its hash to a 256-bit sum. The order of rows cannot matter, a count adds its
//! hash that many times, and a writer keeps the digest current without reading the rest.

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::sqlite::sql::{damaged, metadata, select, set_metadata};
use crate::error::Result;
use crate::value::{Arena, Id};

/// The bits of hash in a region's key, below its size.
pub(crate) const HASH_BITS: u32 = 52;
const LARGEST_SIZE: usize = 2047;

/// The hash of fields joined by zero bytes.
fn hash(fields: &[&[u8]]) -> [u8; 32] {
    let mut bytes = smallvec::SmallVec::<[u8; 192]>::new();
    for field in fields {
        bytes.extend_from_slice(field);
        bytes.push(0);
    }
    blake3::hash(&bytes[..bytes.len() - 1]).into()
}

/// The first key of the regions of a size. The largest sizes share a range.
pub(crate) fn first_key(squares: usize) -> i64 {
    (squares.min(LARGEST_SIZE) as i64) << HASH_BITS
}

pub(crate) fn last_key(squares: usize) -> i64 {
    first_key(squares) | ((1 << HASH_BITS) - 1)
}

/// The size leads, so that enumeration appends to the table and a size is a range of keys.
pub(crate) fn region_key(ruleset: &str, shape: &str, squares: usize) -> i64 {
    let hash = hash(&[ruleset.as_bytes(), shape.as_bytes()]);
    let leading = u64::from_be_bytes(*hash.first_chunk().expect("32 bytes"));
    first_key(squares) | (leading >> (64 - HASH_BITS)) as i64
}

/// Where to look next when another region has this key.
pub(crate) fn next_key(key: i64) -> i64 {
    let mask = (1 << HASH_BITS) - 1;
    (key & !mask) | (key.wrapping_add(1) & mask)
}

/// Four 64-bit sums that wrap, each over a quarter of the hashes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Checksum([u64; 4]);

impl Checksum {
    fn from_bytes(bytes: &[u8; 32]) -> Self {
        Self(std::array::from_fn(|lane| u64::from_le_bytes(bytes.as_chunks().0[lane])))
    }

    fn to_bytes(self) -> [u8; 32] {
        std::array::from_fn(|at| self.0[at / 8].to_le_bytes()[at % 8])
    }

    pub(crate) fn of(fields: &[&[u8]]) -> Self {
        Self::from_bytes(&hash(fields))
    }

    pub(crate) fn value(key: &[u8; 32]) -> Self {
        Self::from_bytes(key)
    }

    pub(crate) fn region(ruleset: &str, shape: &str, value: Option<&[u8; 32]>) -> Self {
        Self::of(&[b"region", ruleset.as_bytes(), shape.as_bytes(), value.map_or(&[], |key| key)])
    }

    /// What one occurrence in each half of the games adds.
    pub(crate) fn sighting(sweep: &str, image: &str, halves: [i64; 2]) -> Self {
        let mut sum = Self::default();
        for (half, count) in [b"1", b"2"].into_iter().zip(halves).filter(|half| half.1 != 0) {
            sum.add(Self::of(&[b"sighting", sweep.as_bytes(), image.as_bytes(), half]), count);
        }
        sum
    }

    /// A hash of any row. It is no part of the digest.
    pub(crate) fn row<'a>(fields: impl Iterator<Item = ValueRef<'a>>) -> Self {
        let mut bytes = smallvec::SmallVec::<[u8; 256]>::new();
        for field in fields {
            let (number, rest): (i64, &[u8]) = match field {
                ValueRef::Null => (0, &[]),
                ValueRef::Integer(number) => (number, &[]),
                ValueRef::Real(number) => (number.to_bits() as i64, &[]),
                ValueRef::Text(rest) | ValueRef::Blob(rest) => (rest.len() as i64, rest),
            };
            bytes.push(field.data_type() as u8);
            bytes.extend_from_slice(&number.to_le_bytes());
            bytes.extend_from_slice(rest);
        }
        Self::from_bytes(blake3::hash(&bytes).as_bytes())
    }

    pub(crate) fn position(sweep: &str, largest: i64) -> Self {
        Self::of(&[b"position", sweep.as_bytes(), largest.to_string().as_bytes()])
    }

    /// The `checksum` column of a row that adds this to the digest.
    pub(crate) fn short(self) -> i32 {
        self.0[0] as i32
    }

    /// Adds a value and its negative, and says how many values that is.
    pub(crate) fn add_value(&mut self, arena: &Arena, g: Id) -> Result<u64> {
        let games = &[g, -g][..if g == -g { 1 } else { 2 }];
        games.iter().try_for_each(|&g| arena.key(g).map(|key| self.add(Self::value(&key), 1)))?;
        Ok(games.len() as u64)
    }

    /// The digest of a file whose rows have this sum, and that claims to hold these things.
    pub(crate) fn digest(self, mut claims: Vec<String>) -> String {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.to_bytes());
        claims.sort_unstable();
        claims.iter().for_each(|claim| _ = hasher.update(claim.as_bytes()).update(b"\n"));
        hasher.finalize().to_string()
    }

    pub(crate) fn add(&mut self, term: Self, times: i64) {
        for (lane, term) in self.0.iter_mut().zip(term.0) {
            *lane = lane.wrapping_add(term.wrapping_mul(times as u64));
        }
    }
}

pub(crate) fn stored_sum(connection: &Connection) -> Result<Checksum> {
    let Some(hex) = metadata(connection, "digest_sum")? else { return Ok(Checksum::default()) };
    let bytes =
        blake3::Hash::from_hex(hex).map_err(|_| damaged("digest_sum is not hexadecimal"))?;
    Ok(Checksum::from_bytes(bytes.as_bytes()))
}

/// The digest of a file whose rows have this sum: it also covers what the file claims to hold.
pub(crate) fn digest(connection: &Connection, sum: Checksum) -> Result<String> {
    let claims = "
        SELECT json_array('reach', name, complete_reach) FROM ruleset WHERE complete_reach > 0
        UNION ALL SELECT json_array('day', CAST(value AS INTEGER)) FROM metadata
            WHERE name = 'complete_day'
        UNION ALL SELECT json_array(name, value) FROM metadata WHERE name GLOB 'rules *'
        UNION ALL SELECT json_array('sweep', w.name, g.name, player, boards, seed, reach, slip)
            FROM sweep w JOIN ruleset g ON g.id = w.ruleset
        UNION ALL SELECT json_array('played', name, board, start, stop)
            FROM played JOIN sweep ON sweep.id = played.sweep";
    Ok(sum.digest(
        select::<(String,)>(connection, claims, [])?.into_iter().map(|row| row.0).collect(),
    ))
}

/// Brings the stored digest up to date with a transaction's changes.
pub(crate) fn add(connection: &Connection, change: Checksum) -> Result<()> {
    let mut sum = stored_sum(connection)?;
    sum.add(change, 1);
    set_metadata(connection, "digest_sum", &blake3::Hash::from(sum.to_bytes()).to_hex())?;
    set_metadata(connection, "digest", &digest(connection, sum)?)
}
