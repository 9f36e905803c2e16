//! A grid of any size with one byte a square: the notation, and the general path of every game.

use std::fmt;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::bitboard::{Bitboard, Bits};
use super::tile::Tile;
use crate::error::{Result, fail};
use crate::util::words::{count, quote};

pub(crate) use super::bitboard::{BLOCKED, FREE};

pub(crate) const LEFT: u8 = b'x';
pub(crate) const RIGHT: u8 = b'o';

pub(crate) const MAX_SQUARES: usize = 16_384;

pub(crate) type Step = (isize, isize);

/// The four orthogonal steps, then the four diagonal ones.
pub(crate) const STEPS: [Step; 8] =
    [(-1, 0), (0, -1), (0, 1), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)];

pub(crate) const ORTHOGONAL: &[Step] = STEPS.split_at(4).0;

/// Which opposite sides of a board are joined. A cylinder joins the left and the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Wrap {
    Flat,
    Cylinder,
    Torus,
}

impl Wrap {
    pub(crate) fn prefix(self) -> &'static str {
        ["", "cylinder:", "torus:"][self as usize]
    }

    /// How the text of a board says that it wraps, and the rest of that text.
    pub(crate) fn split(text: &str) -> (Self, &str) {
        let text = text.trim();
        let strip = |wrap: Self| {
            let (start, rest) = text.split_at_checked(wrap.prefix().len())?;
            start.eq_ignore_ascii_case(wrap.prefix()).then_some((wrap, rest))
        };
        strip(Self::Cylinder).or_else(|| strip(Self::Torus)).unwrap_or((Self::Flat, text))
    }
}

/// Boards order by height, then width, then text.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Board {
    rows: u16,
    columns: u16,
    /// Characters of the notation, row by row.
    pub(crate) squares: SmallVec<[u8; 32]>,
    pub(crate) wrap: Wrap,
}

impl Clone for Board {
    /// The derived one would copy a square at a time.
    #[inline]
    fn clone(&self) -> Self {
        Self { squares: SmallVec::from_slice(&self.squares), ..*self }
    }
}

/// Reads `RxC`, however it is spaced or typeset. `None` if the text is not of that form.
pub(crate) fn dimensions(text: &str) -> Option<Result<(usize, usize)>> {
    let (rows, columns) = text.split_once(['x', 'X', '×'])?;
    let side = |side: &str| {
        let digits = !side.is_empty() && side.bytes().all(|byte| byte.is_ascii_digit());
        digits.then(|| side.parse().unwrap_or(usize::MAX))
    };
    Some(check_size(side(rows.trim())?, side(columns.trim())?, text))
}

/// Reads `checker:RxC`. `None` if the text is not of that form.
pub(crate) fn checker(text: &str) -> Option<Result<Board>> {
    let is_named = |name: &str| ["checker", "chequer"].contains(&&*name.trim().to_lowercase());
    let (_, size) = text.split_once(':').filter(|(name, _)| is_named(name))?;
    let size = dimensions(size.trim())
        .unwrap_or_else(|| fail!(Input, "{} needs a size, as in checker:4x4", quote(text)));
    Some(size.map(|(rows, columns)| {
        let mut board = Board::filled(rows, columns, LEFT);
        board
            .places()
            .for_each(|(at, row, column)| board.squares[at] = [LEFT, RIGHT][(row + column) % 2]);
        board
    }))
}

/// A size alone is a board with no pieces, where its author may have meant the start of a game.
pub(crate) fn doubt_empty(text: &str) -> Option<String> {
    let (rows, columns) = dimensions(Wrap::split(text).1)?.ok()?;
    Some(format!(
        "{rows}x{columns} is read as an empty board, where nobody can move; \
         checker:{rows}x{columns} is full of pieces, and rows such as x..|..o place them"
    ))
}

/// Spells out each `(xxo)^5`, innermost first.
pub(crate) fn repeated(text: &str) -> Result<String> {
    let mut spelt = String::new();
    let mut pieces = text.split(')');
    spelt.extend(pieces.next());
    for piece in pieces {
        let power = piece.strip_prefix('^').unwrap_or("");
        let rest = power.trim_start_matches(|c: char| c.is_ascii_digit());
        let (Some(open), Ok(times)) =
            (spelt.rfind('('), power[..power.len() - rest.len()].parse::<u64>())
        else {
            fail!(Input, "{} has a bracket that is not a repeat, such as (xxo)^5", quote(text));
        };
        let group = spelt.split_off(open).split_off(1);
        if (group.len() as u64).saturating_mul(times).saturating_add(open as u64)
            > 2 * MAX_SQUARES as u64
        {
            fail!(Limit, "{} passes the limit of {MAX_SQUARES} squares", quote(text));
        }
        spelt.extend([&*group.repeat(times as usize), rest]);
    }
    Ok(spelt)
}

