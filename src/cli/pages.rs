//! Aligned columns. Rows come in pages, so that millions of them, or a pipe's, need not wait.

use std::fmt::Write;

use gamecat::util::Cell;

const PAGE: usize = 2000;
/// A longer cell pushes its own row out of line, and no other.
const WIDEST: usize = 44;
/// A lone row that would be wider than this is shown as a list of fields.
const LINE: usize = 100;

/// A small grid drawn two characters to a square, or nothing.
fn picture(shape: &str) -> Vec<String> {
    let square = |c| match c {
        '.' => Some("[]"),
        '#' => Some("  "),
        'x' => Some("><"),
        'o' => Some("()"),
        _ => None,
    };
    let rows = shape.split('|').map(|row| row.chars().map(square).collect::<Option<String>>());
    let rows = rows.collect::<Option<Vec<String>>>().unwrap_or_default();
    if rows.len() <= 8 && rows.iter().all(|row| row.len() <= 24) { rows } else { Vec::new() }
}

#[derive(Default)]
pub(super) struct Pages {
    waiting: Vec<Vec<Cell>>,
    /// Empty until the header is out. They only grow.
    widths: Vec<usize>,
}

impl Pages {
    /// Adds a row, and returns a page if one is full.
    pub(super) fn push(&mut self, columns: &[String], cells: Vec<Cell>) -> String {
        self.waiting.push(cells);
        if self.waiting.len() < PAGE { String::new() } else { self.take(columns) }
    }

    /// The only row as a field a line, if it is too wide for one.
    pub(super) fn take_record(&mut self, columns: &[String]) -> Option<String> {
        let ([cells], []) = (&self.waiting[..], &self.widths[..]) else { return None };
        let fields: Vec<(&String, String)> =
            columns.iter().zip(cells.iter().map(Cell::to_string)).collect();
        if fields.iter().map(|(name, text)| name.len().max(text.len()) + 2).sum::<usize>() <= LINE {
            return None;
        }
        let width = columns.iter().map(String::len).max()?;
        self.waiting.clear();
        Some(fields.iter().map(|(name, text)| format!("{name:width$}  {text}\n")).collect())
    }

    /// The rows that are waiting, under the header if they are the first.
    pub(super) fn take(&mut self, columns: &[String]) -> String {
        let rows = std::mem::take(&mut self.waiting);
        if rows.is_empty() {
            return String::new();
        }
        let is_number =
            |cell: &Cell| matches!(cell, Cell::Integer(_) | Cell::Share(_) | Cell::Measure(_));
        let mut numeric: Vec<bool> =
            (0..columns.len()).map(|at| rows.iter().any(|row| is_number(&row[at]))).collect();
        // Drawings go in a column of their own, after the shape's text.
        let drawn = columns.iter().position(|name| name == "shape").map(|at| at + 1);
        drawn.inspect(|&at| numeric.insert(at, false));
        let mut lines: Vec<Vec<String>> = Vec::new();
        let header = self.widths.is_empty().then(|| columns.to_vec());
        for mut texts in header
            .into_iter()
            .chain(rows.iter().map(|row| row.iter().map(Cell::to_string).collect()))
        {
            let Some(at) = drawn else {
                lines.push(texts);
                continue;
            };
            let drawing = picture(&texts[at - 1]);
            texts.insert(at, drawing.first().cloned().unwrap_or_default());
            lines.push(texts);
            lines.extend(
                drawing
                    .iter()
                    .skip(1)
                    .map(|row| [vec![String::new(); at], vec![row.clone()]].concat()),
            );
            lines.extend(drawing.first().map(|_| Vec::new()));
        }
        self.align(&lines, &numeric)
    }

    fn align(&mut self, lines: &[Vec<String>], numeric: &[bool]) -> String {
        self.widths.resize(numeric.len(), 0);
        for (column, text) in lines.iter().flat_map(|line| line.iter().enumerate()) {
            let length = text.chars().count();
            self.widths[column] =
                self.widths[column].max(if length <= WIDEST { length } else { 0 });
        }
        let mut page = String::new();
        for line in lines {
            for ((text, &width), &right) in line.iter().zip(&self.widths).zip(numeric) {
                let written = match (width, right) {
                    (0, _) => Ok(()),
                    (_, true) => write!(page, "{text:>width$}  "),
                    (_, false) => write!(page, "{text:width$}  "),
                };
                written.expect("a String takes any text");
            }
            page.truncate(page.trim_end_matches(' ').len());
            page.push('\n');
        }
        page
    }
}
