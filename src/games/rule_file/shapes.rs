//! Every component of a size, for a rule file's game.

use std::collections::BTreeSet;

use super::pattern::{image_of, turned_step};
use super::play::{CompiledRules, GridPosition};
use super::rules::RuleFileGame;
use crate::error::{Result, fail};
use crate::rules::grid::board::{BLOCKED, Board, FREE};
use crate::rules::{Fit, Regions, Rules, RulesExt};
use crate::util::budget::checkpoint;

fn fits(board: &Board, fit: Option<Fit>) -> bool {
    let own = Fit::new(board.rows(), board.columns());
    fit.is_none_or(|fit| own.short <= fit.short && own.long <= fit.long)
}

/// A board with rows and columns added above, before, below and after it.
fn widened(board: &Board, [top, side, bottom, end]: [usize; 4], padding: u8) -> Board {
    let columns = side + board.columns() + end;
    let mut wide = Board::filled(top + board.rows() + bottom, columns, padding);
    for (at, row, column) in board.places() {
        wide.squares[(top + row) * columns + side + column] = board.squares[at];
    }
    wide
}

impl CompiledRules {
    /// The shapes that the rules' steps connect, once for each class of images. Each is a smaller
    /// one with a square added, because a spanning tree has a leaf.
    fn shapes(&self, size: usize, fit: Option<Fit>) -> Result<BTreeSet<Board>> {
        let steps = self
            .matchers
            .steps
            .iter()
            .flat_map(|&(down, across)| [(down, across), (-down, -across)]);
        // An image of a rule may read its squares in another order, and so take other steps.
        let images = || self.keeping.iter().chain(&self.negating_images);
        let steps = BTreeSet::from_iter(
            steps.flat_map(|step| images().map(move |&image| turned_step(step, image))),
        );
        let mut shapes = BTreeSet::from([Board::filled(1, 1, FREE)]);
        for _ in 1..size {
            for shape in std::mem::take(&mut shapes) {
                let places = shape.places().filter(|place| shape.squares[place.0] == FREE);
                let near = places.flat_map(|(_, row, column)| {
                    steps.iter().map(move |step| (row as isize + step.0, column as isize + step.1))
                });
                for (row, column) in BTreeSet::from_iter(near) {
                    checkpoint(8 * shape.squares.len())?;
                    let past = [
                        -row,
                        -column,
                        row + 1 - shape.rows() as isize,
                        column + 1 - shape.columns() as isize,
                    ];
                    let mut grown = widened(&shape, past.map(|past| past.max(0) as usize), BLOCKED);
                    let at = row.max(0) as usize * grown.columns() + column.max(0) as usize;
                    if std::mem::replace(&mut grown.squares[at], FREE) != FREE && fits(&grown, fit)
                    {
                        shapes
                            .extend(images().map(|&image| image_of(&grown, image, BLOCKED)).min());
                    }
                }
            }
        }
        Ok(shapes)
    }

    /// The size at which shapes, fillings and margins come to some billions.
    pub(super) fn max_reach(&self, fit: Option<Fit>) -> usize {
        let steps = &self.matchers.steps;
        let ways = match fit {
            Some(Fit { short: 1, .. }) => steps.iter().filter(|step| step.0 == 0).count(),
            _ => steps.len(),
        };
        let growth = if ways <= 1 { 1 } else { 2 * ways as u64 } * self.read as u64;
        let longest = steps.iter().map(|step| step.0.abs().max(step.1.abs())).max().unwrap_or(1);
        let most = (1u64 << 32) / (self.matchers.margin as u64 + 1).pow(4);
        (most.ilog(growth.max(2)) as usize).min(30 / longest as usize)
    }
}

impl RuleFileGame {
    pub(super) fn listed(
        &self,
        size: usize,
        fit: Option<Fit>,
    ) -> Result<Vec<Regions<'_, GridPosition>>> {
        let compiled = &self.compiled;
        if compiled.walker.joins_at_any_distance() || compiled.matched_side == 0 {
            fail!(
                Input,
                "the regions of {} cannot be listed, since its repeats join too many squares",
                self.name()
            );
        }
        if fit.is_some() && compiled.keeping.iter().any(|&image| image >= 8) {
            fail!(
                Input,
                "a box means nothing in {}, where a region can be turned out of it",
                self.name()
            );
        }
        let shapes = Vec::from_iter(self.compiled.shapes(size, fit)?);
        let batch = |shapes: &[Board]| -> Regions<'_, GridPosition> {
            let shapes = shapes.to_vec();
            Box::new(move |visit| {
                shapes.iter().try_for_each(|shape| {
                    self.fillings(shape, size, fit)?.into_iter().try_for_each(&mut *visit)
                })
            })
        };
        Ok(shapes.chunks(shapes.len() / 512 + 1).map(batch).collect())
    }

    /// The normal forms of the components that have just these squares.
    fn fillings(
        &self,
        shape: &Board,
        size: usize,
        fit: Option<Fit>,
    ) -> Result<BTreeSet<GridPosition>> {
        let (compiled, mut regions) = (&self.compiled, BTreeSet::new());
        let (read, widths) = (compiled.read, compiled.matchers.margin + 1);
        for mut code in 0..read.pow(size as u32) * widths.pow(4) {
            checkpoint(shape.squares.len())?;
            let mut digit = |base: usize| {
                let digit = code % base;
                code /= base;
                digit
            };
            let mut board = shape.clone();
            for square in &mut board.squares {
                *square = if *square == FREE {
                    compiled.contents[digit(read)]
                } else {
                    compiled.padding()
                };
            }
            let board = widened(&board, [widths; 4].map(digit), compiled.padding());
            if board.squares.len() > super::masks::MAX_SQUARES {
                continue;
            }
            for part in self.parts(&compiled.position(board))? {
                if compiled.size(&part) == size && fit.is_none_or(|_| fits(&part.board(), fit)) {
                    self.check_ending(&part)?;
                    regions.insert(self.normalize(&part)?.0);
                }
            }
        }
        Ok(regions)
    }
}
