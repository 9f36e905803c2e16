//! Every region up to a size, a size at a time, so that each option's value is already known.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::builder::Builder;
use crate::engine::{AnyRules, Position};
use crate::error::{Result, fail};
use crate::platform::parallel;
use crate::rules::Fit;
use crate::store::{Catalogue, Shard};
use crate::value::{Dyadic, Rational};

/// The scope under which tinted regions are recorded as finished.
const TINTED: &str = "tinted";
const MAX_TINTED: u32 = 8;

/// Which regions [`Builder::run`] is to store.
#[derive(Clone, Debug)]
pub struct Enumeration {
    pub(super) rules: AnyRules,
    reach: u32,
    fit: Option<Fit>,
    min_temperature: Option<Dyadic>,
    shard: Shard,
    base: Option<PathBuf>,
    is_tinted: bool,
}

impl Enumeration {
    /// Every region up to this size.
    pub fn new(rules: &AnyRules, reach: u32) -> Self {
        let (fit, min_temperature, base) = Default::default();
        Self {
            rules: rules.clone(),
            reach,
            fit,
            min_temperature,
            shard: Shard::WHOLE,
            base,
            is_tinted: false,
        }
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

    /// Also every way in which play can close some of their vertices to one player.
    #[must_use]
    pub fn tinted(self, is_tinted: bool) -> Self {
        Self { is_tinted, ..self }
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
        if self.is_tinted {
            if self.min_temperature.is_some()
                || self.rules.regions(2)?.first().and_then(Position::tinted).is_none()
            {
                fail!(Input see "tinted", "tints are for the games that paint a graph, at any temperature");
            }
            if self.reach > MAX_TINTED {
                fail!(
                    Limit,
                    "reach {} passes the limit of {MAX_TINTED} for tinted graphs",
                    self.reach
                );
            }
        }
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
        self.run_plain(job)?;
        if job.is_tinted { self.run_tinted(job) } else { Ok(()) }
    }

    fn run_tinted(&mut self, job: &Enumeration) -> Result<()> {
        let values = self.engine.values().clone();
        let (kernel, budget, title) =
            (job.rules.kernel(&values), &values.arena().budget, job.rules.title());
        for size in 1..=job.reach {
            if self.catalogue.is_finished(title.name, TINTED, size, job.shard)? {
                continue;
            }
            let plain = budget.watch(|| job.rules.regions(size as usize))?.into_iter();
            let plain = Vec::from_iter(
                plain.skip(job.shard.index as usize - 1).step_by(job.shard.count as usize),
            );
            // A tint may cut an edge, and then the region is found from another graph, or is smaller.
            let tint = |region: &Position| {
                let mut forms = BTreeSet::new();
                for tinted in region.tinted().into_iter().flatten() {
                    for part in
                        tinted.components()?.iter().filter(|part| part.size() == size as usize)
                    {
                        forms.insert(part.memo_form(budget)?.0);
                    }
                }
                forms.iter().map(|form| Ok(form.normalize(budget)?.0)).collect::<Result<Vec<_>>>()
            };
            for plain in plain.chunks(64) {
                let regions =
                    BTreeSet::from_iter(parallel::map(plain, tint)?.into_iter().flatten());
                self.evaluate(&*kernel, &Vec::from_iter(regions))?;
            }
            self.writer.write(|batch| {
                batch.ruleset(title).and_then(|row| batch.finish(row, TINTED, size, job.shard))
            })?;
        }
        Ok(())
    }

    fn run_plain(&mut self, job: &Enumeration) -> Result<()> {
        let (values, scope, ruleset) =
            (self.engine.values().clone(), job.scope(), job.rules.name());
        let (arena, progress) = (values.arena(), values.arena().budget.progress());
        let base =
            job.base.as_ref().map(|base| Catalogue::open_within(base, &values)).transpose()?;
        let files = || base.iter().chain([&self.catalogue]);
        files().try_for_each(|file| file.check_rules(job.rules.title()))?;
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
            self.store(job.rules.title(), listing.len(), &|at| {
                // No larger region will ask for one of the last size.
                let region = listing.evaluate(at, size < job.reach)?;
                match job.min_temperature.zip(region.value) {
                    Some((least, g)) if arena.temperature(g)? < least => Ok(None),
                    _ => region.to_row(arena, ruleset).map(Some),
                }
            })?;
            self.writer.write(|batch| {
                let ruleset = batch.ruleset(job.rules.title())?;
                batch.finish(ruleset, &scope, size, job.shard)
            })?;
        }
        Ok(())
    }
}
