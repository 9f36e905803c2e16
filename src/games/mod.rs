//! The built-in games, each with all that is peculiar to it.

pub(crate) mod cutcake;
pub(crate) mod domineering;
pub(crate) mod graph_games;
mod hackenbush;
pub(crate) mod heaps;
pub(crate) mod painting;
pub(crate) mod rule_file;
pub(crate) mod stones;
pub(crate) mod toppling;
