//! What the games on graphs share.

mod graph6;
pub(crate) mod labelling;
mod notation;
mod painted;

pub(crate) use painted::{Graph, Rule};
