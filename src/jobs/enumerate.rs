//! Every region up to a size, a size at a time, so that each option's value is already known.

use std::path::{Path, PathBuf};

use super::builder::Builder;
use crate::engine::AnyRules;
use crate::error::Result;
use crate::platform::parallel;
use crate::rules::Fit;
use crate::store::{Catalogue, Shard};
use crate::value::{Dyadic, Rational};

/// Which regions [`Builder::run`] is to store.
#[derive(Clone, Debug)]
pub struct Enumeration {
    rules: AnyRules,
    reach: u32,
    fit: Option<Fit>,
    min_temperature: Option<Dyadic>,
    shard: Shard,
    base: Option<PathBuf>,
}

impl Enumeration {
    /// Every region up to this size.
    pub fn new(rules: &AnyRules, reach: u32) -> Self {
        let (fit, min_temperature, base) = Default::default();
        Self { rules: rules.clone(), reach, fit, min_temperature, shard: Shard::WHOLE, base }
    }

    /// Only those that fit a box.
    #[must_use]
    pub fn fit(self, fit: Fit) -> Self {
        let area = fit.short.saturating_mul(fit.long).try_into().unwrap_or(u32::MAX);
        Self { fit: Some(fit), reach: self.reach.min(area), ..self }
    }

    /// Stores only those that are at least this hot, which must be dyadic.
    pub fn min_temperature(self, least: Rational) -> Result<Self> {
        Ok(Self { min_temperature: Some(least.try_into()?), ..self })
    }

    /// Only one part of each size. [`Engine::merge`](crate::Engine::merge) unites the parts.
    #[must_use]
    pub fn shard(self, shard: Shard) -> Self {
        Self { shard, ..self }
    }

    /// Takes smaller values on trust from this catalogue, and skips the sizes that it holds whole.
    #[must_use]
    pub fn base(self, path: impl AsRef<Path>) -> Self {
        Self { base: Some(path.as_ref().into()), ..self }
    }

    /// Refuses a job that cannot start, so that no file need be made for it.
    pub fn check(&self) -> Result<()> {
        self.rules.check_reach(self.reach as usize, self.fit)?;
        self.rules.batches(self.reach.min(2) as usize, self.fit).map(drop)
    }

    fn scope(&self) -> String {
        let fit = self.fit.map(|fit| format!("box {}x{}", fit.short, fit.long));
        let heat = self.min_temperature.map(|least| format!("temperature {least}"));
        fit.into_iter().chain(heat).collect::<Vec<_>>().join(", ")
    }
}

impl Builder {
    /// Stores the regions of an enumeration with their values.
    pub fn run(&mut self, job: &Enumeration) -> Result<()> {
        job.check()?;
        let (values, scope, ruleset) =
            (self.engine.values().clone(), job.scope(), job.rules.name());
        let (arena, progress) = (values.arena(), values.arena().budget.progress());
        let base =
            job.base.as_ref().map(|base| Catalogue::open_within(base, &values)).transpose()?;
        let files = || base.iter().chain([&self.catalogue]);
        let mut sizes = Vec::new();
        for size in 1..=job.reach {
            let finished = files().map(|file| file.is_finished(ruleset, &scope, size, job.shard));
            if !finished.collect::<Result<Vec<bool>>>()?.contains(&true) {
                sizes.push(size);
            }
        }
        if sizes.is_empty() {
            return Ok(());
        }
        let kernel = job.rules.kernel(&values);
        // A shard needs few regions of the size just below its own: computing beats loading.
        let loaded = job.reach.saturating_sub(if job.shard == Shard::WHOLE { 0 } else { 2 });
        for file in files() {
            progress.stage("reading the smaller regions", 0);
            file.each_page(&values, ruleset, 0..=loaded as usize, |page| {
                parallel::map(&page, |region| {
                    region.value.map_or(Ok(()), |g| kernel.learn(&region.shape, g))
                })
                .map(drop)
            })?;
        }
        for size in sizes {
            progress.stage(&format!("listing size {size}"), 0);
            let listing = kernel.list(size as usize, job.fit, job.shard)?;
            progress.stage(&format!("size {size}"), listing.len() as u64);
            self.store(ruleset, listing.len(), &|at| {
                // No larger region will ask for one of the last size.
                let region = listing.evaluate(at, size < job.reach)?;
                match job.min_temperature.zip(region.value) {
                    Some((least, g)) if arena.temperature(g)? < least => Ok(None),
                    _ => region.to_row(arena, ruleset).map(Some),
                }
            })?;
            self.writer.write(|batch| {
                let ruleset = batch.ruleset(ruleset)?;
                batch.finish(ruleset, &scope, size, job.shard)
            })?;
        }
        Ok(())
    }
}
