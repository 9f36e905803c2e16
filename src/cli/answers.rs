//! Commands that answer each of many lines: `value`, `calc` and `normalize`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;

use super::context::{Context, complain, wrong_call};
use super::options::Catalogues;
use crate::base::budget::Budget;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::parallel;
use crate::base::rows::{Cell, Sink, Table, row};
use crate::eval::Calculator;
use crate::ingest::{Entry, Oracle, Positions, Source};
use crate::render::Format;
use crate::rules::{Ruleset, with_ruleset};
use crate::study::positions::{self, Facts};
use crate::value::{Answer, Values};

/// Fewer lines than this are answered in turn, so that each can use every thread.
const SHARED_OUT: usize = 32;

/// How long easy lines are still answered after a timeout.
const GRACE: Duration = Duration::from_millis(100);

#[derive(Args)]
struct Input {
    /// Read one a line from a file, or from standard input for -
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The file has one row of a grid a line, and a blank line between positions
    #[arg(long, requires = "input")]
    pictures: bool,
}

/// The rows for one line, after the column that repeats it, each as two runs of cells.
type Rows = smallvec::SmallVec<[(Arc<[Cell]>, Option<Cell>); 1]>;

/// Answers lines, using memory that belongs to one arena.
trait Answerer: Sync {
    fn answer(&self, entry: &Entry) -> Result<Rows>;

    /// Stores what was learnt.
    fn flush(&self) -> Result<()> {
        Ok(())
    }

    /// Whether an answer can depend on the lines before it.
    fn is_sequential(&self) -> bool {
        false
    }
}

type Start<'a> = &'a dyn Fn(&Values) -> Result<Box<dyn Answerer>>;

impl Input {
    /// Answers the arguments and then the file. A bad line is reported and the rest go on.
    fn answer(
        self,
        arguments: Vec<String>,
        columns: &str,
        context: &mut Context,
        start: Start<'_>,
    ) -> Result<()> {
        if arguments.is_empty() && self.input.is_none() {
            wrong_call(
                "there is nothing to answer; give an argument, or --input FILE, or --input -",
            );
        }
        let piped = self.input.as_ref().is_some_and(|path| path.as_os_str() == "-");
        let budget = &context.values.arena().budget;
        let file =
            self.input.map(|path| Positions::open(&path, self.pictures, budget)).transpose()?;
        let is_calc = columns.starts_with("expression");
        let mut file = file.map(|file| if is_calc { file.of_expressions() } else { file });
        let (mut answerer, mut late) = (start(&context.values)?, None);
        context.out.columns(columns)?;
        let mut entries: Vec<Entry> =
            arguments.iter().map(|text| Entry::new(0, Ok(text.trim().into()))).collect();
        loop {
            let mut rest = &entries[..];
            while !rest.is_empty() {
                let answers = attempt(&*answerer, rest, late, &context.values.arena().budget)?;
                let mut spent = None;
                for answer in answers {
                    let entry = rest.split_off_first().expect("an entry for each answer");
                    let place = |cause: Error| match &file {
                        Some(file) if entry.line > 0 => file.place(entry.line, cause),
                        _ => cause,
                    };
                    spent =
                        print(entry, answer.map_err(place), (columns, late.is_some()), context)?;
                    match spent {
                        Some(ErrorKind::Timeout) if !piped => {
                            _ = late.get_or_insert(Instant::now())
                        }
                        Some(_) => break,
                        None => {}
                    }
                }
                match spent {
                    Some(ErrorKind::Interrupted) => return answerer.flush(),
                    // Easier questions may follow. On a pipe each has the whole timeout.
                    Some(kind) if piped || kind == ErrorKind::Memory => {
                        answerer.flush()?;
                        drop(answerer);
                        context.renew_values(piped)?;
                        answerer = start(&context.values)?;
                    }
                    _ => {}
                }
            }
            answerer.flush()?;
            let Some(file) = &mut file else { return Ok(()) };
            context.out.flush()?;
            entries = file.next_batch()?;
            if entries.is_empty() {
                return Ok(());
            }
            if piped {
                context.values.restart_clock();
            }
        }
    }
}

/// The answers to the first of these lines, or to them all. Once time has run out, at `late`, a
/// line is answered only if that takes next to no work, and only for a moment longer.
fn attempt(
    answerer: &dyn Answerer,
    entries: &[Entry],
    late: Option<Instant>,
    budget: &Budget,
) -> Result<Vec<Result<Rows>>> {
    let answer = |entry| match late {
        None => budget.step_by(64).and_then(|()| answerer.answer(entry)),
        Some(late) if late.elapsed() > GRACE => {
            budget.check_time().and_then(|()| answerer.answer(entry))
        }
        Some(_) => {
            budget.start_steps();
            answerer.answer(entry)
        }
    };
    match entries.len() >= SHARED_OUT && !answerer.is_sequential() && late.is_none() {
        true => parallel::tabulate(entries.len(), &|at| Ok(answer(&entries[at]))),
        false => Ok(vec![answer(&entries[0])]),
    }
}

