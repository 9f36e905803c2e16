//! Boards of any aspect in 128 bits: row after row, with one blocked square between rows.

use super::bitboard::Bitboard;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Strip {
    rows: u8,
    columns: u8,
    /// The high half first. A `u128` would double the size of a position by its alignment.
    halves: [u64; 2],
}

/// For each n, every nth bit: from the lowest, and from the highest.
static COMBS: [(u128, u128); 65] = {
    let (mut combs, mut n) = ([(0, 0); 65], 1);
    while n < 65 {
        let (mut comb, mut tooth) = (0u128, 0);
        while tooth < 128 {
            (comb, tooth) = (comb | 1 << tooth, tooth + n);
        }
        (combs[n], n) = ((comb, comb.reverse_bits()), n + 1);
    }
    combs
};

impl Strip {
    /// Whether a board of this size fits both as it is and transposed.
    pub(crate) fn fits(rows: usize, columns: usize) -> bool {
        rows.max(columns) < 64 && rows * columns + rows.max(columns) <= 128
    }

    #[inline(always)]
    fn stride(self) -> u32 {
        u32::from(self.columns) + 1
    }

    /// The board's squares, with its width in the lowest six bits if the board leaves those free.
    #[inline(always)]
    pub(crate) fn marked(self) -> Option<u128> {
        (u32::from(self.rows) * self.stride() <= 122)
            .then(|| self.bits() | u128::from(self.columns))
    }

    /// The rows of a set, each with its first column in the highest bit.
    #[inline(always)]
    pub(crate) fn lines(self, mut bits: u128) -> impl Iterator<Item = u64> + Clone {
        (0..self.rows).map(move |_| {
            let line = (bits >> 64) as u64 & !(u64::MAX >> self.columns);
            bits <<= self.stride();
            line
        })
    }

    /// The first row and column of the bounding box of a set that is not empty, and its dimensions.
    #[inline(always)]
    pub(crate) fn frame(self, bits: u128) -> (usize, usize, usize, usize) {
        let (mut used, mut rows) = (0, 0u64);
        for (row, line) in self.lines(bits).enumerate() {
            (used, rows) = (used | line, rows | u64::from(line != 0) << row);
        }
        let span = |set: u64| (64 - set.leading_zeros() - set.trailing_zeros()) as usize;
        (rows.trailing_zeros() as usize, used.leading_zeros() as usize, span(rows), span(used))
    }

    #[inline(always)]
    pub(crate) fn from_lines(
        rows: usize,
        columns: usize,
        lines: impl Iterator<Item = u64>,
    ) -> Self {
        let strip = Self::empty(rows, columns);
        let placed =
            lines.zip(0..).map(|(line, row)| (u128::from(line) << 64) >> (row * strip.stride()));
        strip.with(placed.fold(0, |bits, line| bits | line))
    }

    /// Whether a set reaches all four sides of the board.
    #[inline(always)]
    pub(crate) fn is_spanned_by(self, bits: u128) -> bool {
        let (stride, columns) = (self.stride(), u32::from(self.columns));
        let first = COMBS[stride as usize].1;
        (bits.leading_zeros() < columns)
            & (bits << (stride * (u32::from(self.rows) - 1)) != 0)
            & (bits & first != 0)
            & (bits & first >> (columns - 1) != 0)
    }

    /// A row is spread down a column by one product, as many squares at a time as there are rows.
    pub(crate) fn transposed(self) -> Self {
        let (rows, columns) = (u32::from(self.rows), u32::from(self.columns));
        let (copies, teeth) = (COMBS[rows as usize].0, COMBS[rows as usize + 1].0);
        let mut bits = 0;
        for first in (0..columns).step_by(rows as usize) {
            let count = rows.min(columns - first);
            let teeth = teeth & u128::MAX >> (127 - (count - 1) * (rows + 1));
            let part = self.lines(self.bits()).fold(0u128, |part, line| {
                part << 1 | u128::from(line << first >> (64 - count)).wrapping_mul(copies) & teeth
            });
            bits |= part << (129 - (first + count) * (rows + 1));
        }
        Self::empty(columns as usize, rows as usize).with(bits)
    }

    /// The squares after a half turn, which reversing all the bits makes.
    #[inline(always)]
    pub(crate) fn half_turn(self) -> u128 {
        self.bits().reverse_bits() << (129 - u32::from(self.rows) * self.stride())
    }

    /// The squares under each of the four mirror flips.
    #[inline]
    pub(crate) fn flips(self) -> [u128; 4] {
        let lines = self.lines(self.bits());
        let upended = lines.fold(0, |bits, line| bits >> self.stride() | u128::from(line) << 64);
        [self.bits(), self.with(upended).half_turn(), upended, self.half_turn()]
    }

    #[inline]
    pub(crate) fn oriented(self) -> Self {
        let [a, b, c, d] = self.flips();
        self.with(a.min(b).min(c.min(d)))
    }
}

impl Bitboard for Strip {
    type Bits = u128;

    fn empty(rows: usize, columns: usize) -> Self {
        Self { rows: rows as u8, columns: columns as u8, halves: [0; 2] }
    }

    #[inline(always)]
    fn dimensions(self) -> (usize, usize) {
        (self.rows.into(), self.columns.into())
    }

    #[inline(always)]
    fn bits(self) -> u128 {
        u128::from(self.halves[0]) << 64 | u128::from(self.halves[1])
    }

    #[inline(always)]
    fn with(self, bits: u128) -> Self {
        Self { halves: [(bits >> 64) as u64, bits as u64], ..self }
    }

    #[inline(always)]
    fn square(self, row: usize, column: usize) -> u128 {
        (1 << 127) >> (row * self.stride() as usize + column)
    }

    #[inline(always)]
    fn back(self, bits: u128, vertical: bool) -> u128 {
        if vertical { bits << self.stride() } else { bits << 1 }
    }

    #[inline(always)]
    fn forth(self, bits: u128, vertical: bool) -> u128 {
        if vertical { bits >> self.stride() } else { bits >> 1 }
    }
}

#[cfg(test)]
#[test]
fn turning_and_spanning_are_as_square_by_square() {
    let mut random = crate::util::random::Random::new(1, "strips", 0);
    let sizes = (1..64).flat_map(|rows| (1..64).map(move |columns| (rows, columns)));
    for (rows, columns) in sizes.filter(|&(rows, columns)| Strip::fits(rows, columns)) {
        for rarity in [1, 2, 2, 5, 12] {
            let (mut strip, mut turned) =
                (Strip::empty(rows, columns), Strip::empty(columns, rows));
            for at in (0..rows * columns).filter(|_| random.below(rarity) == 0) {
                strip = strip.with(strip.bits() | strip.square(at / columns, at % columns));
                turned = turned.with(turned.bits() | turned.square(at % columns, at / columns));
            }
            assert_eq!(strip.transposed(), turned);
            let spans = strip.bits() != 0 && strip.frame(strip.bits()) == (0, 0, rows, columns);
            assert_eq!(strip.is_spanned_by(strip.bits()), spans, "{strip:?}");
        }
    }
}
