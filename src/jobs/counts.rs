//! What a round of games met, on its way into a sweep.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::engine::{DynBackend, Occurrences, Position, Ruleset, SweepCounts};
use crate::error::Result;
use crate::store::{Batch, Games, RegionRow, Sighting, SweepPlan, text_of};
use crate::util::external_sort::ExternalSort;
use crate::util::parallel;
use crate::value::Arena;

/// Sightings are stored in pages of this many.
const PAGE: usize = 1 << 17;

/// What is needed to work out the rows of one ruleset.
#[derive(Clone, Copy)]
pub(super) struct Evaluating<'a> {
    pub(super) rules: &'a Ruleset,
    pub(super) backend: &'a dyn DynBackend,
    pub(super) arena: &'a Arena,
}

impl Evaluating<'_> {
    /// A normal form, with its value if it is within reach.
    fn row(self, normal: &Position, reach: u32) -> Result<RegionRow> {
        let value = (normal.size() <= reach as usize).then(|| self.backend.compute(normal));
        normal.to_row(self.arena, value.transpose()?)
    }

    fn sighting(self, met: &Occurrences, plan: &SweepPlan) -> Result<Sighting> {
        let (budget, text) = (&self.arena.budget, met.image.text());
        let component = self.rules.parse(&text)?;
        let (normal, negated) = component.normalize(budget)?;
        let negated =
            negated.then(|| component.oriented(budget).map(|form| text_of(&form))).transpose()?;
        let image = match component.images() {
            Some(_) => text,
            None => negated.clone().unwrap_or_else(|| text_of(&normal)),
        };
        let region = self.row(&normal, plan.reach)?;
        Ok(Sighting::new(&plan.name, region, (&image, negated.as_deref()), met.halves))
    }
}

pub(super) struct Counts<'a> {
    evaluating: Evaluating<'a>,
    pub(super) games: Games,
    met: ExternalSort<Occurrences>,
    positions: BTreeMap<usize, i64>,
    evaluated: FxHashSet<Position>,
}

impl<'a> Counts<'a> {
    /// What does not fit in memory waits in `folder`.
    pub(super) fn new(evaluating: Evaluating<'a>, folder: &Path) -> Self {
        let (games, positions, evaluated) = Default::default();
        Self {
            evaluating,
            games,
            met: ExternalSort::new(&evaluating.arena.budget, folder),
            positions,
            evaluated,
        }
    }

    pub(super) fn add(&mut self, counts: SweepCounts) -> Result<()> {
        for (size, count) in counts.positions {
            *self.positions.entry(size).or_default() += count;
        }
        self.evaluated.extend(counts.evaluated);
        counts.met.into_iter().try_for_each(|met| self.met.push(met))
    }

    /// Adds all this to a sweep, and marks its games as counted.
    pub(super) fn store(self, batch: &mut Batch<'_>, plan: &SweepPlan) -> Result<()> {
        let (evaluating, budget) = (self.evaluating, &self.evaluating.arena.budget);
        budget.progress().stage("counting", 0);
        let (sweep, _) = batch.sweep(plan)?;
        batch.played(sweep, &self.games)?;
        let mut store = |page: &[Occurrences]| {
            parallel::pipeline(
                page.len(),
                &|at| evaluating.sighting(&page[at], plan),
                &mut |sightings| {
                    batch.sightings(sweep, &sightings)?;
                    budget.check()
                },
            )
        };
        let (mut sorted, mut page) = (self.met.sorted()?, Vec::<Occurrences>::new());
        while let Some(met) = sorted.next()? {
            match page.last_mut() {
                Some(last) if (last.key, &last.image) == (met.key, &met.image) => {
                    last.halves = [0, 1].map(|half| last.halves[half] + met.halves[half])
                }
                _ => {
                    if page.len() == PAGE {
                        store(&page)?;
                        page.clear();
                    }
                    page.push(met);
                }
            }
        }
        store(&page)?;
        for component in self.evaluated {
            batch.region(
                sweep.ruleset,
                &evaluating.row(&component.normalize(budget)?.0, plan.reach)?,
            )?;
        }
        self.positions.into_iter().try_for_each(|(size, n)| batch.positions(sweep, size as i64, n))
    }
}
