//! Where the thermographs of bands come from.
//!
//! A short search takes them from the bands' exact values. Once the bands of one width have cost a
//! search as much as a complete table would, that table is built, and later a deeper one. A
//! catalogue may hold tables that are too large to build in passing.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};

use parking_lot::Mutex;

use super::band_table::{BandTable, BoxIndex};
use super::position::Squares;
use crate::error::{Result, fail};
use crate::rules::wall_list::WallList;
use crate::rules::{KnownSum, StoredBands, Walls};
use crate::util::budget::{reserve_memory, steps, without_allowance};
use crate::util::memory::{Charge, Meter};
use crate::util::mix_bits;
use crate::util::table::WordTable;

/// The most free squares in a band of two rows, of three, and of more, if it needs an exact value.
/// Larger bands cost more to evaluate than they save.
const LARGEST: [u32; 3] = [26, 24, 12];
/// The most squares of a table that a search builds for itself.
const MAX_BUILT: u32 = 30;

/// A complete table of one box.
enum Table {
    Built(Box<BandTable>, #[expect(dead_code, reason = "it is held for its drop")] Charge),
    Stored(BoxIndex, Box<dyn StoredBands>),
}

pub(crate) struct Bands {
    /// The tables, each at the [`slot`] of its box.
    tables: Box<[OnceLock<Table>; 256]>,
    /// For each width of board, the slot of the deepest table that is wide enough, or else 0.
    deepest: [AtomicU8; 65],
    /// For each width, the steps that its bands have cost since a table was last built for it.
    costs: [AtomicU64; 65],
    builder: Mutex<()>,
    /// The thermographs of the bands that came from exact values.
    walls: OnceLock<WallList>,
    /// The number of each exact band in that list, under its width and its squares.
    exact: WordTable,
}

fn slot(rows: u32, columns: u32) -> u8 {
    ((rows - 1) << 5 | columns) as u8
}

fn rows_of(slot: u8) -> u32 {
    u32::from(slot >> 5) + 1
}

impl Default for Bands {
    fn default() -> Self {
        Self {
            tables: Box::new(std::array::from_fn(|_| OnceLock::new())),
            deepest: std::array::from_fn(|_| 0.into()),
            costs: std::array::from_fn(|_| 0.into()),
            builder: Mutex::new(()),
            walls: OnceLock::new(),
            exact: WordTable::new(&Meter::default()),
        }
    }
}

/// Gives the thermographs of the bands of one board. A band has its first row in its lowest bits.
pub(super) trait BandSource {
    /// The most rows in a band, and the bits that each row takes.
    fn dimensions(&self) -> (usize, u32);
    /// `None` if a band of several rows is too large for this source.
    fn walls(&self, band: u64, rows: usize) -> Result<Option<Walls>>;
    /// Starts fetching the memory that [`walls`](Self::walls) will read.
    fn prefetch(&self, band: u64);
}

impl BandSource for BandTable {
    #[inline(always)]
    fn dimensions(&self) -> (usize, u32) {
        (self.index.rows as usize, self.index.columns)
    }

    #[inline(always)]
    fn walls(&self, band: u64, _: usize) -> Result<Option<Walls>> {
        Ok(Some(*self.get(band)))
    }

    #[inline(always)]
    fn prefetch(&self, band: u64) {
        BandTable::prefetch(self, band);
    }
}

/// The source of bands for which there is no table in memory.
pub(super) struct SlowSource<'a> {
    bands: &'a Bands,
    list: &'a WallList,
    stored: Option<(&'a BoxIndex, &'a dyn StoredBands)>,
    dimensions: (usize, u32),
    /// The most free squares in an exact band.
    largest: [u32; 3],
    rest: &'a dyn KnownSum<Squares>,
}

pub(super) enum Source<'a> {
    Table(&'a BandTable),
    Slow(SlowSource<'a>),
}

/// The most rows in a band of this width whose exact value is computed.
fn exact_depth(width: u32) -> usize {
    match width {
        0..=4 => 4,
        _ => 3.min(64 / width as usize),
    }
}

/// The most free squares in such a band, by its rows less 2. In a region of this size a band is
/// not much more than half, or its value would be the very work that it is to spare.
pub(super) fn exact_sizes(size: usize) -> [u32; 3] {
    LARGEST.map(|most| most.min((size as u32 * 3 / 5).max(18)))
}

/// The position of a band.
pub(super) fn band_position(band: u64, rows: usize, width: u32) -> Squares {
    let lines = (0..rows as u32).map(|row| band >> (row * width) << (64 - width));
    Squares::from_lines(rows, width as usize, lines)
}

impl BandSource for SlowSource<'_> {
    #[inline(always)]
    fn dimensions(&self) -> (usize, u32) {
        self.dimensions
    }

    #[inline(always)]
    fn walls(&self, band: u64, rows: usize) -> Result<Option<Walls>> {
        if let Some((index, stored)) = self.stored {
            return stored.walls(index.number(band) as u64).map(Some);
        }
        if rows > 1 && band.count_ones() > self.largest[rows.min(4) - 2] {
            return Ok(None);
        }
        let key = u128::from(self.dimensions.1) << 64 | u128::from(band);
        let number = self
            .bands
            .exact
            .get(key)
            .map_or_else(|| self.evaluate(key, rows), |it| Ok(it.get()))?;
        Ok(Some(*self.list.get(number)))
    }

    #[inline(always)]
    fn prefetch(&self, band: u64) {
        match self.stored {
            Some((index, stored)) => stored.prefetch(index.number(band) as u64),
            None => {
                self.bands.exact.prefetch(u128::from(self.dimensions.1) << 64 | u128::from(band))
            }
        }
    }
}

