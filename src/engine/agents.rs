//! The built-in players without their types, and what their games met.

use rustc_hash::FxHashSet;

use super::dynamic::{DynAgent, Occurrences, Position, SweepCounts, Wrap};
use crate::error::Result;
use crate::play::{Agent, GameSeed, PlayoutCounts, play_out};
use crate::rules::{Player, Rules};
use crate::store::{PackedShape, region_key, text_of};
use crate::util::budget::Budget;
use crate::util::random::Random;

impl SweepCounts {
    pub(crate) fn of<R: Rules>(
        rules: &R,
        budget: &Budget,
        survey: PlayoutCounts<R::Position>,
    ) -> Result<Self> {
        let mut met = Vec::with_capacity(survey.components.len());
        for (component, halves) in survey.components {
            budget.step()?;
            let (normal, _) = budget.watch(|| rules.normalize(&component))?;
            let key = region_key(rules.name(), &text_of(&normal), rules.size(&normal));
            met.push(Occurrences { key, image: PackedShape::new(&text_of(&component)), halves });
        }
        Ok(Self { met, positions: survey.positions, evaluated: Vec::new() })
    }
}

pub(super) struct TypedAgent<R: Rules>(pub(super) Agent<R>, pub(super) Wrap<R::Position>);

impl<R: Rules> DynAgent for TypedAgent<R> {
    fn choose(
        &self,
        position: &Position,
        player: Player,
        random: &mut Random,
        mut witness: Option<&mut dyn FnMut(Position)>,
    ) -> Result<Option<Position>> {
        let Self(agent, wrap) = self;
        let witness =
            &mut |part: &R::Position| _ = witness.as_mut().map(|it| it(wrap(part.clone())));
        let after =
            agent.budget().watch(|| agent.choose(position.inner(), player, random, witness))?;
        Ok(after.map(&**wrap))
    }

    fn foresees_win(&self, position: &Position, player: Player) -> Result<Option<bool>> {
        self.0.budget().watch(|| self.0.foresees_win(position.inner(), player))
    }

    fn survey(
        &self,
        games: &[(&Position, GameSeed<'_>)],
        keep_evaluated: bool,
    ) -> Result<SweepCounts> {
        let (Self(agent, wrap), rules) = (self, self.0.rules());
        let (mut survey, mut evaluated) = (PlayoutCounts::default(), FxHashSet::default());
        let witness =
            &mut |part: &R::Position| evaluated.extend(keep_evaluated.then(|| part.clone()));
        for &(start, deal) in games {
            play_out(start.inner(), deal, &mut |position, player, random| {
                let after =
                    agent.budget().watch(|| agent.choose(position, player, random, witness))?;
                after.iter().try_for_each(|after| survey.record(rules, after, deal.game))?;
                Ok(after)
            })?;
        }
        let evaluated = evaluated.into_iter().map(&**wrap).collect();
        Ok(SweepCounts { evaluated, ..SweepCounts::of(rules, agent.budget(), survey)? })
    }
}
