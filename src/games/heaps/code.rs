//! What one player may do to a heap.

use std::collections::BTreeSet;

use crate::error::{Result, error, fail};
use crate::util::words::quote;

/// The most counters in a set's number, and in a heap of a game that no period can answer.
pub(super) const MAX_HEAP: u32 = 1_000_000;

/// A digit for each number of counters that a move may take. Its four bits allow leaving no heap,
/// one, two and three.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Code {
    /// The digits other than 0 among the first `length`, each after its number of counters.
    digits: Vec<(u32, u8)>,
    length: u32,
    /// The digits that repeat for ever after those.
    cycle: Vec<u8>,
    /// Whether two heaps that a move leaves must differ, as in Grundy's game.
    pub(super) is_unequal: bool,
}

fn numbers(text: &str, example: &str) -> Result<BTreeSet<u32>> {
    let number = |text: &str| {
        let number = text.trim().parse().ok().filter(|take| (1..=MAX_HEAP).contains(take));
        number.ok_or_else(|| {
            error!(
                Input,
                "{} is not a number of counters from 1 to {MAX_HEAP}; write sets as in {example}",
                quote(text)
            )
        })
    };
    text.split(',').map(number).collect()
}

fn listed(set: &BTreeSet<u32>) -> String {
    Vec::from_iter(set.iter().map(u32::to_string)).join(",")
}

impl Code {
    fn new(digits: impl IntoIterator<Item = (u32, u8)>, cycle: Vec<u8>) -> Self {
        let mut digits = Vec::from_iter(digits);
        let length = digits.last().map_or(1, |last| last.0 + 1);
        digits.retain(|digit| digit.1 != 0);
        Self { digits, length, cycle, is_unequal: false }
    }

    pub(super) fn nim() -> Self {
        Self::new([], vec![3])
    }

    pub(super) fn grundy() -> Self {
        Self { is_unequal: true, ..Self::new([(0, 4)], Vec::new()) }
    }

    /// Reads a code such as `0.77` or `0.1(37)`, in a radix of 8 or 16, and gives its plainest text.
    pub(super) fn read(text: &str, radix: u32) -> Result<(Self, String)> {
        let (whole, rest) = text.trim().split_once(['.', '·']).unwrap_or(("?", ""));
        let (first, cycle) =
            rest.strip_suffix(')').and_then(|it| it.split_once('(')).unwrap_or((rest, ""));
        let digits = |text: &str| {
            text.chars().map(|c| Some(c.to_digit(radix)? as u8)).collect::<Option<Vec<_>>>()
        };
        let whole =
            digits(whole).filter(|it| it.len() < 2 && it.iter().all(|digit| digit & 3 == 0));
        let (Some(whole), Some(mut first), Some(mut cycle), ..=64) =
            (whole, digits(first), digits(cycle), rest.len())
        else {
            let (wholes, last) = if radix == 8 { ("0 or 4", '7') } else { ("0, 4, 8 or C", 'F') };
            fail!(
                Input,
                "{} is not {wholes}, a point, and up to 64 digits from 0 to {last}; digits in brackets at the end repeat",
                quote(text)
            );
        };
        let shortest =
            (1..cycle.len()).find(|&length| cycle.chunks(length).all(|it| *it == cycle[..length]));
        cycle.truncate(if cycle.iter().all(|&it| it == 0) {
            0
        } else {
            shortest.unwrap_or(cycle.len())
        });
        while first.pop_if(|last| *last == *cycle.last().unwrap_or(&0)).is_some() {
            let by = cycle.len().min(1);
            cycle.rotate_right(by);
        }
        let text =
            |digits: &[u8]| String::from_iter(digits.iter().map(|digit| format!("{digit:X}")));
        let whole = *whole.first().unwrap_or(&0);
        let name = match (text(&first), text(&cycle)) {
            (first, cycle) if cycle.is_empty() => format!("{whole:X}.{first:0<1}"),
            (first, cycle) => format!("{whole:X}.{first}({cycle})"),
        };
        Ok((Self::new((0..).zip([whole].into_iter().chain(first)), cycle), name))
    }

    /// Reads a set of numbers that may be taken, and gives its plainest text.
    pub(super) fn subtraction(text: &str) -> Result<(Self, String)> {
        let set = numbers(text, "subtraction:1,3/2,3")?;
        Ok((Self::new(set.iter().map(|&take| (take, 3)), Vec::new()), listed(&set)))
    }

    /// Reads a set of numbers that may not be taken, and gives its plainest text.
    pub(super) fn all_but(text: &str) -> Result<(Self, String)> {
        let set = numbers(text, "all-but:1,2")?;
        let digits = (1..=*set.last().unwrap_or(&0))
            .map(|take| (take, if set.contains(&take) { 0 } else { 3 }));
        Ok((Self::new(digits, vec![3]), listed(&set)))
    }

    /// For each move from a heap, the counters that it leaves, and its digit.
    #[inline]
    pub(super) fn rests(&self, heap: u32) -> impl Iterator<Item = (u32, u8)> {
        let takes = self
            .digits
            .iter()
            .copied()
            .chain((self.length..).zip(self.cycle.iter().copied().cycle()));
        takes.map_while(move |(take, digit)| Some((heap.checked_sub(take)?, digit)))
    }

    /// The largest of the smaller heaps into which some counters can be split.
    #[inline]
    pub(super) fn largest_split(&self, rest: u32) -> u32 {
        rest.saturating_sub(self.is_unequal.into()) / 2
    }

    /// Passes on the three heaps, perhaps empty, that each move leaves of one.
    pub(super) fn moves(
        &self,
        heap: u32,
        visit: &mut dyn FnMut([u32; 3]) -> Result<()>,
    ) -> Result<()> {
        for (rest, digit) in self.rests(heap) {
            if digit & (if rest == 0 { 1 } else { 2 }) != 0 {
                visit([rest, 0, 0])?;
            }
            if digit & 4 != 0 {
                (1..=self.largest_split(rest))
                    .try_for_each(|small| visit([rest - small, small, 0]))?;
            }
            for least in 1..=if digit & 8 == 0 { 0 } else { rest / 3 } {
                (least..=(rest - least) / 2)
                    .try_for_each(|middle| visit([rest - least - middle, middle, least]))?;
            }
        }
        Ok(())
    }

    pub(super) fn has_a_move(&self, heap: u32) -> bool {
        self.rests(heap).any(|(rest, digit)| {
            digit & (if rest == 0 { 1 } else { 2 }) != 0
                || (digit & 4 != 0 && self.largest_split(rest) > 0)
                || (digit & 8 != 0 && rest >= 3)
        })
    }

    /// The most heaps that a move leaves, and the most counters that it takes, if a period of such
    /// a game can be proved. A period p from a heap n on holds for ever once it has been seen in all
    /// heaps below that many times (n + p), plus those counters. That is the theorem of Guy and Smith.
    pub(super) fn window(&self) -> Option<(u32, u32)> {
        let heaps = self.digits.iter().map(|digit| digit.1.ilog2()).fold(1, Ord::max);
        (self.cycle.is_empty() && !self.is_unequal).then_some((heaps, self.length - 1))
    }
}
