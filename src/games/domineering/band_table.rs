//! The thermograph of every subset of a box.
//!
//! A thermograph follows from those of the options, with no splitting and no canonical forms. So
//! the subsets are taken in an order in which options come first, and each takes some nanoseconds.

use std::cmp::Reverse;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::Result;
use crate::rules::Walls;
use crate::rules::wall_list::WallList;
use crate::rules::walls::{higher, lower};
use crate::util::block::{Block, Numbers, prefetch};
use crate::util::budget::checkpoint;
use crate::util::memory::Meter;
use crate::util::{Progress, parallel};

/// Numbers the subsets of a box so that mirror images mostly share a number.
///
/// A subset has row r in the bits from r times the width. Its outer rows, the first and the last,
/// are turned to their least image. Its number is the rank of that image, followed by the bits of
/// the inner rows turned the same way. A box of two rows has only inner rows, and is not turned.
pub(crate) struct BoxIndex {
    pub(crate) rows: u32,
    pub(crate) columns: u32,
    /// The bits of the first row if it is an outer one, and those of the inner rows.
    outer_bits: u32,
    inner_bits: u32,
    /// For each pair of outer rows, four times the rank of its least image, plus the flip to it.
    classes: Vec<u32>,
    /// The least images, by rank.
    least: Vec<u32>,
    /// The inner rows under each of the four flips.
    flipped: Vec<u32>,
}

/// Mirrors the columns of a set if bit 0 of `flip` is set, and its rows if bit 1 is.
fn flipped(bits: u32, (rows, columns): (u32, u32), flip: u32) -> u32 {
    (0..rows).fold(0, |image, row| {
        let line = bits >> (row * columns) & !(u32::MAX << columns);
        let line = if flip & 1 == 1 { line.reverse_bits() >> (32 - columns) } else { line };
        image | line << (columns * if flip & 2 == 2 { rows - 1 - row } else { row })
    })
}

impl BoxIndex {
    pub(crate) fn new(rows: u32, columns: u32) -> Self {
        let outer_bits = if rows > 2 { columns } else { 0 };
        let inner_bits = rows * columns - 2 * outer_bits;
        let (mut classes, mut least, mut inner) = (Vec::new(), Vec::new(), Vec::new());
        if rows > 2 {
            for outer in 0..1 << (2 * columns) {
                let images = (0..4).map(|flip| (flipped(outer, (2, columns), flip), flip));
                let (image, flip) = images.min().expect("four images");
                least.extend((image == outer).then_some(outer));
                let first = classes.get(image as usize).copied();
                classes.push(first.unwrap_or(4 * (least.len() as u32 - 1)) | flip);
            }
            for flip in 0..4 {
                inner.extend(
                    (0..1 << inner_bits).map(|bits| flipped(bits, (rows - 2, columns), flip)),
                );
            }
        } else {
            least.push(0);
        }
        Self { rows, columns, outer_bits, inner_bits, classes, least, flipped: inner }
    }

    /// Whether the subsets of a box can be numbered.
    pub(crate) fn takes(rows: u32, columns: u32) -> bool {
        (2..=6).contains(&rows)
            && (2..=36 / rows).contains(&columns)
            && (rows != 3 || columns <= 11)
    }

    /// How many numbers a box has. By Burnside's lemma that needs no table.
    pub(crate) fn count(rows: u32, columns: u32) -> u64 {
        let power = |bits: u32| 1u64.checked_shl(bits).unwrap_or(u64::MAX);
        if rows <= 2 || rows * columns > 60 {
            return power(rows * columns);
        }
        let classes =
            (power(2 * columns) + 2 * power(columns) + power(columns.next_multiple_of(2))) / 4;
        classes * power((rows - 2) * columns)
    }

    #[inline(always)]
    pub(crate) fn number(&self, band: u64) -> usize {
        if self.outer_bits == 0 {
            return band as usize;
        }
        let (outer, inner) = (self.outer_bits, self.inner_bits);
        let first = band & !u64::MAX.wrapping_shl(outer);
        let class = self.classes
            [(first | band.wrapping_shr(outer.wrapping_add(inner)).wrapping_shl(outer)) as usize]
            as usize;
        let middle = (band.wrapping_shr(outer) & !u64::MAX.wrapping_shl(inner)) as usize;
        (class >> 2).wrapping_shl(inner)
            | self.flipped[(class & 3).wrapping_shl(inner) | middle] as usize
    }

    /// The subset with these outer rows and these inner ones.
    #[inline(always)]
    fn subset(&self, outer: u32, inner: u64) -> u64 {
        let (outer, bits) = (u64::from(outer), self.outer_bits);
        outer & !(u64::MAX << bits) | inner << bits | outer >> bits << (bits + self.inner_bits)
    }
}

const RECENT: usize = 4096;

