//! A catalogue that is open for jobs.

use std::path::Path;

use super::enumerate::Enumeration;
use super::recipe::Recipe;
use super::sweep::Sweep;
use crate::base::error::Result;
use crate::base::parallel;
use crate::rules::Ruleset;
use crate::store::{Catalogue, Region, Writer};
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
    pub(super) values: Values,
    pub(super) catalogue: Catalogue,
    pub(super) writer: Writer,
}

impl Builder {
    /// Opens a catalogue to add to it, creating the file if there is none.
    pub fn open(path: impl AsRef<Path>, values: &Values) -> Result<Self> {
        let writer = Writer::open(path.as_ref(), values)?;
        let catalogue = Catalogue::open_within(path, values)?;
        Ok(Self { values: values.clone(), catalogue, writer })
    }

    /// Stores every region of `P` up to this size, with its value.
    pub fn enumerate<P: Ruleset>(&mut self, reach: u32) -> Result<()> {
        Enumeration::new(reach).run::<P>(self)
    }

    /// Stores every value born by `day`, which is at most 3.
    pub fn days(&mut self, day: u32) -> Result<()> {
        if self.catalogue.complete_day()? >= Some(day) {
            return Ok(());
        }
        let born = self.values.arena().born_by(day)?;
        self.writer.write(|batch| {
            born.iter().try_for_each(|&g| batch.value(g).map(drop))?;
            batch.finish_day(day)
        })
    }

    /// Plays the games of a sweep that the file does not have yet. A stored sweep of the same
    /// name must agree in everything but its numbers of games.
    pub fn sweep<P: Ruleset>(&mut self, sweep: &Sweep<P>) -> Result<()> {
        sweep.run(self)
    }

    /// Runs the jobs of a recipe, given as TOML text.
    pub fn recipe(&mut self, text: &str) -> Result<()> {
        Recipe::parse(text, "recipe")?.run(self)
    }

    /// Stores what `prepare` makes of each number below `count`, a transaction for each page.
    pub(super) fn store(
        &mut self,
        ruleset: &str,
        count: usize,
        prepare: &(dyn Fn(usize) -> Result<Option<Region>> + Sync),
    ) -> Result<()> {
        parallel::pipeline(count, prepare, &mut |page| {
            self.writer.write(|batch| {
                let ruleset = batch.ruleset(ruleset)?;
                page.iter().flatten().try_for_each(|region| batch.region(ruleset, region).map(drop))
            })?;
            self.values.arena().budget.progress().advance(page.len() as u64);
            self.values.arena().budget.check()
        })
    }
}
