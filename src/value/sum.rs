//! Disjunctive sums.

use super::arena::{Arena, Options};
use super::dyadic::Dyadic;
use super::records::Id;
use crate::error::Result;
use crate::util::with_stack;

impl Arena {
    #[inline]
    pub(crate) fn add(&self, g: Id, h: Id) -> Result<Id> {
        self.recall_sum(g, h)
            .or_else(|(g, h, negated)| Ok(self.add_anew(g, h)?.negated_if(negated)))
    }

    /// The sum, if it is known or is that of two leaves.
    #[inline]
    pub(crate) fn add_at_once(&self, g: Id, h: Id) -> Result<Option<Id>> {
        match self.recall_sum(g, h) {
            Ok(sum) => Ok(Some(sum)),
            Err(_) => self.as_leaf(g).and(self.as_leaf(h)).map(|_| self.add(g, h)).transpose(),
        }
    }

    /// The sum; or else the pair under which it will be kept, and whether that is negated.
    #[inline(always)]
    fn recall_sum(&self, g: Id, h: Id) -> Result<Id, (Id, Id, bool)> {
        if g == Id::ZERO {
            return Ok(h);
        }
        if h == Id::ZERO {
            return Ok(g);
        }
        if g == -h {
            return Ok(Id::ZERO);
        }
        // G + H, H + G and their negatives share one entry.
        let (g, h) = if g.unsigned() < h.unsigned() { (g, h) } else { (h, g) };
        let negated = if g == -g { h.side() } else { g.side() } == 1;
        let (g, h) = (g.negated_if(negated), h.negated_if(negated));
        self.sums.get(g.pair(h)).map(|sum| sum.negated_if(negated)).ok_or((g, h, negated))
    }

    pub(crate) fn subtract(&self, g: Id, h: Id) -> Result<Id> {
        self.add(g, -h)
    }

    pub(crate) fn translate(&self, g: Id, by: Dyadic) -> Result<Id> {
        self.add(g, self.number(by)?)
    }

    pub(crate) fn total(&self, games: impl IntoIterator<Item = Id>) -> Result<Id> {
        games.into_iter().try_fold(Id::ZERO, |sum, g| self.add(sum, g))
    }

    fn add_anew(&self, g: Id, h: Id) -> Result<Id> {
        let sum = match (self.as_leaf(g), self.as_leaf(h)) {
            (Some(g), Some(h)) => self.leaf(g.plus(h)?)?,
            _ => with_stack(|| {
                // On the way down, since a leaf can stand for a very deep game.
                self.budget.step()?;
                let mut lists = [Options::new(), Options::new()];
                self.moves_in_sum(g, h, &mut lists[0])?;
                self.moves_in_sum(-g, -h, &mut lists[1])?;
                if self.is_number(g) || self.is_number(h) {
                    // Translation by a number keeps a form canonical.
                    let [first, second] = &mut lists;
                    self.node([first, second])
                } else {
                    self.simplify(&mut lists)
                }
            })?,
        };
        self.sums.get_or_insert(g.pair(h), sum)
    }

    fn moves_in_sum(&self, g: Id, h: Id, options: &mut Options) -> Result<()> {
        for (moved, other) in [(g, h), (h, g)] {
            for &option in self.left_moves(moved)?.iter() {
                options.push(self.add(option, other)?);
            }
        }
        Ok(())
    }

    /// `times` copies of `g`.
    pub(crate) fn multiple(&self, g: Id, times: i64) -> Result<Id> {
        let mut sum = Id::ZERO;
        for bit in (0..i64::BITS - times.unsigned_abs().leading_zeros()).rev() {
            sum = self.add(sum, sum)?;
            if times.unsigned_abs() >> bit & 1 == 1 {
                sum = self.add(sum, g)?;
            }
        }
        Ok(sum.negated_if(times < 0))
    }
}
