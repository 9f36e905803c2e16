//! The Python module `gamecat`: the crate's types under Python's conventions.

mod boards;
mod calls;
mod catalogue;
mod class;
mod family;
mod game;
mod rows;
mod rulesets;

use std::time::Duration;

use gamecat::{Part, Player, Question};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt};

use calls::{ENGINE, VALUES, compute};
use game::{Game, Made, Picture};
use rows::{Rows, dict};
use rulesets::{Given, Text};

/// The value of a position. What is computed is remembered, so related positions come quickly.
#[pyfunction]
#[pyo3(signature = (position, ruleset = Given::default()))]
fn value(py: Python<'_>, position: Text, ruleset: Given) -> PyResult<Made> {
    let rules = ruleset.rules(py)?;
    compute(py, || ENGINE.value(&position.position(&rules)?)).map(|(g, _)| Made(g))
}

/// Each legal move, with what it leaves and whether it wins or is dominated.
#[pyfunction]
#[pyo3(signature = (position, ruleset = Given::default()))]
fn moves(py: Python<'_>, position: Text, ruleset: Given) -> PyResult<Rows<'_>> {
    let rules = ruleset.rules(py)?;
    let moves = compute(py, || ENGINE.moves(&position.position(&rules)?))?.into_iter();
    let row = |it: gamecat::engine::Move| {
        let (player, after) = (it.player.to_string(), it.after.to_string());
        dict!(py; player: player, move: it.name, after: after, value: Made(it.value), wins: it.wins, dominated: it.dominated)
    };
    moves.map(row).collect()
}

/// Whether a number's digits are also how the game writes a position, as in Nim.
fn is_a_position(number: &Bound<'_, PyAny>, rules: &gamecat::Ruleset) -> bool {
    let (text, is_built_in) = (number.to_string(), gamecat::Ruleset::named(rules.name()).is_ok());
    // A class claims every text, and may take any for a position, so it must also have moves there.
    let can_move = |position: gamecat::Position| {
        Player::BOTH
            .iter()
            .any(|&player| position.moves(player).is_ok_and(|moves| !moves.is_empty()))
    };
    rules.claims(&text) && (is_built_in || rules.parse(&text).is_ok_and(can_move))
}

/// Who wins a sum of positions and games, found by search, with winning moves.
#[pyfunction]
#[pyo3(signature = (*parts, ruleset = Given::default(), first = None, all_moves = false))]
fn solve<'py>(
    py: Python<'py>,
    parts: Vec<Bound<'py, PyAny>>,
    ruleset: Given,
    first: Option<&str>,
    all_moves: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let rules = ruleset.rules(py)?;
    let read = |given: &Bound<'_, PyAny>| match given.extract::<Text>() {
        Ok(text) => compute(py, || ENGINE.parts(&text.text(&rules)?, &rules)),
        Err(_) if given.is_exact_instance_of::<PyInt>() && is_a_position(given, &rules) => {
            let name = rules.name();
            Err(PyValueError::new_err(format!(
                "{given} could be a position of {name} or a number; write \"{given}\" or Game({given})"
            )))
        }
        Err(_) => game::read(given).map(|g| vec![Part::Value(g)]),
    };
    let parts = parts.iter().map(read).collect::<PyResult<Vec<_>>>()?.concat();
    let question = Question::new(parts).all_moves(all_moves);
    let (solution, [left, right]) = compute(py, || {
        let first = first.map(str::parse).transpose()?;
        let solution = ENGINE.solve(&first.into_iter().fold(question.clone(), Question::first))?;
        solution.stopped.clone().map_or(Ok(()), Err)?;
        let texts = |moves: &[Vec<Part>]| {
            moves.iter().map(|sum| ENGINE.sum_text(sum, &rules)).collect::<Result<Vec<_>, _>>()
        };
        let [left, right] =
            Player::BOTH.map(|player| solution.winning_moves(player).map(texts).transpose());
        Ok((solution, [left?, right?]))
    })?;
    dict!(py;
        outcome: solution.outcome().map(|outcome| outcome.to_string()),
        left_wins_first: solution.wins_first(Player::Left),
        right_wins_first: solution.wins_first(Player::Right),
        left_moves: left,
        right_moves: right,
        nodes: solution.nodes,
    )
}

