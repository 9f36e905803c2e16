//! The one writer. A transaction holds rows, all that is derived from them, the digest and the
//! job's progress together, so a kill at any moment leaves a sound file.

use std::path::{Path, PathBuf};

use super::batch::{Batch, Seen};
use super::link::{Link, add_token, patiently};
use super::place::{Place, WAL, clear_side_files, with_folder_lock};
use super::schema::{self, FORMAT};
use super::sql::{Sql, execute, in_file};
use crate::error::{Result, fail};
use crate::value::Values;

pub(crate) struct Writer {
    pub(super) link: Link,
    /// `None` for a draft, which nobody else can see.
    place: Option<Place>,
    name: PathBuf,
    /// Whether the link is in WAL mode. A shipped file is not, until something is stored in it.
    working: bool,
    values: Values,
    seen: Seen,
}

fn attach(place: &Place) -> Result<Link> {
    with_folder_lock(&place.path, || {
        let (logged, still) = (place.side_file(WAL).is_some(), Link::immutable(place)?);
        schema::check_marker(&still)?;
        let permitted = place.path.metadata().is_ok_and(|found| !found.permissions().readonly());
        if !permitted || Link::plain(&place.path)?.is_readonly("main").sql()? {
            fail!(Io, "the file is read-only; grow another one on top of it, or a copy");
        }
        if logged && !still.is_in_wal_mode() {
            // They belong to a file that this one has replaced.
            clear_side_files(&place.path)?;
        }
        let link = Link::attach(place)?;
        schema::check(&*link.unchecked_transaction().sql()?)?;
        link.execute_batch("PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 16384")
            .sql()?;
        if link.is_in_wal_mode() {
            link.pragma_update(None, "synchronous", "NORMAL").sql()?;
        }
        Ok(link)
    })
}

impl Writer {
    /// Joins the users of a catalogue that exists. A working file is brought up to date at once.
    pub(super) fn join(path: &Path, values: &Values) -> Result<Self> {
        let place = Place::find(path)?;
        let link = patiently(&values.arena().budget, path, || attach(&place))?;
        let mut writer = Self::over(link, path, values);
        (writer.place, writer.working) = (Some(place), writer.link.is_in_wal_mode());
        if writer.working && schema::format_of(&writer.link)? < FORMAT {
            writer.write(|_| Ok(()))?;
        }
        Ok(writer)
    }

    pub(super) fn over(link: Link, name: &Path, values: &Values) -> Self {
        let (name, values, seen) = (name.into(), values.clone(), Seen::default());
        Self { link, place: None, name, working: false, values, seen }
    }

    /// Whether nothing has been stored in a file that was shipped.
    pub(crate) fn is_untouched(&self) -> bool {
        !self.working
    }

    /// Runs `fill` in one transaction: all of it is stored, or none. If it stores nothing, no byte
    /// of a shipped file changes.
    pub(crate) fn write<T>(&mut self, fill: impl FnOnce(&mut Batch<'_>) -> Result<T>) -> Result<T> {
        let (mut fill, mut made) = (Some(fill), None);
        let mut fill = |batch: &mut Batch<'_>| {
            fill.take().expect("it is called once")(batch).map(|done| made = Some(done))
        };
        let (budget, name) = (self.values.arena().budget.clone(), self.name.clone());
        let done = patiently(&budget, &name, || self.begin()).and_then(|()| {
            let stored = self.transaction(&mut fill);
            if !matches!(stored, Ok(true)) {
                // SQLite has already rolled back after some failures.
                self.link.execute_batch("ROLLBACK").ok();
            }
            stored
        });
        match done {
            Ok(true) if !self.working => self.start_working(),
            Ok(_) => {}
            Err(_) => self.seen = Seen::default(),
        }
        in_file(&self.name, done).map(|_| made.expect("it has run"))
    }

    fn begin(&mut self) -> Result<()> {
        let Some(place) = &self.place else { return execute(&self.link, "BEGIN", []).map(drop) };
        if self.working && !self.link.is_inherited() {
            place.check_here()?;
            return execute(&self.link, "BEGIN IMMEDIATE", []).map(drop);
        }
        // Between transactions nothing ties a link without a log to the side files of its name.
        with_folder_lock(&place.path, || {
            self.link = attach(place)?;
            self.working = self.link.is_in_wal_mode();
            execute(&self.link, "BEGIN EXCLUSIVE", []).map(drop)
        })
    }

    /// Whether anything was stored.
    fn transaction(&mut self, fill: &mut dyn FnMut(&mut Batch<'_>) -> Result<()>) -> Result<bool> {
        let (link, format) = (&self.link, schema::format_of(&self.link)?);
        if format < FORMAT {
            schema::migrate(link, format)?;
        }
        let changes = link.total_changes();
        let mut batch = Batch::new(link, &self.values, &mut self.seen)?;
        fill(&mut batch)?;
        if link.total_changes() == changes && (format == FORMAT || !self.working) {
            return Ok(false);
        }
        if format < FORMAT {
            batch.renew_ranks_and_texts()?;
        }
        batch.settle()?;
        if let Some(place) = &self.place {
            add_token(link)?;
            place.check_here()?;
        }
        execute(link, "COMMIT", []).map(|_| true)
    }

    /// Changing the mode needs the file alone. If others are in the way, the next write tries again.
    fn start_working(&mut self) {
        if let Some(place) = &self.place {
            with_folder_lock(&place.path, || {
                if place.is_here() && self.link.pragma_update(None, "journal_mode", "WAL").is_ok() {
                    self.working = attach(place).map(|link| self.link = link).is_ok();
                }
            });
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // Closing would do this under the folder's lock, which is meant to be brief.
        if self.working
            && !self.link.is_inherited()
            && self.place.as_ref().is_some_and(Place::is_here)
        {
            self.link.execute_batch("PRAGMA wal_checkpoint(PASSIVE)").ok();
        }
    }
}
