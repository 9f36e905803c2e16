//! Whether alternating play from an empty board can leave a position.

use rustc_hash::FxHashSet;

use crate::base::budget::Budget;
use crate::base::deeper;
use crate::base::error::{Result, fail};
use crate::base::rows::{Cell, Sink, row};
use crate::base::words::quote;
use crate::play::label;
use crate::rules::tuning::Medium;
use crate::rules::{Domineering, Layout, Player, Ruleset, options_within};

/// A row of the board is a word, so its shorter side has at most this many squares.
const MAX_WIDTH: usize = 63;

/// A game from an empty board, as who starts and every position in turn.
type Witness<P> = (Player, Vec<P>);

pub(crate) fn reachable<P: Ruleset>(
    budget: &Budget,
    position: &P,
    board: Option<(usize, usize)>,
    sink: &mut dyn Sink,
) -> Result<()> {
    let asked = board.map(|(rows, columns)| format!("{rows}x{columns}"));
    match (position as &dyn std::any::Any).downcast_ref::<Domineering>() {
        Some(position) => report(covered(budget, position, board)?, asked, sink),
        None if !matches!(P::MEDIUM, Medium::Graph) => {
            fail!(Input, "{} does not start from an empty board", P::NAME)
        }
        None if board.is_some() => fail!(Input, "a graph is its own board; leave out --board"),
        None => report(painted(budget, position)?, None, sink),
    }
}

fn report<P: Ruleset>(
    witness: Option<Witness<P>>,
    asked: Option<String>,
    sink: &mut dyn Sink,
) -> Result<()> {
    sink.columns("reachable board first moves after")?;
    let Some((first, game)) = witness else {
        return sink.row(row![false, asked, Cell::Null, Cell::Null, Cell::Null]);
    };
    let name = |pair: &[P]| pair[0].layout().map(|layout| layout.move_name(&pair[1]));
    let moves = game.windows(2).filter_map(name).collect::<Vec<_>>().join(" ");
    let [board, after] = [label(&game[0]), game[game.len() - 1].to_string()].map(Cell::shape);
    sink.row(row![true, board, first.name(), moves, after])
}

/// Plays the moves that `wanted` accepts, in turn, for as long as there is one. In these games
/// the moves towards one position never spoil each other, so their order does not matter.
fn replay<P: Ruleset>(
    budget: &Budget,
    (start, first): (&P, Player),
    wanted: impl Fn(&Layout, &P) -> bool,
) -> Result<Witness<P>> {
    let (mut game, mut player) = (vec![start.clone()], first);
    while let Some(layout) = game[game.len() - 1].layout() {
        budget.check()?;
        let options = options_within(budget, &game[game.len() - 1], player)?;
        let Some(next) = options.into_iter().find(|after| wanted(&layout, after)) else { break };
        game.push(next);
        player = player.opponent();
    }
    Ok((first, game))
}

fn painted<P: Ruleset>(budget: &Budget, position: &P) -> Result<Option<Witness<P>>> {
    let sites = |position: &P| position.layout().map_or(Vec::new(), |layout| layout.sites);
    let (target, text) = (sites(position), position.to_string());
    if target.iter().any(|site| b"lr".contains(site)) {
        fail!(Input, "{} has tints; give the painted vertices that cause them", quote(&text));
    }
    // The colouring is the end of the text, and a graph's own text has no capitals but in graph6.
    let (graph, colouring) = text.split_at(text.rfind('@').unwrap_or(0));
    let bare = match target.iter().any(|site| b"LR".contains(site)) {
        true => [graph, &colouring.replace(['L', 'R'], ".")].concat().parse()?,
        false => position.clone(),
    };
    for first in Player::BOTH {
        let witness = replay(budget, (&bare, first), |layout, after| {
            layout.changed(after).into_iter().all(|site| sites(after)[site] == target[site])
        })?;
        if witness.1.last().map(sites).as_ref() == Some(&target) {
            return Ok(Some(witness));
        }
    }
    Ok(None)
}

