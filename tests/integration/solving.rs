//! `solve`, the players, and catalogues that grow.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use gamecat::{Engine, Limits, Ruleset, Values};

use crate::support::{Folder, text};

#[test]
fn the_published_outcomes_short_of_8_by_8() {
    let published =
        ["LNNRLNNR", "LNNRRRRR", "LLLNLNLR", "LRLRPRRR", "LNLNLNLR", "LNLRLRNR", "LLLLLLLN"];
    let folder = Folder::new();
    for (outcomes, rows) in published.iter().zip(2..) {
        for (outcome, columns) in outcomes.chars().zip(1..).filter(|board| rows * board.1 < 64) {
            let board = format!("{rows}x{columns}");
            assert_eq!(
                folder.ask(&format!("solve {board}"), "outcome"),
                outcome.to_string(),
                "{board}"
            );
        }
    }
}

#[test]
fn a_named_move_in_a_mixed_sum_wins() {
    let folder = Folder::new();
    let row = &folder.rows("solve 4x5 snort=path:4 konane=xo.xo. -1/2 '{3|-3}'")[0];
    assert_eq!(row["outcome"], "N");
    for (side, other) in [("left", "right"), ("right", "left")] {
        let parts =
            shlex::try_join(row[format!("{side}_move")].as_str().unwrap().split(' ')).unwrap();
        assert_eq!(
            folder.ask(&format!("solve {parts} --first {other}"), &format!("{other}_wins_first")),
            "false"
        );
    }
}

#[test]
fn perfect_never_loses_a_won_game() {
    let folder = Folder::new();
    for opponent in ["random", "reader", "slipping", "hottest", "perfect"] {
        // Left wins these boards whoever starts.
        let line =
            format!("match --left perfect --right {opponent} --boards 4x5,5x3,6x5 --games 6");
        assert_eq!(folder.ask(&line, "wins"), "18, 0", "{opponent}");
    }
}

#[test]
fn a_second_run_over_a_grown_file_computes_nothing() {
    let folder = Folder::standard();
    let shipped = folder.read("c.db");
    let line = "solve 6x8 --threads 1 --catalogue mine.db --catalogue c.db --grow";
    assert_ne!(folder.ask(line, "computed"), "0");
    let grown = folder.digest("mine.db");
    assert_eq!(folder.ask(line, "computed"), "0");
    assert_eq!((folder.digest("mine.db"), folder.read("c.db")), (grown, shipped));
    assert_eq!(folder.ask("find mine.db --max-squares 8", "shape"), "");
    assert_eq!(
        folder.ask("value 4x5 5x4 --catalogue mine.db --grow", "source"),
        "computed, catalogue"
    );
}

#[test]
fn a_search_that_runs_out_of_memory_keeps_what_it_learnt() {
    let folder = Folder::new();
    folder.refuses(
        "solve 13x13 '..|.#' --catalogue c.db --grow --max-memory 20M",
        1,
        &["--max-memory"],
    );
    assert_eq!(folder.ask("value '..|.#' --catalogue c.db --probe", "value"), "*");
    folder.digest("c.db");
}

#[test]
fn what_was_found_is_stored_whichever_limit_has_been_reached() -> gamecat::Result<()> {
    let regions = Ruleset::default().regions(9)?;
    for limit in ["interrupt", "timeout", "memory"] {
        let (folder, stop) = (Folder::new(), Arc::new(AtomicBool::new(false)));
        let asked = stop.clone();
        let values = Values::with_limits(Limits::new().interrupt(move || asked.load(Relaxed)));
        let engine = Engine::new(&values).grow(folder.path("c.db"))?;
        regions.iter().try_for_each(|region| engine.value(region).map(drop))?;
        match limit {
            "interrupt" => stop.store(true, Relaxed),
            "timeout" => values.set_limits(Some(Duration::ZERO), None),
            _ => values.set_limits(None, Some(1)),
        }
        // Memory is looked at only every few milliseconds.
        std::thread::sleep(Duration::from_millis(10));
        engine.flush()?;
        assert_eq!(folder.ask("info c.db", "regions"), regions.len().to_string(), "{limit}");
        assert!(engine.value(&Ruleset::default().parse("9x9")?).is_err(), "{limit}");
    }
    Ok(())
}

#[test]
fn threads_share_an_engine_that_flushes_when_dropped() -> gamecat::Result<()> {
    let (folder, values) = (Folder::new(), Values::new());
    let (path, regions) = (folder.path("c.db"), Ruleset::default().regions(9)?);
    let engine = Engine::new(&values).grow(&path)?;
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| regions.iter().for_each(|region| assert!(engine.value(region).is_ok())));
        }
    });
    let counts = engine.statistics();
    assert_eq!(counts.hits + counts.misses, 4 * regions.len() as u64);
    drop(engine);
    let (plain, stored) = (Engine::new(&values), Engine::new(&values).read(&path)?);
    let loaded = Engine::new(&values).read(&path)?.prober(&Ruleset::default())?;
    loaded.load()?;
    for region in &regions {
        let expected = Some(plain.value(region)?.0);
        assert_eq!((stored.probe(region)?, loaded.position(region)?), (expected, expected));
    }
    assert_eq!(loaded.position(&Ruleset::default().parse("2x2")?)?, None);
    Ok(())
}

#[test]
fn a_game_at_the_terminal() {
    let typed = "a1 b1\nz9\na1\nundo\nhint\n";
    let shown = text(&Folder::new().feed("play 4x3 --against perfect", typed).stdout);
    assert_eq!(shown.matches("That is not a legal move").count(), 2, "{shown}");
    assert_eq!(
        shown.matches("region ...|...|...|...: value 3/2, temperature -1/2").count(),
        2,
        "{shown}"
    );
    assert!(shown.contains("perfect plays") && shown.contains(" wins."), "{shown}");
    let shown = text(&Folder::new().feed("play 2x3 --against perfect", "b1\n").stdout);
    assert!(shown.ends_with("You win.\n"), "{shown}");
}
