//! One connection for reading, which never mixes two files or two states of one.
//!
//! A file that nobody is writing is read with no lock and no side file, so that an idle reader is
//! in nobody's way and needs no permission to write. In return, an answer for which it went to the
//! disk counts only once the file is seen to be unchanged.

use std::cell::RefCell;
use std::sync::Arc;

use rusqlite::Connection;

use super::connection::{DbConnection, retry_while_locked};
use super::file::{DbFile, Identity, JOURNAL, Stamp, WAL, moved};
use super::schema;
use super::sql::{Sql, damaged, each_row, execute, ruleset_id, select};
use super::{integrity, samples};
use crate::error::{Error, Result, fail};
use crate::store::digest::{Checksum, first_key, last_key};
use crate::store::form::Forms;
use crate::store::identity::RulesetId;
use crate::store::regions::StoredRegion;
use crate::store::shape::PackedShape;
use crate::util::budget::Budget;
use crate::util::words::quote;
use crate::value::{Id, Values};
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
enum Access {
    /// Immutable. In WAL mode a writer may come and leave the file itself unchanged for a while.
    Still { wal_mode: bool },
    /// The reader uses SQLite's locks, and this log if the file is in WAL mode.
    Live { log: Option<Identity> },
}

pub(crate) struct Reader {
    connection: DbConnection,
    place: Arc<DbFile>,
    budget: Arc<Budget>,
    access: Access,
    stamp: Option<Stamp>,
    /// Whether the file's rows have checksums, which formats 1 and 2 lack.
    has_checksums: bool,
    forms: RefCell<Forms>,
    rulesets: RefCell<Vec<(String, i64, Option<String>)>>,
}

impl std::ops::Deref for Reader {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

impl Reader {
    /// Opens a reader. For a `long` read it takes SQLite's locks if it can, so that writers cannot
    /// disturb it.
    pub(crate) fn open(place: &Arc<DbFile>, budget: &Arc<Budget>, long: bool) -> Result<Self> {
        retry_while_locked(budget, &place.name, || {
            let (stamp, mut connection) = (place.stamp(), DbConnection::immutable(place)?);
            schema::check_marker(&connection)?;
            let has = |suffix| place.side_file(suffix).is_some();
            let (logged, wal_mode) = (has(WAL), connection.is_in_wal_mode());
            // A log beside a file that is not in WAL mode is another file's.
            let in_use = if logged { wal_mode } else { has(JOURNAL) };
            // Side files that we made without the right to write would shut the owner out.
            let may_lock = || !wal_mode || is_writable(place);
            let mut access = Access::Still { wal_mode };
            if in_use || (long && !logged && may_lock()) {
                match DbConnection::attach(place) {
                    Ok(attached) => {
                        attached.pragma_update(None, "query_only", true).sql()?;
                        let log = place.side_file(WAL).map(|log| log.0);
                        (connection, access) = (attached, Access::Live { log });
                    }
                    Err(cause) if cause.is_busy() || has(WAL) || has(JOURNAL) => return Err(cause),
                    Err(_) => place.check_here()?,
                }
            }
            let checked =
                connection.unchecked_transaction().sql().and_then(|file| schema::check(&file));
            if matches!(access, Access::Still { .. }) && place.stamp() != stamp {
                return Err(Error::busy());
            }
            let (place, budget, (forms, rulesets)) =
                (place.clone(), budget.clone(), Default::default());
            let has_checksums = checked? >= 3;
            Ok(Self { connection, place, budget, access, stamp, has_checksums, forms, rulesets })
        })
    }

    /// The game in a row of `value`.
    #[inline]
    pub(crate) fn game(&self, values: &Values, row: u32) -> Result<Id> {
        self.forms.borrow_mut().game(self, values, row)
    }

    /// What a query of `region` selects for [`region_value`](Self::region_value).
    pub(crate) fn checksum_column(&self) -> &'static str {
        if self.has_checksums { "checksum" } else { "NULL" }
    }

    /// The game in a region's row of `value`, once the region's checksum shows that it belongs there.
    pub(crate) fn region_value(
        &self,
        values: &Values,
        (ruleset, shape): (&str, &str),
        (row, checksum): (Option<u32>, Option<i32>),
    ) -> Result<Option<Id>> {
        let g = row.map(|row| self.game(values, row)).transpose()?;
        let key = g.map(|g| values.arena().key(g)).transpose()?;
        if checksum.is_some_and(|it| it != Checksum::region(ruleset, shape, key.as_ref()).short()) {
            return Err(damaged(format_args!("the region {} fails its checksum", quote(shape))));
        }
        Ok(g)
    }

    /// The value of the region under a key, checked against its checksum.
    pub(crate) fn value_at(
        &self,
        values: &Values,
        region: (&str, &str),
        key: i64,
    ) -> Result<Option<Id>> {
        let query = match self.has_checksums {
            true => "SELECT value, checksum FROM region WHERE key = ?",
            false => "SELECT value, NULL FROM region WHERE key = ?",
        };
        select(self, query, [key])?
            .pop()
            .map_or(Ok(None), |row| self.region_value(values, region, row))
    }

