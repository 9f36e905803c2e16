//! Families, columns, variables, and pictures for teaching.

use crate::support::{Folder, in_project, succeeds, text};

const PERIOD: &str = "period preperiod saltus checked_to status";

#[test]
fn the_known_periods_are_found_and_none_from_too_few_terms() {
    let folder = Folder::new();
    for (family, found) in [
        ("node-kayles=path:{n} --to 160", "34 52 0 160 observed, not proved"),
        ("octal:0.77={n} --to 166", "12 71 0 166 observed, not proved"),
        ("{n} --ruleset octal:0.77 --from 0 --to 167", "12 71 0 167 proved"),
        ("{n} --ruleset subtraction:1,2 --to 12", "3 1 0 12 proved"),
        ("nim={n} --to 9", "1 1 1 9 observed, not proved"),
        ("1x{n} --from 3 --to 30 --step 3", "6 3 -3 30 observed, not proved"),
        ("'clobber=(xxo)^{n}' --to 8", "2 1 ^ 8 observed, not proved"),
        ("'{{n}|0}' --to 9 --columns temperature", "1 1 1/2 9 observed, not proved"),
        ("octal:0.77={n} --to 20 --columns outcome", "1 1 0 20 observed, not proved"),
    ] {
        assert_eq!(folder.ask(&format!("family {family} --period"), PERIOD), found, "{family}");
    }
    for last in (2..=105).step_by(3) {
        for family in ["node-kayles=path:{n}", "octal:0.77={n}"] {
            assert_eq!(
                folder.ask(&format!("family {family} --to {last} --period"), "status"),
                "none observed",
                "{last}"
            );
        }
    }
}

#[test]
fn a_family_goes_past_a_hard_member_resumes_and_writes_its_files() {
    let folder = Folder::new();
    let output = folder
        .feed("family {-20n+41}x21 --to 2 --timeout 1 --columns n,outcome,class --format csv", "");
    assert_eq!(
        (output.status.code(), &*text(&output.stdout)),
        (Some(1), "n,outcome,class\n1,unknown,\n2,R,integer\n")
    );
    folder.run("family 2x{n} --to 4 --catalogue c.db --grow");
    assert_eq!(
        folder.ask("family 2x{2n-1} --from 2 --to 3 --catalogue c.db", "n position source"),
        "2 2x3 catalogue, 3 2x5 computed"
    );
    folder.run("family cram=1x{n} --to 5 --b-file b.txt --plot plot.svg");
    assert_eq!(text(&folder.read("b.txt")), "1 0\n2 1\n3 1\n4 2\n5 0\n");
    assert_eq!(text(&folder.read("plot.svg")).matches("<circle").count(), 5);
    folder.refuses("family 2x{n} --to 3 --columns mean --b-file b.txt", 1, &["integers", "n = 3"]);
    folder.refuses("family 2x{n} --to 3 --plot plot.svg", 1, &["n = 2", "numbers"]);
    folder.refuses("family 2xn --to 3", 1, &["{n}"]);
    folder.refuses("family 2x{n} --from 0 --to 3", 1, &["n = 0"]);
}

#[test]
fn columns_are_chosen_from_the_row_its_value_and_its_file() {
    let folder = Folder::standard();
    folder.write("class.csv", "Pupil,position\n=Ann,2x2\nBo,2x3\n");
    let chosen = folder
        .run("value --input class.csv --columns pupil,left_options,value,followers --format csv");
    assert_eq!(chosen, "pupil,left_options,value,followers\n'=Ann,1,+-1,4\nBo,2,{2|-1/2},6\n");
    assert_eq!(
        folder.ask("calc ^[2] 1 1==1 --columns uptimal,all_small", "uptimal all_small"),
        "uptimal(0.11) true, 1 false, null null"
    );
    assert_eq!(folder.ask("calc {2|0} --columns thermograph", "thermograph"), "0:2 1:1 | 0:0 1:1");
    assert_eq!(
        folder.run("report c.db days --columns born_by --format csv"),
        "born_by\n1\n4\n22\n1474\n"
    );
    folder.refuses("value 2x2 --columns colour", 1, &["colour", "temperature", "uptimal"]);
    folder.refuses("value --input class.csv --columns name", 1, &["name", "pupil"]);
    folder.refuses("report c.db days --columns reduced", 1, &["born_by"]);
    for (flag, column, wanted) in
        [("reduced", "reduced", "{1|0}"), ("atomic-weight", "atomic_weight", "-1")]
    {
        let found = folder
            .rows(&format!("find c.db --{flag}={wanted} --max-squares 8 --columns shape,value"));
        folder.write(
            "shapes",
            String::from_iter(
                found.iter().map(|row| format!("{}\n", row["shape"].as_str().unwrap())),
            ),
        );
        let again = folder.rows(&format!("value --input shapes --columns {column}"));
        assert!(again.len() > 1 && again.iter().all(|row| row[column] == wanted), "{flag}");
    }
}

