//! Connections to a catalogue's file, with its locks and side files or without them.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use r2d2::ManageConnection;
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, ffi};

use super::file::{DbFile, WAL, with_folder_lock};
use super::sql::{PACK_MAGIC, Sql, execute, metadata, set_metadata};
use crate::error::{ErrorKind, Result, fail};
use crate::util::budget::Budget;
use crate::util::fork;

/// The row of `metadata` with a random token, which every transaction changes.
const TOKEN: &str = "identity";
/// The row with the earlier tokens that the main file may still have, oldest first. A log belongs
/// to a file only if it leads on from the state that the file is in.
const EARLIER: &str = "earlier_identities";
/// Past this many earlier tokens a writer checkpoints, so that the list stays short.
const MAX_EARLIER: usize = 64;

type Watch = Arc<Mutex<Result<Option<Arc<Budget>>>>>;

pub(crate) struct DbConnection {
    connection: ManuallyDrop<Connection>,
    generation: u32,
    /// The file's path, if closing may remove its side files.
    attached: Option<PathBuf>,
    /// The budget that its statements keep to, or the error with which that stopped one.
    watch: Watch,
}

/// A downloaded file's triggers never run, and its views can call nothing that has effects.
fn distrust(connection: &mut Connection) -> rusqlite::Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    // The writer makes every reference itself, and `verify` checks them.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false)?;
    connection.set_prepared_statement_cache_capacity(48);
    // Longer waits are `retry_while_locked`'s.
    connection.busy_timeout(Duration::from_millis(10))
}

impl DbConnection {
    fn open(address: &Path, flags: OpenFlags) -> Result<Self> {
        let manager = SqliteConnectionManager::file(address).with_init(distrust);
        let connection = manager.with_flags(flags | OpenFlags::SQLITE_OPEN_NO_MUTEX).connect();
        let (mut connection, watch) = (connection.sql()?, Arc::new(Mutex::new(Ok(None))));
        let watched: Watch = watch.clone();
        let stop = move || {
            let mut watched = watched.lock();
            if let Ok(Some(budget)) = &*watched
                && let Err(cause) = budget.check()
            {
                *watched = Err(cause);
                return true;
            }
            false
        };
        connection.progress_handler(20_000, Some(stop)).sql()?;
        let connection = ManuallyDrop::new(connection);
        Ok(Self { connection, generation: fork::generation(), attached: None, watch })
    }

    /// An ordinary connection, which touches no lock and no side file before its first statement.
    pub(crate) fn plain(path: &Path) -> Result<Self> {
        // With `./` SQLite cannot take a relative name for a URI or `:memory:`.
        Self::open(&Path::new(".").join(path), OpenFlags::SQLITE_OPEN_READ_WRITE)
    }

    /// A connection that never takes a lock or looks at a side file, and so cannot notice a change.
    pub(crate) fn immutable(place: &DbFile) -> Result<Self> {
        let bytes = place.path.as_os_str().as_encoded_bytes();
        let escaped: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Self::open(format!("file:{escaped}?immutable=1").as_ref(), flags);
        place.check_here().and(connection)
    }

    /// A connection that has joined the file's other users. It refuses the log of another file that
    /// had this name, which SQLite would apply.
    pub(crate) fn attach(place: &DbFile) -> Result<Self> {
        with_folder_lock(&place.path, || {
            let logged = place.side_file(WAL).is_some_and(|(_, length)| length > 0);
            let own = logged.then(|| metadata(&*Self::immutable(place)?, TOKEN));
            let connection = Self::plain(&place.path);
            let mut connection = place.check_here().and(connection)?;
            connection.leave_the_log(true)?;
            let found = metadata(&connection, TOKEN);
            let foreign = match (own, &found) {
                (Some(Ok(Some(own))), Ok(found)) => {
                    let earlier = metadata(&connection, EARLIER)?.unwrap_or_default();
                    found.as_ref() != Some(&own) && earlier.split(' ').all(|token| token != own)
                }
                (Some(Ok(Some(_))), Err(cause)) => cause.kind() == ErrorKind::Damaged,
                _ => false,
            };
            if foreign {
                fail!(
                    Conflict,
                    "the -wal file beside it was left by another file of this name, or by a later \
                     state of this one; \
                     remove it and the -shm file, or put them beside that file"
                );
            }
            // A damaged file is reported by whoever checks its schema next.
            found.or_else(|cause| match cause.kind() {
                ErrorKind::Damaged => Ok(None),
                _ => Err(cause),
            })?;
            place.check_here()?;
            connection.leave_the_log(false)?;
            connection.attached = Some(place.path.clone());
            Ok(connection)
        })
    }

    /// Gives the file a new token.
    pub(crate) fn add_token(&self) -> Result<()> {
        let statement = "INSERT OR REPLACE INTO metadata VALUES (?, lower(hex(randomblob(16))))";
        execute(self, statement, [TOKEN]).map(drop)
    }

