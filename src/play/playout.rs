//! Whole games, and what they meet.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::agent::{Agent, Witness};
use super::boards::{Board, Boards};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::random::Random;
use crate::rules::{Player, Ruleset};

/// Plays one game between Left's agent and Right's, shows `visit` the position after each move,
/// and returns the winner. Left starts the games with even numbers.
pub(crate) fn play_out<P: Ruleset>(
    agents: [&Agent<'_, P>; 2],
    (board, game): (&Board<P>, u32),
    seed: u64,
    witness: Witness<'_, P>,
    visit: &mut dyn FnMut(&P),
) -> Result<Player> {
    let mut random = Random::new(seed, &board.label, game.into());
    let mut player = if game % 2 == 0 { Player::Left } else { Player::Right };
    let mut position = board.position.clone();
    while let Some(after) =
        agents[player as usize].choose(&position, player, &mut random, witness)?
    {
        visit(&after);
        (position, player) = (after, player.opponent());
    }
    Ok(player.opponent())
}

/// How many games each of two agents wins. With `swap` they change sides after every two games,
/// so that each starts as often on each side.
pub(crate) fn play_match<P: Ruleset>(
    agents: [&Agent<'_, P>; 2],
    boards: &Boards<P>,
    (seed, swap): (u64, bool),
) -> Result<[u64; 2]> {
    let progress = agents[0].budget().progress();
    progress.stage("playing", boards.0.iter().map(|board| u64::from(board.games)).sum());
    let mut wins = [0, 0];
    for board in &boards.0 {
        let won = parallel::totals(board.games as usize, &|game| {
            let left = usize::from(swap && game / 2 % 2 == 1);
            let sides = [agents[left], agents[1 - left]];
            let winner = play_out(sides, (board, game as u32), seed, &mut |_| {}, &mut |_| {})?;
            progress.advance(1);
            Ok(if winner as usize == left { [1, 0] } else { [0, 1] })
        })?;
        wins = [wins[0] + won[0], wins[1] + won[1]];
    }
    Ok(wins)
}

/// What some games met.
pub(crate) struct Survey<P> {
    /// Each component as it occurred, with its occurrences in each half of the games.
    pub(crate) components: FxHashMap<P, [i64; 2]>,
    /// Positions by the size of their largest component.
    pub(crate) positions: BTreeMap<usize, i64>,
    /// The components whose values the players needed, if that was asked for.
    pub(crate) evaluated: FxHashSet<P>,
}

impl<P> Default for Survey<P> {
    fn default() -> Self {
        Self {
            components: FxHashMap::default(),
            positions: BTreeMap::new(),
            evaluated: FxHashSet::default(),
        }
    }
}

impl<P: Ruleset> Survey<P> {
    /// Counts one position of the game with this number. The halves take two games each in
    /// turn, so that both have as many starts by Left as by Right.
    pub(crate) fn record(&mut self, position: &P, game: u32) {
        let mut largest = 0;
        position.components(&mut |component| {
            largest = largest.max(component.size());
            self.components.entry(component).or_default()[game as usize / 2 % 2] += 1;
        });
        *self.positions.entry(largest).or_default() += 1;
    }

    /// Has an agent play these games against itself, in parallel.
    pub(crate) fn play(
        agent: &Agent<'_, P>,
        games: &[(&Board<P>, u32)],
        (seed, keep_evaluated): (u64, bool),
    ) -> Result<Vec<Self>> {
        parallel::runs(games.len(), |run| {
            let (mut survey, mut evaluated) = (Self::default(), FxHashSet::default());
            let mut witness = |part: &P| evaluated.extend(keep_evaluated.then(|| part.clone()));
            for &game in &games[run.clone()] {
                play_out([agent; 2], game, seed, &mut witness, &mut |after| {
                    survey.record(after, game.1)
                })?;
            }
            agent.budget().progress().advance(run.len() as u64);
            Ok(Self { evaluated, ..survey })
        })
    }
}
