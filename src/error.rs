//! The one error type.

use std::fmt;
use std::path::{Path, PathBuf};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs that treat some failures differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Text or an argument that does not mean anything.
    Input,
    /// An exact number does not fit.
    Overflow,
    /// Something is larger than a documented limit.
    Limit,
    /// The time allowed has passed.
    Timeout,
    /// The memory allowed is used up.
    Memory,
    /// The caller asked for the work to stop.
    Interrupted,
    /// A file, or something named in a catalogue, does not exist.
    NotFound,
    /// The file is no catalogue, or is of a newer format.
    Format,
    /// The catalogue contradicts itself.
    Damaged,
    /// The request contradicts what the catalogue holds.
    Conflict,
    /// Reading or writing failed.
    Io,
    /// Whoever was reading the results has stopped.
    Closed,
}

/// A failure, shown as one line with the place, the cause and the way out.
// Boxed so that results in the hot loops stay two words wide.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    /// Whether the message already names a file.
    placed: bool,
    path: Option<PathBuf>,
    line: Option<usize>,
    setting: Option<&'static str>,
    busy: bool,
}

impl Error {
    /// An error of any kind. A ruleset's parser usually wants [`ErrorKind::Input`].
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let (placed, path, line, setting, busy) = Default::default();
        Self(Box::new(Details { kind, message: message.into(), placed, path, line, setting, busy }))
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file that it is about, if any.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The line of that file, from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The setting that stands in the way, if one does, such as `timeout` or `max_memory`.
    pub fn setting(&self) -> Option<&'static str> {
        self.0.setting
    }

    /// Another program is in the way for now, so the same call may succeed later.
    #[cold]
    pub(crate) fn busy() -> Self {
        let mut cause = Self::new(ErrorKind::Io, "another program keeps the file locked");
        cause.0.busy = true;
        cause
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.0.busy
    }

    /// Puts the place before the message.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.message = format!("{place}: {}", self.0.message);
        self
    }

    /// Names the file that this error is about, unless it is about none or already names one.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        use ErrorKind::{Conflict, Damaged, Format, Io, NotFound};
        let about_a_file = matches!(self.kind(), Conflict | Damaged | Format | Io | NotFound);
        if std::mem::replace(&mut self.0.placed, true) || !about_a_file {
            return self;
        }
        self.0.path = Some(path.into());
        self.at(path.display())
    }

    /// Says on which line of a file it arose.
    pub(crate) fn on_line(mut self, file: &str, line: usize) -> Self {
        (self.0.path, self.0.line) = (Some(file.into()), Some(line));
        self.at(format_args!("{file}:{line}"))
    }

    pub(crate) fn see(mut self, setting: &'static str) -> Self {
        self.0.setting = Some(setting);
        self
    }

    /// Whether a budget ran out, so that the answer is unknown and the question was fine.
    pub fn is_exhaustion(&self) -> bool {
        matches!(self.kind(), ErrorKind::Timeout | ErrorKind::Memory | ErrorKind::Interrupted)
    }

    pub(crate) fn io(path: &Path, cause: std::io::Error) -> Self {
        match cause.kind() {
            std::io::ErrorKind::NotFound => {
                Self::new(ErrorKind::NotFound, "no such file or folder")
            }
            std::io::ErrorKind::BrokenPipe => Self::new(ErrorKind::Closed, cause.to_string()),
            _ => Self::new(ErrorKind::Io, cause.to_string()),
        }
        .in_file(path)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

/// An [`Error`] from a kind, perhaps the setting that would help, and a format string.
macro_rules! error {
    ($kind:ident see $setting:literal, $($message:tt)+) => {
        $crate::error::error!($kind, $($message)+).see($setting)
    };
    ($kind:ident, $($message:tt)+) => {
        $crate::error::Error::new(
            $crate::error::ErrorKind::$kind,
            format!($($message)+),
        )
    };
}

/// Returns early with an [`error!`].
macro_rules! fail {
    ($($error:tt)+) => {
        return Err($crate::error::error!($($error)+))
    };
}

pub(crate) use {error, fail};
