//! Whole games, and what they meet.

use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::rules::{Player, Rules};
use crate::util::random::Random;

/// What decides one game's random choices, and who starts it.
#[derive(Clone, Copy)]
pub(crate) struct GameSeed<'a> {
    pub(crate) seed: u64,
    /// The board's label.
    pub(crate) board: &'a str,
    /// The game's number on that board. Left starts the even ones.
    pub(crate) game: u32,
}

/// Gives the position after a player's move, or `None` if she has none.
pub(crate) type Choose<'a, P> = &'a mut dyn FnMut(&P, Player, &mut Random) -> Result<Option<P>>;

/// Plays one game, and returns the winner.
pub(crate) fn play_out<P: Clone>(
    start: &P,
    deal: GameSeed<'_>,
    choose: Choose<'_, P>,
) -> Result<Player> {
    let mut random = Random::new(deal.seed, deal.board, deal.game.into());
    let (mut position, mut player) = (start.clone(), Player::BOTH[deal.game as usize % 2]);
    while let Some(after) = choose(&position, player, &mut random)? {
        (position, player) = (after, player.opponent());
    }
    Ok(player.opponent())
}

/// What some games met.
pub(crate) struct PlayoutCounts<P> {
    /// Each component as it occurred, with its occurrences in each half of the games.
    pub(crate) components: FxHashMap<P, [i64; 2]>,
    /// Positions by the size of their largest component.
    pub(crate) positions: BTreeMap<usize, i64>,
}

impl<P> Default for PlayoutCounts<P> {
    fn default() -> Self {
        Self { components: FxHashMap::default(), positions: BTreeMap::new() }
    }
}

impl<P: Eq + Hash> PlayoutCounts<P> {
    /// Counts one position of the game with this number. The halves take two games each in
    /// turn, so that both have as many starts by Left as by Right.
    pub(crate) fn record(
        &mut self,
        rules: &impl Rules<Position = P>,
        position: &P,
        game: u32,
    ) -> Result<()> {
        let mut largest = 0;
        rules.components(position, &mut |component| {
            largest = largest.max(rules.size(&component));
            self.components.entry(component).or_default()[game as usize / 2 % 2] += 1;
            Ok(())
        })?;
        *self.positions.entry(largest).or_default() += 1;
        Ok(())
    }
}
