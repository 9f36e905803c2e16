//! Deciding a sum of Domineering regions without search: by bands, and then by counting.

use smallvec::SmallVec;

use super::areas;
use super::bands::{Bands, Source, exact_sizes};
use super::cuts::Cuts;
use super::position::{Fitted, Squares, with_bitboard};
use super::reserve::Reserve;
use crate::error::Result;
use crate::rules::grid::bitboard::Bits;
use crate::rules::{Bounds, KnownSum, OpenMove, Player, Screened, StaticEval, StoredBands, Walls};
use crate::util::vectorized;

/// Sums of more squares get no bound from bands, since their walls could pass ±128.
const MAX_SQUARES: usize = 200;

/// The tables of boards up to this width stay in the processor's cache, and need no prefetching.
const SMALL_WIDTH: u32 = 5;

#[derive(Default)]
pub(crate) struct DominoBounds(pub(crate) Bands);

/// Evaluates `body` with the cuts of a region's lines, compiled for each source of bands.
macro_rules! with_cuts {
    ($bands:expr, $lines:expr, $size:expr, $rest:expr, |$cuts:ident| $body:expr) => {
        match $bands.source($lines.0, $size, $rest)? {
            Source::Table(table) => vectorized(
                #[inline(always)]
                || {
                    let mut $cuts = Cuts::new(table);
                    $cuts.load(&$lines.1);
                    $body
                },
            ),
            Source::Slow(source) => vectorized(
                #[inline(always)]
                || {
                    let mut $cuts = Cuts::new(&source);
                    $cuts.load(&$lines.1);
                    $body
                },
            ),
        }
    };
}

/// A move while it is screened.
struct Placement {
    /// The row and column of its first square.
    at: (usize, usize),
    score: i64,
    is_near: bool,
}

/// The counts of a sum for one player and for her opponent, and the integers that bound the rest.
#[derive(Clone, Copy)]
struct Counts {
    own: Reserve,
    other: Reserve,
    ceiling: [i64; 2],
    floor: i64,
    stop: i64,
}

impl Counts {
    fn new<'a>(
        parts: impl Iterator<Item = &'a Squares>,
        player: Player,
        rest: &dyn KnownSum<Squares>,
    ) -> Option<Self> {
        let (mut own, mut other) = (Reserve::default(), Reserve::default());
        for part in parts {
            own += part.reserve(player)?;
            other += part.reserve(player.opponent())?;
        }
        let (ceiling, floor) = (rest.ceiling(player), -rest.ceiling(player.opponent())[1]);
        Some(Self { own, other, ceiling, floor, stop: rest.stop(player) })
    }

    /// What counting shows for the player to move, with `score` from the bands.
    #[inline(always)]
    fn static_eval(self, score: i64) -> StaticEval {
        let Self { own, other, ceiling: [least, ceiling], floor, stop } = self;
        // The parts are at most -margin for the opponent, and the rest at most its ceiling.
        if ceiling <= other.margin_second().into() {
            return StaticEval::Wins(false);
        }
        let wins_in_the_rest = least + i64::from(own.margin_second()) > 0;
        if wins_in_the_rest
            || own.margin_first().is_some_and(|margin| floor + i64::from(margin) >= 0)
        {
            return StaticEval::Wins(true);
        }
        StaticEval::Open(score + 3 * stop + i64::from(own.score() - other.score()))
    }
}

/// What the bound of the player to move adds to her score.
#[inline(always)]
fn own_score(walls: &Walls) -> i64 {
    i64::from(walls.mean()) / 4
}

/// What her opponent's bound adds. It weighs more, since it is what will have to end the search.
#[inline(always)]
fn other_score(walls: &Walls) -> i64 {
    -i64::from(walls.mean())
}

/// Whether a play-out could win. It cannot overcome a negative mean, unless by the first move.
#[inline(always)]
fn is_near(walls: &Walls, is_first: bool) -> bool {
    walls.mean() >= 0 || (is_first && walls.mean() + walls.temperature() >= 0)
}

