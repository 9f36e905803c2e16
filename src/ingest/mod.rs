//! Jobs that fill, combine and check catalogues.

mod builder;
mod counts;
mod enumerate;
mod import;
mod input;
mod json;
mod oracle;
mod recipe;
mod search;
mod sweep;
mod transfer;

pub use builder::Builder;
pub use oracle::{Oracle, Source, Statistics};
pub use sweep::Sweep;

pub(crate) use enumerate::Enumeration;
pub(crate) use import::read_games;
pub(crate) use input::{Entry, Positions};
pub(crate) use oracle::Shelf;
pub(crate) use recipe::Recipe;
pub(crate) use search::{Goal, Method, Search};
pub(crate) use transfer::{Shipment, merge, rebuild, ship, verify};
