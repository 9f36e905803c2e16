//! What the command line does, done through the library with rules that are made at run time.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use gamecat::analysis::{self, Population};
use gamecat::engine::Playouts;
use gamecat::jobs::{self, Builder, Enumeration, Filter, Recipe, Shipment, Sweep};
use gamecat::play::{Strategy, Style};
use gamecat::rules::Reductions;
use gamecat::store::Shard;
use gamecat::util::{Progress, Table};
use gamecat::*;

use crate::support::Folder;

/// Left takes one counter, and Right this many.
struct Take(u32);

impl Rules for Take {
    type Position = u32;

    fn name(&self) -> &str {
        "take"
    }

    fn parse(&self, text: &str) -> Result<u32> {
        text.parse().map_err(|_| Error::new(ErrorKind::Input, "no heap"))
    }

    fn size(&self, heap: &u32) -> usize {
        *heap as usize
    }

    fn moves(&self, heap: &u32, by: Player, to: &mut impl FnMut(u32) -> Result<()>) -> Result<()> {
        heap.checked_sub(if by == Player::Left { 1 } else { self.0 }).map_or(Ok(()), to)
    }

    fn move_name(&self, before: &u32, after: &u32) -> String {
        format!("take {}", before - after)
    }

    fn components(&self, heap: &u32, visit: &mut impl FnMut(u32) -> Result<()>) -> Result<()> {
        if *heap > 0 { visit(*heap) } else { Ok(()) }
    }

    fn regions(&self, size: usize) -> Result<Vec<u32>> {
        Ok(vec![size as u32])
    }

    fn reductions(&self) -> &impl Reductions<u32> {
        self
    }
}

impl Reductions<u32> for Take {
    fn integer(&self, heap: &u32) -> Option<i64> {
        (*heap < self.0).then_some((*heap).into())
    }
}

#[test]
fn an_outside_game_is_sharded_merged_shipped_checked_and_solved() -> Result<()> {
    for rules in [Ruleset::new(Take(3)), Ruleset::light(Take(3))] {
        let (folder, values) = (Folder::new(), Values::new());
        let (engine, path) =
            (Engine::new(&values).with_rules(rules.clone()), |name| folder.path(name));
        let playouts = |games| Playouts::parse(&rules, "11,14", Some(games));
        let sweep = |games| {
            playouts(games).map(|games| Sweep::new("s", Style::new(Strategy::Random), games))
        };
        Builder::open(&engine, path("whole.db"))?.play(&sweep(12)?)?;
        Builder::open(&engine, path("early.db"))?.play(&sweep(8)?)?;
        Builder::open(&engine, path("late.db"))?.play(&sweep(12)?.shard(Shard::new(2, 2)?))?;
        jobs::merge(&engine, path("early.db"), &[path("late.db")])?;
        let catalogue = Catalogue::open(path("early.db"))?;
        assert_eq!(catalogue.digest()?, Catalogue::open(path("whole.db"))?.digest()?);
        assert_eq!(jobs::verify(&engine, &catalogue, true)?, [""; 0]);
        let mut shipment = Shipment::default();
        shipment.top = Some(("s".into(), 12));
        jobs::ship(&engine, &catalogue, path("top.db"), &shipment)?;
        // Heaps past the size that a search tries are left without a value.
        let valued = "SELECT min(squares) FROM region WHERE value IS NULL";
        assert!(
            folder.sql("top.db").query_row(valued, [], |row| row.get::<_, u32>(0)).unwrap() > 12
        );
        Builder::open(&engine, path("all.db"))?.recipe("ruleset = 'take'\nreach = 9")?;
        let (mut filter, mut shapes) = (Filter::default(), Vec::new());
        filter.value = Some(values.parse("2")?);
        jobs::find(&engine, &Catalogue::open(path("all.db"))?, &filter, &mut |region| {
            shapes.push(region.shape);
            Ok(())
        })?;
        assert_eq!(shapes[0], "2");
        let sum = [engine.part("take=2", &rules)?, engine.part("domineering=1x4", &rules)?];
        assert_eq!(engine.solve(&Question::new(sum).reach(0))?.outcome(), Some(Outcome::Previous));
        let moves = engine.moves(&rules.parse("3")?)?;
        assert_eq!(
            Vec::from_iter(moves.iter().map(|option| (&*option.name, option.wins))),
            [("take 1", true), ("take 3", true)]
        );
        let styles = [Strategy::Perfect, Strategy::Random].map(Style::new);
        assert_eq!(engine.play_match(styles, &playouts(6)?, true)?.iter().sum::<u64>(), 12);
        let mut table = Table::default();
        analysis::chilling(&engine, &Population::Reach(rules.clone(), 5), 1.into(), &mut table)?;
        assert_eq!(table.rows.len(), 5);
    }
    Ok(())
}

#[test]
fn a_job_reports_its_progress_and_can_be_cancelled() -> Result<()> {
    struct Steps(AtomicU64);
    impl Progress for Steps {
        fn advance(&self, steps: u64) {
            self.0.fetch_add(steps, Relaxed);
        }
    }
    let (folder, steps) = (Folder::new(), Arc::new(Steps(0.into())));
    let limits =
        Limits::new().progress(steps.clone()).interrupt(move || steps.0.load(Relaxed) > 1000);
    let mut builder =
        Builder::open(&Engine::new(&Values::with_limits(limits)), folder.path("c.db"))?;
    let stopped = builder.enumerate(&Enumeration::new(&Ruleset::default(), 20)).unwrap_err();
    assert_eq!(stopped.kind(), ErrorKind::Interrupted);
    assert!((6..=8).contains(&builder.catalogue().reach_of("domineering")?));
    Ok(())
}

#[test]
fn errors_carry_their_place_and_their_setting() {
    let (folder, values) = (Folder::new(), Values::with_limits(Limits::new().max_memory(1)));
    folder.write("r.toml", "days = 1\nreach = 99\n");
    let cause = Recipe::read(&Engine::new(&values), folder.path("r.toml")).unwrap_err();
    assert_eq!((cause.path(), cause.line()), (Some(&*folder.path("r.toml")), Some(2)));
    let cause = Engine::new(&values).value(&Ruleset::default().parse("9x9").unwrap()).unwrap_err();
    assert_eq!((cause.kind(), cause.setting()), (ErrorKind::Memory, Some("max_memory")));
}
