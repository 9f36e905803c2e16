//! Fractions whose denominator is a power of two.

use std::fmt;
use std::str::FromStr;

use num_rational::Ratio;

use crate::error::{Error, Result, error, fail};
use crate::util::words::quote;

/// An exact fraction. Stops, means, temperatures and taxes have a power of two as denominator.
pub type Rational = Ratio<i64>;

const POINT: u32 = 62;

/// A dyadic rational in fixed point. Its numerator in lowest terms always fits an `i64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Dyadic(i128);

fn overflow() -> Error {
    error!(Overflow, "a number overflows: numerators stop below 2^63 and denominators at 2^62")
}

impl Dyadic {
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const ONE: Self = Self::integer(1);

    pub(crate) const fn integer(n: i32) -> Self {
        Self((n as i128) << POINT)
    }

    fn checked(scaled: i128) -> Result<Self> {
        let numerator = scaled >> scaled.trailing_zeros().min(POINT);
        if numerator.unsigned_abs() > i64::MAX as u128 { Err(overflow()) } else { Ok(Self(scaled)) }
    }

    /// `numerator / 2^exponent`.
    pub(crate) fn new(numerator: i64, exponent: u32) -> Result<Self> {
        Self::checked(i128::from(numerator) << POINT.checked_sub(exponent).ok_or_else(overflow)?)
    }

    /// The power of two in the denominator.
    pub(crate) fn exponent(self) -> u32 {
        POINT.saturating_sub(self.0.trailing_zeros())
    }

    pub(crate) fn numerator(self) -> i64 {
        (self.0 >> (POINT - self.exponent())) as i64
    }

    pub(crate) fn is_integer(self) -> bool {
        self.exponent() == 0
    }

    pub(crate) fn plus(self, other: Self) -> Result<Self> {
        Self::checked(self.0 + other.0)
    }

    pub(crate) fn minus(self, other: Self) -> Result<Self> {
        self.plus(-other)
    }

    pub(crate) fn half(self) -> Result<Self> {
        if self.0 & 1 == 0 { Ok(Self(self.0 >> 1)) } else { Err(overflow()) }
    }

    pub(crate) fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// The least integer that is at least `self * 2^exponent`.
    pub(crate) fn ceil_scaled(self, exponent: u32) -> i128 {
        -(-self.0 >> (POINT - exponent))
    }

    pub(crate) fn ceil(self) -> i64 {
        self.ceil_scaled(0) as i64
    }

    /// One over the denominator: how far a number's options lie from it.
    pub(crate) fn unit(self) -> Self {
        Self(1 << (POINT - self.exponent()))
    }

    /// The float that equals this number, if there is one.
    pub(crate) fn to_f64(self) -> Result<f64> {
        if self.numerator().unsigned_abs() >> f64::MANTISSA_DIGITS != 0 {
            fail!(Overflow, "{self} needs more than 53 bits, so SQL cannot hold it exactly");
        }
        Ok(self.0 as f64 / Self::ONE.0 as f64)
    }

    /// Roughly, as a float, how far this lies above `origin`, to place it in a picture.
    pub(crate) fn beyond(self, origin: Self) -> f64 {
        (self.0 - origin.0) as f64 / Self::ONE.0 as f64
    }

    /// The number that a float equals, if it is in range.
    pub(crate) fn from_f64(float: f64) -> Result<Self> {
        let scaled = float * Self::ONE.0 as f64;
        if scaled.fract() != 0.0 {
            return Err(overflow());
        }
        Self::checked(scaled as i128)
    }

    /// The simplest number above `low` and whose negative is above `anti`, where `None` is no
    /// bound at all.
    pub(super) fn simplest(low: Option<Cut>, anti: Option<Cut>) -> Result<Option<Self>> {
        // Doubling the scale leaves room between any two numbers, so that a bound that excludes
        // its end is just the next point, and an answer that is too fine shows as an overflow.
        let least = |cut: Option<Cut>| {
            cut.map_or(-i128::MAX, |cut| cut.number.0 * 2 + i128::from(cut.beyond))
        };
        let (from, to) = (least(low), -least(anti));
        if from > to {
            return Ok(None);
        }
        if from <= 0 && 0 <= to {
            return Ok(Some(Self::ZERO));
        }
        let (near, far) = if from > 0 { (from, to) } else { (-to, -from) };
        let round_up = |bits: u32| -(-near >> bits) << bits;
        let found = (1..=POINT + 1).rev().map(round_up).find(|&x| x <= far).ok_or_else(overflow)?;
        Self::checked(found / 2 * from.signum()).map(Some)
    }
}

