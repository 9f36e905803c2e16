//! Users' files as text.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use encoding_rs::{Decoder, UTF_8};

use crate::error::{Error, Result};

/// This is above the longest text of a value, so that whatever gamecat prints can be read.
const MAX_LINE: usize = 32 << 20;
const CHUNK: usize = 256 << 10;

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

/// Opens a file, or standard input for `-`, and gives the name that errors use for it.
pub(crate) fn open(path: &Path) -> Result<(String, Box<dyn Read + Send>)> {
    if path == Path::new("-") {
        return Ok(("standard input".into(), Box::new(io::stdin())));
    }
    let file = File::open(path).map_err(|cause| Error::io(path, cause))?;
    Ok((path.display().to_string(), Box::new(file)))
}

/// All of a file's text.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    io::read_to_string(TextReader::new(open(path)?.1)).map_err(|cause| Error::io(path, cause))
}

/// Reads UTF-8, or UTF-16 with a byte-order mark, as UTF-8 in which every line ends in `\n`. It
/// hands text on as soon as it has arrived, so that a program can hold a pipe open.
pub(crate) struct TextReader<R> {
    source: R,
    /// `None` after the end of the source.
    decoder: Option<Decoder>,
    bytes: Vec<u8>,
    text: String,
    /// How much of `text` has been consumed.
    used: usize,
    /// Whether the last chunk ended in `\r`, so that a `\n` after it belongs to the same line end.
    after_return: bool,
    /// The length of the unfinished line at the end of `text`.
    line_length: usize,
}

impl<R: Read> TextReader<R> {
    pub(crate) fn new(source: R) -> Self {
        let (text, used, after_return, line_length) = Default::default();
        let (decoder, bytes) = (Some(UTF_8.new_decoder()), vec![0; CHUNK]);
        Self { source, decoder, bytes, text, used, after_return, line_length }
    }

    /// The text that has arrived and is not yet consumed. It waits only for one whole line.
    pub(crate) fn peek(&mut self) -> io::Result<&str> {
        while !self.text[self.used..].contains('\n') && self.read_chunk()? {}
        Ok(&self.text[self.used..])
    }

    /// Decodes whatever one read of the source gives. False at the end of the source.
    fn read_chunk(&mut self) -> io::Result<bool> {
        let Some(decoder) = &mut self.decoder else { return Ok(false) };
        let length = self.source.read(&mut self.bytes)?;
        let mut new = String::with_capacity(decoder.max_utf8_buffer_length(length).unwrap_or(0));
        _ = decoder.decode_to_string(&self.bytes[..length], &mut new, length == 0);
        self.decoder.take_if(|_| length == 0);
        let own = new.strip_prefix('\n').filter(|_| self.after_return).unwrap_or(&new);
        let own = own.replace("\r\n", "\n").replace('\r', "\n");
        self.after_return = new.ends_with('\r') || (self.after_return && new.is_empty());
        self.line_length =
            own.rfind('\n').map_or(self.line_length + own.len(), |end| own.len() - end - 1);
        if self.line_length > MAX_LINE {
            return Err(io::Error::other(format!("a line passes the limit of {MAX_LINE} bytes")));
        }
        self.text.drain(..std::mem::take(&mut self.used));
        self.text += &own;
        Ok(true)
    }
}

impl<R: Read> BufRead for TextReader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.used == self.text.len() && self.read_chunk()? {}
        Ok(&self.text.as_bytes()[self.used..])
    }

    fn consume(&mut self, amount: usize) {
        self.used += amount;
    }
}

impl<R: Read> Read for TextReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
