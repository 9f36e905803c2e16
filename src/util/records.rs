//! The formats of an input file: plain text, pictures, CSV and JSON.

use std::cell::Cell;
use std::io::{self, BufRead, Read};

use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::Value as Json;

use super::lines::{TextReader, is_remark};
use super::words::quote;
use crate::error::{Result, error};

/// What the entries of a file are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Positions,
    Pictures,
    Expressions,
}

impl Wanted {
    /// The names under which a table or an object may give an entry's text, best first.
    fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Expressions => &["expression", "value", "position", "shape", "board", "after"],
            _ => &[
                "position",
                "shape",
                "board",
                "grid",
                "graph",
                "expression",
                "after",
                "parts",
                "sum",
            ],
        }
    }
}

/// One position or expression of an [`Input`](super::Input).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// The line on which it starts, from 1.
    pub line: usize,
    /// The entry's text, or what is wrong with the line.
    pub text: Result<String>,
    /// The entry's `ruleset` field, if it has one.
    pub ruleset: Option<String>,
    /// Every field of its row or object, by its name in lower case.
    pub fields: Vec<(String, String)>,
    /// The entry's `game` field, which names a recorded game, unless that is absent or empty.
    pub(crate) game: Option<String>,
    /// Whether a blank line came before it.
    pub(crate) after_gap: bool,
}

impl Entry {
    pub(super) fn new(line: usize, text: Result<String>) -> Self {
        Self { line, text, ruleset: None, fields: Vec::new(), game: None, after_gap: false }
    }

    fn from_fields(line: usize, fields: Vec<(String, String)>, wanted: Wanted) -> Self {
        let field = |name: &str| fields.iter().find(|it| it.0 == name).map(|it| it.1.clone());
        let filled = |name| field(name).filter(|text| !text.is_empty());
        let names = wanted.fields();
        let text = names.iter().copied().find_map(field).ok_or_else(|| {
            error!(
                Input,
                "this has no {}; the fields that give one are {}",
                names[0],
                names.join(", ")
            )
        });
        Self { ruleset: filled("ruleset"), game: filled("game"), fields, ..Self::new(line, text) }
    }

    fn from_json(line: usize, json: serde_json::Result<Json>, wanted: Wanted) -> Self {
        fn plain(value: &Json) -> String {
            match value {
                Json::String(text) => text.clone(),
                Json::Array(rows) => Vec::from_iter(rows.iter().map(plain)).join("|"),
                Json::Null => String::new(),
                other => other.to_string(),
            }
        }
        let text = match json {
            Ok(Json::Object(object)) => {
                let fields =
                    object.iter().map(|(name, it)| (name.trim().to_lowercase(), plain(it)));
                return Self::from_fields(line, fields.collect(), wanted);
            }
            Ok(Json::String(text)) => Ok(text),
            Ok(other) => Err(error!(
                Input,
                "{} is neither a JSON object nor a string",
                quote(&plain(&other))
            )),
            Err(cause) => Err(error!(Input, "this is not one JSON object: {cause}")),
        };
        Self::new(line, text)
    }
}

/// An entry that is in no file, and so is on line 0.
impl From<&str> for Entry {
    fn from(text: &str) -> Self {
        Self::new(0, Ok(text.trim().into()))
    }
}

type Emit<'a> = &'a mut dyn FnMut(Entry);

/// Whether a line has nothing but the separators that a spreadsheet writes for an empty row.
fn is_blank(line: &str) -> bool {
    line.trim_matches([',', ';', '\t', ' ', '"']).trim().is_empty()
}

/// Whether a line has words, or nothing, and so is no position of any game.
fn is_prose(line: &str) -> bool {
    let is_word = |word: &str| {
        let letters = word.trim_end_matches(':');
        word != "bowtie"
            && letters.chars().all(char::is_alphabetic)
            && letters.contains(|c| !"xolrXOLR".contains(c))
    };
    is_remark(line)
        || is_blank(line)
        || line.starts_with("sep=")
        || line.split([' ', ',', ';', '\t', '"']).any(is_word)
}

