//! The regions of one size with their values, for enumeration.

use super::dynamic::{Listing, Valuing};
use crate::error::Result;
use crate::eval::Evaluator;
use crate::rules::{Fit, Regions, Rules, RulesExt};
use crate::store::{Shard, ValuedRegion, text_of};

pub(super) struct TypedListing<'a, R: Rules> {
    evaluator: &'a Evaluator<R>,
    size: usize,
    batches: Vec<Regions<'a, R::Position>>,
}

impl<'a, R: Rules> TypedListing<'a, R> {
    pub(super) fn new(
        evaluator: &'a Evaluator<R>,
        size: usize,
        fit: Option<Fit>,
        shard: Shard,
    ) -> Result<Self> {
        let all = evaluator.arena().budget.watch(|| evaluator.rules().batches(size, fit))?;
        let batches = all.into_iter().skip(shard.index as usize - 1).step_by(shard.count as usize);
        Ok(Self { evaluator, size, batches: batches.collect() })
    }
}

impl<R: Rules> Listing for TypedListing<'_, R> {
    fn batches(&self) -> usize {
        self.batches.len()
    }

    fn run(
        &self,
        batch: usize,
        valuing: Valuing<'_>,
        visit: &mut dyn FnMut(Vec<ValuedRegion>) -> Result<()>,
    ) -> Result<()> {
        let (evaluator, mut page) = (self.evaluator, Vec::new());
        let (rules, budget) = (evaluator.rules(), &evaluator.arena().budget);
        let mut each = |region| {
            let serial = rules.serial(&region);
            let value = match (valuing, serial) {
                (Valuing::Remember, _) => Some(evaluator.component(&region)?),
                (Valuing::Forget, _) => Some(evaluator.component_once(&region)?),
                (Valuing::Stored(tablebase), Some(serial)) => {
                    tablebase.probe_serial(self.size, serial)?
                }
                (Valuing::Stored(_), None) => None,
            };
            let Some(value) = value else { return budget.step() };
            let (shape, orbit) = (text_of(&region), rules.orbit(&region)?);
            page.push(ValuedRegion { shape, serial, orbit, value });
            if page.len() == 512 { visit(std::mem::take(&mut page)) } else { budget.step() }
        };
        budget.watch(|| self.batches[batch](&mut each))?;
        visit(page)
    }
}
