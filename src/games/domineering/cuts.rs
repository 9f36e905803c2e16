//! Bounds on a Domineering board from the thermographs of its bands.
//!
//! Cutting between two rows takes moves from Left alone, so a board is worth at least the sum of the
//! bands that any cuts leave. Thermostrat bounds that sum, and each temperature chooses its own cuts.
//! A move changes only the bands that it touches, so the best cuts above and below each row serve
//! for all the options of a board.

use smallvec::{SmallVec, smallvec};

use super::bands::{BandSource, band_position};
use super::position::Squares;
use crate::error::Result;
use crate::rules::Walls;

/// A board, turned so that the player in question places her dominoes vertically.
pub(super) struct Cuts<'a, S> {
    source: &'a S,
    depth: usize,
    width: u32,
    /// For each row, the band that starts there and is as deep as a word allows.
    windows: SmallVec<[u64; 16]>,
    /// For each line between rows, the bound on all above it, and on all below it.
    above: SmallVec<[Walls; 17]>,
    below: SmallVec<[Walls; 17]>,
}

/// A bound that is below every real one, and that cannot wrap.
const NO_BOUND: Walls = Walls::number(i16::MIN + 2);

impl<'a, S: BandSource> Cuts<'a, S> {
    #[inline(always)]
    pub(super) fn new(source: &'a S) -> Self {
        let (depth, width) = source.dimensions();
        Self {
            source,
            depth,
            width,
            windows: SmallVec::new(),
            above: SmallVec::new(),
            below: SmallVec::new(),
        }
    }

    /// Takes a board's rows, each with its first column in the highest bit.
    #[inline(always)]
    pub(super) fn load(&mut self, lines: &[u64]) {
        let (width, mut window) = (self.width, 0u64);
        self.windows.extend_from_slice(lines);
        for line in self.windows.iter_mut().rev() {
            window = window.unbounded_shl(width) | *line >> (64 - width);
            *line = window;
        }
    }

    /// Finds the bound above each line, and returns the one on the whole board. They all include
    /// `others`, the rest of the sum.
    #[inline(always)]
    pub(super) fn scan(&mut self, others: Walls) -> Result<Walls> {
        let (rows, depth) = (self.windows.len(), self.depth);
        self.above.push(others);
        for end in 1..rows + 1 {
            let mut best = NO_BOUND;
            for first in end.saturating_sub(depth)..end {
                if let Some(band) = self.band(first, end, 0)? {
                    best = best.best(self.above[first] + band);
                }
            }
            self.above.push(best);
        }
        Ok(self.above[rows])
    }

    /// The rows from `first` up to `end`, without the `covered` squares.
    #[inline(always)]
    fn squares(&self, first: usize, end: usize, covered: u64) -> u64 {
        let bits = (end.wrapping_sub(first) as u32).wrapping_mul(self.width);
        self.windows[first] & !covered & u64::MAX.wrapping_shr(bits.wrapping_neg())
    }

    #[inline(always)]
    fn band(&self, first: usize, end: usize, covered: u64) -> Result<Option<Walls>> {
        self.source.walls(self.squares(first, end, covered), end.wrapping_sub(first))
    }

    /// Finds the bounds below each line, which [`after`](Self::after) needs.
    #[inline(always)]
    pub(super) fn prepare(&mut self) -> Result<()> {
        let rows = self.windows.len();
        self.below.resize(rows + 1, Walls::ZERO);
        for first in (0..rows).rev() {
            let mut best = NO_BOUND;
            for end in first + 1..=rows.min(first + self.depth) {
                if let Some(band) = self.band(first, end, 0)? {
                    best = best.best(band + self.below[end]);
                }
            }
            self.below[first] = best;
        }
        Ok(())
    }

    /// The bound after a domino is placed with its first square here.
    #[inline(always)]
    pub(super) fn after(&self, square: (usize, usize), is_vertical: bool) -> Result<Walls> {
        self.best_cuts::<false>(square, is_vertical)
    }