fn check_size(rows: usize, columns: usize, text: &str) -> Result<(usize, usize)> {
    match rows.saturating_mul(columns) {
        0 => fail!(Input, "{} has no squares; write # for an empty position", quote(text)),
        1..=MAX_SQUARES => Ok((rows, columns)),
        _ => fail!(Limit, "{} passes the limit of {MAX_SQUARES} squares", quote(text)),
    }
}

impl Board {
    pub(crate) fn filled(rows: usize, columns: usize, square: u8) -> Self {
        debug_assert!(rows * columns <= MAX_SQUARES);
        let squares = match rows * columns {
            // Filling a whole buffer takes two instructions, and part of one a call.
            length @ ..=32 => SmallVec::from_buf_and_len([square; 32], length),
            length => smallvec![square; length],
        };
        Self { rows: rows as u16, columns: columns as u16, squares, wrap: Wrap::Flat }
    }

    /// Makes a board from rows of at most 64 squares, each with its first column in the highest
    /// bit.
    pub(crate) fn from_lines(
        rows: usize,
        columns: usize,
        lines: impl Iterator<Item = u64>,
    ) -> Self {
        let mut board = Self::filled(rows, columns, BLOCKED);
        for (squares, line) in board.squares.chunks_mut(columns).zip(lines) {
            (0..columns).filter(|c| line << c >> 63 == 1).for_each(|c| squares[c] = FREE);
        }
        board
    }

    pub(crate) fn to_bits<B: Bitboard>(&self) -> B {
        let empty = B::empty(self.rows(), self.columns());
        let mut bits = B::Bits::NONE;
        for (row, squares) in self.squares.chunks(self.columns()).enumerate() {
            for (column, &square) in squares.iter().enumerate() {
                bits = bits | if square == FREE { empty.square(row, column) } else { Bits::NONE };
            }
        }
        empty.with(bits)
    }

    pub(crate) fn from_bits(bits: impl Bitboard) -> Self {
        let (rows, columns) = bits.dimensions();
        let mut board = Self::filled(rows, columns, BLOCKED);
        board
            .places()
            .for_each(|(at, row, column)| board.squares[at] = bits.character(row, column));
        board
    }

    /// Reads `RxC` or rows of squares. `read` turns a character into a square, if the game has
    /// such a thing, and `legend` says what it does have.
    pub(crate) fn parse(text: &str, read: impl Fn(u8) -> Option<u8>, legend: &str) -> Result<Self> {
        let text = text.trim();
        if Wrap::split(text).0 != Wrap::Flat {
            fail!(Input, "this game cannot wrap its board, as {} asks", quote(text));
        }
        if text.starts_with(|c: char| c.is_ascii_digit()) || text.is_empty() {
            let Some(size) = dimensions(text) else {
                fail!(
                    Input,
                    "{} is neither a size such as 4x5 nor rows such as ..|.#",
                    quote(text)
                );
            };
            return size.map(|(rows, columns)| Self::filled(rows, columns, FREE));
        }
        let spelt = text.contains(')').then(|| repeated(text)).transpose()?;
        let mut squares = SmallVec::new();
        let (mut rows, mut columns) = (0, 0);
        for row in
            spelt.as_deref().unwrap_or(text).as_bytes().split(|&byte| byte == b'|' || byte == b'\n')
        {
            let row = row.trim_ascii();
            rows += 1;
            for (column, &byte) in row.iter().enumerate() {
                let Some(square) = read(byte) else {
                    let found: String =
                        String::from_utf8_lossy(&row[column..]).chars().take(1).collect();
                    let (found, text, column) = (quote(&found), quote(text), column + 1);
                    fail!(Input, "row {rows}, column {column} of {text} is {found}; {legend}");
                };
                squares.push(square);
            }
            if rows == 1 {
                columns = row.len();
            } else if row.len() != columns {
                fail!(
                    Input,
                    "row {rows} of {} has {} but row 1 has {columns}; write # for a blocked square",
                    quote(text),
                    count(row.len(), "square")
                );
            }
        }
        check_size(rows, columns, text)?;
        Ok(Self { rows: rows as u16, columns: columns as u16, squares, wrap: Wrap::Flat })
    }

