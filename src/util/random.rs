//! Random numbers that are the same on every machine and in every release.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub(crate) struct Random(ChaCha8Rng);

impl Random {
    /// One of the independent streams that a seed and a subject (such as a board) give.
    pub(crate) fn new(seed: u64, subject: &str, stream: u64) -> Self {
        let material = [&seed.to_le_bytes(), subject.as_bytes()].concat();
        let mut generator =
            ChaCha8Rng::from_seed(blake3::derive_key("gamecat 1 random", &material));
        generator.set_stream(stream);
        Self(generator)
    }

    /// A uniform number below `bound`, which must be positive. The `rand` crate has changed its
    /// own reduction between releases, and stored sweeps depend on this one.
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        let bound = bound as u64;
        let fair = u64::MAX - u64::MAX % bound;
        loop {
            let word = self.0.next_u64();
            if word < fair {
                return (word % bound) as usize;
            }
        }
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}
