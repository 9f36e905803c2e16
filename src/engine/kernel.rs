//! The evaluator, the solver and the players, compiled for one type of rules.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::any::{Advice, Contestant, Decider, Findings, Kernel, Listing, Met, Position};
use super::shelf::{Shelf, Source};
use crate::error::Result;
use crate::eval::{Evaluation, Known, sum_of};
use crate::platform::budget::Budget;
use crate::platform::memo::Memo;
use crate::platform::memory::Charge;
use crate::platform::parallel;
use crate::platform::random::Random;
use crate::play::{Agent, Deal, Style, Survey, play_out};
use crate::rules::{Fit, Player, Reductions, Rules, Shorthand};
use crate::solve::{Solver, Sum};
use crate::store::{Packed, Shard, Stored, Title, damaged, region_key, text_of};
use crate::value::{Id, Values};

type Wrap<P> = Arc<dyn Fn(P) -> Position + Send + Sync>;

pub(super) struct Compiled<R: Rules> {
    evaluation: Arc<Evaluation<R>>,
    wrap: Wrap<R::Position>,
    /// What the catalogues have answered, and what is on its way into one.
    stored: Known<R::Position>,
    /// What the solver has found them to lack.
    absent: Memo<R::Position, ()>,
}

/// How many images of a normal form keep its value, and whether others negate it.
pub(super) fn orbit<R: Rules>(rules: &R, normal: &R::Position) -> Result<(u32, bool)> {
    let negative = rules.negative(normal)?.map(|other| rules.oriented(&other)).transpose()?;
    Ok((rules.images(normal).unwrap_or(1), negative.is_some_and(|other| other != *normal)))
}

fn key_of<R: Rules>(rules: &R, normal: &R::Position) -> i64 {
    region_key(rules.name(), &text_of(normal), rules.size(normal))
}

impl<R: Rules> Compiled<R> {
    pub(super) fn new(rules: Arc<R>, values: &Values, wrap: Wrap<R::Position>) -> Self {
        let (stored, absent) = (Known::new(values.arena()), Memo::new(values.arena().meter()));
        Self { evaluation: Arc::new(Evaluation::new(rules, values)), wrap, stored, absent }
    }

    fn rules(&self) -> &R {
        self.evaluation.rules()
    }

    fn title(&self) -> Title<'_> {
        Title { name: self.rules().name(), definition: self.rules().definition() }
    }

    fn budget(&self) -> &Budget {
        &self.evaluation.arena().budget
    }

    fn find(&self, shelf: &Shelf, normal: &R::Position) -> Result<Option<Id>> {
        let (rules, values) = (self.rules(), self.evaluation.values());
        let word = rules.reductions().word(normal);
        if let Some(value) = self.stored.get(word, normal) {
            return Ok(Some(value));
        }
        let value = shelf.lookup(values, self.title(), normal, rules.size(normal))?;
        value.map(|value| self.stored.insert(word, normal, value).map(|()| value)).transpose()
    }

    /// A component's value, and whether a catalogue had it.
    fn fetch(
        &self,
        shelf: &Shelf,
        component: &R::Position,
        compute: bool,
    ) -> Result<(Option<Id>, bool)> {
        let (normal, negated) = self.budget().watch(|| self.rules().normalize(component))?;
        let mut value = self.find(shelf, &normal)?;
        let hit = value.is_some();
        shelf.count(hit);
        if !hit && compute {
            let computed = *value.insert(self.evaluation.component(&normal)?);
            if shelf.grows() {
                self.stored.insert(self.rules().reductions().word(&normal), &normal, computed)?;
            }
            let row =
                &|| (self.wrap)(normal.clone()).to_row(self.evaluation.arena(), Some(computed));
            shelf.keep(self.title(), row)?;
        }
        Ok((value.map(|g| g.negated_if(negated)), hit))
    }

    /// For a search, which asks the same things often.
    #[inline]
    fn advised(&self, advice: Advice<'_>, component: &R::Position) -> Result<Option<Id>> {
        let size = self.rules().size(component);
        let (shelf, compute, look) = match advice {
            Advice::Shelf { shelf, compute, look } => (shelf, size <= compute, size <= look),
            Advice::Ask(largest, ask) if size <= largest => {
                return ask(&(self.wrap)(component.clone()));
            }
            Advice::Ask(..) => return Ok(None),
        };
        let computed = || compute.then(|| self.evaluation.component(component)).transpose();
        if shelf.is_empty() || !(compute || look) {
            return computed();
        }
        let (form, _) = self.rules().memo_form(component)?;
        if self.absent.get(&form).is_some() {
            return computed();
        }
        let (value, hit) = self.fetch(shelf, component, compute)?;
        if !hit && (value.is_none() || !shelf.grows()) {
            self.absent.insert(form, ());
        }
        Ok(value)
    }
}

