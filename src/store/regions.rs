//! Regions as rows.

use std::fmt::Write;

use rusqlite::{Connection, OptionalExtension};

use super::digest::{Sum, next_key, region_key};
use super::shape::Packed;
use super::sql::Sql;
use crate::base::error::Result;
use crate::rules::Ruleset;
use crate::value::{Arena, Id};

/// The text of a position, in a buffer that seldom has to grow.
pub(super) fn text_of(position: &impl Ruleset) -> String {
    let mut text = String::with_capacity(80);
    write!(text, "{position}").expect("a String takes any text");
    text
}

/// The key of a normal form.
pub(crate) fn key_of<P: Ruleset>(normal: &P) -> i64 {
    region_key(P::NAME, &text_of(normal), normal.size())
}

/// A region ready to be written. Making one is most of the cost, and needs no connection.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    /// Where it belongs, unless another region is there.
    pub(crate) key: i64,
    pub(super) shape: Packed,
    pub(super) squares: u32,
    pub(super) images: u32,
    pub(super) paired: bool,
    pub(crate) value: Option<Id>,
    pub(super) term: Sum,
}

/// How many images of a normal form keep its value, and whether others negate it.
pub(super) fn orbit<P: Ruleset>(normal: &P) -> (u32, bool) {
    let paired = normal.negative().is_some_and(|negative| negative.oriented() != *normal);
    (normal.images().unwrap_or(1), paired)
}

impl Region {
    /// `normal` must be a normal form.
    pub(crate) fn new<P: Ruleset>(arena: &Arena, normal: &P, value: Option<Id>) -> Result<Self> {
        let shape = text_of(normal);
        Self::spelt(region_key(P::NAME, &shape, normal.size()), shape, arena, normal, value)
    }

    /// As [`Region::new`], for a caller that already has the [`key_of`] the region.
    pub(crate) fn under<P: Ruleset>(
        key: i64,
        arena: &Arena,
        normal: &P,
        value: Option<Id>,
    ) -> Result<Self> {
        Self::spelt(key, text_of(normal), arena, normal, value)
    }

    fn spelt<P: Ruleset>(
        key: i64,
        shape: String,
        arena: &Arena,
        normal: &P,
        value: Option<Id>,
    ) -> Result<Self> {
        let squares = normal.size() as u32;
        let orbit = arena.budget.watch(|| orbit(normal))?;
        Stored { key, shape, squares, orbit, value }.to_row(arena, P::NAME)
    }
}

/// A region as it was read.
#[derive(Clone, Debug)]
pub(crate) struct Stored {
    pub(crate) key: i64,
    pub(crate) shape: String,
    pub(crate) squares: u32,
    pub(super) orbit: (u32, bool),
    pub(crate) value: Option<Id>,
}

impl Stored {
    /// What it adds to the digest.
    pub(super) fn term(&self, arena: &Arena, ruleset: &str) -> Result<Sum> {
        let key = self.value.map(|g| arena.key(g)).transpose()?;
        Ok(Sum::region(ruleset, &self.shape, key.as_ref()))
    }

    fn to_row(&self, arena: &Arena, ruleset: &str) -> Result<Region> {
        let Self { key, squares, orbit: (images, paired), value, .. } = *self;
        let term = self.term(arena, ruleset)?;
        Ok(Region { key, shape: Packed::new(&self.shape), squares, images, paired, value, term })
    }

    /// This region for another file, where its own key may be free even if it was taken here.
    pub(super) fn for_copy(&self, arena: &Arena, ruleset: &str) -> Result<Region> {
        let key = region_key(ruleset, &self.shape, self.squares as usize);
        Ok(Region { key, ..self.to_row(arena, ruleset)? })
    }

    /// What is wrong with this row as a region of `P`, apart from its value.
    pub(crate) fn position<P: Ruleset>(&self) -> std::result::Result<P, &'static str> {
        let position: P = self.shape.parse().map_err(|_| "is no position of its ruleset")?;
        let parts = crate::rules::components_of(&position);
        if !matches!(&parts[..], [part] if part.normalize().0 == position) {
            return Err("is not one component in normal form");
        }
        if position.size() != self.squares as usize || orbit(&position) != self.orbit {
            return Err("has the wrong size or count of images");
        }
        Ok(position)
    }
}

/// Where a region is or would go.
pub(super) enum Slot {
    Free(i64),
    /// The key, and the row of the value.
    Taken(i64, Option<u32>),
}

/// Looks for a region from its own key onwards. The whole shape is compared, so two regions
/// with one hash can never be mistaken for each other.
pub(super) fn locate(
    connection: &Connection,
    ruleset: i64,
    mut key: i64,
    shape: &Packed,
) -> Result<Slot> {
    let query = "SELECT ruleset, value, shape FROM region WHERE key = ?";
    let mut query = connection.prepare_cached(query).sql()?;
    loop {
        let found = query.query_row([key], |row| <(i64, Option<u32>, Packed)>::try_from(row));
        match found.optional().sql()? {
            None => return Ok(Slot::Free(key)),
            Some(row) if row.0 == ruleset && row.2 == *shape => return Ok(Slot::Taken(key, row.1)),
            Some(_) => key = next_key(key),
        }
    }
}
