//! Where an enumeration finds the values of smaller regions: the memo, or a pack.

use std::path::Path;
use std::sync::Arc;

use super::enumeration::Enumeration;
use super::packing::pack_size;
use super::regions::each_valued_region;
use crate::engine::{DynBackend, Engine};
use crate::error::Result;
use crate::eval::COPIED_SIZE;
use crate::store::{Catalogue, Pack, PackWriter, Shard, Tablebase, ValuedRegion};
use crate::util::atomic_file::folder_of;
use crate::util::parallel;
use crate::value::Values;

/// The values of the sizes below the one that is being enumerated.
pub(super) struct Smaller<'a> {
    job: &'a Enumeration,
    values: &'a Values,
    /// The packs that the job was given.
    given: Vec<&'a Catalogue>,
    /// The large sizes that they lack. It has no name, and lies beside the job's file.
    pub(super) scratch: Option<Arc<Pack>>,
    place: &'a Path,
    pub(super) backend: Arc<dyn DynBackend>,
}

impl<'a> Smaller<'a> {
    pub(super) fn new(
        job: &'a Enumeration,
        engine: &'a Engine,
        files: &[&'a Catalogue],
        place: &'a Path,
    ) -> Result<Self> {
        let (values, identity) = (engine.values(), job.rules.identity());
        let (given, databases): (Vec<&Catalogue>, Vec<_>) =
            files.iter().partition(|file| file.is_packed());
        let mut smaller = Self {
            job,
            values,
            given,
            scratch: None,
            place,
            backend: job.rules.backend(values, None)?,
        };
        // A shard needs few regions of the size just below its own: computing beats loading.
        let loaded = job.reach.saturating_sub(if job.shard == Shard::WHOLE { 1 } else { 2 });
        let (mut staging, mut learnt) = (None, Vec::new());
        for file in databases {
            for (size, _) in file.sizes(&identity.name)?.into_iter().filter(|size| size.0 <= loaded)
            {
                if size as usize > COPIED_SIZE
                    && job.fit.is_none()
                    && job.has_serials()?
                    && file.is_finished(&identity.name, "", size, Shard::WHOLE)?
                {
                    let staging = match &mut staging {
                        Some(staging) => staging,
                        none => none.insert(PackWriter::new(place, None, values)?),
                    };
                    staging.claim(identity, vec![(String::new(), size, 1, 1)])?;
                    pack_size(engine, staging, &[file], (identity, size), &folder_of(place))?;
                } else {
                    learnt.push((file, size));
                }
            }
        }
        smaller.read_from(staging.map(|staging| staging.seal(&[], |_, _| Ok(()))).transpose()?)?;
        values.arena().budget.progress().stage("reading the smaller regions", 0);
        for (file, size) in learnt {
            each_valued_region(engine, file, (&identity.name, size), &mut |page| {
                parallel::map(&page, |region| smaller.backend.learn(&region.shape, region.value))
                    .map(drop)
            })?;
        }
        Ok(smaller)
    }

    /// Starts afresh on the packs that it was given, and this one.
    pub(super) fn read_from(&mut self, scratch: Option<Arc<Pack>>) -> Result<()> {
        let tablebase =
            Tablebase::new(self.given.iter().copied(), self.job.rules.identity(), self.values)?;
        let tablebase = scratch.iter().try_fold(tablebase, Tablebase::with_pack)?;
        (self.backend, self.scratch) =
            (self.job.rules.backend(self.values, Some(tablebase))?, scratch);
        Ok(())
    }

    /// Passes `keep` the regions of the next size that are to be stored, and notes them all.
    pub(super) fn grow(
        &mut self,
        size: u32,
        keep: &(dyn Fn(&[ValuedRegion]) -> Result<()> + Sync),
    ) -> Result<()> {
        let (job, values, identity) = (self.job, self.values, self.job.rules.identity());
        let keep = |page: &[ValuedRegion]| keep(&job.hot_enough(page, values)?);
        if size == job.reach || !job.is_read_back(size)? {
            return job.evaluate(&*self.backend, size, values, &|page| keep(&page));
        }
        let mut staging = PackWriter::new(self.place, self.scratch.as_ref(), values)?;
        staging.claim(identity, vec![(String::new(), size, 1, 1)])?;
        let section = staging.start(identity, size)?;
        job.evaluate(&*self.backend, size, values, &|page| {
            keep(&page).and_then(|()| section.add(&page))
        })?;
        staging.add(identity, section)?;
        self.read_from(Some(staging.seal(&[], |_, _| Ok(()))?))
    }
}