/// A stop with its adornment: where the numbers that are at least some game begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cut {
    pub(super) number: Dyadic,
    /// Whether the numbers of the cut begin just after `number`, because Left, moving first, beats
    /// `number` itself.
    pub(super) beyond: bool,
}

impl Cut {
    /// The least integer among those numbers.
    pub(super) fn ceiling(self) -> i128 {
        self.number.ceil_scaled(0) + i128::from(self.beyond && self.number.is_integer())
    }

    /// Given the cut of `-option`, the cut that this Left option forces on its game.
    pub(super) fn forced(self) -> Self {
        Self { number: -self.number, beyond: !self.beyond }
    }
}

impl std::ops::Neg for Dyadic {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl fmt::Display for Dyadic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exponent() {
            0 => write!(f, "{}", self.numerator()),
            exponent => write!(f, "{}/{}", self.numerator(), 1u64 << exponent),
        }
    }
}

impl From<Dyadic> for Rational {
    fn from(number: Dyadic) -> Self {
        Self::new_raw(number.numerator(), 1 << number.exponent())
    }
}

impl TryFrom<Rational> for Dyadic {
    type Error = Error;

    fn try_from(fraction: Rational) -> Result<Self> {
        from_fraction((*fraction.numer()).into(), (*fraction.denom()).into(), &fraction.to_string())
    }
}

fn from_fraction(numerator: i128, denominator: i128, text: &str) -> Result<Dyadic> {
    if denominator == 0 {
        fail!(Input, "{text} divides by zero");
    }
    let (numerator, denominator) = Ratio::new(numerator, denominator).into_raw();
    if denominator.count_ones() != 1 {
        fail!(Input, "{text} is not dyadic: a short game's denominator is a power of two");
    }
    Dyadic::new(numerator.try_into().map_err(|_| overflow())?, denominator.ilog2())
}

/// Reads `3`, `-3/2` or `1.25` as a numerator and a denominator.
fn read_fraction(text: &str) -> Result<(i128, i128)> {
    let digits = |part: &str| -> Result<i128> {
        if part.is_empty() || !part.bytes().all(|byte| byte.is_ascii_digit()) {
            fail!(Input, "{} is not a number such as 2, -3/2 or 1.25", quote(text));
        }
        part.parse().map_err(|_| overflow())
    };
    let (sign, size) = text.strip_prefix(['-', '−']).map_or((1, text), |rest| (-1, rest));
    if let Some((numerator, denominator)) = size.split_once('/') {
        Ok((sign * digits(numerator)?, digits(denominator)?))
    } else if let Some((whole, decimals)) = size.split_once('.') {
        if decimals.is_empty() {
            fail!(Input, "{} has no digit after its point; a multiple is written 2·↑", quote(text));
        }
        let scale = 10i128.checked_pow(decimals.len() as u32).ok_or_else(overflow)?;
        Ok((sign * digits(&format!("{whole}{decimals}"))?, scale))
    } else {
        Ok((sign * digits(size)?, 1))
    }
}

impl FromStr for Dyadic {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (numerator, denominator) = read_fraction(text.trim())?;
        from_fraction(numerator, denominator, text)
    }
}

/// Reads a number written as `2`, `-3/7` or `1.25`, exactly.
pub fn parse_number(text: &str) -> Result<Rational> {
    let (numerator, denominator) = read_fraction(text.trim())?;
    if denominator == 0 {
        fail!(Input, "{} divides by zero", quote(text));
    }
    let (numerator, denominator) = Ratio::new(numerator, denominator).into_raw();
    let parts = i64::try_from(numerator).ok().zip(i64::try_from(denominator).ok());
    parts.map(Rational::from).ok_or_else(overflow)
}
