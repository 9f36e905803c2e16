//! The squares at which a region may split without changing its value.

use super::position::{Fitted, Squares};
use crate::error::Result;
use crate::rules::Bridge;
use crate::rules::grid::bitboard::Bits;
use crate::rules::grid::board::{BLOCKED, Board, FREE, ORTHOGONAL};

/// A bridge is a square with two opposite neighbours and no others, whose loss parts the region.
/// At a corner both players could use the square, and the rule fails: `...|.##` is not 0.
#[inline(always)]
pub(super) fn small<B: Fitted>(
    board: B,
    splits: &mut impl FnMut(Bridge<Squares>) -> Result<bool>,
) -> Result<()> {
    let free = board.bits();
    let straight = |vertical| {
        free & board.back(free, vertical)
            & board.forth(free, vertical)
            & !board.beside(free, !vertical)
    };
    for square in (straight(true) | straight(false)).each() {
        let rest = free ^ square;
        let near = board.flood((board.around(square) & rest).last(), rest);
        if near != rest {
            let sides = [near, rest ^ near];
            let without = sides.map(|side| (side != side.last()).then(|| board.part(side)));
            if splits(Bridge { without, with: sides.map(|side| board.part(side | square)) })? {
                break;
            }
        }
    }
    Ok(())
}

pub(super) fn large(
    board: &Board,
    splits: &mut impl FnMut(Bridge<Squares>) -> Result<bool>,
) -> Result<()> {
    for (at, row, column) in board.places().filter(|place| board.squares[place.0] == FREE) {
        let near = [0, 1, 2, 3].map(|step| {
            let next = board.ray((row, column), ORTHOGONAL[step]).next();
            next.map(|next| next.0).filter(|&next| board.squares[next] == FREE)
        });
        let ([Some(a), None, None, Some(b)] | [None, Some(a), Some(b), None]) = near else {
            continue;
        };
        // The part around the marked square `from`, once the square `cut` is blocked.
        let part = |from: usize, cut: usize| {
            let mut marked = board.clone();
            (marked.squares[from], marked.squares[cut]) = (b'?', BLOCKED);
            let mut found = None;
            marked.parts(ORTHOGONAL, &[FREE, b'?'], BLOCKED, &mut |mut part| {
                if let Some(mark) = part.squares.iter_mut().find(|square| **square == b'?') {
                    *mark = FREE;
                    found = Some(Squares::from_board(part));
                }
            });
            found.expect("the marked square is in some part")
        };
        let sides = [part(a, at), part(b, at)];
        if sides[0].size() + sides[1].size() < board.squares.iter().filter(|&&s| s == FREE).count()
        {
            let without = sides.map(|side| (side.size() > 1).then_some(side));
            if splits(Bridge { without, with: [part(a, b), part(b, a)] })? {
                break;
            }
        }
    }
    Ok(())
}
