//! The built-in players.

use std::fmt;
use std::str::FromStr;

use num_rational::Ratio;

use super::solver::{SOLVER_REACH, Solver};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, error};
use crate::base::random::Random;
use crate::base::words::{choose, quote};
use crate::eval::Evaluator;
use crate::rules::{Player, Ruleset, components_of, options_within};
use crate::value::{Dyadic, Id, read_fraction};

/// How a player picks a move. Every tie is broken at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// Any legal move.
    Random,
    /// The move with the best score. If no component that it leaves is larger than the reach,
    /// that is the sum of their stops; otherwise, its own moves minus the opponent's.
    Reader,
    /// The reader, with a random move now and then.
    Slipping,
    /// Any winning move; in a lost position, any move.
    Perfect,
    /// The reader, confined to the hottest components. Any beyond the reach count as hottest.
    Hottest,
}

impl Strategy {
    const NAMES: [(Self, &str); 5] = [
        (Self::Random, "random"),
        (Self::Reader, "reader"),
        (Self::Slipping, "slipping"),
        (Self::Perfect, "perfect"),
        (Self::Hottest, "hottest"),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

impl FromStr for Strategy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose("player", text, &Self::NAMES)
    }
}

/// The share of its moves that the slipping player makes at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slip(Ratio<u32>);

impl FromStr for Slip {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (numerator, denominator) = read_fraction(text.trim())?;
        let parts = u32::try_from(numerator).ok().zip(u32::try_from(denominator).ok());
        let share = parts.filter(|&(n, d)| n <= d && d > 0).map(|(n, d)| Self(Ratio::new(n, d)));
        share.ok_or_else(|| error!(Input, "the slip {} is not a fraction from 0 to 1", quote(text)))
    }
}

impl fmt::Display for Slip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A strategy with its settings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub(crate) strategy: Strategy,
    pub(crate) reach: u32,
    pub(crate) slip: Slip,
}

impl Style {
    pub(crate) const REACH: u32 = 8;

    pub(crate) fn new(strategy: Strategy) -> Self {
        Self { strategy, reach: Self::REACH, slip: Slip(Ratio::new(1, 7)) }
    }
}

/// Hears of each component whose value a player needed.
pub(crate) type Witness<'a, P> = &'a mut dyn FnMut(&P);

pub(crate) struct Agent<'a, P> {
    evaluator: &'a Evaluator<P>,
    style: Style,
    solver: Option<Solver<'a, P>>,
}

impl<'a, P: Ruleset> Agent<'a, P> {
    /// `size` is that of the largest board that it will play on.
    pub(crate) fn new(evaluator: &'a Evaluator<P>, style: Style, size: usize) -> Result<Self> {
        let solver = (style.strategy == Strategy::Perfect).then(|| {
            let reach = style.reach.max(SOLVER_REACH) as usize;
            let lookup = move |part: &P| {
                (part.size() <= reach).then(|| evaluator.component(part)).transpose()
            };
            // Many games share the table, so it is made for a larger board.
            Solver::new(evaluator.values(), size + 10, Box::new(lookup))
        });
        Ok(Self { evaluator, style, solver: solver.transpose()? })
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.evaluator.arena().budget
    }

    /// The position after its move, or `None` if it has none. The choice depends on the position
    /// and on `random` alone, never on what other games have left in a memo.
    pub(crate) fn choose(
        &self,
        position: &P,
        player: Player,
        random: &mut Random,
        witness: Witness<'_, P>,
    ) -> Result<Option<P>> {
        self.evaluator.arena().budget.step_by(position.size())?;
        let mut options = options_within(self.budget(), position, player)?;
        if options.is_empty() {
            return Ok(None);
        }
        let Slip(slip) = self.style.slip;
        let best = match (self.style.strategy, &self.solver) {
            (_, Some(solver)) => {
                self.first_winning(solver, position, options, player, random, witness)?
            }
            (Strategy::Random, _) => options,
            (Strategy::Slipping, _)
                if random.below(*slip.denom() as usize) < *slip.numer() as usize =>
            {
                options
            }
            (strategy, _) => {
                if strategy == Strategy::Hottest {
                    options = self.in_hottest(position, options, witness)?;
                }
                maximal(options, |after| self.score(after, player, witness))?
            }
        };
        Ok(Some(random.pick(&best).clone()))
    }

