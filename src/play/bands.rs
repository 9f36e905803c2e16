//! Bounds on a Domineering board from the exact values of its bands.
//!
//! Cutting between two rows takes moves from Left alone, so a board is worth at least the sum of
//! the bands that the cuts leave. Bands are few and small enough to evaluate. Their means add,
//! and a sum's stops lie on either side of its mean, within its largest temperature.

use std::num::NonZeroU32;

use crate::base::error::Result;
use crate::base::table::Table;
use crate::eval::Evaluator;
use crate::rules::{Domineering, Lines};
use crate::value::{Arena, Id, Values};

/// Means and temperatures count in units of 2^-SCALE.
const SCALE: u32 = 6;

/// The most free squares in a band of two rows, and of three. Larger bands cost more to evaluate
/// than they save.
const LARGEST: [u32; 2] = [26, 24];

/// A mean rounded down, and a temperature rounded up, of a game that is no better for Left than
/// the one in question. Estimates of components add.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Estimate {
    pub(super) mean: i64,
    temperature: i64,
}

impl Estimate {
    pub(super) fn of(arena: &Arena, g: Id) -> Result<Self> {
        let (temperature, mean) = arena.mast(g)?;
        // No bands come near 2^40, so past that only the sign of the mean matters.
        let mean = (-(-mean).ceil_scaled(SCALE)).clamp(-1 << 40, 1 << 40) as i64;
        Ok(Self { mean, temperature: temperature.ceil_scaled(SCALE).clamp(0, 1 << 41) as i64 })
    }

    #[inline(always)]
    pub(super) fn plus(self, other: Self) -> Self {
        Self { mean: self.mean + other.mean, temperature: self.temperature.max(other.temperature) }
    }

    pub(super) fn wins_first(self) -> bool {
        self.mean > 0
    }

    pub(super) fn wins_second(self) -> bool {
        self.mean > self.temperature
    }
}

pub(super) struct Bands {
    evaluator: Evaluator<Domineering>,
    /// By a band's rows, 16 bits each: its mean, its temperature, and a set bit.
    known: Table,
}

impl Bands {
    pub(super) fn new(values: &Values) -> Self {
        Self { evaluator: Evaluator::new(values), known: Table::new(values.arena().meter()) }
    }

    #[inline(always)]
    fn band(&self, rows: u64) -> Result<Estimate> {
        if rows == 0 {
            return Ok(Estimate::default());
        }
        let packed = self.known.get(rows).map_or_else(|| self.evaluate(rows), Ok)?.get();
        Ok(Estimate {
            mean: (packed as i32 >> 16).into(),
            temperature: (packed as u16 >> 1).into(),
        })
    }

    #[inline(never)]
    fn evaluate(&self, rows: u64) -> Result<NonZeroU32> {
        let g = self.evaluator.alone(&Domineering::band(rows))?;
        let Estimate { mean, temperature } = Estimate::of(self.evaluator.arena(), g)?;
        // A band holds at most 13 moves, so both fit.
        let packed = NonZeroU32::MIN | (mean << 16 | temperature << 1) as u32;
        self.known.get_or_insert(rows, || Ok(packed))
    }

    /// The estimate from the best cuts. Any cuts would give a sound one.
    #[inline]
    pub(super) fn estimate(&self, lines: &Lines) -> Result<Estimate> {
        let merit = |estimate: Estimate| 4 * estimate.mean - estimate.temperature;
        // The best for the rows before each of the last three, latest first.
        let (mut best, mut window) = ([Estimate::default(); 3], 0u64);
        for (at, &line) in lines.iter().enumerate() {
            window = window << 16 | u64::from(line);
            let mut top = best[0].plus(self.band(line.into())?);
            for more in 1..=at.min(2) {
                let rows = window & u64::MAX >> (48 - 16 * more);
                if rows.count_ones() <= LARGEST[more - 1] {
                    let cut = best[more].plus(self.band(rows)?);
                    top = if merit(cut) >= merit(top) { cut } else { top };
                }
            }
            best = [top, best[0], best[1]];
        }
        Ok(best[0])
    }
}
