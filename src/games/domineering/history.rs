//! Whether alternating play from an empty board can leave a position.

use rustc_hash::FxHashSet;

use super::position::Squares;
use crate::error::{Result, fail};
use crate::rules::grid::board::{BLOCKED, Board, FREE, MAX_SQUARES, Wrap};
use crate::rules::{Layout, Player};
use crate::util::budget::checkpoint;
use crate::util::with_stack;
use crate::util::words::quote;

/// A row of the board is a word, so its shorter side has at most this many squares.
const MAX_WIDTH: usize = 63;

/// A game from an empty board, as who starts and every position in turn.
type History = (Player, Vec<Squares>);

/// Finds play that leaves a position on `board`, or without one on a board of the least area.
pub(super) fn covered(
    position: &Squares,
    board: Option<(usize, usize)>,
) -> Result<Option<History>> {
    if position.wrap() != Wrap::Flat {
        fail!(Input, "play cannot be retraced on a board that wraps");
    }
    let layout = Layout::from(&position.board());
    let width = layout.columns.unwrap_or(1);
    let free = (0..layout.sites.len()).filter(|&site| layout.sites[site] == b'.');
    let free: Vec<(usize, usize)> = free.map(|site| (site / width, site % width)).collect();
    let span = |axis: fn(&(usize, usize)) -> usize| {
        let least = free.iter().map(axis).min().unwrap_or(0);
        (least, free.iter().map(|square| axis(square) - least + 1).max().unwrap_or(1))
    };
    let ((top, rows), (left, columns)) = (span(|square| square.0), span(|square| square.1));
    let placed = |(rows, columns): (usize, usize), (down, across): (usize, usize)| {
        let mut kept = vec![false; rows * columns];
        free.iter().for_each(|&(r, c)| kept[(r - top + down) * columns + c - left + across] = true);
        Plan { columns, kept }
    };
    let mut boards = Vec::from_iter(board);
    if let Some(board) = board.filter(|board| board.0 < rows || board.1 < columns) {
        let (text, (r, c)) = (quote(&position.to_string()), board);
        fail!(Input, "{text} spans {rows}x{columns}, and does not fit the board {r}x{c}");
    }
    // No domino that the position needs reaches further than two squares from it. If those exist,
    // spare room evens out the players' moves, so some board will do.
    if !placed((rows + 4, columns + 4), (2, 2)).can_be_walled()? {
        return Ok(None);
    }
    let mut area = rows * columns;
    loop {
        for (r, c) in boards.drain(..) {
            let corners = (0..=r - rows).flat_map(|down| (0..=c - columns).map(move |a| (down, a)));
            for corner in corners {
                if let Some(dominoes) = placed((r, c), corner).dominoes()? {
                    if r * c > MAX_SQUARES {
                        fail!(Limit, "the board {r}x{c} passes the limit of {MAX_SQUARES} squares");
                    }
                    return played((r, c), dominoes).map(Some);
                }
            }
        }
        if board.is_some() {
            return Ok(None);
        }
        let heights = (rows..=area / columns).filter(|&height| area % height == 0);
        boards.extend(heights.map(|height| (height, area / height)));
        area += 1;
    }
}

/// Plays these dominoes in turn. They never spoil each other, so their order does not matter.
fn played((rows, columns): (usize, usize), mut dominoes: Vec<[usize; 2]>) -> Result<History> {
    dominoes.sort_unstable();
    let (down, across): (Vec<_>, Vec<_>) = dominoes.iter().partition(|[a, b]| b - a == columns);
    let first = if down.len() >= across.len() { Player::Left } else { Player::Right };
    let turns = if first == Player::Left { [down, across] } else { [across, down] };
    let mut board = Board::filled(rows, columns, FREE);
    let mut game = vec![Squares::from_board(board.clone())];
    for turn in 0..dominoes.len() {
        checkpoint(rows * columns)?;
        let domino: &[usize; 2] = turns[turn % 2][turn / 2];
        domino.iter().for_each(|&at| board.squares[at] = BLOCKED);
        game.push(Squares::from_board(board.clone()));
    }
    Ok((first, game))
}

/// A board, and the squares that must stay free on it.
struct Plan {
    columns: usize,
    kept: Vec<bool>,
}

impl Plan {
    fn neighbours(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        let (columns, column) = (self.columns, at % self.columns);
        let across = [(column > 0).then(|| at - 1), (column + 1 < columns).then_some(at + 1)];
        let down = Some(at + columns).filter(|&below| below < self.kept.len());
        across.into_iter().chain([at.checked_sub(columns), down]).flatten()
    }

