//! What one sweep's commonest shapes cover of another's components.

use rusqlite::Connection;
use rusqlite::types::ValueRef::Integer;
use rustc_hash::FxHashMap;

use super::sql::{Sql, select};
use super::tables::{Derived, DerivedRows};
use crate::error::Result;
use crate::store::shape::PackedShape;
use crate::store::symmetry::Symmetry;
use crate::util::budget::Budget;

/// A running total is stored at multiples of this rank, and `cross_coverage` adds the rest.
const STRIDE: i64 = 32;

/// A sighting, by a tested sweep, of a region that the other met too.
struct Shared {
    tested: usize,
    image: PackedShape,
    negated: bool,
    occurrences: i64,
}

fn shared(
    file: &Connection,
    (built, tested): (i64, &[i64]),
    budget: &Budget,
) -> Result<FxHashMap<i64, Vec<Shared>>> {
    let length = |sweep| {
        let query = "SELECT coalesce(max(rank), 0) FROM sweep_order WHERE sweep = ?";
        select::<(i64,)>(file, query, [sweep]).map(|rows| rows[0].0)
    };
    let mut shared = FxHashMap::<i64, Vec<Shared>>::default();
    for (at, &sweep) in tested.iter().enumerate() {
        // The shorter sweep is read, and the longer one looked into.
        let query = if length(sweep)? <= length(built)? {
            "SELECT region, image, negated NOT NULL, occurrences FROM sighting s WHERE sweep = ?2
                AND EXISTS (SELECT 1 FROM sighting WHERE sweep = ?1 AND region = s.region)"
        } else {
            "SELECT region, image, negated NOT NULL, occurrences FROM sighting WHERE sweep = ?2
                AND region IN (SELECT region FROM sighting WHERE sweep = ?1)"
        };
        super::sql::each_row(file, query, [built, sweep], |row| {
            let (region, image, negated, occurrences) = row.try_into().sql()?;
            let sightings = shared.entry(region).or_insert_with(|| Vec::with_capacity(1));
            sightings.push(Shared { tested: at, image, negated, occurrences });
            budget.step()
        })?;
    }
    Ok(shared)
}

/// Gives `rows` the running totals of the stored orders of `built` against each of `tested`.
pub(crate) fn derive(
    file: &Connection,
    (built, tested): (i64, &[i64]),
    budget: &Budget,
    rows: &mut dyn DerivedRows,
) -> Result<()> {
    let shared = shared(file, (built, tested), budget)?;
    if shared.is_empty() {
        return Ok(());
    }
    // For each tested sweep and symmetry: the total, and what it was when last stored.
    let mut totals = vec![[(0i64, 0); 3]; tested.len()];
    let query = "SELECT rank, translation_region, flips_region, full_region, image, negated
        FROM sweep_order WHERE sweep = ? ORDER BY rank";
    super::sql::each_row(file, query, [built], |row| {
        budget.step()?;
        for symmetry in [0, 1, 2] {
            let region: Option<i64> = row.get(1 + symmetry).sql()?;
            for sighting in region.and_then(|region| shared.get(&region)).into_iter().flatten() {
                let same = match symmetry {
                    0 => row.get_ref(4).sql()? == sighting.image.field(),
                    1 => row.get::<_, bool>(5).sql()? == sighting.negated,
                    _ => true,
                };
                let total = &mut totals[sighting.tested][symmetry].0;
                *total = total.saturating_add(if same { sighting.occurrences } else { 0 });
            }
        }
        let rank: i64 = row.get(0).sql()?;
        for (&sweep, totals) in tested.iter().zip(&mut totals).take_while(|_| rank % STRIDE == 0) {
            for (symmetry, (total, stored)) in Symmetry::ALL.into_iter().zip(totals) {
                if std::mem::replace(stored, *total) != *total {
                    let [built, sweep, rank, total] = [built, sweep, rank, *total].map(Integer);
                    rows.row(Derived::Cross, &[built, sweep, symmetry.name().into(), rank, total])?;
                }
            }
        }
        Ok(())
    })
}
