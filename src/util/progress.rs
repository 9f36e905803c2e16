//! How long jobs say where they are, without knowing who listens.

/// A listener to long jobs, for [`Limits::progress`](crate::Limits::progress). Any thread may
/// call it.
pub trait Progress: Send + Sync {
    /// A new stage of `total` steps begins. A total of 0 is unknown.
    fn stage(&self, _title: &str, _total: u64) {}

    /// Reports that so many more steps of the stage are done.
    fn advance(&self, _steps: u64) {}

    /// Something that a user should know, such as how some input was read.
    fn note(&self, _message: &str) {}
}

pub(super) struct Silent;

impl Progress for Silent {}