    /// Whether `player` wins moving first, if this agent is one that can tell.
    pub(crate) fn foresees_win(&self, position: &P, player: Player) -> Result<Option<bool>> {
        self.solver
            .as_ref()
            .map(|solver| solver.wins(&solver.sum_of(position)?, player))
            .transpose()
    }

    fn read(&self, component: &P, witness: Witness<'_, P>) -> Result<Option<Id>> {
        if component.size() > self.style.reach as usize {
            return Ok(None);
        }
        witness(component);
        self.evaluator.component(component).map(Some)
    }

    fn score(&self, after: &P, player: Player, witness: Witness<'_, P>) -> Result<Dyadic> {
        let arena = self.evaluator.arena();
        let size = after.size();
        arena.budget.step_by(size)?;
        let components = components_of(after);
        if components.iter().any(|component| component.size() > self.style.reach as usize) {
            let mut lead = 0;
            for (mover, step) in [(player, 1), (player.opponent(), -1)] {
                after.moves(mover, &mut |_| {
                    lead += step;
                    if size > 64 { arena.budget.step_by(size) } else { Ok(()) }
                })?;
            }
            return Ok(Dyadic::integer(lead));
        }
        components.iter().try_fold(Dyadic::ZERO, |total, component| {
            let value = self.read(component, witness)?.expect("every component is within reach");
            total.plus(arena.right_stop(value.negated_if(player == Player::Right)))
        })
    }

    fn in_hottest(&self, position: &P, options: Vec<P>, witness: Witness<'_, P>) -> Result<Vec<P>> {
        let before = components_of(position);
        maximal(options, |after| {
            self.budget().step_by(after.size())?;
            // The component that was played in is the one that is no longer there.
            let after = components_of(after);
            let copies =
                |parts: &[P], part: &P| parts.iter().filter(|&other| other == part).count();
            let played = before.iter().find(|part| copies(&after, part) < copies(&before, part));
            let value = played.map(|part| self.read(part, witness)).transpose()?.flatten();
            Ok((value.is_none(), value.map(|g| self.evaluator.arena().temperature(g)).transpose()?))
        })
    }

    /// The first winning move in a random order, which is a uniform choice among them without
    /// solving them all. In a lost position, every move.
    fn first_winning(
        &self,
        solver: &Solver<'_, P>,
        position: &P,
        mut options: Vec<P>,
        player: Player,
        random: &mut Random,
        witness: Witness<'_, P>,
    ) -> Result<Vec<P>> {
        if self.foresees_win(position, player)? == Some(true) {
            while !options.is_empty() {
                let after = options.swap_remove(random.below(options.len()));
                components_of(&after)
                    .iter()
                    .try_for_each(|part| self.read(part, witness).map(drop))?;
                if !solver.wins(&solver.sum_of(&after)?, player.opponent())? {
                    return Ok(vec![after]);
                }
            }
            return Err(error!(Input, "the components of {position} do not add up to it"));
        }
        Ok(options)
    }
}

fn maximal<P, S: Ord>(options: Vec<P>, score: impl FnMut(&P) -> Result<S>) -> Result<Vec<P>> {
    let scores = options.iter().map(score).collect::<Result<Vec<S>>>()?;
    let best = scores.iter().max();
    Ok(options
        .into_iter()
        .zip(&scores)
        .filter(|pair| Some(pair.1) == best)
        .map(|pair| pair.0)
        .collect())
}
