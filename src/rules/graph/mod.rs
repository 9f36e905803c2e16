//! What the games on graphs share.

mod families;
pub(crate) mod files;
mod graph6;
pub(crate) mod labelling;
mod layouts;
mod network;
mod notation;
mod painted;

pub(crate) use network::{ARC, Network};
pub(crate) use painted::{Graph, Rule};
