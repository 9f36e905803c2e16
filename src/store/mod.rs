//! The SQLite file: migrations, reads, writes, reports, copying and checking.

mod batch;
mod catalogue;
mod copy;
mod cross;
mod derived;
mod digest;
mod find;
mod form;
mod fresh;
mod link;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod locks;
mod place;
mod ranks;
mod reader;
mod regions;
mod report;
mod schema;
mod shape;
mod sql;
mod sweeps;
#[cfg(test)]
mod tests;
mod verify;
mod writer;

pub use catalogue::{Catalogue, Loaded};
pub use report::{Report, Symmetry};

pub(crate) use batch::{Batch, Shard};
pub(crate) use catalogue::parse;
pub(crate) use copy::Selection;
pub(crate) use find::Filter;
pub(crate) use fresh::Fresh;
pub(crate) use regions::{Region, Stored, key_of};
pub(crate) use report::View;
pub(crate) use shape::Packed;
pub(crate) use sweeps::{Games, Sighting, SweepPlan};
pub(crate) use verify::Referee;
pub(crate) use writer::Writer;