fn is_thin(part: &Squares) -> bool {
    let (rows, columns) = part.dimensions();
    rows.min(columns) <= 2
}

fn are_bounded(parts: &[Squares]) -> bool {
    parts.iter().map(Squares::size).sum::<usize>() <= MAX_SQUARES
}

impl DominoBounds {
    /// A bound for `player` on some parts and the rest, if each has one.
    #[inline]
    fn walls<'a>(
        &self,
        parts: impl IntoIterator<Item = &'a Squares>,
        player: Player,
        rest: &dyn KnownSum<Squares>,
    ) -> Result<Option<Walls>> {
        rest.walls(player)?.map_or(Ok(None), |known| self.walls_beside(known, parts, player, rest))
    }

    #[inline]
    fn walls_beside<'a>(
        &self,
        mut total: Walls,
        parts: impl IntoIterator<Item = &'a Squares>,
        player: Player,
        rest: &dyn KnownSum<Squares>,
    ) -> Result<Option<Walls>> {
        for part in parts {
            let Some(lines) = part.lines(player) else { return Ok(None) };
            self.0.charge(lines.0, 4)?;
            total = with_cuts!(self.0, lines, part.size(), rest, |cuts| cuts.scan(total))?;
        }
        Ok(Some(total))
    }

    /// Screens the moves in one part, which is also given as a bitboard.
    #[inline(always)]
    fn screen_part<B: Fitted>(
        &self,
        (parts, at, board): (&[Squares], usize, B),
        player: Player,
        rest: &dyn KnownSum<Squares>,
        open: &mut dyn FnMut(OpenMove<Squares>),
    ) -> Result<Screened> {
        let (others, size) = (|| parts[..at].iter().chain(&parts[at + 1..]), parts[at].size());
        let (vertical, stride) = (player == Player::Left, board.square(1, 0).place() as usize);
        let placement = |first: B::Bits| {
            let (row, column) = (first.place() as usize / stride, first.place() as usize % stride);
            Placement { at: (row, column), score: 0, is_near: false }
        };
        let mut moves =
            SmallVec::<[_; 64]>::from_iter(areas::sensible(board, vertical).each().map(placement));
        if moves.is_empty() {
            return Ok(Screened::NoMoves);
        }
        for side in [player, player.opponent()] {
            let Some((lines, total)) =
                parts[at].lines(side).zip(self.walls(others(), side, rest)?)
            else {
                return Ok(Screened::Unknown);
            };
            self.0.charge(lines.0, 16 * moves.len() as u64)?;
            let is_won = with_cuts!(self.0, lines, size, rest, |cuts| {
                let turned = |(row, column)| {
                    if side == Player::Left { (row, column) } else { (column, row) }
                };
                cuts.scan(total)?;
                cuts.prepare()?;
                for placement in moves.iter().filter(|_| lines.0 > SMALL_WIDTH) {
                    cuts.prefetch(turned(placement.at), side == player);
                }
                for Placement { at, score, is_near: near } in &mut moves {
                    let walls = cuts.after(turned(*at), side == player)?;
                    match side == player {
                        true if walls.margin_second() >= 0 => return Ok(true),
                        true => (*score, *near) = (other_score(&walls), is_near(&walls, false)),
                        false if walls.margin_first() >= 0 => *score = i64::MAX,
                        false => *score += own_score(&walls),
                    }
                }
                Result::Ok(false)
            })?;
            if is_won {
                return Ok(Screened::Won);
            }
        }
        let Some(counts) = Counts::new(others(), player.opponent(), rest) else {
            return Ok(Screened::Unknown);
        };
        for Placement { at: (row, column), score, is_near } in
            moves.into_iter().filter(|it| it.score != i64::MAX)
        {
            let first = board.square(row, column);
            let (after, mut counts) =
                (board.with(board.bits() ^ first ^ board.forth(first, vertical)), counts);
            counts.own += areas::reserve(after, !vertical);
            counts.other += areas::reserve(after, vertical);
            match counts.static_eval(score) {
                StaticEval::Wins(false) => return Ok(Screened::Won),
                StaticEval::Wins(true) => (),
                StaticEval::Open(score) => {
                    open(OpenMove { after: after.position(), score, is_near })
                }
            }
        }
        Ok(Screened::Listed)
    }
}

