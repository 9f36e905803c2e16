//! What helps where a domino may lie either way round.

use super::position::{Fitted, Squares};
use crate::rules::grid::bitboard::Bits;

#[inline(always)]
pub(super) fn placements<B: Fitted>(board: B) -> usize {
    let free = board.bits();
    [true, false].map(|vertical| (free & board.back(free, vertical)).count() as usize).iter().sum()
}

/// Whether the second player wins by answering each domino with its image under a half turn. She
/// can if the region is its own image, unless its centre is a square or the middle of a domino.
#[inline(always)]
fn is_mirrored<B: Fitted>(board: B, turned: impl FnOnce() -> B::Bits) -> bool {
    let (rows, columns) = board.dimensions();
    let has = |row, column| board.bits() & board.square(row, column) != Bits::NONE;
    // The first square and the last must change places, which most regions fail.
    board.bits().place() + board.bits().last().place()
        == board.square(rows - 1, columns - 1).place()
        && turned() == board.bits()
        && ((rows | columns) % 2 == 0 || !has(rows / 2, columns / 2))
}

/// A simpler region of the same nimber, given the region's squares after a half turn.
#[inline(always)]
pub(super) fn simpler<B: Fitted>(board: B, turned: impl FnOnce() -> B::Bits) -> Option<Squares> {
    // 2×2 is worth 0.
    if is_mirrored(board, turned) {
        Some(Squares::from_lines(2, 2, [3 << 62; 2].into_iter()))
    } else {
        pruned(board)
    }
}

/// A region without its spare loose ends, if it has any.
///
/// Removes redundant dead ends. Of the dead ends at one square, at most one is ever covered, which
/// isolates the others. So one is as good as all. The one that stays is along the row if it can be.
#[inline(always)]
fn pruned<B: Fitted>(board: B) -> Option<Squares> {
    let free = board.bits();
    let [below, above, right, left] =
        [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|step| free & board.step(free, step));
    let ends = (below ^ above) & !(right | left) | (right ^ left) & !(below | above);
    let (mut served, mut spare) = (B::Bits::NONE, B::Bits::NONE);
    for (side, (down, across)) in
        [(right, (0, 1)), (left, (0, -1)), (below, (1, 0)), (above, (-1, 0))]
    {
        let hubs = board.step(ends & side, (down, across));
        spare = spare | board.step(hubs & served, (-down, -across));
        served = served | hubs;
    }
    (spare != Bits::NONE).then(|| board.part(free ^ spare))
}
