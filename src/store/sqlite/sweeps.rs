//! Sweeps as rows: their parameters, the games counted, and what those games met.

use std::collections::BTreeMap;
use std::ops::Range;

use rusqlite::Connection;

use super::batch::{Batch, RulesetRow};
use super::sql::{Sql, damaged, each_row, execute, select};
use crate::error::{Result, fail};
use crate::store::digest::Checksum;
use crate::store::identity::RulesetId;
use crate::store::regions::RegionRow;
use crate::store::shape::PackedShape;
use crate::util::words::quote;

/// Everything that decides a sweep's games, apart from how many there are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SweepPlan {
    pub(crate) name: String,
    pub(crate) ruleset: RulesetId,
    pub(crate) player: String,
    /// Sorted, and separated by spaces.
    pub(crate) boards: String,
    pub(crate) seed: i64,
    pub(crate) reach: u32,
    pub(crate) slip: String,
}

impl SweepPlan {
    /// Refuses to mix this plan's games with those of a stored plan of the same name.
    pub(crate) fn check_against(&self, stored: &Self) -> Result<()> {
        let fields = |plan: &Self| {
            let Self { ruleset, player, boards, slip, .. } = plan.clone();
            [ruleset.name, player, boards, plan.seed.to_string(), plan.reach.to_string(), slip]
        };
        let names = ["ruleset", "player", "boards", "seed", "reach", "slip"];
        for (name, (old, new)) in names.iter().zip(fields(stored).iter().zip(&fields(self))) {
            if old != new {
                let (sweep, old, new) = (quote(&self.name), quote(old), quote(new));
                fail!(
                    Conflict,
                    "the sweep {sweep} has {name} {old}, not {new}; choose another name"
                );
            }
        }
        Ok(())
    }
}

pub(crate) fn plans(connection: &Connection) -> Result<Vec<(i64, SweepPlan)>> {
    let query = "SELECT w.id, w.name, g.name, player, boards, seed, reach, slip, m.value
        FROM sweep w JOIN ruleset g ON g.id = w.ruleset
        LEFT JOIN metadata m ON m.name = 'rules ' || g.name ORDER BY w.id";
    let plan = |(id, name, ruleset, player, boards, seed, reach, slip, definition): (
        _,
        _,
        String,
        _,
        _,
        _,
        _,
        _,
        Option<String>,
    )| {
        let ruleset = RulesetId::new(&ruleset, definition.as_deref());
        (id, SweepPlan { name, ruleset, player, boards, seed, reach, slip })
    };
    Ok(select(connection, query, [])?.into_iter().map(plan).collect())
}

/// A set of game numbers for each board, as sorted ranges that do not touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Games(BTreeMap<String, Vec<Range<u32>>>);

impl Games {
    pub(crate) fn read(connection: &Connection, sweep: i64) -> Result<Self> {
        let query = "SELECT board, start, stop FROM played WHERE sweep = ?";
        let mut games = Self::default();
        for (board, start, stop) in select::<(String, u32, u32)>(connection, query, [sweep])? {
            games.add(&board, start..stop);
        }
        Ok(games)
    }

    pub(crate) fn ranges(&self) -> impl Iterator<Item = (&str, Range<u32>)> {
        self.0.iter().flat_map(|(board, ranges)| ranges.iter().map(move |r| (&**board, r.clone())))
    }

    pub(crate) fn count(&self) -> u64 {
        self.ranges().map(|(_, range)| range.len() as u64).sum()
    }

    pub(crate) fn add(&mut self, board: &str, mut new: Range<u32>) {
        if new.is_empty() {
            return;
        }
        let ranges = self.0.entry(board.into()).or_default();
        for old in std::mem::take(ranges) {
            if old.end < new.start || new.end < old.start {
                ranges.push(old);
            } else {
                new = old.start.min(new.start)..old.end.max(new.end);
            }
        }
        ranges.insert(ranges.partition_point(|old| old.start < new.start), new);
    }

    pub(crate) fn without(&self, other: &Self) -> Self {
        let mut rest = Self::default();
        for (board, mut range) in self.ranges() {
            for cut in other.0.get(board).into_iter().flatten() {
                rest.add(board, range.start..range.end.min(cut.start));
                range.start = range.start.max(cut.end);
            }
            rest.add(board, range);
        }
        rest
    }
}

/// A component as it occurred, with its occurrences in each half of the games.
#[derive(Clone, Debug)]
pub(crate) struct Sighting {
    pub(crate) region: RegionRow,
    pub(crate) image: PackedShape,
    pub(crate) negated: Option<PackedShape>,
    pub(crate) halves: [i64; 2],
    pub(crate) term: Checksum,
}

