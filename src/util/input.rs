//! A stream of positions or expressions from a user's file or pipe.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use super::budget::Budget;
use super::lines::{self, TextReader};
use super::records::{self, Entry, Wanted};
use crate::error::{Error, Result, fail};

/// Positions from plain text, pictures, CSV or JSON, told apart by their first line.
pub struct Input {
    name: String,
    /// The file, until reading begins.
    source: Option<Box<dyn Read + Send>>,
    /// What the reading thread has parsed. A thread reads, so that Ctrl-C can end a wait for a pipe.
    batches: Option<Receiver<Result<Vec<Entry>>>>,
    wanted: Wanted,
    budget: Arc<Budget>,
}

/// A source that sends on the entries parsed so far before each read, since a read may block.
struct Sending<'a> {
    source: Box<dyn Read + Send>,
    parsed: &'a RefCell<Vec<Entry>>,
    sender: &'a SyncSender<Result<Vec<Entry>>>,
}

impl Read for Sending<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.sender.send(Ok(self.parsed.take())).map_err(|_| io::ErrorKind::BrokenPipe)?;
        self.source.read(buffer)
    }
}

impl Input {
    pub(crate) fn open(path: &Path, budget: &Arc<Budget>) -> Result<Self> {
        let ((name, source), budget) = (lines::open(path)?, budget.clone());
        Ok(Self { name, source: Some(source), batches: None, wanted: Wanted::Positions, budget })
    }

    /// The one position that a whole file stands for.
    pub(crate) fn of_one(path: &Path, position: String, budget: &Arc<Budget>) -> Self {
        let (sender, receiver) = sync_channel(1);
        sender.send(Ok(vec![Entry::new(1, Ok(position))])).expect("the receiver is here");
        let (name, budget) = (path.display().to_string(), budget.clone());
        Self { name, source: None, batches: Some(receiver), wanted: Wanted::Positions, budget }
    }

    /// Reads one row of a grid from each line, with a blank line between positions.
    #[must_use]
    pub fn of_pictures(self) -> Self {
        Self { wanted: Wanted::Pictures, ..self }
    }

    /// Takes each record's expression or value, where it has one.
    #[must_use]
    pub fn of_expressions(self) -> Self {
        Self { wanted: Wanted::Expressions, ..self }
    }

    pub(crate) fn has_pictures(&self) -> bool {
        self.wanted == Wanted::Pictures
    }

    /// Adds this entry's file and line to an error.
    pub fn place(&self, entry: &Entry, cause: Error) -> Error {
        if entry.line == 0 { cause } else { cause.on_line(&self.name, entry.line) }
    }

    fn start(&mut self, source: Box<dyn Read + Send>) {
        let ((sender, receiver), name, wanted) = (sync_channel(1), self.name.clone(), self.wanted);
        self.batches = Some(receiver);
        std::thread::spawn(move || {
            let parsed = RefCell::default();
            let text = TextReader::new(Sending { source, parsed: &parsed, sender: &sender });
            let done = records::read(text, wanted, &mut |entry| parsed.borrow_mut().push(entry));
            let end = done.map(|()| Vec::new()).map_err(|cause| Error::io(name.as_ref(), cause));
            sender.send(Ok(parsed.take())).and_then(|()| sender.send(end)).ok();
        });
    }

    /// The entries that have arrived. It waits only if there are none, and is empty at the end.
    pub fn next_batch(&mut self) -> Result<Vec<Entry>> {
        self.source.take().into_iter().for_each(|source| self.start(source));
        let batches = self.batches.as_ref().expect("reading has begun");
        loop {
            self.budget.check_interrupt()?;
            match batches.recv_timeout(Duration::from_millis(50)) {
                Ok(Ok(entries)) if entries.is_empty() => (),
                Ok(batch) => return batch,
                Err(RecvTimeoutError::Timeout) => (),
                Err(RecvTimeoutError::Disconnected) => return Ok(Vec::new()),
            }
        }
    }

    /// Passes `visit` every entry, and stops at the first fault. An empty file is an error.
    pub(crate) fn each(&mut self, visit: &mut dyn FnMut(&Entry) -> Result<()>) -> Result<()> {
        let mut entries = self.next_batch()?;
        if entries.is_empty() {
            fail!(Input, "{} has no positions", self.name);
        }
        while !entries.is_empty() {
            for entry in &entries {
                visit(entry).map_err(|cause| self.place(entry, cause))?;
            }
            entries = self.next_batch()?;
        }
        Ok(())
    }
}
