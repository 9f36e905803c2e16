//! The machine's resources, kept within a budget.

pub(crate) mod atomic;
pub(crate) mod block;
pub(crate) mod budget;
pub(crate) mod fork;
pub(crate) mod memo;
pub(crate) mod memory;
pub(crate) mod parallel;
pub(crate) mod progress;
pub(crate) mod random;
pub(crate) mod spill;
pub(crate) mod table;

/// Runs one level of a recursion, on a fresh stack segment if this one is nearly full.
#[inline(always)]
pub(crate) fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}

/// Spreads a word over its high bits. It is a bijection, so equal results mean equal words.
#[inline(always)]
pub(crate) fn scatter(word: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    (word ^ (word >> 32)).wrapping_mul(ODD)
}
