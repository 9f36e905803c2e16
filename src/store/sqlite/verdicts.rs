//! What the solver has proved, as rows.

use rusqlite::Connection;

use super::batch::{Batch, RulesetRow};
use super::sql::{damaged, execute, select};
use super::{samples, schema};
use crate::error::{Result, fail};
use crate::store::digest::Checksum;
use crate::util::words::quote;

#[derive(Clone, Debug)]
pub(crate) struct VerdictRow {
    pub(crate) parts: String,
    pub(crate) left_moves: bool,
    /// Whether the player to move wins.
    pub(crate) wins: bool,
    /// False for a verdict that must be proved again before it is used; see [`was_sound`].
    pub(crate) is_proved: bool,
}

impl VerdictRow {
    pub(crate) fn mover(&self) -> &'static str {
        if self.left_moves { "left" } else { "right" }
    }

    /// What the row adds to the digest.
    pub(crate) fn term(&self, ruleset: &str) -> Checksum {
        let wins = if self.wins { "1" } else { "0" };
        Checksum::of(&["verdict", ruleset, &self.parts, self.mover(), wins].map(str::as_bytes))
    }

    fn checksum(&self, ruleset: &str) -> i32 {
        self.term(ruleset).short() ^ i32::from(!self.is_proved)
    }

    pub(super) fn insert(&self, file: &Connection, ruleset: RulesetRow<'_>) -> Result<()> {
        let (prover, checksum) = (self.is_proved.then_some("gamecat"), self.checksum(ruleset.name));
        let row = (ruleset.id, &self.parts, self.mover(), self.wins, prover, checksum);
        execute(file, "INSERT OR REPLACE INTO verdict VALUES (?, ?, ?, ?, ?, ?)", row).map(drop)
    }
}

/// Whether a format 2 file's verdicts for a ruleset can be trusted. The solver that wrote them
/// could confuse two positions under a rule file with `?`, and in a game coded outside gamecat.
fn was_sound(name: &str, definition: Option<&str>) -> bool {
    let built_in =
        ["domineering", "col", "snort", "node-kayles", "konane", "amazons", "clobber", "cutcake"];
    match definition {
        Some(text) if text.starts_with("name = ") => !text.contains('?'),
        Some("built in") => name.strip_prefix("impartial-").is_none_or(|it| built_in.contains(&it)),
        Some(_) => false,
        None => built_in.contains(&name),
    }
}

/// A ruleset's verdicts, each with whether it matches its checksum.
pub(super) fn unchecked(file: &Connection, ruleset: &str) -> Result<Vec<(VerdictRow, bool)>> {
    read(file, ruleset, None)
}

/// How many verdicts a ruleset has, up to a million.
pub(crate) fn count(file: &Connection, ruleset: &str) -> Result<u64> {
    if schema::format_of(file)? < 2 {
        return Ok(0);
    }
    let query =
        "SELECT count(*) FROM (SELECT 1 FROM verdict JOIN ruleset g ON g.id = verdict.ruleset
        WHERE g.name = ? LIMIT 1000000)";
    Ok(select::<(i64,)>(file, query, [ruleset])?[0].0 as u64)
}

fn read(file: &Connection, ruleset: &str, parts: Option<&str>) -> Result<Vec<(VerdictRow, bool)>> {
    let columns = match schema::format_of(file)? {
        1 => return Ok(Vec::new()),
        2 if was_sound(ruleset, samples::definition(file, ruleset)?.as_deref()) => "1, NULL",
        2 => "0, NULL",
        _ => "prover NOT NULL, checksum",
    };
    let query = format!(
        "SELECT parts, mover = 'left', wins, {columns} FROM verdict
        JOIN ruleset g ON g.id = verdict.ruleset WHERE g.name = ? AND {}",
        if parts.is_some() { "parts = ?" } else { "? IS NULL" }
    );
    let checked = |(parts, left_moves, wins, is_proved, checksum): (_, _, _, _, Option<i32>)| {
        let row = VerdictRow { parts, left_moves, wins, is_proved };
        let is_intact = checksum.is_none_or(|checksum| checksum == row.checksum(ruleset));
        (row, is_intact)
    };
    Ok(select(file, &query, (ruleset, parts))?.into_iter().map(checked).collect())
}

pub(crate) fn verdicts(file: &Connection, ruleset: &str) -> Result<Vec<VerdictRow>> {
    verdicts_on(file, ruleset, None)
}

/// A ruleset's verdicts on one sum, or else on all.
pub(crate) fn verdicts_on(
    file: &Connection,
    ruleset: &str,
    parts: Option<&str>,
) -> Result<Vec<VerdictRow>> {
    let intact = |(row, is_intact): (VerdictRow, bool)| match is_intact {
        true => Ok(row),
        false => {
            Err(damaged(format_args!("the verdict on {} fails its checksum", quote(&row.parts))))
        }
    };
    read(file, ruleset, parts)?.into_iter().map(intact).collect()
}

impl Batch<'_> {
    /// Stores a verdict unless the file has it. A proved verdict replaces one that is not.
    pub(crate) fn verdict(&mut self, ruleset: RulesetRow<'_>, row: &VerdictRow) -> Result<()> {
        let query = "SELECT wins, prover NOT NULL FROM verdict WHERE ruleset = ? AND parts = ? AND mover = ?";
        match select::<(bool, bool)>(self.connection, query, (ruleset.id, &row.parts, row.mover()))?
            [..]
        {
            [] => (),
            [(wins, false)] if row.is_proved => {
                self.sum.add(VerdictRow { wins, ..row.clone() }.term(ruleset.name), -1);
            }
            [(wins, true)] if row.is_proved && wins != row.wins => fail!(
                Conflict,
                "the {} sum {} has two winners; a deep `verify` tells which file is wrong",
                ruleset.name,
                quote(&row.parts)
            ),
            _ => return Ok(()),
        }
        self.sum.add(row.term(ruleset.name), 1);
        row.insert(self.connection, ruleset)
    }
}
