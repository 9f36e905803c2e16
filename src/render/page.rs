//! A catalogue as one web page, with no script and nothing to fetch.

use super::figures::{chart, position, thermograph};
use super::scene::{Label, Point, Scene};
use crate::analysis::overview::{Overview, ReportRows, SweepReports, overview};
use crate::engine::Engine;
use crate::error::Result;
use crate::store::{Catalogue, Report};
use crate::util::rows::{Cell, Table};
use crate::value::Dyadic;

/// Even if some text did escape, the browser would run and fetch nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// Everything that comes from the file passes through here, or through the SVG writer.
fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;")
}

fn shown(cell: &Cell) -> String {
    match cell {
        Cell::Exact(text) => escape(&Label::value(text).plain()),
        _ => escape(&cell.to_string()),
    }
}

fn heading(column: &str) -> String {
    escape(&column.replace('_', " "))
}

fn figure(class: &str, caption: &str, body: &str, sources: &[&ReportRows]) -> String {
    let sql: Vec<String> = sources.iter().map(|source| escape(&source.sql) + ";").collect();
    format!(
        "<figure class=\"{class}\"><figcaption>{caption}</figcaption>\n{body}\
         <details><summary>SQL</summary><pre>{}</pre></details></figure>\n",
        sql.join("\n\n")
    )
}

fn grid(header: impl Iterator<Item = String>, rows: impl Iterator<Item = String>) -> String {
    let header: String = header.map(|name| format!("<th scope=\"col\">{name}</th>")).collect();
    let rows: String = rows.map(|cells| format!("<tr>{cells}</tr>\n")).collect();
    format!(
        "<div class=\"scroll\"><table><thead><tr>{header}</tr></thead><tbody>\n{rows}</tbody></table></div>"
    )
}

fn table(caption: &str, exhibit: &ReportRows) -> String {
    let Table { columns, rows } = &exhibit.table;
    let row =
        |cells: &Vec<Cell>| cells.iter().map(|cell| format!("<td>{}</td>", shown(cell))).collect();
    let body = grid(columns.iter().map(|name| heading(name)), rows.iter().map(row));
    if rows.is_empty() { String::new() } else { figure("", caption, &body, &[exhibit]) }
}

fn number(table: &Table, row: usize, column: &str) -> Option<f64> {
    match table.get(row, column)? {
        &Cell::Integer(count) => Some(count as f64),
        &Cell::Share(share) => Some(share),
        Cell::Exact(text) => Some(text.parse::<Dyadic>().ok()?.beyond(Dyadic::ZERO)),
        _ => None,
    }
}

fn points(table: &Table, x: &str, y: &str) -> Vec<Point> {
    (0..table.rows.len())
        .filter_map(|row| number(table, row, x).zip(number(table, row, y)))
        .collect()
}

fn field(table: &Table, row: usize, column: &str) -> String {
    table.get(row, column).map_or(String::new(), shown)
}

fn gallery(sweep: &SweepReports) -> String {
    let (exhibit, cards) = &sweep.gallery;
    let mut body = String::new();
    for (row, (layout, walls)) in cards.iter().enumerate() {
        let field = |column| field(&exhibit.table, row, column);
        let name = exhibit.table.get(row, "shape").map_or(String::new(), Cell::to_string);
        let shape = layout
            .as_ref()
            .map_or(field("shape"), |layout| position::shape(layout, &name).svg(false));
        let (value, thermograph) = match walls {
            Some(walls) => {
                (Label::of(&walls.1).plain(), thermograph::thermographs(&[walls], 84.0).svg(false))
            }
            None => ("not computed".into(), String::new()),
        };
        body += &format!(
            "<li><small>no. {}, {}</small><div>{shape}</div><b>{}</b><div>{thermograph}</div></li>\n",
            field("rank"),
            field("share"),
            escape(&value)
        );
    }
    let caption =
        "Its commonest shapes, each with its share of the components, value and thermograph.";
    figure("", caption, &format!("<ol class=\"gallery\">{body}</ol>"), &[exhibit])
}

/// The curves of a sweep, from its reports of these names.
pub(super) fn coverage(name: &str, frequency: &Table, size: &Table) -> Scene {
    let curves = [
        ("by frequency, on the same games", points(frequency, "rank", "coverage")),
        ("by frequency, on games held out", points(frequency, "rank", "held_out_coverage")),
        ("by size", points(size, "shapes", "coverage")),
    ];
    chart::coverage(&format!("Coverage of the sweep {name}"), &curves)
}

