//! Thermographs sampled at sixteen temperatures, and the bounds that Thermostrat gives on their sums.

use std::array::from_fn;

use crate::util::mix_bits;

/// One wall of a thermograph, at the temperatures 0, 1/8, …, 15/8. It fills a vector register.
pub type Wall = [i16; 16];

/// Lower bounds on both walls of a game's thermograph, in 256ths.
///
/// The samples at temperature 0 also allow for infinitesimals. The game is at least `right[0]`, and
/// Left wins moving first in the game minus `left[0]`. An odd number there stands for the next even
/// one less an infinitesimal.
///
/// Sums follow Thermostrat, from *Winning Ways*. At any temperature, the right wall of a sum is at
/// least the sum of the right walls, and its left wall is at least that sum with any one right wall
/// exchanged for its left one. Sums wrap past ±128, so their users keep them inside that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(32))]
pub struct Walls {
    /// The stops with Left to move.
    pub left: Wall,
    /// The stops with Right to move.
    pub right: Wall,
}

#[inline(always)]
fn plus(a: Wall, b: Wall) -> Wall {
    from_fn(|at| a[at].wrapping_add(b[at]))
}

#[inline(always)]
fn minus(a: Wall, b: Wall) -> Wall {
    from_fn(|at| a[at].wrapping_sub(b[at]))
}

#[inline(always)]
pub(crate) fn higher(a: Wall, b: Wall) -> Wall {
    from_fn(|at| a[at].max(b[at]))
}

#[inline(always)]
pub(crate) fn lower(a: Wall, b: Wall) -> Wall {
    from_fn(|at| a[at].min(b[at]))
}

#[inline(always)]
fn highest(wall: Wall) -> i16 {
    wall.into_iter().fold(i16::MIN, i16::max)
}

/// The temperature of each sample, in 256ths.
const TAX: Wall = [0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448, 480];
/// Above temperature 0 a stop decides a game only if it is strictly positive.
const STRICT: Wall = [0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1];

/// The simplest even number that is above `above` and at most `most`, in 256ths.
fn simplest(above: i16, most: i16) -> Option<i16> {
    if above < 0 && most >= 0 {
        return Some(0);
    }
    let nearest = |unit: i16| if above >= 0 { (above / unit + 1) * unit } else { most & -unit };
    (1..=8).rev().map(|bits| nearest(1 << bits)).find(|&number| above < number && number <= most)
}

impl Walls {
    /// The number of units in 1.
    pub const ONE: i16 = 256;
    /// The step from one sampled temperature to the next.
    pub const STEP: i16 = TAX[1];
    /// The walls of the game 0.
    pub const ZERO: Self = Self::number(0);
    /// The wall that stands for a player's options when there are none. It is negated for Left.
    pub(crate) const NO_OPTION: i16 = 64 * Self::ONE;

    /// The walls of a number, which must be an even count of 256ths.
    #[inline(always)]
    pub const fn number(number: i16) -> Self {
        let mut left = [number; 16];
        left[0] -= 1;
        Self { left, right: [number; 16] }
    }

    /// The walls of a game, given the highest right wall among Left's options and the lowest left
    /// wall among Right's. Lower bounds on those give a lower bound.
    #[inline(always)]
    pub(crate) fn from_options(lefts: Wall, rights: Wall) -> Self {
        if let Some(number) =
            (lefts[0] < rights[0]).then(|| simplest(lefts[0], rights[0])).flatten()
        {
            return Self::number(number);
        }
        // A number that is too fine for these units leaves Right's stop above Left's.
        let (first, second) = (lefts[0], rights[0].min(lefts[0]));
        let (mut left, mut right) = (minus(lefts, TAX), plus(rights, TAX));
        (left[0], right[0]) = ((first + 1) & !1, (second + 1) & !1);
        // The mast is where the two scaffolds cross. Between samples each has a slope of at most 1.
        let next: Wall = from_fn(|at| right[(at + 1).min(15)]);
        let crossing = from_fn(|at| left[at].wrapping_add(next[at]).wrapping_sub(Self::STEP) >> 1);
        let mast = [highest(higher(lower(left, right), lower(lower(left, next), crossing))); 16];
        let mut walls = Self { left: higher(left, mast), right: lower(right, mast) };
        (walls.left[0], walls.right[0]) = (first, second);
        walls
    }

    /// The better of two bounds on one game, at each temperature.
    #[inline(always)]
    #[must_use]
    pub fn best(self, other: Self) -> Self {
        Self { left: higher(self.left, other.left), right: higher(self.right, other.right) }
    }

    /// By how many 256ths Left is sure to win moving first. From 0 up she wins.
    #[inline(always)]
    pub fn margin_first(&self) -> i16 {
        highest(minus(self.left, STRICT))
    }

    /// By how many 256ths Left is sure to win moving second. From 0 up she wins.
    #[inline(always)]
    pub fn margin_second(&self) -> i16 {
        highest(minus(self.right, plus(TAX, STRICT)))
    }

    /// A lower bound on the mean, in 256ths.
    #[inline(always)]
    pub fn mean(&self) -> i16 {
        self.right[15]
    }

    /// A quick hash of the walls.
    #[inline(always)]
    pub(crate) fn digest(&self) -> u64 {
        let word = |wall: &Wall, at: usize| {
            (0..4).fold(0, |word, lane| word | u64::from(wall[4 * at + lane] as u16) << (16 * lane))
        };
        let mix = |hash: u64, word: u64| {
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let [left, right] =
            [&self.left, &self.right].map(|wall| (0..4).map(|at| word(wall, at)).fold(0, mix));
        mix_bits(left ^ right.rotate_left(32))
    }

    /// The highest temperature among the games that these walls are the sum of, in 256ths.
    #[inline(always)]
    pub fn temperature(&self) -> i16 {
        Self::STEP * (0..16).map(|at| i16::from(self.left[at] > self.right[at])).sum::<i16>()
    }

    /// The walls as a pack stores them.
    pub(crate) fn to_bytes(self) -> [u8; 64] {
        from_fn(|at| [self.left, self.right][at / 32][at / 2 % 16].to_le_bytes()[at % 2])
    }

    #[inline(always)]
    pub(crate) fn from_bytes(bytes: &[u8; 64]) -> Self {
        let sample = |at: usize| i16::from_le_bytes(bytes.as_chunks().0[at]);
        Self { left: from_fn(sample), right: from_fn(|at| sample(16 + at)) }
    }
}

impl std::ops::Add for Walls {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let left = higher(plus(self.left, other.right), plus(self.right, other.left));
        Self { left, right: plus(self.right, other.right) }
    }
}
