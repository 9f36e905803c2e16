//! Rule files, the games that are made from a name, and the games that the field studies.

use crate::support::{Folder, fields};

const PUSH: &str =
    "name = 'push'\nleft = ['x. -> .x', 'xo. -> .x#']\nright = ['.o -> o.', '.xo -> #o.']\n";

fn with_push() -> Folder {
    let folder = Folder::new();
    folder.write("push.toml", PUSH);
    folder
}

#[test]
fn textbook_positions_have_their_values() {
    let folder = Folder::new();
    for (ruleset, positions, values) in [
        ("nim", "7+3 1000000 0", "*4, *1000000, 0"),
        ("octal:.770", "5 11 70 103", "*4, *6, *6, *2"),
        ("subtraction:3,1/2,3", "1 2", "1, {1|0}"),
        ("cram", "2x3 1x4 4x4", "*, *2, 0"),
        ("impartial-domineering", "2x3", "*"),
        ("hackenbush", "stalk:LRRL stalk:... edges:0-0L,0-1R,0-1R", "3/8, *3, -1"),
        ("arc-kayles", "2x3 edges:0-1L,1-2R", "*, *"),
        ("digraph-placement", "arcs:0-1@LR arcs:@LLR '&AO@LR'", "1/2, 1, 1/2"),
        ("toads-and-frogs", "x.xoo xx.oo x..o", "^, *, 0"),
        ("nogo", "1x1 1x2 1x3 x.", "0, *, +-1, 0"),
        ("clobber", "'(xo)^2' '((x)^2o)^1'", "+-{*,^}, ^"),
    ] {
        let [found, expected] = [
            format!("value --ruleset {ruleset} {positions}"),
            format!("calc '{}'", values.replace(", ", "' '")),
        ];
        assert_eq!(folder.ask(&found, "value"), folder.ask(&expected, "value"), "{ruleset}");
    }
    let sum = r#"calc 'octal:0.77("5") + subtraction:1,2("2") - Nim("6")'"#;
    assert_eq!(folder.ask(sum, "value"), "0");
    // Under a game of heaps a number is a heap, unless it is in brackets.
    assert_eq!(folder.ask("solve --ruleset nim 5 6 3", "outcome"), "P");
    assert_eq!(folder.ask("solve --ruleset nim 5 '(6)'", "outcome"), "L");
    assert_eq!(
        folder
            .ask("moves --ruleset octal:0.77 4+1", "move")
            .split(", ")
            .take(5)
            .collect::<Vec<_>>(),
        ["4>3", "4>2+1", "4>2", "4>1+1", "1>0"]
    );
}

#[test]
fn nogo_parts_between_opposite_stones() {
    let folder = Folder::new();
    assert_eq!(folder.rows("normalize --ruleset nogo ..xo..").len(), 2);
    assert_eq!(folder.rows("normalize --ruleset nogo ..xx..").len(), 1);
    folder.refuses("value --ruleset nogo xo.", 1, &["a1", "no liberty"]);
}

#[test]
fn families_of_graphs_are_the_graphs_that_they_name() {
    let folder = Folder::new();
    let normal = |graph: &str| folder.ask(&format!("normalize --ruleset snort {graph}"), "key");
    for (named, other) in [
        ("wheel:3", "complete:4"),
        ("wheel:4", "edges:0-1,0-2,0-3,0-4,1-2,2-3,3-4,4-1"),
        ("bipartite:1,4", "star:4"),
        ("hypercube:3", "petersen:4,1"),
        ("petersen:5,2", "g6:IheA@GUAo"),
        ("spider:1,2,2", "edges:0-1,0-2,2-3,0-4,4-5"),
        ("caterpillar:1,0,2", "edges:0-1,1-2,0-3,2-4,2-5"),
        ("queens:1x5", "complete:5"),
        ("kings:2x3", "edges:0-1,1-2,3-4,4-5,0-3,1-4,2-5,0-4,1-3,1-5,2-4"),
    ] {
        assert_eq!(normal(named), normal(other), "{named}");
    }
    folder.refuses("value --ruleset snort hypercube:40", 1, &["limit"]);
    folder.refuses("value --ruleset clobber '(xo)^99999999999'", 1, &["limit"]);
}