    /// Gives the open transaction a new token, and records those that lead to it from the main file.
    pub(crate) fn renew_token(&self, place: &DbFile) -> Result<()> {
        let (earlier, last) =
            (metadata(self, EARLIER)?.unwrap_or_default(), metadata(self, TOKEN)?);
        let mut tokens = Vec::from_iter(earlier.split_whitespace().chain(last.as_deref()));
        // Without a log the main file is written in place, and has no earlier state.
        let main = match self.is_in_wal_mode() {
            true => Self::immutable(place).and_then(|main| metadata(&main, TOKEN)).ok().flatten(),
            false => last.clone(),
        };
        tokens
            .drain(..tokens.iter().position(|token| Some(*token) == main.as_deref()).unwrap_or(0));
        let pages = if tokens.len() > MAX_EARLIER { 1 } else { 16_384 };
        self.pragma_update(None, "wal_autocheckpoint", pages).sql()?;
        set_metadata(self, EARLIER, &tokens.join(" ")).and_then(|()| self.add_token())
    }

    /// Whether closing leaves the side files as they are, and the log out of the file.
    pub(crate) fn leave_the_log(&self, leave: bool) -> Result<()> {
        self.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, leave).map(drop).sql()
    }

    /// Whether the connection was opened before a fork. Its locks are then the parent's.
    pub(crate) fn is_inherited(&self) -> bool {
        self.generation != fork::generation()
    }

    /// The first bytes of the file itself, whatever a log says. Past its end they are zeros.
    pub(crate) fn header(&self) -> [u8; 100] {
        let (mut header, mut file) = ([0; 100], std::ptr::null_mut::<ffi::sqlite3_file>());
        // SAFETY: SQLite gives its own open file, whose `xRead` writes at most the length given.
        unsafe {
            let (asked, answer) = (ffi::SQLITE_FCNTL_FILE_POINTER, (&raw mut file).cast());
            ffi::sqlite3_file_control(self.handle(), c"main".as_ptr(), asked, answer);
            if let Some(read) = file.as_ref().and_then(|file| file.pMethods.as_ref()?.xRead) {
                read(file, header.as_mut_ptr().cast(), 100, 0);
            }
        }
        header
    }

    /// Whether the file is a pack. This reads through SQLite, because closing another descriptor of
    /// a database would drop this process's locks on it.
    pub(crate) fn is_pack(&self) -> bool {
        self.header().starts_with(PACK_MAGIC)
    }

    pub(crate) fn is_in_wal_mode(&self) -> bool {
        self.header()[18] == 2
    }

    /// Whether the connection has read a page from the disk since this was last asked.
    pub(crate) fn has_read_the_disk(&self) -> bool {
        let (mut pages, mut most) = (0, 0);
        // SAFETY: the connection is open, and both numbers are valid for the call to write.
        unsafe {
            let asked = ffi::SQLITE_DBSTATUS_CACHE_MISS;
            ffi::sqlite3_db_status(self.handle(), asked, &mut pages, &mut most, 1);
        }
        pages != 0
    }

    /// Runs `work` with its statements held to the budget.
    pub(crate) fn within<T>(
        &self,
        budget: &Arc<Budget>,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        *self.watch.lock() = Ok(Some(budget.clone()));
        let done = work();
        let stopped = std::mem::replace(&mut *self.watch.lock(), Ok(None));
        done.or_else(|cause| stopped.and(Err(cause)))
    }
}

impl std::ops::Deref for DbConnection {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

impl Drop for DbConnection {
    fn drop(&mut self) {
        // Closing would give up the parent's locks, and might remove its log.
        if self.is_inherited() {
            return;
        }
        // SAFETY: this is the only place where it is taken, and nothing uses `self` afterwards.
        let connection = unsafe { ManuallyDrop::take(&mut self.connection) };
        match &self.attached {
            Some(path) => with_folder_lock(path, || drop(connection)),
            None => drop(connection),
        }
    }
}

/// Tries again for as long as another program has the file locked, and says that it waits.
pub(crate) fn retry_while_locked<T>(
    budget: &Budget,
    name: &Path,
    mut attempt: impl FnMut() -> Result<T>,
) -> Result<T> {
    let (mut began, mut said) = (None, false);
    loop {
        let cause = match attempt() {
            Err(cause) if cause.is_busy() => cause,
            done => return done,
        };
        let waited = began.get_or_insert_with(Instant::now).elapsed();
        // The last rows of a job that has run out of time are still worth a moment.
        if waited > Duration::from_millis(250) {
            if waited > Duration::from_millis(500) && !std::mem::replace(&mut said, true) {
                let news = format!("waiting for another program's lock on {}", name.display());
                budget.progress().note(&news);
            }
            let place = format_args!("{} is locked by another program", name.display());
            budget.check_time().map_err(|cause| cause.at(place))?;
        }
        if waited > budget.lock_timeout().max(Duration::from_millis(300)) {
            return Err(cause);
        }
        std::thread::sleep((waited / 8).min(Duration::from_millis(10)));
    }
}
