//! Players, and the games that they play.

mod agent;
mod playout;
mod style;

pub use style::{Strategy, Style};

pub(crate) use agent::Agent;
pub(crate) use playout::{GameSeed, PlayoutCounts, play_out};
