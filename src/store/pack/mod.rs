//! The packed catalogue: values alone, read-only.

mod bands;
mod bits;
mod blocks;
mod fuse;
mod index;
mod keyed;
mod reader;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use bands::PackedBands;
pub(crate) use index::Finished;
pub(crate) use reader::{Pack, Tables};
pub(crate) use writer::{PackWriter, SizeWriter};
