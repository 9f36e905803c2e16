//! One connection for reading, which never mixes two files or two states of one.
//!
//! A file that nobody is writing is read with no lock and no side file, so that an idle reader is
//! in nobody's way and needs no permission to write. In return, an answer for which it went to the
//! disk counts only once the file is seen to be unchanged.

use std::cell::RefCell;
use std::sync::Arc;

use rusqlite::Connection;

use super::form::Forms;
use super::link::{Link, patiently};
use super::place::{Identity, JOURNAL, Place, Stamp, WAL, moved};
use super::schema;
use super::sql::{Sql, execute, ruleset_id};
use super::title::{self, Title};
use crate::error::{Error, Result, fail};
use crate::platform::budget::Budget;
use crate::value::{Id, Values};

#[derive(Clone, Copy)]
enum Access {
    /// Immutable. In WAL mode a writer may come and leave the file itself unchanged for a while.
    Still { wal_mode: bool },
    /// With SQLite's locks, and with this log if the file is in WAL mode.
    Live { log: Option<Identity> },
}

pub(super) struct Reader {
    link: Link,
    place: Arc<Place>,
    budget: Arc<Budget>,
    access: Access,
    stamp: Option<Stamp>,
    forms: RefCell<Forms>,
    rulesets: RefCell<Vec<(String, i64, Option<String>)>>,
}

impl std::ops::Deref for Reader {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.link
    }
}

impl Reader {
    /// For a `long` read it takes SQLite's locks if it can, so that writers cannot disturb it.
    pub(super) fn open(place: &Arc<Place>, budget: &Arc<Budget>, long: bool) -> Result<Self> {
        patiently(budget, &place.name, || {
            let (stamp, mut link) = (place.stamp(), Link::immutable(place)?);
            schema::check_marker(&link)?;
            let has = |suffix| place.side_file(suffix).is_some();
            let (logged, wal_mode) = (has(WAL), link.is_in_wal_mode());
            // A log beside a file that is not in WAL mode is another file's.
            let in_use = if logged { wal_mode } else { has(JOURNAL) };
            // Side files that we made without the right to write would shut the owner out.
            let may_lock = || !wal_mode || is_writable(place);
            let mut access = Access::Still { wal_mode };
            if in_use || (long && !logged && may_lock()) {
                match Link::attach(place) {
                    Ok(attached) => {
                        attached.pragma_update(None, "query_only", true).sql()?;
                        let log = place.side_file(WAL).map(|log| log.0);
                        (link, access) = (attached, Access::Live { log });
                    }
                    Err(cause) if cause.is_busy() || has(WAL) || has(JOURNAL) => return Err(cause),
                    Err(_) => place.check_here()?,
                }
            }
            let checked = link.unchecked_transaction().sql().and_then(|file| schema::check(&file));
            if matches!(access, Access::Still { .. }) && place.stamp() != stamp {
                return Err(Error::busy());
            }
            let (place, budget, (forms, rulesets)) =
                (place.clone(), budget.clone(), Default::default());
            checked.map(|_| Self { link, place, budget, access, stamp, forms, rulesets })
        })
    }

    /// The game in a row of `value`.
    #[inline]
    pub(super) fn game(&self, values: &Values, row: u32) -> Result<Id> {
        self.forms.borrow_mut().game(self, values, row)
    }

    pub(super) fn ruleset(&self, name: &str) -> Result<Option<i64>> {
        self.with_ruleset(name, |id, _| Ok(id))
    }

    /// The row of these very rules. It is an error if others have their name.
    pub(super) fn titled(&self, title: Title<'_>) -> Result<Option<i64>> {
        self.with_ruleset(title.name, |id, stored| title.check_against(stored).map(|()| id))
    }

    /// What `read` makes of a ruleset's row and definition, which never change.
    pub(super) fn with_ruleset<T>(
        &self,
        name: &str,
        read: impl Fn(i64, Option<&str>) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut known = self.rulesets.borrow_mut();
        if let Some((_, id, definition)) = known.iter().find(|known| known.0 == name) {
            return read(*id, definition.as_deref()).map(Some);
        }
        let Some(id) = ruleset_id(self, name)? else { return Ok(None) };
        read(id, known.push_mut((name.into(), id, title::definition(self, name)?)).2.as_deref())
            .map(Some)
    }

