//! Sorting more records than fit in memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bincode::config;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::budget::Budget;
use super::memory::Charge;
use super::parallel;
use crate::error::{Error, Result};

/// The records in one block of the temporary file.
const BLOCK: usize = 1024;

/// Takes records in any order and gives them back sorted. Whenever its share of memory is full,
/// a sorted run goes to a temporary file that has no name, and so cannot be left behind.
pub(crate) struct ExternalSort<T> {
    waiting: Vec<T>,
    room: usize,
    folder: PathBuf,
    file: Option<File>,
    /// The start and length of each block of each run.
    runs: Vec<Vec<(u64, usize)>>,
    charge: Charge,
}

impl<T: Ord + Send + Serialize + DeserializeOwned> ExternalSort<T> {
    /// The file goes in `folder` if it can: the system's temporary folder is often in memory.
    pub(crate) fn new(budget: &Budget, folder: &Path) -> Self {
        let room = (budget.max_memory() / 32).min(32 << 20) as usize / size_of::<T>();
        let (waiting, file, runs) = Default::default();
        let (room, charge) = (room.max(BLOCK), budget.meter.charge(0));
        Self { waiting, room, folder: folder.into(), file, runs, charge }
    }

    #[inline]
    pub(crate) fn push(&mut self, record: T) -> Result<()> {
        if self.waiting.len() == self.waiting.capacity() {
            if self.waiting.len() >= self.room {
                self.write_run().map_err(|cause| Error::io(&self.folder, cause))?;
            } else {
                let length = self.waiting.len();
                self.waiting.reserve_exact((3 * length).max(64).min(self.room - length));
                self.charge.set(self.waiting.capacity() * size_of::<T>());
            }
        }
        self.waiting.push(record);
        Ok(())
    }

    fn write_run(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => {
                none.insert(tempfile::tempfile_in(&self.folder).or_else(|_| tempfile::tempfile())?)
            }
        };
        // A worker that holds a lock on this must not wait for others, and take up their tasks.
        if parallel::has_helpers() {
            parallel::sort(&mut self.waiting)
        } else {
            self.waiting.sort_unstable()
        }
        let (mut blocks, mut start) = (Vec::new(), file.stream_position()?);
        for block in self.waiting.chunks(BLOCK) {
            let bytes = bincode::serde::encode_to_vec(block, config::standard());
            let bytes = bytes.map_err(io::Error::other)?;
            file.write_all(&bytes)?;
            blocks.push((start, bytes.len()));
            start += bytes.len() as u64;
        }
        self.runs.push(blocks);
        self.waiting.clear();
        Ok(())
    }

    pub(crate) fn sorted(mut self) -> Result<Sorted<T>> {
        parallel::sort(&mut self.waiting);
        let stored = self.runs.into_iter().map(|blocks| (Vec::new(), blocks));
        let runs = stored.chain([(self.waiting, Vec::new())]);
        let runs = runs.map(|(records, blocks)| (records.into_iter(), blocks.into_iter()));
        let (file, folder, _charge) = (self.file, self.folder, self.charge);
        let mut source = Runs { runs: runs.collect(), file, folder, _charge };
        let mut heads = BinaryHeap::new();
        for run in 0..source.runs.len() {
            heads.extend(source.next(run)?.map(|record| Reverse((record, run))));
        }
        Ok(Sorted { source, heads })
    }
}

/// The records of a run that are in memory, and its blocks still to be read.
type Run<T> = (std::vec::IntoIter<T>, std::vec::IntoIter<(u64, usize)>);

struct Runs<T> {
    runs: Vec<Run<T>>,
    file: Option<File>,
    folder: PathBuf,
    _charge: Charge,
}

impl<T: DeserializeOwned> Runs<T> {
    fn next(&mut self, run: usize) -> Result<Option<T>> {
        let (records, blocks) = &mut self.runs[run];
        if records.len() == 0
            && let Some(((start, length), file)) = blocks.next().zip(self.file.as_mut())
        {
            let mut bytes = vec![0; length];
            let block = file.seek(SeekFrom::Start(start)).and_then(|_| {
                file.read_exact(&mut bytes)?;
                let block =
                    bincode::serde::decode_from_slice::<Vec<T>, _>(&bytes, config::standard());
                block.map_err(io::Error::other)
            });
            *records = block.map_err(|cause| Error::io(&self.folder, cause))?.0.into_iter();
        }
        Ok(records.next())
    }
}

pub(crate) struct Sorted<T> {
    source: Runs<T>,
    heads: BinaryHeap<Reverse<(T, usize)>>,
}

impl<T: Ord + DeserializeOwned> Sorted<T> {
    pub(crate) fn next(&mut self) -> Result<Option<T>> {
        let Some(mut least) = self.heads.peek_mut() else { return Ok(None) };
        Ok(Some(match self.source.next(least.0.1)? {
            Some(record) => std::mem::replace(&mut least.0.0, record),
            None => PeekMut::pop(least).0.0,
        }))
    }
}

#[test]
fn spilt_records_come_back_as_a_plain_sort_leaves_them() {
    let budget = Budget::new(super::budget::Limits::new().max_memory(1));
    let mut random = super::random::Random::new(1, "spill", 0);
    for count in [0, 1, BLOCK, BLOCK + 1, 9 * BLOCK + 7] {
        let mut records = Vec::from_iter((0..count).map(|_| random.below(3000).to_string()));
        let mut spill = ExternalSort::new(&budget, Path::new("no such folder"));
        records.iter().for_each(|record| spill.push(record.clone()).unwrap());
        assert_eq!(spill.runs.len(), count.saturating_sub(1) / BLOCK);
        let mut sorted = spill.sorted().unwrap();
        records.sort();
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| sorted.next().unwrap())), records);
    }
}