/// Whether a line starts JSON. Values and graph6 can start with the same brackets, but they
/// neither end there nor go on with a quote.
fn starts_json(line: &str) -> bool {
    let rest = line.trim_start_matches(['[', '{', ' ', '\t']).trim_end();
    line.trim_start().starts_with(['[', '{'])
        && (rest.is_empty() || rest == "]" || rest.starts_with('"'))
}

fn csv_reader<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(csv::Trim::All);
    builder.delimiter(delimiter).from_reader(text)
}

/// The delimiter of the table whose header this line is, if it is one.
fn delimiter_of(line: &str, wanted: Wanted) -> Option<u8> {
    let line = line.to_lowercase();
    b",;\t".iter().copied().find(|&delimiter| {
        let names = csv_reader(line.as_bytes(), delimiter).into_records().flatten().next();
        names.is_some_and(|names| names.iter().any(|name| wanted.fields().contains(&name)))
    })
}

/// Passes `emit` every entry of a file, in whichever format its first lines show.
pub(super) fn read(mut text: TextReader<impl Read>, wanted: Wanted, emit: Emit) -> io::Result<()> {
    let mut skipped = 0;
    while let Some(line) = text.peek()?.split_inclusive('\n').next()
        && (is_remark(line) || is_blank(line) || line.starts_with("sep="))
    {
        let length = line.len();
        text.consume(length);
        skipped += 1;
    }
    let start = Vec::from_iter(text.peek()?.split_inclusive('\n').take(20));
    let Some(&first) = start.first().filter(|_| wanted != Wanted::Pictures) else {
        return read_pictures(text, skipped, emit);
    };
    if starts_json(first) {
        // With an object on each line, a bad one need spoil no other.
        let first = first.trim().trim_end_matches(',');
        return if first.starts_with('{') && first.ends_with('}') {
            let parse = |line: &str| serde_json::from_str(line.trim_end_matches(','));
            read_lines(text, skipped, &|at, line| Entry::from_json(at, parse(line), wanted), emit)
        } else {
            read_json(text, skipped, wanted, emit)
        };
    }
    // Prose above a header is a title. Without a header, every line is taken for an entry.
    let titles = start.iter().take_while(|line| is_prose(line)).count();
    let mut candidates = start.iter().take(titles + 1).enumerate();
    match candidates.find_map(|(at, line)| Some((at, delimiter_of(line, wanted)?))) {
        Some((titles, delimiter)) => {
            let length = start[..titles].iter().map(|line| line.len()).sum();
            text.consume(length);
            read_table(text, skipped + titles, delimiter, wanted, emit)
        }
        None => read_lines(text, skipped, &|at, line| Entry::new(at, Ok(line.into())), emit),
    }
}

fn read_lines(
    text: impl BufRead,
    skipped: usize,
    entry: &dyn Fn(usize, &str) -> Entry,
    emit: Emit,
) -> io::Result<()> {
    let mut after_gap = false;
    for (line, at) in text.lines().zip(skipped + 1..) {
        let line = line?;
        after_gap |= is_blank(&line);
        if !is_blank(&line) && !is_remark(&line) {
            emit(Entry { after_gap: std::mem::take(&mut after_gap), ..entry(at, line.trim()) });
        }
    }
    Ok(())
}

fn read_pictures(text: impl BufRead, skipped: usize, emit: Emit) -> io::Result<()> {
    let (mut rows, mut first) = (Vec::new(), 0);
    for (line, at) in text.lines().chain([Ok(String::new())]).zip(skipped + 1..) {
        let line = line?;
        if is_blank(&line) && !rows.is_empty() {
            emit(Entry::new(first, Ok(std::mem::take(&mut rows).join("|"))));
        } else if !is_blank(&line) && !is_remark(&line) {
            first = if rows.is_empty() { at } else { first };
            rows.push(line.trim().to_string());
        }
    }
    Ok(())
}

