//! What follows from a set of rules: its symmetries, and whether play must end.

use std::collections::BTreeSet;

use super::line::Line;
use super::pattern::{ANY, Change, Pattern, Transform};
use crate::rules::grid::board::{BLOCKED, FREE};

/// The most contents that a square can have, counting `.` and `#`.
pub(super) const MAX_CONTENTS: usize = 10;

/// One player's rules, with each rotation and reflection listed as a rule of its own.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Side {
    pub(super) patterns: BTreeSet<Pattern>,
    pub(super) lines: BTreeSet<Line>,
}

pub(super) type Sides = [Side; 2];

impl Side {
    pub(super) fn turned(&self, transform: Transform) -> Self {
        let patterns = self.patterns.iter().map(|pattern| pattern.turned(transform)).collect();
        Self { patterns, lines: self.lines.iter().map(|line| line.turned(transform)).collect() }
    }

    /// Its rules as plain patterns, for a board of at most 8 by 8. `None` if they are so many that
    /// matching them all would be slower than walking along the lines.
    pub(super) fn on_small_boards(&self) -> Option<BTreeSet<Pattern>> {
        let (mut patterns, most) = (self.patterns.clone(), self.patterns.len() + 256);
        for line in &self.lines {
            for counts in line.counts(8) {
                patterns.extend(line.patterns(&counts, 256)?);
                if patterns.len() > most {
                    return None;
                }
            }
        }
        Some(patterns)
    }

    pub(super) fn len(&self) -> usize {
        self.patterns.len() + self.lines.len()
    }
}

/// What the rules look for in a square, in order.
pub(super) fn read_contents(sides: &Sides) -> BTreeSet<u8> {
    let squares = sides.iter().flat_map(|side| &side.patterns).flat_map(Pattern::squares);
    let items = sides.iter().flat_map(|side| &side.lines).flat_map(|line| &line.before);
    let classes = items.flat_map(|item| item.contents.iter().copied());
    squares.map(|square| square.2).chain(classes).filter(|&it| it != ANY).collect()
}

/// All that a square may hold, in order.
pub(super) fn contents(sides: &Sides) -> BTreeSet<u8> {
    let squares = sides.iter().flat_map(|side| &side.patterns).flat_map(Pattern::squares);
    let items = sides.iter().flat_map(|side| &side.lines).flat_map(|line| &line.after);
    let written = squares.map(|square| square.3).chain(items.map(|item| item.contents[0]));
    written.chain(read_contents(sides)).chain([FREE, BLOCKED]).filter(|&it| it != ANY).collect()
}

fn turned(sides: &Sides, transform: Transform) -> Sides {
    sides.each_ref().map(|side| side.turned(transform))
}

/// Those of the lattice's images that leave each player's rules as they are.
pub(super) fn keeping(sides: &Sides, images: &[u8]) -> Vec<u8> {
    images.iter().copied().filter(|&image| turned(sides, Transform::of(image)) == *sides).collect()
}

/// Whether a transform gives each player the other's rules.
pub(super) fn negates(sides: &Sides, transform: Transform) -> bool {
    sides[0].turned(transform) == sides[1] && sides[1].turned(transform) == sides[0]
}

/// The first transform that negates, among the images of a square. It exchanges only what is `read`.
pub(super) fn negating(sides: &Sides, read: &[u8], images: &[u8]) -> Option<Transform> {
    let pairs = (0..read.len()).flat_map(|b| (0..b).map(move |a| [read[a], read[b]]));
    let swaps = [[FREE; 2]].into_iter().chain(pairs);
    let images = images.iter().filter(|&&image| image < 8);
    let mut transforms =
        swaps.flat_map(|swap| images.clone().map(move |&image| Transform { image, swap }));
    transforms.find(|&transform| negates(sides, transform))
}

/// For each content, a change in its count and in the sums of its rows and of its columns.
type Effect = [[i32; MAX_CONTENTS]; 3];

/// Whether play is sure to end. A measure gives each content a weight of -1, 0 or 1, and adds up
/// the weights on the board, or the weights times their rows or columns. If no rule raises it,
/// those that lower it are played only finitely often, and the argument goes on without them. On a
/// board that wraps, rows and columns have no order, and only the first kind of measure holds.
pub(super) fn must_end(sides: &Sides, is_flat: bool) -> bool {
    let contents = Vec::from_iter(contents(sides));
    let effect = |changes: &Vec<Change>| {
        let mut effect = Effect::default();
        for &(row, column, old, new) in changes {
            for (content, sign) in [(old, -1), (new, 1)] {
                let at = contents.partition_point(|&other| other < content);
                for (change, factor) in effect.iter_mut().zip([1, row, column]) {
                    change[at] += sign * factor as i32;
                }
            }
        }
        effect
    };
    // A rule is its effect at its shortest, and then its effect with each repeat one square longer.
    let mut open = Vec::<Vec<Effect>>::new();
    for side in sides {
        open.extend(side.patterns.iter().map(|pattern| vec![effect(&pattern.changes())]));
        for line in &side.lines {
            let Some(choices) = line.changes() else { return false };
            open.extend(choices.iter().map(|lists| lists.iter().map(effect).collect()));
        }
    }
    loop {
        let (before, axes) = (open.len(), if is_flat { 3 } else { 1 });
        for (code, axis) in
            (0..3u32.pow(contents.len() as u32)).flat_map(|c| (0..axes).map(move |axis| (c, axis)))
        {
            let weights: [i32; MAX_CONTENTS] =
                std::array::from_fn(|at| (code / 3u32.pow(at as u32) % 3) as i32 - 1);
            let total = |change: &[i32; MAX_CONTENTS]| -> i32 {
                change.iter().zip(weights).map(|(change, weight)| change * weight).sum()
            };
            // A sum of rows is the same wherever the rule lies only if the total weight is kept.
            let never_raises = |rule: &Vec<Effect>| {
                let shortest = total(&rule[0][axis]);
                shortest <= 0
                    && (axis == 0 || total(&rule[0][0]) == 0)
                    && rule.iter().all(|longer| total(&longer[axis]) <= shortest)
            };
            if open.iter().all(never_raises) {
                open.retain(|rule| total(&rule[0][axis]) == 0);
            }
            if open.is_empty() {
                return true;
            }
        }
        if open.len() == before {
            return false;
        }
    }
}
