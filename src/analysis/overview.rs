//! Everything on a catalogue's page, as plain data.

use super::figures::{Thermogram, parts, walls};
use crate::engine::Engine;
use crate::error::Result;
use crate::jobs::settled;
use crate::rules::Layout;
use crate::store::{Catalogue, Report, View};
use crate::util::rows::{Cell, Table};

/// A report's rows, and SQL that gives them.
pub(crate) struct ReportRows {
    pub(crate) table: Table,
    pub(crate) sql: String,
}

/// A shape and its thermograph, where they can be drawn.
pub(crate) type ShapeFigure = (Option<Layout>, Option<Thermogram>);

pub(crate) struct SweepReports {
    pub(crate) name: String,
    pub(crate) frequency: ReportRows,
    pub(crate) size: ReportRows,
    /// The commonest shapes, with a picture and a thermograph where there is one.
    pub(crate) gallery: (ReportRows, Vec<ShapeFigure>),
}

pub(crate) struct Overview {
    pub(crate) name: String,
    pub(crate) info: ReportRows,
    pub(crate) summary: ReportRows,
    pub(crate) sweeps: Vec<SweepReports>,
    pub(crate) cross: ReportRows,
    /// Each ruleset's name, with its census by size and its census by temperature.
    pub(crate) rulesets: Vec<(String, ReportRows, ReportRows)>,
    pub(crate) days: ReportRows,
}

/// A curve of coverage stops at this many entries.
pub(crate) const CURVE: u32 = 10_000;
const GALLERY: u32 = 12;

/// `report` holds the options that all the reports share.
pub(crate) fn overview(
    catalogue: &Catalogue,
    engine: &Engine,
    report: &Report,
) -> Result<Overview> {
    let values = engine.values();
    let exhibit = |view: View, report: Report| {
        let report = settled(engine, catalogue, &report.showing(view))?;
        let table = Table::collect(|sink| catalogue.stream(&report, values, sink))?;
        Ok(ReportRows { table, sql: catalogue.sql(&report)? })
    };
    let mut sweeps = Vec::new();
    for (plan, _) in catalogue.sweeps()? {
        let about = || report.clone().sweep(&plan.name);
        let frequency = exhibit(View::Frequency, about().top(CURVE))?;
        let mut table = frequency.table.clone();
        table.rows.truncate(GALLERY as usize);
        let rules = engine.rules_in(catalogue, &plan.ruleset.name)?;
        let card = |row: usize| {
            let text = |name| table.get(row, name).and_then(Cell::as_str);
            let layout = rules
                .as_ref()
                .zip(text("shape"))
                .and_then(|(rules, shape)| Some(parts(&rules.parse(shape).ok()?).ok()?.0));
            let value =
                text("value").map(|text| walls(values.arena(), values.arena().parse(text)?));
            Ok((layout, value.transpose()?))
        };
        let cards = (0..table.rows.len()).map(card).collect::<Result<_>>()?;
        let sql = catalogue.sql(&about().top(GALLERY).showing(View::Frequency))?;
        let (size, gallery) = (exhibit(View::Size, about())?, (ReportRows { table, sql }, cards));
        sweeps.push(SweepReports { name: plan.name, frequency, size, gallery });
    }
    let ruleset = |name: &str| {
        let about = || report.clone().ruleset(name);
        Ok((name.into(), exhibit(View::Values, about())?, exhibit(View::Temperatures, about())?))
    };
    Ok(Overview {
        name: catalogue.path().file_name().unwrap_or_default().to_string_lossy().into(),
        info: exhibit(View::Info, report.clone())?,
        summary: exhibit(View::Sweeps, report.clone())?,
        sweeps,
        cross: exhibit(View::Cross, report.clone())?,
        rulesets: catalogue.rulesets()?.iter().map(|name| ruleset(name)).collect::<Result<_>>()?,
        days: exhibit(View::Days, report.clone())?,
    })
}
