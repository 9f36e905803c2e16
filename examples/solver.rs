//! Solves a Domineering board with endgames from a catalogue, and adds to it as it goes.
//!
//!     cargo run --release --example solver -- mine.db 6x6
//!
//! Run it twice: the second time it computes nothing.

use gamecat::store::Statistics;
use gamecat::{Engine, Outcome, Part, Question, Result, Ruleset, Values};

/// Who wins, and what the catalogue did for the search.
fn solve(path: &str, board: &str) -> Result<(Option<Outcome>, Statistics)> {
    let engine = Engine::new(&Values::new()).grow(path)?;
    let board = Part::Position(Ruleset::default().parse(board)?);
    let solution = engine.solve(&Question::new([board]).reach(12))?;
    engine.flush()?;
    Ok((solution.outcome(), engine.statistics()))
}

fn main() -> Result<()> {
    let argument = |at, default: &str| std::env::args().nth(at).unwrap_or(default.into());
    let (outcome, counts) = solve(&argument(1, "mine.db"), &argument(2, "6x6"))?;
    println!("The outcome is {}.", outcome.map_or("unknown".into(), |it| it.to_string()));
    println!("{} components were found and {} computed.", counts.hits, counts.computed);
    Ok(())
}

#[test]
fn a_second_run_computes_nothing() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.db");
    // On one thread a search always takes the same course.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let run = || pool.install(|| solve(path.to_str().unwrap(), "5x5"));
    let (first, second) = (run()?, run()?);
    assert_eq!([first.0, second.0], [Some(Outcome::Previous); 2]);
    assert!(first.1.computed > 0 && second.1.hits > 0);
    assert_eq!(second.1.computed, 0);
    Ok(())
}