/// Prints one line's answer. If a budget ran out on it, says which. Once it is `late`, the
/// timeout is not reported again.
fn print(
    entry: &Entry,
    answer: Result<Rows>,
    (columns, late): (&str, bool),
    context: &mut Context,
) -> Result<Option<ErrorKind>> {
    let echo = entry.text.as_deref().map_or(Cell::Null, |text| Cell::Shape(text.into()));
    let cause = match answer {
        Ok(rows) => {
            let echo = std::slice::from_ref(&echo);
            rows.iter()
                .try_for_each(|(cells, last)| context.out.parts(&[echo, cells, last.as_slice()]))?;
            return Ok(None);
        }
        Err(cause)
            if matches!(cause.kind(), ErrorKind::Io | ErrorKind::Damaged | ErrorKind::Conflict) =>
        {
            return Err(cause);
        }
        Err(cause) => cause,
    };
    context.failed = true;
    if !late || cause.kind() != ErrorKind::Timeout {
        complain(&cause);
    }
    let mut cells = vec![echo];
    if cause.is_exhaustion() {
        let unknown =
            |name| if name == "outcome" { Cell::Text("unknown".into()) } else { Cell::Null };
        cells.extend(columns.split(' ').skip(1).map(unknown));
    }
    if context.out.format() == Format::Jsonl {
        context.out.failure(&cells, &cause)?;
    } else if cause.is_exhaustion() {
        context.out.row(cells)?;
    }
    Ok(cause.is_exhaustion().then_some(cause.kind()))
}

#[derive(Args)]
pub(super) struct Value {
    /// Positions, such as 4x5 or '..#|...'
    #[arg(value_name = "POSITION")]
    positions: Vec<String>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    catalogues: Catalogues,
    /// Only look in the catalogues: a miss has no value
    #[arg(long, requires = "files", conflicts_with = "grow")]
    probe: bool,
}

struct Valuer<P: Ruleset> {
    values: Values,
    oracle: Oracle<P>,
    facts: Facts,
    probe: bool,
    grow: bool,
}

impl<P: Ruleset> Answerer for Valuer<P> {
    fn answer(&self, entry: &Entry) -> Result<Rows> {
        let position = entry.position(&self.values.arena().budget)?;
        let found = match self.probe {
            true => self.oracle.probe(&position)?.map(|g| (g, Source::Catalogue)),
            false => Some(self.oracle.value(&position)?),
        };
        let (facts, source) = match found {
            Some((g, source)) => {
                (self.facts.of(self.values.arena(), self.values.id(g))?, source.name())
            }
            None => (vec![Cell::Null; Facts::COUNT].into(), "missing"),
        };
        Ok([(facts, Some(Cell::Text(source.into())))].into())
    }

    fn flush(&self) -> Result<()> {
        self.oracle.flush()
    }

    fn is_sequential(&self) -> bool {
        self.grow
    }
}

impl Value {
    pub(super) fn run(mut self, context: &mut Context) -> Result<()> {
        let (shelf, probe, ruleset) =
            (self.catalogues.shelf(&mut self.positions), self.probe, context.ruleset());
        if shelf.grow {
            context.catch_interrupts();
            // A mistyped position must not leave a new file behind.
            self.positions
                .iter()
                .try_for_each(|text| with_ruleset!(ruleset, P => text.parse::<P>().map(drop)))?;
        }
        let columns = format!("position {} source", Facts::COLUMNS);
        self.input.answer(self.positions, &columns, context, &|values| with_ruleset!(ruleset, P => {
            let (oracle, values) = (shelf.oracle::<P>(values)?, values.clone());
            Ok(Box::new(Valuer { facts: Facts::new(values.arena()), values, oracle, probe, grow: shelf.grow }))
        }))
    }
}

#[derive(Args)]
pub(super) struct Calc {
    /// Expressions, such as '{2|0} + ^' or 'domineering("2x3") > 0'
    #[arg(value_name = "EXPR")]
    expressions: Vec<String>,
    /// Read one a line from a file, or from standard input for -
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
}

impl Answerer for (Calculator, Facts) {
    fn answer(&self, entry: &Entry) -> Result<Rows> {
        let cells = match self.0.calculate(entry.text.as_ref().map_err(Error::clone)?)? {
            Answer::Game(g) => self.1.of(self.0.arena(), g)?,
            Answer::Truth(truth) => {
                [row![truth.to_string()], vec![Cell::Null; Facts::COUNT - 1]].concat().into()
            }
        };
        Ok([(cells, None)].into())
    }
}

impl Calc {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        context.ruleset();
        let (input, columns) = (
            Input { input: self.input, pictures: false },
            format!("expression {}", Facts::COLUMNS),
        );
        input.answer(self.expressions, &columns, context, &|values| {
            Ok(Box::new((Calculator::new(values), Facts::new(values.arena()))))
        })
    }
}

#[derive(Args)]
pub(super) struct Normalize {
    /// Positions, such as 4x5 or '..#|...'
    #[arg(value_name = "POSITION")]
    positions: Vec<String>,
    #[command(flatten)]
    input: Input,
}

impl Answerer for (crate::rules::Builtin, Values) {
    fn answer(&self, entry: &Entry) -> Result<Rows> {
        let table = Table::collect(
            |sink| with_ruleset!(self.0, P => positions::normalize::<P>(self.1.arena(), &entry.position(&self.1.arena().budget)?, sink)),
        )?;
        Ok(table.rows.into_iter().map(|cells| (cells.into(), None)).collect())
    }
}

impl Normalize {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let (ruleset, columns) = (context.ruleset(), format!("position {}", positions::NORMALIZE));
        self.input.answer(self.positions, &columns, context, &|values| {
            Ok(Box::new((ruleset, values.clone())))
        })
    }
}
