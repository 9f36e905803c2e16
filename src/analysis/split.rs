//! Whether the two sides of a boundary are really independent.

use rustc_hash::FxHashSet;

use crate::engine::{Engine, Position};
use crate::error::{Error, Result, error, fail};
use crate::rules::{Layout, Player};
use crate::util::budget::Budget;
use crate::util::parallel;
use crate::util::rows::{Cell, Sink, row};
use crate::util::words::quote;
use crate::value::{Arena, Id};

/// The cheap check gives up, and says so, past this many positions.
const MAX_COUNTED: usize = 2_000_000;

/// What lies on the first side.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Boundary {
    /// The first so many columns.
    AfterColumn(usize),
    /// The first so many rows.
    AfterRow(usize),
    /// Names of squares or vertices.
    Sites(Vec<String>),
}

impl Boundary {
    pub(super) fn mask(&self, layout: &Layout) -> Result<Vec<bool>> {
        let sites = 0..layout.sites.len();
        let columns =
            || layout.columns.ok_or_else(|| error!(Input see "part", "this graph is no grid"));
        let check = |cut: usize, length: usize, noun: &str| match cut {
            1.. if cut < length => Ok(()),
            _ => fail!(Input, "a cut after {noun} {cut} of {length} leaves one side with nothing"),
        };
        match self {
            &Self::AfterColumn(cut) => {
                let columns = columns()?;
                check(cut, columns, "column")
                    .map(|()| sites.map(|site| site % columns < cut).collect())
            }
            &Self::AfterRow(cut) => {
                let columns = columns()?;
                check(cut, sites.len() / columns, "row")
                    .map(|()| sites.map(|site| site / columns < cut).collect())
            }
            Self::Sites(names) => {
                let chosen =
                    names.iter().map(|name| layout.site(name)).collect::<Result<Vec<_>>>()?;
                Ok(sites.map(|site| chosen.contains(&site)).collect())
            }
        }
    }
}

/// A position and its two sides.
pub(super) struct Halves<'a> {
    whole: &'a Position,
    masks: [Vec<bool>; 2],
    sides: [Position; 2],
}

fn restricted(position: &Position, keep: &[bool]) -> Result<Position> {
    position.restricted(keep).ok_or_else(|| no_sites(position))
}

pub(super) fn no_sites(position: &Position) -> Error {
    error!(
        Input,
        "a position of {} has no squares or vertices to put a boundary between",
        position.rules().name()
    )
}

impl<'a> Halves<'a> {
    pub(super) fn new(whole: &'a Position, mask: Vec<bool>) -> Result<Self> {
        let others: Vec<bool> = mask.iter().map(|keep| !keep).collect();
        let sides = [restricted(whole, &mask)?, restricted(whole, &others)?];
        Ok(Self { whole, masks: [mask, others], sides })
    }

    /// The whole's value, and the sum of the sides'.
    pub(super) fn values(&self, engine: &Engine) -> Result<(Id, Id)> {
        let [first, second] = &self.sides;
        let sum = engine.arena().add(engine.id(first)?, engine.id(second)?)?;
        Ok((engine.id(self.whole)?, sum))
    }

    /// A player's moves that are not a move on one side which leaves the other as it was.
    pub(super) fn crossing(&self, budget: &Budget, player: Player) -> Result<Vec<Position>> {
        let mut alone = FxHashSet::default();
        for side in 0..2 {
            for after in self.sides[side].options(budget, player)? {
                budget.step_by(self.masks[0].len())?;
                let mut sides = self.sides.clone();
                sides[side] = restricted(&after, &self.masks[side])?;
                alone.insert(sides);
            }
        }
        let mut crossing = Vec::new();
        for after in self.whole.options(budget, player)? {
            budget.step_by(self.masks[0].len())?;
            if !alone.contains(&[
                restricted(&after, &self.masks[0])?,
                restricted(&after, &self.masks[1])?,
            ]) {
                crossing.push(after);
            }
        }
        Ok(crossing)
    }
}

/// How many positions any sequence of moves reaches, if there are not too many.
fn reachable(arena: &Arena, start: &Position) -> Result<Option<u64>> {
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let mut open = vec![start.clone()];
    while let Some(position) = open.pop() {
        for player in Player::BOTH {
            position.each_move(player, &mut |after| {
                let size = after.size();
                open.extend(seen.insert(after.clone()).then_some(after));
                arena.budget.step_by(size)
            })?;
        }
        if seen.len() > MAX_COUNTED {
            return Ok(None);
        }
    }
    Ok(Some(seen.len() as u64))
}

