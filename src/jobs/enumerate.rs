//! Every region up to a size, a size at a time, so that each option's value is already known.

use std::collections::BTreeSet;
use std::path::Path;

use super::builder::Builder;
use super::enumeration::Enumeration;
use super::merge::pack_at;
use super::packing::pack_sorted;
use super::regions::each_valued_region;
use super::smaller::Smaller;
use crate::engine::{Engine, Position};
use crate::error::{Result, fail};
use crate::store::{Catalogue, PackWriter, RegionRow, RegionSorter, TINTED, put_in_place};
use crate::util::atomic_file::{WriteLock, folder_of};
use crate::util::parallel;

/// Stores the regions of an enumeration in a pack, which is made if there is none. It is
/// replaced after each size, so a job that is stopped resumes at the size that it had reached.
pub fn enumerate_packed(engine: &Engine, out: impl AsRef<Path>, job: &Enumeration) -> Result<()> {
    let (out, values, identity) = (out.as_ref(), engine.values(), job.rules.identity());
    if job.is_tinted {
        fail!(Input, "tinted graphs go to a database, which `gamecat ship` can then pack");
    }
    let _alone = job.check().and_then(|()| WriteLock::take(out, engine.budget()))?;
    let (base, own) = (job.open_base(values)?, pack_at(engine, out)?);
    let files = Vec::from_iter(base.iter().chain(&own));
    let (sizes, mut stem) =
        (job.missing(&files, values)?, own.as_ref().and_then(Catalogue::pack).cloned());
    // The pack that is replaced is one whose regions have all been copied.
    let place = |staging: &_, file: &_| put_in_place(staging, file, out, true);
    if sizes.is_empty() {
        return if stem.is_some() {
            Ok(())
        } else {
            PackWriter::new(out, None, values)?.seal(&[], place).map(drop)
        };
    }
    let engine = &engine.renewed(values).with_rules(job.rules.clone());
    let mut smaller = Smaller::new(job, engine, &files, out)?;
    // If every region is stored, the pack itself is what larger regions read.
    let is_own_scratch = job.min_temperature.is_none() && smaller.scratch.is_none();
    for size in sizes {
        let mut staging = PackWriter::new(out, stem.as_ref(), values)?;
        staging.claim(identity, vec![(job.scope(), size, job.shard.index, job.shard.count)])?;
        let section = staging.start(identity, size)?;
        let is_read_back = is_own_scratch && job.is_read_back(size)?;
        match own.as_ref().filter(|own| {
            own.sizes(&identity.name).is_ok_and(|held| held.iter().any(|held| held.0 == size))
        }) {
            // The file has some regions of this size already, and each region must be stored once.
            Some(own) => {
                let union = RegionSorter::new(&identity.name, size, &folder_of(out), values);
                each_valued_region(engine, own, (&identity.name, size), &mut |page| {
                    union.add(&page)
                })?;
                smaller.grow(size, &|page| union.add(page))?;
                pack_sorted(union, Some(&job.rules), &section)?;
            }
            None if is_read_back => {
                job.evaluate(&*smaller.backend, size, values, &|page| section.add(&page))?
            }
            None => smaller.grow(size, &|page| section.add(page))?,
        }
        staging.add(identity, section)?;
        stem = Some(staging.seal(&[], place)?);
        if is_read_back {
            smaller.read_from(stem.clone())?;
        }
    }
    Ok(())
}

impl Builder {
    /// Stores the regions of an enumeration with their values.
    pub fn enumerate(&mut self, job: &Enumeration) -> Result<()> {
        job.check()?;
        self.run_plain(job)?;
        if job.is_tinted { self.run_tinted(job) } else { Ok(()) }
    }

    fn run_tinted(&mut self, job: &Enumeration) -> Result<()> {
        let values = self.engine.values().clone();
        let (backend, budget, identity) =
            (self.backend(&job.rules)?, &values.arena().budget, job.rules.identity());
        for size in 1..=job.reach {
            if self.catalogue.is_finished(&identity.name, TINTED, size, job.shard)? {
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
                self.evaluate(&*backend, &Vec::from_iter(regions))?;
            }
            self.writer.write(|batch| {
                batch.ruleset(identity).and_then(|row| batch.finish(row, TINTED, size, job.shard))
            })?;
        }
        Ok(())
    }

    fn run_plain(&mut self, job: &Enumeration) -> Result<()> {
        let (values, identity) = (self.engine.values(), job.rules.identity());
        let (base, progress) = (job.open_base(values)?, self.engine.budget().progress());
        let files = Vec::from_iter(base.iter().chain([&self.catalogue]));
        let sizes = job.missing(&files, values)?;
        if sizes.is_empty() {
            return Ok(());
        }
        let (engine, place) =
            (self.engine.renewed(values).with_rules(job.rules.clone()), self.catalogue.location()?);
        let mut smaller = Smaller::new(job, &engine, &files, place)?;
        for size in sizes {
            let sorter = RegionSorter::new(&identity.name, size, &folder_of(place), values);
            smaller.grow(size, &|page| sorter.add(page))?;
            progress.stage(&format!("storing size {size}"), sorter.count());
            let mut ready = Vec::new();
            let mut store = |rows: &[RegionRow]| {
                progress.advance(rows.len() as u64);
                self.writer.write(|batch| {
                    let ruleset = batch.ruleset(identity)?;
                    rows.iter().try_for_each(|row| batch.region(ruleset, row).map(drop))
                })
            };
            // One page is stored while the next is made ready.
            sorter.each_page(&mut |page| {
                let rows = std::mem::take(&mut ready);
                let prepare = &mut || {
                    parallel::map(&page, |region| region.to_row(values, &identity.name, size))
                        .map(|made| ready = made)
                };
                parallel::beside(prepare, &mut || store(&rows))
            })?;
            store(&ready)?;
            self.writer.write(|batch| {
                batch
                    .ruleset(identity)
                    .and_then(|row| batch.finish(row, &job.scope(), size, job.shard))
            })?;
        }
        Ok(())
    }
}
