//! `search`, `reachable`, certificates, and the records that the project claims.

use std::collections::HashMap;

use gamecat::value::Rational;
use gamecat::{Engine, Player, Position, Result, Ruleset, Value, Values};

use crate::support::{Folder, fields, in_project, succeeds, text};

const FOURTEEN: &str = "##.#.|##...|....#|#...#|..###";

/// Past this size the certificate's checker is slow, and the plain evaluator stands in.
const CHECKED: usize = 19;

/// `ruleset goal squares score value shape`, for each line of `records.tsv`.
fn records() -> Vec<[String; 6]> {
    let table = std::fs::read_to_string(in_project("catalogues/records.tsv")).unwrap();
    let row = |line: &str| Vec::from_iter(line.split('\t').map(String::from)).try_into().unwrap();
    table.lines().skip(1).map(row).collect()
}

/// From the definition and sums: no symmetry, and no shortcut.
fn naive(
    values: &Values,
    position: &Position,
    memo: &mut HashMap<Position, Value>,
) -> Result<Value> {
    if let Some(&g) = memo.get(position) {
        return Ok(g);
    }
    let mut sides = [Vec::new(), Vec::new()];
    for (player, side) in [Player::Left, Player::Right].into_iter().zip(&mut sides) {
        for (_, after) in position.moves(player)? {
            let add = |sum, part| values.add(sum, naive(values, &part, memo)?);
            side.push(after.components()?.into_iter().try_fold(values.zero(), add)?);
        }
    }
    let g = values.game(&sides[0], &sides[1])?;
    memo.insert(position.clone(), g);
    Ok(g)
}

fn largest_degree(graph: &str) -> i64 {
    let edges = graph.trim_start_matches("edges:").split('@').next().unwrap();
    let ends = Vec::from_iter(edges.split([',', '-']));
    ends.iter().map(|end| ends.iter().filter(|other| *other == end).count()).max().unwrap() as i64
}

#[test]
fn the_records_are_what_they_claim() -> Result<()> {
    let values = Values::new();
    let engine = Engine::new(&values);
    assert!(records().len() > 30);
    for [ruleset, goal, squares, score, value, shape] in records() {
        let region = engine.rules(&ruleset)?.parse(&shape)?;
        let (size, g) = (region.size(), engine.value(&region)?.0);
        let is_checked = ruleset == "domineering" && size <= CHECKED;
        assert!(is_checked || g == naive(&values, &region, &mut HashMap::new())?);
        assert_eq!((size.to_string(), values.text(g)?), (squares, value), "{shape}");
        let score: Rational = score.parse().unwrap();
        match &*goal {
            "temperature" => assert_eq!(values.temperature(g)?, score, "{shape}"),
            "excess" => {
                assert_eq!(values.temperature(g)? - largest_degree(&shape), score, "{shape}")
            }
            _ => assert_eq!(g, values.nimber(score.to_integer() as u32)?, "{shape}"),
        }
    }
    Ok(())
}

#[test]
fn the_graph_with_four_arms_is_hotter() {
    let results = std::fs::read_to_string(in_project("docs/results.md")).unwrap();
    let call = results.lines().find(|line| line.starts_with("gamecat value --ruleset arc-kayles"));
    assert_eq!(Folder::new().ask(&call.unwrap()["gamecat ".len()..], "value"), "+-17/8");
}