    /// A quick question, which is asked again if the file changes meanwhile. `lasts` says whether
    /// an answer stays right as the file grows.
    pub(super) fn ask<T>(
        &mut self,
        question: &dyn Fn(&Self) -> Result<T>,
        lasts: fn(&T) -> bool,
    ) -> Result<T> {
        let attempt = |reader: &mut Self| {
            reader.leave_the_parent()?;
            let answer = question(reader);
            let live = matches!(reader.access, Access::Live { .. });
            let settled = answer.as_ref().is_ok_and(|answer| live || lasts(answer));
            if (settled & !reader.link.has_read_the_disk()) || reader.is_current(settled)? {
                return answer;
            }
            reader.refresh().and(Err(Error::busy()))
        };
        match attempt(self) {
            Err(cause) if cause.is_busy() => {
                let (budget, place) = (self.budget.clone(), self.place.clone());
                patiently(&budget, &place.name, || attempt(self))
            }
            answer => answer,
        }
    }

    fn leave_the_parent(&mut self) -> Result<()> {
        if matches!(self.access, Access::Live { .. }) && self.link.is_inherited() {
            *self = Self::open(&self.place, &self.budget, false)?;
        }
        Ok(())
    }

    /// Whether what it remembers is still true of the file. Unless the answer is `settled`, rows
    /// that only a new log has count too.
    fn is_current(&self, settled: bool) -> Result<bool> {
        let (place, unchanged) = (&self.place, self.is_unchanged());
        match self.access {
            Access::Still { wal_mode } => Ok(unchanged
                && (settled || !wal_mode || place.side_file(WAL).is_none() || !place.is_here())),
            Access::Live { log } => self
                .check_side_files()
                .map(|()| unchanged && (log.is_some() || place.side_file(JOURNAL).is_some())),
        }
    }

    fn is_unchanged(&self) -> bool {
        self.place.stamp().is_none_or(|stamp| Some(stamp) == self.stamp)
    }

    /// Refuses to go on with side files that the users of another file may take for theirs.
    fn check_side_files(&self) -> Result<()> {
        let (place, Access::Live { log }) = (&self.place, self.access) else { return Ok(()) };
        let shared = || place.path.exists() && place.side_file(WAL).map(|named| named.0) == log;
        if place.is_here() || (log.is_some() && !shared()) { Ok(()) } else { Err(moved()) }
    }

    fn refresh(&mut self) -> Result<()> {
        if let Access::Live { log: Some(_) } = self.access {
            (self.stamp, self.forms, self.rulesets) =
                (self.place.stamp(), Default::default(), Default::default());
            return self.execute_batch("PRAGMA shrink_memory").sql();
        }
        Self::open(&self.place, &self.budget, false).map(|fresh| *self = fresh)
    }

    /// Runs `read` on one state of the file.
    pub(super) fn snapshot<T>(&mut self, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        self.leave_the_parent()?;
        execute(self, "BEGIN", [])?;
        let begun = patiently(&self.budget, &self.place.name, || schema::format_of(self));
        let begun = begun.and_then(|_| self.check_side_files());
        let done = begun.and_then(|()| self.link.within(&self.budget, || read(self)));
        self.execute_batch("ROLLBACK").ok();
        self.check_unchanged().and(done)
    }

    /// For a long read without locks, before it hands on any rows.
    pub(super) fn check_unchanged(&self) -> Result<()> {
        if matches!(self.access, Access::Still { .. }) && !self.is_unchanged() {
            fail!(Io, "the file changed while it was read without locks; try again");
        }
        Ok(())
    }
}

fn is_writable(place: &Place) -> bool {
    Link::plain(&place.path).is_ok_and(|link| link.is_readonly("main") == Ok(false))
}
