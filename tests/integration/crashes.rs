//! Jobs that are killed, interrupted, short of disk, or run side by side.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::support::{Folder, PROGRAM, dice, interrupt, succeeds, text};

/// A folder with `source.db`, and its regions as the lines of `regions.csv`.
fn prepared() -> Folder {
    let folder = Folder::new();
    folder.run("enumerate source.db --reach 10");
    folder.write("regions.csv", folder.run("export source.db --format csv"));
    folder
}

/// Kills a job at seeded moments of its usual length, and then lets it finish.
fn survives_kills(job: &str, seed: u64) {
    let (folder, mut dice) = (prepared(), dice(seed));
    let began = Instant::now();
    folder.run(&job.replace("FILE", "calm.db"));
    let (length, mut killed) = (began.elapsed(), 0);
    let expected = folder.digest("calm.db");
    for round in 0..3 {
        let file = format!("{round}.db");
        let job = job.replace("FILE", &file);
        for _ in 0..2 {
            let mut child = folder.command(&job).stdout(Stdio::null()).spawn().unwrap();
            std::thread::sleep(length * dice(1000) as u32 / 1000 / (1 + round));
            child.kill().unwrap();
            killed += u32::from(child.wait().unwrap().code().is_none());
            if folder.path(&file).exists() {
                folder.digest(&file);
            }
        }
        folder.run(&job);
        assert_eq!(folder.digest(&file), expected, "{job}");
    }
    assert!(killed > 0, "{job} was never caught at work");
}

#[test]
fn enumerate_survives_kills() {
    survives_kills("enumerate FILE --reach 11", 1);
}

#[test]
fn sweep_survives_kills() {
    survives_kills("sweep FILE --player reader --boards 4x4:3000,5x5:500 --grow", 2);
}

#[test]
fn growing_survives_kills() {
    survives_kills("value --input regions.csv --catalogue FILE --grow --format csv", 3);
}

#[test]
fn merge_survives_kills() {
    survives_kills("merge FILE source.db", 4);
}

#[test]
fn ship_survives_kills() {
    survives_kills("ship source.db FILE", 5);
}

#[test]
fn ctrl_c_keeps_the_finished_work() {
    let folder = Folder::new();
    folder.run("enumerate c.db --reach 2");
    let child = folder.command("enumerate c.db --reach 20 --max-memory 1G").spawn().unwrap();
    let reach = || folder.ask("info c.db", "complete_reach").parse::<u32>().unwrap();
    while reach() < 9 {
        std::thread::sleep(Duration::from_millis(20));
    }
    interrupt(&child);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*text(&output.stderr)), (Some(1), "error: interrupted\n"));
    assert!(reach() >= 9);
    folder.digest("c.db");
}

#[test]
fn ctrl_c_ends_a_search_normally() {
    let folder = Folder::new();
    let search = "search c.db --maximize temperature --max-squares 12 --until 9 --format csv";
    let mut child = folder.command(search).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.any(|note| note.unwrap().contains("temperature 1 ")));
    interrupt(&child);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let printed = text(&output.stdout).lines().count() - 1;
    assert!((1..=folder.rows("find c.db").len()).contains(&printed));
}

#[test]
fn a_full_disk_is_an_error_and_leaves_a_sound_file() {
    let folder = prepared();
    folder.run("enumerate c.db --reach 4");
    for job in ["enumerate c.db --reach 12", "merge c.db source.db", "ship source.db out.db"] {
        // A limit on the size of files makes writes fail as a full disk does, and needs no mount.
        let script = format!("trap '' XFSZ; ulimit -f 300; exec \"$0\" {job}");
        let output = folder.tool("sh").args(["-c", &script, PROGRAM]).output().unwrap();
        let said = text(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains("disk"), "{job}: {said}");
        folder.digest("c.db");
    }
    assert!(folder.listing().iter().all(|(name, _)| !name.contains("out")));
    folder.run("enumerate c.db --reach 10");
    assert_eq!(folder.digest("c.db"), folder.digest("source.db"));
}

/// Four processes grow one new file, while `read` counts its regions over and over.
fn grow_side_by_side(read: impl Fn(&Folder) -> u32) {
    let folder = prepared();
    let rows = text(&folder.read("regions.csv"));
    let shapes = Vec::from_iter(rows.lines().skip(1).map(|row| row.split(',').nth(1).unwrap()));
    let start = |at: usize| {
        // Each has two thirds of the regions, so they overlap.
        let own = shapes.iter().enumerate().filter(|(place, _)| !(place + at).is_multiple_of(3));
        folder.write(&format!("{at}.txt"), Vec::from_iter(own.map(|(_, &shape)| shape)).join("\n"));
        let line = format!("value --input {at}.txt --catalogue c.db --grow --format csv");
        folder.command(&line).stdout(Stdio::null()).spawn().unwrap()
    };
    let (mut children, mut counts) = ([0, 1, 2, 3].map(start), Vec::new());
    while children.iter_mut().any(|child| child.try_wait().unwrap().is_none()) {
        counts.extend(folder.path("c.db").exists().then(|| read(&folder)));
    }
    for output in children.map(|child| child.wait_with_output().unwrap()) {
        assert!(output.status.success(), "{}", text(&output.stderr));
    }
    assert!(counts.is_sorted());
    assert_eq!(read(&folder) as usize, shapes.len());
    folder.digest("c.db");
}

const COUNT: &str = "SELECT count(value_id) FROM region_values";

#[test]
fn four_processes_grow_one_file() {
    grow_side_by_side(|folder| folder.sql("c.db").query_row(COUNT, [], |row| row.get(0)).unwrap());
}

#[test]
#[ignore = "needs sqlite3"]
fn four_processes_grow_one_file_under_the_sqlite3_shell() {
    grow_side_by_side(|folder| {
        let count = succeeds(folder.tool("sqlite3").args(["-cmd", ".timeout 5000", "c.db", COUNT]));
        count.trim().parse().unwrap()
    });
}