    /// Whether a square would join the position if it stayed free.
    fn is_wall(&self, at: usize) -> bool {
        !self.kept[at] && self.neighbours(at).any(|next| self.kept[next])
    }

    /// Whether dominoes can cover every wall, by anyone's moves. By the theorem of Mendelsohn and
    /// Dulmage it is enough to match the walls of each colour of the chequerboard apart.
    fn can_be_walled(&self) -> Result<bool> {
        let mut partners = vec![None; self.kept.len()];
        for wall in (0..self.kept.len()).filter(|&at| self.is_wall(at)) {
            checkpoint(self.kept.len())?;
            if !self.augment(wall, &mut partners, &mut vec![false; self.kept.len()]) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn augment(&self, wall: usize, partners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
        self.neighbours(wall).any(|next| {
            let found = !self.kept[next]
                && !std::mem::replace(&mut tried[next], true)
                && partners[next]
                    .is_none_or(|old| with_stack(|| self.augment(old, partners, tried)));
            partners[next] = if found { Some(wall) } else { partners[next] };
            found
        })
    }

    /// Dominoes that leave the kept squares and lone ones, as many each way give or take one.
    fn dominoes(&self) -> Result<Option<Vec<[usize; 2]>>> {
        let (rows, columns) = (self.kept.len() / self.columns, self.columns);
        if columns > rows {
            let turned = |at: usize| at % rows * columns + at / rows;
            let kept = (0..self.kept.len()).map(|at| self.kept[turned(at)]).collect();
            let dominoes = Self { columns: rows, kept }.dominoes()?;
            return Ok(dominoes.map(|all| all.into_iter().map(|pair| pair.map(turned)).collect()));
        }
        if columns > MAX_WIDTH {
            fail!(Limit, "a board's shorter side passes the limit of {MAX_WIDTH} squares");
        }
        let (dead, failed, dominoes) = Default::default();
        let mut tiling = Tiling { plan: self, dead, failed, dominoes };
        let found = self.can_be_walled()? && tiling.fill((0, 0, 0), 0)? == Ending::Even;
        Ok(found.then_some(tiling.dominoes))
    }
}

/// The next square to decide and, from it onwards, the squares already covered and those that
/// must be because they touch a lone one.
type Front = (usize, u64, u64);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    Stuck,
    /// The board may be completed, but not with even numbers of moves.
    Uneven,
    Even,
}

struct Tiling<'a> {
    plan: &'a Plan,
    dead: FxHashSet<Front>,
    failed: FxHashSet<(Front, i32)>,
    dominoes: Vec<[usize; 2]>,
}

impl Tiling<'_> {
    /// `lead` is how many more dominoes are vertical than horizontal so far.
    fn fill(&mut self, front: Front, lead: i32) -> Result<Ending> {
        let (Plan { columns, kept }, (at, covered, owed)) = (self.plan, front);
        if self.dead.contains(&front) {
            return Ok(Ending::Stuck);
        }
        if lead.unsigned_abs() as usize > (kept.len() - at) / 2 + 1
            || self.failed.contains(&(front, lead))
        {
            return Ok(Ending::Uneven);
        }
        if at == kept.len() {
            return Ok(Ending::Even);
        }
        checkpoint(8)?;
        let next = |covered: u64, owed: u64| (at + 1, covered >> 1, (owed & !covered) >> 1);
        if kept[at] || covered & 1 == 1 {
            return with_stack(|| self.fill(next(covered, owed), lead));
        }
        let across = (at % columns + 1 < *columns).then_some((1, -1));
        let down = (at + columns < kept.len()).then_some((*columns, 1));
        let steps = if lead > 0 { [across, down] } else { [down, across] };
        let mut ending = Ending::Stuck;
        for (step, gain) in steps.into_iter().flatten() {
            if !kept[at + step] && covered >> step & 1 == 0 {
                self.dominoes.push([at, at + step]);
                ending = ending
                    .max(with_stack(|| self.fill(next(covered | 1 << step, owed), lead + gain))?);
                if ending == Ending::Even {
                    return Ok(ending);
                }
                self.dominoes.pop();
            }
        }
        if owed & 1 == 0 && !self.plan.is_wall(at) {
            let owed = steps.into_iter().flatten().fold(owed, |owed, (step, _)| owed | 1 << step);
            ending = ending.max(with_stack(|| self.fill(next(covered, owed), lead))?);
        }
        match ending {
            Ending::Stuck => self.dead.insert(front),
            _ => self.failed.insert((front, lead)),
        };
        Ok(ending)
    }
}
