//! The way in to the studies.

use crate::engine::Engine;
use crate::error::Result;
use crate::text::rows::Cell;
use crate::value::{Arena, Id};

/// The measurements of `gamecat study`, `split` and `account`, from [`Engine::studies`]. Each gives
/// a [`Sink`](crate::Sink) the rows that the command prints.
#[derive(Clone, Copy, Debug)]
pub struct Studies<'a>(pub(super) &'a Engine);

impl Engine {
    /// Its measurements.
    pub fn studies(&self) -> Studies<'_> {
        Studies(self)
    }
}

pub(super) fn exact(arena: &Arena, g: Id) -> Result<Cell> {
    arena.text(g).map(Cell::exact)
}
