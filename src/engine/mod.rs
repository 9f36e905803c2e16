//! Any ruleset behind one object.
//!
//! Only the evaluator, the solver and the players are compiled for each type of position. This
//! module hides that type, so that everything built on it is compiled once.

mod agents;
mod audit;
mod backend;
mod calculator;
mod core;
mod dynamic;
mod listing;
mod opponent;
mod parts;
mod playouts;
mod prober;
mod registry;
mod ruleset;
mod solving;

pub use backend::Source;
pub use calculator::Answer;
pub use core::{Engine, Move};
pub use dynamic::{Position, Ruleset};
pub use opponent::Opponent;
pub use playouts::Playouts;
pub use prober::Prober;
pub use solving::{Part, Question, Solution};

pub(crate) use agents::{DynAgent, Occurrences, SweepCounts};
pub(crate) use backend::{DynBackend, Method};
pub(crate) use dynamic::AnyGame;
pub(crate) use listing::Valuing;
pub(crate) use parts::Subject;