fn sweep(sweep: &SweepReports) -> String {
    let SweepReports { name, frequency, size, .. } = sweep;
    let chart = coverage(name, &frequency.table, &size.table).svg(false);
    format!(
        "<h2>The sweep “{}”</h2>\n<div class=\"pair\">{}{}</div>\n{}",
        escape(name),
        figure(
            "chart",
            "The share of its components that a catalogue holds.",
            &chart,
            &[frequency, size]
        ),
        table("What each reach covers, and the entries by frequency that cover as much.", size),
        gallery(sweep)
    )
}

fn cross(overview: &Overview) -> String {
    let (table, names) =
        (&overview.cross.table, || overview.sweeps.iter().map(|sweep| &*sweep.name));
    let is = |row, column, name: &str| table.get(row, column).and_then(Cell::as_str) == Some(name);
    let cell = |built: &str, tested: &str| {
        let row = (0..table.rows.len())
            .find(|&row| is(row, "built_on", built) && is(row, "tested_on", tested));
        match row.and_then(|row| number(table, row, "coverage")) {
            Some(share) => format!(
                "<td style=\"background:rgba(31,134,201,{:.2})\">{}</td>",
                0.6 * share.powi(3),
                shown(&Cell::Share(share))
            ),
            None => "<td>-</td>".into(),
        }
    };
    let row = |built| {
        let cells: String = names().map(|tested| cell(built, tested)).collect();
        format!("<th scope=\"row\">{}</th>{cells}", escape(built))
    };
    let entries =
        (0..table.rows.len()).filter_map(|row| number(table, row, "entries")).fold(0.0, f64::max);
    let caption = format!(
        "Cross-coverage: what the {entries} commonest shapes of each row’s sweep hold of each column’s."
    );
    let body = grid(["built on".into()].into_iter().chain(names().map(escape)), names().map(row));
    figure("", &caption, &body, &[&overview.cross])
}

/// All of a catalogue's reports as one web page that needs no other file. `options` has the
/// symmetry and the other settings that they share.
pub fn page(engine: &Engine, catalogue: &Catalogue, options: &Report) -> Result<String> {
    overview(catalogue, engine, options).map(|overview| html(&overview))
}

fn html(overview: &Overview) -> String {
    let (name, Table { columns, rows }) = (escape(&overview.name), &overview.info.table);
    let facts = columns.iter().zip(rows.iter().flatten()).filter(|fact| *fact.1 != Cell::Null);
    let facts: String = facts
        .map(|(name, cell)| format!("<dt>{}</dt><dd>{}</dd>", heading(name), shown(cell)))
        .collect();
    let mut body =
        figure("", "What the file holds.", &format!("<dl>{facts}</dl>"), &[&overview.info]);
    if !overview.sweeps.is_empty() {
        let summary = table(
            "A component is counted each time that a position of a game has it.",
            &overview.summary,
        );
        body += &format!("<h2>Play</h2>\n{summary}{}", cross(overview));
        body.extend(overview.sweeps.iter().map(sweep));
    }
    for (ruleset, sizes, temperatures) in &overview.rulesets {
        let counts = points(&temperatures.table, "temperature", "shapes");
        let chart = chart::temperatures(&format!("Temperatures in {ruleset}"), &counts).svg(false);
        body += &format!(
            "<h2>Regions of {}</h2>\n<div class=\"pair\">{}{}</div>\n",
            escape(ruleset),
            figure(
                "chart",
                "How many shapes have each temperature. Numbers are below 0.",
                &chart,
                &[temperatures]
            ),
            table("The shapes and values of each size.", sizes)
        );
    }
    if !overview.days.table.rows.is_empty() {
        let caption = "The values born on each day, and how many of them some region has.";
        body += &format!("<h2>Day census</h2>\n{}", table(caption, &overview.days));
    }
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <link rel=\"icon\" href=\"data:,\"><title>{name}: a gamecat catalogue</title>\n\
         <style>\n{}</style></head>\n<body><main><h1>{name}</h1>\n\
         <p>A catalogue of exact game values. Under each figure is the SQL that gives it, \
         to run with <code>sqlite3</code> on the file.</p>\n{body}</main></body></html>\n",
        include_str!("page.css")
    )
}
