//! A pack's bytes, read a block at a time and checked before they are believed.
//!
//! The file is not mapped. A mapping would show whatever is later written over the file, and would
//! kill the process if the file shrank. Each block is instead copied into private memory, at the
//! offset that it has in the file, when it is first touched.

use std::borrow::Cow;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::store::sqlite::sql::damaged;
use crate::util::block::{Block, prefetch};
use crate::util::budget::Budget;
use crate::util::memory::Charge;

/// The magic, the format, the index's offset and length, and hashes of the body and of the index.
pub(super) const HEADER: usize = 96;
pub(super) const BLOCK: u64 = 4096;

/// Gives the CRC-32 of each block of a pack's body, and the BLAKE3 hash of all of it.
#[derive(Default)]
pub(super) struct BodyHasher {
    whole: blake3::Hasher,
    block: crc32fast::Hasher,
    checksums: Vec<u32>,
}

impl BodyHasher {
    /// The offset in the file of the next byte.
    pub(super) fn end(&self) -> u64 {
        HEADER as u64 + self.whole.count()
    }

    pub(super) fn update(&mut self, bytes: &[u8]) {
        let (mut rest, mut at) = (bytes, self.end());
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(rest.len().min((BLOCK - at % BLOCK) as usize));
            self.block.update(piece);
            at += piece.len() as u64;
            if at % BLOCK == 0 {
                self.checksums.push(std::mem::take(&mut self.block).finalize());
            }
        }
        self.whole.update(bytes);
    }

    /// The hash, and the table of checksums as the file has it. Each is mixed with the hash, so
    /// that the blocks of another pack that is copied over this one do not pass.
    pub(super) fn finish(mut self) -> (blake3::Hash, Vec<u8>) {
        let (hash, is_partial) = (self.whole.finalize(), !self.end().is_multiple_of(BLOCK));
        self.checksums.extend(is_partial.then(|| self.block.finalize()));
        (hash, self.checksums.iter().flat_map(|crc| (crc ^ salt(&hash)).to_le_bytes()).collect())
    }
}

fn salt(body_hash: &blake3::Hash) -> u32 {
    u32::from_le_bytes(*body_hash.as_bytes().first_chunk().expect("32 bytes"))
}

/// Reads at an offset, without the cursor that a forked process would share.
pub(super) fn read_at(file: &File, bytes: &mut [u8], at: u64) -> Result<()> {
    #[cfg(unix)]
    let read = std::os::unix::fs::FileExt::read_exact_at(file, bytes, at);
    #[cfg(windows)]
    let read = std::os::windows::fs::FileExt::seek_read(file, bytes, at).and_then(|length| {
        if length == bytes.len() { Ok(()) } else { Err(std::io::ErrorKind::UnexpectedEof.into()) }
    });
    read.map_err(|cause| match cause.kind() {
        std::io::ErrorKind::UnexpectedEof => damaged("it is cut short"),
        _ => Error::new(crate::error::ErrorKind::Io, cause.to_string()),
    })
}

pub(super) struct Blocks {
    pub(super) name: PathBuf,
    file: File,
    /// Where the body ends. In format 2 the table of checksums starts there.
    end: u64,
    hash: blake3::Hash,
    /// The table of checksums for a pack of format 1, which has none in the file.
    computed: Option<Vec<u8>>,
    copy: Block,
    /// A bit for each block that is in `copy`.
    copied: Box<[AtomicU64]>,
    /// The bytes in `copy`, and what tells the memory limit so.
    held: Mutex<(u64, Charge)>,
    /// Past this many bytes, further blocks are read and checked at each use.
    most: u64,
}

impl Blocks {
    /// A body without checksums is hashed whole now, which gives it some.
    pub(super) fn new(
        (name, file): (&Path, File),
        (end, hash): (u64, blake3::Hash),
        has_checksums: bool,
        budget: &Budget,
    ) -> Result<Self> {
        let mut blocks = Self {
            name: name.into(),
            file,
            end,
            hash,
            computed: None,
            copy: Block::sparse(end as usize)?,
            copied: (0..end.div_ceil(64 * BLOCK)).map(|_| AtomicU64::new(0)).collect(),
            held: Mutex::new((0, budget.meter.charge(0))),
            most: budget.max_memory() / 4,
        };
        if !has_checksums {
            blocks.computed = Some(blocks.hash_body(budget)?);
        }
        Ok(blocks)
    }

    fn fault(&self, fault: &str) -> Error {
        damaged(fault).in_file(&self.name)
    }

    fn read(&self, bytes: &mut [u8], at: u64) -> Result<()> {
        read_at(&self.file, bytes, at).map_err(|cause| cause.in_file(&self.name))
    }

