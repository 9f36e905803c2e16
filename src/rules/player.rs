//! Left and Right.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::util::words::choose;

/// One of the two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Player {
    /// Favoured by positive values. In Domineering, the vertical player.
    Left,
    /// Favoured by negative values.
    Right,
}

impl Player {
    /// Left, and then Right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The other player.
    #[must_use]
    pub fn opponent(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Right => "right",
        }
    }
}

/// `left` or `right`.
impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Player {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose("side", text, &Self::BOTH.map(|player| (player, player.name())))
    }
}
