//! A pack's tables of bands: a thermograph for every subset of a box.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bits;
use super::blocks::Blocks;
use crate::error::Result;
use crate::store::sqlite::sql::damaged;

/// The bytes of one thermograph.
pub(super) const WALL_BYTES: u64 = 64;

/// Where a table is. It holds its distinct thermographs, and then an array of their numbers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct BandBox {
    pub(crate) rows: u32,
    pub(crate) columns: u32,
    pub(super) at: u64,
    pub(super) thermographs: u64,
    pub(crate) entries: u64,
}

impl BandBox {
    /// The bits of each number in the array.
    pub(super) fn width(&self) -> u32 {
        bits::width_of(self.thermographs.saturating_sub(1))
    }

    /// The table's length in bytes. `None` if these numbers describe no table.
    pub(super) fn length(&self) -> Option<u64> {
        let array = bits::length(self.entries, Some(self.width()).filter(|&it| it <= 32)?)?;
        array.checked_add(self.thermographs.checked_mul(WALL_BYTES)?)
    }
}

/// A table of bands in an open pack.
pub(crate) struct PackedBands {
    pub(crate) layout: BandBox,
    pub(super) blocks: Arc<Blocks>,
}

impl PackedBands {
    #[inline]
    pub(crate) fn prefetch(&self, index: u64) {
        let array = self.layout.at + self.layout.thermographs * WALL_BYTES;
        self.blocks.prefetch(array + index * u64::from(self.layout.width()) / 8);
    }

    /// The thermograph at an index, which must be below the number of entries.
    #[inline]
    pub(crate) fn get(&self, index: u64) -> Result<[u8; 64]> {
        let (BandBox { at, thermographs, .. }, blocks) = (self.layout, &self.blocks);
        let array = at + thermographs * WALL_BYTES;
        let number = blocks.number(array, index, self.layout.width())?;
        if number >= thermographs {
            return Err(damaged("a table of bands refers past its end").in_file(&blocks.name));
        }
        let bytes = blocks.get(at + number * WALL_BYTES..at + (number + 1) * WALL_BYTES)?;
        Ok(*bytes.first_chunk().expect("one thermograph"))
    }
}
