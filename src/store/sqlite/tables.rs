//! The tables that are derived from sightings.

use rusqlite::types::ValueRef;

use crate::error::Result;

#[derive(Clone, Copy)]
pub(crate) enum Derived {
    Total,
    Size,
    HeldOut,
    Order,
    Cross,
}

/// Each [`Derived`] table, and the column that says whose rows they are.
pub(crate) const TABLES: [(&str, &str); 5] = [
    ("sweep_total", "sweep"),
    ("sweep_size", "sweep"),
    ("sweep_held_out", "sweep"),
    ("sweep_order", "sweep"),
    ("sweep_cross", "built_on"),
];

/// Takes whole rows of the derived tables.
pub(crate) trait DerivedRows {
    fn row(&mut self, table: Derived, fields: &[ValueRef<'_>]) -> Result<()>;
}