#[test]
fn every_new_game_is_enumerated_swept_drawn_and_verified() {
    let folder = with_push();
    for (ruleset, reach, board) in [
        ("nogo", 5, "3x3"),
        ("cram", 7, "4x4"),
        ("arc-kayles", 4, "edges:0-1L,1-2R,2-3,3-0L,3-4,4-5R"),
        ("hackenbush", 3, "edges:0-1L,1-2R,0-2,2-2L,0-3R"),
        ("digraph-placement", 3, "arcs:0-1,1-2,3-2,4-3@LRLRL"),
        ("nim", 9, "5+4"),
        ("octal:0.77", 20, "19"),
        ("subtraction:1,3/2,3", 20, "19"),
        ("toads-and-frogs", 7, "xx...oo"),
        ("elephants-and-rhinos", 7, "xx...oo"),
        ("fission", 7, ".....|..x..|....."),
        ("cannibal-clobber", 5, "checker:2x4"),
        ("impartial-snort", 4, "cycle:6"),
        ("push.toml", 6, "x.x..o.o"),
        ("impartial-push.toml", 5, "x.x..o.o"),
    ] {
        folder.run(&format!("enumerate c.db --ruleset {ruleset} --reach {reach}"));
        folder.run(&format!(
            "sweep c.db --ruleset {ruleset} --name {ruleset} --player reader --boards '{board}:4'"
        ));
        assert!(
            folder.run(&format!("draw --ruleset {ruleset} '{board}'")).contains("<svg"),
            "{ruleset}"
        );
        assert_eq!(
            folder.ask(&format!("solve --ruleset {ruleset} --reach 0 '{board}'"), "outcome"),
            folder.ask(&format!("value --ruleset {ruleset} '{board}'"), "outcome"),
        );
    }
    std::fs::remove_file(folder.path("push.toml")).unwrap();
    let checked = folder.feed("verify c.db --deep", "");
    assert!(checked.status.success() && checked.stderr.is_empty(), "{checked:?}");
}

#[test]
fn a_catalogue_carries_its_rules_through_every_job() {
    let folder = with_push();
    folder.write(
        "recipe.toml",
        "ruleset = 'push.toml'\nreach = 6\n[[sweep]]\nplayer = 'random'\nboards = 'xx....oo:10'",
    );
    folder.run("build whole.db --recipe recipe.toml");
    for shard in [1, 2] {
        folder
            .run(&format!("enumerate {shard}.db --ruleset push.toml --reach 6 --shard {shard}/2"));
        folder.run(&format!(
            "sweep {shard}.db --ruleset push --player random --boards xx....oo:10 --shard {shard}/2"
        ));
    }
    let value = folder.ask("value --ruleset push.toml x..o.", "value");
    std::fs::remove_file(folder.path("push.toml")).unwrap();
    folder.run("merge c.db 1.db 2.db");
    assert_eq!(folder.digest("c.db"), folder.digest("whole.db"));
    folder.run("ship c.db top.db --top 5 --sweep random --reach 5");
    assert_eq!(folder.ask("value --ruleset push x..o. --catalogue top.db --probe", "value"), value);
    assert!(!folder.rows(&format!("find top.db --value='{value}'")).is_empty());
    folder
        .run("search c.db --ruleset push --maximize temperature --candidates 200 --max-squares 8");
    folder.run("verify c.db --deep");
    folder
        .sql("c.db")
        .execute_batch(
            "UPDATE metadata SET value = replace(value, '.x#', '.xx') WHERE name = 'rules push'",
        )
        .unwrap();
    folder.refuses("verify c.db", 1, &["digest"]);
}

