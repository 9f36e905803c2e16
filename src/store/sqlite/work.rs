//! What the results of grown jobs cost, and how often they were needed.

use rusqlite::Connection;

use super::batch::{Batch, RulesetRow};
use super::schema;
use super::sql::{execute, select};
use crate::error::Result;

/// The work behind one result.
pub(crate) struct WorkRow {
    /// A region's shape, or the parts of a sum.
    pub(crate) shape: String,
    /// For a verdict, the player who moves first. It is empty for a value.
    pub(crate) mover: String,
    pub(crate) requests: i64,
    /// The steps that the result took to find, or 0 if it was only looked up.
    pub(crate) cost: i64,
}

/// A ruleset's rows, with the most work first.
pub(crate) fn work(file: &Connection, ruleset: &str, most: u32) -> Result<Vec<WorkRow>> {
    if schema::format_of(file)? < 3 {
        return Ok(Vec::new());
    }
    let query =
        "SELECT shape, mover, requests, cost FROM work JOIN ruleset g ON g.id = work.ruleset
        WHERE g.name = ? ORDER BY 1.0 * requests * cost DESC, shape, mover LIMIT ?";
    let rows = select(file, query, (ruleset, most))?.into_iter();
    Ok(rows
        .map(|(shape, mover, requests, cost)| WorkRow { shape, mover, requests, cost })
        .collect())
}

impl Batch<'_> {
    /// Adds a job's requests to those of a result. One that was only looked up gets no new row,
    /// since its cost is not known.
    pub(crate) fn add_work(&mut self, ruleset: RulesetRow<'_>, row: &WorkRow) -> Result<()> {
        let statement = match row.cost {
            0 => {
                "UPDATE work SET requests = requests + ?4 + ?5 WHERE ruleset = ?1 AND shape = ?2 AND mover = ?3"
            }
            _ => {
                "INSERT INTO work VALUES (?1, ?2, ?3, ?4, ?5)
                ON CONFLICT DO UPDATE SET requests = requests + ?4, cost = max(cost, ?5)"
            }
        };
        self.write_work(statement, ruleset, row)
    }

    /// Takes a row from another file. The larger count stays, so a second merge changes nothing.
    pub(crate) fn merge_work(&mut self, ruleset: RulesetRow<'_>, row: &WorkRow) -> Result<()> {
        let statement = "INSERT INTO work VALUES (?1, ?2, ?3, ?4, ?5)
            ON CONFLICT DO UPDATE SET requests = max(requests, ?4), cost = max(cost, ?5)";
        self.write_work(statement, ruleset, row)
    }

    fn write_work(
        &mut self,
        statement: &str,
        ruleset: RulesetRow<'_>,
        row: &WorkRow,
    ) -> Result<()> {
        let fields = (ruleset.id, &row.shape, &row.mover, row.requests, row.cost);
        execute(self.connection, statement, fields).map(drop)
    }
}
