//! The games: notation, moves, components and normal forms. Nothing here knows about values.

mod amazons;
mod any;
mod clobber;
mod col;
mod cutcake;
mod domineering;
mod graph;
mod grid;
mod konane;
mod layout;
mod node_kayles;
mod registry;
mod reserve;
mod ruleset;
#[cfg(test)]
pub(crate) mod samples;
pub(crate) mod sketch;
mod snort;
#[cfg(test)]
mod tests;
pub(crate) mod tuning;

pub use amazons::Amazons;
pub use clobber::Clobber;
pub use col::Col;
pub use cutcake::Cutcake;
pub use domineering::Domineering;
pub use konane::Konane;
pub use node_kayles::NodeKayles;
pub use ruleset::{Player, Ruleset};
pub use snort::Snort;

pub(crate) use grid::board::dimensions;
pub(crate) use layout::{Layout, column_name};
pub(crate) use registry::{AnyPosition, Builtin, with_position, with_ruleset};
pub(crate) use reserve::Reserve;
#[cfg(test)]
pub(crate) use ruleset::options_of;
pub(crate) use ruleset::{components_of, mobility, normal_form, options_within, read};
pub(crate) use tuning::Lines;