impl Bounds<Squares> for DominoBounds {
    fn static_eval(
        &self,
        parts: &[Squares],
        player: Player,
        rest: &dyn KnownSum<Squares>,
    ) -> Result<Option<StaticEval>> {
        let mut score = 0;
        if are_bounded(parts)
            && let Some(own) = self.walls(parts, player, rest)?
        {
            if own.margin_first() >= 0 {
                return Ok(Some(StaticEval::Wins(true)));
            }
            if let Some(other) = self.walls(parts, player.opponent(), rest)? {
                if other.margin_second() >= 0 {
                    return Ok(Some(StaticEval::Wins(false)));
                }
                score = own_score(&own) + other_score(&other);
            }
        }
        Ok(Counts::new(parts.iter(), player, rest).map(|counts| counts.static_eval(score)))
    }

    fn screen(
        &self,
        (parts, at): (&[Squares], usize),
        player: Player,
        rest: &dyn KnownSum<Squares>,
        open: &mut dyn FnMut(OpenMove<Squares>),
    ) -> Result<Screened> {
        // On a board of two lines nearly every move splits it, and its option is evaluated anyway.
        if is_thin(&parts[at]) || !are_bounded(parts) {
            return Ok(Screened::Unknown);
        }
        with_bitboard!(&parts[at], board => self.screen_part((parts, at, board), player, rest, open))
            .unwrap_or(Ok(Screened::Unknown))
    }

    /// Playing the bands out gains a little on Thermostrat, but needs their canonical forms.
    fn deep_bound(
        &self,
        parts: &[Squares],
        (player, is_first): (Player, bool),
        rest: &dyn KnownSum<Squares>,
    ) -> Result<bool> {
        // Boards of two lines fall apart too soon for the play-out to repay its cost.
        if parts.iter().all(is_thin) {
            return Ok(false);
        }
        let Some(known) = rest.walls(player)?.filter(|_| are_bounded(parts)) else {
            return Ok(false);
        };
        if !self.walls_beside(known, parts, player, rest)?.is_some_and(|it| is_near(&it, is_first))
        {
            return Ok(false);
        }
        let (mut total, mut bands) = (known, SmallVec::new());
        for part in parts {
            let (Some(lines), sizes) = (part.lines(player), exact_sizes(part.size())) else {
                return Ok(false);
            };
            let is_allowed = |rows: usize, size: u32| {
                // A search that has repaid a table of up to 24 squares repays those values too.
                let most =
                    if rows as u32 * lines.0 <= 24 { sizes[1] } else { sizes[rows.min(4) - 2] };
                size <= most || rest.has_values(size as usize, rows, lines.0 as usize)
            };
            total = total
                + with_cuts!(self.0, lines, part.size(), rest, |cuts| cuts
                    .choose(is_allowed, &mut bands))?;
        }
        Ok(is_near(&total, is_first) && rest.wins_with(&bands, player, is_first)?)
    }

    fn guess(&self, parts: &[Squares], rest: &dyn KnownSum<Squares>) -> Result<Option<i64>> {
        if !are_bounded(parts) {
            return Ok(None);
        }
        let [left, right] = Player::BOTH.map(|player| self.walls(parts, player, rest));
        Ok(left?
            .zip(right?)
            .map(|(left, right)| (i64::from(left.mean()) - i64::from(right.mean())) / 8))
    }

    fn has_cheap_moves(&self, region: &Squares) -> bool {
        with_bitboard!(region, _board => ()).is_some()
    }

    fn add_bands(&self, table: Box<dyn StoredBands>) -> Result<()> {
        self.0.add(table)
    }
}
