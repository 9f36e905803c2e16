//! Games on heaps of counters.

mod code;
mod game;
mod nim_values;
mod outcomes;
mod position;
mod wythoff;

pub(crate) use game::HeapGame;
pub(crate) use wythoff::Wythoff;
