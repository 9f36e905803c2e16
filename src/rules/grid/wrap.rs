//! Cylinders and tori: boards whose opposite sides are joined.

use std::collections::BTreeSet;

use super::board::{Board, Step, Wrap};
use crate::error::{Result, fail};
use crate::util::words::quote;

/// The most squares of a wrapped board, whose normal form tries every rotation.
const MAX_SQUARES: usize = 1024;

impl Board {
    /// Reads `cylinder:GRID`, `torus:GRID` or a flat grid. `read` reads the grid itself.
    pub(crate) fn parse_wrapped(
        text: &str,
        read: impl FnOnce(&str) -> Result<Self>,
    ) -> Result<Self> {
        let (wrap, grid) = Wrap::split(text);
        let mut board = read(grid)?;
        if wrap != Wrap::Flat && board.squares.len() > MAX_SQUARES {
            fail!(
                Limit,
                "{} passes the limit of {MAX_SQUARES} squares for a board that wraps",
                quote(text)
            );
        }
        board.wrap = wrap;
        Ok(board)
    }

    /// The board with its rows moved up and its columns moved back, round the joins.
    fn rotated(&self, up: usize, back: usize) -> Self {
        let (mut board, columns) = (self.clone(), self.columns());
        board.squares.rotate_left(up * columns);
        board.squares.chunks_mut(columns).for_each(|row| row.rotate_left(back));
        board
    }

    /// Those of these images that keep the joins, each with how many of its rows can come first.
    fn unrotated(
        &self,
        images: impl IntoIterator<Item = u8>,
    ) -> impl Iterator<Item = (Self, usize)> {
        let is_torus = self.wrap == Wrap::Torus;
        let boards = images
            .into_iter()
            .filter(move |&image| image < if is_torus { 8 } else { 4 })
            .map(|image| self.image(image));
        boards.map(move |board| {
            let firsts = if is_torus { board.rows() } else { 1 };
            (board, firsts)
        })
    }

    /// Every rotation of each of these images. A cylinder has no transposed ones.
    pub(crate) fn wrapped_images(&self, images: impl IntoIterator<Item = u8>) -> BTreeSet<Self> {
        let mut found = BTreeSet::new();
        for (board, firsts) in self.unrotated(images) {
            found.extend(
                (0..firsts * board.columns())
                    .map(|at| board.rotated(at / board.columns(), at % board.columns())),
            );
        }
        found
    }

    /// The least of the [`wrapped_images`](Self::wrapped_images). Most lose in their first few
    /// squares, so they are compared before they are made.
    pub(crate) fn least_wrapped(&self, images: impl IntoIterator<Item = u8>) -> Option<Self> {
        let mut least: Option<Self> = None;
        for (board, firsts) in self.unrotated(images) {
            let (rows, columns) = (board.rows(), board.columns());
            for (up, back) in (0..firsts).flat_map(|up| (0..columns).map(move |back| (up, back))) {
                let squares = (up..rows).chain(0..up).flat_map(|row| {
                    let (start, end) = board.squares[row * columns..][..columns].split_at(back);
                    end.iter().chain(start)
                });
                if least.as_ref().is_none_or(|least| {
                    rows.cmp(&least.rows()).then_with(|| squares.cmp(&least.squares)).is_lt()
                }) {
                    least = Some(board.rotated(up, back));
                }
            }
        }
        least
    }

    /// A component in its smallest frame, for a game whose moves never pass over padding. A whole
    /// column of padding makes a cylinder flat, and a torus too if it also has such a row.
    pub(crate) fn unwrapped(self, padding: u8) -> Self {
        let used = |board: &Self| {
            Vec::from_iter(board.places().filter(|it| board.squares[it.0] != padding))
        };
        let squares = used(&self);
        let row = (0..self.rows()).find(|&row| squares.iter().all(|it| it.1 != row));
        let column = (0..self.columns()).find(|&column| squares.iter().all(|it| it.2 != column));
        let board = match (self.wrap, row, column) {
            (Wrap::Torus, Some(row), Some(column)) => self.rotated(row, column),
            (Wrap::Torus, ..) => return self,
            _ => self.rotated(0, column.unwrap_or(0)),
        };
        let squares = used(&board);
        let span = |line: fn(&(usize, usize, usize)) -> usize| {
            let lines = || squares.iter().map(line);
            lines().min().unwrap_or(0)..lines().max().unwrap_or(0) + 1
        };
        let wrap = if column.is_some() { Wrap::Flat } else { Wrap::Cylinder };
        board.cropped(span(|it| it.1), span(|it| it.2)).with_wrap(wrap)
    }

    /// Each connected set of a wrapped board's squares whose contents are `inside`, as those
    /// squares and as a board.
    pub(crate) fn wrapped_parts(
        &self,
        steps: &[Step],
        inside: &[u8],
        padding: u8,
    ) -> Vec<(Vec<usize>, Self)> {
        let (mut rest, mut parts) = (self.squares.clone(), Vec::new());
        for start in self.places().filter(|place| inside.contains(&self.squares[place.0])) {
            let (mut sites, mut open) = (Vec::new(), vec![start]);
            while let Some((at, row, column)) = open.pop() {
                if inside.contains(&std::mem::replace(&mut rest[at], padding)) {
                    sites.push(at);
                    open.extend(
                        steps.iter().filter_map(|&step| self.ray((row, column), step).next()),
                    );
                }
            }
            if !sites.is_empty() {
                let mut part =
                    Self::filled(self.rows(), self.columns(), padding).with_wrap(self.wrap);
                sites.iter().for_each(|&at| part.squares[at] = self.squares[at]);
                sites.sort_unstable();
                parts.push((sites, part.unwrapped(padding)));
            }
        }
        parts
    }
}