/// A complete table in memory.
pub(crate) struct BandTable {
    pub(crate) index: BoxIndex,
    /// The place in `walls` of each subset's thermograph.
    entries: Numbers,
    walls: WallList,
}

impl BandTable {
    /// Computes the table. With someone to tell of its `progress`, it is a job for every thread.
    pub(crate) fn build(rows: u32, columns: u32, progress: Option<&dyn Progress>) -> Result<Self> {
        let count = BoxIndex::count(rows, columns);
        let table = Self {
            index: BoxIndex::new(rows, columns),
            entries: Block::new(4 * count as usize)?.into(),
            walls: WallList::new((count + 1).min(1 << 24) as u32, &Meter::default())?,
        };
        let zero = table.walls.number(&Walls::ZERO)?.get();
        let mut recent = [zero; RECENT];
        // An option has fewer outer squares, or else the same ones and a lower number.
        for squares in 0..=2 * table.index.outer_bits {
            let ranks = table.index.least.iter().enumerate();
            let ranks =
                Vec::from_iter(ranks.filter(|it| it.1.count_ones() == squares).map(|it| it.0));
            let slab = 1 << table.index.inner_bits;
            match progress {
                Some(progress) => parallel::each(ranks.len(), &|at| {
                    table.fill(ranks[at], &mut [zero; RECENT]).map(|()| progress.advance(slab))
                })?,
                None => ranks.iter().try_for_each(|&rank| table.fill(rank, &mut recent))?,
            }
        }
        Ok(table)
    }

    #[inline(always)]
    pub(crate) fn get(&self, band: u64) -> &Walls {
        self.at(self.index.number(band))
    }

    /// The thermograph of the subset with this number.
    #[inline(always)]
    pub(crate) fn at(&self, number: usize) -> &Walls {
        self.walls.get(self.entries[number].load(Relaxed))
    }

    /// The distinct thermographs, and the place of each entry's among them. The commonest come first,
    /// so that a search reads few blocks of them, and their order does not depend on the threads.
    pub(crate) fn numbered(&self) -> (Vec<[u8; 64]>, impl ExactSizeIterator<Item = u64>) {
        let mut uses = vec![0u64; self.walls.len() as usize];
        self.entries.iter().for_each(|entry| uses[entry.load(Relaxed) as usize] += 1);
        let key = |own: u32| (Reverse(uses[own as usize]), self.walls.get(own).to_bytes(), own);
        let (mut order, mut places) =
            (Vec::from_iter((1..self.walls.len()).map(key)), vec![0; uses.len()]);
        order.sort_unstable();
        order.iter().zip(0u32..).for_each(|(key, place)| places[key.2 as usize] = place);
        let entries =
            self.entries.iter().map(move |entry| places[entry.load(Relaxed) as usize].into());
        (order.into_iter().map(|key| key.1).collect(), entries)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, band: u64) {
        prefetch(self.entries.as_ptr().wrapping_add(self.index.number(band)));
    }

    /// Fills in the subsets that have the outer rows of one rank. Most thermographs have been met a
    /// moment ago, and `recent` finds those without the shared table.
    fn fill(&self, rank: usize, recent: &mut [u32; RECENT]) -> Result<()> {
        crate::util::vectorized(
            #[inline(always)]
            || {
                let BoxIndex { rows, columns, inner_bits, .. } = self.index;
                let last_column =
                    (1..=rows).fold(0u64, |bits, row| bits | 1 << (row * columns - 1));
                for inner in 0..1u64 << inner_bits {
                    if inner % 256 == 0 {
                        checkpoint(512)?;
                    }
                    let band = self.index.subset(self.index.least[rank], inner);
                    let (vertical, horizontal) =
                        (band & band >> columns, band & band >> 1 & !last_column);
                    let live = vertical | vertical << columns | horizontal | horizontal << 1;
                    let entry = if live == band {
                        let (mut lefts, mut rights) =
                            ([-Walls::NO_OPTION; 16], [Walls::NO_OPTION; 16]);
                        for square in squares(vertical) {
                            lefts = higher(
                                lefts,
                                self.get(band ^ square ^ square.wrapping_shl(columns)).right,
                            );
                        }
                        for square in squares(horizontal) {
                            rights = lower(rights, self.get(band ^ square ^ square << 1).left);
                        }
                        let walls = Walls::from_options(lefts, rights);
                        let guess = &mut recent[walls.digest() as usize % RECENT];
                        if *self.walls.get(*guess) != walls {
                            *guess = self.walls.number(&walls)?.get();
                        }
                        *guess
                    } else {
                        self.entries[self.index.number(live)].load(Relaxed)
                    };
                    self.entries[rank << inner_bits | inner as usize].store(entry, Relaxed);
                }
                Ok(())
            },
        )
    }
}

#[inline(always)]
fn squares(mut set: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let square = set & set.wrapping_neg();
        set ^= square;
        (square != 0).then_some(square)
    })
}
