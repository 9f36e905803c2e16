//! Input as people write it: the answer that was meant, or a note on how it was read.

use crate::support::{Folder, fields, text};

/// Some fields of a call's rows, and what it says on standard error.
fn answer(line: &str, input: &str, names: &str) -> (String, String) {
    let output = Folder::new().feed(&format!("{line} --format json"), input);
    let rows: Vec<_> = serde_json::from_slice(&output.stdout).unwrap_or_default();
    (fields(&rows, names), text(&output.stderr))
}

#[test]
fn vertices_may_be_numbered_from_one() {
    let line = "value --ruleset node-kayles edges:1-2,2-3 edges:1-2,2-3@... edges:1-2,2-3@....";
    assert_eq!(answer(line, "", "value"), ("*2, *2, *3".into(), String::new()));
    let (value, said) = answer("value --ruleset node-kayles edges:0-1,3-4", "", "value");
    assert!(value == "*" && said.contains("no vertex 2"), "{value} {said}");
    // This is the graph with vertex 0 alone, which must not come back without it.
    let lone = gamecat::Ruleset::named("snort").unwrap().parse("g6:BG").unwrap();
    assert_eq!(lone.to_string(), "edges:1-2@...");
}

#[test]
fn an_empty_board_points_to_the_chequered_one() {
    for ruleset in ["clobber", "konane", "amazons"] {
        for command in ["solve", "value"] {
            let (outcome, said) =
                answer(&format!("{command} --ruleset {ruleset} 4x4"), "", "outcome");
            assert!(outcome == "P" && said.contains("checker:4x4"), "{said}");
        }
    }
    let (after, said) = answer("moves --ruleset clobber checker:2x2", "", "after");
    assert!(after.starts_with(".x|ox, .o|xx") && said.is_empty(), "{after}");
}

#[test]
fn a_multiple_has_a_raised_dot() {
    Folder::new().refuses("calc 2.↑", 1, &["2·↑"]);
    let (truth, said) = answer("calc '2↑ == ⇑'", "", "value");
    assert!(truth == "false" && said.contains("2 + ↑") && said.contains("2·↑"), "{said}");
    let line = "calc '2·↑ == ⇑' '-3 · {2|0}' '2^' .5";
    assert_eq!(answer(line, "", "value"), ("true, {-2|-4}, 2^, 1/2".into(), String::new()));
}

