//! Games on heaps of counters: Nim, octal games, and subtraction games with a set for each player.

use std::collections::BTreeSet;
use std::fmt;

use smallvec::{SmallVec, smallvec};

use crate::error::{Result, error, fail};
use crate::rules::grid::board::{BLOCKED, FREE, MAX_SQUARES};
use crate::rules::{BUILT_IN, Geometry, Layout, Medium, Player, Reductions, Rules, encode_by_hash};
use crate::util::words::quote;

const MAX_HEAP: u32 = 1_000_000;
const MAX_HEAPS: usize = 1000;

/// The sizes, of which none is 0.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Heaps(SmallVec<[u32; 4]>);

impl fmt::Display for Heaps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, rest) = self.0.split_first().unwrap_or((&0, &[]));
        write!(f, "{first}")?;
        rest.iter().try_for_each(|heap| write!(f, "+{heap}"))
    }
}

/// How many counters a move takes, and an octal digit: its three bits allow leaving no heap, one
/// and two.
type Takes = Vec<(u32, u8)>;

pub(crate) struct HeapGame {
    name: String,
    summary: &'static str,
    /// Left's and Right's. In Nim a move takes any number.
    takes: Option<[Takes; 2]>,
}

impl HeapGame {
    pub(crate) fn nim() -> Self {
        Self {
            name: "nim".into(),
            summary: "Take any number of counters from one heap",
            takes: None,
        }
    }

    /// The octal game with a code such as `0.77`.
    pub(crate) fn octal(code: &str) -> Result<Self> {
        let (whole, digits) = code.trim().split_once(['.', '·']).unwrap_or(("?", ""));
        let is_octal =
            digits.len() <= 64 && digits.bytes().all(|digit| (b'0'..=b'7').contains(&digit));
        if !["", "0", "4"].contains(&whole) || !is_octal {
            fail!(Input, "{} is not 0 or 4, a point, and up to 64 digits from 0 to 7", quote(code));
        }
        let (whole, digits) = (if whole == "4" { 4 } else { 0 }, digits.trim_end_matches('0'));
        let takes = Takes::from_iter(
            (0..).zip([whole].into_iter().chain(digits.bytes().map(|digit| digit - b'0'))),
        );
        Ok(Self {
            name: format!("octal:{whole}.{}", if digits.is_empty() { "0" } else { digits }),
            summary: "Take counters from a heap, and leave as many heaps as the code allows",
            takes: Some([takes.clone(), takes]),
        })
    }

    /// The subtraction game with Left's set and Right's, such as `1,3/2,3`, or one set for both.
    pub(crate) fn subtraction(sets: &str) -> Result<Self> {
        let set = |text: &str| -> Result<BTreeSet<u32>> {
            let number = |text: &str| {
                let number = text.trim().parse().ok().filter(|take| (1..=MAX_HEAP).contains(take));
                number.ok_or_else(|| error!(Input, "{} is not a number of counters from 1 to {MAX_HEAP}; write sets as in subtraction:1,3/2,3", quote(text)))
            };
            text.split(',').map(number).collect()
        };
        let (left, right) = sets.split_once('/').unwrap_or((sets, sets));
        let sets = [set(left)?, set(right)?];
        let [left, right] =
            sets.each_ref().map(|set| Vec::from_iter(set.iter().map(u32::to_string)).join(","));
        Ok(Self {
            name: format!("subtraction:{left}/{right}"),
            summary: "Take from a heap a number of counters that is in your set",
            takes: Some(sets.map(|set| set.into_iter().map(|take| (take, 3)).collect())),
        })
    }

    /// Passes on the two heaps, perhaps empty, that each move leaves of one.
    fn cuts(
        &self,
        heap: u32,
        player: Player,
        visit: &mut dyn FnMut([u32; 2]) -> Result<()>,
    ) -> Result<()> {
        let Some(takes) = &self.takes else {
            return (0..heap).try_for_each(|rest| visit([rest, 0]));
        };
        for &(take, digit) in
            takes[usize::from(player == Player::Right)].iter().filter(|it| it.0 <= heap)
        {
            let rest = heap - take;
            if digit & (if rest == 0 { 1 } else { 2 }) != 0 {
                visit([rest, 0])?;
            }
            if digit & 4 != 0 {
                (1..=rest / 2).try_for_each(|small| visit([rest - small, small]))?;
            }
        }
        Ok(())
    }

    fn is_live(&self, heap: u32) -> bool {
        let allows = |&(take, digit): &(u32, u8)| match heap.checked_sub(take) {
            None => false,
            Some(0) => digit & 1 != 0,
            Some(1) => digit & 2 != 0,
            Some(_) => digit & 6 != 0,
        };
        self.takes.as_ref().is_none_or(|takes| takes.iter().flatten().any(allows))
    }
}

impl Rules for HeapGame {
    type Position = Heaps;

    fn name(&self) -> &str {
        &self.name
    }

    fn summary(&self) -> &str {
        self.summary
    }

    fn definition(&self) -> Option<&str> {
        Some(BUILT_IN)
    }

