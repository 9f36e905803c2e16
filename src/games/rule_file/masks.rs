//! Patterns matched everywhere at once, on sets of squares whose first square is the lowest bit.

use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

use smallvec::{SmallVec, smallvec};

use super::pattern::Pattern;
use crate::error::Result;

pub(super) trait Mask:
    Copy
    + Eq
    + Default
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    const ONE: Self;

    fn first(self) -> Option<usize>;

    #[inline(always)]
    fn each(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || self.first().inspect(|&at| self = self ^ Self::ONE << at))
    }

    /// The first rows and columns of a board, at least one of each.
    fn rectangle(rows: usize, columns: usize, stride: usize) -> Self {
        let row = (0..columns).fold(Self::default(), |row, at| row | Self::ONE << at);
        (0..rows).fold(Self::default(), |all, at| all | row << (at * stride))
    }
}

/// Always with a stride of 8.
impl Mask for u64 {
    const ONE: Self = 1;

    #[inline(always)]
    fn first(self) -> Option<usize> {
        (self != 0).then(|| self.trailing_zeros() as usize)
    }

    #[inline(always)]
    fn rectangle(rows: usize, columns: usize, _: usize) -> Self {
        (0x0101_0101_0101_0101 * (0xff >> (8 - columns))) >> (64 - 8 * rows)
    }
}

impl Mask for u128 {
    const ONE: Self = 1;

    fn first(self) -> Option<usize> {
        (self != 0).then(|| self.trailing_zeros() as usize)
    }
}

const WORDS: usize = 16;
pub(super) const MAX_SQUARES: usize = 64 * WORDS;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Wide([u64; WORDS]);

macro_rules! wordwise {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Wide {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|at| self.0[at].$method(other.0[at])))
            }
        }
    )*};
}

wordwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Wide {
    /// The word at a place and the one above it, with zeros beyond the ends.
    fn pair(&self, at: usize) -> u128 {
        let word = |at: usize| u128::from(self.0.get(at).copied().unwrap_or(0));
        word(at.wrapping_add(1)) << 64 | word(at)
    }
}

impl Shl<usize> for Wide {
    type Output = Self;

    #[inline(never)]
    fn shl(self, by: usize) -> Self {
        let word = |at: usize| self.pair(at.wrapping_sub(by / 64 + 1)) << (by % 64) >> 64;
        Self(std::array::from_fn(|at| word(at) as u64))
    }
}

impl Shr<usize> for Wide {
    type Output = Self;

    #[inline(never)]
    fn shr(self, by: usize) -> Self {
        Self(std::array::from_fn(|at| (self.pair(at + by / 64) >> (by % 64)) as u64))
    }
}

impl Mask for Wide {
    const ONE: Self = {
        let mut words = [0; WORDS];
        words[0] = 1;
        Self(words)
    };

    fn first(self) -> Option<usize> {
        let at = self.0.iter().position(|&word| word != 0)?;
        Some(64 * at + self.0[at].trailing_zeros() as usize)
    }
}

/// A square that a rule reads, with the numbers of its old and new contents.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub(super) row: u8,
    pub(super) column: u8,
    pub(super) old: u8,
    pub(super) new: u8,
    /// The number of the step to the next square that the rule reads.
    step: Option<u8>,
}

impl Read {
    #[inline(always)]
    pub(super) fn offset(self, stride: usize) -> usize {
        usize::from(self.row) * stride + usize::from(self.column)
    }
}

/// A board's rows and columns, and the distance between the bits of two rows.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) stride: usize,
}

pub(super) struct Matcher {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) reads: Vec<Read>,
}

impl Matcher {
    /// The top left corners of the places where it matches, given the squares of each content.
    #[inline(always)]
    pub(super) fn places<M: Mask>(&self, frame: Frame, planes: &[M]) -> M {
        let Frame { rows, columns, stride } = frame;
        if self.rows > rows || self.columns > columns {
            return M::default();
        }
        let on_board = M::rectangle(rows + 1 - self.rows, columns + 1 - self.columns, stride);
        let narrow =
            |all: M, read: &Read| all & planes[usize::from(read.old)] >> read.offset(stride);
        self.reads.iter().fold(on_board, narrow)
    }
}

