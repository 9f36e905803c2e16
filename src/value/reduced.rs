//! The simplest game that differs from another by an infinitesimal.

use super::arena::Arena;
use super::records::Id;
use crate::error::Result;

impl Arena {
    /// The reduced canonical form, by Calistrate's method: heat by a star, and then take the star
    /// off each number.
    pub(crate) fn reduced(&self, g: Id) -> Result<Id> {
        if !self.is_hot(g) {
            return self.number(self.left_stop(g));
        }
        self.reductions.remember(g, || {
            self.budget.step()?;
            let rough =
                self.simplify(&mut self.map_options(g, Id::ZERO, &|option| self.reduced(option))?)?;
            self.unstarred(self.heat_unchecked(rough, None, self.nimber(1)?)?)
        })
    }

    fn unstarred(&self, g: Id) -> Result<Id> {
        if self.is_cold(g) {
            return self.number(self.left_stop(g));
        }
        self.projections.remember(g, || {
            self.budget.step()?;
            self.simplify(&mut self.map_options(g, Id::ZERO, &|option| self.unstarred(option))?)
        })
    }
}
