//! Atomic weights of all-small games.

use std::cmp::Ordering;

use super::arena::Arena;
use super::dyadic::Dyadic;
use super::leaf::Leaf;
use super::records::Id;
use crate::error::{Result, fail};
use crate::platform::memo::Memo;

impl Arena {
    pub(crate) fn atomic_weight(&self, g: Id) -> Result<Id> {
        let largest = self.largest_nimber(g, &Memo::new(self.meter()))?;
        let remote = self.leaf(Leaf::new(Dyadic::ZERO, 0, (largest | 1).saturating_add(1))?)?;
        self.weigh(g, remote, &Memo::new(self.meter()))
    }

    /// The largest nimber in a leaf of `g`, or an error if `g` is not all-small.
    fn largest_nimber(&self, g: Id, seen: &Memo<Id, u32>) -> Result<u32> {
        match self.as_leaf(g) {
            Some(leaf) if leaf.number == Dyadic::ZERO => Ok(leaf.nimber),
            Some(leaf) => fail!(
                Input,
                "only an all-small game has an atomic weight, and play in this one can reach {leaf}"
            ),
            None => seen.remember(g.unsigned(), || {
                let mut options = self.records.lefts(g).iter().chain(self.records.lefts(-g));
                options
                    .try_fold(0, |most, &option| Ok(most.max(self.largest_nimber(option, seen)?)))
            }),
        }
    }

    fn weigh(&self, g: Id, remote: Id, weights: &Memo<Id, Id>) -> Result<Id> {
        if let Some(leaf) = self.as_leaf(g) {
            return self.integer(leaf.ups.into());
        }
        weights.remember(g, || {
            let weigh = |option| self.weigh(option, remote, weights);
            let lists = self.map_options(g, self.integer(-2)?, &weigh)?;
            let weight = self.simplify(&mut lists.clone())?;
            if !self.as_number(weight).is_some_and(Dyadic::is_integer) {
                return Ok(weight);
            }
            // Several integers may fit between the options; the remote star picks one.
            let least = |lefts: &[Id]| {
                let cut = self.forced_cut(lefts).expect("a node has options");
                self.integer(cut.ceiling() as i64)
            };
            match self.compare(g, remote)? {
                Some(Ordering::Greater) => Ok(-least(&lists[1])?),
                Some(Ordering::Less) => least(&lists[0]),
                _ => Ok(Id::ZERO),
            }
        })
    }
}
