//! What the games with pieces share. All eight symmetries of the square keep their values, and
//! exchanging the colours negates them.

use super::board::{BLOCKED, Board, FREE, LEFT, RIGHT, Step, dimensions};
use super::polyomino::{self, Stem};
use crate::base::error::{Result, fail};
use crate::base::words::quote;
use crate::rules::tuning::{Batch, Fit};
use crate::rules::{Player, Ruleset, components_of};

/// A player's pieces, and then the opponent's.
pub(crate) fn colours(player: Player) -> (u8, u8) {
    if player == Player::Left { (LEFT, RIGHT) } else { (RIGHT, LEFT) }
}

pub(crate) fn parse(text: &str) -> Result<Board> {
    let read = |square: u8| match square.to_ascii_lowercase() {
        FREE | BLOCKED => Some(square),
        LEFT | b'l' => Some(LEFT),
        RIGHT | b'r' => Some(RIGHT),
        _ => None,
    };
    if let Some((name, size)) = text.split_once(':')
        && ["checker", "chequer"].iter().any(|known| name.trim().eq_ignore_ascii_case(known))
    {
        let (rows, columns) = dimensions(size.trim())
            .unwrap_or_else(|| fail!(Input, "{} needs a size, as in checker:4x4", quote(text)))?;
        let mut board = Board::filled(rows, columns, LEFT);
        board
            .places()
            .for_each(|(at, row, column)| board.squares[at] = [LEFT, RIGHT][(row + column) % 2]);
        return Ok(board);
    }
    Board::parse(text, read, "this game has . (empty), # (blocked), x (Left's) and o (Right's)")
}

/// A size alone is a board with no pieces, where its author may have meant the start of a game.
pub(crate) fn doubt(text: &str) -> Option<String> {
    let (rows, columns) = dimensions(text.trim())?.ok()?;
    Some(format!(
        "{rows}x{columns} is read as an empty board, where nobody can move; \
         checker:{rows}x{columns} is full of pieces, and rows such as x..|..o place them"
    ))
}

pub(crate) fn recoloured(board: &Board) -> Board {
    let mut board = board.clone();
    for square in &mut board.squares {
        *square ^= if *square == LEFT || *square == RIGHT { LEFT ^ RIGHT } else { 0 };
    }
    board
}

/// A board of up to 29 squares as a 1, two bits a square, and five bits of width.
#[inline]
pub(crate) fn word(board: &Board) -> Option<u64> {
    // The lowest and the highest bit of the character tell the four kinds of square apart.
    let add = |word: u64, square: &u8| word << 2 | u64::from(square >> 5 & 2 | square & 1);
    (board.squares.len() <= 29)
        .then(|| board.squares.iter().fold(1, add) << 5 | board.columns() as u64)
}

/// The least image. Only those that are no taller than wide can be it.
pub(crate) fn oriented(board: &Board) -> Board {
    let (rows, columns) = (board.rows(), board.columns());
    board.least_image(if rows > columns { 4 } else { 0 }..if rows < columns { 4 } else { 8 })
}

/// Every way to put `contents` on a connected shape that gives one live component.
pub(crate) fn batches<P: Ruleset>(
    size: usize,
    fit: Option<Fit>,
    (steps, contents): (&'static [Step], &'static [u8]),
    wrap: fn(Board) -> P,
) -> Result<Vec<Batch<P>>> {
    if size < 2 {
        return Ok(Vec::new());
    }
    let batch = |stem: Stem| -> Batch<P> {
        Box::new(move |visit| {
            stem.shapes(&mut |columns, lines| {
                let shape = Board::from_lines(lines.len(), columns, lines.iter().copied());
                if oriented(&shape) != shape {
                    return Ok(());
                }
                let mut regions = Vec::new();
                for mut code in 0..contents.len().pow(size as u32) {
                    let mut board = shape.clone();
                    for square in board.squares.iter_mut().filter(|square| **square == FREE) {
                        *square = contents[code % contents.len()];
                        code /= contents.len();
                    }
                    regions.extend(components_of(&wrap(board)).iter().map(|r| r.normalize().0));
                }
                regions.sort_unstable();
                regions.dedup();
                regions.into_iter().try_for_each(&mut *visit)
            })
        })
    };
    Ok(polyomino::stems(size, steps, fit)?.into_iter().map(batch).collect())
}

/// Implements [`Ruleset`] for a newtype over [`Board`] that has the methods `play`, which lists
/// moves, and `is_live`, which says whether anybody has one. A component is a set of squares that
/// hold `contents` and are connected by `steps`; `padding` fills its bounding box.
macro_rules! piece_ruleset {
    ($game:ident, $name:literal, steps: $steps:expr, contents: $contents:expr,
     padding: $padding:expr, reach: $reach:expr) => {
        const _: () = {
            use $crate::base::error::{Error, Result};
            use $crate::rules::grid::pieces;
            use $crate::rules::tuning::{self, Batch, Fit, Medium};
            use $crate::rules::{Layout, Player, Ruleset};

            impl Ruleset for $game {
                const NAME: &'static str = $name;
                const MAX_REACH: usize = $reach;
                const COSTLY_FORM: bool = true;
                const MEDIUM: Medium =
                    Medium::Grid { contents: $contents, steps: $steps, padding: $padding };
                const SEARCHED: (usize, usize) = ($reach + 2, usize::MAX);

                fn moves(
                    &self,
                    player: Player,
                    visit: &mut impl FnMut(Self) -> Result<()>,
                ) -> Result<()> {
                    self.play(pieces::colours(player), &mut |after| visit(Self(after)))
                }

                fn size(&self) -> usize {
                    self.0.squares.iter().filter(|square| $contents.contains(square)).count()
                }

                fn components(&self, visit: &mut impl FnMut(Self)) {
                    self.0.parts($steps, $contents, $padding, &mut |part| {
                        let part = Self(part);
                        if part.is_live() {
                            visit(part);
                        }
                    });
                }

                fn oriented(&self) -> Self {
                    Self(pieces::oriented(&self.0))
                }

                fn negative(&self) -> Option<Self> {
                    Some(Self(pieces::recoloured(&self.0)))
                }

                fn images(&self) -> Option<u32> {
                    Some(self.0.distinct_images(8))
                }

                fn regions(size: usize) -> Result<Vec<Self>> {
                    tuning::collect(size)
                }

                fn batches(size: usize, fit: Option<Fit>) -> Result<Vec<Batch<Self>>> {
                    pieces::batches(size, fit, ($steps, $contents), Self)
                }

                #[inline]
                fn word(&self) -> Option<u64> {
                    pieces::word(&self.0)
                }

                fn doubt(&self, text: &str) -> Option<String> {
                    pieces::doubt(text)
                }

                fn layout(&self) -> Option<Layout> {
                    Some(self.0.layout())
                }

                fn restricted(&self, keep: &[bool]) -> Option<Self> {
                    Some(Self(self.0.restricted(keep)))
                }
            }

            impl std::str::FromStr for $game {
                type Err = Error;

                fn from_str(text: &str) -> Result<Self> {
                    pieces::parse(text).map(Self)
                }
            }

            impl std::fmt::Display for $game {
                fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    self.0.fmt(f)
                }
            }
        };
    };
}

pub(crate) use piece_ruleset;
