//! Bounds on a Domineering board from the exact values of its bands.
//!
//! Cutting between two rows takes moves from Left alone, so a board is worth at least the sum of
//! the bands that the cuts leave. Bands are few and small enough to evaluate. Their means add,
//! and a sum's stops lie on either side of its mean, within its largest temperature.

use std::num::NonZeroU32;

use super::position::{BitRows, Squares};
use crate::error::Result;
use crate::platform::memory::Meter;
use crate::platform::table::WordTable;
use crate::rules::Estimate;

/// The most free squares in a band of two rows, and of three. Larger bands cost more to evaluate
/// than they save.
const LARGEST: [u32; 2] = [26, 24];

/// Gives a band's mean and temperature.
type Appraise<'a> = &'a dyn Fn(&Squares) -> Result<Estimate>;

pub(crate) struct Bands {
    /// By a band's rows, 16 bits each: its mean, its temperature, and a set bit.
    known: WordTable,
}

impl Default for Bands {
    fn default() -> Self {
        Self { known: WordTable::new(&Meter::default()) }
    }
}

impl Bands {
    #[inline(always)]
    fn band(&self, rows: u64, appraise: Appraise<'_>) -> Result<Estimate> {
        if rows == 0 {
            return Ok(Estimate::default());
        }
        let packed = self.known.get(rows).map_or_else(|| self.evaluate(rows, appraise), Ok)?.get();
        Ok(Estimate {
            mean: (packed as i32 >> 16).into(),
            temperature: (packed as u16 >> 1).into(),
        })
    }

    #[inline(never)]
    fn evaluate(&self, rows: u64, appraise: Appraise<'_>) -> Result<NonZeroU32> {
        let Estimate { mean, temperature } = appraise(&Squares::band(rows))?;
        // A band holds at most 13 moves, so both fit.
        let packed = NonZeroU32::MIN | (mean << 16 | temperature << 1) as u32;
        self.known.get_or_insert(rows, || Ok(packed))
    }

    /// The estimate from the best cuts. Any cuts would give a sound one.
    #[inline]
    pub(crate) fn estimate(&self, lines: &BitRows, appraise: Appraise<'_>) -> Result<Estimate> {
        let merit = |estimate: Estimate| 4 * estimate.mean - estimate.temperature;
        // The best for the rows before each of the last three, latest first.
        let (mut best, mut window) = ([Estimate::default(); 3], 0u64);
        for (at, &line) in lines.iter().enumerate() {
            window = window << 16 | u64::from(line);
            let mut top = best[0] + self.band(line.into(), appraise)?;
            for more in 1..=at.min(2) {
                let rows = window & u64::MAX >> (48 - 16 * more);
                if rows.count_ones() <= LARGEST[more - 1] {
                    let cut = best[more] + self.band(rows, appraise)?;
                    top = if merit(cut) >= merit(top) { cut } else { top };
                }
            }
            best = [top, best[0], best[1]];
        }
        Ok(best[0])
    }
}
