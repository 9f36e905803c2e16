//! Recipes: the jobs that make a catalogue, as TOML.

use std::ops::Range;
use std::str::FromStr;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::builder::Builder;
use super::enumerate::Enumeration;
use super::sweep::Sweep;
use crate::base::error::{Error, Result, error, fail};
use crate::base::words::{advice, quote};
use crate::play::{Boards, Strategy};
use crate::rules::{Builtin, Ruleset, with_ruleset};
use crate::store::SweepPlan;
use crate::value::check_day;

type Job = Box<dyn Fn(&mut Builder) -> Result<()>>;

pub(crate) struct Recipe {
    text: String,
    notes: Vec<(&'static str, String)>,
    jobs: Vec<Job>,
    pub(crate) sweeps: Vec<SweepPlan>,
}

/// One table of a recipe, with what is needed to say where a fault is.
#[derive(Clone, Copy)]
struct Section<'a> {
    file: &'a str,
    text: &'a str,
    table: &'a DeTable<'a>,
    start: usize,
}

fn place(file: &str, text: &str, at: usize, cause: Error) -> Error {
    let line = text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1;
    cause.at(format_args!("{file}:{line}"))
}

impl<'a> Section<'a> {
    fn fault(&self, span: Range<usize>, cause: Error) -> Error {
        place(self.file, self.text, span.start, cause)
    }

    fn allow(&self, known: &[&str]) -> Result<()> {
        match self.table.keys().find(|key| !known.contains(&&**key.get_ref())) {
            Some(key) => {
                let (name, advice) = (quote(key.get_ref()), advice(key.get_ref(), known));
                Err(self.fault(key.span(), error!(Input, "unknown key {name}; {advice}")))
            }
            None => Ok(()),
        }
    }

    /// Reads a field as the command line would read its text. A list is joined with commas.
    fn read<T>(&self, key: &str, read: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        fn text(value: &DeValue<'_>) -> Option<String> {
            match value {
                DeValue::String(text) => Some(text.to_string()),
                DeValue::Integer(n) => {
                    Some(i64::from_str_radix(n.as_str(), n.radix()).ok()?.to_string())
                }
                DeValue::Float(number) => Some(number.as_str().into()),
                DeValue::Boolean(flag) => Some(flag.to_string()),
                DeValue::Array(items) => Some(
                    items
                        .iter()
                        .map(|item| text(item.get_ref()))
                        .collect::<Option<Vec<_>>>()?
                        .join(","),
                ),
                _ => None,
            }
        }
        let Some(value) = self.table.get(key) else { return Ok(None) };
        let text = text(value.get_ref()).ok_or_else(|| error!(Input, "this is no text or number"));
        text.and_then(|text| read(&text))
            .map(Some)
            .map_err(|cause| self.fault(value.span(), cause.at(key)))
    }

    fn get<T: FromStr>(&self, key: &str, what: &str) -> Result<Option<T>> {
        self.read(key, |text| {
            text.parse().map_err(|_| error!(Input, "{} is not {what}", quote(text)))
        })
    }

    fn count(&self, key: &str) -> Result<Option<u32>> {
        self.get(key, "a whole number from 0 up")
    }

    fn needs<T>(&self, key: &str, found: Option<T>) -> Result<T> {
        found.ok_or_else(|| {
            self.fault(self.start..0, error!(Input, "this section needs the key {key}"))
        })
    }

    fn sections(&self, key: &str) -> Result<Vec<Self>> {
        let section =
            |value: &'a Spanned<DeValue<'a>>| match value.get_ref() {
                DeValue::Table(table) => Ok(Self { table, start: value.span().start, ..*self }),
                _ => Err(self
                    .fault(value.span(), error!(Input, "write each {key} as a [[{key}]] section"))),
            };
        match self.table.get(key) {
            None => Ok(Vec::new()),
            Some(value) => match value.get_ref() {
                DeValue::Array(items) => items.iter().map(section).collect(),
                _ => section(value).map(|section| vec![section]),
            },
        }
    }
}

impl Recipe {
    pub(crate) const STANDARD: &str = include_str!("../../catalogues/standard.toml");

