//! What the explorer shows of the catalogues. A question names one by its number, never its path.

use gamecat::jobs;
use gamecat::jobs::Filter;
use gamecat::render::Picture;
use gamecat::store::Report;
use gamecat::util::Table;
use gamecat::{Catalogue, Engine, Position, Result};
use serde_json::Value as Json;

use super::super::cells::bad_input;
use super::super::options::dyadic;
use super::board::outline;
use super::query::{Query, object, objects};

const PAGE: usize = 24;
/// The deepest page of a frequency order.
const MAX_RANK: usize = 100_000;

pub(super) fn file<'a>(engine: &'a Engine, query: &Query) -> Result<&'a Catalogue> {
    let found = engine.catalogues().get(query.parsed("file")?.unwrap_or(0));
    found.ok_or_else(|| {
        bad_input("there is no such catalogue; they are given when the explorer starts")
    })
}

fn rows(engine: &Engine, catalogue: &Catalogue, report: &Report) -> Result<Vec<Json>> {
    let mut table = Table::default();
    jobs::report(engine, catalogue, report, &mut table).map(|()| objects(&table))
}

fn name(catalogue: &Catalogue) -> Json {
    catalogue.path().file_name().unwrap_or_default().to_string_lossy().into()
}

fn sweeps(engine: &Engine, catalogue: &Catalogue) -> Result<Vec<Json>> {
    if catalogue.is_packed() {
        Ok(Vec::new())
    } else {
        rows(engine, catalogue, &Report::new("sweeps")?)
    }
}

pub(super) fn contents(engine: &Engine, catalogue: &Catalogue) -> Result<Json> {
    Ok(object([
        ("name", name(catalogue)),
        ("info", rows(engine, catalogue, &Report::new("info")?)?.pop().into()),
        ("rulesets", catalogue.rulesets()?.into()),
        ("sweeps", sweeps(engine, catalogue)?.into()),
    ]))
}

/// A small picture of a shape, if its game is known and has any.
fn thumbnail(engine: &Engine, ruleset: &str, shape: &str) -> Json {
    let position = engine
        .rules(ruleset)
        .and_then(|rules| rules.parse(shape))
        .ok()
        .filter(|position| position.size() <= 100);
    position
        .and_then(|position| Picture::components(&position).ok())
        .map(|picture| picture.inline_svg())
        .into()
}

pub(super) fn gallery(engine: &Engine, query: &Query) -> Result<Json> {
    let (catalogue, mut filter) = (file(engine, query)?, Filter::default());
    let ruleset = jobs::ruleset_in(engine, catalogue, query.get("ruleset"))?;
    (filter.ruleset, filter.class) = (Some(ruleset.clone()), query.parsed("class")?);
    (filter.min_size, filter.max_size) = (query.parsed("size")?, query.parsed("size")?);
    filter.value = query.get("value").map(|text| engine.value_of(text)).transpose()?;
    filter.temperature = query.get("temperature").map(dyadic).transpose()?;
    filter.limit = Some(query.parsed("limit")?.unwrap_or(PAGE).clamp(1, PAGE));
    let (page, mut regions) =
        (jobs::browse(engine, catalogue, &filter, query.parsed("from")?.unwrap_or(0))?, Vec::new());
    for region in &page.regions {
        let json = regions
            .push_mut(outline(engine, region.value.expect("only regions with values match"))?);
        (json["shape"], json["squares"]) = (region.shape.clone().into(), region.size.into());
        json["picture"] = thumbnail(engine, &ruleset, &region.shape);
    }
    // A script would round a number this large.
    let next = page.next.map(|next| next.to_string());
    Ok(object([
        ("ruleset", ruleset.into()),
        ("regions", regions.into()),
        ("next", next.into()),
        ("sql", page.sql.into()),
    ]))
}

/// A page of a sweep's frequency order, and its curves.
pub(super) fn sweep(engine: &Engine, query: &Query) -> Result<Json> {
    let (catalogue, name) = (file(engine, query)?, query.needed("sweep")?);
    let from = query.parsed::<usize>("from")?.unwrap_or(0).min(MAX_RANK);
    let (order, sizes) = (
        Report::new("frequency")?.sweep(name).top((from + PAGE) as u32),
        Report::new("size")?.sweep(name),
    );
    let mut regions = rows(engine, catalogue, &order)?;
    regions.drain(..from.min(regions.len()));
    let summary = sweeps(engine, catalogue)?
        .into_iter()
        .find(|sweep| sweep["name"] == name)
        .unwrap_or_default();
    let text = |json: &Json| json.as_str().unwrap_or_default().to_string();
    for region in &mut regions {
        region["picture"] = thumbnail(engine, &text(&summary["ruleset"]), &text(&region["shape"]));
    }
    let next = from + PAGE;
    let next = (next < MAX_RANK && summary["shapes"].as_u64() > Some(next as u64))
        .then(|| next.to_string());
    Ok(object([
        ("ruleset", summary["ruleset"].clone()),
        ("regions", regions.into()),
        ("next", next.into()),
        ("coverage", Picture::coverage(engine, catalogue, name)?.inline_svg().into()),
        (
            "sql",
            format!(
                "{};\n\n{}",
                jobs::sql(engine, catalogue, &order)?,
                jobs::sql(engine, catalogue, &sizes)?
            )
            .into(),
        ),
    ]))
}

/// A region's rank in every sweep of its game.
pub(super) fn ranks(engine: &Engine, position: &Position) -> Result<Json> {
    let ([region], mut ranks) = (&position.components()?[..], Vec::new()) else {
        return Err(bad_input("only a single region has a rank"));
    };
    for (catalogue, file) in engine.catalogues().iter().zip(0..) {
        let mut table = Table::default();
        jobs::ranks(engine, catalogue, region, &mut table)?;
        for mut row in objects(&table) {
            row["file"] = file.into();
            ranks.push(row);
        }
    }
    Ok(ranks.into())
}
