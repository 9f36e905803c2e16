//! Families, their periods, and the steps to a canonical form.

use gamecat::{Family, Series, Table};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::calls::{ENGINE, VALUES, compute};
use crate::game::{Made, Picture};
use crate::rows::{self, Rows, dict};
use crate::rulesets::{Ruleset, Text};

/// A pattern such as "2x{n}", for each n from `first` to `last`. Members are computed when needed.
#[pyclass(frozen, name = "Family", module = "gamecat")]
pub(crate) struct Members(Family);

impl Members {
    fn series(&self, py: Python<'_>, column: &str) -> PyResult<Series> {
        compute(py, || {
            let mut series = Series::new(&self.0, column)?;
            self.0
                .numbers()
                .try_for_each(|n| series.push(&VALUES, n, ENGINE.member(&self.0, n)?.0))?;
            Ok(series)
        })
    }
}

#[pymethods]
impl Members {
    #[new]
    #[pyo3(signature = (pattern, first, last, step = 1, *, ruleset = Ruleset::default()))]
    fn new(
        py: Python<'_>,
        pattern: &str,
        first: i64,
        last: i64,
        step: u32,
        ruleset: Ruleset,
    ) -> PyResult<Self> {
        let rules = ruleset.rules(py)?;
        compute(py, || Family::new(&rules, pattern, first..=last))
            .map(|family| Self(family.step(step)))
    }

    /// A dictionary for each member. The value is None for one that ran out of time.
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Rows<'py>> {
        let row = |n| {
            let value = match compute(py, || ENGINE.member(&self.0, n)) {
                Err(late) if late.is_instance_of::<pyo3::exceptions::PyTimeoutError>(py) => None,
                found => Some(Made(found?.0)),
            };
            dict!(py; n: n, position: compute(py, || self.0.text(n))?, value: value)
        };
        self.0.numbers().map(row).collect()
    }

    /// The period of a column, or None.
    #[pyo3(signature = (column = "value"))]
    fn period<'py>(&self, py: Python<'py>, column: &str) -> PyResult<Option<Bound<'py, PyDict>>> {
        let series = self.series(py, column)?;
        let row = |it: gamecat::Period| dict!(py; period: it.period, preperiod: it.preperiod, saltus: it.saltus.as_str(), checked_to: series.checked_to(), proved: it.is_proved);
        compute(py, || series.period(&VALUES))?.map(row).transpose()
    }

    /// A column as the OEIS takes it.
    #[pyo3(signature = (column = "value"))]
    fn b_file(&self, py: Python<'_>, column: &str) -> PyResult<String> {
        let series = self.series(py, column)?;
        compute(py, || series.b_file(&VALUES))
    }

    /// A picture of a column against n.
    #[pyo3(signature = (column = "value"))]
    fn plot(&self, py: Python<'_>, column: &str) -> PyResult<Picture> {
        let series = self.series(py, column)?;
        compute(py, || gamecat::Picture::plot(&VALUES, &series)).map(Picture)
    }
}

/// Each dominated and reversible option on the way from a position, or a text such as "{0,*|1}", to
/// its canonical form.
#[pyfunction]
#[pyo3(signature = (subject, ruleset = Ruleset::default()))]
pub(crate) fn steps(py: Python<'_>, subject: Text, ruleset: Ruleset) -> PyResult<Rows<'_>> {
    let rules = ruleset.rules(py)?;
    let table = compute(py, || {
        let mut table = Table::default();
        ENGINE.studies().steps(&subject.0, &rules, &mut table).map(|()| table)
    })?;
    rows::of_table(py, &table)
}
