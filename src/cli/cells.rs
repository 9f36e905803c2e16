//! Making rows.

use gamecat::util::Cell;
use gamecat::{Error, ErrorKind};

macro_rules! row {
    ($($cell:expr),* $(,)?) => {
        vec![$(gamecat::util::Cell::from($cell)),*]
    };
}
pub(super) use row;

pub(super) fn exact(value: impl ToString) -> Cell {
    Cell::Exact(value.to_string().into())
}

pub(super) fn shape(position: impl ToString) -> Cell {
    Cell::Shape(position.to_string().into())
}

pub(super) fn bad_input(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Input, message)
}

/// An error in writing a file, or standard output.
pub(super) fn unwritten(place: impl std::fmt::Display, cause: std::io::Error) -> Error {
    let (kind, cause) = match cause.kind() {
        std::io::ErrorKind::BrokenPipe => (ErrorKind::Closed, cause.to_string()),
        std::io::ErrorKind::NotFound => (ErrorKind::NotFound, "no such file or folder".into()),
        _ => (ErrorKind::Io, cause.to_string()),
    };
    Error::new(kind, format!("{place}: {cause}"))
}
