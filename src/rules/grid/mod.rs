//! What the games on square grids share.

pub(crate) mod bitboard;
pub(crate) mod board;
pub(crate) mod polyomino;
pub(crate) mod strip;
pub(crate) mod tile;
pub(crate) mod wide;
mod wrap;
