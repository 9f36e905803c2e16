//! Writing and checking what is derived from sightings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, Statement};

use super::sql::{Sql, each_row, execute, select};
use super::tables::{Derived, DerivedRows, TABLES};
use super::{cross, ranks};
use crate::error::Result;
use crate::store::digest::Checksum;
use crate::util::atomic_file::folder_of;
use crate::util::budget::Budget;

/// Where temporary files go: beside the catalogue.
pub(crate) fn scratch_folder(file: &Connection) -> PathBuf {
    folder_of(Path::new(file.path().unwrap_or_default()))
}

/// The other sweeps of the same ruleset.
fn peers(file: &Connection, sweep: i64) -> Result<Vec<i64>> {
    let query = "SELECT o.id FROM sweep w JOIN sweep o USING (ruleset)
        WHERE w.id = ?1 AND o.id <> ?1 ORDER BY o.id";
    Ok(select::<(i64,)>(file, query, [sweep])?.into_iter().map(|row| row.0).collect())
}

/// Inserts rows many at a time, which saves SQLite a third of the work.
struct Inserts<'a> {
    file: &'a Connection,
    /// For each table its statement, and how many parameters are bound.
    statements: [Option<(Statement<'a>, usize)>; TABLES.len()],
}

impl DerivedRows for Inserts<'_> {
    fn row(&mut self, table: Derived, fields: &[ValueRef<'_>]) -> Result<()> {
        let (statement, bound) = match &mut self.statements[table as usize] {
            Some(open) => open,
            none => {
                let row = format!("({})", vec!["?"; fields.len()].join(","));
                let (name, rows) = (TABLES[table as usize].0, [&*row; 32].join(","));
                // The last statement is filled up with rows of nulls, which are ignored.
                let statement = format!("INSERT OR IGNORE INTO {name} VALUES {rows}");
                none.insert((self.file.prepare(&statement).sql()?, 0))
            }
        };
        for &field in fields {
            *bound += 1;
            statement.raw_bind_parameter(*bound, ToSqlOutput::Borrowed(field)).sql()?;
        }
        if *bound == statement.parameter_count() {
            statement.raw_execute().sql()?;
            statement.clear_bindings();
            *bound = 0;
        }
        Ok(())
    }
}

impl Inserts<'_> {
    fn finish(&mut self) -> Result<()> {
        let mut open = self.statements.iter_mut().filter_map(Option::take);
        open.try_for_each(|(mut statement, _)| statement.raw_execute().map(drop).sql())
    }
}

/// Derives afresh all that depends on these sweeps.
pub(crate) fn renew(file: &Connection, sweeps: &BTreeSet<i64>, budget: &Budget) -> Result<()> {
    let (mut rows, folder) =
        (Inserts { file, statements: Default::default() }, scratch_folder(file));
    for &sweep in sweeps {
        budget.progress().stage("ranking", 0);
        for (table, owner) in TABLES.into_iter().chain([("sweep_cross", "tested_on")]) {
            execute(file, &format!("DELETE FROM {table} WHERE {owner} = ?"), [sweep])?;
        }
        ranks::derive(file, sweep, (budget, &folder), &mut rows)?;
    }
    rows.finish()?;
    for &sweep in sweeps {
        let peers = peers(file, sweep)?;
        cross::derive(file, (sweep, &peers), budget, &mut rows)?;
        for &peer in peers.iter().filter(|peer| !sweeps.contains(peer)) {
            cross::derive(file, (peer, &[sweep]), budget, &mut rows)?;
        }
    }
    rows.finish()
}

pub(crate) fn clear(file: &Connection) -> Result<()> {
    TABLES
        .iter()
        .try_for_each(|(table, _)| execute(file, &format!("DELETE FROM {table}"), []).map(drop))
}

/// The sum of the hashes of each table's rows.
#[derive(Default)]
struct Sums([Checksum; TABLES.len()]);

impl DerivedRows for Sums {
    fn row(&mut self, table: Derived, fields: &[ValueRef<'_>]) -> Result<()> {
        self.0[table as usize].add(Checksum::row(fields.iter().copied()), 1);
        Ok(())
    }
}

/// The tables whose rows are not those that the sightings give.
pub(crate) fn wrong_tables(file: &Connection, budget: &Budget) -> Result<Vec<&'static str>> {
    let (mut sums, folder) = (Sums::default(), scratch_folder(file));
    for (sweep,) in select(file, "SELECT id FROM sweep", [])? {
        ranks::derive(file, sweep, (budget, &folder), &mut sums)?;
        cross::derive(file, (sweep, &peers(file, sweep)?), budget, &mut sums)?;
    }
    let mut wrong = Vec::new();
    for ((table, _), mut sum) in TABLES.into_iter().zip(sums.0) {
        each_row(file, &format!("SELECT * FROM {table}"), [], |row| {
            sum.add(Checksum::row((0..).map_while(|at: usize| row.get_ref(at).ok())), -1);
            Ok(())
        })?;
        wrong.extend((sum != Checksum::default()).then_some(table));
    }
    Ok(wrong)
}
