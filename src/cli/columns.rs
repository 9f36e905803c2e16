//! `--columns`: a choice among a row's own cells, the properties of its value, and its input's fields.

use gamecat::{Cell, Error, Result, Values};

use super::cells::bad_input;

pub(super) struct Choice {
    pub(super) wanted: Vec<String>,
    pub(super) values: Values,
    /// The columns that the command gives.
    given: Vec<String>,
    /// The fields of the line being answered, if the lines come from a file.
    pub(super) fields: Option<Vec<(String, String)>>,
    /// Whether some line has had every field that is wanted. Later ones may then lack one.
    is_met: bool,
}

impl Choice {
    pub(super) fn new(wanted: Vec<String>, values: &Values) -> Self {
        let wanted = wanted.iter().map(|name| name.trim().to_lowercase()).collect();
        Self { wanted, values: values.clone(), given: Vec::new(), fields: None, is_met: false }
    }

    fn place(&self, name: &str) -> Option<usize> {
        self.given.iter().position(|given| given == name)
    }

    fn is_property(&self, name: &str) -> bool {
        self.place("value").is_some() && Values::properties().any(|known| known == name)
    }

    fn unknown(&self, name: &str) -> Error {
        let properties = Values::properties()
            .filter(|name| self.is_property(name) && self.place(name).is_none());
        let mut known = Vec::from_iter(self.given.iter().map(|name| &**name));
        properties.for_each(|name| known.push(name));
        known.extend(
            self.fields
                .iter()
                .flatten()
                .map(|field| &*field.0)
                .filter(|name| self.place(name).is_none()),
        );
        bad_input(format!("there is no column {name:?}; choose from {}", known.join(", ")))
    }

    /// Takes the command's columns. Those of a file can be checked only once it has a line.
    pub(super) fn start(&mut self, given: &[&str]) -> Result<()> {
        self.given = given.iter().map(|&name| name.into()).collect();
        let mut wanted = self.wanted.iter().filter(|_| self.fields.is_none());
        match wanted.find(|name| self.place(name).is_none() && !self.is_property(name)) {
            Some(name) => Err(self.unknown(name)),
            None => Ok(()),
        }
    }

    /// The chosen cells. The row of a line that `is_bad` may stop short, and lack any field.
    pub(super) fn pick(&mut self, parts: &[&[Cell]], is_bad: bool) -> Result<Vec<Cell>> {
        let own = |name: &str| self.place(name).map(|at| parts.iter().copied().flatten().nth(at));
        let (mut value, mut cells) = (None, Vec::new());
        for name in &self.wanted {
            cells.push(match (own(name), own("value").flatten()) {
                (Some(cell), _) => cell.cloned().unwrap_or(Cell::Null),
                (_, Some(Cell::Exact(text))) if self.is_property(name) => {
                    let g = value.map_or_else(|| self.values.parse(text), Ok)?;
                    self.values.property(*value.insert(g), name)?
                }
                _ if self.is_property(name) => Cell::Null,
                _ => match self.fields.iter().flatten().find(|field| field.0 == *name) {
                    None if !self.is_met && !is_bad => return Err(self.unknown(name)),
                    field => field.map(|field| &*field.1).into(),
                },
            });
        }
        self.is_met |= !is_bad;
        Ok(cells)
    }
}
