//! Files that are replaced, removed, locked or left behind while others use them.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};

use gamecat::store::Report;
use gamecat::{Catalogue, Engine, Ruleset, Values};
use serde_json::Value as Json;

use crate::support::{Folder, dice, interrupt, text};

/// `value --input -`, held open.
struct Pipe(Child, Lines<BufReader<ChildStdout>>);

impl Pipe {
    fn call(folder: &Folder, options: &str) -> Command {
        folder.command(&format!("value --input - --format jsonl --catalogue {options}"))
    }

    fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, answers)
    }

    fn open(folder: &Folder, options: &str) -> Self {
        Self::start(&mut Self::call(folder, options))
    }

    /// The answers until the program ends, if it does.
    fn ask(&mut self, shapes: &[&str]) -> Vec<Json> {
        self.0.stdin.as_mut().unwrap().write_all((shapes.join("\n") + "\n").as_bytes()).ok();
        let lines = self.1.by_ref().take(shapes.len());
        lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
    }

    fn source(&mut self, shape: &str) -> String {
        self.ask(&[shape])[0]["source"].as_str().unwrap().into()
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// Every region to 9 squares with its value, from `all.db`.
fn regions(folder: &Folder) -> Vec<(String, String)> {
    folder.run("enumerate all.db --reach 9");
    let field = |row: &Json, name| row[name].as_str().unwrap().to_string();
    folder
        .rows("export all.db")
        .iter()
        .map(|row| (field(row, "shape"), field(row, "value")))
        .collect()
}

fn names(folder: &Folder) -> String {
    Vec::from_iter(folder.listing().into_iter().map(|file| file.0)).join(" ")
}

#[test]
fn an_open_catalogue_answers_from_the_file_that_it_opened() {
    let folder = Folder::new();
    let regions = regions(&folder);
    folder.feed("import one.db --input -", "2x2\n");
    type Replace = fn(&Folder);
    let replacements: [Replace; 3] = [
        |folder| _ = folder.run("ship all.db s.db"),
        |folder| fs::rename(folder.path("s.db"), folder.path("old.db")).unwrap(),
        |folder| {
            fs::remove_file(folder.path("s.db")).unwrap();
            folder.run("enumerate s.db --reach 8");
        },
    ];
    for replace in replacements {
        folder.run("ship one.db s.db");
        let mut pipe = Pipe::open(&folder, "s.db --threads 4");
        assert_eq!(pipe.source("2x2"), "catalogue");
        replace(&folder);
        for page in regions.chunks(150) {
            let answers = pipe.ask(&Vec::from_iter(page.iter().map(|region| &*region.0)));
            assert_eq!(answers.len(), page.len());
            for (answer, (shape, value)) in answers.iter().zip(page) {
                assert_eq!(answer["value"], **value);
                assert_eq!(answer["source"] == "catalogue", shape == "..|..");
            }
        }
    }
}

#[test]
fn a_file_that_is_overwritten_in_place_gives_no_wrong_value() {
    let folder = Folder::new();
    let regions = regions(&folder);
    let backwards = Vec::from_iter(regions.iter().rev().map(|region| &*region.0));
    folder.feed("value --input - --catalogue other.db --grow", &backwards.join("\n"));
    folder.run("ship all.db s.db");
    let values = Values::new();
    let engine = Engine::new(&values).read(folder.path("s.db")).unwrap();
    for (at, (shape, value)) in regions.iter().enumerate() {
        if at == 30 {
            folder.write("s.db", folder.read("other.db"));
        }
        let g = engine.probe(&Ruleset::default().parse(shape).unwrap()).unwrap();
        assert_eq!(values.text(g.unwrap()).unwrap(), *value, "{shape}");
    }
}

#[test]
fn a_removed_file_still_gives_reports() {
    let folder = Folder::standard();
    let catalogue = Catalogue::open(folder.path("c.db")).unwrap();
    let report = Report::new("frequency").unwrap().top(20);
    let before = catalogue.report(&report).unwrap();
    fs::remove_file(folder.path("c.db")).unwrap();
    folder.run("sweep c.db --player random --boards 3x3");
    assert_eq!(catalogue.report(&report).unwrap(), before);
}

/// Leaves `w.db` with rows in its log, as a kill does.
fn kill_a_grower(folder: &Folder) {
    folder.run("enumerate w.db --reach 9");
    assert_eq!(Pipe::open(folder, "w.db --grow").source("4x4"), "computed");
    assert!(!folder.read("w.db-wal").is_empty());
}

#[test]
fn a_leftover_log_never_reaches_the_next_file_of_its_name() {
    let folder = Folder::new();
    folder.run("enumerate six.db --reach 6");
    let six = folder.ask("ship six.db shipped.db", "digest");
    for job in ["enumerate w.db --reach 6", "ship six.db w.db", "merge w.db six.db"] {
        kill_a_grower(&folder);
        fs::remove_file(folder.path("w.db")).unwrap();
        folder.run(job);
        assert_eq!(folder.digest("w.db"), six, "{job}");
    }
    kill_a_grower(&folder);
    folder.write("w.db", folder.read("shipped.db"));
    assert_eq!(folder.digest("w.db"), six);
    kill_a_grower(&folder);
    folder.write("w.db", folder.read("six.db"));
    for job in ["info w.db", "value 2x2 --catalogue w.db", "enumerate w.db --reach 7"] {
        folder.refuses(job, 1, &["w.db", "-wal", "another file"]);
    }
    assert_eq!(folder.read("w.db"), folder.read("six.db"));
}

#[test]
fn a_backup_that_is_restored_beside_a_later_log_is_refused() {
    let folder = Folder::new();
    folder.run("enumerate w.db --reach 8");
    let backup = folder.read("w.db");
    kill_a_grower(&folder);
    folder.write("w.db", &backup);
    folder.write("one", "3x4\n");
    for job in ["info w.db", "import w.db --input one"] {
        folder.refuses(job, 1, &["w.db", "-wal"]);
    }
    assert_eq!(folder.read("w.db"), backup);
}

#[test]
fn a_row_is_written_soon_even_if_no_other_follows() {
    let folder = Folder::new();
    let mut job =
        folder.command("value 4x5 9x9 --catalogue a.db --grow --timeout 60").spawn().unwrap();
    let is_stored = |_| {
        std::thread::sleep(std::time::Duration::from_millis(200));
        text(&folder.feed("value 4x5 --catalogue a.db --probe", "").stdout).contains("catalogue")
    };
    let is_stored = (0..150).any(is_stored);
    assert!(job.try_wait().unwrap().is_none() && is_stored);
    job.kill().and_then(|()| job.wait()).unwrap();
}

#[test]
fn ship_replaces_nothing_that_it_could_not_make_again() {
    let folder = Folder::standard();
    folder.run("enumerate big.pack --reach 9 --packed");
    folder.run("ship c.db grown.pack --packed");
    folder.run("enumerate grown.pack --reach 9");
    folder.run("ship c.db mine.db");
    folder.sql("mine.db").execute_batch("CREATE TABLE notes (text)").unwrap();
    let before = folder.listing();
    for (target, word) in
        [("big.pack --packed", "enumerated"), ("grown.pack", "enumerated"), ("mine.db", "notes")]
    {
        folder.refuses(&format!("ship c.db {target}"), 1, &[word, "--force"]);
    }
    assert_eq!(folder.listing(), before);
}

#[test]
fn ctrl_c_on_an_idle_pipe_closes_the_file() {
    let folder = Folder::new();
    let mut pipe = Pipe::open(&folder, "w.db --grow");
    pipe.source("4x4");
    let input = pipe.0.stdin.take();
    interrupt(&pipe.0);
    assert_eq!(pipe.0.wait().unwrap().code(), Some(1));
    drop(input);
    assert_eq!(names(&folder), "w.db");
    assert_eq!(folder.ask("info w.db", "regions"), "1");
}

#[test]
fn ship_replaces_only_what_it_may() {
    let folder = Folder::new();
    folder.run("enumerate work.db --reach 7");
    folder.run("enumerate out.db.partial --reach 4");
    let before = folder.listing();
    folder.refuses("ship out.db.partial work.db", 1, &["work.db", "working", "--force"]);
    assert_eq!(folder.listing(), before);
    let digest = folder.ask("ship out.db.partial out.db", "digest");
    assert_eq!(folder.digest("out.db.partial"), digest);
    let mut pipe = Pipe::open(&folder, "work.db --grow");
    pipe.source("4x4");
    folder.refuses("ship out.db work.db --force", 1, &["work.db", "using"]);
    drop(pipe);
    folder.run("ship out.db work.db --force");
    assert_eq!(folder.digest("work.db"), digest);
    assert_eq!(names(&folder), "out.db out.db.partial out.db.sha256 work.db work.db.sha256");
}

#[test]
fn merge_keeps_what_the_target_says_of_itself() {
    let folder = Folder::standard();
    folder.run("ship c.db a.db --reach 4 --licence A --description A");
    folder.run("ship c.db z.db --reach 3 --licence Z --description Z");
    assert_eq!(folder.ask("merge new.db z.db a.db", "licence description"), "A A");
    assert_eq!(folder.ask("merge z.db a.db", "licence description complete_reach"), "Z Z 4");
}

#[test]
fn a_failed_merge_spares_a_file_that_another_has_begun() {
    let folder = Folder::new();
    folder.run("sweep one.db --player random --boards 3x3");
    folder.run("sweep two.db --player random --boards 3x3 --seed 2");
    folder.run("ship one.db locked.db");
    // The merge waits at its input while the target comes into being.
    let lock = folder.sql("locked.db");
    lock.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let mut merge = folder.command("merge new.db locked.db two.db").spawn().unwrap();
    let mut said = BufReader::new(merge.stderr.take().unwrap()).lines();
    assert!(said.next().unwrap().unwrap().contains("waiting"));
    let mut pipe = Pipe::open(&folder, "new.db --grow");
    pipe.source("4x4");
    drop(lock);
    assert!(said.next().unwrap().unwrap().contains("seed"));
    assert_eq!(merge.wait().unwrap().code(), Some(1));
    assert_eq!(folder.ask("info new.db", "regions"), "1");
}

#[test]
fn a_reader_that_may_not_write_follows_a_growing_file_through_a_link() {
    let folder = Folder::new();
    folder.run("enumerate w.db --reach 6");
    std::os::unix::fs::symlink("w.db", folder.path("link.db")).unwrap();
    let set_mode =
        |name, mode| fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode));
    // SAFETY: `geteuid` has no preconditions.
    let is_root = unsafe { libc::geteuid() } == 0;
    let mut reader = Pipe::call(&folder, "link.db --probe");
    if is_root {
        fs::copy(crate::support::PROGRAM, folder.path("gamecat")).unwrap();
        set_mode("", 0o755).unwrap();
        let arguments = Vec::from_iter(reader.get_args().map(ToOwned::to_owned));
        reader = folder.tool("sh");
        // Another test's child may still have the copy open, which makes it busy for a moment.
        reader.args(["-c", "until ./gamecat -V >&2; do :; done; exec ./gamecat \"$@\"", "sh"]);
        reader.args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).uid(65534).gid(65534);
    } else {
        set_mode("w.db", 0o444).unwrap();
    }
    let mut reader = Pipe::start(&mut reader);
    assert_eq!([reader.source("2x3"), reader.source("2x5")], ["catalogue", "missing"]);
    set_mode("w.db", 0o644).unwrap();
    folder.run("enumerate w.db --reach 10");
    assert_eq!([reader.source("2x5"), reader.source("4x4")], ["catalogue", "missing"]);
    let mut writer = Pipe::open(&folder, "w.db --grow");
    writer.source("4x4");
    assert_eq!(reader.source("4x4"), "catalogue");
}

