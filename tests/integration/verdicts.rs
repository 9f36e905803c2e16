//! What the solver keeps of its proofs.

use crate::support::Folder;

fn nodes(folder: &Folder, line: &str) -> u64 {
    folder.ask(&format!("solve {line} --threads 1"), "nodes").parse().unwrap()
}

#[test]
fn a_grown_file_answers_again_and_further_into_the_game() {
    let folder = Folder::new();
    let call = "--ruleset clobber checker:4x5 --first left --catalogue c.db --grow";
    let (first, second) = (nodes(&folder, call), nodes(&folder, call));
    assert!(second <= 1 && first > second, "{first} {second}");
    let after = folder.ask(&format!("solve {call}"), "left_move");
    let later = format!("--ruleset clobber '{after}' --first right");
    assert!(3 * nodes(&folder, &format!("{later} --catalogue c.db")) < 2 * nodes(&folder, &later));
    let (parts, winner): (String, String) = folder
        .sql("c.db")
        .query_row("SELECT parts, winner FROM verdicts", [], |row| row.try_into())
        .unwrap();
    folder.write("sum", parts);
    assert_eq!(
        folder.ask("solve --ruleset clobber --input sum --first left", "left_wins_first"),
        (winner == "left").to_string()
    );
    folder.run("ship c.db shipped.db");
    folder.run("merge merged.db shipped.db c.db");
    assert_eq!(folder.digest("merged.db"), folder.ask("info c.db", "digest"));
    folder.sql("merged.db").execute("UPDATE verdict SET wins = 1 - wins", []).unwrap();
    folder.refuses("verify merged.db --deep", 1, &["verdict", "is wrong"]);
    folder.refuses("merge c.db merged.db", 1, &["merged.db", "checksum"]);
}

#[test]
fn shards_of_the_first_moves_merge_into_the_answer() {
    let folder = Folder::new();
    let call = "--ruleset clobber checker:3x6 --first left";
    for shard in 1..=3 {
        let line = format!("solve {call} --shard {shard}/3 --catalogue {shard}.db --grow");
        assert_eq!(folder.ask(&line, "left_wins_first"), "null");
    }
    folder.run("merge all.db 1.db 2.db 3.db");
    assert_eq!(folder.ask(&format!("solve {call} --catalogue all.db"), "left_wins_first"), "false");
    assert!(5 * nodes(&folder, &format!("{call} --catalogue all.db")) < nodes(&folder, call));
}

#[test]
fn a_search_that_runs_out_of_time_keeps_what_it_proved() {
    let folder = Folder::new();
    folder.refuses(
        "solve --ruleset clobber checker:6x7 --catalogue c.db --grow --timeout 2",
        1,
        &["timeout"],
    );
    folder.refuses(
        "value --ruleset cram 9x10 --catalogue c.db --grow --timeout 2",
        1,
        &["timeout"],
    );
    let count =
        |query| folder.sql("c.db").query_row(query, [], |row| row.get::<_, u32>(0)).unwrap();
    assert!(count("SELECT count(*) FROM verdicts") > 0);
    assert!(count("SELECT count(*) FROM region_values WHERE ruleset = 'cram'") > 0);
    folder.run("verify c.db");
}

/// This row has few parts, and a search without their values takes ten times the nodes.
#[test]
fn adding_values_leaves_work_for_finding_more() {
    let line = "solve clobber=(xxo)^24 v12 --threads 1 --timeout 60";
    let solution = &Folder::new().rows(line)[0];
    assert_eq!(solution["outcome"], "P");
    assert!(solution["nodes"].as_u64().unwrap() < 120_000, "{solution:?}");
}

#[test]
fn a_large_position_is_compared_by_search() {
    let folder = Folder::new();
    let claims = [
        r#"clobber("(xo)^16") < ^"#,
        r#"v < clobber("(xo)^16")"#,
        r#"clobber("(xxo)^9") == 5·^"#,
        r#"domineering("7x7") - domineering("7x7") + * <> 0"#,
        r#"domineering("9x12") + domineering("12x9") == 0"#,
        r#"domineering("7x7") >= 0"#,
        r#"1 - domineering("4x5") != 0"#,
    ];
    folder.write("claims", claims.join("\n"));
    assert_eq!(
        folder.ask("calc --input claims --timeout 60", "value"),
        "true, true, true, true, true, false, false"
    );
}
