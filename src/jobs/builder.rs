//! A catalogue that is open for jobs.

use std::path::Path;

use crate::engine::{Engine, Kernel, Position};
use crate::error::Result;
use crate::platform::parallel;
use crate::store::{Catalogue, RegionRow, Title, Writer};
use crate::text::words::quote;
use crate::value::Values;

/// Fills a catalogue. Each job skips what the file already holds, so one that fails or is killed
/// keeps its finished work and resumes when it is run again.
///
/// ```
/// use gamecat::{Builder, Catalogue, Domineering, Strategy, Sweep, Values};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("small.db");
/// let mut builder = Builder::open(&path, &Values::new())?;
/// builder.enumerate::<Domineering>(6)?;
/// builder.sweep(&Sweep::<Domineering>::new("mine", Strategy::Random).board("4x4".parse()?, 20))?;
/// assert_eq!(Catalogue::open(&path)?.complete_reach::<Domineering>()?, 6);
/// # Ok::<(), gamecat::Error>(())
/// ```
pub struct Builder {
    pub(crate) engine: Engine,
    pub(crate) catalogue: Catalogue,
    pub(super) writer: Writer,
}

impl Engine {
    /// Opens a catalogue to add to it, creating the file if there is none. The builder knows the
    /// games that this engine does.
    pub fn builder(&self, path: impl AsRef<Path>) -> Result<Builder> {
        let writer = Writer::open(path.as_ref(), self.values())?;
        let catalogue = Catalogue::open_within(path, self.values())?;
        Ok(Builder { engine: self.renewed(self.values()), catalogue, writer })
    }
}

impl Builder {
    /// Opens a catalogue to add to it, creating the file if there is none.
    pub fn open(path: impl AsRef<Path>, values: &Values) -> Result<Self> {
        Engine::new(values).builder(path)
    }

    /// Refuses a day that [`days`](Self::days) would, so that no file need be made for it.
    pub fn check_day(day: u32) -> Result<()> {
        crate::value::check_day(day)
    }

    /// The file, to read.
    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// Stores every value born by `day`, which is at most 3.
    pub fn days(&mut self, day: u32) -> Result<()> {
        if self.catalogue.complete_day()? >= Some(day) {
            return Ok(());
        }
        let born = self.engine.arena().born_by(day)?;
        self.writer.write(|batch| {
            born.iter().try_for_each(|&g| batch.value(g).map(drop))?;
            batch.finish_day(day)
        })
    }

    /// Stores normal forms of one ruleset, which come smallest first, with their values.
    pub(super) fn evaluate(&mut self, kernel: &dyn Kernel, regions: &[Position]) -> Result<()> {
        let values = self.engine.values().clone();
        values.arena().budget.progress().stage("evaluating", regions.len() as u64);
        // One size at a time, so that a region too large to finish loses none of the smaller.
        regions.chunk_by(|a, b| a.size() == b.size()).try_for_each(|regions| {
            self.store(regions[0].title(), regions.len(), &|at| {
                let region = &regions[at];
                let value = kernel
                    .component(region)
                    .map_err(|cause| cause.at(quote(&region.to_string())))?;
                region.to_row(values.arena(), Some(value)).map(Some)
            })
        })
    }

    /// Stores what `prepare` makes of each number below `count`, a transaction for each page.
    pub(super) fn store(
        &mut self,
        ruleset: Title<'_>,
        count: usize,
        prepare: &(dyn Fn(usize) -> Result<Option<RegionRow>> + Sync),
    ) -> Result<()> {
        parallel::pipeline(count, prepare, &mut |page| {
            self.writer.write(|batch| {
                let ruleset = batch.ruleset(ruleset)?;
                page.iter().flatten().try_for_each(|region| batch.region(ruleset, region).map(drop))
            })?;
            self.engine.arena().budget.progress().advance(page.len() as u64);
            self.engine.arena().budget.check()
        })
    }
}
