//! The terms in n of a family's pattern, such as `{2n+1}`.

use crate::error::{Result, error, fail};

/// If `text` starts with a term in a variable, its value at `n` and its length. Braces that hold
/// anything else are a game's.
pub(super) fn term_at(text: &str, variable: char, n: i64) -> Option<(Result<i64>, usize)> {
    let inside = text.strip_prefix('{')?;
    let length =
        inside.find(|c: char| !c.is_ascii_digit() && c != variable && !"+-*· ".contains(c))?;
    let term = inside[length..].starts_with('}').then(|| inside[..length].replace(' ', ""))?;
    let (factor, constant) = term.split_once(variable)?;
    let factor: i64 = match factor.strip_suffix(['*', '·']).unwrap_or(factor) {
        "" => 1,
        "-" => -1,
        digits => digits.parse().ok()?,
    };
    let constant: i64 = match constant {
        "" => 0,
        signed => signed.parse().ok().filter(|_| signed.starts_with(['+', '-']))?,
    };
    let value = n.checked_mul(factor).and_then(|product| product.checked_add(constant));
    Some((
        value.ok_or_else(|| error!(Overflow, "the pattern overflows at {variable} = {n}")),
        length + 2,
    ))
}

/// A pattern with each term written out. A position is read from this, because only its game
/// knows its notation. An expression is only shown so, and a space there keeps `+` and a negative
/// term from looking like `+-`.
pub(crate) fn fill(pattern: &str, variable: char, n: i64) -> Result<String> {
    let (mut text, mut rest) = (String::new(), pattern);
    while let Some(at) = rest.find('{') {
        text += &rest[..at];
        let Some((number, length)) = term_at(&rest[at..], variable, n) else {
            text.push('{');
            rest = &rest[at + 1..];
            continue;
        };
        let number = number?;
        // A term in m is written out before the text is read, so its sign must not become a minus.
        let is_count = text.ends_with(|c: char| c.is_ascii_digit() || "*∗^v↑↓".contains(c));
        if variable == 'm' && number < 0 && is_count {
            fail!(Input, "at m = {n} the pattern has a negative count");
        }
        text.extend((number < 0 && text.ends_with(['+', '-'])).then_some(' '));
        text += &number.to_string();
        rest = &rest[at + length..];
    }
    Ok(text + rest)
}