/// Every rule of a game, Left's first.
pub(super) struct Matchers {
    pub(super) all: Vec<Matcher>,
    /// The offsets, down and across, from each square that a rule reads to the next.
    pub(super) steps: Vec<(isize, isize)>,
    /// Whether a move can make another one possible.
    feeds: bool,
    /// How far any rule reaches past the squares that it reads.
    pub(super) margin: usize,
}

impl Matchers {
    /// `contents` numbers what squares hold, and the first `read` of them are what rules read.
    pub(super) fn new(patterns: &[Pattern], contents: &[u8], read: usize) -> Self {
        let number = |content| contents.iter().take_while(|&&other| other != content).count() as u8;
        let (mut all, mut steps, mut margin) = (Vec::new(), Vec::new(), 0);
        for pattern in patterns {
            let (squares, mut reads) = (Vec::from_iter(pattern.squares()), Vec::new());
            let (rows, columns) = (pattern.before.rows(), pattern.before.columns());
            for (at, &(row, column, old, new)) in squares.iter().enumerate() {
                let step = squares.get(at + 1).map(|next| {
                    let step = ((next.0 - row) as isize, next.1 as isize - column as isize);
                    steps.extend((!steps.contains(&step)).then_some(step));
                    steps.iter().take_while(|&&other| other != step).count() as u8
                });
                let (row, column) = (row as u8, column as u8);
                reads.push(Read { row, column, old: number(old), new: number(new), step });
            }
            margin = margin.max(pattern.margin());
            all.push(Matcher { rows, columns, reads });
        }
        let mut reads = all.iter().flat_map(|rule| &rule.reads);
        let feeds = reads.any(|it| it.new != it.old && usize::from(it.new) < read);
        Self { all, steps, feeds, margin }
    }

    /// Passes on each component's squares, and a set whose bounding box leaves it room to move.
    ///
    /// Splits a board into components. It first finds all that each square could ever hold, by
    /// applying every rule wherever each of its squares could match and forgetting nothing. Two
    /// squares are joined if one rule could read both, so no move can ever touch two components.
    #[inline(always)]
    pub(super) fn split<M: Mask>(
        &self,
        frame: Frame,
        possible: &mut [M],
        visit: &mut impl FnMut(M, M) -> Result<()>,
    ) -> Result<()> {
        let (none, stride, mut grew) = (M::default(), frame.stride, self.feeds);
        while std::mem::take(&mut grew) {
            for rule in &self.all {
                let places = rule.places(frame, possible);
                for read in rule.reads.iter().filter(|_| places != none) {
                    let Some(plane) = possible.get_mut(usize::from(read.new)) else { continue };
                    let more = *plane | places << read.offset(stride);
                    (grew, *plane) = (grew | (more != *plane), more);
                }
            }
        }
        let mut links: SmallVec<[(M, usize); 4]> = smallvec![(none, 0); self.steps.len()];
        let (links, mut rest) = (links.as_mut_slice(), none);
        for rule in &self.all {
            let places = rule.places(frame, possible);
            for read in rule.reads.iter().filter(|_| places != none) {
                let squares = places << read.offset(stride);
                rest = rest | squares;
                if let Some(step) = read.step.map(usize::from) {
                    let (down, across) = self.steps[step];
                    links[step] =
                        (links[step].0 | squares, (down * stride as isize + across) as usize);
                }
            }
        }
        while let Some(first) = rest.first() {
            let (mut part, mut before) = (M::ONE << first, none);
            while part != before && part != rest {
                before = part;
                for &(from, by) in &*links {
                    part = part | (part & from) << by | part >> by & from;
                }
            }
            rest = rest ^ part;
            visit(part, if self.margin == 0 { part } else { self.room(frame, possible, part) })?;
        }
        Ok(())
    }

    /// The opposite corners of every place where a rule could be played in a component.
    #[inline(never)]
    fn room<M: Mask>(&self, frame: Frame, possible: &[M], part: M) -> M {
        self.all.iter().fold(part, |room, rule| match rule.places(frame, possible) {
            places if places == M::default() => room,
            places => {
                let own = places & part >> rule.reads[0].offset(frame.stride);
                room | own | own << ((rule.rows - 1) * frame.stride + rule.columns - 1)
            }
        })
    }
}
