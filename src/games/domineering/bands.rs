//! Bounds on a Domineering board from the exact values of its bands.
//!
//! Cutting between two rows takes moves from Left alone, so a board is worth at least the sum of
//! the bands that the cuts leave. Bands are few and small enough to evaluate. Their means add,
//! and a sum's stops lie on either side of its mean, within its largest temperature.

use std::hint::select_unpredictable;
use std::num::NonZeroU32;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::position::{BitRows, Squares};
use crate::error::Result;
use crate::rules::Estimate;
use crate::util::block::{Block, Numbers, Words};
use crate::util::memory::Meter;
use crate::util::table::WordTable;

/// The most free squares in a band of two rows, of three, and of more. Larger bands cost more to
/// evaluate than they save.
const LARGEST: [u32; 3] = [26, 24, 12];

const RECENT_BITS: u32 = 16;

/// Gives a band's mean and temperature.
type Appraise<'a> = &'a dyn Fn(&Squares) -> Result<Estimate>;

/// A band's mean and temperature are kept in 32 bits, of which the lowest is set.
pub(crate) struct Bands {
    /// For each width, by the band's squares themselves, if they are few enough.
    narrow: [OnceLock<Numbers>; 12],
    /// The others, by their width and squares.
    wide: WordTable,
    /// The latest of those that are 9 or 10 wide, each above its 32 bits. It stays in the cache.
    recent: OnceLock<Words>,
}

impl Default for Bands {
    fn default() -> Self {
        Self {
            narrow: Default::default(),
            recent: OnceLock::new(),
            wide: WordTable::new(&Meter::default()),
        }
    }
}

/// The most rows in a band of this width, and how many of them can index a table.
#[inline(always)]
fn depths(width: u32) -> (usize, usize) {
    match width {
        0..=5 => [(8, 8), (8, 8), (8, 8), (5, 5), (4, 4), (3, 3)][width as usize],
        6..=8 => (3, 3),
        9..=11 => (3, 2),
        _ => (3.min(64 / width as usize), 0),
    }
}

/// `rows` has the last in its lowest bits.
#[inline(never)]
fn evaluate(rows: u64, width: u32, appraise: Appraise<'_>) -> Result<NonZeroU32> {
    let count = rows.checked_ilog2().unwrap_or(0) / width + 1;
    let lines = (0..count).map(|row| rows >> (row * width) << (64 - width));
    let Estimate { mean, temperature } =
        appraise(&Squares::from_lines(count as usize, width as usize, lines))?;
    // A band holds at most 32 moves, so both fit.
    Ok(NonZeroU32::MIN | (mean << 16 | temperature << 1) as u32)
}

impl Bands {
    #[inline(always)]
    fn narrow(&self, width: u32) -> Result<&[AtomicU32]> {
        let Some(place) = self.narrow.get(width as usize) else { return Ok(&[]) };
        match place.get() {
            Some(table) => Ok(table),
            None => Numbers::new(1 << (width as usize * depths(width).1))
                .map(|table| &**place.get_or_init(|| table)),
        }
    }

    #[inline(always)]
    fn band(
        &self,
        table: &[AtomicU32],
        rows: u64,
        width: u32,
        appraise: Appraise<'_>,
    ) -> Result<(i32, i32)> {
        let packed = match table.get(rows as usize).map(|place| (place, place.load(Relaxed))) {
            Some((place, 0)) => evaluate(rows, width, appraise)
                .inspect(|packed| place.store(packed.get(), Relaxed))?
                .get(),
            Some((_, packed)) => packed,
            None => self.wide_band(rows, width, appraise)?.get(),
        };
        Ok((packed as i32 >> 16, (packed as u16 >> 1).into()))
    }

