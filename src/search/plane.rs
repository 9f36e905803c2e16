//! Squares that lie anywhere in the plane, and the motions that carry them.

use std::collections::BTreeMap;

use crate::rules::Layout;
use crate::rules::grid::board::{MAX_SQUARES, STEPS};

/// A row and a column.
pub(super) type Square = (i32, i32);

/// Some squares, with what stands on each.
pub(super) type Patch = BTreeMap<Square, u8>;

/// Where a piece has its root.
pub(super) const ROOT: Square = (0, 0);

/// A square's neighbours: above, to the left, to the right, and below.
pub(super) fn neighbours((row, column): Square) -> [Square; 4] {
    [0, 1, 2, 3].map(|step| (row + STEPS[step].0 as i32, column + STEPS[step].1 as i32))
}

/// Takes out of a patch the squares that are joined to one.
pub(super) fn detach(patch: &mut Patch, square: Square) -> Patch {
    let (mut joined, mut edge) = (Patch::new(), vec![square]);
    while let Some(next) = edge.pop() {
        if let Some(content) = patch.remove(&next) {
            joined.insert(next, content);
            edge.extend(neighbours(next));
        }
    }
    joined
}

/// The patch with its columns reversed about the root's column.
pub(super) fn mirrored(patch: &Patch) -> Patch {
    Motion(1, ROOT).carry(patch).collect()
}

/// Each pair of neighbours, and whether they are in one row.
pub(super) fn edges(patch: &Patch) -> impl Iterator<Item = ([Square; 2], bool)> {
    let pairs = |&square| [2, 3].map(|side| ([square, neighbours(square)[side]], side == 2));
    patch.keys().flat_map(pairs).filter(|([_, other], _)| patch.contains_key(other))
}

/// The squares of a grid that hold one of `contents`.
pub(super) fn patch_of(layout: Layout, contents: &[u8]) -> Option<Patch> {
    let (columns, placed) = (layout.columns?, layout.sites.into_iter().enumerate());
    let kept = placed.filter(|(_, site)| contents.contains(site));
    Some(kept.map(|(at, site)| (((at / columns) as i32, (at % columns) as i32), site)).collect())
}

/// The text of a patch. It is empty if the grid would be too large.
pub(super) fn text_of(patch: &Patch, padding: u8) -> String {
    let span = |axis: fn(&Square) -> i32| {
        let places = || patch.keys().map(axis);
        places().min().unwrap_or(0)..places().max().map_or(0, |last| last + 1)
    };
    let (rows, columns) = (span(|square| square.0), span(|square| square.1));
    if rows.len() * columns.len() > MAX_SQUARES {
        return String::new();
    }
    let mut text = String::new();
    for row in rows {
        let site = |column| char::from(*patch.get(&(row, column)).unwrap_or(&padding));
        text.extend(columns.clone().map(site).chain(['|']));
    }
    text.pop();
    text
}

/// A rigid motion: bit 0 reverses the columns, bit 1 the rows, and bit 2 transposes
/// first. The square is added afterwards, and so places the axis.
#[derive(Clone, Copy)]
pub(super) struct Motion(pub(super) u8, pub(super) Square);

impl Motion {
    /// The mirrors and the half turn.
    pub(super) const REFLECTIONS: [u8; 5] = [1, 2, 3, 4, 7];

    pub(super) fn apply(self, square: Square) -> Square {
        let Self(kind, shift) = self;
        let (row, column) = if kind & 4 == 0 { square } else { (square.1, square.0) };
        let sign = |bit: u8| if kind & bit == 0 { 1 } else { -1 };
        (sign(2) * row + shift.0, sign(1) * column + shift.1)
    }

    pub(super) fn carry(self, patch: &Patch) -> impl Iterator<Item = (Square, u8)> + Clone {
        patch.iter().map(move |(&square, &content)| (self.apply(square), content))
    }

    pub(super) fn taking(kind: u8, from: Square, to: Square) -> Self {
        let image = Self(kind, (0, 0)).apply(from);
        Self(kind, (to.0 - image.0, to.1 - image.1))
    }

    /// The motion that takes `from` to `to`, if it also takes `to` back.
    pub(super) fn exchanging(kind: u8, from: Square, to: Square) -> Option<Self> {
        Some(Self::taking(kind, from, to)).filter(|motion| motion.apply(to) == from)
    }
}
