//! The search for records among regions too large to enumerate.

mod goal;
mod search;
pub(crate) mod sketch;
mod stock;

pub use goal::Goal;
pub use search::{Record, Search};
pub use stock::Method;
