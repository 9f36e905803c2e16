//! Results as plain rows, between the layers that make them and those that show them.

use std::fmt;
use std::sync::Arc;

use crate::error::Result;

/// One field of a report.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell {
    /// Unknown, or not applicable.
    Null,
    /// Yes or no.
    Bool(bool),
    /// A count.
    Integer(i64),
    /// A share from 0 to 1.
    Share(f64),
    /// A measurement, such as seconds or a correlation.
    Measure(f64),
    /// A value, stop or temperature in the value notation.
    Exact(Arc<str>),
    /// A position in its ruleset's notation.
    Shape(Arc<str>),
    /// Any other text.
    Text(Arc<str>),
}

impl Cell {
    pub(crate) fn exact(value: impl ToString) -> Self {
        Self::Exact(value.to_string().into())
    }

    pub(crate) fn shape(position: impl ToString) -> Self {
        Self::Shape(position.to_string().into())
    }

    /// `part / whole`, or null if there is no whole.
    pub(crate) fn share(part: u64, whole: u64) -> Self {
        if whole == 0 { Self::Null } else { Self::Share(part as f64 / whole as f64) }
    }

    /// The text of an [`Exact`](Self::Exact), a [`Shape`](Self::Shape) or a [`Text`](Self::Text).
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Exact(text) | Self::Shape(text) | Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

macro_rules! cell_from {
    ($($type:ty => $convert:expr,)*) => {$(
        impl From<$type> for Cell {
            fn from(field: $type) -> Self {
                $convert(field)
            }
        }
    )*};
}

cell_from! {
    bool => Cell::Bool,
    i64 => Cell::Integer,
    u32 => |count: u32| Cell::Integer(count.into()),
    u64 => |count: u64| i64::try_from(count).map_or_else(|_| Cell::exact(count), Cell::Integer),
    usize => |count: usize| Cell::from(count as u64),
    &str => |text: &str| Cell::Text(text.into()),
    String => |text: String| Cell::Text(text.into()),
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(field: Option<T>) -> Self {
        field.map_or(Self::Null, T::into)
    }
}

/// Prints a cell for a person to read. Control characters are spelt out, so that none reaches a
/// terminal.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("-"),
            Self::Bool(flag) => f.write_str(if *flag { "yes" } else { "no" }),
            Self::Integer(count) => write!(f, "{count}"),
            Self::Share(share) => write!(f, "{:.1}%", share * 100.0),
            Self::Measure(number) => write!(f, "{number:.3}"),
            Self::Exact(text) | Self::Shape(text) | Self::Text(text) => {
                match text.contains(char::is_control) {
                    true => write!(f, "{}", text.escape_debug()),
                    false => f.write_str(text),
                }
            }
        }
    }
}

macro_rules! row {
    ($($cell:expr),* $(,)?) => {
        vec![$($crate::util::rows::Cell::from($cell)),*]
    };
}
pub(crate) use row;

/// Takes rows as they are made, so that none has to wait for the last. A [`Table`] is one.
pub trait Sink {
    /// The names of the columns, which come before any row.
    fn columns(&mut self, names: &[&str]) -> Result<()>;

    /// Takes a row, which has one cell for each column.
    fn row(&mut self, cells: Vec<Cell>) -> Result<()>;
}

impl dyn Sink + '_ {
    /// The names of the columns, separated by spaces.
    pub(crate) fn header(&mut self, names: &str) -> Result<()> {
        self.columns(&Vec::from_iter(names.split_whitespace()))
    }
}

/// The rows of a report. Later releases may add columns, so find them by name.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// The names of the columns.
    pub columns: Vec<String>,
    /// The rows, each with one cell for each column.
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub(crate) fn collect(fill: impl FnOnce(&mut dyn Sink) -> Result<()>) -> Result<Self> {
        let mut table = Self::default();
        fill(&mut table).map(|()| table)
    }

    /// The cell in one row under the column called `name`.
    pub fn get(&self, row: usize, name: &str) -> Option<&Cell> {
        self.rows.get(row)?.get(self.columns.iter().position(|column| column == name)?)
    }
}

impl Sink for Table {
    fn columns(&mut self, names: &[&str]) -> Result<()> {
        self.columns = names.iter().map(|&name| name.into()).collect();
        Ok(())
    }

    fn row(&mut self, cells: Vec<Cell>) -> Result<()> {
        debug_assert_eq!(cells.len(), self.columns.len());
        self.rows.push(cells);
        Ok(())
    }
}
