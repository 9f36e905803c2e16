//! Positions and rules are told apart exactly: never by a hash, and never by a name alone.

use std::fmt;
use std::hash::{Hash, Hasher};

use gamecat::engine::Playouts;
use gamecat::jobs::{self, Builder, Enumeration, Sweep};
use gamecat::play::{Strategy, Style};
use gamecat::{
    Catalogue, Engine, Error, ErrorKind, Part, Player, Question, Result, Rules, Ruleset, Values,
};

use crate::support::{Folder, in_project};

/// A heap below zero has the players exchanged. Its `Hash` is lawful, and writes nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Heap(i32);

impl Hash for Heap {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl fmt::Display for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Lie {
    Components,
    Images,
    Negative,
}

/// Left takes one counter, and Right takes this many. One hook may be false.
struct Take(i32, Option<Lie>);

impl Rules for Take {
    type Position = Heap;

    fn name(&self) -> &str {
        "one-or-two"
    }

    fn parse(&self, text: &str) -> Result<Heap> {
        text.parse().map(Heap).map_err(|_| Error::new(ErrorKind::Input, "no heap"))
    }

    fn size(&self, heap: &Heap) -> usize {
        heap.0.unsigned_abs() as usize
    }

    fn moves(
        &self,
        &Heap(heap): &Heap,
        by: Player,
        visit: &mut impl FnMut(Heap) -> Result<()>,
    ) -> Result<()> {
        let taken = if (by == Player::Left) == (heap > 0) { 1 } else { self.0 };
        if heap.abs() >= taken { visit(Heap(heap - taken * heap.signum())) } else { Ok(()) }
    }

    fn components(&self, heap: &Heap, visit: &mut impl FnMut(Heap) -> Result<()>) -> Result<()> {
        match heap.0 {
            0 => Ok(()),
            4 if self.1 == Some(Lie::Components) => {
                [1, 1].map(Heap).into_iter().try_for_each(visit)
            }
            _ => visit(heap.clone()),
        }
    }

    fn oriented(&self, heap: &Heap) -> Result<Heap> {
        Ok(Heap(if self.1 == Some(Lie::Images) { heap.0.abs() } else { heap.0 }))
    }

    fn negative(&self, heap: &Heap) -> Result<Option<Heap>> {
        Ok(match self.1 {
            Some(Lie::Negative) => Some(Heap(heap.0 - heap.0.signum())),
            Some(_) => None,
            None => Some(Heap(-heap.0)),
        })
    }

    fn normalize(&self, heap: &Heap) -> Result<(Heap, bool)> {
        Ok(match self.1 {
            Some(Lie::Negative) if heap.0 == 3 => (Heap(2), true),
            Some(_) => (self.oriented(heap)?, false),
            None => (Heap(heap.0.abs()), heap.0 < 0),
        })
    }

    fn images(&self, _: &Heap) -> Option<u32> {
        Some(1)
    }

