//! A Python class as a ruleset.

use std::collections::HashSet;
use std::fmt;
use std::time::Instant;

use gamecat::util::checkpoint;
use gamecat::{Error, ErrorKind, Player, Result, Rules};
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::calls::{carried, helper};

/// The most positions that are searched for a line of play that never ends.
const MAX_SEARCHED: usize = 1 << 20;

/// A Python class whose instances are positions.
pub(crate) struct Class {
    class: Py<PyType>,
    name: String,
    definition: String,
    /// Components that play never comes back to without getting smaller than the size beside them.
    passing: Mutex<HashSet<(usize, Spelled)>>,
}

/// An instance is made again from its text whenever it is needed, so no Python object is kept.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, FromPyObject)]
pub(crate) struct Spelled(String, usize);

impl fmt::Display for Spelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Class {
    pub(crate) fn new(class: &Bound<'_, PyType>) -> PyResult<Self> {
        let (name, definition) = helper(class.py(), "describe")?.call1((class,))?.extract()?;
        Ok(Self { class: class.clone().unbind(), name, definition, passing: Mutex::default() })
    }

    /// Whether a catalogue would know the two by the same name and version.
    pub(crate) fn is_named_as(&self, other: &Self) -> bool {
        (&self.name, &self.definition) == (&other.name, &other.definition)
    }

    fn parts(&self, position: &Spelled) -> Result<Vec<Spelled>> {
        Ok(self.ask("components", &position.0, None)?.unwrap_or_else(|| vec![position.clone()]))
    }

    /// Refuses a position from which play can go round without getting smaller than `floor`. Any
    /// circle has a smallest position, so only moves that do not shrink one need this search.
    fn check_ending(&self, start: &Spelled, floor: usize) -> Result<()> {
        // A position that is met again before the search has left it is on a cycle.
        let mut met = HashSet::new();
        let mut open = Vec::from_iter(self.parts(start)?.into_iter().map(|part| (part, false)));
        while let Some((part, is_leaving)) = open.pop() {
            checkpoint(64 + part.0.len())?;
            if part.1 < floor || self.passing.lock().contains(&(floor, part.clone())) {
                continue;
            }
            if !met.insert(part.clone()) && !is_leaving {
                let message = format!(
                    "in {} play can go on for ever: {:?} can come again",
                    self.name, part.0
                );
                return Err(Error::new(ErrorKind::Input, message));
            }
            if met.len() > MAX_SEARCHED || part.0.len() > 1 << 14 {
                let message = format!("play in {} grows too far to be shown to end", self.name);
                return Err(Error::new(ErrorKind::Limit, message));
            }
            if is_leaving {
                self.passing.lock().insert((floor, part));
                continue;
            }
            open.push((part.clone(), true));
            for player in Player::BOTH {
                for after in self.ask("moves", &part.0, Some(player))?.iter().flatten() {
                    open.extend(self.parts(after)?.into_iter().map(|part| (part, false)));
                }
            }
        }
        Ok(())
    }

    /// The positions that one of the class's methods gives, or `None` if it has no such method.
    fn ask(
        &self,
        method: &str,
        text: &str,
        player: Option<Player>,
    ) -> Result<Option<Vec<Spelled>>> {
        let player = player.map(|player| player.to_string());
        let began = Instant::now();
        let found = Python::attach(|py| {
            helper(py, "ask")?.call1((&self.class, method, text, player))?.extract()
        });
        // The engine counts its work in steps, and decides by them what is worth storing.
        let found = found.map_err(carried)?;
        checkpoint(began.elapsed().as_nanos() as usize / 10).map(|()| found)
    }
}

impl Rules for Class {
    type Position = Spelled;

    fn name(&self) -> &str {
        &self.name
    }

    fn definition(&self) -> Option<&str> {
        Some(&self.definition)
    }

    fn parse(&self, text: &str) -> Result<Spelled> {
        Python::attach(|py| helper(py, "spell")?.call1((&self.class, text))?.extract())
            .map_err(carried)
    }

    /// Any text may be a position, even one that looks like a number.
    fn claims(&self, _: &str) -> bool {
        true
    }

    fn size(&self, position: &Spelled) -> usize {
        position.1
    }

    fn moves(
        &self,
        position: &Spelled,
        player: Player,
        visit: &mut impl FnMut(Spelled) -> Result<()>,
    ) -> Result<()> {
        for after in self.ask("moves", &position.0, Some(player))?.into_iter().flatten() {
            if after.1 >= position.1 {
                self.check_ending(&after, position.1)?;
            }
            visit(after)?;
        }
        Ok(())
    }

    fn components(
        &self,
        position: &Spelled,
        visit: &mut impl FnMut(Spelled) -> Result<()>,
    ) -> Result<()> {
        self.parts(position)?.into_iter().try_for_each(visit)
    }

    fn oriented(&self, component: &Spelled) -> Result<Spelled> {
        if let Some(normal) =
            self.ask("normal_form", &component.0, None)?.and_then(|mut only| only.pop())
        {
            return Ok(normal);
        }
        let images = self.ask("images", &component.0, None)?.into_iter().flatten();
        Ok(images.fold(component.clone(), Ord::min))
    }

    fn negative(&self, component: &Spelled) -> Result<Option<Spelled>> {
        Ok(self.ask("negative", &component.0, None)?.and_then(|mut only| only.pop()))
    }

    fn regions(&self, size: usize) -> Result<Vec<Spelled>> {
        Python::attach(|py| helper(py, "regions")?.call1((&self.class, size))?.extract())
            .map_err(carried)
    }
}