#[test]
#[ignore = "needs python3"]
fn the_checker_confirms_records_and_refutes_forgeries() {
    let folder = Folder::new();
    let check = |certificate: &str| {
        folder.write("certificate.jsonl", certificate);
        let mut python = folder.tool("python3");
        python.arg(in_project("examples/check_certificate.py")).arg("certificate.jsonl");
        python
    };
    let is_quick =
        |row: &[String; 6]| row[0] == "domineering" && row[2].parse::<usize>().unwrap() <= CHECKED;
    for [_, goal, _, score, _, shape] in records().into_iter().filter(is_quick) {
        let certificate = folder.run(&format!("export --certificate '{shape}'"));
        let temperature = if goal == "nimber" { "0" } else { &score };
        assert!(
            succeeds(&mut check(&certificate)).contains(&format!("temperature {temperature},"))
        );
    }
    folder.write(
        "reach.toml",
        "name = 'reach'\nleft = ['x?. -> .?x', '#|. -> #|#']\nright = ['?.o -> ?o#']",
    );
    for (ruleset, position) in [
        ("reach.toml", "x#..o|.x..o"),
        ("toads-and-frogs", "xx..oo"),
        ("impartial-fission", "....|.xx.|...."),
    ] {
        let certificate =
            folder.run(&format!("export --ruleset {ruleset} --certificate '{position}'"));
        assert!(succeeds(&mut check(&certificate)).starts_with("confirmed"), "{ruleset}");
        let forged = certificate.split_once('\n').unwrap().1;
        assert!(text(&check(forged).output().unwrap().stderr).starts_with("refuted"), "{ruleset}");
    }
    let honest = folder.run(&format!("export --certificate '{FOURTEEN}'"));
    assert!(succeeds(&mut check(&honest)).starts_with("confirmed"));
    let claim = honest.trim_end().rfind('\n').unwrap();
    for forged in [
        honest.replace(r#""temperature":"2""#, r#""temperature":"17/8""#),
        honest.replace(r#""claim":"#, r#""claim":"2x3","was":"#),
        honest.replacen(r#""left":[[]]"#, r#""left":[]"#, 1),
        honest.replacen(r#""value":1"#, r#""value":0"#, 1),
        honest[..claim].into(),
    ] {
        let output = check(&forged).output().unwrap();
        assert!(!output.status.success() && text(&output.stderr).starts_with("refuted"));
    }
}

#[test]
#[ignore = "needs python3"]
fn the_base_of_the_induction_for_xxo_holds() {
    let folder = Folder::new();
    let mut python = folder.tool("python3");
    python.arg("-B").arg(in_project("examples/prove_xxo.py"));
    assert!(succeeds(&mut python).starts_with("confirmed"));
}

#[test]
fn the_frontiers_start_as_their_files_say() {
    let folder = Folder::new();
    for (file, family) in [
        ("b316632.txt", "node-kayles=grid:3x{n} --to 16"),
        ("b316533.txt", "node-kayles=petersen:{n},2 --from 5 --to 21"),
        ("impartial-nogo-1xn.txt", "impartial-nogo=1x{n} --to 16"),
    ] {
        folder.run(&format!("family {family} --b-file {file}"));
        let kept = std::fs::read_to_string(in_project(&format!("catalogues/frontiers/{file}")));
        let found = std::fs::read_to_string(folder.path(file)).unwrap();
        assert!(found.lines().count() >= 16 && kept.unwrap().starts_with(&found), "{file}");
    }
    assert_eq!(folder.ask("value --ruleset clobber (xxo)^29 (xxo)^40", "value"), "^15, ^20");
}

#[test]
fn a_search_finds_what_enumeration_does_with_any_number_of_threads() {
    let folder = Folder::new();
    folder.run("enumerate all.db --reach 11");
    let search = |file, options| {
        let line = format!("search {file} --maximize temperature --max-squares 11 {options}");
        let mut finds = folder.rows(&line);
        finds.sort_by_key(|find| find["squares"].as_u64());
        finds
    };
    let finds = search("one.db", "--candidates 120000 --threads 1");
    assert_eq!(
        fields(&finds, "temperature"),
        folder.ask("report all.db values", "highest_temperature")
    );
    search("four.db", "--candidates 120000 --threads 4");
    assert_eq!(folder.digest("one.db"), folder.digest("four.db"));
    // It resumes from its finds, and a timeout is a normal end.
    assert_eq!(fields(&search("one.db", "--candidates 1"), "shape"), fields(&finds, "shape"));
    search("one.db", "--timeout 0.2");
}

#[test]
fn the_other_goals_and_methods_find_their_first_steps() {
    let folder = Folder::new();
    for (options, score) in [
        ("--maximize nimber --max-squares 12", "2"),
        ("--maximize nimber --ruleset node-kayles --max-squares 7", "3"),
        ("--maximize temperature --box 3x3 --method beam", "3/2"),
        ("--maximize temperature --ruleset clobber --max-squares 6 --method annealing", "0"),
        ("--maximize nimber --max-squares 12 --method composition", "2"),
        ("--maximize temperature --max-squares 16 --method composition", "7/4"),
        ("--maximize temperature --ruleset amazons --max-squares 5 --method composition", "1"),
        ("--maximize excess --ruleset snort --max-squares 5", "0"),
    ] {
        let finds =
            folder.rows(&format!("search c.db {options} --until {score} --candidates 2000000"));
        let [found, wanted] =
            [&*fields(&finds[..1], "score"), score].map(|score| score.parse::<Rational>().unwrap());
        assert!(found >= wanted, "{options}");
    }
    folder.digest("c.db");
}

#[test]
fn composition_finds_the_same_with_any_number_of_threads() {
    let folder = Folder::new();
    let line = "--maximize temperature --method composition --max-squares 14 --candidates 3000";
    for (file, options) in [("one.db", "--threads 1"), ("four.db", "--threads 4")] {
        folder.run(&format!("search {file} {line} {options}"));
    }
    assert_eq!(folder.digest("one.db"), folder.digest("four.db"));
    folder.refuses(&format!("search new.db --ruleset snort {line}"), 1, &["grid"]);
}

/// Plays the named dominoes in turn on an empty board, which must allow each.
fn replay(board: &str, first: &str, moves: &str) -> Position {
    let (rows, columns) = board.split_once('x').unwrap();
    let mut grid = vec![vec!['.'; columns.parse().unwrap()]; rows.parse().unwrap()];
    for (turn, domino) in moves.split_whitespace().enumerate() {
        let square = |name: &str| {
            (name[1..].parse::<usize>().unwrap() - 1, usize::from(name.as_bytes()[0] - b'a'))
        };
        let (a, b) = domino.split_once('-').map(|(a, b)| (square(a), square(b))).unwrap();
        let vertical = (turn % 2 == 0) == (first == "left");
        assert_eq!(b, if vertical { (a.0 + 1, a.1) } else { (a.0, a.1 + 1) }, "{domino}");
        for (row, column) in [a, b] {
            assert_eq!(std::mem::replace(&mut grid[row][column], '#'), '.', "{domino}");
        }
    }
    Ruleset::default()
        .parse(&Vec::from_iter(grid.into_iter().map(String::from_iter)).join("|"))
        .unwrap()
}

#[test]
fn a_witness_replays() {
    let folder = Folder::new();
    let components = |position: Position| position.components().unwrap();
    let hottest = records().into_iter().find(|row| row[3] == "33/16").unwrap();
    for (position, options) in
        [(FOURTEEN, ""), (&*hottest[5], ""), ("..#.|##..", ""), ("..|..", "--board 5x6")]
    {
        let row = &folder.rows(&format!("reachable '{position}' {options}"))[0];
        let [board, first, moves] =
            ["board", "first", "moves"].map(|name| row[name].as_str().unwrap());
        assert_eq!(
            components(replay(board, first, moves)),
            components(Ruleset::default().parse(position).unwrap())
        );
    }
    // No domino covers the hole; and Right would have to move twice running.
    assert_eq!(folder.ask("reachable '...|.#.|...'", "reachable"), "false");
    assert_eq!(folder.ask("reachable .. --board 1x8", "reachable"), "false");
}
