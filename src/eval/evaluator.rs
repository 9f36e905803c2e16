//! The recursion from a position's moves to its canonical form.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::memo::{Known, hash};
use crate::base::deeper;
use crate::base::error::{ErrorKind, Result, fail};
use crate::base::parallel::{self, Busy};
use crate::rules::{Player, Ruleset};
use crate::value::{Arena, Id, Options, Value, Values};

/// From this size up, one component is worth the attention of every thread.
const SHARED_SIZE: usize = 12;

/// Lookups wait in a queue of this length while their memory is fetched.
const QUEUE: usize = 24;

/// Computes the values of one ruleset's positions, and remembers every component that it meets.
///
/// It can be shared between threads, and spreads a large position over the current rayon pool.
///
/// ```
/// use gamecat::{Domineering, Evaluator, Values};
///
/// let values = Values::new();
/// let board: Domineering = "2x3".parse()?;
/// let g = Evaluator::new(&values).value(&board)?;
/// assert_eq!(values.text(g)?, "{2|-1/2}");
/// # Ok::<(), gamecat::Error>(())
/// ```
pub struct Evaluator<P> {
    values: Values,
    known: Known<P>,
    busy: Busy,
    /// How many more components may be computed, if that is limited.
    allowance: Option<AtomicUsize>,
}

/// The sum of a position's components, if `value` gives one for each.
#[inline(always)]
pub(crate) fn sum_of<P: Ruleset>(
    arena: &Arena,
    position: &P,
    mut value: impl FnMut(&P) -> Result<Option<Id>>,
) -> Result<Option<Id>> {
    let mut sum = Ok(Some(Id::ZERO));
    position.components(&mut |component| {
        if let Ok(Some(so_far)) = sum {
            sum = value(&component).and_then(|g| g.map(|g| arena.add(so_far, g)).transpose());
        }
    });
    sum
}

/// A component of an option, waiting for its value.
struct Part<P> {
    form: P,
    negated: bool,
    /// Its option's place in the list of options.
    option: u32,
}

impl<P: Ruleset> Evaluator<P> {
    /// An evaluator that makes its values in `values` and keeps to their limits.
    pub fn new(values: &Values) -> Self {
        Self {
            values: values.clone(),
            known: Known::new(values.arena()),
            busy: Busy::new(),
            allowance: None,
        }
    }

    /// The value of a component, if it takes no more than `allowance` others to find.
    pub(crate) fn attempt(values: &Values, component: &P, allowance: usize) -> Result<Option<Id>> {
        let evaluator = Self { allowance: Some(allowance.into()), ..Self::new(values) };
        match evaluator.component_once(component) {
            Err(cause) if cause.kind() == ErrorKind::Limit => Ok(None),
            value => value.map(Some),
        }
    }

    /// The canonical form of a position. It fails only if a limit is reached or a number
    /// overflows, and what was learnt until then is kept.
    pub fn value(&self, position: &P) -> Result<Value> {
        self.position(position).map(|id| self.values.wrap(id))
    }

    pub(crate) fn values(&self) -> &Values {
        &self.values
    }

    #[inline(always)]
    pub(crate) fn arena(&self) -> &Arena {
        self.values.arena()
    }

    pub(crate) fn position(&self, position: &P) -> Result<Id> {
        let sum = sum_of(self.arena(), position, |component| self.component(component).map(Some))?;
        Ok(sum.expect("every component has a value"))
    }

    /// As [`Self::position`], on this thread alone.
    pub(crate) fn alone(&self, position: &P) -> Result<Id> {
        let sum = sum_of(self.arena(), position, |component| {
            let (form, negated) = component.memo_form();
            Ok(Some(self.recall_or_compute(&form, false)?.negated_if(negated)))
        })?;
        Ok(sum.expect("every component has a value"))
    }

    pub(crate) fn component(&self, component: &P) -> Result<Id> {
        let (form, negated) = component.memo_form();
        let value = match self.known.get(&form) {
            Some(value) => value,
            None if form.size() >= SHARED_SIZE && parallel::has_helpers() => {
                self.compute_together(&form)?
            }
            None => self.compute(&form, false)?,
        };
        Ok(value.negated_if(negated))
    }

    /// The value of a component that no later position will need, so that it is not remembered.
    pub(crate) fn component_once(&self, component: &P) -> Result<Id> {
        self.known.get(component).map_or_else(|| self.reduce_or_play(component, false), Ok)
    }

    /// Takes a component's value on trust.
    pub(crate) fn learn(&self, component: &P, value: Id) -> Result<()> {
        let (form, negated) = component.memo_form();
        self.known.insert(&form, value.negated_if(negated))
    }

    /// Every thread starts at the root. Each puts off the components that another is inside, so
    /// they part ways, and the memo brings their results together.
    pub(super) fn compute_together(&self, form: &P) -> Result<Id> {
        parallel::race(&|| self.compute(form, true))
    }

