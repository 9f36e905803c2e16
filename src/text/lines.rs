//! Text as people save it: with or without a byte-order mark, in UTF-16, with any line end.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use crate::error::{Error, Result, fail};
use crate::platform::budget::Budget;

/// Above the longest text of a value, so that whatever prints can be read.
const MAX_LINE: usize = 32 << 20;
const CHUNK: usize = 256 << 10;

/// A line without its end, and its number from 1.
pub(crate) type Line = (usize, String);

/// Reads a file or a pipe, and hands over each line as soon as it has arrived.
pub(crate) struct Lines {
    name: String,
    source: Box<dyn Read + Send>,
    pending: Vec<u8>,
    number: usize,
    started: bool,
    after_return: bool,
    is_standard_input: bool,
    budget: Option<Arc<Budget>>,
}

/// Whether the high byte comes first, if these bytes start UTF-16 text.
fn utf16_order(start: &[u8]) -> Option<bool> {
    match start {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(false),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(true),
        _ => None,
    }
}

/// Whether a line is blank or a comment. A row of a grid can begin with `#`, so a comment needs a
/// space after its hashes and then a letter that is no piece.
pub(crate) fn is_remark(line: &str) -> bool {
    let line = line.trim();
    let after_hashes = line.trim_start_matches('#');
    let is_prose = || after_hashes.contains(|c: char| c.is_alphabetic() && !"xolrXOLR".contains(c));
    line.is_empty()
        || line.starts_with("//")
        || (after_hashes.starts_with([' ', '\t']) && is_prose())
}

impl Lines {
    /// `-` is standard input.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self {
                is_standard_input: true,
                ..Self::new("standard input", io::stdin())
            });
        }
        let file = File::open(path).map_err(|cause| Error::io(path, cause))?;
        Ok(Self::new(&path.display().to_string(), file))
    }

    pub(crate) fn new(name: &str, source: impl Read + Send + 'static) -> Self {
        let (name, source) = (name.into(), Box::new(source));
        let (pending, number, started, after_return, is_standard_input, budget) =
            Default::default();
        Self { name, source, pending, number, started, after_return, is_standard_input, budget }
    }

    /// Lets an interruption end a wait for input.
    pub(crate) fn interrupted_by(self, budget: &Arc<Budget>) -> Self {
        Self { budget: Some(budget.clone()), ..self }
    }

    fn wait(&self) -> Result<()> {
        let Some(budget) = self.budget.as_ref().filter(|_| self.is_standard_input) else {
            return Ok(());
        };
        #[cfg(unix)]
        {
            let mut input = libc::pollfd { fd: 0, events: libc::POLLIN, revents: 0 };
            // SAFETY: `input` is one `pollfd`, valid for the call to write.
            while unsafe { libc::poll(&mut input, 1, 50) } <= 0 {
                budget.check_interrupt()?;
            }
        }
        budget.check_interrupt()
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    fn read(&mut self) -> io::Result<Vec<u8>> {
        let mut chunk = vec![0; CHUNK];
        let length = loop {
            match self.source.read(&mut chunk) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                length => break length?,
            }
        };
        chunk.truncate(length);
        if !std::mem::replace(&mut self.started, true)
            && let Some(high_first) = utf16_order(&chunk)
        {
            self.source.read_to_end(&mut chunk)?;
            let unit = if high_first { u16::from_be_bytes } else { u16::from_le_bytes };
            let units: Vec<u16> = chunk.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
            self.is_standard_input = false;
            self.source = Box::new(io::Cursor::new(String::from_utf16_lossy(&units)));
            return self.read();
        }
        Ok(chunk)
    }

    fn finish_line(&mut self) -> Line {
        self.number += 1;
        // Text that is not UTF-8 is taken as Latin-1, where Windows puts the × of 4×5.
        let mut text = String::from_utf8(std::mem::take(&mut self.pending))
            .unwrap_or_else(|bad| bad.as_bytes().iter().map(|&byte| char::from(byte)).collect());
        // Joined files have a byte-order mark on later lines too, and DOS ends a file with 1A.
        if text.starts_with(['\u{feff}', '\u{1a}']) {
            text.remove(0);
        }
        (self.number, text)
    }

    /// The lines that have arrived, waiting only if there are none. Empty at the end.
    pub(crate) fn next_batch(&mut self) -> Result<Vec<Line>> {
        let mut lines = Vec::new();
        while lines.is_empty() {
            self.wait()?;
            let chunk = self.read().map_err(|cause| Error::io(Path::new(&self.name), cause))?;
            if chunk.is_empty() {
                lines.extend((!self.pending.is_empty()).then(|| self.finish_line()));
                break;
            }
            for piece in chunk.split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
                let after_return =
                    std::mem::replace(&mut self.after_return, piece.ends_with(b"\r"));
                match piece {
                    b"\n" if after_return => {}
                    [text @ .., b'\n' | b'\r'] => {
                        self.pending.extend(text);
                        lines.push(self.finish_line());
                    }
                    _ => self.pending.extend(piece),
                }
            }
            if self.pending.len() > MAX_LINE {
                let (name, line) = (&self.name, self.number + 1);
                fail!(Limit, "{name}:{line}: this line passes the limit of {MAX_LINE} bytes");
            }
        }
        Ok(lines)
    }

    /// All of the text, with plain line ends.
    pub(crate) fn into_text(mut self) -> Result<String> {
        let mut text = String::new();
        loop {
            let lines = self.next_batch()?;
            if lines.is_empty() {
                return Ok(text);
            }
            lines.iter().for_each(|(_, line)| text.extend([line, "\n"]));
        }
    }
}