/// Takes off the apostrophe that keeps a spreadsheet from running a field as a formula.
fn unguarded(field: &str) -> String {
    let rest = field.strip_prefix('\'');
    rest.filter(|rest| rest.starts_with(['+', '-', '=', '@'])).unwrap_or(field).into()
}

/// A line that follows every table. The CSV reader accepts a quote that is never closed, and such a
/// field shows itself by swallowing this line.
const END: &str = "\n\0\n";

fn read_table(
    text: impl Read,
    skipped: usize,
    delimiter: u8,
    wanted: Wanted,
    emit: Emit,
) -> io::Result<()> {
    let (mut reader, mut row) =
        (csv_reader(text.chain(END.as_bytes()), delimiter), Default::default());
    reader.read_record(&mut row)?;
    let (names, mut after_gap) = (Vec::from_iter(row.iter().map(str::to_lowercase)), false);
    while let earliest = reader.position().line() as usize
        && reader.read_record(&mut row)?
    {
        // The reader skips empty lines, so a row's first line is counted back from its end.
        let breaks = row.as_slice().matches('\n').count();
        let is_last = row.as_slice().ends_with('\0');
        let line = (reader.position().line() as usize - 1).saturating_sub(breaks).max(earliest);
        let is_empty = row.iter().all(str::is_empty);
        after_gap |= is_empty || line > earliest;
        let is_header = row.iter().map(str::to_lowercase).eq(names.iter().cloned());
        if is_empty
            || is_header
            || &row[0] == END.trim()
            || (!row[0].is_empty() && is_remark(&row[0]))
        {
            continue;
        }
        let fields = Vec::from_iter(names.iter().cloned().zip(row.iter().map(unguarded)));
        let mut entry = Entry::from_fields(skipped + line, fields, wanted);
        if is_last {
            entry.text = Err(error!(Input, "a quote on this line is never closed"));
        } else if row.iter().skip(names.len()).any(|field| !field.is_empty()) {
            entry.text = Err(error!(
                Input,
                "this row has more fields than the header; quote any with a comma"
            ));
        }
        emit(Entry { after_gap: std::mem::take(&mut after_gap), ..entry });
    }
    Ok(())
}

/// Counts the lines that serde has read, and notes where the item being read began.
struct Counting<'a, R> {
    text: R,
    line: usize,
    item_line: &'a Cell<Option<usize>>,
}

impl<R: Read> Read for Counting<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.text.read(buffer)?;
        for byte in &buffer[..length] {
            self.line += usize::from(*byte == b'\n');
            if self.item_line.get().is_none() && !b"[], \t\n".contains(byte) {
                self.item_line.set(Some(self.line));
            }
        }
        Ok(length)
    }
}

/// Passes on the items of an array as they are read, so that a large one is never in memory.
struct Items<'a>(&'a mut dyn FnMut(serde_json::Result<Json>));

impl<'de> Visitor<'de> for Items<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.0(Ok(item));
        }
        Ok(())
    }
}

/// Reads arrays, or objects one after another, however they are laid out.
fn read_json(
    mut text: TextReader<impl Read>,
    skipped: usize,
    wanted: Wanted,
    emit: Emit,
) -> io::Result<()> {
    let (is_array, item_line) = (text.peek()?.trim_start().starts_with('['), Cell::new(None));
    let counting = Counting { text, line: skipped + 1, item_line: &item_line };
    let mut json = serde_json::Deserializer::from_reader(counting);
    let item =
        &mut |json| emit(Entry::from_json(item_line.take().unwrap_or(skipped + 1), json, wanted));
    if !is_array {
        json.into_iter().for_each(item);
        return Ok(());
    }
    while json.end().is_err() {
        if let Err(cause) = json.deserialize_seq(Items(item)) {
            item(Err(cause));
            break;
        }
    }
    Ok(())
}
