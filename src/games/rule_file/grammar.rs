//! What follows from a set of patterns: its symmetries, and whether play must end.

use std::collections::BTreeSet;

use crate::rules::grid::board::{BLOCKED, Board, FREE};

pub(super) const ANY: u8 = b'?';

/// The most contents that a square can have, counting `.` and `#`.
pub(super) const MAX_CONTENTS: usize = 10;

/// Two grids of one size.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pattern {
    pub(super) before: Board,
    pub(super) after: Board,
}

type Sides = [BTreeSet<Pattern>; 2];

/// One of [`Board::image`]'s eight, and then an exchange of two contents.
#[derive(Clone, Copy)]
pub(super) struct Transform {
    pub(super) image: u8,
    pub(super) swap: [u8; 2],
}

impl Transform {
    pub(super) fn apply(self, board: &Board) -> Board {
        let (mut board, [a, b]) = (board.image(self.image), self.swap);
        for square in board.squares.iter_mut().filter(|square| self.swap.contains(square)) {
            *square ^= a ^ b;
        }
        board
    }
}

impl Pattern {
    pub(super) fn image(&self, image: u8) -> Self {
        self.turned(Transform { image, swap: [FREE; 2] })
    }

    fn turned(&self, transform: Transform) -> Self {
        Self { before: transform.apply(&self.before), after: transform.apply(&self.after) }
    }

    /// The row, the column, and the old and new contents of each square that it reads.
    pub(super) fn squares(&self) -> impl Iterator<Item = (usize, usize, u8, u8)> {
        let places = self.before.places().filter(|place| self.before.squares[place.0] != ANY);
        places
            .map(|(at, row, column)| (row, column, self.before.squares[at], self.after.squares[at]))
    }
}

/// All that a square may hold, in order.
pub(super) fn contents(sides: &Sides) -> BTreeSet<u8> {
    let squares = sides.iter().flatten().flat_map(Pattern::squares);
    squares.flat_map(|(.., old, new)| [old, new]).chain([FREE, BLOCKED]).collect()
}

fn turned(sides: &Sides, transform: Transform) -> Sides {
    sides.each_ref().map(|side| side.iter().map(|pattern| pattern.turned(transform)).collect())
}

/// The images that leave each player's rules as they are.
pub(super) fn keeping(sides: &Sides) -> Vec<u8> {
    (0..8).filter(|&image| turned(sides, Transform { image, swap: [FREE; 2] }) == *sides).collect()
}

/// The first turn that gives each player the other's rules. It exchanges only what is `read`.
pub(super) fn negating(sides: &Sides, read: &[u8]) -> Option<Transform> {
    let pairs = (0..read.len()).flat_map(|b| (0..b).map(move |a| [read[a], read[b]]));
    let swaps = [[FREE; 2]].into_iter().chain(pairs);
    swaps.flat_map(|swap| (0..8).map(move |image| Transform { image, swap })).find(|&transform| {
        let [left, right] = turned(sides, transform);
        left == sides[1] && right == sides[0]
    })
}

/// Whether play is sure to end. A measure gives each content a weight of -1, 0 or 1, and adds up
/// the weights on the board, or the weights times their rows or columns. If no pattern raises it,
/// those that lower it are played only finitely often, and the argument goes on without them.
pub(super) fn must_end(sides: &Sides) -> bool {
    let contents = Vec::from_iter(contents(sides));
    // For each pattern and content, the change in its count and in the sums of its rows and columns.
    let changes = |pattern: &Pattern| {
        let mut changes = [[0i32; MAX_CONTENTS]; 3];
        for (row, column, old, new) in pattern.squares() {
            for (content, sign) in [(old, -1), (new, 1)] {
                let at = contents.partition_point(|&other| other < content);
                for (change, factor) in changes.iter_mut().zip([1, row, column]) {
                    change[at] += sign * factor as i32;
                }
            }
        }
        changes
    };
    let mut open = Vec::from_iter(sides.iter().flatten().map(changes));
    loop {
        let before = open.len();
        for (code, axis) in
            (0..3u32.pow(contents.len() as u32)).flat_map(|c| [(c, 0), (c, 1), (c, 2)])
        {
            let weights: [i32; MAX_CONTENTS] =
                std::array::from_fn(|at| (code / 3u32.pow(at as u32) % 3) as i32 - 1);
            let total = |change: &[i32; MAX_CONTENTS]| -> i32 {
                change.iter().zip(weights).map(|(change, weight)| change * weight).sum()
            };
            // A sum of rows is the same wherever the pattern lies only if the total weight is kept.
            if open.iter().all(|it| total(&it[axis]) <= 0 && (axis == 0 || total(&it[0]) == 0)) {
                open.retain(|it| total(&it[axis]) == 0);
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
