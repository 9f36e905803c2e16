//! Results as dictionaries.

use gamecat::util::{Cell, Table};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

pub(crate) type Rows<'py> = Vec<Bound<'py, PyDict>>;

/// A dictionary from keys and anything that Python can take.
macro_rules! dict {
    ($py:expr; $($key:ident: $value:expr),* $(,)?) => {
        (|| -> pyo3::PyResult<_> {
            let row = pyo3::types::PyDict::new($py);
            $(pyo3::types::PyDictMethods::set_item(&row, stringify!($key), $value)?;)*
            Ok(row)
        })()
    };
}
pub(crate) use dict;

pub(crate) fn field<'py>(py: Python<'py>, cell: &Cell) -> PyResult<Bound<'py, PyAny>> {
    match cell {
        Cell::Bool(flag) => flag.into_bound_py_any(py),
        Cell::Integer(count) => count.into_bound_py_any(py),
        Cell::Share(number) | Cell::Measure(number) => number.into_bound_py_any(py),
        other => other.as_str().into_bound_py_any(py),
    }
}

pub(crate) fn of_table<'py>(py: Python<'py>, table: &Table) -> PyResult<Rows<'py>> {
    let row = |cells: &Vec<Cell>| {
        let row = PyDict::new(py);
        for (column, cell) in table.columns.iter().zip(cells) {
            row.set_item(column, field(py, cell)?)?;
        }
        Ok(row)
    };
    table.rows.iter().map(row).collect()
}
