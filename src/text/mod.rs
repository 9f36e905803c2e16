//! Text on its way in or out, whatever it is about.

pub(crate) mod input;
mod json;
pub(crate) mod lines;
pub(crate) mod rows;
pub(crate) mod toml;
pub(crate) mod words;
