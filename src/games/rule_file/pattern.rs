//! Rules of a fixed shape, and the images of the two lattices.

use crate::rules::grid::board::{Board, FREE, Step};

pub(super) const ANY: u8 = b'?';

/// The images of the square lattice, as [`Board::image`] numbers them.
pub(super) const SQUARE_IMAGES: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7];
/// The images of the hex lattice. Four are those of a square. The others follow one of those
/// with a sixth of a turn, for 8 more in the number, or with a third, for 16 more.
pub(super) const HEX_IMAGES: &[u8] = &[0, 3, 4, 7, 8, 11, 12, 15, 16, 19, 20, 23];

/// A row and a column, with the old and the new contents there.
pub(super) type Change = (isize, isize, u8, u8);

/// Two grids of one size.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pattern {
    pub(super) before: Board,
    pub(super) after: Board,
}

/// An image of the board, and then an exchange of two contents.
#[derive(Clone, Copy)]
pub(super) struct Transform {
    pub(super) image: u8,
    pub(super) swap: [u8; 2],
}

/// Where an image takes a step.
pub(super) fn turned_step((down, across): Step, image: u8) -> Step {
    let sign = |bit: u8| if image & bit == 0 { 1 } else { -1 };
    let (down, across) = (sign(2) * down, sign(1) * across);
    let step = if image & 4 == 0 { (down, across) } else { (across, down) };
    (0..image / 8).fold(step, |(down, across), _| (down + across, -down))
}

/// An image of a board. One that turns the hex lattice is cropped to what is not `padding`.
pub(super) fn image_of(board: &Board, image: u8, padding: u8) -> Board {
    if image < 8 {
        return board.image(image);
    }
    let used = board.places().filter(|place| board.squares[place.0] != padding);
    let turn = |(at, row, column): (usize, usize, usize)| {
        (turned_step((row as isize, column as isize), image), at)
    };
    let turned = Vec::from_iter(used.map(turn));
    let [(top, rows), (side, columns)] = [|it: Step| it.0, |it: Step| it.1].map(|axis| {
        let lines = || turned.iter().map(|it| axis(it.0));
        let least = lines().min().unwrap_or(0);
        (least, (lines().max().unwrap_or(0) - least + 1) as usize)
    });
    let mut result = Board::filled(rows, columns, padding);
    for ((row, column), at) in turned {
        result.squares[(row - top) as usize * columns + (column - side) as usize] =
            board.squares[at];
    }
    result
}

impl Transform {
    pub(super) fn of(image: u8) -> Self {
        Self { image, swap: [FREE; 2] }
    }

    pub(super) fn exchange(self, content: u8) -> u8 {
        if self.swap.contains(&content) { content ^ self.swap[0] ^ self.swap[1] } else { content }
    }

    pub(super) fn apply(self, board: &Board, padding: u8) -> Board {
        let mut board = image_of(board, self.image, padding);
        board.squares.iter_mut().for_each(|square| *square = self.exchange(*square));
        board
    }
}

impl Pattern {
    pub(super) fn turned(&self, transform: Transform) -> Self {
        Self {
            before: transform.apply(&self.before, ANY),
            after: transform.apply(&self.after, ANY),
        }
    }

    /// The row, the column, and the old and new contents of each square that it reads.
    pub(super) fn squares(&self) -> impl Iterator<Item = (usize, usize, u8, u8)> {
        let places = self.before.places().filter(|place| self.before.squares[place.0] != ANY);
        places
            .map(|(at, row, column)| (row, column, self.before.squares[at], self.after.squares[at]))
    }

    pub(super) fn changes(&self) -> Vec<Change> {
        self.squares()
            .map(|(row, column, old, new)| (row as isize, column as isize, old, new))
            .collect()
    }

    /// How far the pattern reaches past the squares that it reads.
    pub(super) fn margin(&self) -> usize {
        let (rows, columns) = (self.before.rows(), self.before.columns());
        let gaps = |(row, column, ..): (usize, usize, u8, u8)| {
            [row, column, rows - 1 - row, columns - 1 - column]
        };
        let least =
            |side: usize| self.squares().map(|square| gaps(square)[side]).min().unwrap_or(0);
        (0..4).map(least).max().unwrap_or(0)
    }
}
