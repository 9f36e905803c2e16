//! The nimber of an impartial position, without those of all its options.
//!
//! A position is ∗n just when no option is ∗n and it is no smaller nimber (Lemoine and Viennot).
//! In an option that falls apart, only the largest component is asked about in that way. What is
//! known of a component is the set of nimbers that it may still be (Beling and Rogalski).

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use crate::error::{ErrorKind, Result, error};
use crate::eval::Evaluator;
use crate::rules::{Player, Reductions, Rules, RulesExt};
use crate::util::budget::steps;
use crate::util::memo::Memo;
use crate::util::parallel::{self, InProgress};
use crate::util::table::WordTable;
use crate::util::with_stack;

/// Bit n of a set is for ∗n, and the last is for all the larger ones.
const LARGE: u32 = 31;
/// An option is looked up once this many more have been made, by when its memory has come.
const LAG: usize = 2;

/// An option: the nimber of its known components, and the others with the largest last.
struct Choice<P> {
    known: u32,
    parts: SmallVec<[P; 2]>,
    cost: usize,
}

pub(crate) struct NimberSearch<R: Rules> {
    evaluator: Arc<Evaluator<R>>,
    words: WordTable,
    others: Memo<R::Position, u32>,
    busy: InProgress,
    nodes: AtomicU64,
}

#[inline(always)]
fn only(set: u32) -> Option<u32> {
    (set.is_power_of_two() && set != 1 << LARGE).then(|| set.trailing_zeros())
}

impl<R: Rules> NimberSearch<R> {
    pub(crate) fn new(evaluator: Arc<Evaluator<R>>) -> Self {
        let meter = evaluator.arena().meter();
        let (words, others) = (WordTable::evicting(meter), Memo::evicting(meter));
        Self { evaluator, words, others, busy: InProgress::new(), nodes: 0.into() }
    }

    #[inline(always)]
    fn rules(&self) -> &R {
        self.evaluator.rules()
    }

    #[inline(always)]
    fn word(&self, form: &R::Position) -> Option<u128> {
        self.rules().reductions().word(form).filter(|&word| WordTable::takes(word))
    }

    #[inline(always)]
    fn form(&self, part: R::Position) -> Result<R::Position> {
        let (form, _) = self.rules().memo_form(&part)?;
        self.word(&form).inspect(|&word| self.words.prefetch(word));
        Ok(form)
    }

    /// The nimbers that a form may be.
    #[inline(always)]
    fn possible(&self, form: &R::Position) -> u32 {
        let known = match self.word(form) {
            Some(word) => self.words.get(word).map(NonZeroU32::get),
            None => self.others.get(form),
        };
        known.unwrap_or(u32::MAX)
    }

    fn narrow(&self, form: &R::Position, set: u32) -> Result<()> {
        match self.word(form) {
            Some(word) => {
                self.words.narrow(word, NonZeroU32::new(set).expect("it has some nimber"))
            }
            None => {
                self.others.insert(form.clone(), set & self.possible(form));
                Ok(())
            }
        }
    }

    fn stored(&self, form: &R::Position) -> Result<Option<u32>> {
        let value = self.evaluator.stored(form)?;
        Ok(value.and_then(|g| self.evaluator.arena().as_nimber_value(g)).filter(|&n| n < LARGE))
    }

    /// The options that are not known, likeliest to be cheap first, and the nimbers that the form
    /// cannot be. Once it cannot be ∗`most`, the other options are left out.
    fn choices(&self, form: &R::Position, most: u32) -> Result<(Vec<Choice<R::Position>>, u32)> {
        let (rules, budget, size) =
            (self.rules(), &self.evaluator.arena().budget, self.rules().size(form));
        let (mut choices, mut met, mut count) = (Vec::<Choice<_>>::with_capacity(32), 0u32, 0usize);
        let note = |choice: &mut Choice<_>| {
            self.settle(choice);
            if choice.parts.is_empty() && choice.known < LARGE { 1 << choice.known } else { 0 }
        };
        rules.needed_moves(form, Player::Left, &mut |after| {
            if met >> most & 1 == 1 {
                return Ok(());
            }
            if size > 64 {
                budget.step_by(size)?;
            }
            let parts =
                &mut choices.push_mut(Choice { known: 0, parts: SmallVec::new(), cost: 0 }).parts;
            rules.components(&after, &mut |part| self.form(part).map(|form| parts.push(form)))?;
            met |= count.checked_sub(LAG).map_or(0, |at| note(&mut choices[at]));
            count += 1;
            Ok(())
        })?;
        budget.step_by((4 + size / 4) * count)?;
        if met >> most & 1 == 1 {
            return Ok((Vec::new(), met));
        }
        choices[count.saturating_sub(LAG)..].iter_mut().for_each(|choice| met |= note(choice));
        choices.retain(|choice| !choice.parts.is_empty());
        choices.sort_by_key(|choice| choice.cost);
        // A nimber is at most the number of options.
        Ok((choices, met | u32::MAX.unbounded_shl(count as u32 + 1)))
    }