    /// Checks what a single row cannot show. Without checksums, that is every row.
    pub(crate) fn check(&self, every_row: bool) -> Result<()> {
        if every_row || !self.has_checksums {
            integrity::check_rows(self)?;
        }
        integrity::check_claims(self)
    }

    pub(crate) fn rulesets(&self) -> Result<Vec<String>> {
        let rows = select::<(String,)>(self, "SELECT name FROM ruleset ORDER BY id", [])?;
        Ok(rows.into_iter().map(|row| row.0).collect())
    }

    /// Passes `visit` one ruleset's regions of these sizes in key order, a page at a time.
    pub(crate) fn each_page(
        &self,
        values: &Values,
        ruleset: &str,
        sizes: RangeInclusive<usize>,
        visit: &mut dyn FnMut(Vec<StoredRegion>) -> Result<()>,
    ) -> Result<()> {
        /// A page bounds memory, and is enough to share among threads.
        const PAGE: usize = 16_384;
        let query = format!(
            "SELECT key, shape, squares, images, paired, value, {} FROM region
            WHERE key BETWEEN ? AND ? AND ruleset = ?",
            self.checksum_column()
        );
        let range = (first_key(*sizes.start()), last_key(*sizes.end()), self.ruleset(ruleset)?);
        let mut visit = |page| self.check_unchanged().and_then(|()| visit(page));
        let mut page = Vec::new();
        each_row(self, &query, range, |row| {
            let (key, shape, squares, images, paired, row, checksum): (
                _,
                PackedShape,
                u32,
                _,
                _,
                _,
                _,
            ) = row.try_into().sql()?;
            // The largest sizes share one range of keys.
            if sizes.contains(&(squares as usize)) {
                let shape = shape.text();
                let value = self.region_value(values, (ruleset, &shape), (row, checksum))?;
                page.push(StoredRegion { key, shape, squares, orbit: (images, paired), value });
            }
            if page.len() == PAGE {
                values.arena().budget.check()?;
                visit(std::mem::take(&mut page))?;
            }
            Ok(())
        })?;
        visit(page)
    }

    pub(crate) fn ruleset(&self, name: &str) -> Result<Option<i64>> {
        self.with_ruleset(name, |id, _| Ok(id))
    }

    /// The row of these very rules. It is an error if others have their name.
    pub(crate) fn ruleset_row(&self, identity: &RulesetId) -> Result<Option<i64>> {
        self.with_ruleset(&identity.name, |id, stored| identity.check_against(stored).map(|()| id))
    }

    /// What `read` makes of a ruleset's row and definition, which never change.
    pub(crate) fn with_ruleset<T>(
        &self,
        name: &str,
        read: impl Fn(i64, Option<&str>) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut known = self.rulesets.borrow_mut();
        if let Some((_, id, definition)) = known.iter().find(|known| known.0 == name) {
            return read(*id, definition.as_deref()).map(Some);
        }
        let Some(id) = ruleset_id(self, name)? else { return Ok(None) };
        read(id, known.push_mut((name.into(), id, samples::definition(self, name)?)).2.as_deref())
            .map(Some)
    }

    /// A quick question, which is asked again if the file changes meanwhile. `lasts` says whether
    /// an answer stays right as the file grows.
    pub(crate) fn ask<T>(
        &mut self,
        question: &dyn Fn(&Self) -> Result<T>,
        lasts: fn(&T) -> bool,
    ) -> Result<T> {
        let attempt = |reader: &mut Self| {
            reader.leave_the_parent()?;
            let answer = question(reader);
            let live = matches!(reader.access, Access::Live { .. });
            let settled = answer.as_ref().is_ok_and(|answer| live || lasts(answer));
            if (settled & !reader.connection.has_read_the_disk()) || reader.is_current(settled)? {
                return answer;
            }
            reader.refresh().and(Err(Error::busy()))
        };
        match attempt(self) {
            Err(cause) if cause.is_busy() => {
                let (budget, place) = (self.budget.clone(), self.place.clone());
                retry_while_locked(&budget, &place.name, || attempt(self))
            }
            answer => answer,
        }
    }

    fn leave_the_parent(&mut self) -> Result<()> {
        if matches!(self.access, Access::Live { .. }) && self.connection.is_inherited() {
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
    pub(crate) fn snapshot<T>(&mut self, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        self.leave_the_parent()?;
        execute(self, "BEGIN", [])?;
        let begun = retry_while_locked(&self.budget, &self.place.name, || schema::format_of(self));
        let begun = begun.and_then(|_| self.check_side_files());
        let done = begun.and_then(|()| self.connection.within(&self.budget, || read(self)));
        self.execute_batch("ROLLBACK").ok();
        self.check_unchanged().and(done)
    }

    /// Fails if the file has changed. A long read without locks calls this before it hands on any
    /// rows.
    pub(crate) fn check_unchanged(&self) -> Result<()> {
        if matches!(self.access, Access::Still { .. }) && !self.is_unchanged() {
            fail!(Io, "the file changed while it was read without locks; try again");
        }
        Ok(())
    }
}

fn is_writable(place: &DbFile) -> bool {
    DbConnection::plain(&place.path)
        .is_ok_and(|connection| connection.is_readonly("main") == Ok(false))
}
