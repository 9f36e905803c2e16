//! The cache of comparisons.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::records::Id;
use crate::error::Result;
use crate::util::block::{Block, Words};
use crate::util::mix_bits;

/// The cache's slots, at first and at most.
const SLOTS: [usize; 2] = [1 << 13, 1 << 23];

/// Recent comparisons, each overwriting whichever had its slot. A slot is one word: the scattered
/// pair without its top bit, which is the lowest bit of the slot's index, and then the verdict.
///
/// The slots in use keep pace with the values, so that a small job stays in the processor's cache.
pub(super) struct Verdicts {
    words: Words,
    mask: AtomicUsize,
}

impl Verdicts {
    pub(super) fn new() -> Result<Self> {
        Ok(Self { words: Block::starting_small(8 * SLOTS[1])?.into(), mask: (SLOTS[0] - 1).into() })
    }

    /// Makes room for comparing the values up to `newest`.
    #[inline]
    pub(super) fn keep_pace(&self, newest: Id) {
        let wanted = (newest.bits().get() as usize >> 2).min(SLOTS[1] - 1);
        if wanted > self.mask.load(Relaxed) {
            self.mask.store((wanted + 1).next_power_of_two() - 1, Relaxed);
        }
    }

    #[inline(always)]
    pub(super) fn slot(&self, g: Id, h: Id) -> (&AtomicU64, u64) {
        // G ≤ H and −H ≤ −G are one question.
        let hash = mix_bits(g.pair(h).min((-h).pair(-g)));
        let index = (hash >> 40 & !1 | hash >> 63) as usize & self.mask.load(Relaxed);
        (&self.words[index], hash << 1)
    }
}
