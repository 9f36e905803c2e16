//! Every region up to a size, a size at a time, so that each option's value is already known.

use std::path::PathBuf;

use parking_lot::Mutex;

use super::builder::Builder;
use crate::base::error::Result;
use crate::base::memory::Charge;
use crate::base::parallel;
use crate::eval::Evaluator;
use crate::rules::Ruleset;
use crate::rules::tuning::{Fit, check_reach};
use crate::store::{Catalogue, Region, Shard, key_of};
use crate::value::{Arena, Dyadic};

/// Keys, each with the place of its region in a list.
type Order = Vec<(i64, usize)>;

#[derive(Clone, Debug)]
pub(crate) struct Enumeration {
    pub(crate) reach: u32,
    pub(crate) fit: Option<Fit>,
    /// Cooler regions are evaluated but not stored.
    pub(crate) min_temperature: Option<Dyadic>,
    pub(crate) shard: Shard,
    /// A catalogue whose values are taken on trust, and whose complete sizes are skipped.
    pub(crate) base: Option<PathBuf>,
}

impl Enumeration {
    pub(crate) fn new(reach: u32) -> Self {
        Self { reach, fit: None, min_temperature: None, shard: Shard::WHOLE, base: None }
    }

    /// Refuses a job that cannot start, before any file is made.
    pub(crate) fn check<P: Ruleset>(&self) -> Result<()> {
        check_reach::<P>(self.reach as usize)?;
        P::batches(self.reach.min(2) as usize, self.fit).map(drop)
    }

    fn scope(&self) -> String {
        let fit = self.fit.map(|fit| format!("box {}x{}", fit.short, fit.long));
        let heat = self.min_temperature.map(|least| format!("temperature {least}"));
        fit.into_iter().chain(heat).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn run<P: Ruleset>(&self, builder: &mut Builder) -> Result<()> {
        self.check::<P>()?;
        let (values, scope) = (builder.values.clone(), self.scope());
        let progress = values.arena().budget.progress();
        let base =
            self.base.as_ref().map(|base| Catalogue::open_within(base, &values)).transpose()?;
        let files = || base.iter().chain([&builder.catalogue]);
        let mut sizes = Vec::new();
        for size in 1..=self.reach {
            let finished = files().map(|file| file.is_finished(P::NAME, &scope, size, self.shard));
            if !finished.collect::<Result<Vec<bool>>>()?.contains(&true) {
                sizes.push(size);
            }
        }
        if sizes.is_empty() {
            return Ok(());
        }
        let evaluator = Evaluator::<P>::new(&values);
        // A shard needs few regions of the size just below its own: computing beats loading.
        let loaded = self.reach.saturating_sub(if self.shard == Shard::WHOLE { 0 } else { 2 });
        for file in files() {
            progress.stage("reading the smaller regions", 0);
            file.each_valued(&values, 0..=loaded as usize, |region, g| {
                evaluator.learn(&region, g)
            })?;
        }
        let arena = values.arena();
        for size in sizes {
            progress.stage(&format!("listing size {size}"), 0);
            let mut charge = arena.meter().charge(0);
            let (regions, order) = self.list::<P>(arena, size as usize, &mut charge)?;
            progress.stage(&format!("size {size}"), regions.len() as u64);
            builder.store(P::NAME, order.len(), &|at| {
                let (key, region) = (order[at].0, &regions[order[at].1]);
                // No larger region will ask for one of the last size, so those are not remembered.
                let last = size == self.reach;
                let g = if last {
                    evaluator.component_once(region)
                } else {
                    evaluator.component(region)
                }?;
                match self.min_temperature {
                    Some(least) if arena.temperature(g)? < least => Ok(None),
                    _ => Region::under(key, arena, region, Some(g)).map(Some),
                }
            })?;
            builder.writer.write(|batch| {
                let ruleset = batch.ruleset(P::NAME)?;
                batch.finish(ruleset, &scope, size, self.shard)
            })?;
        }
        Ok(())
    }

    /// This shard's regions of one size, and their keys in order, in which they append to the table.
    fn list<P: Ruleset>(
        &self,
        arena: &Arena,
        size: usize,
        charge: &mut Charge,
    ) -> Result<(Vec<P>, Order)> {
        let batches = arena
            .budget
            .watch(|| P::batches(size, self.fit))??
            .into_iter()
            .skip(self.shard.index as usize - 1);
        let batches: Vec<_> = batches.step_by(self.shard.count as usize).collect();
        let all = Mutex::new((Vec::new(), Vec::new(), charge));
        parallel::each(batches.len(), &|at| {
            let (mut found, mut keys) = (Vec::new(), Vec::new());
            batches[at](&mut |region| {
                keys.push(key_of(&region));
                found.push(region);
                arena.budget.step()
            })?;
            let (regions, order, charge) = &mut *all.lock();
            charge.set((regions.len() + found.len()) * size_of::<(P, i64, usize)>());
            arena.budget.reserve(regions, found.len())?;
            arena.budget.reserve(order, found.len())?;
            order.extend(keys.into_iter().zip(regions.len()..));
            regions.append(&mut found);
            Ok(())
        })?;
        let (regions, mut order, _) = all.into_inner();
        parallel::sort(&mut order);
        Ok((regions, order))
    }
}
