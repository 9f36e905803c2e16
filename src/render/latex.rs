//! Values, text and rows as LaTeX that needs no package.

use crate::util::rows::Cell;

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

/// A grid as a `picture`, if this is one that fits in a table.
fn board(text: &str) -> Option<String> {
    let rows = Vec::from_iter(text.split('|'));
    let (height, width) = (rows.len(), rows[0].len());
    let is_row =
        |row: &&str| row.len() == width && row.chars().all(|square| ".#xo".contains(square));
    if height > 12 || !(1..=24).contains(&width) || !rows.iter().all(is_row) {
        return None;
    }
    let mut tex = format!("\\begin{{picture}}({width},{height}.6)(0,-.3)");
    for (y, row) in rows.iter().rev().enumerate() {
        for (x, square) in row.chars().enumerate().filter(|square| square.1 != '#') {
            tex += &format!("\\put({x},{y}){{\\framebox(1,1){{}}}}");
            if square != '.' {
                let filled = if square == 'x' { "*" } else { "" };
                tex += &format!("\\put({x}.55,{y}.55){{\\circle{filled}{{.7}}}}");
            }
        }
    }
    Some(format!(
        "\\raisebox{{-.4\\height}}{{\\setlength{{\\unitlength}}{{7pt}}{tex}\\end{{picture}}}}"
    ))
}

impl Cell {
    /// The cell as LaTeX that needs no package. A value is set as mathematics, and a small grid is
    /// drawn.
    pub fn latex(&self) -> String {
        match self {
            Self::Null => "--".into(),
            Self::Exact(text) => value(text),
            Self::Shape(text) => {
                board(text).unwrap_or_else(|| format!("\\texttt{{{}}}", words(&self.to_string())))
            }
            _ => words(&self.to_string()),
        }
    }
}