#[test]
fn a_job_that_stores_nothing_leaves_a_shipped_file_as_it_is() {
    let folder = Folder::standard();
    folder.run("ship c.db part.db --reach 5");
    folder.run("sweep other.db --player random --boards 3x3");
    folder.write(
        "old.db",
        fs::read(crate::support::in_project("tests/fixtures/format-1.db")).unwrap(),
    );
    folder.sql("old.db").pragma_update(None, "journal_mode", "DELETE").unwrap();
    folder.write("known", "2x2\n");
    let before = folder.listing();
    for job in [
        "build c.db",
        "enumerate c.db --reach 8 --days 2",
        "enumerate old.db --reach 3",
        "sweep c.db --player random",
        "merge c.db part.db",
        "import c.db --input known",
        "import old.db --input known",
        "value 2x3 --catalogue c.db --grow",
    ] {
        folder.run(job);
        assert_eq!(folder.listing(), before, "{job}");
    }
    for job in ["merge c.db other.db", "sweep c.db --player random --seed 9"] {
        folder.refuses(job, 1, &["choose another name"]);
        assert_eq!(folder.listing(), before, "{job}");
    }
}

#[test]
fn an_idle_reader_is_in_no_writer_s_way_and_sees_its_rows() {
    let folder = Folder::standard();
    let mut reader = Pipe::open(&folder, "c.db --probe --threads 4");
    assert_eq!(reader.ask(&["2x2"; 200]).len(), 200);
    assert_eq!(reader.source("1x9"), "missing");
    folder.run("enumerate c.db --reach 9 --timeout 60");
    assert_eq!(reader.source("1x9"), "catalogue");
}

