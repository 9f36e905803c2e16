//! Cooling and its partial inverses.

use super::arena::{Arena, Options};
use super::dyadic::Dyadic;
use super::leaf::Leaf;
use super::records::Id;
use crate::error::{Result, fail};

pub(crate) fn check_tax(tax: Dyadic) -> Result<Dyadic> {
    if tax < Dyadic::ZERO {
        fail!(Input, "the tax {tax} is negative; a tax is 0 or more");
    }
    Ok(tax)
}

impl Arena {
    /// `{f(G^L) + bonus | f(G^R) − bonus}`, for an `f` that commutes with negation.
    pub(super) fn map_options(
        &self,
        g: Id,
        bonus: Id,
        f: &dyn Fn(Id) -> Result<Id>,
    ) -> Result<[Options; 2]> {
        let side = |g| -> Result<Options> {
            self.left_options(g)?.iter().map(|&option| self.add(f(option)?, bonus)).collect()
        };
        Ok([side(g)?, side(-g)?])
    }

    /// Cools a game. At exactly its temperature an infinitesimal stays, and above that only the
    /// mean is left.
    pub(crate) fn cool(&self, g: Id, tax: Dyadic) -> Result<Id> {
        if check_tax(tax)? == Dyadic::ZERO {
            return Ok(g);
        }
        let (temperature, mean) = self.mast(g)?;
        if tax > temperature {
            return self.number(mean);
        }
        self.cooled.remember((g, tax), || {
            self.budget.step()?;
            let cool = |option| self.cool(option, tax);
            self.simplify(&mut self.map_options(g, self.number(-tax)?, &cool)?)
        })
    }

    pub(crate) fn freeze(&self, g: Id) -> Result<Id> {
        self.cool(g, self.temperature(g)?.max(Dyadic::ZERO))
    }

    /// Heating, or with `unit` overheating: then an integer n becomes n·`unit`, and other numbers
    /// are heated like any game.
    pub(crate) fn heat(&self, g: Id, unit: Option<Id>, by: Id) -> Result<Id> {
        if let Some(tax) = self.as_number(by) {
            check_tax(tax)?;
        } else if self.le(by, Id::ZERO)? {
            fail!(Input, "the amount of heat is negative");
        }
        self.heat_unchecked(g, unit, by)
    }

    pub(super) fn heat_unchecked(&self, g: Id, unit: Option<Id>, by: Id) -> Result<Id> {
        match (self.as_number(g), unit) {
            (Some(_), None) => Ok(g),
            (Some(n), Some(unit)) if n.is_integer() => self.multiple(unit, n.numerator()),
            _ => self.heated.remember((g, unit, by), || {
                self.budget.step()?;
                let heat = |option| self.heat_unchecked(option, unit, by);
                self.simplify(&mut self.map_options(g, by, &heat)?)
            }),
        }
    }

    /// Overheating from 1* to 1, which undoes chilling in Go endgames.
    pub(crate) fn warm(&self, g: Id) -> Result<Id> {
        let unit = self.leaf(Leaf::new(Dyadic::ONE, 0, 1)?)?;
        self.heat(g, Some(unit), self.integer(1)?)
    }
}
