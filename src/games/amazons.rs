//! Amazons. A piece moves like a chess queen, then shoots an arrow the same way, which burns the
//! square where it lands. Neither crosses a piece or a burnt square.
//!
//! Pieces and arrows pass diagonally, so regions that touch at a corner are one component.

use super::stones::Stones;
use crate::error::Result;
use crate::rules::grid::board::{BLOCKED, Board, FREE, LEFT, RIGHT, STEPS};

pub(crate) const AMAZONS: Stones = Stones {
    name: "amazons",
    summary: "Move your amazon like a queen, and then burn a square that she could move to",
    play,
    is_live,
    contents: &[FREE, LEFT, RIGHT],
    steps: &STEPS,
    padding: BLOCKED,
    max_reach: 8,
    groups: None,
};

fn queen_moves(board: &Board, from: (usize, usize)) -> impl Iterator<Item = (usize, usize, usize)> {
    let open = move |step| board.ray(from, step).take_while(|to| board.squares[to.0] == FREE);
    STEPS.into_iter().flat_map(open)
}

fn play(
    board: &Board,
    (own, _): (u8, u8),
    visit: &mut dyn FnMut(Board) -> Result<()>,
) -> Result<()> {
    for (from, row, column) in board.places().filter(|place| board.squares[place.0] == own) {
        queen_moves(board, (row, column)).try_for_each(|(to, row, column)| {
            let mut moved = board.clone();
            moved.squares.swap(from, to);
            queen_moves(&moved, (row, column)).try_for_each(|(arrow, ..)| {
                let mut after = moved.clone();
                after.squares[arrow] = BLOCKED;
                visit(after)
            })
        })?;
    }
    Ok(())
}

/// In a connected region with a piece and an empty square, some piece is beside one.
fn is_live(board: &Board) -> bool {
    let squares = &board.squares;
    squares.contains(&FREE) && squares.iter().any(|&square| square == LEFT || square == RIGHT)
}