#[test]
fn waiting_for_a_lock_is_said_and_keeps_to_the_timeout() {
    let folder = Folder::standard();
    folder.run("enumerate w.db --reach 3");
    for (file, job) in [
        ("w.db", "enumerate w.db --reach 9"),
        ("c.db", "enumerate c.db --reach 9"),
        ("c.db", "info c.db"),
    ] {
        let lock = folder.sql(file);
        lock.execute_batch("BEGIN EXCLUSIVE").unwrap();
        let said = folder.refuses(&format!("{job} --timeout 1.5"), 1, &[file, "locked", "timeout"]);
        assert!(said.starts_with("note: waiting"), "{said}");
    }
}

/// One name, as the test believes it to stand.
#[derive(Default)]
struct Name {
    /// How often its file has been removed or replaced.
    era: usize,
    flushed: BTreeSet<usize>,
}

#[test]
fn whatever_befalls_the_files_answers_are_right_and_flushed_rows_stay() {
    let (folder, mut dice) = (Folder::new(), dice(7));
    let regions = regions(&folder);
    folder.run("ship all.db five.db --reach 5");
    let mut names = [Name::default(), Name::default()];
    let (mut pipes, mut jobs) = (Vec::<(Pipe, usize, Option<usize>)>::new(), Vec::<Child>::new());
    let (mut answered, mut checked) = (0, 0);
    for step in 0..500 {
        let which = dice(2);
        let file = ["a.db", "b.db"][which];
        let succeeds = |line: &str| folder.feed(line, "").status.success();
        let replaced = match dice(20) {
            0 => fs::remove_file(folder.path(file)).is_ok(),
            1 => succeeds(&format!("ship all.db {file} --reach {}", 2 + dice(8))),
            2 => succeeds(&format!("ship five.db {file} --force")),
            3 => {
                folder.write("moving", folder.read(["five.db", "all.db"][dice(2)]));
                fs::rename(folder.path("moving"), folder.path(file)).is_ok()
            }
            4 | 5 => {
                let job = [format!("merge {file} five.db"), format!("enumerate {file} --reach 8")];
                jobs.push(folder.command(&job[dice(2)]).spawn().unwrap());
                false
            }
            6 if !jobs.is_empty() => {
                let mut job = jobs.swap_remove(jobs.len() - 1);
                job.kill().and_then(|()| job.wait()).unwrap();
                false
            }
            7 | 8 if !pipes.is_empty() => {
                let (mut pipe, ..) = pipes.swap_remove(dice(pipes.len()));
                (dice(2) == 0).then(|| pipe.0.wait().unwrap());
                false
            }
            9..=11 if pipes.len() < 5 => {
                let grows = dice(3) > 0;
                let mut pipe = Pipe::open(
                    &folder,
                    &format!("{file} {}", ["--threads 3", "--grow"][grows as usize]),
                );
                if pipe.ask(&["1x2"]).len() == 1 {
                    pipes.push((pipe, which, grows.then_some(names[which].era)));
                }
                false
            }
            _ if !pipes.is_empty() => {
                let (at, asked) = (dice(pipes.len()), [(); 40].map(|()| dice(regions.len())));
                let (pipe, name, era) = &mut pipes[at];
                let answers = pipe.ask(&asked.map(|at| &*regions[at].0));
                for (answer, at) in answers.iter().zip(asked) {
                    assert_eq!(answer["value"], regions[at].1, "step {step}: {answer}");
                }
                answered += answers.len();
                if answers.len() < asked.len() {
                    assert_eq!(pipes.swap_remove(at).0.0.wait().unwrap().code(), Some(1));
                } else if *era == Some(names[*name].era) {
                    names[*name].flushed.extend(asked);
                }
                false
            }
            _ => false,
        };
        let name = &mut names[which];
        if replaced {
            *name = Name { era: name.era + 1, ..Name::default() };
        } else if step % 4 == 0 && !name.flushed.is_empty() {
            let shapes = Vec::from_iter(name.flushed.iter().map(|&at| &*regions[at].0));
            let line = format!("value --input - --catalogue {file} --probe --format csv");
            let found = folder.feed(&line, &shapes.join("\n"));
            let count = text(&found.stdout).matches(",catalogue").count();
            assert_eq!(count, shapes.len(), "step {step}: {}", text(&found.stderr));
            folder.digest(file);
            checked += 1;
        }
    }
    for output in jobs.into_iter().map(|job| job.wait_with_output().unwrap()) {
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}", text(&output.stderr));
    }
    assert!(answered > 2000 && checked > 5, "{answered} {checked}");
}
