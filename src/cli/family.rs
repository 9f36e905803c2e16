//! `family`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use gamecat::analysis::{Family, Series};
use gamecat::render::Picture;
use gamecat::util::{Cell, Progress, Sink};
use gamecat::{Engine, ErrorKind, Result, Values};

use super::cells::{row, shape};
use super::columns::Properties;
use super::context::{Context, complain};
use super::options::Growth;
use super::output::Format;
use super::pictures::{deliver, extension};

/// Rows that come within this time of each other are printed together, so that they line up.
const PAUSE: Duration = Duration::from_millis(300);

#[derive(Args)]
pub(super) struct Tabulate {
    /// A position, ruleset=position or an expression, with n in braces in it, or a term such as {2n+1}
    pattern: String,
    /// The first n
    #[arg(long, value_name = "A", default_value = "1", allow_hyphen_values = true)]
    from: i64,
    /// The last n. --timeout is for each member
    #[arg(long, value_name = "B", allow_hyphen_values = true)]
    to: i64,
    /// Take every Sth n
    #[arg(long, value_name = "S", default_value = "1", value_parser = clap::value_parser!(u32).range(1..))]
    step: u32,
    /// Print only the period of the values, or of the first of --columns that describes them
    #[arg(long)]
    period: bool,
    /// Write that column to a file that ends in .txt, as the OEIS takes it
    #[arg(long, value_name = "FILE")]
    b_file: Option<PathBuf>,
    /// Plot that column against n, in a file that ends in .svg or .tex
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    pub(super) growth: Growth,
}

/// Tries a member briefly, and if that is not enough sends the rows so far and tries it in earnest.
fn member(
    describe: &dyn Fn(&Engine) -> Result<Vec<Cell>>,
    sent: &mut Instant,
    context: &mut Context,
) -> Result<Vec<Cell>> {
    let attempt = |timeout, context: &Context| {
        context.engine.values().set_limits(timeout, context.max_memory);
        context.engine.values().restart_clock();
        describe(&context.engine)
    };
    if context.out.format() == Format::Table && sent.elapsed() < PAUSE {
        let brief =
            attempt(Some(context.timeout.map_or(PAUSE, |timeout| timeout.min(PAUSE))), context);
        context.engine.values().set_limits(context.timeout, context.max_memory);
        if !brief.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::Timeout) {
            return brief;
        }
    }
    context.out.flush()?;
    if sent.elapsed() >= PAUSE {
        context.engine.values().restart_clock();
        context.engine.flush()?;
        *sent = Instant::now();
    }
    attempt(context.timeout, context)
}

impl Tabulate {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        extension(self.b_file.as_deref(), &["txt"], context);
        let plot = extension(self.plot.as_deref(), &["svg", "tex", "tikz"], context);
        let family =
            Family::new(&context.rules(), &self.pattern, self.from..=self.to)?.step(self.step);
        let mut wanted = context.out.choice.iter().flat_map(|choice| &choice.wanted);
        let column = wanted.find(|name| !["n", "position", "source"].contains(&name.as_str()));
        let is_wanted = self.period || self.b_file.is_some() || self.plot.is_some();
        let column = column.cloned().unwrap_or_else(|| "value".into());
        let mut series = is_wanted.then(|| Series::new(&family, &column)).transpose()?;
        if self.growth.grow {
            family.check(&context.engine, self.from)?;
            context.start_growing()?;
        }
        let mut properties = context.out.properties(Engine::FACTS);
        if self.period {
            (context.out.choice, properties.0) = Default::default();
        }
        let followed = Values::properties().find(|name| is_wanted && *name == column);
        properties.0.extend(followed.filter(|name| !properties.0.contains(name)));
        if !self.period {
            context.out.columns(&[&["n", "position"], &properties.0[..], &["source"]].concat())?;
        }
        let place = properties.0.iter().position(|&name| Some(name) == followed);
        self.tabulate(&family, &properties, series.as_mut().zip(place), context)?;
        let values = context.engine.values().clone();
        values.restart_clock();
        context.engine.flush()?;
        let Some(series) = series else { return Ok(()) };
        if let Some(path) = &self.b_file {
            deliver(Some(path), &series.b_file(&values)?, context)?;
        }
        if let Some(path) = &self.plot {
            let picture = Picture::plot(&values, &series)?;
            deliver(
                Some(path),
                &if plot.is_none_or(|it| it == "svg") { picture.svg() } else { picture.tikz() },
                context,
            )?;
        }
        if !self.period {
            return Ok(());
        }
        context.out.names("period preperiod saltus checked_to status")?;
        context.out.row(match series.period(&values)? {
            Some(it) => {
                let status = if it.is_proved { "proved" } else { "observed, not proved" };
                row![it.period, it.preperiod, it.saltus, series.checked_to(), status]
            }
            None => row![Cell::Null, Cell::Null, Cell::Null, series.checked_to(), "none observed"],
        })
    }

    fn tabulate(
        &self,
        family: &Family,
        properties: &Properties,
        mut series: Option<(&mut Series, usize)>,
        context: &mut Context,
    ) -> Result<()> {
        let mut sent = Instant::now();
        let is_solved =
            properties.are_the_outcome() && (self.period || !context.out.wants("source"));
        if self.period {
            context.bar.stage("members", family.numbers().count() as u64);
        }
        for n in family.numbers() {
            let head = row![n, shape(family.text(n)?)];
            let describe = |engine: &Engine| {
                if is_solved {
                    return Ok(row![family.outcome(engine, n)?.to_string(), Cell::Null]);
                }
                let (g, source) = match properties.ignore_infinitesimals() {
                    true => family.rough_value(engine, n)?,
                    false => family.value(engine, n)?,
                };
                Ok([&properties.of(engine, Some(g))?[..], &[source.to_string().into()]].concat())
            };
            let done = member(&describe, &mut sent, context).and_then(|cells| {
                series.iter_mut().for_each(|(series, at)| series.push(n, cells[*at].clone()));
                if self.period { Ok(()) } else { context.out.parts(&[&head, &cells]) }
            });
            context.bar.advance(1);
            let Err(cause) = done else { continue };
            if !matches!(cause.kind(), ErrorKind::Timeout | ErrorKind::Memory) {
                return Err(if cause.kind() == ErrorKind::Closed {
                    cause
                } else {
                    cause.at(format_args!("n = {n}"))
                });
            }
            context.failed = true;
            complain(&cause.clone().at(format_args!("n = {n}")));
            context.engine.values().restart_clock();
            if cause.kind() == ErrorKind::Memory {
                context.renew(context.limits.clone())?;
            }
            // A period is sought only as far as the first gap.
            if self.period {
                break;
            }
            let unknown = properties
                .0
                .iter()
                .chain(&["source"])
                .map(|&name| (name == "outcome").then_some("unknown").into());
            context.out.row(head.into_iter().chain(unknown).collect())?;
        }
        context.bar.clear();
        Ok(())
    }
}
