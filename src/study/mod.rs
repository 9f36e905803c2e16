//! Measurements over positions, values and catalogues.

mod account;
mod algebra;
mod bridges;
mod certificate;
mod chilling;
mod colouring;
pub(crate) mod figures;
mod learning;
pub(crate) mod overview;
mod population;
mod split;
mod studies;

pub use population::Population;
pub use split::Boundary;
pub use studies::Studies;
