//! Reading a rule file.

use std::collections::BTreeSet;

use serde::Deserialize;
use toml::Spanned;

use super::grammar::{ANY, MAX_CONTENTS, Pattern, contents};
use crate::error::{Error, Result, error, fail};
use crate::rules::grid::board::{BLOCKED, Board, FREE};
use crate::util::toml::{Document, Setting};
use crate::util::words::{choose, quote};

/// The most rules that a file may write for each player.
const MAX_RULES: usize = 64;
const MAX_SIDE: usize = 8;
pub(super) const MAX_BYTES: usize = 1 << 18;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    name: Setting,
    summary: Option<String>,
    example: Option<String>,
    left: Vec<Spanned<String>>,
    right: Vec<Spanned<String>>,
    images: Option<Setting>,
}

pub(super) struct RuleFile {
    pub(super) name: String,
    pub(super) summary: String,
    pub(super) example: String,
    /// Left's and Right's, with every image spelt out.
    pub(super) sides: [BTreeSet<Pattern>; 2],
}

fn name(text: &str) -> Result<String> {
    let is_fit = |c: char| c.is_alphanumeric() || "-_ ".contains(c);
    if !(1..=64).contains(&text.len()) || !text.chars().all(is_fit) || text.trim() != text {
        fail!(Input, "{} is not 1 to 64 letters, digits, hyphens and spaces", quote(text));
    }
    if text.to_lowercase().starts_with("impartial-") {
        fail!(Input, "impartial-NAME is kept for the impartial form of the game NAME");
    }
    Ok(text.into())
}

fn pattern(text: &str) -> Result<Pattern> {
    let Some((before, after)) = text.split_once("->").or_else(|| text.split_once('→')) else {
        fail!(Input, "a rule is two grids with -> between them");
    };
    let read = |square: u8| {
        (square.is_ascii_alphabetic() || [FREE, BLOCKED, ANY].contains(&square)).then_some(square)
    };
    let grid = |text: &str| match text.trim().chars().next() {
        None => fail!(Input, "a side of the rule is empty"),
        Some('0'..='9') => fail!(Input, "a square is a letter, ., # or ?"),
        _ => Board::parse(text, read, "a square is a letter, ., # or ?"),
    };
    let (before, mut after) = (grid(before)?, grid(after)?);
    let [from, to] = [&before, &after].map(|grid| (grid.rows(), grid.columns()));
    if from != to {
        fail!(Input, "its grids differ in size: {}x{} and {}x{}", from.0, from.1, to.0, to.1);
    }
    if from.0.max(from.1) > MAX_SIDE {
        fail!(Limit, "it passes the limit of {MAX_SIDE} squares each way");
    }
    for (&old, new) in before.squares.iter().zip(&mut after.squares) {
        match (old, *new) {
            (_, ANY) => *new = old,
            (ANY, _) => fail!(Input, "? leaves its square as it is, so it must stay ?"),
            _ => (),
        }
    }
    if before == after {
        fail!(Input, "it changes nothing, so play could go on for ever");
    }
    Ok(Pattern { before, after })
}

impl RuleFile {
    /// A stored definition has its images spelt out, and so may have more rules.
    pub(super) fn read(file: Document<'_>, is_stored: bool) -> Result<Self> {
        if file.text.len() > MAX_BYTES {
            fail!(Limit, "{} passes the limit of {MAX_BYTES} bytes for a rule file", file.name);
        }
        let keys: Keys = file.parse()?;
        let choices = [(1, "none"), (4, "flips"), (8, "all")];
        let images = |images| file.read("images", images, |text| choose("choice", text, &choices));
        let images = keys.images.as_ref().map_or(Ok(1), images)?;
        let (mut sides, most) =
            (<[BTreeSet<_>; 2]>::default(), MAX_RULES << (3 * u8::from(is_stored)));
        for (side, texts) in [&keys.left, &keys.right].into_iter().enumerate() {
            for (at, text) in texts.iter().enumerate() {
                let place = |cause: Error| {
                    let rule = format!("the rule {}", quote(text.get_ref()));
                    file.place(text.span().start, cause.at(rule))
                };
                if at == most {
                    return Err(place(error!(Limit, "a player has at most {MAX_RULES} rules")));
                }
                let pattern = pattern(text.get_ref()).map_err(place)?;
                sides[side].extend((0..images).map(|image| pattern.image(image)));
                if contents(&sides).len() > MAX_CONTENTS {
                    let cause = error!(Limit, "a game has at most {} letters", MAX_CONTENTS - 2);
                    return Err(place(cause));
                }
            }
        }
        if sides.iter().all(BTreeSet::is_empty) {
            fail!(Input, "{}: neither player has a rule", file.name);
        }
        let name = file.read("name", &keys.name, name)?;
        Ok(Self {
            name,
            summary: keys.summary.unwrap_or_default(),
            example: keys.example.unwrap_or_default(),
            sides,
        })
    }
}