    fn example(&self) -> &str {
        "7+3"
    }

    encode_by_hash!();

    fn parse(&self, text: &str) -> Result<Heaps> {
        let heap = |heap: &str| match heap.trim() {
            digits if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) => {
                fail!(Input, "{} is not heaps such as 7 or 7+3", quote(text))
            }
            digits => digits.parse().ok().filter(|&heap| heap <= MAX_HEAP).ok_or_else(|| {
                error!(Limit, "{} passes the limit of {MAX_HEAP} counters in a heap", quote(digits))
            }),
        };
        let mut heaps = text.split('+').map(heap).collect::<Result<SmallVec<_>>>()?;
        if heaps.len() > MAX_HEAPS {
            fail!(Limit, "{} passes the limit of {MAX_HEAPS} heaps", quote(text));
        }
        heaps.retain(|heap| *heap > 0);
        Ok(Heaps(heaps))
    }

    /// Whole numbers, and sums and powers of them, are heaps however large they are.
    fn claims(&self, text: &str) -> bool {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_power = rest.strip_prefix('^').is_some_and(|it| it.starts_with(char::is_numeric));
        rest != text && (rest.is_empty() || is_power || rest.trim_start().starts_with(['+', '-']))
    }

    fn size(&self, heaps: &Heaps) -> usize {
        heaps.0.iter().map(|&heap| heap as usize).sum()
    }

    fn moves(
        &self,
        heaps: &Heaps,
        player: Player,
        visit: &mut impl FnMut(Heaps) -> Result<()>,
    ) -> Result<()> {
        heaps.0.iter().enumerate().try_for_each(|(at, &heap)| {
            self.cuts(heap, player, &mut |rest| {
                let mut after = SmallVec::from_slice(&heaps.0[..at]);
                after.extend(rest.into_iter().filter(|&heap| heap > 0));
                after.extend_from_slice(&heaps.0[at + 1..]);
                visit(Heaps(after))
            })
        })
    }

    /// `7>4+1` takes two counters from a heap of 7 and splits the rest.
    fn move_name(&self, Heaps(before): &Heaps, Heaps(after): &Heaps) -> String {
        let at = before.iter().zip(after).take_while(|(old, new)| old == new).count();
        let rest =
            after.get(at..(at + 1 + after.len()).saturating_sub(before.len())).unwrap_or(&[]);
        format!("{}>{}", before.get(at).unwrap_or(&0), Heaps(rest.into()))
    }

    fn components(&self, heaps: &Heaps, visit: &mut impl FnMut(Heaps) -> Result<()>) -> Result<()> {
        heaps
            .0
            .iter()
            .filter(|&&heap| self.is_live(heap))
            .try_for_each(|&heap| visit(Heaps(smallvec![heap])))
    }

    fn negative(&self, heap: &Heaps) -> Result<Option<Heaps>> {
        Ok(self.is_impartial(heap).then(|| heap.clone()))
    }

    fn regions(&self, size: usize) -> Result<Vec<Heaps>> {
        let heap = u32::try_from(size).ok().filter(|&heap| heap > 0 && self.is_live(heap));
        Ok(Vec::from_iter(heap.map(|heap| Heaps(smallvec![heap]))))
    }

    fn reductions(&self) -> &impl Reductions<Heaps> {
        self
    }

    fn geometry(&self) -> Option<&dyn Geometry<Heaps>> {
        Some(self)
    }
}

impl Reductions<Heaps> for HeapGame {
    fn nimber(&self, heap: &Heaps) -> Option<u32> {
        self.takes.is_none().then(|| heap.0[0])
    }

    fn is_impartial(&self, _: &Heaps) -> bool {
        self.takes.as_ref().is_none_or(|[left, right]| left == right)
    }

    fn word(&self, heap: &Heaps) -> Option<u128> {
        heap.0.first().map(|&heap| heap.into())
    }
}

/// A picture has a row of squares for each heap.
impl Geometry<Heaps> for HeapGame {
    fn medium(&self) -> Medium<'_> {
        Medium::Other
    }

    fn layout(&self, _: &Heaps) -> Option<Layout> {
        None
    }

    fn picture(&self, Heaps(heaps): &Heaps) -> Option<Layout> {
        let width = heaps.iter().copied().max().unwrap_or(1);
        let row = |&heap: &u32| (0..width).map(move |at| if at < heap { FREE } else { BLOCKED });
        let rows = if heaps.is_empty() { &[0][..] } else { heaps };
        (rows.len() * width as usize <= MAX_SQUARES)
            .then(|| Layout::grid(rows.iter().flat_map(row).collect(), width as usize))
    }

    fn sites(&self, heaps: &Heaps) -> Option<Vec<(Vec<usize>, Heaps)>> {
        let width = self.picture(heaps)?.columns?;
        let row = |(at, &heap): (usize, &u32)| {
            (Vec::from_iter((at * width..).take(heap as usize)), Heaps(smallvec![heap]))
        };
        Some(heaps.0.iter().enumerate().map(row).collect())
    }

    fn search_limits(&self) -> (usize, usize) {
        (200, usize::MAX)
    }
}
