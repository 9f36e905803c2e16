//! What every module needs and no game decides: limits, memory, hash tables, threads, sorting on
//! disk, reading users' files, and rows of results.

pub(crate) mod atomic_file;
pub(crate) mod block;
pub(crate) mod budget;
pub(crate) mod external_sort;
pub(crate) mod fork;
pub(crate) mod input;
pub(crate) mod lines;
pub(crate) mod memo;
pub(crate) mod memory;
pub(crate) mod parallel;
pub(crate) mod progress;
pub(crate) mod random;
mod records;
pub(crate) mod rows;
pub(crate) mod table;
pub(crate) mod toml;
pub(crate) mod words;

pub use budget::{Limits, checkpoint};
pub use input::Input;
pub use progress::Progress;
pub use records::Entry;
pub use rows::{Cell, Sink, Table};

/// Runs one level of a recursion, on a fresh stack segment if this one is nearly full.
#[inline(always)]
pub(crate) fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}

/// Spreads a word over its high bits. It is a bijection, so equal results mean equal words.
#[inline(always)]
pub(crate) fn mix_bits(word: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    (word ^ (word >> 32)).wrapping_mul(ODD)
}

/// Runs `work` with the vector and bit instructions of recent processors, where those exist. Only
/// what is inlined into `work` gains from them.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt,lzcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: every processor with AVX2 and BMI2 has the other three extensions too.
        return unsafe { with_avx2(work) };
    }
    work()
}
