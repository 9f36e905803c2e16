//! Commands that ask a catalogue: `report`, `info` and `find`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::context::{Context, wrong_call};
use super::pictures::{deliver, extension};
use crate::base::error::Result;
use crate::base::words::{choose, quote};
use crate::render::{Format, page};
use crate::store::{Filter, Report, Symmetry, View};
use crate::study::overview::overview;
use crate::study::positions::find;
use crate::value::{Class, Dyadic};

pub(super) fn show(file: &Path, report: &Report, context: &mut Context) -> Result<()> {
    context.bar.clear();
    let report =
        context.named_ruleset.iter().fold(report.clone(), |report, name| report.ruleset(name));
    context.catalogue(file)?.stream(&report, &context.values, &mut context.out)
}

/// Several tables for a person. A program gets one, which says what the file holds.
pub(super) fn headlines(file: &Path, sweep: Option<&str>, context: &mut Context) -> Result<()> {
    if context.out.format() != Format::Table {
        return show(file, &Report::of(View::Info), context);
    }
    let mut sections = vec![("Regions by size".to_string(), Report::of(View::Values))];
    if let Some(sweep) = sweep {
        let (name, about) = (quote(sweep), |view| Report::of(view).sweep(sweep));
        sections = vec![
            ("Sweeps".into(), Report::of(View::Sweeps)),
            (format!("Frequency order of {name}"), about(View::Frequency).top(10)),
            (format!("Size order against {name}"), about(View::Size)),
            ("Cross-coverage".into(), Report::of(View::Cross)),
        ];
    }
    sections.push(("Day census".into(), Report::of(View::Days)));
    context.bar.clear();
    for (at, (title, report)) in sections.iter().enumerate() {
        context.out.text(&format!("{}{title}\n\n", if at == 0 { "" } else { "\n" }))?;
        show(file, report, context)?;
        context.out.finish(true)?;
    }
    Ok(())
}

/// One report, or `None` for the page.
#[derive(Clone, Copy)]
struct Subject(Option<View>);

fn subject(text: &str) -> Result<Subject> {
    let views = View::NAMES.into_iter().map(|(view, name)| (Some(view), name));
    choose("report", text, &Vec::from_iter(views.chain([(None, "html")]))).map(Subject)
}

#[derive(Args)]
pub(super) struct Show {
    /// The catalogue
    file: PathBuf,
    /// sweeps, frequency, size, cost, cross, days, values, temperatures, or html for a page of them all
    #[arg(value_parser = subject)]
    report: Subject,
    /// The file that html writes [default: standard output]
    #[arg(long, value_name = "FILE.html")]
    out: Option<PathBuf>,
    /// The sweep of frequency, size and cost [default: the file's first]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    sweep: Option<String>,
    /// Which images are one shape: translation, flips or full
    #[arg(long, default_value = "flips")]
    symmetry: Symmetry,
    /// Only the first N rows of frequency
    #[arg(long, value_name = "N")]
    top: Option<u32>,
    /// The coverages that cost prices
    #[arg(long, value_name = "SHARES", value_delimiter = ',', default_value = "0.5,0.75,0.9,0.99")]
    targets: Vec<f64>,
    /// How many shapes cross takes from each sweep
    #[arg(long, value_name = "N", default_value_t = Report::ENTRIES, value_parser = clap::value_parser!(u32).range(1..))]
    entries: u32,
}

impl Show {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let report = Report::of(self.report.0.unwrap_or(View::Info));
        let report = report.symmetry(self.symmetry).targets(&self.targets).entries(self.entries);
        if self.report.0.is_none() {
            extension(self.out.as_deref(), &["html", "htm"]);
            let overview = overview(&context.catalogue(&self.file)?, &context.values, &report)?;
            return deliver(self.out.as_deref(), &page(&overview), context);
        }
        if self.out.is_some() {
            wrong_call("--out is for html; send any other report to a file with >");
        }
        let report = self.top.into_iter().fold(report, Report::top);
        show(
            &self.file,
            &self.sweep.iter().fold(report, |report, name| report.sweep(name)),
            context,
        )
    }
}

#[derive(Args)]
pub(super) struct Info {
    /// The catalogue
    file: PathBuf,
}

impl Info {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        show(&self.file, &Report::of(View::Info), context)
    }
}

#[derive(Args)]
pub(super) struct Find {
    /// The catalogue
    file: PathBuf,
    /// Worth exactly this
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    value: Option<String>,
    /// integer, number, nimber, number-and-star, infinitesimal, tepid, switch or hot
    #[arg(long, value_name = "C")]
    class: Option<Class>,
    /// Of exactly this temperature
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    temperature: Option<Dyadic>,
    /// Of this temperature or more
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    min_temperature: Option<Dyadic>,
    /// Of more than this temperature
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    hotter_than: Option<Dyadic>,
    /// Of exactly this size
    #[arg(long, value_name = "N")]
    squares: Option<u32>,
    /// Of this size or less
    #[arg(long, value_name = "N")]
    max_squares: Option<u32>,
    /// At most this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Find {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let filter = Filter {
            value: self.value.map(|text| context.values.arena().parse(&text)).transpose()?,
            class: self.class,
            temperature: self.temperature,
            min_temperature: self.min_temperature,
            hotter_than: self.hotter_than,
            min_squares: self.squares,
            max_squares: self.squares.into_iter().chain(self.max_squares).min(),
            limit: self.limit,
        };
        let catalogue = context.catalogue(&self.file)?;
        let ruleset = catalogue.ruleset(context.named_ruleset.as_deref())?;
        find(&catalogue, &context.values, &ruleset, &filter, &mut context.out)
    }
}
