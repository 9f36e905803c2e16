//! Families, their periods, and the steps to a canonical form.

use gamecat::analysis::{self, Family, Series};
use gamecat::util::Table;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::calls::{ENGINE, VALUES, compute};
use crate::game::{Made, Picture};
use crate::rows::{self, Rows, dict};
use crate::rulesets::{Given, Text};

/// A pattern such as "2x{n}", for each n from `first` to `last`. Members are computed when needed.
#[pyclass(frozen, name = "Family", module = "gamecat")]
pub(crate) struct Members {
    ruleset: Given,
    pattern: String,
    numbers: (i64, i64, u32),
}

impl Members {
    /// The family under its rules as they are now.
    fn family(&self, py: Python<'_>) -> PyResult<Family> {
        let (rules, (first, last, step)) = (self.ruleset.rules(py)?, self.numbers);
        compute(py, || Ok(Family::new(&rules, &self.pattern, first..=last)?.step(step)))
    }

    fn series(&self, py: Python<'_>, column: &str) -> PyResult<Series> {
        let family = self.family(py)?;
        compute(py, || {
            let mut series = Series::new(&family, column)?;
            for n in family.numbers() {
                series.push(
                    n,
                    match column {
                        "outcome" => family.outcome(&ENGINE, n)?.to_string().into(),
                        _ => VALUES.property(family.value(&ENGINE, n)?.0, column)?,
                    },
                );
            }
            Ok(series)
        })
    }
}

#[pymethods]
impl Members {
    #[new]
    #[pyo3(signature = (pattern, first, last, step = 1, *, ruleset = Given::default()))]
    fn new(
        py: Python<'_>,
        pattern: &str,
        first: i64,
        last: i64,
        step: u32,
        ruleset: Given,
    ) -> PyResult<Self> {
        let members = Self { ruleset, pattern: pattern.into(), numbers: (first, last, step) };
        members.family(py).map(|_| members)
    }

    /// A dictionary for each member. The value is None for one that ran out of time.
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Rows<'py>> {
        let family = self.family(py)?;
        let row = |n| {
            let value = match compute(py, || family.value(&ENGINE, n)) {
                Err(late) if late.is_instance_of::<pyo3::exceptions::PyTimeoutError>(py) => None,
                found => Some(Made(found?.0)),
            };
            dict!(py; n: n, position: compute(py, || family.text(n))?, value: value)
        };
        family.numbers().map(row).collect()
    }

    /// The period of a column, or None.
    #[pyo3(signature = (column = "value"))]
    fn period<'py>(&self, py: Python<'py>, column: &str) -> PyResult<Option<Bound<'py, PyDict>>> {
        let series = self.series(py, column)?;
        let row = |it: gamecat::analysis::Period| dict!(py; period: it.period, preperiod: it.preperiod, saltus: it.saltus.as_str(), checked_to: series.checked_to(), proved: it.is_proved);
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
        compute(py, || gamecat::render::Picture::plot(&VALUES, &series)).map(Picture)
    }
}

/// Each dominated and reversible option on the way from a position, or a text such as "{0,*|1}", to
/// its canonical form.
#[pyfunction]
#[pyo3(signature = (subject, ruleset = Given::default()))]
pub(crate) fn steps(py: Python<'_>, subject: Text, ruleset: Given) -> PyResult<Rows<'_>> {
    let rules = ruleset.rules(py)?;
    let table = compute(py, || {
        let mut table = Table::default();
        analysis::steps(&ENGINE, &subject.text(&rules)?, &rules, &mut table).map(|()| table)
    })?;
    rows::of_table(py, &table)
}