    #[inline]
    pub(crate) fn rows(&self) -> usize {
        self.rows.into()
    }

    #[inline]
    pub(crate) fn columns(&self) -> usize {
        self.columns.into()
    }

    /// Each square's index, row and column.
    pub(crate) fn places(&self) -> impl Iterator<Item = (usize, usize, usize)> + use<> {
        let columns = self.columns();
        (0..self.rows()).flat_map(move |row| (0..columns).map(move |c| (row * columns + c, row, c)))
    }

    /// The squares from a place outwards in one direction, as far as the edge. Round a join they
    /// stop before the place itself.
    #[inline]
    pub(crate) fn ray(
        &self,
        (mut row, mut column): (usize, usize),
        (down, across): Step,
    ) -> impl Iterator<Item = (usize, usize, usize)> + use<> {
        let (rows, columns, wrap, start) = (self.rows(), self.columns(), self.wrap, (row, column));
        std::iter::from_fn(move || {
            (row, column) = (row.wrapping_add_signed(down), column.wrapping_add_signed(across));
            if wrap != Wrap::Flat {
                column = column.wrapping_add(columns) % columns;
                row = if wrap == Wrap::Torus { row.wrapping_add(rows) % rows } else { row };
            }
            (row < rows && column < columns && (row, column) != start)
                .then(|| (row * columns + column, row, column))
        })
    }

    /// Passes on each connected set of the squares whose contents are `inside`, cut to its
    /// bounding box and padded with `padding`. The steps are the first four of [`STEPS`], or all.
    #[inline]
    pub(crate) fn parts(
        &self,
        steps: &[Step],
        inside: &[u8],
        padding: u8,
        visit: &mut dyn FnMut(Self),
    ) {
        if self.wrap != Wrap::Flat {
            return self
                .wrapped_parts(steps, inside, padding)
                .into_iter()
                .for_each(|part| visit(part.1));
        }
        if !Tile::fits(self.rows(), self.columns()) {
            return self.parts_by_walking(steps, inside, padding, visit);
        }
        let (tile, mut rest) = (Tile::empty(self.rows(), self.columns()), 0);
        for (row, squares) in self.squares.chunks(self.columns()).enumerate() {
            let is_inside = |square| inside.iter().fold(false, |any, kind| any | (kind == square));
            let line = squares.iter().fold(0, |line, s| line << 1 | u64::from(is_inside(s)));
            rest |= line << (64 - 8 * row - self.columns());
        }
        while rest != 0 {
            let (mut part, mut before) = (rest.first(), 0);
            while part != before {
                let row = part | tile.beside(part, false);
                let column = tile.beside(if steps.len() > 4 { row } else { part }, true);
                (before, part) = (part, (row | column) & rest);
            }
            rest ^= part;
            visit(self.cut_out(part, padding));
        }
    }

    /// The squares that a [`Tile`]'s bits mark, in their bounding box.
    #[inline]
    fn cut_out(&self, bits: u64, padding: u8) -> Self {
        let trimmed = Tile::trimmed(bits);
        let (rows, columns) = trimmed.dimensions();
        let corner = (bits.leading_zeros() - trimmed.bits().leading_zeros()) as usize;
        let mut part = Self::filled(rows, columns, padding);
        let source =
            self.squares[corner / 8 * self.columns() + corner % 8..].chunks(self.columns());
        let lines = trimmed.bits().to_be_bytes();
        for ((to, from), line) in part.squares.chunks_mut(columns).zip(source).zip(lines) {
            for (column, (to, &from)) in to.iter_mut().zip(from).enumerate() {
                *to = if line & (0x80 >> column) == 0 { padding } else { from };
            }
        }
        part
    }

