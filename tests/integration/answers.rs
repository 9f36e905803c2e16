//! `value`, `calc` and their kin: fields, formats, pipes, and files as people save them.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{Folder, fields, text};

#[test]
fn a_value_comes_with_its_facts() {
    let names =
        "position value outcome left_stop right_stop birthday mean temperature class source";
    let row = Folder::new().ask("value 2x3", names);
    assert_eq!(row, "2x3 {2|-1/2} N 2 -1/2 3 3/4 5/4 switch computed");
}

#[test]
fn calc_takes_negatives_comparisons_and_positions() {
    let line = r#"calc -1/2 '{2|0||0}' '* <> 0' 'cool({2|0}, 1)' 'snort("star:3") + 1.25'"#;
    assert_eq!(Folder::new().ask(line, "value"), "-1/2, Miny(2), true, 1*, {17/4|-7/4}");
}

#[test]
fn normalize_and_moves() {
    let folder = Folder::new();
    assert_eq!(
        folder.ask("normalize '.#..|.#.#'", "shape squares negated"),
        "#.|.. 3 false, .. 2 true"
    );
    let moves = folder.ask("moves '...|#.#'", "player after value wins dominated");
    assert_eq!(
        moves,
        "left .#.|### 0 true false, right ##.|#.# 0 true false, right .##|#.# 0 true false"
    );
}

#[test]
fn a_pipe_is_answered_line_by_line_and_survives_a_bad_one() {
    let folder = Folder::new();
    let mut command = folder.command("value --input - --format jsonl");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut questions = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (question, answer) in [("2x1", r#""value":"1""#), ("..|.", r#""error":"#), ("2x2", "+-1")] {
        writeln!(questions, "{question}").unwrap();
        let line = answers.next().unwrap().unwrap();
        assert!(line.contains(answer), "{line}");
    }
    drop(questions);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::standard();
    let mut child = folder.command("export c.db --format csv").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), String::new()));
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let (folder, clean) = (Folder::new(), "4x3\n#..|...\n##\n");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let variants: Vec<Vec<u8>> = vec![
        clean.into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        utf16(&format!("\u{feff}{clean}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{clean}"), u16::to_be_bytes),
        "# my boards\n\n4 x 3  \n\n#..|...\t\n##".into(),
        "4X3\n#..|...\n##\n".into(),
        "4×3\n#..|...\n##\n".into(),
        "id,Position\n1,4x3\n2,\"#..|...\"\n3,##\n".into(),
        "My boards, 2026\n\nposition,note\n4x3,\"two\nlines\"\n#..|...,5\" wide\n##,\n".into(),
        "position\n4x3\n\"#..\n...\"\n##\n".into(),
        "[\n{\"position\":\"4x3\"},\n{\"position\":\"#..|...\"},\n{\"position\":\"##\"}\n]\n"
            .into(),
        "id;position\r\n1;4x3\r\n2;#..|...\r\n3;##\r\n".into(),
        "{\"position\":\"4x3\"}\n{\"shape\":\"#..|...\"}\n{\"position\":\"##\"}\n".into(),
    ];
    for variant in variants {
        folder.write("in", &variant);
        assert_eq!(folder.ask("value --input in", "value"), "3/2, +-1, 0", "{}", text(&variant));
    }
    folder.write("in", "...\n...\n...\n...\n\n\n#..\r\n...\r\n\r\n##");
    assert_eq!(folder.ask("value --input in --pictures", "value"), "3/2, +-1, 0");
}

#[test]
fn deep_values_and_long_strips_overflow_no_stack() {
    let folder = Folder::new();
    folder.write("deep", format!("{}0{}", "{0|".repeat(10_000), "}".repeat(10_000)));
    assert_eq!(folder.ask("calc --input deep", "birthday"), "10000");
    assert_eq!(folder.ask("value 1x2000 2001x1", "value"), "-1000, 1000");
}

