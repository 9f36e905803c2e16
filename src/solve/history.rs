//! Which moves have won before. A component often stays as it is while play goes on elsewhere, and
//! the move in it that won one sum is likely to win the next.

use std::sync::atomic::AtomicI8;
use std::sync::atomic::Ordering::Relaxed;

const BITS: u32 = 16;

/// A score for each move, by a hash of what it leaves. A wrong one only reorders work.
pub(super) struct MoveHistory(Box<[AtomicI8]>);

impl MoveHistory {
    pub(super) fn new() -> Self {
        Self((0..1 << BITS).map(|_| AtomicI8::new(0)).collect())
    }

    #[inline(always)]
    fn slot(&self, name: u64) -> &AtomicI8 {
        &self.0[(name >> (64 - BITS)) as usize]
    }

    /// How often a move has won lately, from −16 to 16.
    #[inline(always)]
    pub(super) fn score(&self, name: u64) -> i64 {
        (self.slot(name).load(Relaxed) / 4).into()
    }

    #[inline]
    pub(super) fn record(&self, name: u64, won: bool) {
        let old = self.slot(name).load(Relaxed);
        self.slot(name).store(old - old / 4 + if won { 16 } else { -16 }, Relaxed);
    }
}
