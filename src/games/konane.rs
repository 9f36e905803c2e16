//! Kōnane. A stone jumps orthogonally over an enemy stone onto an empty square and removes it,
//! and may go on jumping in the same line.
//!
//! Stones cross any run of empty squares in time, so only blocked squares separate components.

use super::stones::Stones;
use crate::error::Result;
use crate::rules::grid::board::{BLOCKED, Board, FREE, LEFT, ORTHOGONAL, RIGHT};

pub(crate) const KONANE: Stones = Stones {
    name: "konane",
    summary: "Jump your stone over enemy stones in one line, and take them",
    play,
    is_live,
    contents: &[FREE, LEFT, RIGHT],
    steps: ORTHOGONAL,
    padding: BLOCKED,
    max_reach: 10,
    groups: None,
};

/// The squares jumped and landed on, one jump after another.
fn jumps(
    board: &Board,
    from: (usize, usize),
    step: usize,
    enemy: u8,
) -> impl Iterator<Item = [usize; 2]> {
    let mut ray = board.ray(from, ORTHOGONAL[step]);
    let pairs = std::iter::from_fn(move || Some([ray.next()?.0, ray.next()?.0]));
    pairs.take_while(move |pair| pair.map(|at| board.squares[at]) == [enemy, FREE])
}

fn play(
    board: &Board,
    (own, enemy): (u8, u8),
    visit: &mut dyn FnMut(Board) -> Result<()>,
) -> Result<()> {
    for (start, row, column) in board.places().filter(|place| board.squares[place.0] == own) {
        for step in 0..4 {
            let mut jumped = None;
            for [over, to] in jumps(board, (row, column), step, enemy) {
                let (mut after, from) = jumped.unwrap_or_else(|| (board.clone(), start));
                after.squares.swap(from, to);
                after.squares[over] = FREE;
                visit(after.clone())?;
                jumped = Some((after, to));
            }
        }
    }
    Ok(())
}

fn is_live(board: &Board) -> bool {
    board.places().any(|(at, row, column)| {
        let own = board.squares[at];
        let can_jump =
            |step| jumps(board, (row, column), step, own ^ LEFT ^ RIGHT).next().is_some();
        (own == LEFT || own == RIGHT) && (0..4).any(can_jump)
    })
}
