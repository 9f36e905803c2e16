//! Packed catalogues.

use gamecat::{Engine, Ruleset, Values};

use crate::support::{Folder, in_project, text};

fn sorted(lines: &str) -> Vec<&str> {
    let mut lines = Vec::from_iter(lines.lines());
    lines.sort_unstable();
    lines
}

#[test]
fn every_way_to_a_pack_gives_the_regions_and_the_digest_of_the_database() {
    let folder = Folder::new();
    folder.run("enumerate 13.db --reach 13");
    let digest = folder.ask("info 13.db", "digest");
    folder.run("ship 13.db shipped.pack --packed");
    folder.run("enumerate direct.pack --reach 13 --packed");
    folder.run("enumerate alone.pack --reach 13 --packed --threads 1");
    assert_eq!(folder.read("direct.pack"), folder.read("alone.pack"));
    folder.run("enumerate base.pack --reach 10 --packed");
    folder.run("enumerate base.pack --reach 12");
    folder.run("enumerate 1.pack --reach 13 --from base.pack --shard 1/2 --packed");
    folder.run("enumerate 2.db --reach 13 --from base.pack --shard 2/2");
    assert_eq!(
        folder.ask("merge merged.pack base.pack 1.pack 1.pack --packed", "complete_reach"),
        "12"
    );
    folder.run("merge merged.pack 2.db");
    folder.run("ship merged.pack unpacked.db");
    for name in ["shipped.pack", "direct.pack", "merged.pack", "unpacked.db"] {
        assert_eq!(
            folder.ask(&format!("verify {name}"), "digest complete_reach"),
            format!("{digest} 13")
        );
    }
    assert!(folder.read("merged.pack").len() < 3 * 312_240);
    assert_eq!(folder.digest("merged.pack"), digest);
    for command in [
        "export FILE --format csv --reach 11",
        "report FILE values",
        "find FILE --value *2",
        "find FILE --min-temperature 7/4 --format csv",
        "find FILE --value=^^ --squares 13",
        "find FILE --value=vv --squares 13",
        "find FILE --value *3",
        "find FILE --hotter-than 7/4",
    ] {
        let [database, pack] =
            ["13.db", "direct.pack"].map(|name| folder.run(&command.replace("FILE", name)));
        assert_eq!(sorted(&database), sorted(&pack), "{command}");
    }
    assert_eq!(folder.rows("find direct.pack --class hot --limit 3").len(), 3);
    assert!(folder.listing().iter().all(|file| !file.0.starts_with('.')));
}

#[test]
fn a_pack_holds_any_game_and_answers_only_for_what_it_holds() {
    let folder = Folder::new();
    folder.write("own.toml", "name = 'own'\nleft = ['x. -> .x']\nright = ['.o -> o.']");
    for (ruleset, held, absent) in [
        ("domineering", "3x4", "2x6"),
        ("clobber", "(xo)^5", "(xxo)^3"),
        ("nogo", "2x4", "3x3"),
        ("cram", "3x4", "2x6"),
        ("col", "path:9", "path:4@.l.."),
        ("own.toml", "x.x...o.", "x..x..o."),
    ] {
        folder.run(&format!("enumerate c.db --ruleset {ruleset} --reach 5"));
        let value = folder
            .ask(&format!("value '{held}' --ruleset {ruleset} --catalogue c.db --grow"), "value");
        folder.run("ship c.db c.pack --packed");
        let probe =
            format!("value '{held}' '{absent}' --ruleset {ruleset} --catalogue c.pack --probe");
        assert_eq!(folder.ask(&probe, "value source"), format!("{value} catalogue, null missing"));
    }
    assert_eq!(folder.digest("c.pack"), folder.digest("c.db"));
    folder.run("enumerate shard.pack --reach 9 --shard 1/3 --packed");
    let shard = Engine::new(&Values::new()).read(folder.path("shard.pack")).unwrap();
    let found = (2..=9)
        .flat_map(|size| Ruleset::default().regions(size).unwrap())
        .filter_map(|region| shard.probe(&region).unwrap());
    assert_eq!(found.count().to_string(), folder.ask("info shard.pack", "regions"));
}

