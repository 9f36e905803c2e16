//! Running statements, with SQLite's errors turned into ours.

use std::path::Path;

use rusqlite::{Connection, ErrorCode, OptionalExtension};

use crate::error::{Error, Result, error};

/// Turns SQLite's errors into ours. A `From` would put rusqlite in the public interface.
pub(crate) trait Sql<T> {
    fn sql(self) -> Result<T>;
}

impl<T> Sql<T> for rusqlite::Result<T> {
    #[inline]
    fn sql(self) -> Result<T> {
        self.map_err(|cause| match cause.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => not_a_catalogue(),
            Some(ErrorCode::DiskFull) => error!(Io, "the disk is full; what was stored is intact"),
            Some(ErrorCode::DatabaseBusy | ErrorCode::FileLockingProtocolFailed) => Error::busy(),
            Some(ErrorCode::OperationInterrupted) => error!(Interrupted, "interrupted"),
            Some(ErrorCode::OutOfMemory) => error!(Memory, "SQLite ran out of memory"),
            Some(ErrorCode::SystemIoFailure) => error!(Io, "{cause}; is the disk full or failing?"),
            Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
                error!(Io, "{cause}")
            }
            _ => damaged(cause),
        })
    }
}

/// The first bytes of a packed catalogue.
pub(crate) const PACK_MAGIC: &[u8; 8] = b"GCatPack";

/// What a file records of its writer.
pub(crate) const PROGRAM: &str = concat!("gamecat ", env!("CARGO_PKG_VERSION"));

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
    error!(Damaged, "the catalogue is damaged ({cause}); `gamecat verify` lists the faults")
}

pub(crate) fn is_packed() -> Error {
    error!(
        Format,
        "this catalogue is packed: it has values alone, and no SQL; `gamecat ship` makes a database of it"
    )
}

pub(crate) fn not_a_catalogue() -> Error {
    error!(Format, "not a gamecat catalogue")
}

/// Names the file in an error that is about the file, unless an inner call has named one.
pub(crate) fn in_file<T>(path: &Path, result: Result<T>) -> Result<T> {
    result.map_err(|cause| cause.in_file(path))
}

pub(crate) fn metadata(connection: &Connection, name: &str) -> Result<Option<String>> {
    let query = "SELECT value FROM metadata WHERE name = ?";
    connection.prepare_cached(query).sql()?.query_row([name], |row| row.get(0)).optional().sql()
}

pub(crate) fn set_metadata(connection: &Connection, name: &str, value: &str) -> Result<()> {
    let statement = "INSERT INTO metadata VALUES (?1, ?2)
        ON CONFLICT DO UPDATE SET value = ?2 WHERE value <> ?2";
    execute(connection, statement, [name, value]).map(drop)
}

pub(crate) fn execute(
    connection: &Connection,
    statement: &str,
    parameters: impl rusqlite::Params,
) -> Result<usize> {
    connection.prepare_cached(statement).sql()?.execute(parameters).sql()
}

/// Passes `visit` each row of a query.
pub(crate) fn each_row(
    connection: &Connection,
    query: &str,
    parameters: impl rusqlite::Params,
    mut visit: impl FnMut(&rusqlite::Row<'_>) -> Result<()>,
) -> Result<()> {
    let mut query = connection.prepare_cached(query).sql()?;
    let mut rows = query.query(parameters).sql()?;
    while let Some(row) = rows.next().sql()? {
        visit(row)?;
    }
    Ok(())
}

/// The rows of a query, as tuples.
pub(crate) fn select<T>(
    connection: &Connection,
    query: &str,
    parameters: impl rusqlite::Params,
) -> Result<Vec<T>>
where
    T: for<'a> TryFrom<&'a rusqlite::Row<'a>, Error = rusqlite::Error>,
{
    let mut rows = Vec::new();
    each_row(connection, query, parameters, |row| {
        T::try_from(row).sql().map(|row| rows.push(row))
    })?;
    Ok(rows)
}

pub(crate) fn ruleset_id(connection: &Connection, name: &str) -> Result<Option<i64>> {
    let mut query = connection.prepare_cached("SELECT id FROM ruleset WHERE name = ?").sql()?;
    query.query_row([name], |row| row.get(0)).optional().sql()
}