    /// Checks the body against its hash, and returns the table of checksums that it should have.
    fn hash_body(&self, budget: &Budget) -> Result<Vec<u8>> {
        let (mut hasher, mut piece) = (BodyHasher::default(), vec![0; 1 << 20]);
        while hasher.end() < self.end {
            piece.truncate((self.end - hasher.end()) as usize);
            self.read(&mut piece, hasher.end())?;
            hasher.update(&piece);
            budget.check_time()?;
        }
        let (hash, table) = hasher.finish();
        if hash == self.hash {
            Ok(table)
        } else {
            Err(self.fault("its tables do not match their hash"))
        }
    }

    /// Refuses a file in which any bit differs from what was written.
    pub(super) fn check_all(&self, budget: &Budget) -> Result<()> {
        let table = self.hash_body(budget)?;
        let mut stored = vec![0; table.len()];
        if self.computed.is_none() && self.read(&mut stored, self.end).map(|()| stored != table)? {
            return Err(self.fault("its checksums do not match its tables"));
        }
        Ok(())
    }

    /// The offsets of a block's bytes. The header is no part of the first.
    fn span(&self, block: u64) -> Range<u64> {
        (block * BLOCK).max(HEADER as u64)..((block + 1) * BLOCK).min(self.end)
    }

    #[inline(always)]
    fn is_copied(&self, block: u64) -> bool {
        let word = self.copied.get((block / 64) as usize);
        word.is_some_and(|word| word.load(Acquire) >> (block % 64) & 1 == 1)
    }

    /// Reads a block and checks it. With `keep`, it goes into the copy if there is room.
    fn fetch(&self, block: u64, keep: bool) -> Result<Vec<u8>> {
        let (span, mut stored) = (self.span(block), [0; 4]);
        let mut bytes = vec![0; (span.end - span.start) as usize];
        self.read(&mut bytes, span.start)?;
        match &self.computed {
            Some(table) => stored = table.as_chunks().0[block as usize],
            None => self.read(&mut stored, self.end + 4 * block)?,
        }
        if crc32fast::hash(&bytes) ^ salt(&self.hash) != u32::from_le_bytes(stored) {
            return Err(self.fault("a block fails its checksum, or the file was written over"));
        }
        let (held, charge) = &mut *self.held.lock();
        if keep && *held < self.most && !self.is_copied(block) {
            // SAFETY: the span lies inside `copy`, and nobody reads it until its bit is set.
            unsafe {
                self.copy.as_ptr().add(span.start as usize).copy_from(bytes.as_ptr(), bytes.len())
            };
            self.copied[(block / 64) as usize].fetch_or(1 << (block % 64), Release);
            *held += BLOCK;
            charge.set(*held as usize);
        }
        Ok(bytes)
    }

    /// These bytes of the body, from the file. With `keep` they will next be found in memory.
    #[inline(never)]
    pub(super) fn gather(&self, range: Range<u64>, keep: bool) -> Result<Vec<u8>> {
        if range.start < HEADER as u64 || range.start > range.end || range.end > self.end {
            return Err(self.fault("an offset lies outside the file"));
        }
        let mut bytes = Vec::with_capacity((range.end - range.start) as usize);
        for block in range.start / BLOCK..range.end.div_ceil(BLOCK) {
            let (span, own) = (self.span(block), self.fetch(block, keep)?);
            let [from, to] = [range.start.max(span.start), range.end.min(span.end)];
            bytes.extend(&own[(from - span.start) as usize..(to - span.start) as usize]);
        }
        Ok(bytes)
    }

    /// These bytes of the body.
    #[inline]
    pub(super) fn get(&self, range: Range<u64>) -> Result<Cow<'_, [u8]>> {
        let mut blocks = range.start / BLOCK..range.end.div_ceil(BLOCK);
        if range.start >= range.end || range.end > self.end || !blocks.all(|it| self.is_copied(it))
        {
            return self.gather(range, true).map(Cow::Owned);
        }
        let (start, length) = (range.start as usize, (range.end - range.start) as usize);
        // SAFETY: these blocks have been copied, and are never written again.
        Ok(unsafe { std::slice::from_raw_parts(self.copy.as_ptr().add(start), length) }.into())
    }

    /// Number `index` of the array of `width` bits that starts at the offset `start`.
    #[inline(always)]
    pub(super) fn number(&self, start: u64, index: u64, width: u32) -> Result<u64> {
        let bit = index.wrapping_mul(width.into());
        let at = start.wrapping_add(bit / 8);
        let word = if at % BLOCK <= BLOCK - 8 && self.is_copied(at / BLOCK) {
            // SAFETY: the eight bytes lie in one copied block, and `copy` ends on a whole block.
            unsafe { self.copy.as_ptr().add(at as usize).cast::<[u8; 8]>().read() }
        } else {
            self.straddling_word(at)?
        };
        Ok(u64::from_le_bytes(word) >> (bit % 8) & !(u64::MAX << width))
    }

    #[cold]
    fn straddling_word(&self, at: u64) -> Result<[u8; 8]> {
        Ok(*self.get(at..at.saturating_add(8))?.first_chunk().expect("eight bytes"))
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, at: u64) {
        prefetch(self.copy.as_ptr().wrapping_add(at as usize));
    }
}
