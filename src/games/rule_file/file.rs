//! Reading a rule file.

use serde::Deserialize;
use toml::Spanned;

use super::grammar::{MAX_CONTENTS, Sides, contents};
use super::pattern::{HEX_IMAGES, Pattern, SQUARE_IMAGES, Transform};
use super::syntax::{self, MAX_SPELT};
use crate::error::{Error, Result, error, fail};
use crate::util::toml::{Document, Setting};
use crate::util::words::{choose, quote};

/// The most rules that a file may write for each player.
const MAX_RULES: usize = 64;
pub(super) const MAX_BYTES: usize = 1 << 18;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    name: Setting,
    summary: Option<String>,
    example: Option<String>,
    left: Option<Vec<Spanned<String>>>,
    right: Option<Vec<Spanned<String>>>,
    both: Option<Vec<Spanned<String>>>,
    lattice: Option<Setting>,
    images: Option<Setting>,
}

pub(super) struct RuleFile {
    pub(super) name: String,
    pub(super) summary: String,
    pub(super) example: String,
    /// Left's and Right's, with every image spelt out.
    pub(super) sides: Sides,
    pub(super) is_hex: bool,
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

impl RuleFile {
    /// A stored definition has its images spelt out, and so may have more rules.
    pub(super) fn read(file: Document<'_>, is_stored: bool) -> Result<Self> {
        if file.text.len() > MAX_BYTES {
            fail!(Limit, "{} passes the limit of {MAX_BYTES} bytes for a rule file", file.name);
        }
        let keys: Keys = file.parse()?;
        let lattices = [(false, "square"), (true, "hex")];
        let lattice =
            |lattice| file.read("lattice", lattice, |text| choose("lattice", text, &lattices));
        let is_hex = keys.lattice.as_ref().map_or(Ok(false), lattice)?;
        let all = if is_hex { HEX_IMAGES } else { SQUARE_IMAGES };
        // The sheared rows of the hex lattice have no mirror images, so it has no `flips`.
        let choices = [(&all[..1], "none"), (all, "all"), (&all[..4], "flips")];
        let choices = &choices[..3 - usize::from(is_hex)];
        let images = |images| file.read("images", images, |text| choose("choice", text, choices));
        let images = keys.images.as_ref().map_or(Ok(&all[..1]), images)?;
        let mut sides = Sides::default();
        for (side, (key, own)) in
            [("left", &keys.left), ("right", &keys.right)].into_iter().enumerate()
        {
            if own.is_none() && keys.both.is_none() {
                fail!(
                    Input,
                    "{}: missing field `{key}`; give rules as left and right, or as both",
                    file.name
                );
            }
            for (at, text) in own.iter().chain(&keys.both).flatten().enumerate() {
                let place = |cause: Error| {
                    let rule = format!("the rule {}", quote(text.get_ref()));
                    file.place(text.span().start, cause.at(rule))
                };
                if at == if is_stored { MAX_SPELT } else { MAX_RULES } {
                    return Err(place(error!(Limit, "a player has at most {MAX_RULES} rules")));
                }
                let rule = syntax::rule(text.get_ref(), is_hex, is_stored).map_err(place)?;
                for turned in images.iter().map(|&image| rule.turned(Transform::of(image))) {
                    sides[side].patterns.extend(turned.patterns);
                    sides[side].lines.extend(turned.lines);
                }
                let is_too_large = |it: &Pattern| it.before.rows().max(it.before.columns()) > 8;
                if sides[side].len() > MAX_SPELT || sides[side].patterns.iter().any(is_too_large) {
                    let cause = error!(
                        Limit,
                        "with its images, a player passes {MAX_SPELT} rules or 8 squares each way"
                    );
                    return Err(place(cause));
                }
                if contents(&sides).len() > MAX_CONTENTS {
                    let cause = error!(Limit, "a game has at most {} letters", MAX_CONTENTS - 2);
                    return Err(place(cause));
                }
            }
        }
        if sides.iter().all(|side| side.len() == 0) {
            fail!(Input, "{}: neither player has a rule", file.name);
        }
        let name = file.read("name", &keys.name, name)?;
        Ok(Self {
            name,
            summary: keys.summary.unwrap_or_default(),
            example: keys.example.unwrap_or_default(),
            sides,
            is_hex,
        })
    }
}