#[test]
fn json_is_read_however_it_is_laid_out() {
    for input in [
        r#"[{"position": "2x3"}, {"grid": "..|.."}]"#,
        r#"["2x3","2x2"]"#,
        "[\n  {\n    \"note\": \"a ] \\\" }\",\n    \"position\": \"2x3\"\n  },\n  \"2x2\"\n]\n",
        "{\n \"shape\": \"2x3\",\n \"seen\": [1, {}]\n}\n{\n \"grid\": [\n\"..\",\n\"..\"]\n}",
        "[{\n\"Position\": \"2x3\"}, {\"board\": \"2x2\"}]",
        "{\"grid\":\"...|...\",\"temperature\":\"5/4\"}\n{\"grid\":\"..|..\"}\n",
    ] {
        assert_eq!(
            answer("value --input -", input, "value"),
            ("{2|-1/2}, +-1".into(), String::new())
        );
    }
    for (input, words) in [
        (r#"{"name": "2x2"}"#, "position, shape, board, grid"),
        ("[\n\"2x2\",\n7\n]", "input:3: \"7\" is neither"),
        ("[\n{\"position\": \"2x2\"", "input:2: this is not one JSON object: EOF"),
    ] {
        let said = answer("value --input -", input, "value").1;
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn sparse6_is_read() {
    let shapes = |graphs| answer("normalize --ruleset snort --input -", graphs, "shape").0;
    // The last is the example in nauty's description of the format.
    assert_eq!(
        shapes(">>sparse6<<:Bd\n:Cdf\n:An\n:Fa@x^\n"),
        shapes("path:3\npath:4\npath:2\nedges:0-1,0-2,1-2,5-6\n")
    );
}

#[test]
fn every_line_has_a_row_when_a_budget_runs_out() {
    let folder = Folder::new();
    folder.write("in", "2x2\n9x9\n2x3\n9x9\n");
    for limit in ["--timeout 0.5", "--max-memory 15M"] {
        let output = folder.feed(&format!("value --input in --format json {limit}"), "");
        let rows: Vec<_> = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(fields(&rows, "outcome"), "N, unknown, N, unknown", "{limit}");
        assert_eq!(output.status.code(), Some(1));
    }
}

#[test]
fn each_line_of_a_pipe_has_the_whole_timeout() {
    let folder = Folder::new();
    folder.write("in", String::from_iter((0..1500).map(|n| format!("{{{n}|0}} {{1|-{n}}} 2x3\n"))));
    let mut command = folder.command("solve --input - --format jsonl --timeout 2");
    let child = command.stdin(std::fs::File::open(folder.path("in")).unwrap()).spawn().unwrap();
    // Its answers fill the pipe, so the time passes in the middle of lines that came together.
    std::thread::sleep(std::time::Duration::from_secs(3));
    let output = child.wait_with_output().unwrap();
    assert_eq!((text(&output.stdout).lines().count(), &*text(&output.stderr)), (1500, ""));

    // Few lines are answered in turn, and many are shared out.
    for (command, easy) in [("solve", 2), ("value", 2), ("value", 40)] {
        let lines = format!("{0}13x13\n{0}", "2x3\n".repeat(easy));
        let (outcomes, said) =
            answer(&format!("{command} --input - --timeout 1"), &lines, "outcome");
        assert_eq!(outcomes, format!("{0}, unknown, {0}", vec!["N"; easy].join(", ")));
        assert_eq!(said.lines().count(), 1, "{said}");
    }
}

#[test]
fn a_catalogue_without_its_pragmas_is_told_how_to_get_them() {
    let folder = Folder::standard();
    folder.run("rebuild c.db");
    let digest = folder.digest("c.db");
    folder.sql("c.db").execute_batch("PRAGMA application_id = 0; PRAGMA user_version = 0").unwrap();
    let said = folder.refuses("info c.db", 1, &["application_id", "user_version = 3"]);
    folder.sql("c.db").execute_batch(&said[said.find("PRAGMA").unwrap()..]).unwrap();
    assert_eq!(folder.digest("c.db"), digest);
}

#[test]
fn a_switch_of_a_sum_has_brackets() {
    let (printed, said) = answer("calc '{1v*|-1^*}' '+-1v*' '+-1/2'", "", "value");
    assert_eq!(printed, "+-(1v*), +-(1v*), +-1/2");
    assert!(said.contains("read as \"+-(1v*)\""), "{said}");
    let set = Folder::new().run("calc '2 + Miny(2)' --format latex");
    assert!(set.contains("$2+\\mathrm{Miny}(2)$"), "{set}");
}

#[test]
fn what_is_written_as_csv_reads_back() {
    let folder = Folder::standard();
    folder.run("enumerate c.db --ruleset snort --reach 4");
    for (writer, reader) in [
        ("calc '+-1 == 0' '-domineering(\"2x3\")' '{0,*|0}' -1/2", "calc"),
        ("value 2x3 '#' '#.|..' '4 x 3'", "value"),
        ("value 2x3 '#' '#.|..' '4 x 3'", "calc"),
        ("value --ruleset snort @ edges:0-1,1-2 star:3", "value --ruleset snort"),
        ("moves 3x3", "value"),
        ("find c.db --class switch --max-squares 7", "value"),
        ("report c.db frequency --top 12", "value"),
        ("export c.db --reach 4", "value"),
        ("study chilling", "value"),
    ] {
        folder.write("rows.csv", folder.run(&format!("{writer} --format csv")));
        let read = folder.ask(&format!("{reader} --input rows.csv"), "value");
        assert_eq!(read, folder.ask(writer, "value"), "{writer}");
    }
    folder.write("rows.csv", folder.run("export c.db --reach 4 --format csv"));
    folder.run("import again.db --input rows.csv");
    for ruleset in ["domineering", "snort"] {
        let export = |file| folder.rows(&format!("export {file} --reach 4 --ruleset {ruleset}"));
        assert_eq!(export("again.db"), export("c.db"));
    }
}

#[test]
fn a_reach_past_the_last_range_of_keys_is_still_a_reach() {
    let folder = Folder::new();
    folder.feed("import c.db --input -", "1x2400\n1x3000\n");
    assert_eq!(folder.ask("export c.db --reach 2500", "squares"), "2400");
    assert_eq!(folder.ask("ship c.db out.db --reach 2500", "regions"), "1");
}

#[test]
fn recorded_players_take_turns() {
    let folder = Folder::new();
    folder.write("games", "2x3\n#..|#..\n##.|##.\n");
    folder.refuses("import c.db --input games --sweep me", 1, &["games:3", "left moves twice"]);
    assert!(!folder.path("c.db").exists());
}

#[test]
fn a_text_has_one_reading() {
    for (line, column, expected) in [
        ("family 3+{n-3} --to 4", "value", "1, 2, 3, 4"),
        ("family -{n} --to 2", "value", "-1, -2"),
        ("family '2-{n-3}' --to 2", "value", "4, 3"),
        ("steps -1/2", "game", "{-1|0}, -1/2"),
        ("solve --ruleset nim 5000 4999", "outcome", "N"),
        ("value --ruleset hackenbush :A_N :@^ edges:1-2,2-3,3-4", "value", "0, *, *3"),
        ("value --ruleset digraph-placement arcs:1-2@LR", "value", "1/2"),
        ("value --ruleset kayles 5", "value", "*4"),
        ("calc 'uptimal(0.5) == 5·^' '0.5 == 1/2'", "value", "true, true"),
        ("calc 5·^ --columns uptimal", "uptimal", "uptimal(0.5)"),
    ] {
        assert_eq!(answer(line, "", column), (expected.into(), String::new()), "{line}");
    }
    let folder = Folder::standard();
    for line in [
        "value 2000000",
        "solve 2000000 2000000",
        "solve 10^6 10^6",
        "family {n} --from 2000000 --to 2000000",
    ] {
        folder.refuses(&format!("{line} --ruleset nim"), 1, &["heap"]);
    }
    folder.refuses("value --ruleset hackenbush GRRRRG", 1, &["stalk:", "g6:"]);
    folder.refuses("value '{2|1}'", 1, &["gamecat calc"]);
    assert!(answer("calc 5/2^6", "", "value").1.contains("is read as 5/2 + ^6"));
    let advice = folder.refuses("find c.db --value 2x3", 1, &["domineering(\"2x3\")"]);
    assert_eq!(
        folder.ask("find c.db --value 'domineering(\"2x3\")' --limit 1", "value"),
        "{2|-1/2}",
        "{advice}"
    );
}

#[test]
fn a_game_may_be_named_on_its_first_row_only() {
    let folder = Folder::new();
    folder.write("full.csv", "game,position\na,2x3\na,.#.|.#.\nb,2x3\nb,#..|#..\nb,###|#..\n");
    folder.write("sparse.csv", "game,position\na,2x3\n,.#.|.#.\nb,2x3\n,#..|#..\n,###|#..\n");
    for name in ["full", "sparse"] {
        assert_eq!(
            folder.ask(
                &format!("import {name}.db --input {name}.csv --sweep me"),
                "games components"
            ),
            "2 4"
        );
    }
    assert_eq!(folder.digest("full.db"), folder.digest("sparse.db"));
}
