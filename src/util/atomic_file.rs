//! Files that appear whole or not at all.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::budget::Budget;
use crate::error::{Error, Result, fail};

/// `path` with `suffix` after its whole name.
pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(suffix);
    name.into()
}

pub(crate) fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(Path::new("")))
}

/// A hidden folder beside a file that is being made. Its name is new, so no other file is ever
/// overwritten. A folder that a killed run left is removed when the same file is next made.
pub(crate) struct StagingDir {
    target: PathBuf,
    /// This file stays locked for as long as the folder is in use.
    _claim: File,
    folder: TempDir,
}

impl StagingDir {
    pub(crate) fn beside(target: &Path) -> Result<Self> {
        if target.metadata().is_ok_and(|found| !found.is_file()) {
            fail!(Io, "{} is not a regular file", target.display());
        }
        let (prefix, parent) = (prefix_of(target), folder_of(target));
        for entry in parent.read_dir().into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(&prefix) && is_left(&entry.path()) {
                fs::remove_dir_all(entry.path()).ok();
            }
        }
        let make = || {
            let folder = tempfile::Builder::new().prefix(&prefix).tempdir_in(&parent)?;
            let mut claim = File::create_new(folder.path().join("claim"))?;
            // The mark follows the lock, so a folder that has only just been made never looks
            // abandoned.
            if claim.lock().is_ok() {
                claim.write_all(b"\n")?;
            }
            Ok(Self { target: target.into(), _claim: claim, folder })
        };
        make().map_err(|cause: io::Error| Error::io(target, cause.kind().into()))
    }

    /// Makes an empty file in the folder.
    pub(crate) fn file(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        File::create_new(&path).map(|_| path).map_err(|cause| Error::io(&self.target, cause))
    }

    /// Waits until a file of the folder is on the disk.
    pub(crate) fn sync(&self, file: &Path) -> Result<()> {
        let synced = File::options().write(true).open(file).and_then(|file| file.sync_all());
        synced.map_err(|cause| Error::io(&self.target, cause))
    }

    /// Renames a file of the folder to the target.
    pub(crate) fn place(&self, file: &Path) -> Result<()> {
        fs::rename(file, &self.target).map_err(|cause| Error::io(&self.target, cause))
    }
}

fn is_left(staging: &Path) -> bool {
    File::options().write(true).open(staging.join("claim")).is_ok_and(|claim| {
        claim.metadata().is_ok_and(|found| found.len() > 0) && claim.try_lock().is_ok()
    })
}

pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<()> {
    let staging = StagingDir::beside(path)?;
    let file = staging.file("contents")?;
    fs::write(&file, contents).map_err(|cause| Error::io(path, cause))?;
    staging.sync(&file).and_then(|()| staging.place(&file))
}

/// The right to replace a file by one that extends it. Without it, of two jobs that did so at once,
/// one would lose its work.
pub(crate) struct WriteLock {
    path: PathBuf,
    lock: File,
}

impl WriteLock {
    pub(crate) fn take(target: &Path, budget: &Budget) -> Result<Self> {
        let (path, began) = (folder_of(target).join(prefix_of(target) + "turn"), Instant::now());
        loop {
            let opened =
                File::options().create(true).truncate(false).read(true).write(true).open(&path);
            let mut lock = opened.map_err(|cause| Error::io(target, cause))?;
            // The last holder marks its file and removes it, and then a lock on that is worth nothing.
            if !matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
                if io::Read::read(&mut lock, &mut [0]).is_ok_and(|read| read == 0) {
                    return Ok(Self { path, lock });
                }
            } else {
                budget.remark("turn", &format!("waiting for another job on {}", target.display()));
            }
            if began.elapsed() > budget.lock_timeout() {
                return Err(Error::busy().in_file(target));
            }
            budget.check_interrupt()?;
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        if fs::remove_file(&self.path).is_ok() {
            self.lock.write_all(b"\n").ok();
        }
    }
}

/// What the hidden files that stand beside `target` start with.
fn prefix_of(target: &Path) -> String {
    let name = blake3::hash(target.file_name().unwrap_or_default().as_encoded_bytes());
    format!(".gamecat-{}-", &name.to_hex()[..8])
}