    /// Reads a recipe and checks every job in it, so that a bad one changes no file.
    pub(crate) fn parse(text: &str, file: &str) -> Result<Self> {
        let table = DeTable::parse(text).map_err(|cause| {
            let at = cause.span().map_or(0, |span| span.start);
            place(file, text, at, error!(Input, "{}", cause.message().replace('\n', "; ")))
        })?;
        let top = Section { file, text, table: table.get_ref(), start: 0 };
        top.allow(&["description", "licence", "ruleset", "reach", "days", "enumerate", "sweep"])?;
        let mut recipe =
            Self { text: text.into(), notes: Vec::new(), jobs: Vec::new(), sweeps: Vec::new() };
        for name in ["description", "licence"] {
            recipe.notes.extend(top.get(name, "text")?.map(|note| (name, note)));
        }
        let default = top.read("ruleset", str::parse)?.unwrap_or(Builtin::Domineering);
        let ruleset =
            |section: &Section<'_>| Ok(section.read("ruleset", str::parse)?.unwrap_or(default));
        if top.table.contains_key("reach") {
            with_ruleset!(default, P => recipe.add_enumeration::<P>(&top))?;
        }
        for section in top.sections("enumerate")? {
            section.allow(&["ruleset", "reach"])?;
            with_ruleset!(ruleset(&section)?, P => recipe.add_enumeration::<P>(&section))?;
        }
        if let Some(day) = top.count("days")? {
            top.read("days", |_| check_day(day))?;
            recipe.jobs.push(Box::new(move |builder| builder.days(day)));
        }
        for section in top.sections("sweep")? {
            section.allow(&[
                "name", "ruleset", "player", "boards", "games", "seed", "reach", "slip", "grow",
                "evaluate",
            ])?;
            with_ruleset!(ruleset(&section)?, P => recipe.add_sweep::<P>(&section))?;
        }
        if recipe.jobs.is_empty() {
            fail!(Input, "{file}: the recipe has no job; give it a reach, days or a [[sweep]]");
        }
        Ok(recipe)
    }

    fn add_enumeration<P: Ruleset>(&mut self, section: &Section<'_>) -> Result<()> {
        let job = Enumeration::new(section.needs("reach", section.count("reach")?)?);
        section.read("reach", |_| job.check::<P>())?;
        self.jobs.push(Box::new(move |builder| job.run::<P>(builder)));
        Ok(())
    }

    fn add_sweep<P: Ruleset>(&mut self, section: &Section<'_>) -> Result<()> {
        let strategy: Strategy = section.needs("player", section.read("player", str::parse)?)?;
        let name: String = section.get("name", "text")?.unwrap_or_else(|| strategy.name().into());
        let games = section.count("games")?;
        let boards = section
            .needs("boards", section.read("boards", |text| Boards::<P>::parse(text, games))?)?;
        let mut sweep = Sweep::new(&name, strategy).boards(boards);
        sweep = sweep.grow(section.get("grow", "true or false")?.unwrap_or(false));
        sweep = sweep.evaluate(section.count("evaluate")?.unwrap_or(0));
        if let Some(seed) = section.get("seed", "a whole number from 0 up")? {
            sweep = sweep.seed(seed);
        }
        sweep.style.reach = section.count("reach")?.unwrap_or(sweep.style.reach);
        sweep.style.slip = section.read("slip", str::parse)?.unwrap_or(sweep.style.slip);
        let plan =
            sweep.plan().and_then(|(plan, _)| match self.sweeps.iter().any(|s| s.name == name) {
                true => fail!(Input, "two sweeps are named {}", quote(&name)),
                false => Ok(plan),
            });
        self.sweeps.push(plan.map_err(|cause| section.fault(section.start..0, cause))?);
        self.jobs.push(Box::new(move |builder| builder.sweep(&sweep)));
        Ok(())
    }

    pub(crate) fn run(&self, builder: &mut Builder) -> Result<()> {
        builder.catalogue.admits(&self.sweeps)?;
        self.jobs.iter().try_for_each(|job| job(builder))?;
        // A shipped file that had it all keeps its own recipe, and so its bytes.
        let untouched = builder.writer.is_untouched();
        builder.writer.write(|batch| {
            self.notes.iter().try_for_each(|(name, note)| batch.set_metadata(name, note))?;
            if untouched { Ok(()) } else { batch.set_metadata("recipe", &self.text) }
        })
    }
}
