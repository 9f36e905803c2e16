//! Our notation and normal forms of graphs and grids, for the base classes in `bases.py`.

use gamecat::rules::Layout;
use pyo3::prelude::*;

use crate::calls::compute;

type Edges = Vec<(usize, usize)>;

#[pyfunction]
fn read_graph(py: Python<'_>, text: &str) -> PyResult<(String, Edges)> {
    let graph = compute(py, || Layout::parse_graph(text))?;
    Ok((String::from_utf8_lossy(&graph.sites).into(), graph.edges.unwrap_or_default()))
}

#[pyfunction]
fn write_graph(py: Python<'_>, marks: &str, edges: Edges, relabel: bool) -> PyResult<String> {
    compute(py, || Layout::graph(marks.into(), edges.clone()).graph_text(relabel))
}

#[pyfunction]
fn read_grid(py: Python<'_>, text: &str) -> PyResult<Vec<String>> {
    let grid = compute(py, || Layout::parse_grid(text))?;
    let rows = grid.sites.chunks(grid.columns.unwrap_or(1));
    Ok(rows.map(|row| String::from_utf8_lossy(row).into()).collect())
}

pub(crate) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(read_graph, module)?)?;
    module.add_function(wrap_pyfunction!(write_graph, module)?)?;
    module.add_function(wrap_pyfunction!(read_grid, module)?)
}