    /// Takes out of an option the components that are known, and those that come twice.
    #[inline(always)]
    fn settle(&self, Choice { known, parts, cost }: &mut Choice<R::Position>) {
        parts.retain(|part| only(self.possible(part)).inspect(|n| *known ^= n).is_none());
        if parts.len() > 1 {
            parts.sort_unstable_by(|a, b| {
                self.rules().size(a).cmp(&self.rules().size(b)).then_with(|| a.cmp(b))
            });
            while let Some(at) = parts.windows(2).position(|pair| pair[0] == pair[1]) {
                parts.drain(at..at + 2);
            }
        }
        *cost = parts.iter().fold(0, |cost, part| {
            cost / 8
                + 8 * self
                    .rules()
                    .reductions()
                    .effort(part)
                    .unwrap_or_else(|| self.rules().size(part))
        });
    }

    /// Whether an option is ∗`n`.
    fn is_worth(&self, choice: &Choice<R::Position>, n: u32, shared: bool) -> Result<bool> {
        let Some((largest, others)) = choice.parts.split_last() else {
            return Ok(choice.known == n);
        };
        let n = others.iter().try_fold(n ^ choice.known, |n, part| {
            self.find(part, LARGE, shared).map(|found| n ^ found)
        })?;
        if n >= LARGE {
            return Err(error!(Overflow, "a nimber is too large for this search"));
        }
        Ok(self.possible(largest) >> n & 1 == 1 && self.find(largest, n, shared)? == n)
    }

    /// A form's nimber, or if that is not `most`, perhaps only some other number.
    fn find(&self, form: &R::Position, most: u32, shared: bool) -> Result<u32> {
        let mut set = self.possible(form);
        if set == u32::MAX
            && let Some(n) = self.stored(form)?
        {
            set = 1 << n;
            self.narrow(form, set)?;
        }
        if let Some(n) = only(set) {
            return Ok(n);
        }
        let (before, began) = (self.nodes.fetch_add(1, Relaxed), steps());
        let (choices, met) = self.choices(form, most)?;
        set &= !met;
        let shared =
            shared && self.rules().size(form) >= self.evaluator.tuning.parallel_nimber_size / 2;
        // One option that is ∗`most` settles it, where each smaller nimber would take one of its own.
        if most < LARGE && set >> most & 1 == 1 && set.trailing_zeros() < most {
            set = if with_stack(|| self.some_is_worth(&choices, most, shared))? {
                set ^ 1 << most
            } else {
                set & (u32::MAX >> (31 - most))
            };
        }
        // The nimber is the least that no option has.
        while only(set).is_none() && (most == LARGE || set >> most & 1 == 1) {
            let n = set.trailing_zeros();
            if n >= LARGE {
                return Err(error!(Overflow, "a nimber is too large for this search"));
            }
            set = if with_stack(|| self.some_is_worth(&choices, n, shared))? {
                set ^ 1 << n
            } else {
                1 << n
            };
        }
        self.narrow(form, set)?;
        match (only(set), steps() - began) {
            (Some(n), cost)
                if self.nodes.load(Relaxed) - before >= self.evaluator.tuning.stored_nodes / 8 =>
            {
                self.evaluator.found(form, self.evaluator.arena().nimber(n)?, cost)?
            }
            (_, cost) => self.evaluator.record_cost(form, cost),
        }
        Ok(only(set).unwrap_or(LARGE))
    }

    fn some_is_worth(&self, choices: &[Choice<R::Position>], n: u32, shared: bool) -> Result<bool> {
        let mut put_off = Vec::new();
        for (at, choice) in choices.iter().enumerate() {
            if shared && at > 0 {
                let name = parallel::hash_of(&(choice.parts.last(), n));
                if self.busy.contains(name) {
                    put_off.push(choice);
                    continue;
                }
                self.busy.mark(name);
            }
            if self.is_worth(choice, n, shared)? {
                return Ok(true);
            }
        }
        put_off
            .into_iter()
            .map(|choice| self.is_worth(choice, n, shared))
            .find(|found| !matches!(found, Ok(false)))
            .unwrap_or(Ok(false))
    }

    /// Runs a search of a position of this size, on every thread if it is large.
    fn run<T: Send>(
        &self,
        size: usize,
        search: impl Fn(bool) -> Result<T> + Sync,
    ) -> Result<Option<T>> {
        match if size >= self.evaluator.tuning.parallel_nimber_size && parallel::has_helpers() {
            parallel::race(&|| search(true))
        } else {
            search(false)
        } {
            Err(cause) if cause.kind() == ErrorKind::Overflow => Ok(None),
            found => found.map(Some),
        }
    }

    /// Whether impartial components add up to ∗`n`. `None` if a nimber past 30 is in the way.
    pub(super) fn add_up_to(&self, parts: &[R::Position], n: u32) -> Result<Option<bool>> {
        let parts = parts.iter().map(|part| self.form(part.clone())).collect::<Result<_>>()?;
        let mut sum = Choice { known: 0, parts, cost: 0 };
        self.settle(&mut sum);
        self.run(sum.parts.last().map_or(0, |part| self.rules().size(part)), |shared| {
            self.is_worth(&sum, n, shared)
        })
    }

    /// A component's nimber. `None` if one past 30 is in the way.
    pub(crate) fn nimber(&self, component: &R::Position) -> Result<Option<u32>> {
        let form = self.form(component.clone())?;
        self.run(self.rules().size(&form), |shared| self.find(&form, LARGE, shared))
    }

    /// How many positions have had their options listed.
    pub(crate) fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }
}
