//! Rows as a LaTeX `tabular`.

use gamecat::util::Cell;

/// The start of a `tabular`, aligned as its first row suggests.
pub(super) fn header<'a>(columns: &[String], cells: impl Iterator<Item = &'a Cell>) -> String {
    let mut aligned: Vec<char> =
        cells.map(|cell| if cell.as_str().is_some() { 'l' } else { 'r' }).collect();
    aligned.resize(columns.len(), 'l');
    let names: Vec<String> =
        columns.iter().map(|name| Cell::from(name.replace('_', " ")).latex()).collect();
    let aligned = String::from_iter(aligned);
    format!("\\begin{{tabular}}{{{aligned}}}\n\\hline\n{} \\\\\n\\hline\n", names.join(" & "))
}

pub(super) const FOOTER: &str = "\\hline\n\\end{tabular}\n";

pub(super) fn row<'a>(cells: impl Iterator<Item = &'a Cell>) -> String {
    cells.map(Cell::latex).collect::<Vec<_>>().join(" & ") + " \\\\\n"
}
