//! Regions as rows.

use std::fmt::{Display, Write};

use rusqlite::{Connection, OptionalExtension};

use super::digest::{Checksum, next_key, region_key};
use super::shape::PackedShape;
use super::sqlite::sql::Sql;
use crate::error::{Error, Result, error};
use crate::util::words::quote;
use crate::value::{Arena, Id};

/// The text of a position, in a buffer that seldom has to grow.
pub(crate) fn text_of(position: &dyn Display) -> String {
    let mut text = String::with_capacity(80);
    write!(text, "{position}").expect("a String takes any text");
    text
}

/// A region ready to be written. Making one is most of the cost, and needs no connection.
#[derive(Clone, Debug)]
pub(crate) struct RegionRow {
    /// The region's key, unless another region has taken it.
    pub(crate) key: i64,
    pub(crate) shape: PackedShape,
    pub(crate) squares: u32,
    pub(crate) images: u32,
    pub(crate) paired: bool,
    pub(crate) value: Option<Id>,
    pub(crate) term: Checksum,
}

/// A region as text, as it is read or before it is made ready.
#[derive(Clone, Debug)]
pub(crate) struct StoredRegion {
    pub(crate) key: i64,
    pub(crate) shape: String,
    pub(crate) squares: u32,
    /// How many of its images keep its value, and whether others negate it.
    pub(crate) orbit: (u32, bool),
    pub(crate) value: Option<Id>,
}

impl StoredRegion {
    /// What the row adds to the digest.
    pub(crate) fn term(&self, arena: &Arena, ruleset: &str) -> Result<Checksum> {
        let key = self.value.map(|g| arena.key(g)).transpose()?;
        Ok(Checksum::region(ruleset, &self.shape, key.as_ref()))
    }

    pub(crate) fn to_row(&self, arena: &Arena, ruleset: &str) -> Result<RegionRow> {
        let Self { key, squares, orbit: (images, paired), value, .. } = *self;
        let term = self.term(arena, ruleset)?;
        Ok(RegionRow {
            key,
            shape: PackedShape::new(&self.shape),
            squares,
            images,
            paired,
            value,
            term,
        })
    }

    /// This region for another file, where its own key may be free even if it was taken here.
    pub(crate) fn for_copy(&self, arena: &Arena, ruleset: &str) -> Result<RegionRow> {
        let key = region_key(ruleset, &self.shape, self.squares as usize);
        Ok(RegionRow { key, ..self.to_row(arena, ruleset)? })
    }
}

/// A region of a known size and ruleset, with its value.
#[derive(Clone, Debug)]
pub(crate) struct ValuedRegion {
    pub(crate) shape: String,
    pub(crate) serial: Option<u128>,
    pub(crate) orbit: (u32, bool),
    pub(crate) value: Id,
}

impl ValuedRegion {
    /// What the region adds to the digest.
    pub(crate) fn term(&self, arena: &Arena, ruleset: &str) -> Result<Checksum> {
        Ok(Checksum::region(ruleset, &self.shape, Some(&arena.key(self.value)?)))
    }
}

/// The error for a region on which two files disagree. A long value has no text.
pub(crate) fn two_values(ruleset: &str, shape: &PackedShape, texts: [Option<String>; 2]) -> Error {
    let ([first, second], shape) =
        (texts.map(|text| text.unwrap_or_else(|| "a long value".into())), quote(&shape.text()));
    error!(
        Conflict,
        "the {ruleset} region {shape} has two values, {first} and {second}; \
         a deep `verify` tells which file is wrong"
    )
}

/// Where a region is or would go.
pub(crate) enum Slot {
    Free(i64),
    /// The key, and the row of the value.
    Taken(i64, Option<u32>),
}

/// Looks for a region from its own key onwards. The whole shape is compared, so two regions
/// with one hash can never be mistaken for each other.
pub(crate) fn locate(
    connection: &Connection,
    ruleset: i64,
    mut key: i64,
    shape: &PackedShape,
) -> Result<Slot> {
    let query = "SELECT ruleset, value, shape FROM region WHERE key = ?";
    let mut query = connection.prepare_cached(query).sql()?;
    loop {
        let found = query.query_row([key], |row| <(i64, Option<u32>, PackedShape)>::try_from(row));
        match found.optional().sql()? {
            None => return Ok(Slot::Free(key)),
            Some(row) if row.0 == ruleset && row.2 == *shape => return Ok(Slot::Taken(key, row.1)),
            Some(_) => key = next_key(key),
        }
    }
}
