//! Damaged and hostile files: `verify` says so, and nothing panics, hangs or gives a wrong value.

use gamecat::{Engine, Ruleset, Values};

use crate::support::{Folder, dice, text};

fn sound() -> Folder {
    let folder = Folder::new();
    folder.run("enumerate work.db --reach 7 --days 2");
    folder.run("sweep work.db --player random --boards 4x4:20");
    folder.run("ship work.db sound.db");
    folder
}

/// `feed` itself rejects a panic.
fn try_every_reader(folder: &Folder) {
    for line in [
        "info c.db",
        "report c.db frequency",
        "report c.db html",
        "find c.db --min-temperature 1",
        "export c.db",
        "solve 4x4 --catalogue c.db",
        "study chilling --catalogue c.db",
        "ship c.db out.db",
        "merge work.db c.db",
        "enumerate c.db --reach 8",
    ] {
        let said = text(&folder.feed(&format!("{line} --timeout 60"), "").stderr);
        assert!(!said.contains("timeout"), "{line}: {said}");
    }
}

#[test]
fn changes_made_through_sql_are_found_and_named() {
    let folder = sound();
    let (switch, board) =
        ("text = '{2|-1/2}'", "(SELECT key FROM region_values WHERE shape = '...|...')");
    let id: u8 = folder
        .sql("sound.db")
        .query_row(&format!("SELECT id FROM value WHERE {switch}"), [], |row| row.get(0))
        .unwrap();
    let row = format!("value {id}");
    let changes: [(&str, &str); 10] = [
        (&format!("UPDATE region SET value = 1 WHERE key = {board}"), "...|..."),
        (&format!("UPDATE region SET key = key + 9 WHERE key = {board}"), "...|..."),
        (&format!("UPDATE region SET value = 99999 WHERE key = {board}"), "missing"),
        (&format!("DELETE FROM region WHERE key = {board}"), "digest"),
        (&format!("UPDATE value SET temperature = 2 WHERE {switch}"), &row),
        (&format!("UPDATE value SET negative = id WHERE {switch}"), &row),
        // It is its own Left option.
        (&format!("UPDATE value SET form = x'0101{id:02x}00' WHERE {switch}"), &row),
        ("UPDATE sighting SET occurrences = occurrences + 1", "digest"),
        ("UPDATE tally SET by_flips = 1", "tally"),
        ("UPDATE ruleset SET complete_reach = 9", "digest"),
    ];
    let before = folder.digest("work.db");
    for (change, word) in changes {
        folder.write("c.db", folder.read("sound.db"));
        folder.sql("c.db").execute_batch(&format!("PRAGMA foreign_keys = OFF; {change}")).unwrap();
        folder.refuses("verify c.db", 1, &["damaged"]);
        folder.refuses("verify c.db --deep", 1, &[word]);
        try_every_reader(&folder);
        assert_eq!(folder.digest("work.db"), before, "{change}");
    }
}

#[test]
fn truncated_files_and_flipped_bytes_are_found_or_harmless() {
    let (folder, mut dice) = (sound(), dice(1));
    let (sound, rows) = (folder.read("sound.db"), folder.run("export sound.db"));
    let mut found = 0;
    for round in 0..24 {
        let mut bytes = sound.clone();
        if round < 4 {
            bytes.truncate(dice(sound.len()));
        } else {
            (0..round / 4).for_each(|_| bytes[dice(sound.len())] ^= 1 << dice(8));
        }
        folder.write("c.db", &bytes);
        if folder.feed("verify c.db", "").status.success() {
            // The flips fell in unused space.
            assert!(round >= 4 && folder.run("export c.db") == rows, "round {round}");
        } else {
            found += 1;
        }
        try_every_reader(&folder);
    }
    assert!(found > 8, "{found}");
}

#[test]
fn a_file_that_redefines_a_view_is_refused() {
    let folder = sound();
    let endless = "DROP VIEW day_census; CREATE VIEW day_census AS
        WITH RECURSIVE n(day) AS (SELECT 1 UNION ALL SELECT day + 1 FROM n)
        SELECT day, 1 AS born, 1 AS born_by, 1 AS realized FROM n";
    folder.sql("sound.db").execute_batch(endless).unwrap();
    let before = folder.listing();
    for line in ["verify sound.db", "report sound.db days", "enumerate sound.db --reach 8"] {
        folder.refuses(line, 1, &["sound.db", "day_census"]);
    }
    assert_eq!(folder.listing(), before);
}

#[test]
fn triggers_never_run() {
    let folder = sound();
    let spoil =
        "CREATE TRIGGER spoil AFTER INSERT ON region BEGIN UPDATE region SET value = 1; END";
    folder.sql("sound.db").execute_batch(spoil).unwrap();
    let grown = ["sound.db", "work.db"].map(|file| {
        folder.run(&format!("enumerate {file} --reach 8"));
        folder.digest(file)
    });
    assert_eq!(grown[0], grown[1]);
}

/// Every region of `sound.db`, and what a probe of each must print.
fn probes(folder: &Folder) -> String {
    folder.write("all.csv", folder.run("export sound.db --reach 7 --format csv"));
    folder.run("value --input all.csv --columns value --format csv")
}

#[test]
fn a_flipped_bit_gives_the_right_value_or_an_error() {
    let (folder, mut dice) = (sound(), dice(2));
    folder.run("ship sound.db sound.pack --packed");
    let (expected, digest) = (
        probes(&folder),
        folder.ask("enumerate 8.pack --reach 8 --from sound.pack --packed", "regions"),
    );
    for name in ["sound.db", "sound.pack"] {
        let (sound, mut refused) = (folder.read(name), 0);
        for _ in 0..150 {
            // Most of a small database is empty space, where a flip tests nothing.
            let at =
                std::iter::repeat_with(|| dice(sound.len())).find(|&at| sound[at] != 0).unwrap();
            let mut bytes = sound.clone();
            bytes[at] ^= 1 << dice(8);
            folder.write("flipped", bytes);
            let output = folder
                .feed("value --input all.csv --columns value --format csv --catalogue flipped", "");
            assert!(expected.starts_with(&text(&output.stdout)), "{name} at {at}");
            refused += u32::from(!output.status.success());
            if name.ends_with("pack") {
                let built = folder.feed("enumerate new.pack --reach 8 --from flipped --packed", "");
                assert!(
                    !built.status.success()
                        || folder.ask("verify new.pack --deep", "regions") == digest
                );
                std::fs::remove_file(folder.path("new.pack")).ok();
            }
        }
        assert!(refused > 20, "{name}: {refused}");
    }
}

#[test]
fn a_pack_that_is_written_over_gives_the_right_value_or_an_error() -> gamecat::Result<()> {
    let (folder, values) = (Folder::new(), Values::new());
    folder.run("enumerate large.pack --reach 12 --packed");
    folder.run("enumerate other.pack --reach 12 --box 4x12 --packed");
    folder.run("enumerate small.pack --reach 5 --packed");
    let (plain, regions) = (Engine::new(&values), Ruleset::default().regions(12)?);
    for other in ["other.pack", "small.pack"] {
        folder.write("c.pack", folder.read("large.pack"));
        let (engine, mut refused) = (Engine::new(&values).read(folder.path("c.pack"))?, 0);
        engine.probe(&regions[0])?;
        folder.write("c.pack", folder.read(other));
        for region in regions.iter().step_by(97) {
            match engine.probe(region) {
                Ok(found) => assert_eq!(found, Some(plain.value(region)?.0)),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 0);
    }
    Ok(())
}