#[test]
fn other_rules_under_a_stored_name_are_refused_before_anything_is_written() {
    let folder = with_push();
    folder.write("other.toml", "name = 'push'\nleft = ['x. -> .x']\nright = ['.o -> o.']");
    folder.write(
        "impostor.toml",
        "name = 'domineering'\nleft = ['.. -> ##']\nright = ['.|. -> #|#']",
    );
    folder.write("rows", "x.o\n");
    folder.run("enumerate work.db --ruleset push.toml --reach 4");
    folder.run("enumerate work.db --reach 4");
    folder.run("ship work.db c.db");
    folder.run("enumerate other.db --ruleset other.toml --reach 4");
    let before = folder.listing();
    for job in [
        "enumerate c.db --ruleset other.toml --reach 3",
        "enumerate c.db --ruleset other.toml --reach 5",
        "sweep c.db --ruleset other.toml --player random --boards x..o",
        "search c.db --ruleset other.toml --maximize temperature --candidates 9",
        "import c.db --ruleset other.toml --input rows",
        "value --ruleset other.toml x.o --catalogue c.db",
        "value --ruleset other.toml x.....o --catalogue c.db --grow",
        "value --ruleset impostor.toml 2x1 --catalogue c.db",
        "find c.db --ruleset other.toml",
        "merge c.db other.db",
    ] {
        folder.refuses(job, 1, &["other rules under the name"]);
        assert_eq!(folder.listing(), before, "{job}");
    }
    assert_eq!(folder.ask("solve impostor.toml=1x4 1x4 --reach 0", "outcome"), "P");
    // The same rules are known however they are written.
    folder.write("same.toml", "\u{feff}name = \"push\"\r\nright = ['.o->o.', '.o -> o.']\r\nleft = ['x.  ->  .x'] # a step\r\n");
    assert_eq!(
        folder.ask("value --ruleset same.toml x.o --catalogue other.db", "source"),
        "catalogue"
    );
}

#[test]
fn a_fault_in_a_rule_file_is_named_with_its_line() {
    let folder = Folder::new();
    for (left, words) in [
        ("'x. .x'", "two grids with ->"),
        ("'x. -> .x.'", "1x2 and 1x3"),
        ("'x? -> .x'", "must stay ?"),
        ("'x. -> x.'", "changes nothing"),
        ("'x! -> .x'", "column 2"),
        ("'x........ -> .x.......'", "limit of 8"),
        ("'abcdefgh -> i.......'", "at most 8 letters"),
        (&"'x. -> .x',".repeat(65), "at most 64 rules"),
        ("7", "string"),
    ] {
        folder.write("bad.toml", format!("name = 'bad'\nright = ['o -> .']\nleft = [\n{left}]"));
        folder.refuses("value --ruleset bad.toml x.", 1, &["bad.toml:4:", words]);
    }
    folder.refuses("value --ruleset absent.toml x.", 1, &["absent.toml"]);
    folder.write("loop.toml", "name = 'loop'\nleft = ['x. -> .x']\nright = ['.x -> x.']");
    for job in [
        "value x..",
        "enumerate c.db --reach 3",
        "solve x.",
        "sweep c.db --player random --boards x..",
    ] {
        folder.refuses(&format!("{job} --ruleset loop.toml"), 1, &["for ever", "x."]);
    }
    assert_eq!(fields(&folder.rows("value --ruleset loop.toml 'x#.'"), "value"), "0");
}

#[test]
fn enumeration_reaches_what_play_meets() {
    let folder = Folder::new();
    folder.run("enumerate c.db --ruleset clobber --box 1x14");
    assert_eq!(
        folder.ask("value --ruleset clobber '(xo)^7' --catalogue c.db", "source"),
        "catalogue"
    );
    for ruleset in ["col", "snort"] {
        folder.run(&format!("enumerate c.db --ruleset {ruleset} --reach 4"));
        folder.run(&format!("enumerate c.db --ruleset {ruleset} --reach 4 --tinted"));
        let before = folder.ask("info c.db", "regions");
        for board in ["cycle:5", "complete:5", "bowtie", "star:4"] {
            folder.run(&format!("sweep c.db --ruleset {ruleset} --name {ruleset}{board} --player random --boards {board}"));
        }
        assert_eq!(folder.ask("info c.db", "regions"), before, "{ruleset}");
    }
    folder.refuses("enumerate c.db --reach 3 --tinted", 1, &["paint a graph"]);
}
