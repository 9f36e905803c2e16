//! A table that stores each region's shape, in buckets by its key.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::bits;
use super::blocks::Blocks;
use super::fuse::scale;
use crate::error::Result;
use crate::store::digest::HASH_BITS;
use crate::store::form::encoding;
use crate::store::shape::PackedShape;
use crate::store::sqlite::sql::damaged;

/// A shape, its orbit, and the code of its value.
pub(super) type KeyedLine = (PackedShape, (u32, bool), u32);

/// Stretches of bytes that follow each other from `at`, and then the offset of each and of their end.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct ByteRuns {
    pub(super) at: u64,
    pub(super) count: u64,
    pub(super) bytes: u64,
}

impl ByteRuns {
    /// The length in bytes of the runs and their offsets. `None` if these numbers describe no runs.
    pub(super) fn length(&self) -> Option<u64> {
        let width = Some(bits::width_of(self.bytes)).filter(|&width| width <= bits::WIDEST)?;
        bits::length(self.count.checked_add(1)?, width)?.checked_add(self.bytes)
    }

    /// The run with this number.
    #[inline]
    pub(super) fn get<'a>(&self, file: &'a Blocks, number: u64) -> Result<Cow<'a, [u8]>> {
        if number >= self.count {
            return Err(damaged("a table refers past its end").in_file(&file.name));
        }
        let offset = |number| file.number(self.at + self.bytes, number, bits::width_of(self.bytes));
        file.get(self.at + offset(number)?..self.at + offset(number + 1)?)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Keyed {
    pub(super) regions: u64,
    pub(super) buckets: ByteRuns,
}

pub(super) fn bucket_of(key: i64, buckets: u64) -> u64 {
    scale((key as u64) << (64 - HASH_BITS), buckets).0
}

impl Keyed {
    /// Passes `visit` each line of a bucket.
    pub(super) fn read(
        &self,
        file: &Blocks,
        bucket: u64,
        mut visit: impl FnMut(KeyedLine),
    ) -> Result<()> {
        let mut rest = &*self.buckets.get(file, bucket)?;
        while !rest.is_empty() {
            let line = bincode::serde::decode_from_slice(rest, encoding());
            let (line, used) =
                line.map_err(|_| damaged("a region cannot be read").in_file(&file.name))?;
            visit(line);
            rest = &rest[used..];
        }
        Ok(())
    }
}
