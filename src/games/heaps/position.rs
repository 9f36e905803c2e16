//! Heaps of counters.

use std::fmt;

use smallvec::SmallVec;

/// The sizes, of which none is 0.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Heaps(pub(super) SmallVec<[u32; 4]>);

impl fmt::Display for Heaps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, rest) = self.0.split_first().unwrap_or((&0, &[]));
        write!(f, "{first}")?;
        rest.iter().try_for_each(|heap| write!(f, "+{heap}"))
    }
}