#[test]
fn an_exhausted_budget_is_an_unknown() {
    let folder = Folder::new();
    for (line, advice) in [
        ("value 9x9 --timeout 0.2", "--timeout"),
        ("value 9x9 --max-memory 15M", "--max-memory"),
        ("solve 13x13 --timeout 0.2", "--timeout"),
        ("calc '^2000000000 + +-2' --timeout 0.2", "--timeout"),
        ("calc '^2000000000 + +-2' --max-memory 60M", "--max-memory"),
    ] {
        let output = folder.feed(&format!("{line} --format json"), "");
        let rows: Vec<_> = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            (output.status.code(), &*fields(&rows, "outcome")),
            (Some(1), "unknown"),
            "{line}"
        );
        assert!(text(&output.stderr).contains(advice), "{line}");
    }
}

#[test]
fn reading_changes_no_file() {
    let folder = Folder::new();
    folder.run("enumerate c.db --reach 6");
    let before = folder.listing();
    assert_eq!(
        folder.ask("value 3x2 3x3 --catalogue c.db --probe", "value source"),
        "{1/2|-2} catalogue, null missing"
    );
    assert_eq!(folder.ask("value 3x3 --catalogue c.db", "source"), "computed");
    for line in
        ["info c.db", "verify c.db", "export c.db", "find c.db --class switch", "report c.db html"]
    {
        folder.run(line);
    }
    assert_eq!(folder.listing(), before);
}

#[test]
fn only_the_columns_that_are_asked_for_are_computed() {
    let folder = Folder::new();
    // Each of these values is out of reach, or has a text that is too long to print.
    for (line, outcomes) in [
        ("value 8x6", "L"),
        ("value clobber=(ox)^15", "N"),
        ("calc 'domineering(\"7x7\") + 1/2'", "N"),
        ("family 7x{n} --from 6 --to 7", "R, N"),
    ] {
        assert_eq!(
            folder.ask(&format!("{line} --columns outcome --timeout 20"), "outcome"),
            outcomes,
            "{line}"
        );
    }
    assert_eq!(
        folder.ask("value clobber=(ox)^15 --columns class,mean", "class mean"),
        "infinitesimal 0"
    );
    assert_eq!(folder.ask("calc '(domineering(\"7x7\")) >= 0' --timeout 20", "value"), "false");
    let lines = format!("{0}9x9\n{0}", "2x9\n3x5\n4x4\n".repeat(6));
    let output =
        folder.feed("value --input - --timeout 1 --columns value,reduced --format jsonl", &lines);
    assert_eq!(text(&output.stdout).matches("\"reduced\":\"").count(), 36);
}

#[test]
fn every_command_takes_a_named_position_and_the_rules_in_a_catalogue() {
    let folder = Folder::new();
    folder.write("own.toml", "name = 'own'\nleft = ['x. -> .x']\nright = ['.o -> o.']");
    folder.run("enumerate c.db --ruleset own.toml --reach 4");
    std::fs::remove_file(folder.path("own.toml")).unwrap();
    for line in [
        "value @",
        "normalize @",
        "moves @",
        "solve @",
        "steps @",
        "account @",
        "split @ --after-column 2",
        "draw @",
        "play @",
        "family @(.)^{n} --to 2",
        "export --certificate @",
        "match --left random --right reader --boards @",
        "sweep s.db --player random --boards @",
        "study convergence --boards @",
        "search s.db --maximize temperature --candidates 1 --from @ --columns score",
    ] {
        let ask = |position, more| {
            std::fs::remove_file(folder.path("s.db")).ok();
            folder.run(&format!("{} --catalogue c.db {more}", line.replace('@', position)))
        };
        let [named, flagged] =
            [ask("own=x..o", "--format jsonl"), ask("x..o", "--ruleset own --format jsonl")];
        assert_eq!(named.replace("own=", ""), flagged, "{line}");
    }
}

#[test]
fn the_help_shows_a_position_of_each_game() {
    let (folder, mut shown) = (Folder::new(), 0);
    let help = folder.run("--help");
    for line in help
        .split_once("with a position:\n")
        .unwrap()
        .1
        .lines()
        .take_while(|it| !it.contains("NAME"))
    {
        let (name, position) = line.trim().split_once(' ').unwrap();
        assert!(!folder.rows(&format!("moves '{name}={}'", position.trim())).is_empty(), "{line}");
        shown += 1;
    }
    assert!(shown > 20);
}
