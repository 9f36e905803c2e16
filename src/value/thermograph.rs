//! Thermographs, means and temperatures.

use std::sync::Arc;

use super::arena::{Arena, Corner, Walls};
use super::dyadic::Dyadic;
use super::records::Id;
use crate::error::Result;

/// A continuous line through corners, level after the last. Its slopes are 0 and one of ±1.
pub(crate) fn height(line: &[Corner], tax: Dyadic) -> Result<Dyadic> {
    let before = line.partition_point(|corner| corner.0 <= tax) - 1;
    let (from, start) = line[before];
    match line.get(before + 1).map(|next| next.1.cmp(&start)) {
        Some(std::cmp::Ordering::Greater) => start.plus(tax.minus(from)?),
        Some(std::cmp::Ordering::Less) => start.minus(tax.minus(from)?),
        _ => Ok(start),
    }
}

/// Extends a line, dropping the last corner if it turns out to be none.
fn extend(line: &mut Vec<Corner>, corner: Corner) {
    if let [.., a, b] = line[..]
        && a.1.cmp(&b.1) == b.1.cmp(&corner.1)
    {
        line.pop();
    }
    line.push(corner);
}

fn taxes_of(a: &[Corner], b: &[Corner]) -> Vec<Dyadic> {
    let mut taxes: Vec<Dyadic> = a.iter().chain(b).map(|corner| corner.0).collect();
    taxes.sort_unstable();
    taxes.dedup();
    taxes
}

/// The upper envelope of two lines with slopes 0 and 1.
fn higher(a: &[Corner], b: &[Corner]) -> Result<Vec<Corner>> {
    let mut line = Vec::with_capacity(a.len() + b.len());
    let mut last: Option<(Dyadic, Dyadic, Dyadic)> = None;
    for tax in taxes_of(a, b) {
        let (x, y) = (height(a, tax)?, height(b, tax)?);
        if let Some((from, x0, y0)) = last
            && ((x0 < y0 && x > y) || (x0 > y0 && x < y))
        {
            // The lower line rises through the upper one, which is level.
            extend(&mut line, (from.plus(x0.minus(y0)?.abs())?, x0.max(y0)));
        }
        extend(&mut line, (tax, x.max(y)));
        last = Some((tax, x, y));
    }
    Ok(line)
}

/// Taxes the best replies of both sides until the two scaffolds meet.
fn walls_from(best: [Vec<Corner>; 2]) -> Result<Walls> {
    let stops = |tax| -> Result<[Dyadic; 2]> {
        Ok([height(&best[0], tax)?.minus(tax)?, height(&best[1], tax)?.minus(tax)?])
    };
    let mut walls = Walls::default();
    let taxes = taxes_of(&best[0], &best[1]);
    for (at, &tax) in taxes.iter().enumerate() {
        let here = stops(tax)?;
        (0..2).for_each(|side| extend(&mut walls[side], (tax, here[side])));
        let gap = here[0].plus(here[1])?;
        if gap == Dyadic::ZERO {
            break;
        }
        let next = taxes.get(at + 1).map(|&next| stops(next)).transpose()?;
        if next.is_some_and(|next| next[0] >= -next[1]) {
            continue;
        }
        let both_close = next.is_none_or(|next| next[0] < here[0] && next[1] < here[1]);
        let temperature = tax.plus(if both_close { gap.half()? } else { gap })?;
        let mast = stops(temperature)?;
        (0..2).for_each(|side| extend(&mut walls[side], (temperature, mast[side])));
        break;
    }
    Ok(walls)
}

impl Arena {
    /// Gives `read` the corners of the Left wall of `g`.
    fn with_wall<T>(&self, g: Id, read: impl FnOnce(&[Corner]) -> T) -> Result<T> {
        if let Some(leaf) = self.as_leaf(g) {
            return Ok(read(&[(Dyadic::ZERO, leaf.number)]));
        }
        let unsigned = g.unsigned();
        let walls = self.walls.remember(unsigned, || {
            self.budget.step()?;
            walls_from([self.best_reply(unsigned)?, self.best_reply(-unsigned)?]).map(Arc::new)
        })?;
        Ok(read(&walls[g.side()]))
    }

    /// The upper envelope of the Right walls of a node's Left options.
    fn best_reply(&self, g: Id) -> Result<Vec<Corner>> {
        let mut best = Vec::new();
        for &option in self.records.lefts(g) {
            let wall = self.right_wall(option)?;
            best = if best.is_empty() { wall } else { higher(&best, &wall)? };
        }
        Ok(best)
    }

    /// The corners of the Left wall, from tax 0 to the foot of the mast.
    pub(crate) fn left_wall(&self, g: Id) -> Result<Vec<Corner>> {
        self.with_wall(g, <[Corner]>::to_vec)
    }

    pub(crate) fn right_wall(&self, g: Id) -> Result<Vec<Corner>> {
        self.with_wall(-g, |wall| wall.iter().map(|&(tax, stop)| (tax, -stop)).collect())
    }

    /// The temperature and the mean.
    pub(crate) fn mast(&self, g: Id) -> Result<Corner> {
        match self.as_number(g) {
            Some(number) => Ok((-number.unit(), number)),
            None => self.with_wall(g, |wall| wall[wall.len() - 1]),
        }
    }

    pub(crate) fn temperature(&self, g: Id) -> Result<Dyadic> {
        Ok(self.mast(g)?.0)
    }

    pub(crate) fn mean(&self, g: Id) -> Result<Dyadic> {
        Ok(self.mast(g)?.1)
    }
}
