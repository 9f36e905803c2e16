//! What a game knows that spares the solver work.

use super::player::Player;
use crate::error::Result;

/// A mean rounded down and a temperature rounded up, in 64ths, of a game that is no better for
/// Left than the one in question. Those of the parts of a sum add.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Estimate {
    /// The mean, clamped to ±2^40. Past that only its sign matters.
    pub mean: i64,
    /// The temperature, from 0 to 2^41.
    pub temperature: i64,
}

impl std::ops::Add for Estimate {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { mean: self.mean + other.mean, temperature: self.temperature.max(other.temperature) }
    }
}

impl Estimate {
    /// Whether Left is sure to win moving first: her stop is at least the mean.
    pub fn wins_first(self) -> bool {
        self.mean > 0
    }

    /// Whether Left is sure to win moving second: Right's stop is within the temperature of the
    /// mean.
    pub fn wins_second(self) -> bool {
        self.mean > self.temperature
    }
}

/// What shows without search, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StaticEval {
    /// Whether the player to move wins, for certain.
    Wins(bool),
    /// A guess, by which moves are ordered. Higher is better for her.
    Open(i64),
}

/// The part of a sum whose value is known, as each player sees it when she is taken for Left.
pub trait KnownSum<P> {
    /// The mean and temperature of the known part.
    fn estimate(&self, player: Player) -> Result<Estimate>;

    /// Two integers within ±2^40, between which, or at one, lies the least that it does not exceed.
    fn ceiling(&self, player: Player) -> [i64; 2];

    /// The player's stop if she starts, roughly, in 16ths and within ±2^40.
    fn stop(&self, player: Player) -> i64;

    /// The mean and temperature of any small position, from its exact value.
    fn appraise(&self, position: &P) -> Result<Estimate>;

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

    /// Whether `player` wins, if a more expensive bound shows it. The solver asks just before it
    /// searches a sum.
    fn deep_bound(
        &self,
        _parts: &[P],
        _player: Player,
        _rest: &dyn KnownSum<P>,
    ) -> Result<Option<bool>> {
        Ok(None)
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
}