/// A picture of a position, with its components coloured and labelled by value; or with a `depth`,
/// the tree of its moves. A plain one is black and white, and shows no value.
#[pyfunction]
#[pyo3(signature = (position, ruleset = Given::default(), *, plain = false, depth = None))]
fn draw(
    py: Python<'_>,
    position: Text,
    ruleset: Given,
    plain: bool,
    depth: Option<u32>,
) -> PyResult<Picture> {
    let rules = ruleset.rules(py)?;
    let picture = compute(py, || match (position.position(&rules)?, depth) {
        (position, Some(depth)) => {
            gamecat::render::Picture::moves(&ENGINE, &position, depth, !plain)
        }
        (position, None) if plain => gamecat::render::Picture::plain(&position),
        (position, None) => gamecat::render::Picture::of(&VALUES, &position),
    })?;
    Ok(Picture(if plain { picture.without_colour() } else { picture }))
}

/// A picture of these games' thermographs on one pair of axes.
#[pyfunction]
#[pyo3(signature = (*games))]
fn thermographs(py: Python<'_>, games: Vec<Game>) -> PyResult<Picture> {
    let games: Vec<_> = games.iter().map(|game| game.0).collect();
    compute(py, || gamecat::render::Picture::thermographs(&VALUES, &games)).map(Picture)
}

/// Sets the seconds that a call may take, and the bytes that gamecat's tables may hold. None is no
/// timeout, or three quarters of the machine's memory.
#[pyfunction]
#[pyo3(signature = (*, timeout = None, max_memory = None))]
fn set_limits(timeout: Option<f64>, max_memory: Option<u64>) -> PyResult<()> {
    let timeout = timeout.map(Duration::try_from_secs_f64).transpose();
    VALUES.set_limits(
        timeout.map_err(|_| PyValueError::new_err("a timeout is a number of seconds from 0 up"))?,
        max_memory,
    );
    Ok(())
}

/// The `gamecat` command. It runs on `sys.argv`, and returns its exit status.
#[pyfunction]
fn main(py: Python<'_>) -> PyResult<u8> {
    // The program deals with Ctrl-C itself.
    let signal = py.import("signal")?;
    signal.call_method1("signal", (signal.getattr("SIGINT")?, signal.getattr("SIG_DFL")?))?;
    let arguments = py.import("sys")?.getattr("argv")?.extract()?;
    Ok(py.detach(|| gamecat::run_with_arguments(arguments, &rulesets::from_script)))
}

/// Exact values of combinatorial games, and catalogues of them in one SQLite file.
#[pymodule(name = "gamecat")]
mod module {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::calls::CatalogueError;
    #[pymodule_export]
    use super::catalogue::Catalogue;
    #[pymodule_export]
    use super::family::{Members, steps};
    #[pymodule_export]
    use super::game::Number;
    #[pymodule_export]
    use super::{Game, Picture, draw, main, moves, set_limits, solve, thermographs, value};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // The helpers note which process imported the module.
        super::calls::helper(module.py(), "is_worker")?;
        // Python's `sqlite3` module is a second copy of SQLite.
        gamecat::Catalogue::allow_another_sqlite();
        let bases = pyo3::ffi::c_str!(include_str!("bases.py"));
        let bases =
            PyModule::from_code(module.py(), bases, c"gamecat/bases.py", c"gamecat._bases")?;
        super::boards::add_to(&bases)?;
        for name in ["Graph", "Grid"] {
            module.add(name, bases.getattr(name)?)?;
        }
        let rational = module.py().import("numbers")?.getattr("Rational")?;
        rational.call_method1("register", (module.py().get_type::<Number>(),)).map(drop)
    }
}