impl<R: Rules> Kernel for Compiled<R> {
    fn value(&self, position: &Position) -> Result<Id> {
        self.evaluation.position(position.inner())
    }

    fn component(&self, component: &Position) -> Result<Id> {
        self.evaluation.component(component.inner())
    }

    fn attempt(&self, component: &Position, allowance: usize) -> Result<Option<Id>> {
        self.evaluation.attempt(component.inner(), allowance)
    }

    fn learn(&self, shape: &str, value: Id) -> Result<()> {
        self.evaluation.learn(&self.rules().parse(shape).map_err(damaged)?, value)
    }

    fn consult(
        &self,
        shelf: &Shelf,
        position: &Position,
        compute: bool,
    ) -> Result<Option<(Id, Source)>> {
        let mut source = Source::Catalogue;
        let sum = sum_of((self.rules(), self.evaluation.arena()), position.inner(), |component| {
            let (value, hit) = self.fetch(shelf, component, compute)?;
            source = if hit { source } else { Source::Computed };
            Ok(value)
        })?;
        Ok(sum.map(|g| (g, source)))
    }

    fn is_stored(&self, shelf: &Shelf, component: &Position) -> Result<bool> {
        Ok(!shelf.is_empty()
            && self.find(shelf, component.normalize(self.budget())?.0.inner())?.is_some())
    }

    fn advise(&self, advice: Advice<'_>, component: &Position) -> Result<Option<Id>> {
        self.advised(advice, component.inner())
    }

    fn list(&self, size: usize, fit: Option<Fit>, shard: Shard) -> Result<Box<dyn Listing + '_>> {
        let (rules, budget) = (self.rules(), self.budget());
        let batches = budget.watch(|| rules.batches(size, fit))?.into_iter();
        let batches =
            Vec::from_iter(batches.skip(shard.index as usize - 1).step_by(shard.count as usize));
        let (regions, order, charge) = (Vec::new(), Vec::new(), budget.meter.charge(0));
        let all = Mutex::new(Listed { evaluation: &self.evaluation, regions, order, charge });
        parallel::each(batches.len(), &|at| {
            let (mut found, mut keys) = (Vec::new(), Vec::new());
            budget.watch(|| {
                batches[at](&mut |region| {
                    keys.push(key_of(rules, &region));
                    found.push(region);
                    budget.step()
                })
            })?;
            let Listed { regions, order, charge, .. } = &mut *all.lock();
            charge.set((regions.len() + found.len()) * size_of::<(R::Position, i64, usize)>());
            budget.reserve(regions, found.len())?;
            budget.reserve(order, found.len())?;
            order.extend(keys.into_iter().zip(regions.len()..));
            regions.append(&mut found);
            Ok(())
        })?;
        let mut all = all.into_inner();
        parallel::sort(&mut all.order);
        Ok(Box::new(all))
    }

    fn contestant(&self, style: Style, size: usize) -> Result<Box<dyn Contestant>> {
        Ok(Box::new((Agent::new(self.evaluation.clone(), style, size)?, self.wrap.clone())))
    }

    fn decider<'a>(&'a self, advice: Advice<'a>, size: usize) -> Result<Box<dyn Decider + 'a>> {
        let lookup = Box::new(move |part: &R::Position| self.advised(advice, part));
        Ok(Box::new(Solver::new(self.evaluation.clone(), size, lookup)?))
    }
}