    /// Starts fetching the memory that [`after`](Self::after) will read.
    #[inline(always)]
    pub(super) fn prefetch(&self, square: (usize, usize), is_vertical: bool) {
        self.best_cuts::<true>(square, is_vertical).ok();
    }

    /// A dry run visits the same bands as the real one, and only prefetches them.
    #[inline(always)]
    fn band_or_prefetch<const IS_DRY: bool>(
        &self,
        first: usize,
        end: usize,
        covered: u64,
    ) -> Result<Option<Walls>> {
        if IS_DRY {
            self.source.prefetch(self.squares(first, end, covered));
            return Ok(None);
        }
        self.band(first, end, covered)
    }

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "the indexes are the rows of each band")]
    fn best_cuts<const IS_DRY: bool>(
        &self,
        (row, column): (usize, usize),
        is_vertical: bool,
    ) -> Result<Walls> {
        let (above, below) = (&self.above[..], &self.below[..]);
        let (rows, depth, width) = (self.windows.len(), self.depth, self.width);
        let square = 1u64 << (width - 1 - column as u32);
        let down = |bits: u64, rows: usize| bits.wrapping_shl((rows as u32).wrapping_mul(width));
        let (domino, next) = if is_vertical {
            (square | down(square, 1), row + 2)
        } else {
            (square | square >> 1, row + 1)
        };
        let mut best = NO_BOUND;
        for first in next.saturating_sub(depth)..row + 1 {
            for end in next..rows.min(first + depth) + 1 {
                if let Some(walls) =
                    self.band_or_prefetch::<IS_DRY>(first, end, down(domino, row - first))?
                {
                    best = best.best(above[first] + walls + below[end]);
                }
            }
        }
        if !is_vertical {
            return Ok(best);
        }
        // The cut may also pass through the domino.
        let (mut upper, mut lower) = (NO_BOUND, NO_BOUND);
        for first in (row + 1).saturating_sub(depth)..row + 1 {
            if let Some(walls) =
                self.band_or_prefetch::<IS_DRY>(first, row + 1, down(square, row - first))?
            {
                upper = upper.best(above[first] + walls);
            }
        }
        for end in next..rows.min(row + 1 + depth) + 1 {
            if let Some(walls) = self.band_or_prefetch::<IS_DRY>(row + 1, end, square)? {
                lower = lower.best(walls + below[end]);
            }
        }
        Ok(best.best(upper + lower))
    }

    /// Adds to `bands` those of the one set of cuts that is likeliest to win a play-out. It uses only
    /// bands for which `is_allowed` holds, given their rows and free squares, and single rows.
    #[inline(always)]
    pub(super) fn choose(
        &self,
        is_allowed: impl Fn(usize, u32) -> bool,
        bands: &mut SmallVec<[Squares; 8]>,
    ) -> Result<Walls> {
        let merit = |walls: &Walls| 12 * i32::from(walls.mean()) + i32::from(walls.margin_second());
        let mut best: SmallVec<[(Walls, usize); 17]> = smallvec![(Walls::ZERO, 0)];
        for end in 1..=self.windows.len() {
            let mut top = (NO_BOUND, end - 1);
            for first in end.saturating_sub(self.depth)..end {
                if (end - first == 1
                    || is_allowed(end - first, self.squares(first, end, 0).count_ones()))
                    && let Some(band) = self.band(first, end, 0)?
                    && (top.0 == NO_BOUND || merit(&(best[first].0 + band)) > merit(&top.0))
                {
                    top = (best[first].0 + band, first);
                }
            }
            best.push(top);
        }
        let mut end = self.windows.len();
        while end > 0 {
            let first = best[end].1;
            bands.push(band_position(self.squares(first, end, 0), end - first, self.width));
            end = first;
        }
        Ok(best[self.windows.len()].0)
    }
}
