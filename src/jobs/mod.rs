//! Filling a catalogue.

mod builder;
mod counts;
mod enumerate;
mod import;
mod merge;
mod recipe;
mod ship;
mod sweep;
mod verify;

pub use builder::Builder;
pub use enumerate::Enumeration;
pub use import::Import;
pub use recipe::Recipe;
pub use ship::Shipment;
pub use sweep::AnySweep;
