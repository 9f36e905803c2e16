//! Connected shapes by Redelmeier's method, which meets each shape once up to translation and
//! remembers none of them.

use super::board::Step;
use crate::error::Result;
use crate::rules::geometry::Fit;

/// The most squares in a shape: it may spread this far to either side within 64 columns.
pub(crate) const MAX_SIZE: usize = 30;

/// Stems of this size number 760, which is enough to share out evenly.
const STEM: usize = 7;
const ORIGIN: u8 = 31;

/// A finished shape: its width, and its rows with the first column in the highest bit.
pub(crate) type ShapeVisitor<'a> = &'a mut dyn FnMut(usize, &[u64]) -> Result<()>;

/// A partial shape, standing for every shape that grows from it.
#[derive(Clone)]
pub(crate) struct PartialShape {
    steps: &'static [Step],
    fit: Fit,
    /// Squares still to add.
    missing: usize,
    lines: [u64; MAX_SIZE],
    /// Squares that are in the shape, or that some ancestor has already offered.
    seen: [u64; MAX_SIZE + 1],
    untried: Vec<(u8, u8)>,
    /// Where this partial shape's own part of `untried` starts.
    first_untried: usize,
    /// The height, and the first and last columns.
    extent: (u8, u8, u8),
}

/// Stems that together yield every shape of `size` squares that is no taller than it is wide.
pub(crate) fn stems(
    size: usize,
    steps: &'static [Step],
    fit: Option<Fit>,
) -> Result<Vec<PartialShape>> {
    assert!((1..=MAX_SIZE).contains(&size));
    let mut root = PartialShape {
        steps,
        fit: fit.unwrap_or(Fit::new(size, size)),
        missing: size,
        lines: [0; MAX_SIZE],
        seen: [0; MAX_SIZE + 1],
        untried: vec![(0, ORIGIN)],
        first_untried: 0,
        extent: (1, ORIGIN, ORIGIN),
    };
    // The origin is the shape's first square, so nothing may come before it in its row.
    root.seen[0] = !(u64::MAX >> (ORIGIN + 1));
    let mut stems = Vec::new();
    root.grow(size.saturating_sub(STEM), &mut |stem| {
        stems.push(stem.clone());
        Ok(())
    })?;
    Ok(stems)
}

impl PartialShape {
    pub(crate) fn shapes(&self, visit: ShapeVisitor<'_>) -> Result<()> {
        self.clone().grow(0, &mut |stem| {
            let (rows, first, last) = stem.extent;
            let mut lines = [0; MAX_SIZE];
            (0..rows.into()).for_each(|row| lines[row] = stem.lines[row] << first);
            visit((last - first + 1).into(), &lines[..rows.into()])
        })
    }

    /// Reaches every descendant that lacks `missing` squares.
    fn grow(&mut self, missing: usize, reach: &mut impl FnMut(&Self) -> Result<()>) -> Result<()> {
        if self.missing == missing {
            return reach(self);
        }
        let (start, end, extent) = (self.first_untried, self.untried.len(), self.extent);
        self.missing -= 1;
        for at in start..end {
            let (row, column) = self.untried[at];
            self.extent = (extent.0.max(row + 1), extent.1.min(column), extent.2.max(column));
            let rows = usize::from(self.extent.0);
            let columns = usize::from(self.extent.2 - self.extent.1 + 1);
            if rows > self.fit.short.min(columns + self.missing) || columns > self.fit.long {
                continue;
            }
            self.lines[usize::from(row)] ^= bit(column);
            if self.missing > 0 {
                self.offer_neighbours(row, column);
            }
            self.first_untried = at + 1;
            self.grow(missing, reach)?;
            for (row, column) in self.untried.drain(end..) {
                self.seen[usize::from(row)] ^= bit(column);
            }
            self.lines[usize::from(row)] ^= bit(column);
        }
        self.missing += 1;
        Ok(())
    }

    fn offer_neighbours(&mut self, row: u8, column: u8) {
        for &(down, across) in self.steps {
            let column = column.wrapping_add_signed(across as i8);
            if let Some(row) = row.checked_add_signed(down as i8)
                && self.seen[usize::from(row)] & bit(column) == 0
            {
                self.seen[usize::from(row)] |= bit(column);
                self.untried.push((row, column));
            }
        }
    }
}

fn bit(column: u8) -> u64 {
    (1 << 63) >> column
}
