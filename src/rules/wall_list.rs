//! Distinct thermographs, each under a small number.

use std::num::NonZeroU32;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::Mutex;

use super::walls::Walls;
use crate::error::{Result, fail};
use crate::util::block::Block;
use crate::util::memory::Meter;
use crate::util::table::WordTable;

/// A list that only grows. Threads read it without a lock.
pub(crate) struct WallList {
    walls: Block,
    capacity: u32,
    /// How many entries have been written. Entry 0 is never used.
    length: AtomicU32,
    writer: Mutex<()>,
    /// The number of each entry, under its hash and a count of the collisions before it.
    numbers: WordTable,
}

impl WallList {
    pub(crate) fn new(capacity: u32, meter: &Meter) -> Result<Self> {
        let walls = Block::starting_small((size_of::<Walls>() * capacity as usize).max(4 << 20))?;
        let (length, numbers) = (1.into(), WordTable::new(meter));
        Ok(Self { walls, capacity, length, writer: Mutex::new(()), numbers })
    }

    pub(crate) fn len(&self) -> u32 {
        self.length.load(Acquire)
    }

    #[inline(always)]
    pub(crate) fn get(&self, number: u32) -> &Walls {
        assert!(number < self.len());
        // SAFETY: the entry is aligned and inside the block, and is not written once it is counted.
        unsafe { &*self.walls.as_ptr().cast::<Walls>().add(number as usize) }
    }

    /// The number of these walls, which are added if they are new.
    #[inline]
    pub(crate) fn number(&self, walls: &Walls) -> Result<NonZeroU32> {
        let mut key = 1 << 64 | u128::from(walls.digest());
        loop {
            let found = self.numbers.get(key);
            let number =
                found.map_or_else(|| self.numbers.get_or_insert(key, || self.push(walls)), Ok)?;
            if self.get(number.get()) == walls {
                return Ok(number);
            }
            key += 1 << 64;
        }
    }

    #[cold]
    fn push(&self, walls: &Walls) -> Result<NonZeroU32> {
        let (_alone, number) = (self.writer.lock(), self.len());
        if number == self.capacity {
            fail!(Limit, "a table holds at most {} distinct thermographs", self.capacity);
        }
        // SAFETY: the entry is inside the block, and nobody reads it until it is counted.
        unsafe { self.walls.as_ptr().cast::<Walls>().add(number as usize).write(*walls) };
        self.length.store(number + 1, Release);
        Ok(NonZeroU32::new(number).expect("numbers start at 1"))
    }
}
