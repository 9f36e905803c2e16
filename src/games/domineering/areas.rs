//! Marking out a player's areas on a board, greedily. Any choice gives sound bounds.

use super::reserve::{Reserve, Vulnerable};
use crate::rules::grid::bitboard::{Bitboard, Bits};

/// The first squares of as many disjoint dominoes as fit in `squares`.
#[inline(always)]
fn pack<B: Bitboard>(board: B, mut squares: B::Bits, vertical: bool) -> B::Bits {
    let mut firsts = B::Bits::NONE;
    loop {
        let starts = squares & board.back(squares, vertical) & !board.forth(squares, vertical);
        if starts == Bits::NONE {
            return firsts;
        }
        firsts = firsts | starts;
        squares = squares ^ starts ^ board.forth(starts, vertical);
    }
}

/// The first squares of the moves worth trying. Each of the rest is no better than one of these.
///
/// A domino that the opponent could not touch costs its owner at least 1, and one at the end of a
/// line of free squares costs her at most 1 while leaving the other in place. So she never needs
/// the first kind while she has the second.
///
/// A domino one step from the end of its line leaves the end square to her opponent alone. If its
/// far square is hers alone, she does as well to play at the end.
#[inline(always)]
pub(super) fn sensible<B: Bitboard>(board: B, own: bool) -> B::Bits {
    let free = board.bits();
    let (back, forth) = (|bits| board.back(bits, own), |bits| board.forth(bits, own));
    let (moves, sheltered) = (free & back(free), free & !board.beside(free, !own));
    let safe = sheltered & back(sheltered);
    let (firsts, lasts) = (moves & !forth(moves), moves & !back(moves));
    let second = forth(firsts) & back(sheltered);
    // In a line of three, two moves could each give way to the other.
    let last_but_one = back(lasts & !second) & sheltered;
    let (ends, moves) = ((firsts | lasts) & !safe, moves & !second & !last_but_one);
    // A safe move may overlap the only end move or two, and then it stays.
    let others = ends ^ ends.last();
    if ends == Bits::NONE {
        moves
    } else if others == others.last() {
        moves & (!safe | board.beside(ends, own))
    } else {
        moves & !safe
    }
}

/// The reserve of the player whose dominoes are `own` (vertical if true).
#[inline]
pub(super) fn reserve<B: Bitboard>(board: B, own: bool) -> Reserve {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("popcnt") {
        #[target_feature(enable = "popcnt")]
        fn counting<B: Bitboard>(board: B, own: bool) -> Reserve {
            if own { mark_out(board, true) } else { mark_out(board, false) }
        }
        // SAFETY: the processor has the one instruction that this adds.
        return unsafe { counting(board, own) };
    }
    mark_out(board, own)
}

#[inline(always)]
fn mark_out<B: Bitboard>(board: B, own: bool) -> Reserve {
    let other = !own;
    let count = |squares: B::Bits| squares.count() as i32;
    let covered = |firsts| firsts | board.forth(firsts, own);
    let both = |squares| squares & board.back(squares, own);
    let free = board.bits();
    let exposed = free & board.beside(free, other);

    let safe = pack(board, free ^ exposed, own);
    let mut open = free ^ covered(safe);

    let blocks = both(free) & board.back(both(free), other);
    let walled = both(free & !board.forth(free, other))
        | board.back(both(free & !board.back(free, other)), other);
    let (mut protective, mut protected) = (0, B::Bits::NONE);
    for first in (blocks & walled).each() {
        let block = covered(first | board.forth(first, other));
        if block & open == block {
            protective += 1;
            protected = protected | block;
            open = open & !(block | board.beside(block, other));
        }
    }

    let vulnerable = pack(board, open, own);
    let claimed = covered(vulnerable) | protected;
    let touching = board.beside(covered(vulnerable), other);
    let adjacent = vulnerable & (touching | board.back(touching, own));
    let areas = |firsts| Vulnerable { count: count(firsts), heavy: count(firsts & both(exposed)) };

    // A square just past a safe area, which no attack reaches together with another area's.
    let spare = exposed & !(claimed | board.beside(claimed, other));
    let options = board.forth(board.forth(safe, own), own) & spare;
    let options = options & !board.forth(options, other);

    // A run of the opponent's that she never enters wastes a square if its length is odd.
    let mut entered = claimed & exposed | options;
    loop {
        let spread = (entered | board.beside(entered, other)) & exposed;
        if spread == entered {
            break;
        }
        entered = spread;
    }
    let packed = pack(board, exposed, other);
    Reserve {
        safe: count(safe),
        protective,
        lone: areas(vulnerable ^ adjacent),
        adjacent: areas(adjacent),
        options: count(options),
        room: count(entered) + 2 * count(packed & !entered),
        packing: count(packed),
        placements: count(both(free)),
    }
}