    pub(crate) fn parts_by_walking(
        &self,
        steps: &[Step],
        inside: &[u8],
        padding: u8,
        visit: &mut dyn FnMut(Self),
    ) {
        // A border of absent squares spares every bounds test. 0 is absent or already taken.
        let (columns, stride) = (self.columns(), self.columns() + 1);
        let mut left: SmallVec<[u8; 96]> = smallvec![0; (self.rows() + 2) * stride + 1];
        let left = left.as_mut_slice();
        for (row, squares) in self.squares.chunks(columns).enumerate() {
            for (slot, &square) in left[(row + 1) * stride + 1..].iter_mut().zip(squares) {
                #[expect(clippy::manual_contains, reason = "memchr is slower on three bytes")]
                let is_inside = inside.iter().any(|&kind| kind == square);
                *slot = if is_inside { square } else { 0 };
            }
        }
        let mut found: SmallVec<[(u16, u16, u8); 48]> = SmallVec::new();
        for (_, row, column) in self.places() {
            let mut take = |row: usize, column: usize, found: &mut SmallVec<_>| {
                let square = std::mem::take(&mut left[row * stride + column]);
                if square != 0 {
                    found.push((row as u16, column as u16, square));
                }
            };
            take(row + 1, column + 1, &mut found);
            let (mut next, mut bottom, mut first, mut last) = (0, 0, usize::MAX, 0);
            while let Some(&(r, c, _)) = found.get(next) {
                let (r, c) = (usize::from(r), usize::from(c));
                (bottom, first, last) = (bottom.max(r), first.min(c), last.max(c));
                for &(down, across) in steps {
                    take(r.wrapping_add_signed(down), c.wrapping_add_signed(across), &mut found);
                }
                next += 1;
            }
            if next > 0 {
                let width = last - first + 1;
                let mut part = Self::filled(bottom - row, width, padding);
                let squares = part.squares.as_mut_slice();
                for (r, c, square) in found.drain(..) {
                    squares[(usize::from(r) - row - 1) * width + usize::from(c) - first] = square;
                }
                visit(part);
            }
        }
    }

    /// One of the eight images: bit 0 mirrors the columns, bit 1 the rows, and bit 2 transposes.
    pub(crate) fn image(&self, image: u8) -> Self {
        let (rows, columns) = (self.rows(), self.columns());
        let mut turned = self.clone();
        if image & 4 != 0 {
            (turned.rows, turned.columns) = (self.columns, self.rows);
        }
        let (from, to) = (self.squares.as_slice(), turned.squares.as_mut_slice());
        for row in 0..rows {
            let r = if image & 2 != 0 { rows - 1 - row } else { row };
            for column in 0..columns {
                let c = if image & 1 != 0 { columns - 1 - column } else { column };
                to[if image & 4 != 0 { c * rows + r } else { r * columns + c }] =
                    from[row * columns + column];
            }
        }
        turned
    }

    pub(crate) fn least_image(&self, images: Range<u8>) -> Self {
        match self.wrap {
            Wrap::Flat => images.map(|image| self.image(image)).min(),
            _ => self.least_wrapped(images),
        }
        .expect("some image")
    }

    pub(crate) fn distinct_images(&self, images: u8) -> u32 {
        if self.wrap != Wrap::Flat {
            return self.wrapped_images(0..images).len() as u32;
        }
        let fixed = (0..images).filter(|&image| self.image(image) == *self).count();
        u32::from(images) / fixed as u32
    }

    pub(crate) fn with_wrap(self, wrap: Wrap) -> Self {
        Self { wrap, ..self }
    }

    /// The flat board that these rows and columns make.
    pub(crate) fn cropped(&self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let mut part = Self::filled(rows.len(), columns.len(), BLOCKED);
        for (to, row) in part.squares.chunks_mut(columns.len()).zip(rows) {
            to.copy_from_slice(&self.squares[row * self.columns()..][columns.clone()]);
        }
        part
    }

    /// The board with Left's pieces and Right's exchanged.
    pub(crate) fn recoloured(&self) -> Self {
        let mut board = self.clone();
        for square in &mut board.squares {
            *square ^= if *square == LEFT || *square == RIGHT { LEFT ^ RIGHT } else { 0 };
        }
        board
    }

    pub(crate) fn restricted(&self, keep: &[bool]) -> Self {
        let mut board = self.clone();
        for (square, &keep) in board.squares.iter_mut().zip(keep) {
            *square = if keep { *square } else { BLOCKED };
        }
        board
    }
}

/// Writes rows of ASCII squares, with a bar between rows.
pub(crate) fn write_rows(
    f: &mut fmt::Formatter<'_>,
    squares: &[u8],
    columns: usize,
) -> fmt::Result {
    for (at, row) in squares.chunks(columns).enumerate() {
        f.write_str(if at == 0 { "" } else { "|" })?;
        f.write_str(str::from_utf8(row).map_err(|_| fmt::Error)?)?;
    }
    Ok(())
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.wrap.prefix())?;
        write_rows(f, &self.squares, self.columns())
    }
}
