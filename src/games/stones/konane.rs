//! Kōnane. A stone jumps orthogonally over an enemy stone onto an empty square and removes it,
//! and may go on jumping in the same line.
//!
//! Stones cross any run of empty squares in time, so only blocked squares separate components.

use super::game::{Sides, StoneGame};
use super::pieces::{Pieces, Planes, StoneBoard};
use crate::error::Result;
use crate::rules::Player;
use crate::rules::grid::bitboard::Bits;
use crate::rules::grid::board::{Board, FREE, LEFT, ORTHOGONAL, RIGHT};

pub(crate) struct Konane;

impl StoneGame for Konane {
    const NAME: &str = "konane";
    const SUMMARY: &str = "Jump your stone over enemy stones in one line, and take them";
    const EXAMPLE: &str = ".xo.xo.";
    const MAX_REACH: usize = 10;
    const HAS_SCORE: bool = false;

    #[inline(always)]
    fn moves<B: StoneBoard>(
        planes: Planes<B>,
        player: Player,
        visit: &mut impl FnMut(Pieces) -> Result<()>,
    ) -> Result<()> {
        let (board, [own, enemy, empty]) = (planes.0, planes.sides(player));
        for start in (own & board.around(enemy)).each() {
            for &step in ORTHOGONAL {
                let (mut at, mut taken) = (start, B::Bits::NONE);
                loop {
                    let over = board.step(at, step) & enemy;
                    (at, taken) = (board.step(over, step) & empty, taken | over);
                    if at == Bits::NONE {
                        break;
                    }
                    visit(planes.with(
                        player,
                        [own ^ start ^ at, enemy ^ taken, empty ^ start ^ at ^ taken],
                    ))?;
                }
            }
        }
        Ok(())
    }

    fn moves_on_bytes(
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

    #[inline(always)]
    fn has_a_move<B: StoneBoard>(board: B, [left, right, empty]: Sides<B>) -> bool {
        can_jump(board, [left, right, empty]) || can_jump(board, [right, left, empty])
    }
}

#[inline(always)]
fn can_jump<B: StoneBoard>(board: B, [own, enemy, empty]: [B::Bits; 3]) -> bool {
    ORTHOGONAL
        .iter()
        .any(|&step| board.step(board.step(own, step) & enemy, step) & empty != Bits::NONE)
}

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