/// With no `board`, one of the least area.
fn covered(
    budget: &Budget,
    position: &Domineering,
    board: Option<(usize, usize)>,
) -> Result<Option<Witness<Domineering>>> {
    let layout = position.board().layout();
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
    if !placed((rows + 4, columns + 4), (2, 2)).can_be_walled(budget)? {
        return Ok(None);
    }
    let mut area = rows * columns;
    loop {
        for (r, c) in boards.drain(..) {
            let corners = (0..=r - rows).flat_map(|down| (0..=c - columns).map(move |a| (down, a)));
            for corner in corners {
                if let Some(dominoes) = placed((r, c), corner).dominoes(budget)? {
                    return witness(budget, (r, c), &dominoes).map(Some);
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

fn witness(
    budget: &Budget,
    (rows, columns): (usize, usize),
    dominoes: &[[usize; 2]],
) -> Result<Witness<Domineering>> {
    let vertical = dominoes.iter().filter(|[a, b]| b - a == columns).count();
    let first = if 2 * vertical >= dominoes.len() { Player::Left } else { Player::Right };
    replay(budget, (&format!("{rows}x{columns}").parse()?, first), |layout, after| {
        layout.changed(after).try_into().is_ok_and(|domino| dominoes.contains(&domino))
    })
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
    fn can_be_walled(&self, budget: &Budget) -> Result<bool> {
        let mut partners = vec![None; self.kept.len()];
        for wall in (0..self.kept.len()).filter(|&at| self.is_wall(at)) {
            budget.step_by(self.kept.len())?;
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
                && partners[next].is_none_or(|old| deeper(|| self.augment(old, partners, tried)));
            partners[next] = if found { Some(wall) } else { partners[next] };
            found
        })
    }

    /// Dominoes that leave the kept squares and lone ones, as many each way give or take one.
    fn dominoes(&self, budget: &Budget) -> Result<Option<Vec<[usize; 2]>>> {
        let (rows, columns) = (self.kept.len() / self.columns, self.columns);
        if columns > rows {
            let turned = |at: usize| at % rows * columns + at / rows;
            let kept = (0..self.kept.len()).map(|at| self.kept[turned(at)]).collect();
            let dominoes = Self { columns: rows, kept }.dominoes(budget)?;
            return Ok(dominoes.map(|all| all.into_iter().map(|pair| pair.map(turned)).collect()));
        }
        if columns > MAX_WIDTH {
            fail!(Limit, "a board's shorter side passes the limit of {MAX_WIDTH} squares");
        }
        let (dead, failed, dominoes) = Default::default();
        let mut tiling = Tiling { plan: self, budget, dead, failed, dominoes };
        let found = self.can_be_walled(budget)? && tiling.fill((0, 0, 0), 0)? == Ending::Even;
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
    budget: &'a Budget,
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
        self.budget.step()?;
        let next = |covered: u64, owed: u64| (at + 1, covered >> 1, (owed & !covered) >> 1);
        if kept[at] || covered & 1 == 1 {
            return deeper(|| self.fill(next(covered, owed), lead));
        }
        let across = (at % columns + 1 < *columns).then_some((1, -1));
        let down = (at + columns < kept.len()).then_some((*columns, 1));
        let steps = if lead > 0 { [across, down] } else { [down, across] };
        let mut ending = Ending::Stuck;
        for (step, gain) in steps.into_iter().flatten() {
            if !kept[at + step] && covered >> step & 1 == 0 {
                self.dominoes.push([at, at + step]);
                ending =
                    ending.max(deeper(|| self.fill(next(covered | 1 << step, owed), lead + gain))?);
                if ending == Ending::Even {
                    return Ok(ending);
                }
                self.dominoes.pop();
            }
        }
        if owed & 1 == 0 && !self.plan.is_wall(at) {
            let owed = steps.into_iter().flatten().fold(owed, |owed, (step, _)| owed | 1 << step);
            ending = ending.max(deeper(|| self.fill(next(covered, owed), lead))?);
        }
        match ending {
            Ending::Stuck => self.dead.insert(front),
            _ => self.failed.insert((front, lead)),
        };
        Ok(ending)
    }
}
