//! How a built-in player plays.

use std::fmt;
use std::str::FromStr;

use num_rational::Ratio;

use crate::error::{Error, Result, error};
use crate::util::words::choose;
use crate::value::Rational;

/// How a player picks a move. Every tie is broken at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// Any legal move.
    Random,
    /// The move with the best score. If no component that it leaves is larger than the reach,
    /// that is the sum of their stops; otherwise, its own moves minus the opponent's.
    Reader,
    /// The reader, with a random move now and then.
    Slipping,
    /// Any winning move; in a lost position, any move.
    Perfect,
    /// The reader, confined to the hottest components. Any beyond the reach count as hottest.
    Hottest,
}

impl Strategy {
    /// Every built-in player.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMES.iter().map(|known| known.0)
    }

    const NAMES: [(Self, &str); 5] = [
        (Self::Random, "random"),
        (Self::Reader, "reader"),
        (Self::Slipping, "slipping"),
        (Self::Perfect, "perfect"),
        (Self::Hottest, "hottest"),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

impl FromStr for Strategy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose("player", text, &Self::NAMES)
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A strategy with its settings.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub(crate) strategy: Strategy,
    pub(crate) reach: u32,
    pub(crate) slip: Ratio<u32>,
}

impl Style {
    /// The reach unless another is set.
    pub const REACH: u32 = 8;

    /// A style with reach 8, in which the slipping player slips one time in 7.
    pub fn new(strategy: Strategy) -> Self {
        Self { strategy, reach: Self::REACH, slip: Ratio::new(1, 7) }
    }

    /// The largest component that the player reads.
    #[must_use]
    pub fn reach(self, reach: u32) -> Self {
        Self { reach, ..self }
    }

    /// The share of the slipping player's moves that are random, from 0 to 1.
    pub fn slip(self, share: Rational) -> Result<Self> {
        let parts = u32::try_from(*share.numer()).ok().zip(u32::try_from(*share.denom()).ok());
        let slip = parts.filter(|&(n, d)| n <= d && d > 0).map(Ratio::from);
        let slip =
            slip.ok_or_else(|| error!(Input, "the slip {share} is not a fraction from 0 to 1"))?;
        Ok(Self { slip, ..self })
    }
}