    #[inline(always)]
    fn wide_band(&self, rows: u64, width: u32, appraise: Appraise<'_>) -> Result<NonZeroU32> {
        let tag = rows << 1 | u64::from(width & 1);
        let recent = self.recent.get().filter(|_| matches!(width, 9 | 10));
        let place = recent.map(|recent| {
            &recent[(tag.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT_BITS)) as usize]
        });
        let word = place.map_or(0, |place| place.load(Relaxed));
        if let Some(packed) = NonZeroU32::new(word as u32).filter(|_| word >> 32 == tag) {
            return Ok(packed);
        }
        let packed = self.any_band(rows, width, appraise)?;
        place.inspect(|place| place.store(tag << 32 | u64::from(packed.get()), Relaxed));
        Ok(packed)
    }

    #[inline(never)]
    fn any_band(&self, rows: u64, width: u32, appraise: Appraise<'_>) -> Result<NonZeroU32> {
        let key = u128::from(width) << 64 | u128::from(rows);
        if let Some(packed) = self.wide.get(key) {
            return Ok(packed);
        }
        if self.recent.get().is_none() {
            self.recent.set(Block::new(8 << RECENT_BITS)?.into()).ok();
        }
        evaluate(rows, width, appraise)
            .and_then(|packed| self.wide.get_or_insert(key, || Ok(packed)))
    }

    /// The estimate from the best cuts. Any cuts would give a sound one.
    #[inline]
    pub(crate) fn estimate(
        &self,
        lines: &(u32, BitRows),
        size: usize,
        appraise: Appraise<'_>,
    ) -> Result<Estimate> {
        self.search(lines, size, appraise, |_, _| ())
    }

    /// The same, and it adds to `bands` those that the cuts leave.
    pub(super) fn cut(
        &self,
        board: &(u32, BitRows),
        size: usize,
        appraise: Appraise<'_>,
        bands: &mut SmallVec<[Squares; 8]>,
    ) -> Result<Estimate> {
        let (mut depths, (width, lines)) = ([1u8; 64], board);
        let estimate =
            self.search(board, size, appraise, |last, rows| depths[last] = rows as u8)?;
        let mut lines = &lines[..];
        while let Some(last) = lines.len().checked_sub(1) {
            let band;
            (lines, band) = lines.split_at(last + 1 - usize::from(depths[last]));
            bands.push(Squares::from_lines(band.len(), *width as usize, band.iter().copied()));
        }
        Ok(estimate)
    }

    /// It tells `note` of each better band to end at a row: that row, and how many it has.
    #[inline(always)]
    fn search(
        &self,
        (width, lines): &(u32, BitRows),
        size: usize,
        appraise: Appraise<'_>,
        mut note: impl FnMut(usize, usize),
    ) -> Result<Estimate> {
        let (width, table, depth) = (*width, self.narrow(*width)?, depths(*width).0);
        // Nor is a band much more than half of a large region, or it would be the work that it is to spare.
        let largest = LARGEST.map(|most| most.min((size as u32 * 3 / 5).max(18)));
        let plus = |a: (i32, i32), b: (i32, i32)| (a.0.wrapping_add(b.0), a.1.max(b.1));
        let merit =
            |(mean, temperature): (i32, i32)| mean.wrapping_mul(12).wrapping_sub(temperature);
        // The best for the rows before each, in a ring.
        let (mut best, mut window) = ([(0, 0); 16], 0u64);
        for (at, &line) in lines.iter().enumerate() {
            window = window.wrapping_shl(width) | line >> (64 - width);
            let mut top =
                plus(best[at % 16], self.band(table, line >> (64 - width), width, appraise)?);
            for more in 1..depth.min(at + 1) {
                let (bits, most) = (width * (more as u32 + 1), largest[more.min(3) - 1]);
                let rows = window & u64::MAX >> (64 - bits);
                if bits > most && rows.count_ones() > most {
                    break;
                }
                let cut = plus(best[(at - more) % 16], self.band(table, rows, width, appraise)?);
                if merit(cut) >= merit(top) {
                    note(at, more + 1);
                }
                top = select_unpredictable(merit(cut) >= merit(top), cut, top);
            }
            best[(at + 1) % 16] = top;
        }
        let (mean, temperature) = best[lines.len() % 16];
        Ok(Estimate { mean: mean.into(), temperature: temperature.into() })
    }
}
