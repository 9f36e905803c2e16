//! What all the searches of one ruleset share.

use std::sync::{Arc, OnceLock};

use super::history::MoveHistory;
use super::nimbers::NimberSearch;
use super::solved::SolvedPositions;
use super::transpositions::Transpositions;
use crate::error::Result;
use crate::eval::{Evaluator, ValueCache, sum_of};
use crate::rules::{Bounds, Medium, Reductions, Rules, RulesExt};
use crate::util::budget::steps;
use crate::util::parallel::InProgress;
use crate::util::table::WordTable;
use crate::value::Id;

/// How much of a value is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    Exact,
    /// Only the reduced canonical form, which leaves out infinitesimals.
    Reduced,
}

pub(crate) struct SearchContext<R: Rules> {
    pub(crate) evaluator: Arc<Evaluator<R>>,
    pub(super) bounds: Option<Box<dyn Bounds<R::Position>>>,
    pub(super) nimbers: NimberSearch<R>,
    pub(super) history: MoveHistory,
    solved: OnceLock<SolvedPositions<R::Position>>,
    pub(super) busy: InProgress,
    pub(super) table: Transpositions,
    /// A cache of facts about values. The key of a mean and temperature is the value's id, and the
    /// key of a bound in ups is that id plus 2^32.
    pub(super) estimates: WordTable,
    /// The reduced forms of components whose exact values are not known.
    pub(super) reduced: ValueCache<R::Position>,
}

impl<R: Rules> SearchContext<R> {
    pub(crate) fn new(evaluator: Evaluator<R>) -> Arc<Self> {
        let evaluator = Arc::new(evaluator);
        let arena = evaluator.arena();
        Arc::new(Self {
            bounds: evaluator.rules().bounds(),
            nimbers: NimberSearch::new(evaluator.clone()),
            history: MoveHistory::new(),
            solved: OnceLock::new(),
            busy: InProgress::new(),
            table: Transpositions::new(&arena.budget),
            estimates: WordTable::evicting(arena.meter()),
            reduced: ValueCache::new(arena),
            evaluator,
        })
    }

    /// The value of a position that a bound rests on. A growing catalogue keeps an expensive one.
    pub(super) fn appraise(&self, position: &R::Position) -> Result<Id> {
        let evaluator = &*self.evaluator;
        let sum = sum_of((evaluator.rules(), evaluator.arena()), position, |part| {
            let (before, g) = (steps(), evaluator.part_alone(part)?);
            if steps() - before > evaluator.tuning.stored_steps {
                evaluator.keep(part, g)?;
            }
            Ok(Some(g))
        })?;
        Ok(sum.expect("every component has a value"))
    }

    /// The stored verdicts, as they were when they were first needed.
    pub(super) fn solved(&self) -> Result<&SolvedPositions<R::Position>> {
        match self.solved.get() {
            Some(solved) => Ok(solved),
            None => SolvedPositions::read(&self.evaluator).map(|it| self.solved.get_or_init(|| it)),
        }
    }

    /// Whether a component goes to the search for nimbers. It must be impartial, and no heap: a
    /// heap has few followers and a large nimber, so evaluating them all is quicker.
    pub(super) fn is_for_nimbers(&self, component: &R::Position) -> bool {
        let rules = self.evaluator.rules();
        rules.reductions().is_impartial(component)
            && rules.geometry().is_none_or(|it| it.medium() != Medium::Other)
    }

    /// A component's value, or with less precision one that is near it, if that takes no search.
    #[inline]
    pub(super) fn recall(
        &self,
        component: &R::Position,
        precision: Precision,
    ) -> Result<Option<Id>> {
        if self.is_eager(component) {
            return self.evaluator.part_alone(component).map(Some);
        }
        let rules = self.evaluator.rules();
        let (form, negated) = rules.memo_form(component)?;
        let reduced = || self.reduced.get(rules.reductions().word(&form), &form);
        let known = self
            .evaluator
            .recall(&form)
            .or_else(|| (precision == Precision::Reduced).then(reduced)?);
        Ok(known.map(|g| g.negated_if(negated)))
    }

    /// Whether a component is best evaluated from all its options, or read from a pack.
    #[inline(always)]
    pub(super) fn is_eager(&self, component: &R::Position) -> bool {
        let size = self.evaluator.rules().size(component);
        size <= self.evaluator.tuning.eager_size || self.evaluator.is_in_a_pack(size)
    }
}
