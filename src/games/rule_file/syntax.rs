//! The text of one rule.

use super::grammar::Side;
use super::line::{DIRECTIONS, Item, Line, choices, spelt};
use super::pattern::{ANY, Pattern};
use crate::error::{Result, error, fail};
use crate::rules::grid::board::{BLOCKED, Board, FREE, Step, repeated};
use crate::util::words::{choose, quote};

const MAX_SIDE: usize = 8;
const MAX_REPEATS: usize = 3;
/// The most rules that a player has once classes, directions and images are spelt out.
pub(super) const MAX_SPELT: usize = 2048;

const LEGEND: &str = "a square is a letter, ., #, ?, a class such as [xo] or a repeat such as (.)*";

/// Reads the squares of one row.
fn row(mut text: &str) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    while !text.is_empty() {
        let (repeats, square) = text.strip_prefix('(').map_or((false, text), |rest| (true, rest));
        let first = || square.split_at(square.chars().next().map_or(0, char::len_utf8));
        let (class, rest) = match square.strip_prefix('[') {
            Some(class) => {
                class.split_once(']').ok_or_else(|| error!(Input, "a [ is never closed"))?
            }
            None => first(),
        };
        let is_square =
            |c: char| c.is_ascii_alphabetic() || [FREE, BLOCKED].map(char::from).contains(&c);
        if class != "?" && (class.is_empty() || !class.chars().all(is_square)) {
            fail!(Input, "column {} is {}; {LEGEND}", items.len() + 1, quote(class));
        }
        let end = if repeats { rest.strip_prefix(")*") } else { Some(rest) };
        text = end.ok_or_else(|| {
            error!(Input, "a repeat is one square or class in brackets, and a star, as in (.)*")
        })?;
        let mut contents = Vec::from(class);
        contents.sort_unstable();
        contents.dedup();
        items.push(Item { contents, repeats });
    }
    Ok(items)
}

fn grid(text: &str) -> Result<Vec<Vec<Item>>> {
    let text = if text.contains(")^") { repeated(text)? } else { text.into() };
    if text.trim().is_empty() {
        fail!(Input, "a side of the rule is empty");
    }
    let rows =
        text.trim().split(['|', '\n']).map(|text| row(text.trim())).collect::<Result<Vec<_>>>()?;
    if let Some(at) = rows.iter().position(|row| row.len() != rows[0].len()) {
        fail!(Input, "row {} of {} is not as long as row 1", at + 1, quote(text.trim()));
    }
    Ok(rows)
}

fn check_kept<'a>(mut squares: impl Iterator<Item = (&'a Item, &'a Item)>) -> Result<()> {
    if squares.any(|(old, new)| old.contents == [ANY] && new.contents != [ANY]) {
        fail!(Input, "? leaves its square as it is, so it must stay ?");
    }
    Ok(())
}

fn too_many() -> crate::error::Error {
    error!(Limit, "its classes stand for more than {MAX_SPELT} rules")
}

fn patterns(before: &[Vec<Item>], after: &[Vec<Item>]) -> Result<Vec<Pattern>> {
    let classes = Vec::from_iter(before.iter().flatten().map(|item| &item.contents[..]));
    let pattern = |olds: Vec<u8>| {
        let mut pattern = [0; 2].map(|_| Board::filled(before.len(), before[0].len(), ANY));
        for (at, (old, new)) in olds.into_iter().zip(after.iter().flatten()).enumerate() {
            pattern[0].squares[at] = old;
            pattern[1].squares[at] = if new.contents == [ANY] { old } else { new.contents[0] };
        }
        let [before, after] = pattern;
        (before != after).then_some(Pattern { before, after })
    };
    Ok(choices(&classes, MAX_SPELT).ok_or_else(too_many)?.into_iter().filter_map(pattern).collect())
}

fn directions(text: &str, is_hex: bool) -> Result<Vec<Step>> {
    let known = Vec::from_iter(DIRECTIONS.into_iter().filter(|it| !is_hex || it.0.0 != it.0.1));
    text.split(',').map(|name| choose("direction", name, &known)).collect()
}

/// Reads a rule. Its classes and directions are spelt out, unless it has a repeat.
/// In a stored definition the images are spelt out already, so no rule there is turned again.
pub(super) fn rule(text: &str, is_hex: bool, is_stored: bool) -> Result<Side> {
    let (text, steps) =
        text.split_once('@').map_or((text, None), |(text, steps)| (text, Some(steps)));
    let Some((before, after)) = text.split_once("->").or_else(|| text.split_once('→')) else {
        fail!(Input, "a rule is two grids with -> between them");
    };
    let (before, after, mut side) = (grid(before)?, grid(after)?, Side::default());
    let [repeats, partners] =
        [&before, &after].map(|grid| grid.iter().flatten().filter(|it| it.repeats).count());
    let [from, to] = [&before, &after].map(|grid| (grid.len(), grid[0].len()));
    if repeats != partners {
        fail!(
            Input,
            "each repeat needs a partner on the other side, but there are {repeats} and {partners}"
        );
    } else if from != to {
        fail!(Input, "its grids differ in size: {}x{} and {}x{}", from.0, from.1, to.0, to.1);
    } else if from.0.max(from.1) > MAX_SIDE || repeats > MAX_REPEATS {
        fail!(
            Limit,
            "it passes the limit of {MAX_SIDE} squares each way, or of {MAX_REPEATS} repeats"
        );
    } else if from.0 > 1 && (repeats > 0 || steps.is_some()) {
        fail!(Input, "only a rule of one row can have repeats or directions");
    } else if after.iter().flatten().any(|item| item.contents.len() > 1) {
        fail!(Input, "a class can stand only on the left; write ? to leave a square as it was");
    }
    if from.0 > 1 {
        check_kept(before.iter().flatten().zip(after.iter().flatten()))?;
        side.patterns.extend(patterns(&before, &after)?);
    }
    for step in directions(steps.unwrap_or("e"), is_hex)?.into_iter().filter(|_| from.0 == 1) {
        let line = Line::new(before[0].clone(), after[0].clone(), step);
        let mut changes = false;
        for counts in line.counts(from.1 + repeats) {
            let pairs = || spelt(&line.before, &counts).zip(spelt(&line.after, &counts));
            changes |=
                pairs().any(|(old, new)| new.contents != [ANY] && new.contents != old.contents);
            check_kept(pairs())?;
        }
        // A pattern cannot tell a `?` on a diagonal from the squares beside it, which are not covered.
        let may_slant = step.0 * step.1 != 0 || (is_hex && (steps.is_some() || !is_stored));
        let skips = may_slant && line.before.iter().any(|item| item.contents == [ANY]);
        match repeats {
            0 if !skips => {
                side.patterns.extend(line.patterns(&[], MAX_SPELT).ok_or_else(too_many)?)
            }
            _ => side.lines.extend(changes.then_some(line)),
        }
    }
    if side.len() == 0 {
        fail!(Input, "it changes nothing, so play could go on for ever");
    }
    // A turn of the hex lattice does not keep the edges of a board, which such a rule would feel.
    let is_open = |line: &Line| {
        line.counts(from.1 + 1).iter().any(|counts| {
            let squares = Vec::from_iter(spelt(&line.before, counts));
            [squares[0], squares[squares.len() - 1]].iter().any(|end| end.contents == [ANY])
        })
    };
    if is_hex && (side.patterns.iter().any(|it| it.margin() > 0) || side.lines.iter().any(is_open))
    {
        fail!(Input, "on the hex lattice a rule cannot have only ? along one of its edges");
    }
    Ok(side)
}