struct Listed<'a, R: Rules> {
    evaluation: &'a Evaluation<R>,
    regions: Vec<R::Position>,
    /// Keys, each with the place of its region.
    order: Vec<(i64, usize)>,
    charge: Charge,
}

impl<R: Rules> Listing for Listed<'_, R> {
    fn len(&self) -> usize {
        self.order.len()
    }

    fn evaluate(&self, at: usize, remember: bool) -> Result<Stored> {
        let (evaluation, (key, place)) = (self.evaluation, self.order[at]);
        let (rules, region) = (evaluation.rules(), &self.regions[place]);
        let value =
            if remember { evaluation.component(region) } else { evaluation.component_once(region) };
        let (squares, orbit) = (rules.size(region) as u32, orbit(rules, region)?);
        Ok(Stored { key, shape: text_of(region), squares, orbit, value: Some(value?) })
    }
}

impl<R: Rules> Contestant for (Agent<R>, Wrap<R::Position>) {
    fn choose(
        &self,
        position: &Position,
        player: Player,
        random: &mut Random,
        mut witness: Option<&mut dyn FnMut(Position)>,
    ) -> Result<Option<Position>> {
        let (agent, wrap) = self;
        let witness =
            &mut |part: &R::Position| _ = witness.as_mut().map(|hear| hear(wrap(part.clone())));
        Ok(agent.choose(position.inner(), player, random, witness)?.map(&**wrap))
    }

    fn foresees_win(&self, position: &Position, player: Player) -> Result<Option<bool>> {
        self.0.foresees_win(position.inner(), player)
    }

    fn survey(&self, games: &[(&Position, Deal<'_>)], keep_evaluated: bool) -> Result<Findings> {
        let ((agent, wrap), rules) = (self, self.0.rules());
        let (mut survey, mut evaluated) = (Survey::default(), FxHashSet::default());
        let witness =
            &mut |part: &R::Position| evaluated.extend(keep_evaluated.then(|| part.clone()));
        for &(start, deal) in games {
            play_out(start.inner(), deal, &mut |position, player, random| {
                let after = agent.choose(position, player, random, witness)?;
                after.iter().try_for_each(|after| survey.record(rules, after, deal.game))?;
                Ok(after)
            })?;
        }
        let evaluated = evaluated.into_iter().map(&**wrap).collect();
        Ok(Findings { evaluated, ..Findings::of(rules, agent.budget(), survey)? })
    }
}

impl Findings {
    pub(crate) fn of<R: Rules>(
        rules: &R,
        budget: &Budget,
        survey: Survey<R::Position>,
    ) -> Result<Self> {
        let mut met = Vec::with_capacity(survey.components.len());
        for (component, halves) in survey.components {
            budget.step()?;
            let key = key_of(rules, &budget.watch(|| rules.normalize(&component))?.0);
            met.push(Met { key, image: Packed::new(&text_of(&component)), halves });
        }
        Ok(Self { met, positions: survey.positions, evaluated: Vec::new() })
    }
}

fn gathered<R: Rules>(
    solver: &Solver<'_, R>,
    (known, positions): &(Id, Vec<Position>),
) -> Result<Sum<R::Position>> {
    let mut sum = Sum::of_value(*known);
    positions.iter().try_for_each(|position| solver.include(&mut sum, position.inner()))?;
    Ok(sum)
}

impl<R: Rules> Decider for Solver<'_, R> {
    fn wins(&self, sum: &(Id, Vec<Position>), player: Player) -> Result<bool> {
        Solver::wins(self, &gathered(self, sum)?, player)
    }

    fn winning(
        &self,
        options: &[(Id, Vec<Position>)],
        player: Player,
        all: bool,
    ) -> Result<Vec<usize>> {
        let sums = options.iter().map(|sum| gathered(self, sum)).collect::<Result<Vec<_>>>()?;
        Solver::winning(self, &sums, player, all)
    }

    fn nodes(&self) -> u64 {
        Solver::nodes(self)
    }
}