#[test]
fn calc_has_variables_and_helps_those_who_write_otherwise() {
    let folder = Folder::new();
    assert_eq!(
        folder.ask("calc 'G = {2|0}' 'h := G-1; h+h' 'G + h == 1'", "value"),
        "{2|0}, 0, true"
    );
    folder.write(
        "lines",
        String::from_iter(
            (0..200).map(|n| if n % 50 == 0 { format!("x = {n}\n") } else { "x\n".into() }),
        ),
    );
    assert!(
        folder
            .rows("calc --input lines")
            .iter()
            .enumerate()
            .all(|(n, row)| row["value"] == format!("{}", n / 50 * 50))
    );
    for (line, words) in [
        ("2x3", "domineering(\"2x3\")"),
        ("({2|0}).Temperature", "temperature(G)"),
        ("(^).NortonProduct(^)", "norton(G, H)"),
        ("(^).IsAllSmall", "column all_small"),
        ("v = 1", "meaning already"),
        ("times(1/2, ^)", "whole number"),
        ("atomic_weight(+-1)", "infinitesimal"),
    ] {
        folder.refuses(&format!("calc '{line}'"), 1, &[words]);
    }
    folder.refuses(
        "calc 'conway_product(^*60+{3|1},^*63+{4|1/8})' --timeout 0.3",
        1,
        &["--timeout"],
    );
}

#[test]
fn each_step_to_a_canonical_form_keeps_the_value() {
    let folder = Folder::new();
    assert_eq!(
        folder.ask("steps '{^,*,0|1}'", "step option by game"),
        "given null null {^,*,0|1}, dominated 0 ^ {^,*|1}, reversible ^ * {0,*|1}, reversible * 0 {0|1}, canonical null null 1/2"
    );
    for subject in ["3x3", "2x5", "clobber=xoxox", "'{{3|1},2,*||0|-1}'"] {
        let rows = folder.rows(&format!("steps {subject}"));
        folder.write(
            "games",
            String::from_iter(
                rows.iter().map(|row| format!("{}\n", row["game"].as_str().unwrap())),
            ),
        );
        let values = folder.rows("calc --input games");
        assert!(
            values.len() > 2
                && values.iter().all(|row| row["value"] == rows[rows.len() - 1]["game"]),
            "{subject}"
        );
    }
}

#[test]
fn a_plain_picture_gives_nothing_away_and_no_label_drops_out() {
    let folder = Folder::new();
    for subject in ["'..#..|..#.#'", "clobber=xo.xo", "2x2 --as moves --depth 2"] {
        let svg = folder.run(&format!("draw --plain {subject}"));
        assert!(
            !svg.contains("<text") && !svg.contains("1F86C9") && !svg.contains("009E73"),
            "{svg}"
        );
    }
    assert_eq!(folder.run("draw 2x2 --as moves").matches("<text").count(), 5);
    let crowded = folder.run("draw '{33/16|-2}' '{2|-2}' '{17/8|-31/16}'");
    for label in ["33/16", "17/8", "−31/16", "65/32", "1/32", "3/32"] {
        assert!(
            crowded
                .lines()
                .any(|line| line.trim() == label || line.contains(&format!(">{label}<"))),
            "{label}"
        );
    }
}

#[test]
#[ignore = "needs pdflatex with TikZ"]
fn the_homework_sheet_and_its_key_compile() {
    let folder = Folder::new();
    succeeds(
        folder
            .tool("sh")
            .arg(in_project("examples/homework/make.sh"))
            .env("GAMECAT", crate::support::PROGRAM),
    );
    let [sheet, key] = ["sheet.pdf", "key.pdf"].map(|name| folder.read(name));
    assert!(sheet.starts_with(b"%PDF") && key.len() > sheet.len());
}