    #[inline(never)]
    fn compute(&self, form: &P, shared: bool) -> Result<Id> {
        if let Some(allowance) = &self.allowance
            && allowance.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err()
        {
            fail!(Limit, "the position is too large to evaluate in passing");
        }
        let shared = shared && form.size() >= SHARED_SIZE * 2 / 3;
        if shared {
            self.busy.mark(hash(form));
        }
        let value = deeper(|| self.reduce_or_play(form, shared))?;
        self.known.insert(form, value)?;
        Ok(value)
    }

    #[inline(always)]
    fn recall_or_compute(&self, form: &P, shared: bool) -> Result<Id> {
        self.known.get(form).map_or_else(|| self.compute(form, shared), Ok)
    }

    fn reduce_or_play(&self, component: &P, shared: bool) -> Result<Id> {
        if let Some(integer) = component.integer() {
            return self.arena().integer(integer);
        }
        if let Some(value) = self.split_at_a_bridge(component, shared)? {
            return Ok(value);
        }
        let mut lists = [Options::new(), Options::new()];
        for (player, list) in Player::BOTH.into_iter().zip(&mut lists) {
            self.options(component, player, shared, list)?;
        }
        self.arena().simplify(&mut lists)
    }

    fn split_at_a_bridge(&self, component: &P, shared: bool) -> Result<Option<Id>> {
        let value = |(form, negated): &(P, bool)| {
            self.recall_or_compute(form, shared).map(|value| value.negated_if(*negated))
        };
        let form = |part: &P| {
            let form = part.memo_form();
            self.known.prefetch(&form.0);
            form
        };
        let mut found = None;
        component.bridges(&mut |bridge| {
            if component.word().is_none() {
                self.arena().budget.step_by(component.size())?;
            }
            let with = bridge.with.each_ref().map(form);
            // The smaller side is the quicker to look up, and the likelier to do without the square.
            let smaller = usize::from(bridge.with[1].size() < bridge.with[0].size());
            for side in [smaller, 1 - smaller] {
                let alone = bridge.without[side]
                    .as_ref()
                    .map_or(Ok(Id::ZERO), |part| value(&part.memo_form()))?;
                if alone == value(&with[side])? {
                    found = Some(self.arena().add(alone, value(&with[1 - side])?)?);
                    break;
                }
            }
            Ok(found.is_some())
        })?;
        Ok(found)
    }

    /// Fills `list` with the values of a player's options, negated for Right.
    fn options(
        &self,
        component: &P,
        player: Player,
        shared: bool,
        list: &mut Options,
    ) -> Result<()> {
        let arena = self.arena();
        let flip = player == Player::Right;
        let mut queue: SmallVec<[Part<P>; 32]> = SmallVec::new();
        let mut put_off = Vec::new();
        component.sensible_moves(player, &mut |after| {
            let option = list.len() as u32;
            list.push(Id::ZERO);
            after.components(&mut |part| {
                let (form, negated) = if P::COSTLY_FORM { (part, false) } else { part.memo_form() };
                self.known.prefetch(&form);
                queue.push(Part { form, negated: negated ^ flip, option });
            });
            if queue.len() >= QUEUE || (P::COSTLY_FORM && !queue.is_empty()) {
                self.resolve(&mut queue, shared, list, &mut put_off)?;
            }
            Ok(())
        })?;
        self.resolve(&mut queue, shared, list, &mut put_off)?;
        for part in put_off {
            let value = self.recall_or_compute(&part.form, shared)?.negated_if(part.negated);
            let sum = &mut list[part.option as usize];
            *sum = arena.add(*sum, value)?;
        }
        Ok(())
    }

    /// Adds each queued part to its option, unless another thread is still computing it.
    fn resolve(
        &self,
        queue: &mut SmallVec<[Part<P>; 32]>,
        shared: bool,
        list: &mut [Id],
        put_off: &mut Vec<Part<P>>,
    ) -> Result<()> {
        let arena = self.arena();
        for part in queue.iter() {
            let value = match self.known.get(&part.form) {
                Some(value) => value,
                None => match self.resolve_miss(part, shared, put_off)? {
                    Some(value) => value,
                    None => continue,
                },
            };
            let sum = &mut list[part.option as usize];
            *sum = arena.add(*sum, value.negated_if(part.negated))?;
        }
        queue.clear();
        Ok(())
    }

    fn resolve_miss(
        &self,
        part: &Part<P>,
        shared: bool,
        put_off: &mut Vec<Part<P>>,
    ) -> Result<Option<Id>> {
        self.arena().budget.step_by(part.form.size())?;
        let (form, negated) =
            if P::COSTLY_FORM { part.form.memo_form() } else { (part.form.clone(), false) };
        let known = if P::COSTLY_FORM { self.known.get(&form) } else { None };
        if known.is_none() && shared && self.busy.contains(hash(&form)) {
            put_off.push(Part { form, negated: part.negated ^ negated, option: part.option });
            return Ok(None);
        }
        let value = known.map_or_else(|| self.compute(&form, shared), Ok)?.negated_if(negated);
        if P::COSTLY_FORM {
            self.known.insert(&part.form, value)?;
        }
        Ok(Some(value))
    }
}
