//! From positions to values: split, normalize, remember, in parallel.

mod calc;
mod evaluator;
mod memo;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use calc::Calculator;
pub use evaluator::Evaluator;
pub(crate) use evaluator::sum_of;
pub(crate) use memo::Known;
