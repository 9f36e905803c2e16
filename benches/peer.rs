//! gamecat beside another evaluator, on one thread each, with every value compared.
//!
//!     cargo bench --bench peer -- PEER [WORD…]
//!
//! `PEER RULESET --threads 1 [--temperature]` must read a position a line, and print the position,
//! its value and perhaps its temperature, apart by tabs. Words select the work by name.

mod support;

use std::collections::HashMap;
use std::path::Path;

use gamecat::{Ruleset, Values};
use support::{GAMECAT, arguments, run, typical};

const REGIONS: &str = "regions to 13 squares";

const WORK: [(&str, &str); 9] = [
    ("domineering", "4x6"),
    ("domineering", "5x5"),
    ("domineering", "4x7"),
    ("snort", "path:17"),
    ("snort", "grid:4x4"),
    ("snort", "grid:2x9"),
    ("amazons", "x.....|.....o"),
    ("amazons", "x...|....|...o"),
    ("domineering", REGIONS),
];

/// Every region of up to 13 squares that fits 8×8, which is as far as some peers go.
fn regions() -> String {
    let all = (2..=13)
        .flat_map(|size| Ruleset::default().regions(size).unwrap())
        .map(|region| format!("{region}\n"));
    all.filter(|line| line.find(['|', '\n']) <= Some(8) && line.matches('|').count() < 8).collect()
}

fn compare(ours: &str, theirs: &str) {
    let (values, mut rows) = (Values::new(), csv::Reader::from_reader(ours.as_bytes()));
    let theirs: HashMap<_, _> = theirs.lines().map(|line| line.split_once('\t').unwrap()).collect();
    let mut compared = 0;
    for row in rows.deserialize::<HashMap<String, String>>().map(Result::unwrap) {
        for (field, other) in
            ["value", "temperature"].into_iter().zip(theirs[&*row["position"]].split('\t'))
        {
            // A leading apostrophe keeps a spreadsheet from reading a value as a formula.
            let own = row[field].trim_start_matches('\'');
            assert_eq!(
                values.parse(own).unwrap(),
                values.parse(other).unwrap(),
                "{}",
                row["position"]
            );
        }
        compared += 1;
    }
    assert_eq!(compared, theirs.len());
}

fn main() {
    let arguments = arguments();
    let Some((peer, words)) = arguments.split_first() else {
        return eprintln!(
            "skipped: name the peer's program, as in `cargo bench --bench peer -- PEER`"
        );
    };
    let peer =
        Path::new(peer).canonicalize().map_or(peer.clone(), |path| path.display().to_string());
    let folder = tempfile::tempdir().unwrap();
    println!(
        "| work | gamecat | peer | times as fast | share of its memory |\n|---|---|---|---|---|"
    );
    for (ruleset, work) in WORK {
        let name = format!("{ruleset} {}", work.replace('|', "\\|"));
        if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
            continue;
        }
        let (input, option) =
            if work == REGIONS { (regions(), "--temperature") } else { (format!("{work}\n"), "") };
        std::fs::write(folder.path().join("input"), input).unwrap();
        let line = format!("value --ruleset {ruleset} --input input --format csv --threads 1");
        let ours = typical(|| run(folder.path(), GAMECAT, &line));
        let theirs =
            typical(|| run(folder.path(), &peer, &format!("{ruleset} --threads 1 {option}")));
        compare(&ours.printed, &theirs.printed);
        let [a, b] =
            [&ours, &theirs].map(|run| format!("{:.3} s, {:.0} MB", run.seconds, run.megabytes));
        let (speed, memory) = (theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes);
        println!("| {name} | {a} | {b} | {speed:.0} | {memory:.2} |");
    }
}
