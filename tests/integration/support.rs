//! A scratch folder in which to run the program.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::Value as Json;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_gamecat");

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Every file under a folder of the project, in order.
pub fn project_files(folder: &str) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![in_project(folder)]);
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() { folders.push(path) } else { files.push(path) }
        }
    }
    files.sort();
    files
}

/// Seeded numbers below a bound.
pub fn dice(seed: u64) -> impl FnMut(usize) -> usize {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    move |bound| (random.next_u64() % bound as u64) as usize
}

/// Some fields of each row: fields apart by spaces, and rows by commas.
pub fn fields(rows: &[Json], names: &str) -> String {
    let field = |row: &Json, name| match row.get(name) {
        Some(Json::String(text)) => text.clone(),
        Some(other) => other.to_string(),
        None => panic!("no field {name} in {row}"),
    };
    let row = |row| Vec::from_iter(names.split(' ').map(|name| field(row, name))).join(" ");
    Vec::from_iter(rows.iter().map(row)).join(", ")
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

/// The standard output of a command that must succeed.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    assert!(
        output.status.success(),
        "{command:?}: {}{}",
        text(&output.stdout),
        text(&output.stderr)
    );
    text(&output.stdout)
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with the standard catalogue as `c.db`.
    pub fn standard() -> Self {
        let folder = Self::new();
        folder.write("c.db", std::fs::read(in_project("catalogues/standard.db")).unwrap());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Each file's name and a hash of its bytes.
    pub fn listing(&self) -> Vec<(String, blake3::Hash)> {
        let names = self.0.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        let mut names = Vec::from_iter(names.map(|name| name.into_string().unwrap()));
        names.sort();
        names.into_iter().map(|name| (name.clone(), blake3::hash(&self.read(&name)))).collect()
    }

    /// Another program, to be run here.
    pub fn tool(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    /// `gamecat` with these arguments, quoted as for a shell.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.tool(PROGRAM);
        command.args(shlex::split(line).unwrap()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs it on this input. However it ends, it must not be by a panic or a signal.
    #[track_caller]
    pub fn feed(&self, line: &str, input: &str) -> Output {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || pipe.write_all(input.as_bytes()).ok());
            child.wait_with_output().unwrap()
        });
        assert!(matches!(output.status.code(), Some(0..=2)), "{line}: {}", text(&output.stderr));
        output
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        succeeds(&mut self.command(line))
    }

    #[track_caller]
    pub fn rows(&self, line: &str) -> Vec<Json> {
        serde_json::from_str(&self.run(&format!("{line} --format json"))).unwrap()
    }

    /// The [`fields`] of its JSON.
    #[track_caller]
    pub fn ask(&self, line: &str, names: &str) -> String {
        fields(&self.rows(line), names)
    }

    /// Checks that it exits with this status and says all of these words.
    #[track_caller]
    pub fn refuses(&self, line: &str, status: i32, words: &[&str]) -> String {
        let output = self.feed(line, "");
        let said = text(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{line}: {said}");
        assert!(words.iter().all(|word| said.contains(word)), "{line}: {words:?} in {said}");
        said
    }

    /// The digest of a file that passes a deep check.
    #[track_caller]
    pub fn digest(&self, name: &str) -> String {
        self.ask(&format!("verify {name} --deep"), "digest")
    }

    pub fn sql(&self, name: &str) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path(name)).unwrap()
    }
}

/// Sends Ctrl-C.
#[cfg(unix)]
pub fn interrupt(child: &std::process::Child) {
    // SAFETY: `kill` has no preconditions, and the child has not been waited for.
    assert_eq!(unsafe { libc::kill(child.id() as i32, libc::SIGINT) }, 0);
}
