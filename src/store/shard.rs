//! The parts into which a job is cut.

use std::str::FromStr;

use crate::error::{Error, Result, error, fail};

/// The scope under which tinted regions are recorded as finished.
pub(crate) const TINTED: &str = "tinted";

/// Part `index`, from 1, of a job cut into `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(crate) index: u32,
    pub(crate) count: u32,
}

impl Shard {
    pub(crate) const WHOLE: Self = Self { index: 1, count: 1 };

    /// Part `index` of `count`, which reads as `2/8`.
    pub fn new(index: u32, count: u32) -> Result<Self> {
        if index == 0 || index > count {
            fail!(Input, "there is no shard {index}/{count}; K in K/N runs from 1 to N");
        }
        Ok(Self { index, count })
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
        let (index, count) = parts.ok_or_else(|| error!(Input, "a shard is K/N, such as 2/8"))?;
        Self::new(index, count)
    }
}