    fn regions(&self, size: usize) -> Result<Vec<Heap>> {
        Ok(vec![Heap(size as i32)])
    }
}

#[test]
fn a_game_whose_hash_writes_nothing_is_solved_rightly() -> Result<()> {
    for rules in [Ruleset::new(Take(2, None)), Ruleset::light(Take(2, None))] {
        let values = Values::new();
        let (solver, evaluator) = (Engine::new(&values), Engine::new(&values));
        for (a, b) in (-9..10).flat_map(|a| (-9..10).map(move |b| (a, b))) {
            let [a, b] = [a, b].map(|heap: i32| rules.parse(&heap.to_string()).unwrap());
            let sum = values.add(evaluator.value(&a)?.0, evaluator.value(&b)?.0)?;
            let question = Question::new([a.clone(), b.clone()].map(Part::Position)).reach(0);
            assert_eq!(solver.solve(&question)?.outcome(), Some(values.outcome(sum)), "{a} {b}");
        }
    }
    Ok(())
}

#[test]
fn a_false_hook_is_named_with_its_counterexample() {
    for (lie, start, words) in [
        (Lie::Components, "6", "components of one-or-two must be wrong: by its moves \"4\""),
        (Lie::Images, "-2", "images of one-or-two must be wrong"),
        (Lie::Negative, "5", "negative or images of one-or-two must be wrong: by its moves \"3\""),
    ] {
        let heap = Ruleset::new(Take(2, Some(lie))).parse(start).unwrap();
        let said = Engine::new(&Values::new()).value(&heap).unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_coded_game_that_has_changed_is_refused_by_every_kind_of_file() -> Result<()> {
    let (folder, values) = (Folder::new(), Values::new());
    let [old, same, new] = [2, 2, 3].map(|taken| Ruleset::new(Take(taken, None)));
    let (engine, path) = (Engine::new(&values), |name| folder.path(name));
    let sweep = |rules| {
        Playouts::parse(rules, "7", Some(4))
            .map(|it| Sweep::new("s", Style::new(Strategy::Random), it))
    };
    Builder::open(&engine, path("listed.db"))?.enumerate(&Enumeration::new(&old, 6))?;
    Builder::open(&engine, path("swept.db"))?.play(&sweep(&old)?)?;
    Engine::new(&values).grow(path("grown.db"))?.value(&old.parse("6")?)?;
    jobs::enumerate_packed(&engine, path("listed.pack"), &Enumeration::new(&old, 6))?;
    jobs::merge(&engine, path("merged.db"), &[path("listed.pack")])?;
    jobs::ship(
        &engine,
        &Catalogue::open(path("swept.db"))?,
        path("shipped.db"),
        &Default::default(),
    )?;
    for name in ["listed.db", "swept.db", "grown.db", "listed.pack", "merged.db", "shipped.db"] {
        let reader = Engine::new(&values).read(path(name))?;
        assert_eq!(reader.value(&same.parse("6")?)?.0, engine.value(&old.parse("6")?)?.0);
        let before = folder.listing();
        let mut refusals = vec![reader.value(&new.parse("6")?).map(drop)];
        refusals.push(
            jobs::verify(
                &engine.renewed(&values).with_rules(new.clone()),
                &reader.catalogues()[0],
                false,
            )
            .map(drop),
        );
        if name.ends_with("db") {
            refusals
                .push(Builder::open(&engine, path(name))?.enumerate(&Enumeration::new(&new, 9)));
            refusals.push(Builder::open(&engine, path(name))?.play(&sweep(&new)?));
        }
        for refusal in refusals {
            assert!(
                refusal.is_err_and(|cause| cause.to_string().contains("which differ at")),
                "{name}"
            );
        }
        assert_eq!(folder.listing(), before);
    }
    Ok(())
}

const EDGE: &str = "name = 'edge'\nleft = ['.|. -> #|#']\nright = ['..|?? -> ##|??']";

#[test]
fn boards_that_differ_only_in_size_are_told_apart() {
    let folder = Folder::new();
    folder.write("e.toml", EDGE);
    assert_eq!(
        folder.ask("solve --ruleset e.toml 2x8 '........|........|########' -3/2", "outcome"),
        "L"
    );
}

/// The solver of format 2 wrote this fixture, and two of its verdicts are wrong.
#[test]
fn doubtful_verdicts_of_format_2_are_never_used_until_they_are_proved_again() {
    let folder = Folder::new();
    folder
        .write("old.db", std::fs::read(in_project("tests/fixtures/format-2-verdicts.db")).unwrap());
    folder.write("e.toml", EDGE);
    let sums = "SELECT group_concat(parts, char(10)) FROM verdicts";
    folder.write(
        "sums",
        folder.sql("old.db").query_row(sums, [], |row| row.get::<_, String>(0)).unwrap(),
    );
    let solve = |more| {
        folder.rows(&format!("solve --ruleset e.toml --input sums --reach 0 --threads 1 {more}"))
    };
    let outcomes = |more| crate::support::fields(&solve(more), "outcome");
    assert_eq!(outcomes("--catalogue old.db"), outcomes(""));
    folder.refuses("verify old.db", 1, &["is wrong", "gamecat rebuild", "2 faults"]);
    folder.run("merge copy.db old.db");
    assert_eq!(outcomes("--catalogue copy.db"), outcomes(""));
    folder.run("rebuild old.db");
    folder.digest("old.db");
    assert_eq!(outcomes("--catalogue old.db"), outcomes(""));
    let nodes = |more| solve(more).iter().map(|row| row["nodes"].as_u64().unwrap()).sum::<u64>();
    assert!(nodes("--catalogue old.db") < nodes("--catalogue copy.db"));
}

#[test]
fn every_game_of_format_1_keeps_its_digest() -> Result<()> {
    let mut digests = Vec::new();
    for (name, text, reach) in [
        ("one-or-two", "5", 3),
        ("domineering", "3x4", 5),
        ("col", "path:5", 3),
        ("snort", "star:3", 3),
        ("node-kayles", "path:5", 3),
        ("konane", ".xo.xo.", 4),
        ("amazons", "x...o", 3),
        ("clobber", "xoxoxo", 4),
        ("cutcake", "2x8", 6),
    ] {
        let (folder, engine) =
            (Folder::new(), Engine::new(&Values::new()).with_rules(Ruleset::new(Take(2, None))));
        let (rules, mut builder) =
            (engine.rules(name)?, Builder::open(&engine, folder.path("c.db"))?);
        let games = Playouts::new().board(rules.parse(text)?, 8).seed(3);
        builder.enumerate(&Enumeration::new(&rules, reach))?;
        builder.play(
            &Sweep::new("s", Style::new(Strategy::Slipping).reach(reach), games).grow(true),
        )?;
        builder.days(2)?;
        digests.push(builder.catalogue().digest()?[..8].to_string());
    }
    assert_eq!(
        digests.join(" "),
        "d055e932 dfea4862 434daf80 c3182321 d3e6ba07 3e3c05b2 f0fc4fa4 5fc85ece 72cc3cbe"
    );
    Ok(())
}
