//! The quickest way to ask catalogues about boards.

use std::sync::Arc;

use super::core::Engine;
use super::dynamic::{DynBackend, Method, Position, Ruleset};
use crate::error::{Result, fail};
use crate::rules::Medium;
use crate::value::{Value, Values};

const TOGETHER: usize = 16;

/// Looks boards of one game up in an engine's catalogues. It counts no hits or misses.
///
/// ```
/// use gamecat::{Engine, Values};
///
/// let values = Values::new();
/// let engine = Engine::new(&values).read("catalogues/standard.db")?;
/// let prober = engine.prober(&engine.rules("domineering")?)?;
/// assert_eq!(prober.board([0x0707, 0, 0])?, Some(values.parse("{2|-1/2}")?));
/// # Ok::<(), gamecat::Error>(())
/// ```
pub struct Prober {
    backend: Arc<dyn DynBackend>,
    rules: Ruleset,
    values: Values,
}

impl Engine {
    /// A prober of the catalogues that it has now.
    pub fn prober(&self, rules: &Ruleset) -> Result<Prober> {
        Ok(Prober {
            backend: self.backend(rules)?,
            rules: rules.clone(),
            values: self.values().clone(),
        })
    }
}

impl Prober {
    /// Reads the regions of every database into memory now, where probes are many times as fast.
    /// Without this, each size is read once it has been probed often.
    pub fn load(&self) -> Result<()> {
        self.backend.load()
    }

    /// The value of a position of the prober's game, if the catalogues have every component.
    #[inline]
    pub fn position(&self, position: &Position) -> Result<Option<Value>> {
        if !std::ptr::addr_eq(position.0.game(), &*self.rules.0) {
            fail!(
                Input,
                "this prober is for {}, and {position:?} has other rules",
                self.rules.name()
            );
        }
        Ok(self.backend.value(position, Method::Peek)?.map(|found| self.values.wrap(found.0)))
    }

    /// The stored value of a board of up to 8×8. It is given as its empty squares, Left's pieces
    /// and Right's, with row r and column c in bit 8r + c.
    #[inline]
    pub fn board(&self, squares: [u64; 3]) -> Result<Option<Value>> {
        let mut found = [None];
        match self.backend.probe_boards(&[squares], &mut found)? {
            true => Ok(found[0].map(|g| self.values.wrap(g))),
            false => self.position(&self.rules.bitboard(squares)?),
        }
    }

    /// Passes `visit` the same for each of several boards in turn. From a large pack it is several
    /// times as fast, since their memory is fetched together.
    #[inline]
    pub fn boards(&self, boards: &[[u64; 3]], mut visit: impl FnMut(Option<Value>)) -> Result<()> {
        for boards in boards.chunks(TOGETHER) {
            let mut found = [None; TOGETHER];
            let is_done = self.backend.probe_boards(boards, &mut found)?;
            for (&board, g) in boards.iter().zip(found) {
                visit(if is_done { g.map(|g| self.values.wrap(g)) } else { self.board(board)? });
            }
        }
        Ok(())
    }
}

impl Ruleset {
    /// The position on 8×8 that [`Prober::board`] takes these bits for.
    pub fn bitboard(&self, squares: [u64; 3]) -> Result<Position> {
        self.board(
            &[0, 8, 16, 24, 32, 40, 48, 56].map(|row| squares.map(|bits| bits >> row & 0xff)),
        )
    }

    /// The position with these rows, each given as its empty squares, Left's pieces and Right's,
    /// with column c in bit c. All other squares are blocked.
    pub fn board(&self, rows: &[[u64; 3]]) -> Result<Position> {
        if !matches!(self.medium(), Medium::Grid { .. }) {
            fail!(Input, "{} is not played on a grid", self.name());
        }
        let columns = rows.as_flattened().iter().fold(1, |used, bits| used | bits).ilog2() + 1;
        let mut text = String::new();
        for (row, planes) in rows.iter().enumerate() {
            for column in 0..columns {
                text.push(match planes.map(|bits| bits >> column & 1) {
                    [0, 0, 0] => '#',
                    [1, 0, 0] => '.',
                    [0, 1, 0] => 'x',
                    [0, 0, 1] => 'o',
                    _ => fail!(Input, "row {row}, column {column} of the board holds two things"),
                });
            }
            text.push('|');
        }
        self.parse(text.strip_suffix('|').unwrap_or("#"))
    }
}
