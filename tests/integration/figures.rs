//! Published figures. `docs/results.md` gives their sources and definitions.

use serde_json::Value as Json;

use crate::support::{Folder, fields};

fn count(rows: &[Json], test: impl Fn(&Json) -> bool) -> usize {
    rows.iter().filter(|row| test(row)).count()
}

#[test]
fn shapes_values_and_temperatures_by_size() {
    let folder = Folder::new();
    folder.run("enumerate c.db --reach 11 --days 3");
    let sizes = folder.rows("report c.db values --symmetry full");
    assert_eq!(fields(&sizes, "shapes"), "1, 2, 5, 12, 35, 108, 369, 1285, 4655, 17073");
    assert_eq!(fields(&sizes, "distinct_values"), "2, 3, 8, 11, 28, 53, 108, 275, 727, 1938");
    assert_eq!(fields(&sizes, "highest_temperature"), "-1, 0, 1, 1, 5/4, 5/4, 3/2, 3/2, 3/2, 7/4");
    assert_eq!(folder.ask("report c.db days", "born_by"), "1, 4, 22, 1474");
    assert_eq!(folder.ask("find c.db --value '*2' --limit 1", "squares"), "11");
    for row in folder.rows("find c.db --value '{1/2|-2}' --max-squares 8") {
        let line = format!("value '{}'", row["shape"].as_str().unwrap());
        assert_eq!(folder.ask(&line, "value"), "{1/2|-2}");
    }
    for (symmetry, counts) in
        [("translation", [27, 306, 3791]), ("flips", [14, 103, 1041]), ("full", [8, 55, 532])]
    {
        let rows = Folder::standard().rows(&format!("report c.db size --symmetry {symmetry}"));
        assert_eq!([2, 4, 6].map(|at| &rows[at]["shapes"]), counts);
    }
}

#[test]
fn odd_boards_of_two_rows_are_blockbusting_reheated() {
    // A strip is named by who holds its ends, and its length. Left scores each pair that she holds.
    let strip = |a: char, b: char, n: usize| format!("{}{}{n}", a.min(b), a.max(b));
    let mut script = String::from("ll0 = 1\nlr0 = 0\nrr0 = 0\n");
    let sizes = 1..=13;
    for n in sizes.clone() {
        for (a, b) in [('l', 'l'), ('l', 'r'), ('r', 'r')] {
            let [left, right] = ['l', 'r'].map(|mover| {
                let split =
                    |at| format!("{} + {}", strip(a, mover, at), strip(mover, b, n - 1 - at));
                Vec::from_iter((0..n).map(split)).join(", ")
            });
            script += &format!("{} = {{{left} | {right}}}\n", strip(a, b, n));
        }
    }
    let mut boards = String::new();
    for n in sizes.clone() {
        let warmed = format!("overheat(chill(ll{n}), 1/2, 1/2*) + *{}", n % 2);
        script += &format!("reduced(1/2 - {n}/4 + heat({warmed}, 3/4))\n");
        boards += &format!(" 2x{}", 2 * n + 1);
    }
    let folder = Folder::new();
    folder.write("script.txt", script);
    let rows = folder.rows("calc --input script.txt");
    assert_eq!(
        folder.ask(&format!("value {boards} --columns reduced"), "reduced"),
        fields(&rows[rows.len() - sizes.count()..], "value")
    );
}

#[test]
fn sweeps_agree_within_sampling_noise() {
    let folder = Folder::standard();
    let near = |found: &Json, published: f64| {
        assert!(
            (found.as_f64().unwrap() / published - 1.0).abs() < 0.05,
            "{found} for {published}"
        );
    };
    let sweeps = folder.rows("report c.db sweeps");
    near(&sweeps[0]["components"], 15_360.0);
    near(&sweeps[1]["components"], 24_439.0);
    sweeps
        .iter()
        .zip([3554.0, 1477.0, 2098.0])
        .for_each(|(row, shapes)| near(&row["shapes"], shapes));
    let cross = folder.rows("report c.db cross");
    [(0, 0.69), (1, 0.84), (4, 0.90)]
        .into_iter()
        .for_each(|(at, share)| near(&cross[at]["coverage"], share));
    let last = &folder.rows("report c.db frequency --sweep random --top 1000")[999];
    assert!(
        last["held_out_coverage"].as_f64().unwrap() < last["coverage"].as_f64().unwrap() - 0.05
    );
    let wins =
        folder.rows("match --left reader --right random --boards 4x5,5x5,6x6 --games 80 --swap");
    near(&wins[0]["wins"], 232.0);
}

#[test]
fn chilling() {
    let folder = Folder::new();
    let taxes = folder.ask("study taxes --taxes 1,5/4", "positions cold recovered both");
    assert_eq!(taxes, "15 13 13 11, 15 15 11 11");
    let rows = folder.ask("study chilling", "position value cooled");
    for row in ["2x2 +-1 *", "3x3 +-1 *", "2x3 {2|-1/2} {1|1/2}", "2x4 Miny(2) 0", "3x4 -3/2 -3/2"]
    {
        assert!(rows.contains(row), "{row} in {rows}");
    }
    let born = folder.rows("study chilling --days 3");
    let is_number = |row: &Json| row["temperature"].as_str().unwrap().starts_with('-');
    let numbers = count(&born, |row| row["recovered"] == true && is_number(row));
    assert_eq!((born.len(), count(&born, |row| row["recovered"] == true), numbers), (1474, 27, 15));
}

#[test]
fn colouring() {
    let rows = Folder::new().rows("study colouring");
    let total = |ruleset: &str, name: &str| -> u64 {
        rows.iter()
            .filter(|row| row["ruleset"] == ruleset)
            .map(|row| row[name].as_u64().unwrap())
            .sum()
    };
    assert_eq!(
        [total("col", "positions"), total("col", "hot"), total("col", "stars")],
        [540, 0, 7]
    );
    assert_eq!(total("snort", "hot"), 61);
}

#[test]
fn connected_graphs() {
    let folder = Folder::new();
    folder.run("enumerate c.db --ruleset node-kayles --reach 8");
    let counts = folder.ask("report c.db values --symmetry full", "shapes");
    assert_eq!(counts, "1, 1, 2, 6, 21, 112, 853, 11117");
}

#[test]
fn independence() {
    let folder = Folder::new();
    let cuts = folder.rows("study cuts");
    let (equal, other_winner) = (
        count(&cuts, |cut| cut["equal"] == true),
        count(&cuts, |cut| cut["same_outcome"] == false),
    );
    assert_eq!((cuts.len(), equal, other_winner), (30, 8, 8));
    assert_eq!(folder.ask("study gaps", "agree rows"), "2677 3645, 692 972, 177 243, 42 54, 9 9");
    let names = "whole sum error crossing counts_agree";
    assert_eq!(folder.ask("split 1x4 --after-column 1", names), "-2 -1 -1 1 false");
    assert_eq!(folder.ask("split '..#..|..#.#' --after-column 2", names), "+-(1*) +-(1*) 0 0 true");
}

#[test]
fn no_split_errs_by_more_than_the_stated_bound() {
    let rows = Folder::new().rows("study bridges --reach 9");
    assert!(rows.len() > 3);
    for row in rows {
        let stop: gamecat::value::Rational = row["largest_stop"].as_str().unwrap().parse().unwrap();
        assert!(stop <= (row["crossing"].as_i64().unwrap() + 2).into(), "{row}");
        assert_eq!(row["favours_crosser"], 1.0);
    }
}
