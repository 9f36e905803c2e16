//! Boards in 256 bits, laid out as a [`Strip`](super::strip::Strip) is.
//!
//! No position is held this way. A large board is put in this form to find its moves and bounds.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::bitboard::{Bitboard, Bits};

/// The high half, and then the low one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bits256(u128, u128);

macro_rules! by_halves {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Bits256 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    )*};
}

by_halves!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Bits256 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0, !self.1)
    }
}

impl Bits for Bits256 {
    const NONE: Self = Self(0, 0);

    #[inline(always)]
    fn last(self) -> Self {
        if self.1 == 0 { Self(self.0.last(), 0) } else { Self(0, self.1.last()) }
    }

    #[inline(always)]
    fn count(self) -> u32 {
        self.0.count() + self.1.count()
    }

    #[inline(always)]
    fn place(self) -> u32 {
        if self.0 == 0 { 128 + self.1.place() } else { self.0.place() }
    }

    #[inline(always)]
    fn first(self) -> Self {
        if self.0 == 0 { Self(0, self.1.first()) } else { Self(self.0.first(), 0) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Wide {
    rows: usize,
    columns: usize,
    bits: Bits256,
}

impl Wide {
    pub(crate) fn fits(rows: usize, columns: usize) -> bool {
        rows.max(columns) < 64 && rows * (columns + 1) <= 256
    }

    /// The rows, each with its first column in the highest bit.
    pub(crate) fn lines(self) -> impl Iterator<Item = u64> {
        let rows = std::iter::successors(Some(self.bits), move |&bits| Some(self.back(bits, true)));
        rows.take(self.rows).map(move |bits| (bits.0 >> 64) as u64 & !(u64::MAX >> self.columns))
    }

    #[inline(always)]
    fn distance(self, vertical: bool) -> usize {
        if vertical { self.columns + 1 } else { 1 }
    }
}

impl Bitboard for Wide {
    type Bits = Bits256;

    fn empty(rows: usize, columns: usize) -> Self {
        Self { rows, columns, bits: Bits::NONE }
    }

    #[inline(always)]
    fn dimensions(self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    #[inline(always)]
    fn bits(self) -> Bits256 {
        self.bits
    }

    #[inline(always)]
    fn with(self, bits: Bits256) -> Self {
        Self { bits, ..self }
    }

    #[inline(always)]
    fn square(self, row: usize, column: usize) -> Bits256 {
        let place = row * (self.columns + 1) + column;
        let bit = 1 << 127 >> (place % 128);
        if place < 128 { Bits256(bit, 0) } else { Bits256(0, bit) }
    }

    #[inline(always)]
    fn back(self, Bits256(high, low): Bits256, vertical: bool) -> Bits256 {
        let by = self.distance(vertical);
        Bits256(high << by | low >> (128 - by), low << by)
    }

    #[inline(always)]
    fn forth(self, Bits256(high, low): Bits256, vertical: bool) -> Bits256 {
        let by = self.distance(vertical);
        Bits256(high >> by, low >> by | high << (128 - by))
    }
}
