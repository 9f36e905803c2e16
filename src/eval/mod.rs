//! From a position to its value.

mod evaluation;
mod memo;

pub(crate) use evaluation::{Evaluation, sum_of};
pub(crate) use memo::Known;