#[test]
fn the_evaluator_takes_values_from_below_the_top() {
    let folder = Folder::new();
    folder.run("enumerate c.db --reach 10");
    // Damage to smaller regions shows only if the catalogue is asked about them.
    let lie = "UPDATE region SET value = (SELECT id FROM value WHERE text = '4') WHERE squares BETWEEN 9 AND 10";
    folder.run("ship c.db c.pack --packed");
    let truth = folder.ask("value 3x4", "value");
    assert_eq!(folder.ask("value 3x4 --catalogue c.pack", "value"), truth);
    let evaluated = |more: &str| {
        folder.ask(&format!("solve 3x4 --reach 12 {more}"), "evaluated").parse::<u32>().unwrap()
    };
    assert!(evaluated("--catalogue c.pack") < evaluated(""));
    folder.sql("c.db").execute(lie, []).unwrap();
    folder.refuses("value 3x4 --catalogue c.db", 1, &["c.db", "checksum"]);
}

#[test]
fn damage_is_refused_or_found() {
    let folder = Folder::new();
    folder.run("enumerate c.pack --reach 9 --packed");
    let whole = folder.read("c.pack");
    for length in [8, 95, 1000, whole.len() - 1] {
        folder.write("short.pack", &whole[..length]);
        folder.refuses("value 2x2 --catalogue short.pack", 1, &["short.pack", "cut short"]);
    }
    for at in (0..whole.len()).step_by(211) {
        let mut bytes = whole.clone();
        bytes[at] ^= 4;
        folder.write("flipped.pack", bytes);
        folder.refuses("verify flipped.pack", 1, &["flipped.pack"]);
        folder.refuses("ship flipped.pack out.db", 1, &["flipped.pack"]);
        folder.feed("value 3x3 2x4 4x4 --catalogue flipped.pack", "");
    }
    for call in [
        "sweep c.pack --player random",
        "value 2x2 --catalogue c.pack --grow",
        "report c.pack days",
        "rebuild c.pack",
    ] {
        folder.refuses(call, 1, &["c.pack", "is packed"]);
    }
    folder.run("enumerate c.db --reach 4");
    folder.refuses("enumerate c.db --reach 5 --packed", 1, &["c.db is a database"]);
    folder.refuses("merge c.db c.pack --packed", 1, &["c.db is a database"]);
    assert_eq!(folder.read("c.pack"), whole);
}

#[test]
fn a_pack_that_is_replaced_goes_on_answering() {
    let folder = Folder::new();
    folder.run("enumerate c.pack --reach 9 --packed");
    let values = Values::new();
    let engine = Engine::new(&values).read(folder.path("c.pack")).unwrap();
    folder.run("enumerate small.db --reach 3");
    folder.run("ship small.db c.pack --packed --force");
    let probe = engine.probe(&engine.rules("domineering").unwrap().parse("3x3").unwrap());
    assert_eq!(probe.unwrap(), Some(values.parse("+-1").unwrap()));
}

#[test]
fn a_pack_of_each_format_opens_whole() {
    let folder = Folder::new();
    for name in ["format-1.pack", "format-2.pack"] {
        folder.write(name, std::fs::read(in_project("tests/fixtures").join(name)).unwrap());
        assert_eq!(
            folder.digest(name),
            "cd2b79c5259f3059387ead76b672409b617197ba22ef20c4e74071ce8aac8142"
        );
        let probe = format!("value 2x3 1x9 --catalogue {name} --probe");
        assert_eq!(folder.ask(&probe, "value"), "{2|-1/2}, -4");
    }
}

#[test]
fn the_pipe_takes_sums_and_keeps_what_it_has_learnt() {
    let lines = "6x8\n6x8\n2x3 {1 | 0} snort=path:4\n..|.\n5x5 + -1/2\n";
    let output = Folder::new().feed("solve --input - --format jsonl --threads 1", lines);
    let rows = Vec::from_iter(
        text(&output.stdout)
            .lines()
            .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()),
    );
    let outcomes = Vec::from_iter(rows.iter().map(|row| row["outcome"].as_str().unwrap_or("")));
    assert_eq!(outcomes, ["R", "R", "L", "", "R"]);
    assert!(rows[1]["nodes"].as_u64().unwrap() * 10 < rows[0]["nodes"].as_u64().unwrap());
    assert!(rows[3]["error"].is_string() && output.status.code() == Some(1));
    let blank = Folder::new().feed("solve --input -", "parts,note\n,lost\n");
    assert!(text(&blank.stderr).contains(":2: this sum has no parts"));
}
