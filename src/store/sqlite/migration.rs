//! Bringing a database of an older format up to date, inside the writer's transaction.

use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;

use super::batch::RulesetRow;
use super::schema::{self, FORMAT};
use super::sql::{Sql, select};
use super::{integrity, verdicts};
use crate::error::{Result, fail};
use crate::store::digest::Checksum;
use crate::store::shape::PackedShape;

/// Sets the old tables aside, makes the new schema, and copies the rows across. The owner's own
/// tables, views, indexes and triggers stay. The caller derives whatever else is new.
pub(super) fn migrate(file: &Connection, from: usize) -> Result<()> {
    let is_in = |format, name: &str| {
        schema::expected(format).iter().any(|object| object.0.eq_ignore_ascii_case(name))
    };
    let mut own = schema::objects(file)?;
    own.retain(|object| !is_in(from, &object.0));
    if let Some((name, _)) = own.iter().find(|object| is_in(FORMAT, &object.0)) {
        fail!(Conflict, "format {FORMAT} needs the name {name}; rename your own {name} first");
    }
    // Damaged rows must not be given checksums that match.
    integrity::check_rows(file)?;
    let mut proved = Vec::new();
    for (id, name) in select::<(i64, String)>(file, "SELECT id, name FROM ruleset", [])? {
        proved.push((id, verdicts::verdicts(file, &name)?, name));
    }
    let tables = set_aside(file, from)?;
    schema::create(file)?;
    for table in tables.iter().filter(|table| !matches!(**table, "region" | "verdict")) {
        let columns = "SELECT group_concat(name) FROM pragma_table_info('gamecat_old_' || ?)";
        let (columns,) = select::<(String,)>(file, columns, [table])?.remove(0);
        let copy = format!("INSERT INTO {table} ({columns}) SELECT * FROM gamecat_old_{table}");
        file.execute_batch(&copy).sql()?;
    }
    copy_regions(file)?;
    for (id, rows, name) in &proved {
        rows.iter().try_for_each(|row| row.insert(file, RulesetRow { id: *id, name }))?;
    }
    for table in tables {
        file.execute_batch(&format!("DROP TABLE gamecat_old_{table}")).sql()?;
    }
    // The owner's indexes and triggers on gamecat's tables went with those tables.
    let left = schema::objects(file)?;
    own.retain(|object| left.iter().all(|other| other.0 != object.0));
    own.iter().try_for_each(|(_, statement)| file.execute_batch(statement).sql())
}

/// Drops the views and indexes of a format, renames its tables, and returns their names.
fn set_aside(file: &Connection, format: usize) -> Result<Vec<&'static str>> {
    // With this, renaming a table leaves alone the owner's views and references that name it.
    file.pragma_update(None, "legacy_alter_table", true).sql()?;
    let mut tables = Vec::new();
    for (name, statement) in schema::expected(format) {
        let change = match statement.split(' ').nth(1) {
            Some("TABLE") => {
                format!("ALTER TABLE {0} RENAME TO gamecat_old_{0}", tables.push_mut(&**name))
            }
            kind => format!("DROP {} {name}", kind.unwrap_or_default()),
        };
        file.execute_batch(&change).sql()?;
    }
    file.pragma_update(None, "legacy_alter_table", false).sql().map(|()| tables)
}

fn copy_regions(file: &Connection) -> Result<()> {
    let checksum = |row: &mut rusqlite::functions::Context<'_>| {
        let (name, shape, key): (String, PackedShape, Option<[u8; 32]>) =
            (row.get(0)?, row.get(1)?, row.get(2)?);
        Ok(Checksum::region(&name, &shape.text(), key.as_ref()).short())
    };
    file.create_scalar_function("checksum", 3, FunctionFlags::SQLITE_DIRECTONLY, checksum).sql()?;
    let copy = "INSERT INTO region SELECT r.*, checksum(g.name, r.shape, v.key)
        FROM gamecat_old_region r CROSS JOIN ruleset g ON g.id = r.ruleset
        LEFT JOIN value v ON v.id = r.value";
    file.execute_batch(copy).sql()
}
