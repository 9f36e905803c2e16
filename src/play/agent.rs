//! The built-in players.

use std::sync::Arc;

use super::style::{Strategy, Style};
use crate::error::{Result, error};
use crate::rules::{Player, Rules, RulesExt};
use crate::solve::{ComponentValues, SearchContext, Solver};
use crate::util::budget::Budget;
use crate::util::random::Random;
use crate::value::{Dyadic, Id};

/// Hears of each component whose value a player needed.
pub(crate) type Observer<'a, P> = &'a mut dyn FnMut(&P);

pub(crate) struct Agent<R: Rules> {
    context: Arc<SearchContext<R>>,
    style: Style,
}

impl<R: Rules> Agent<R> {
    pub(crate) fn new(context: Arc<SearchContext<R>>, style: Style) -> Self {
        Self { context, style }
    }

    /// Gives `work` a solver, if this agent plays by one.
    fn solving<T>(&self, work: impl FnOnce(&Solver<'_, R>) -> Result<T>) -> Result<Option<T>> {
        if self.style.strategy != Strategy::Perfect {
            return Ok(None);
        }
        let solver = Solver::new(&self.context, ComponentValues::Affordable);
        work(&solver).map(Some)
    }

    pub(crate) fn rules(&self) -> &R {
        self.context.evaluator.rules()
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.context.evaluator.arena().budget
    }

    /// The position after its move, or `None` if it has none. The choice depends on the position
    /// and on `random` alone, never on what other games have left in a memo.
    pub(crate) fn choose(
        &self,
        position: &R::Position,
        player: Player,
        random: &mut Random,
        witness: Observer<'_, R::Position>,
    ) -> Result<Option<R::Position>> {
        self.context.evaluator.arena().budget.step_by(self.rules().size(position))?;
        let mut options = self.rules().options(self.budget(), position, player)?;
        if options.is_empty() {
            return Ok(None);
        }
        let slip = self.style.slip;
        let best = match self.style.strategy {
            Strategy::Perfect => self
                .solving(|solver| {
                    self.first_winning(solver, position, options, player, random, witness)
                })?
                .unwrap_or_default(),
            Strategy::Random => options,
            Strategy::Slipping if random.below(*slip.denom() as usize) < *slip.numer() as usize => {
                options
            }
            strategy => {
                if strategy == Strategy::Hottest {
                    options = self.in_hottest(position, options, witness)?;
                }
                maximal(options, |after| self.score(after, player, witness))?
            }
        };
        Ok(Some(random.pick(&best).clone()))
    }

    /// Whether `player` wins moving first, if this agent is one that can tell.
    pub(crate) fn foresees_win(
        &self,
        position: &R::Position,
        player: Player,
    ) -> Result<Option<bool>> {
        self.solving(|solver| solver.wins(&solver.sum_of(position)?, player))
    }

    fn read(
        &self,
        component: &R::Position,
        witness: Observer<'_, R::Position>,
    ) -> Result<Option<Id>> {
        if self.rules().size(component) > self.style.reach as usize {
            return Ok(None);
        }
        witness(component);
        self.context.evaluator.component(component).map(Some)
    }

    fn score(
        &self,
        after: &R::Position,
        player: Player,
        witness: Observer<'_, R::Position>,
    ) -> Result<Dyadic> {
        let arena = self.context.evaluator.arena();
        let size = self.rules().size(after);
        arena.budget.step_by(size)?;
        let components = self.rules().parts(after)?;
        if components
            .iter()
            .any(|component| self.rules().size(component) > self.style.reach as usize)
        {
            let mut lead = 0;
            for (mover, step) in [(player, 1), (player.opponent(), -1)] {
                self.rules().moves(after, mover, &mut |_| {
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

    fn in_hottest(
        &self,
        position: &R::Position,
        options: Vec<R::Position>,
        witness: Observer<'_, R::Position>,
    ) -> Result<Vec<R::Position>> {
        let before = self.rules().parts(position)?;
        maximal(options, |after| {
            self.budget().step_by(self.rules().size(after))?;
            // The component that was played in is the one that is no longer there.
            let after = self.rules().parts(after)?;
            let copies = |parts: &[R::Position], part: &R::Position| {
                parts.iter().filter(|&other| other == part).count()
            };
            let played = before.iter().find(|part| copies(&after, part) < copies(&before, part));
            let value = played.map(|part| self.read(part, witness)).transpose()?.flatten();
            Ok((
                value.is_none(),
                value.map(|g| self.context.evaluator.arena().temperature(g)).transpose()?,
            ))
        })
    }

    /// The first winning move in a random order, which is a uniform choice among them without
    /// solving them all. In a lost position, every move.
    fn first_winning(
        &self,
        solver: &Solver<'_, R>,
        position: &R::Position,
        mut options: Vec<R::Position>,
        player: Player,
        random: &mut Random,
        witness: Observer<'_, R::Position>,
    ) -> Result<Vec<R::Position>> {
        if solver.wins(&solver.sum_of(position)?, player)? {
            while !options.is_empty() {
                let after = options.swap_remove(random.below(options.len()));
                self.rules()
                    .parts(&after)?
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