impl Sighting {
    /// `negated` is the shape that stands for its flips, if it is worth the negative of `region`.
    pub(crate) fn new(
        sweep: &str,
        region: RegionRow,
        (image, negated): (&str, Option<&str>),
        halves: [i64; 2],
    ) -> Self {
        let term = Checksum::sighting(sweep, image, halves);
        Self {
            region,
            image: PackedShape::new(image),
            negated: negated.map(PackedShape::new),
            halves,
            term,
        }
    }
}

/// A sweep's row in the file being written.
#[derive(Clone, Copy)]
pub(crate) struct SweepRow<'a> {
    pub(crate) id: i64,
    name: &'a str,
    pub(crate) ruleset: RulesetRow<'a>,
}

impl Batch<'_> {
    /// Finds or adds a sweep, and says which of its games are counted.
    pub(crate) fn sweep<'p>(&mut self, plan: &'p SweepPlan) -> Result<(SweepRow<'p>, Games)> {
        let ruleset = self.ruleset(&plan.ruleset)?;
        let id = match plans(self.connection)?.into_iter().find(|stored| stored.1.name == plan.name)
        {
            Some((id, stored)) => plan.check_against(&stored).map(|()| id)?,
            None => {
                let SweepPlan { name, player, boards, seed, reach, slip, .. } = plan;
                let row = (name, ruleset.id, player, boards, seed, reach, slip);
                execute(
                    self.connection,
                    "INSERT INTO sweep VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                    row,
                )?;
                self.unranked.insert(self.connection.last_insert_rowid());
                self.connection.last_insert_rowid()
            }
        };
        Ok((SweepRow { id, name: &plan.name, ruleset }, Games::read(self.connection, id)?))
    }

    /// Marks games as counted. None of them may be counted already.
    pub(crate) fn played(&mut self, sweep: SweepRow<'_>, games: &Games) -> Result<()> {
        let mut counted = Games::read(self.connection, sweep.id)?;
        if games.without(&counted) != *games {
            fail!(Conflict, "another program is playing the same games of {}", quote(sweep.name));
        }
        self.unranked.insert(sweep.id);
        games.ranges().for_each(|(board, range)| counted.add(board, range));
        execute(self.connection, "DELETE FROM played WHERE sweep = ?", [sweep.id])?;
        for (board, range) in counted.ranges() {
            let row = (sweep.id, board, range.start, range.end);
            execute(self.connection, "INSERT INTO played VALUES (?, ?, ?, ?)", row)?;
        }
        Ok(())
    }

    pub(crate) fn sightings(&mut self, sweep: SweepRow<'_>, sightings: &[Sighting]) -> Result<()> {
        let statement = "INSERT INTO sighting VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET occurrences = occurrences + excluded.occurrences, first_half = first_half + excluded.first_half";
        let mut insert = self.connection.prepare_cached(statement).sql()?;
        for images in sightings.chunk_by(|a, b| a.region.term == b.region.term) {
            let region = self.region(sweep.ruleset, &images[0].region)?;
            for Sighting { image, negated, halves: [first, second], term, .. } in images {
                let all = first
                    .checked_add(*second)
                    .ok_or_else(|| damaged("a sighting's counts are impossible"))?;
                insert.execute((sweep.id, region, image, negated, all, first)).sql()?;
                self.sum.add(*term, 1);
            }
        }
        Ok(())
    }

    pub(crate) fn positions(
        &mut self,
        sweep: SweepRow<'_>,
        largest: i64,
        count: i64,
    ) -> Result<()> {
        let statement = "INSERT INTO position_tally VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET positions = positions + ?3";
        execute(self.connection, statement, [sweep.id, largest, count])?;
        self.sum.add(Checksum::position(sweep.name, largest), count);
        Ok(())
    }

    /// Uncounts all of a sweep's games. The regions that they met stay.
    pub(crate) fn forget_games(&mut self, sweep: SweepRow<'_>) -> Result<()> {
        self.sum.add(sum_of(self.connection, sweep.id, sweep.name)?, -1);
        for table in ["sighting", "position_tally", "played"] {
            execute(self.connection, &format!("DELETE FROM {table} WHERE sweep = ?"), [sweep.id])?;
        }
        Ok(())
    }
}

/// What a sweep's counts add to the digest.
pub(crate) fn sum_of(connection: &Connection, id: i64, name: &str) -> Result<Checksum> {
    let mut sum = Checksum::default();
    let query = "SELECT image, first_half, occurrences - first_half FROM sighting WHERE sweep = ?";
    each_row(connection, query, [id], |row| {
        let (image, first, second): (PackedShape, i64, i64) = row.try_into().sql()?;
        sum.add(Checksum::sighting(name, &image.text(), [first, second]), 1);
        Ok(())
    })?;
    for (largest, count) in position_tally(connection, id)? {
        sum.add(Checksum::position(name, largest), count);
    }
    Ok(sum)
}

pub(crate) fn position_tally(connection: &Connection, sweep: i64) -> Result<Vec<(i64, i64)>> {
    select(connection, "SELECT largest, positions FROM position_tally WHERE sweep = ?", [sweep])
}
