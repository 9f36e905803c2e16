//! What the author of an expression that does not read may have meant.

use super::operators::OPERATORS;
use super::properties::PROPERTIES;
use crate::error::{Error, ErrorKind, error};
use crate::util::words::nearest;

/// Adds to an error in reading `text` what its author may have meant.
pub(super) fn with_hint(cause: Error, text: &str) -> Error {
    match hint(text).filter(|_| cause.kind() == ErrorKind::Input) {
        Some(hint) => error!(Input, "{cause}; {hint}"),
        None => cause,
    }
}

fn hint(text: &str) -> Option<String> {
    let text = text.trim();
    if text.contains(['\\', '$']) {
        return Some(r"LaTeX is not read; write {1/2|^*} for \{\frac12\mid\uparrow*\}".into());
    }
    let is_digits =
        |text: &str| !text.is_empty() && text.trim().bytes().all(|byte| byte.is_ascii_digit());
    let is_size = text
        .split_once(['x', '×'])
        .is_some_and(|(rows, columns)| is_digits(rows) && is_digits(columns));
    if is_size || (text.contains('.') && text.chars().all(|c| ".#|".contains(c))) {
        return Some(format!("for the position, write domineering(\"{text}\")"));
    }
    // CGSuite writes a method after a dot, with a capital for each word.
    let method = text.split('.').skip(1).find(|rest| rest.starts_with(char::is_uppercase))?;
    let mut name = String::new();
    for letter in method.chars().take_while(char::is_ascii_alphabetic) {
        name.extend((letter.is_uppercase() && !name.is_empty()).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    let name = match name.trim_start_matches("is_") {
        "rcf" | "reduced_canonical_form" => "reduced",
        "norton_product" => "norton",
        "uptimal_expansion" => "uptimal",
        "follower_count" => "followers",
        "outcome_class" => "outcome",
        "even_tempered" | "odd_tempered" => "temper",
        "canonical_form" => return Some("every value is already in canonical form".into()),
        name => name,
    };
    let names =
        Vec::from_iter(OPERATORS.iter().map(|it| it.0).chain(PROPERTIES.iter().map(|it| it.0)));
    let name = nearest(name, &names)?;
    Some(match OPERATORS.iter().find(|known| known.0 == name) {
        Some(&(_, arguments, _)) => {
            format!("write {name}({})", ["G", "H", "K"][..arguments].join(", "))
        }
        None => format!("ask for the column {name}"),
    })
}