const VERDICT: &str = "whole sum equal same_outcome error error_left_stop error_right_stop";

fn verdict(arena: &Arena, (whole, sum): (Id, Id)) -> Result<Vec<Cell>> {
    let error = arena.subtract(whole, sum)?;
    let [left, right] = [arena.left_stop(error), arena.right_stop(error)].map(Cell::exact);
    let same_outcome = arena.outcome(whole) == arena.outcome(sum);
    Ok(row![
        arena.listed(&[whole])?,
        arena.listed(&[sum])?,
        whole == sum,
        same_outcome,
        arena.listed(&[error])?,
        left,
        right
    ])
}

/// Checks whether the two sides of a boundary are independent. The error is the whole minus the
/// sum. With `count_only`, no value is computed.
pub fn split(
    engine: &Engine,
    position: &Position,
    boundary: &Boundary,
    count_only: bool,
    sink: &mut dyn Sink,
) -> Result<()> {
    let values = engine.values();
    let arena = values.arena();
    let layout = position.layout().ok_or_else(|| no_sites(position))?;
    let cut = Halves::new(
        position,
        boundary.mask(&layout).map_err(|cause| cause.at(quote(&position.to_string())))?,
    )?;
    let mut crossing = Vec::new();
    for player in Player::BOTH {
        for after in cut.crossing(&arena.budget, player)? {
            arena.budget.step_by(layout.sites.len())?;
            crossing.push(format!("{}:{}", player.name(), position.move_name(&after)));
        }
    }
    let whole = reachable(arena, position)?;
    let product =
        reachable(arena, &cut.sides[0])?.zip(reachable(arena, &cut.sides[1])?).map(|(a, b)| a * b);
    let mut cells = match count_only {
        true => vec![Cell::Null; VERDICT.split(' ').count()],
        false => verdict(arena, cut.values(engine)?)?,
    };
    let agree = whole.zip(product).map(|(whole, product)| whole == product);
    cells.extend(row![crossing.len(), crossing.join(" "), whole, product, agree]);
    sink.header(&format!(
        "{VERDICT} crossing crossing_moves positions positions_product counts_agree"
    ))?;
    sink.row(cells)
}

/// Every column cut of the Domineering boards up to a size.
pub fn cuts(engine: &Engine, rows: usize, columns: usize, sink: &mut dyn Sink) -> Result<()> {
    let values = engine.values();
    let rules = engine.rules("domineering")?;
    sink.header(&format!("board column {VERDICT}"))?;
    for (rows, columns) in
        (1..=rows).flat_map(|rows| (2..=columns).map(move |columns| (rows, columns)))
    {
        let name = format!("{rows}x{columns}");
        let board = rules.parse(&name)?;
        let layout = board.layout().ok_or_else(|| no_sites(&board))?;
        for column in 1..columns {
            let cut = Halves::new(&board, Boundary::AfterColumn(column).mask(&layout)?)?;
            sink.row(
                [row![Cell::shape(&name), column], verdict(values.arena(), cut.values(engine)?)?]
                    .concat(),
            )?;
        }
    }
    Ok(())
}

/// Every Kōnane row with every place for a gap that leaves a square on each side. The gap belongs
/// to neither side.
pub fn gaps(engine: &Engine, length: usize, sink: &mut dyn Sink) -> Result<()> {
    if !(3..=16).contains(&length) {
        fail!(Limit, "a row of {length} is outside this study's range of 3 to 16");
    }
    let (arena, rules) = (engine.arena(), engine.rules("konane")?);
    let backend = engine.backend(&rules)?;
    let value = |row: &str| backend.compute(&rules.parse(row)?);
    sink.header("gap rows agree share same_outcome")?;
    for gap in 1..length - 1 {
        let squares = length - gap;
        let counts = parallel::totals(3usize.pow(squares as u32), &|code| {
            let stones: String =
                (0..squares as u32).map(|at| ['.', 'x', 'o'][code / 3usize.pow(at) % 3]).collect();
            (1..squares).try_fold([0; 3], |[rows, agree, same], at| {
                arena.budget.step()?;
                let (left, right) = stones.split_at(at);
                let whole = value(&[left, &".".repeat(gap), right].concat())?;
                let sum = arena.add(value(left)?, value(right)?)?;
                Ok([
                    rows + 1,
                    agree + u64::from(whole == sum),
                    same + u64::from(arena.outcome(whole) == arena.outcome(sum)),
                ])
            })
        });
        let [rows, agree, same] = counts?;
        sink.row(row![gap, rows, agree, Cell::share(agree, rows), same])?;
    }
    Ok(())
}
