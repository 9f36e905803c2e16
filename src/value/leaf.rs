//! Sums of a number, ups and a nimber, which are kept whole and never as trees.

use std::fmt;

use super::dyadic::{Cut, Dyadic};
use crate::error::{Result, error, fail};

/// The largest nimber whose options are ever listed.
const MAX_LISTED_NIMBER: u32 = 4096;

/// `number + ups·↑ + *nimber`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Leaf {
    pub(crate) number: Dyadic,
    pub(crate) ups: i32,
    pub(crate) nimber: u32,
}

impl Leaf {
    pub(crate) fn new(number: Dyadic, ups: i64, nimber: u32) -> Result<Self> {
        let ups = i32::try_from(ups).ok().filter(|&ups| ups != i32::MIN);
        let ups = ups.ok_or_else(|| error!(Overflow, "a count of ups overflows 2^31"))?;
        Ok(Self { number, ups, nimber })
    }

    pub(crate) fn number(number: Dyadic) -> Self {
        Self { number, ups: 0, nimber: 0 }
    }

    pub(crate) fn is_number(self) -> bool {
        self.ups == 0 && self.nimber == 0
    }

    pub(super) fn plus(self, other: Self) -> Result<Self> {
        let ups = i64::from(self.ups) + i64::from(other.ups);
        Self::new(self.number.plus(other.number)?, ups, self.nimber ^ other.nimber)
    }

    pub(super) fn le(self, other: Self) -> bool {
        if self.number != other.number {
            return self.number < other.number;
        }
        let nimber = self.nimber ^ other.nimber;
        match i64::from(other.ups) - i64::from(self.ups) {
            0 => nimber == 0,
            1 => nimber != 1,
            ups => ups > 0,
        }
    }

    pub(super) fn cut(self) -> Cut {
        Cut { number: self.number, beyond: !self.le(Self::number(self.number)) }
    }

    /// Left's options in the canonical form.
    pub(super) fn left_options(self) -> Result<Vec<Self>> {
        let Self { number, ups, nimber } = self;
        let starred = |nimber| Self { number, ups: 0, nimber };
        Ok(match (ups, nimber) {
            (0, 0) if number.is_integer() && number <= Dyadic::ZERO => vec![],
            (0, 0) => vec![Self::number(number.minus(number.unit())?)],
            (0, ..=MAX_LISTED_NIMBER) => (0..nimber).map(starred).collect(),
            (0, _) => fail!(
                Limit,
                "this needs the options of *{nimber}, and the limit is *{MAX_LISTED_NIMBER}"
            ),
            (1, 1) => vec![starred(0), starred(1)],
            (-1, 1) | (1.., _) => vec![starred(0)],
            _ => vec![Self { number, ups: ups + 1, nimber: nimber ^ 1 }],
        })
    }

    pub(super) fn birthday(self) -> u64 {
        let number = self.number.abs().ceil().unsigned_abs() + u64::from(self.number.exponent());
        let ups = self.ups.unsigned_abs();
        if ups == 0 {
            return number + u64::from(self.nimber);
        }
        // Each step down the ups toggles a star; the last one lands on ↑ plus this nimber.
        let last = self.nimber ^ ((ups - 1) & 1);
        number + u64::from(ups) + if last == 1 { 1 } else { u64::from(last ^ 1) }
    }
}

impl std::ops::Neg for Leaf {
    type Output = Self;

    fn neg(self) -> Self {
        Self { number: -self.number, ups: -self.ups, nimber: self.nimber }
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.number != Dyadic::ZERO || self.is_number() {
            self.number.fmt(f)?;
        }
        let arrow = if self.ups > 0 { '^' } else { 'v' };
        match self.ups.unsigned_abs() {
            0 => {}
            1 => write!(f, "{arrow}")?,
            2 => write!(f, "{arrow}{arrow}")?,
            ups => write!(f, "{arrow}{ups}")?,
        }
        match self.nimber {
            0 => Ok(()),
            1 => f.write_str("*"),
            nimber => write!(f, "*{nimber}"),
        }
    }
}
