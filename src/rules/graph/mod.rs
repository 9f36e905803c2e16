//! What the games on graphs share.

mod families;
mod graph6;
pub(crate) mod labelling;
mod network;
mod notation;
mod painted;

pub(crate) use network::{ARC, Network};
pub(crate) use painted::{Graph, Rule};
