//! Rulesets and positions as Python gives them.

use gamecat::{AnyRules, Position, Result};
use parking_lot::Mutex;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

use crate::calls::{ENGINE, compute, helper};
use crate::class::Class;

/// A name, the path of a rule file, or a class.
pub(crate) enum Ruleset {
    Named(String),
    Class(AnyRules),
}

impl Default for Ruleset {
    fn default() -> Self {
        Self::Named("domineering".into())
    }
}

impl<'py> FromPyObject<'_, 'py> for Ruleset {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        /// One for each class, so that what was computed for it is found again.
        static CLASSES: Mutex<Vec<(Py<PyType>, AnyRules)>> = Mutex::new(Vec::new());
        let Ok(class) = given.cast::<PyType>() else {
            let path: std::path::PathBuf = given.extract()?;
            return Ok(Self::Named(path.to_string_lossy().into()));
        };
        if let Some(known) = CLASSES.lock().iter().find(|known| known.0.is(&*class)) {
            return Ok(Self::Class(known.1.clone()));
        }
        let rules = AnyRules::light(Class::new(&class)?);
        CLASSES.lock().push((class.to_owned().unbind(), rules.clone()));
        Ok(Self::Class(rules))
    }
}

impl Ruleset {
    pub(crate) fn rules(&self, py: Python<'_>) -> PyResult<AnyRules> {
        match self {
            Self::Named(name) => compute(py, || ENGINE.rules(name)),
            Self::Class(rules) => Ok(rules.clone()),
        }
    }
}

/// A position's text. A networkx graph, or an instance of a ruleset's class, gives its own.
pub(crate) struct Text(pub(crate) String);

impl<'py> FromPyObject<'_, 'py> for Text {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if given.is_instance_of::<PyString>() {
            given.extract().map(Self)
        } else if given.hasattr("nodes")? && given.hasattr("edges")? {
            helper(given.py(), "graph_text")?.call1((given,))?.extract().map(Self)
        } else if given.hasattr("moves")? {
            given.str()?.extract().map(Self)
        } else {
            Err(PyTypeError::new_err("a position is a str, a graph or an instance of its ruleset"))
        }
    }
}

impl Text {
    pub(crate) fn position(&self, rules: &AnyRules) -> Result<Position> {
        ENGINE.position(rules, &self.0)
    }
}
