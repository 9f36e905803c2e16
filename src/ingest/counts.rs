//! What a round of games met, on its way into a sweep.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::parallel;
use crate::base::spill::Spill;
use crate::eval::Evaluator;
use crate::play::Survey;
use crate::rules::{Ruleset, normal_form};
use crate::store::{Batch, Games, Packed, Region, Sighting, SweepPlan, key_of, parse};

/// Components up to this size come again and again, so they are added up before they are keyed.
const COMMON_SIZE: usize = 12;
const MAX_COMMON: usize = 1 << 18;

/// Sightings are stored in pages of this many.
const PAGE: usize = 1 << 17;

/// Some occurrences of a component, in the order of the file's rows.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Met {
    key: i64,
    image: Packed,
    halves: [i64; 2],
}

pub(super) struct Counts<'a, P> {
    evaluator: &'a Evaluator<P>,
    pub(super) games: Games,
    common: FxHashMap<P, [i64; 2]>,
    met: Spill<Met>,
    positions: BTreeMap<usize, i64>,
    evaluated: FxHashSet<P>,
}

fn add(total: &mut [i64; 2], halves: [i64; 2]) {
    *total = [total[0] + halves[0], total[1] + halves[1]];
}

impl<'a, P: Ruleset> Counts<'a, P> {
    /// What does not fit in memory waits in `folder`.
    pub(super) fn new(evaluator: &'a Evaluator<P>, folder: &Path) -> Self {
        let (games, common, positions, evaluated) = Default::default();
        let met = Spill::new(&evaluator.arena().budget, folder);
        Self { evaluator, games, common, met, positions, evaluated }
    }

    pub(super) fn add(&mut self, surveys: Vec<Survey<P>>) -> Result<()> {
        let mut rare = Vec::new();
        for survey in surveys {
            for (size, count) in survey.positions {
                *self.positions.entry(size).or_default() += count;
            }
            self.evaluated.extend(survey.evaluated);
            for (component, halves) in survey.components {
                match component.size() {
                    ..=COMMON_SIZE => add(self.common.entry(component).or_default(), halves),
                    _ => rare.push((component, halves)),
                }
            }
        }
        if self.common.len() > MAX_COMMON {
            rare.extend(self.common.drain());
        }
        self.spill(&rare)
    }

    fn spill(&mut self, components: &[(P, [i64; 2])]) -> Result<()> {
        let budget = &self.evaluator.arena().budget;
        let met = parallel::map(components, |(component, halves)| {
            budget.step()?;
            let key = key_of(&normal_form(budget, component)?.0);
            Ok(Met { key, image: Packed::of(component), halves: *halves })
        });
        met?.into_iter().try_for_each(|met| self.met.push(met))
    }

    /// Adds all this to a sweep, and marks its games as counted.
    pub(super) fn store(mut self, batch: &mut Batch<'_>, plan: &SweepPlan) -> Result<()> {
        let common = Vec::from_iter(self.common.drain());
        self.spill(&common)?;
        let (evaluator, arena) = (self.evaluator, self.evaluator.arena());
        arena.budget.progress().stage("counting", 0);
        let (sweep, _) = batch.sweep(plan)?;
        batch.played(sweep, &self.games)?;
        let value = |normal: &P| {
            (normal.size() <= plan.reach as usize).then(|| evaluator.component(normal)).transpose()
        };
        let mut store = |page: &[Met]| {
            let prepare = |at: usize| {
                let Met { key, image, halves } = &page[at];
                Sighting::new(arena, &plan.name, (*key, &parse(&image.text())?), *halves, value)
            };
            parallel::pipeline(page.len(), &prepare, &mut |sightings| {
                sightings.iter().try_for_each(|sighting| batch.sighting(sweep, sighting))?;
                arena.budget.check()
            })
        };
        let (mut sorted, mut page) = (self.met.sorted()?, Vec::<Met>::new());
        while let Some(met) = sorted.next()? {
            match page.last_mut() {
                Some(last) if (last.key, &last.image) == (met.key, &met.image) => {
                    add(&mut last.halves, met.halves)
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
            let (normal, _) = normal_form(&arena.budget, &component)?;
            batch.region(sweep.ruleset, &Region::new(arena, &normal, value(&normal)?)?)?;
        }
        self.positions.into_iter().try_for_each(|(size, n)| batch.positions(sweep, size as i64, n))
    }
}
