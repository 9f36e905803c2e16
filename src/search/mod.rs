//! The search for records among regions too large to enumerate.

mod compose;
mod driver;
mod fitting;
mod goal;
mod graft;
mod piece_pool;
mod pieces;
mod plane;
mod population;
pub(crate) mod sketch;

pub use driver::{Record, Search};
pub use goal::Goal;
pub use population::Method;
