//! Clobber. A stone moves onto an orthogonally adjacent enemy stone and removes it.
//!
//! An empty square is never filled again, so it separates as a wall does.

use super::stones::Stones;
use crate::error::Result;
use crate::rules::grid::board::{Board, FREE, LEFT, ORTHOGONAL, RIGHT};

pub(crate) const CLOBBER: Stones = Stones {
    name: "clobber",
    summary: "Move your stone onto an enemy stone beside it",
    play,
    is_live,
    contents: &[LEFT, RIGHT],
    steps: ORTHOGONAL,
    padding: FREE,
    max_reach: 12,
    groups: None,
};

fn play(
    board: &Board,
    (own, enemy): (u8, u8),
    visit: &mut dyn FnMut(Board) -> Result<()>,
) -> Result<()> {
    for (from, row, column) in board.places().filter(|place| board.squares[place.0] == own) {
        let near = ORTHOGONAL.iter().filter_map(|&step| board.ray((row, column), step).next());
        for (to, ..) in near.filter(|to| board.squares[to.0] == enemy) {
            let mut after = board.clone();
            (after.squares[from], after.squares[to]) = (FREE, own);
            visit(after)?;
        }
    }
    Ok(())
}

fn is_live(board: &Board) -> bool {
    board.squares.contains(&LEFT) && board.squares.contains(&RIGHT)
}
