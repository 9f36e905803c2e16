//! JSON cut into its records as its lines arrive: objects one after another, or the items of
//! arrays, however they are laid out.

use crate::text::lines::Line;

#[derive(Default)]
pub(super) struct Cutter {
    /// The record so far, and the line where it starts.
    open: Option<Line>,
    /// The brackets that are open inside it.
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// The line of an array that has not ended.
    array: Option<usize>,
}

/// Whether a first line starts an array, or an object that goes on. No position or value has a
/// quote after its first brackets, though graph6 and braces can start with them.
pub(super) fn starts_records(line: &str) -> bool {
    let after = |bracket| line.strip_prefix(bracket).map(str::trim_start);
    let opens = |rest: &str| rest.is_empty() || rest.starts_with('"');
    let is_item = |rest: &str| {
        opens(rest)
            || rest == "]"
            || rest.strip_prefix('{').is_some_and(|rest| opens(rest.trim_start()))
    };
    after('[').is_some_and(is_item)
        || after('{').is_some_and(|rest| {
            opens(rest) && (rest.is_empty() || rest.ends_with(',')) && !rest.contains('}')
        })
}

impl Cutter {
    /// The records that end on this line.
    pub(super) fn take(&mut self, (line, text): Line) -> Vec<Line> {
        let mut records = Vec::new();
        for c in text.chars().chain(['\n']) {
            if self.in_string {
                self.in_string = (self.escaped || c != '"') && c != '\n';
                self.escaped = !self.escaped && c == '\\';
            } else if self.depth == 0 && (c.is_whitespace() || c == ',' || c == ']') {
                records.extend(self.open.take());
                self.array.take_if(|_| c == ']');
                continue;
            } else if self.depth == 0 && c == '[' && self.array.is_none() {
                self.array = Some(line);
                continue;
            } else {
                self.in_string = c == '"';
                self.depth += usize::from(c == '{' || c == '[');
                self.depth = self.depth.saturating_sub(usize::from(c == '}' || c == ']'));
            }
            self.open.get_or_insert_with(|| (line, String::new())).1.push(c);
            if self.depth == 0 && c == '}' && !self.in_string {
                records.extend(self.open.take());
            }
        }
        records
    }

    /// At the end of the file: the line of a bracket that was never closed.
    pub(super) fn unclosed(&mut self) -> Option<usize> {
        let Self { open, array, .. } = std::mem::take(self);
        open.map(|record| record.0).or(array)
    }
}
