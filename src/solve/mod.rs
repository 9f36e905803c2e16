//! Who wins a sum.

mod rest;
mod solver;
mod transpositions;

#[cfg(test)]
pub(crate) use rest::estimate;
pub(crate) use solver::{SOLVER_REACH, Solver, Sum};
