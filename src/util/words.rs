//! Wording shared by error messages.

use crate::error::{Result, error};

/// The user's text in quotes, on one line, and cut short if it is long.
pub(crate) fn quote(text: &str) -> String {
    const SHOWN: usize = 60;
    let mut quoted = String::from('"');
    for c in text.chars().take(SHOWN) {
        if c.is_control() {
            quoted.extend(c.escape_default());
        } else {
            quoted.push(c);
        }
    }
    if text.chars().nth(SHOWN).is_some() {
        quoted.push('…');
    }
    quoted + "\""
}

/// The known word that `typed` most resembles, if any is close.
pub(crate) fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let typed: String = typed.chars().take(64).flat_map(char::to_lowercase).collect();
    let distances = known.iter().map(|word| (strsim::damerau_levenshtein(&typed, word), *word));
    let is_near =
        |&(edits, word): &(usize, &str)| edits <= 1 + word.len() / 3 && edits < typed.len().max(2);
    distances.min().filter(is_near).map(|(_, word)| word)
}

/// The end of a message about an unknown word: the nearest known one, or else all of them.
pub(crate) fn advice(typed: &str, known: &[&str]) -> String {
    match nearest(typed, known) {
        Some(word) => format!("did you mean {word}?"),
        None => format!("choose from {}", known.join(", ")),
    }
}

/// `1 square`, `2 squares`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The item that `text` names, in any letter case.
pub(crate) fn choose<T: Copy>(noun: &str, text: &str, names: &[(T, &str)]) -> Result<T> {
    let plain = |name: &str| name.trim().to_lowercase().replace(['-', '_'], " ");
    let found = names.iter().find(|(_, name)| plain(name) == plain(text));
    found.map(|&(item, _)| item).ok_or_else(|| {
        let known: Vec<&str> = names.iter().map(|&(_, name)| name).collect();
        error!(Input, "there is no {noun} {}; {}", quote(text), advice(text, &known))
    })
}