impl SlowSource<'_> {
    #[inline(never)]
    fn evaluate(&self, key: u128, rows: usize) -> Result<u32> {
        let (width, before) = (self.dimensions.1, steps());
        let number =
            self.list.number(&self.rest.walls_of(&band_position(key as u64, rows, width))?)?;
        self.bands.costs[width as usize].fetch_add(steps() - before + 32, Relaxed);
        Ok(self.bands.exact.get_or_insert(key, || Ok(number))?.get())
    }
}

impl Bands {
    pub(crate) fn add(&self, stored: Box<dyn StoredBands>) -> Result<()> {
        let (rows, columns, entries) = stored.size();
        if !BoxIndex::takes(rows, columns) || entries != BoxIndex::count(rows, columns) {
            fail!(Damaged, "a catalogue's table of bands does not have the size of its box");
        }
        self.install(rows, columns, Table::Stored(BoxIndex::new(rows, columns), stored));
        Ok(())
    }

    /// Makes a table the source of every width for which it is the deepest.
    fn install(&self, rows: u32, columns: u32, table: Table) {
        let is_built = matches!(table, Table::Built(..));
        self.tables[usize::from(slot(rows, columns))].set(table).ok();
        for (deepest, width) in self.deepest.iter().zip(0..=columns) {
            let old = deepest.load(Relaxed);
            let is_deeper = rows + u32::from(is_built) > rows_of(old);
            if is_deeper && (width == columns || rows as usize >= exact_depth(width)) {
                deepest.store(slot(rows, columns), Release);
            }
        }
    }

    /// Builds the table of a box, unless memory is short or another thread is building one.
    #[cold]
    pub(crate) fn build(&self, rows: u32, columns: u32) -> Result<()> {
        let Some(_alone) = self.builder.try_lock() else { return Ok(()) };
        self.costs[columns as usize].store(0, Relaxed);
        if let Some(charge) = reserve_memory(5 * BoxIndex::count(rows, columns)) {
            let table = without_allowance(|| BandTable::build(rows, columns, None))?;
            self.install(rows, columns, Table::Built(table.into(), charge));
        }
        Ok(())
    }

    /// Counts so many steps of search against a width, and builds its next table if that is due.
    #[inline]
    pub(super) fn charge(&self, width: u32, work: u64) -> Result<()> {
        // Counting one call in 16 keeps the threads off each other's cache lines.
        if !mix_bits(steps()).is_multiple_of(16) {
            return Ok(());
        }
        let rows = match self.deepest[width as usize].load(Relaxed) {
            0 if width <= 10 => exact_depth(width) as u32,
            0 => 2,
            slot => rows_of(slot) + 1,
        };
        if rows * width > MAX_BUILT || rows > 5 || width < 2 {
            return Ok(());
        }
        // An entry takes about four steps. The count covers about a tenth of a search's work, so a table
        // is built when the search has taken about twice as long as that will.
        let cost = self.costs[width as usize].fetch_add(16 * work, Relaxed);
        if cost > BoxIndex::count(rows, width) + 20_000 { self.build(rows, width) } else { Ok(()) }
    }

    /// The best source of bands for a region of this width and size.
    #[inline(always)]
    pub(super) fn source<'a>(
        &'a self,
        width: u32,
        size: usize,
        rest: &'a dyn KnownSum<Squares>,
    ) -> Result<Source<'a>> {
        let slot = self.deepest[width as usize].load(Acquire);
        let (stored, dimensions) = match self.tables[usize::from(slot)].get() {
            Some(Table::Built(table, _)) => return Ok(Source::Table(table)),
            Some(Table::Stored(index, stored)) => {
                (Some((index, &**stored)), (index.rows as usize, index.columns))
            }
            None => (None, (exact_depth(width), width)),
        };
        let list = match self.walls.get() {
            Some(list) => list,
            None => {
                WallList::new(1 << 22, &Meter::default()).map(|it| self.walls.get_or_init(|| it))?
            }
        };
        Ok(Source::Slow(SlowSource {
            bands: self,
            list,
            stored,
            dimensions,
            largest: exact_sizes(size),
            rest,
        }))
    }
}
