//! The kinds of value that a catalogue tells apart.

use std::fmt;
use std::str::FromStr;

use super::arena::Arena;
use super::dyadic::Dyadic;
use super::records::Id;
use crate::error::{Error, Result};
use crate::util::words::choose;

/// What kind of game a value is. It has the first class in this list that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Class {
    /// `0`, `-2`.
    Integer,
    /// `3/4`.
    Number,
    /// `*`, `*2`.
    Nimber,
    /// `1*`.
    NumberAndStar,
    /// Both stops are 0: `^`, `Tiny(2)`.
    Infinitesimal,
    /// Both stops are equal: `1^`, `1*2`.
    Tepid,
    /// One number for each player: `{2|-1/2}`.
    Switch,
    /// Any other game of positive temperature.
    Hot,
}

impl Class {
    /// Every class.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMES.iter().map(|known| known.0)
    }

    const NAMES: [(Self, &str); 8] = [
        (Self::Integer, "integer"),
        (Self::Number, "number"),
        (Self::Nimber, "nimber"),
        (Self::NumberAndStar, "number and star"),
        (Self::Infinitesimal, "infinitesimal"),
        (Self::Tepid, "tepid"),
        (Self::Switch, "switch"),
        (Self::Hot, "hot"),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Class {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose("class", text, &Self::NAMES)
    }
}

impl Arena {
    pub(crate) fn class(&self, g: Id) -> Class {
        let (left, right) = (self.left_stop(g), self.right_stop(g));
        let is_one_number =
            |g| matches!(self.records.lefts(g), &[option] if self.is_number(option));
        match self.as_leaf(g).filter(|leaf| leaf.ups == 0).map(|leaf| leaf.nimber) {
            Some(0) if left.is_integer() => Class::Integer,
            Some(0) => Class::Number,
            Some(_) if left == Dyadic::ZERO => Class::Nimber,
            Some(1) => Class::NumberAndStar,
            _ if left == right && left == Dyadic::ZERO => Class::Infinitesimal,
            _ if left == right => Class::Tepid,
            _ if is_one_number(g) && is_one_number(-g) => Class::Switch,
            _ => Class::Hot,
        }
    }

    /// Whether `g` is a number, or a number and a star.
    pub(crate) fn is_cold(&self, g: Id) -> bool {
        self.as_leaf(g).is_some_and(|leaf| leaf.ups == 0 && leaf.nimber <= 1)
    }

    pub(crate) fn is_hot(&self, g: Id) -> bool {
        self.left_stop(g) > self.right_stop(g)
    }
}
