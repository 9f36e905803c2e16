//! The three ways to count shapes.

use std::str::FromStr;

use crate::error::{Error, Result};

/// Which images of a shape count as the same shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Symmetry {
    /// No images: each shape counts as it lies.
    Translation,
    /// The images with the same value. In Domineering those are the mirror flips.
    #[default]
    Flips,
    /// Also those with the negative value. In Domineering, all eight.
    Full,
}

impl Symmetry {
    pub(super) const ALL: [Self; 3] = [Self::Translation, Self::Flips, Self::Full];
    const NAMES: [(Self, &str); 3] =
        [(Self::Translation, "translation"), (Self::Flips, "flips"), (Self::Full, "full")];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        crate::util::words::choose("symmetry", text, &Self::NAMES)
    }
}
