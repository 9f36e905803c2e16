//! Complete tables of bands, in packs.

use std::path::Path;

use super::merge::pack_at;
use crate::engine::{Engine, Ruleset};
use crate::error::{Result, fail};
use crate::games::domineering::band_table::{BandTable, BoxIndex};
use crate::store::{PackWriter, PackedBands, put_in_place};
use crate::util::atomic_file::WriteLock;
use crate::util::parallel;

/// Refuses a box whose table gamecat cannot use, or cannot build within the memory limit.
pub fn check_bands(
    engine: &Engine,
    rules: &Ruleset,
    (rows, columns): (usize, usize),
) -> Result<()> {
    if !rules.is(&Ruleset::default()) {
        fail!(Input see "bands", "tables of bands are for domineering, and not for {}", rules.name());
    }
    let [rows, columns] = [rows, columns].map(|side| side.min(64) as u32);
    let (bytes, budget) = (BoxIndex::count(rows, columns).saturating_mul(4), engine.budget());
    let size = format!("the table of {rows}x{columns} needs {} MB or more", bytes >> 20);
    if !BoxIndex::takes(rows, columns) {
        fail!(
            Limit,
            "{size}; a box has 2 to 6 rows, at most 36 squares, and with 3 rows at most 11 columns"
        );
    }
    if bytes.saturating_add(budget.memory_held()) > budget.max_memory() {
        fail!(Memory see "max_memory", "{size}, and the memory limit is {} MB", budget.max_memory() >> 20);
    }
    Ok(())
}

fn build(engine: &Engine, rows: u32, columns: u32) -> Result<BandTable> {
    let budget = engine.budget();
    budget.progress().stage(&format!("bands of {rows}x{columns}"), BoxIndex::count(rows, columns));
    budget.watch(|| BandTable::build(rows, columns, Some(budget.progress())))
}

/// Adds to a pack the thermograph of every subset of a box of so many rows and columns, for the
/// solver's bounds. The pack is made if there is none.
pub fn enumerate_bands(
    engine: &Engine,
    out: impl AsRef<Path>,
    rules: &Ruleset,
    size: (usize, usize),
) -> Result<()> {
    check_bands(engine, rules, size)?;
    let (out, rows, columns) = (out.as_ref(), size.0 as u32, size.1 as u32);
    let (_alone, own) = (WriteLock::take(out, engine.budget())?, pack_at(engine, out)?);
    let mut pack = PackWriter::new(out, own.as_ref().and_then(|own| own.pack()), engine.values())?;
    if pack.has_bands(rules.name(), (rows, columns)) {
        return Ok(());
    }
    let table = build(engine, rows, columns)?;
    engine.budget().progress().stage("writing the table", 0);
    let (thermographs, entries) = table.numbered();
    pack.add_bands(rules.identity(), (rows, columns), &thermographs, entries)?;
    pack.seal(&[], |staging, file| put_in_place(staging, file, out, true)).map(drop)
}

/// What is wrong with a stored table, which is computed again to find out.
pub(super) fn fault(
    engine: &Engine,
    rules: &Ruleset,
    stored: &PackedBands,
) -> Result<Option<String>> {
    let (rows, columns) = (stored.layout.rows, stored.layout.columns);
    check_bands(engine, rules, (rows as usize, columns as usize))?;
    let (table, count) = (build(engine, rows, columns)?, BoxIndex::count(rows, columns));
    let agrees = |run: std::ops::Range<usize>| {
        run.into_iter().try_fold(true, |all, at| {
            engine.budget().step()?;
            Ok(all && stored.get(at as u64)? == table.at(at).to_bytes())
        })
    };
    let is_right =
        stored.layout.entries == count && !parallel::runs(count as usize, agrees)?.contains(&false);
    Ok((!is_right).then(|| format!("its table of {rows}x{columns} has wrong thermographs")))
}
