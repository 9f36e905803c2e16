//! The Python module `gamecat`: the crate's types under Python's conventions.

mod calls;
mod catalogue;
mod game;
mod rulesets;

use pyo3::prelude::*;

use calls::{VALUES, compute};
use game::{Game, Picture};

/// The value of a position. What is computed is remembered, so related positions come quickly.
#[pyfunction]
#[pyo3(signature = (position, ruleset = "domineering"))]
fn value(py: Python<'_>, position: &str, ruleset: &str) -> PyResult<Game> {
    compute(py, || rulesets::plain(ruleset)?.value(position)).map(Game)
}

/// A picture of a position, with its components coloured and labelled by value.
#[pyfunction]
#[pyo3(signature = (position, ruleset = "domineering"))]
fn draw(py: Python<'_>, position: &str, ruleset: &str) -> PyResult<Picture> {
    compute(py, || rulesets::plain(ruleset)?.draw(position)).map(Picture)
}

/// A picture of these games' thermographs on one pair of axes.
#[pyfunction]
#[pyo3(signature = (*games))]
fn thermographs(py: Python<'_>, games: Vec<Game>) -> PyResult<Picture> {
    let games: Vec<_> = games.iter().map(|game| game.0).collect();
    compute(py, || gamecat::Picture::thermographs(&VALUES, &games)).map(Picture)
}

/// Exact values of combinatorial games, and catalogues of them in one SQLite file.
#[pymodule(name = "gamecat")]
mod module {
    #[pymodule_export]
    use super::calls::CatalogueError;
    #[pymodule_export]
    use super::catalogue::Catalogue;
    #[pymodule_export]
    use super::{Game, Picture, draw, thermographs, value};

    #[pymodule_init]
    fn init(_: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        // Python's `sqlite3` module is one.
        gamecat::Catalogue::allow_another_sqlite();
        Ok(())
    }
}
