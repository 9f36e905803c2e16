//! From catalogues to a pack, and from a pack to a database.

use std::collections::BTreeSet;
use std::path::Path;

use super::regions::each_valued_region;
use crate::engine::{Engine, Ruleset};
use crate::error::Result;
use crate::store::{
    Batch, Catalogue, PackWriter, RegionSorter, RulesetId, Shard, SizeWriter, ValuedRegion, damaged,
};
use crate::util::atomic_file::folder_of;
use crate::util::parallel;

/// Adds a page of regions to a pack. Each gets its serial on the way, if the rules are known.
fn pack_page(page: Vec<ValuedRegion>, rules: Option<&Ruleset>, section: &SizeWriter) -> Result<()> {
    let added = parallel::runs(page.len(), |run| {
        let mut regions = page[run].to_vec();
        for (region, rules) in regions
            .iter_mut()
            .filter(|region| region.serial.is_none())
            .zip(rules.into_iter().cycle())
        {
            region.serial = rules.stored(&region.shape)?.serial();
        }
        section.add(&regions)
    });
    added.map(drop)
}

pub(super) fn pack_sorted(
    sorter: RegionSorter,
    rules: Option<&Ruleset>,
    section: &SizeWriter,
) -> Result<()> {
    sorter.each_page(&mut |page| {
        pack_page(page.iter().map(|region| region.valued()).collect(), rules, section)
    })
}

/// Writes to a new pack the union of the regions of one size in these catalogues.
pub(super) fn pack_size(
    engine: &Engine,
    staging: &mut PackWriter,
    sources: &[&Catalogue],
    (identity, size): (&RulesetId, u32),
    folder: &Path,
) -> Result<()> {
    let (section, progress) = (staging.start(identity, size)?, engine.budget().progress());
    let rules = engine.rules_in(sources[0], &identity.name)?;
    progress.stage(&format!("reading size {size}"), 0);
    if let [only] = sources {
        each_valued_region(engine, only, (&identity.name, size), &mut |page| {
            pack_page(page, rules.as_ref(), &section)
        })?;
    } else {
        let union = RegionSorter::new(&identity.name, size, folder, engine.values());
        sources
            .iter()
            .try_for_each(|source| sort_size(engine, source, (&identity.name, size), &union))?;
        pack_sorted(union, rules.as_ref(), &section)?;
    }
    staging.add(identity, section)
}

fn sort_size(
    engine: &Engine,
    source: &Catalogue,
    size: (&str, u32),
    sorter: &RegionSorter,
) -> Result<()> {
    each_valued_region(engine, source, size, &mut |page| {
        parallel::runs(page.len(), |run| sorter.add(&page[run])).map(drop)
    })
}

/// A pack of the regions up to `reach` that have values in any of these catalogues.
pub(super) fn pack(
    engine: &Engine,
    sources: &[&Catalogue],
    reach: u32,
    out: &Path,
) -> Result<PackWriter> {
    engine.budget().progress().stage("checking digests", 0);
    sources.iter().try_for_each(|source| source.check_digest())?;
    // What only the first has is copied as it stands.
    let stem = sources.first().and_then(|first| first.pack()).filter(|_| reach == u32::MAX);
    let mut staging = PackWriter::new(out, stem, engine.values())?;
    let mut names = Vec::new();
    for name in sources.iter().map(|source| source.rulesets()).collect::<Result<Vec<_>>>()?.concat()
    {
        names.extend((!names.contains(&name)).then_some(name));
    }
    for name in &names {
        let (mut holders, mut identity) = (Vec::new(), None);
        for (at, source) in sources.iter().enumerate() {
            let Some(own) = source.identity(name)? else { continue };
            let mut finished = source.finished(name)?;
            finished.retain(|shard| shard.1 <= reach);
            staging.claim(identity.insert(own), finished)?;
            for table in source.pack().into_iter().flat_map(|pack| pack.bands(name)) {
                staging.copy_bands(identity.as_ref().expect("it was just set"), &table)?;
            }
            holders.extend(source.sizes(name)?.iter().map(|size| (size.0, at)));
        }
        let Some(identity) = &identity else { continue };
        for size in BTreeSet::from_iter(holders.iter().map(|holder| holder.0)).range(..=reach) {
            let own = Vec::from_iter(
                holders.iter().filter(|holder| holder.0 == *size).map(|holder| holder.1),
            );
            if stem.is_none() || own != [0] {
                let own = Vec::from_iter(own.into_iter().map(|at| sources[at]));
                pack_size(engine, &mut staging, &own, (identity, *size), &folder_of(out))?;
            }
        }
    }
    Ok(staging)
}

/// Adds a pack's regions up to `reach` to a database, which is at `out`.
pub(super) fn unpack(
    engine: &Engine,
    source: &Catalogue,
    batch: &mut Batch<'_>,
    reach: u32,
    out: &Path,
) -> Result<()> {
    let (values, progress) = (engine.values(), engine.budget().progress());
    // Damage would otherwise read as a conflict, or as nothing.
    source.check_digest()?;
    for name in &source.rulesets()? {
        let Some(identity) = source.identity(name)? else { continue };
        let target = batch.ruleset(&identity)?;
        if source.pack().is_some_and(|pack| pack.bands(name).next().is_some()) {
            progress.note(&format!(
                "a database holds no tables of bands, so keep {}",
                source.path().display()
            ));
        }
        for (size, regions) in source.sizes(name)?.into_iter().filter(|size| size.0 <= reach) {
            progress.stage(&format!("unpacking size {size}"), regions);
            let sorter = RegionSorter::new(name, size, &folder_of(out), values);
            sort_size(engine, source, (name, size), &sorter)?;
            sorter.each_page(&mut |page| {
                progress.advance(page.len() as u64);
                let rows = parallel::map(&page, |region| region.to_row(values, name, size))?;
                rows.iter().try_for_each(|row| batch.region(target, row).map(drop))
            })?;
        }
        for (scope, size, index, count) in
            source.finished(name)?.into_iter().filter(|shard| shard.1 <= reach)
        {
            batch.finish(target, &scope, size, Shard::new(index, count).map_err(damaged)?)?;
        }
    }
    Ok(())
}
