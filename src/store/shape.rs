//! A position's text as the file holds it.

use std::cmp::Ordering;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// What each half byte stands for. The schema's views undo this with `replace`.
const PIECES: [&str; 16] = [
    "###", "##.", "#.#", "#..", ".##", ".#.", "..#", "...", "##|", "#.|", ".#|", "..|", "#|", ".|",
    "|", "",
];

/// A grid of `.` and `#` takes a fifth of its text's bytes; anything else stays text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum PackedShape {
    Grid(SmallVec<[u8; 16]>),
    Text(Box<str>),
}

impl PackedShape {
    pub(crate) fn new(text: &str) -> Self {
        let is_grid = text.bytes().all(|byte| matches!(byte, b'.' | b'#' | b'|'));
        if !is_grid || text.is_empty() || text.ends_with('|') {
            return Self::Text(text.into());
        }
        let mut bytes: SmallVec<[u8; 16]> = SmallVec::new();
        let mut high = None;
        let mut push = |code: u8| match high.take() {
            Some(high) => bytes.push(high << 4 | code),
            None => high = Some(code),
        };
        let bits =
            |squares: &[u8]| squares.iter().fold(0, |bits, &s| bits << 1 | u8::from(s == b'.'));
        for row in text.as_bytes().split(|&byte| byte == b'|') {
            let (triples, rest) = row.as_chunks::<3>();
            triples.iter().for_each(|triple| push(bits(triple)));
            push([14, 12, 8][rest.len()] + bits(rest));
        }
        // Pads an odd count, and is itself dropped from an even one.
        push(15);
        Self::Grid(bytes)
    }

    pub(super) fn field(&self) -> ValueRef<'_> {
        match self {
            Self::Grid(bytes) => ValueRef::Blob(bytes),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
        }
    }

    pub(crate) fn text(&self) -> String {
        match self {
            Self::Text(text) => text.to_string(),
            Self::Grid(bytes) => {
                let mut text = String::with_capacity(bytes.len() * 6);
                let codes = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
                text.extend(codes.map(|code| PIECES[usize::from(code)]));
                text.truncate(text.trim_end_matches('|').len());
                text
            }
        }
    }
}

impl ToSql for PackedShape {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(self.field()))
    }
}

impl FromSql for PackedShape {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        match value {
            ValueRef::Blob(bytes) => Ok(Self::Grid(SmallVec::from_slice(bytes))),
            ValueRef::Text(_) => Ok(Self::Text(value.as_str()?.into())),
            _ => Err(FromSqlError::InvalidType),
        }
    }
}

/// A shape that sorts as its text does.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ByText {
    /// A grid's first 64 characters, two bits each, which settle most comparisons.
    start: [u64; 2],
    packed: PackedShape,
}

impl ByText {
    pub(super) fn new(packed: PackedShape) -> Self {
        /// Each of the [`PIECES`] in two bits a character, and its length in bits.
        const CODES: [(u128, u32); 16] = {
            let (mut codes, mut at) = ([(0, 0); 16], 0);
            while at < 16 {
                let mut piece = PIECES[at].as_bytes();
                while let [first, rest @ ..] = piece {
                    let code = 1 + (*first >= b'.') as u128 + (*first == b'|') as u128;
                    (codes[at], piece) = ((codes[at].0 << 2 | code, codes[at].1 + 2), rest);
                }
                at += 1;
            }
            codes
        };
        let (mut start, mut length) = (0, 0);
        if let PackedShape::Grid(bytes) = &packed {
            for code in bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]) {
                let (bits, more) = CODES[usize::from(code)];
                start |= bits.unbounded_shl(128 - more).unbounded_shr(length);
                length += more;
            }
            // The bar after the last row is no part of the text.
            start &= !u128::MAX.unbounded_shr(length.saturating_sub(2));
        }
        Self { start: [(start >> 64) as u64, start as u64], packed }
    }

    pub(super) fn into_packed(self) -> PackedShape {
        self.packed
    }
}

impl Ord for ByText {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.packed, &other.packed) {
            (PackedShape::Grid(_), PackedShape::Grid(_)) if self.start != other.start => {
                self.start.cmp(&other.start)
            }
            (PackedShape::Text(own), PackedShape::Text(other)) => own.cmp(other),
            (own, other) => own.text().cmp(&other.text()),
        }
    }
}

impl PartialOrd for ByText {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
