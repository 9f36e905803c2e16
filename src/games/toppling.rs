//! Toppling Dominoes: a player topples one of her own, and all that stand to one side of it.

use crate::error::{Result, fail};
use crate::rules::grid::board::{BLOCKED, Board, FREE, LEFT, ORTHOGONAL, RIGHT};
use crate::rules::{
    BUILT_IN, Geometry, Layout, Medium, Player, Rules, encode_by_hash, until_error,
};
use crate::util::words::quote;

/// A position is a row, in which a fallen domino leaves a gap.
pub(crate) struct Toppling;

impl Rules for Toppling {
    type Position = Board;

    fn name(&self) -> &str {
        "toppling-dominoes"
    }

    fn summary(&self) -> &str {
        "Topple a domino of yours, and with it all that stand to one side"
    }

    fn example(&self) -> &str {
        "xoxxo"
    }

    fn definition(&self) -> Option<&str> {
        Some(BUILT_IN)
    }

    encode_by_hash!();

    fn parse(&self, text: &str) -> Result<Board> {
        let read = |square: u8| match square.to_ascii_lowercase() {
            LEFT | b'l' => Some(LEFT),
            RIGHT | b'r' => Some(RIGHT),
            FREE | BLOCKED => Some(FREE),
            _ => None,
        };
        match Board::parse(text, read, "a domino is x (Left's) or o (Right's), and . is a gap")? {
            row if row.rows() == 1 => Ok(row),
            _ => fail!(Input, "{} has several rows; put a . between them", quote(text)),
        }
    }

    fn size(&self, row: &Board) -> usize {
        row.squares.iter().filter(|&&square| square != FREE).count()
    }

    fn moves(
        &self,
        row: &Board,
        player: Player,
        visit: &mut impl FnMut(Board) -> Result<()>,
    ) -> Result<()> {
        let own = if player == Player::Left { LEFT } else { RIGHT };
        for at in (0..row.columns()).filter(|&at| row.squares[at] == own) {
            let falls = |step| {
                row.ray((0, at), (0, step)).take_while(|it| row.squares[it.0] != FREE).count()
            };
            let mut fallen = vec![at - falls(-1)..=at, at..=at + falls(1)];
            fallen.dedup();
            for range in fallen {
                let mut after = row.clone();
                after.squares[range].fill(FREE);
                visit(after)?;
            }
        }
        Ok(())
    }

    fn components(&self, row: &Board, visit: &mut impl FnMut(Board) -> Result<()>) -> Result<()> {
        until_error(visit, |visit| row.parts(ORTHOGONAL, &[LEFT, RIGHT], FREE, visit))
    }

    fn oriented(&self, row: &Board) -> Result<Board> {
        Ok(row.least_image(0..2))
    }

    fn negative(&self, row: &Board) -> Result<Option<Board>> {
        Ok(Some(row.recoloured()))
    }

    fn images(&self, row: &Board) -> Option<u32> {
        Some(row.distinct_images(2))
    }

    fn regions(&self, size: usize) -> Result<Vec<Board>> {
        let row = |code: usize| {
            let mut row = Board::filled(1, size, LEFT);
            (0..size).filter(|at| code >> at & 1 == 1).for_each(|at| row.squares[at] = RIGHT);
            row
        };
        Ok((0..1 << size.saturating_sub(1)).map(row).collect())
    }

    fn max_reach(&self, _: Option<crate::rules::Fit>) -> usize {
        22
    }

    fn geometry(&self) -> Option<&dyn Geometry<Board>> {
        Some(self)
    }
}

impl Geometry<Board> for Toppling {
    fn medium(&self) -> Medium<'_> {
        Medium::Grid { contents: &[LEFT, RIGHT], steps: &ORTHOGONAL[1..3], padding: FREE }
    }

    fn layout(&self, row: &Board) -> Option<Layout> {
        Some(row.into())
    }

    fn restricted(&self, row: &Board, keep: &[bool]) -> Option<Board> {
        self.parse(&row.restricted(keep).to_string()).ok()
    }
}
