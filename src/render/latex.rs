//! Values, text and rows as LaTeX that needs no package.

use super::table::plain;
use crate::base::rows::Cell;

/// Text that stays text. Characters that the default font lacks come from its typewriter face.
pub(super) fn words(text: &str) -> String {
    let mut tex = String::new();
    for c in text.chars() {
        match c {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => tex.extend(['\\', c]),
            '\\' | '^' | '~' | '|' | '<' | '>' | '"' | '`' => {
                tex += &format!("\\texttt{{\\char{}}}", u32::from(c));
            }
            // These join into dashes, or extend the `\\` that ends the row before.
            '-' | '[' | '*' => tex.extend(['{', c, '}']),
            ' '..='~' | 'À'..='Ï' | 'Ñ'..='Ý' | 'ß'..='ï' | 'ñ'..='ý' | 'ÿ' | 'ō' => {
                tex.push(c)
            }
            // pdfTeX stops at a character that it has no font for.
            _ => tex += &format!("{{[U+{:04X}]}}", u32::from(c)),
        }
    }
    tex
}

/// The value notation as mathematics.
pub(super) fn value(text: &str) -> String {
    const SIGNS: [(&str, &str); 10] = [
        ("+-", "\\pm "),
        ("^^", "{\\Uparrow}"),
        ("vv", "{\\Downarrow}"),
        ("^", "{\\uparrow}"),
        ("v", "{\\downarrow}"),
        ("*", "{\\ast}"),
        ("{", "\\{"),
        ("}", "\\}"),
        ("Tiny", "\\mathrm{Tiny}"),
        ("Miny", "\\mathrm{Miny}"),
    ];
    let (mut tex, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let run = |fits: fn(char) -> bool| &rest[..rest.find(|c| !fits(c)).unwrap_or(rest.len())];
        let (piece, length) = match SIGNS.iter().find(|sign| rest.starts_with(sign.0)) {
            Some((sign, symbol)) => (symbol.to_string(), sign.len()),
            None => match first {
                '0'..='9' => {
                    let number = run(|c| c.is_ascii_digit() || c == '/');
                    let fraction =
                        number.split_once('/').map(|(n, d)| format!("\\frac{{{n}}}{{{d}}}"));
                    (fraction.unwrap_or_else(|| number.into()), number.len())
                }
                '|' => (format!("\\mathrel{{{}}}", run(|c| c == '|')), run(|c| c == '|').len()),
                '[' => ("^{[".into(), 1),
                ']' => ("]}".into(), 1),
                ' ' => ("\\quad ".into(), 1),
                '-' | ',' | '(' | ')' | ':' => (first.into(), 1),
                _ => return words(text),
            },
        };
        // Beside a number, a name would look like a factor.
        if matches!(first, 'T' | 'M')
            && text[..text.len() - rest.len()].ends_with(|c: char| c.is_ascii_digit())
        {
            tex.push('+');
        }
        tex += &piece;
        rest = &rest[length..];
    }
    format!("${tex}$")
}

/// The start of a `tabular`, aligned as its first row suggests.
pub(super) fn header<'a>(columns: &[String], cells: impl Iterator<Item = &'a Cell>) -> String {
    let mut aligned: Vec<char> =
        cells.map(|cell| if cell.as_str().is_some() { 'l' } else { 'r' }).collect();
    aligned.resize(columns.len(), 'l');
    let names: Vec<String> = columns.iter().map(|name| words(&name.replace('_', " "))).collect();
    let aligned = String::from_iter(aligned);
    format!("\\begin{{tabular}}{{{aligned}}}\n\\hline\n{} \\\\\n\\hline\n", names.join(" & "))
}

pub(super) const FOOTER: &str = "\\hline\n\\end{tabular}\n";

pub(super) fn row<'a>(cells: impl Iterator<Item = &'a Cell>) -> String {
    let cell = |cell: &Cell| match cell {
        Cell::Null => "--".into(),
        Cell::Exact(text) => value(text),
        Cell::Shape(_) => format!("\\texttt{{{}}}", words(&plain(cell))),
        _ => words(&plain(cell)),
    };
    cells.map(cell).collect::<Vec<_>>().join(" & ") + " \\\\\n"
}
