//! Measurements over positions, values and catalogues.

mod account;
mod algebra;
mod bridges;
mod certificate;
mod chilling;
mod colouring;
mod family;
pub(crate) mod figures;
mod learning;
pub(crate) mod overview;
mod population;
mod series;
mod split;
mod steps;
mod studies;

pub use family::Family;
pub use population::Population;
pub use series::{Period, Series};
pub use split::Boundary;
pub use studies::Studies;
