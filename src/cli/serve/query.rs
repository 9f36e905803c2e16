//! A question, and what is sent back.

use std::fmt::Display;
use std::str::FromStr;

use gamecat::util::{Cell, Sink, Table};
use gamecat::{Engine, Position, Result, Ruleset};
use serde_json::Value as Json;

use super::super::cells::bad_input;
use super::super::output::{Format, Output};

pub(super) struct Query {
    pub(super) route: String,
    fields: Vec<(String, String)>,
}

impl Query {
    pub(super) fn new(route: &str, query: &str) -> Self {
        Self {
            route: route.into(),
            fields: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        }
    }

    /// A field that is blank is as good as none.
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.fields
            .iter()
            .find(|field| field.0 == name)
            .map(|field| field.1.trim())
            .filter(|text| !text.is_empty())
    }

    pub(super) fn needed(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| bad_input(format!("this needs a {name}")))
    }

    pub(super) fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let parsed = self.get(name).map(str::parse).transpose();
        parsed.map_err(|cause| bad_input(format!("{name}: {cause}")))
    }

    pub(super) fn rules(&self, engine: &Engine) -> Result<Ruleset> {
        self.get("ruleset").map_or_else(|| Ok(Ruleset::default()), |name| engine.rules(name))
    }

    pub(super) fn position(&self, engine: &Engine) -> Result<Position> {
        engine.named_position(self.needed("position")?, &self.rules(engine)?)
    }
}

pub(super) struct Reply {
    pub(super) status: u16,
    pub(super) kind: &'static str,
    pub(super) body: Vec<u8>,
}

impl Reply {
    pub(super) fn text(kind: &'static str, text: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, kind, body: text.into() }
    }

    pub(super) fn json(json: &Json) -> Self {
        Self::text("application/json", json.to_string())
    }

    pub(super) fn error(status: u16, message: &str) -> Self {
        Self { status, ..Self::json(&object([("error", message.into())])) }
    }

    /// The reply to a question that ran out of time or memory.
    pub(super) fn unknown(reason: &str) -> Self {
        Self {
            status: 503,
            ..Self::json(&object([("outcome", "unknown".into()), ("error", reason.into())]))
        }
    }

    /// Rows as the commands print them.
    pub(super) fn rows(fill: impl FnOnce(&mut dyn Sink) -> Result<()>) -> Result<Self> {
        let mut body = Vec::new();
        let mut out = Output::new(Format::Json, None, &mut body);
        fill(&mut out).and_then(|()| out.finish(true))?;
        Ok(Self::text("application/json", body))
    }
}

pub(super) fn object<const N: usize>(fields: [(&str, Json); N]) -> Json {
    fn collect(fields: &mut dyn Iterator<Item = (&str, Json)>) -> Json {
        fields.collect()
    }
    collect(&mut fields.into_iter())
}

pub(super) fn json_of(cell: &Cell) -> Json {
    match *cell {
        Cell::Bool(flag) => flag.into(),
        Cell::Integer(count) => count.into(),
        Cell::Share(number) | Cell::Measure(number) => number.into(),
        _ => cell.as_str().into(),
    }
}

/// An object for each row.
pub(super) fn objects(Table { columns, rows, .. }: &Table) -> Vec<Json> {
    rows.iter().map(|row| columns.iter().cloned().zip(row.iter().map(json_of)).collect()).collect()
}
