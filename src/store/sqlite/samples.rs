//! A ruleset's definition and samples as rows.

use rusqlite::Connection;

use super::schema;
use super::sql::{execute, metadata, select};
use crate::error::Result;
use crate::store::identity::{self, RulesetId, Sample};

pub(crate) fn definition(file: &Connection, name: &str) -> Result<Option<String>> {
    metadata(file, &identity::key(name))
}

fn samples(file: &Connection, name: &str) -> Result<Vec<Sample>> {
    if schema::format_of(file)? < 3 {
        return Ok(Vec::new());
    }
    let query = "SELECT squares, position, behaviour FROM rule_sample
        JOIN ruleset g ON g.id = rule_sample.ruleset WHERE g.name = ?";
    let rows = select(file, query, [name])?.into_iter();
    Ok(rows.map(|(size, position, behaviour)| Sample { size, position, behaviour }).collect())
}

/// All that the file says of one of its rulesets.
pub(crate) fn stored_identity(file: &Connection, name: &str) -> Result<RulesetId> {
    let stored = RulesetId::new(name, definition(file, name)?.as_deref());
    *stored.samples.lock() = samples(file, name)?;
    Ok(stored)
}

/// Stores the samples that the file lacks, under the ruleset's row.
pub(super) fn add(file: &Connection, row: i64, ruleset: &RulesetId) -> Result<()> {
    for Sample { size, position, behaviour } in
        ruleset.new_samples(&samples(file, &ruleset.name)?)?
    {
        execute(
            file,
            "INSERT INTO rule_sample VALUES (?, ?, ?, ?)",
            (row, position, size, behaviour),
        )?;
    }
    Ok(())
}
