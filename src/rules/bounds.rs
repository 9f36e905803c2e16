//! What a game knows that spares the solver work.

use super::player::Player;
use super::walls::Walls;
use crate::error::{Result, fail};

/// What shows without search, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StaticEval {
    /// Whether the player to move wins, for certain.
    Wins(bool),
    /// A guess, by which moves are ordered. Higher is better for her.
    Open(i64),
}

/// A move that [`Bounds::screen`] has left undecided.
#[derive(Clone, Debug)]
pub struct OpenMove<P> {
    /// The part after the move.
    pub after: P,
    /// The opponent's score there, as in [`StaticEval::Open`].
    pub score: i64,
    /// Whether [`Bounds::deep_bound`] might show that the move wins.
    pub is_near: bool,
}

/// What [`Bounds::screen`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screened {
    /// The game cannot screen these moves, so the solver lists and evaluates them one by one.
    Unknown,
    /// The player has no move in this component.
    NoMoves,
    /// Some move wins.
    Won,
    /// Every move that may win has been listed.
    Listed,
}

/// A catalogue's table of the thermographs of every subset of a box.
pub trait StoredBands: Send + Sync {
    /// The rows and the columns of the box, and the entries of the table.
    fn size(&self) -> (u32, u32, u64);
    /// The thermograph of an entry.
    fn walls(&self, entry: u64) -> Result<Walls>;
    /// Starts fetching the memory that [`walls`](Self::walls) will read.
    fn prefetch(&self, entry: u64);
}

/// The part of a sum whose value is known, as each player sees it when she is taken for Left.
pub trait KnownSum<P> {
    /// Two integers within ±2^40, between which, or at one, lies the least that it does not exceed.
    fn ceiling(&self, player: Player) -> [i64; 2];

    /// The player's stop if she starts, roughly, in 16ths and within ±2^40.
    fn stop(&self, player: Player) -> i64;

    /// A lower bound on the thermograph of the known part, unless that lies outside ±24.
    fn walls(&self, player: Player) -> Result<Option<Walls>>;

    /// The thermograph of any position of up to 48 squares, from its exact value.
    fn walls_of(&self, position: &P) -> Result<Walls>;

    /// Whether the catalogues have the value of every region of this size that fits a box of so many
    /// rows and columns.
    fn has_values(&self, size: usize, rows: usize, columns: usize) -> bool;

    /// Whether a short play-out shows that she wins it together with some small positions, in
    /// which she is Left.
    fn wins_with(&self, positions: &[P], player: Player, is_first: bool) -> Result<bool>;
}

/// Bounds and a move order for sums of components of type `P`.
pub trait Bounds<P>: Send + Sync {
    /// What shows of `parts` plus `rest`, with `player` to move. `None` if nothing does.
    fn static_eval(
        &self,
        parts: &[P],
        player: Player,
        rest: &dyn KnownSum<P>,
    ) -> Result<Option<StaticEval>>;

    /// Evaluates all of `player`'s moves in one of the parts together, which can be much quicker
    /// than making each option. `open` gets each move that is left undecided.
    fn screen(
        &self,
        _parts_and_index: (&[P], usize),
        _player: Player,
        _rest: &dyn KnownSum<P>,
        _open: &mut dyn FnMut(OpenMove<P>),
    ) -> Result<Screened> {
        Ok(Screened::Unknown)
    }

    /// Whether a more expensive bound shows that a player wins, moving first or else second. The
    /// solver asks just before it searches a sum.
    fn deep_bound(
        &self,
        _parts: &[P],
        _player_and_is_first: (Player, bool),
        _rest: &dyn KnownSum<P>,
    ) -> Result<bool> {
        Ok(false)
    }

    /// A guess at the mean of `parts` plus `rest`, in 64ths. A game that gives one has its large
    /// components evaluated lazily: the likeliest options first, and others only if a search cannot
    /// show that they change nothing.
    fn guess(&self, _parts: &[P], _rest: &dyn KnownSum<P>) -> Result<Option<i64>> {
        Ok(None)
    }

    /// Whether a player who can move in this component has a move there that costs her at most 1,
    /// so that she never needs one in an integer.
    fn has_cheap_moves(&self, _component: &P) -> bool {
        false
    }

    /// Takes a table of bands that a catalogue holds for this game.
    fn add_bands(&self, _table: Box<dyn StoredBands>) -> Result<()> {
        fail!(Damaged, "a catalogue has a table of bands for a game that takes none")
    }
}
