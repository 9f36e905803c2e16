//! Who wins a sum, found by search and without the value of the whole.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::rest::Valued;
use super::transpositions::{Signature, Transpositions};
use crate::error::Result;
use crate::eval::Evaluation;
use crate::platform::{deeper, parallel};
use crate::rules::{Bounds, Glance, Player, Rest, Rules, Shorthand};
use crate::value::{Arena, Id};

/// Up to this size, computing a component's value costs less than searching through it.
pub(crate) const SOLVER_REACH: u32 = 12;

/// From this size up, one sum is worth the attention of every thread.
const SHARED_SIZE: usize = 40;
/// From this size up, threads tell each other which sums they are inside.
const MARKED_SIZE: usize = 30;

/// Gives a component's value if that is cheap, and otherwise leaves it to the search.
pub(crate) type Lookup<'a, P> = Box<dyn Fn(&P) -> Result<Option<Id>> + Send + Sync + 'a>;

/// Components whose values are unknown, and the value of all the rest.
#[derive(Clone)]
pub(crate) struct Sum<P> {
    parts: SmallVec<[P; 2]>,
    rest: Id,
}

impl<P> Sum<P> {
    pub(crate) fn of_value(rest: Id) -> Self {
        Self { parts: SmallVec::new(), rest }
    }
}

/// A sum that has to be searched.
struct Open<P> {
    promise: i64,
    signature: Signature,
    sum: Sum<P>,
}

/// One thread's way through the tree.
struct Walk {
    nodes: u64,
    /// Whether other threads are searching the same sum.
    shared: bool,
    /// The marked sums that it is inside.
    path: Vec<Signature>,
}

/// It can be shared between threads, which then share what it remembers.
pub(crate) struct Solver<'a, R: Rules> {
    evaluation: Arc<Evaluation<R>>,
    lookup: Lookup<'a, R::Position>,
    bounds: Option<Box<dyn Bounds<R::Position>>>,
    table: Transpositions,
    nodes: AtomicU64,
}

impl<'a, R: Rules> Solver<'a, R> {
    /// `size` is that of the largest sum to come, and sets the size of the table.
    pub(crate) fn new(
        evaluation: Arc<Evaluation<R>>,
        size: usize,
        lookup: Lookup<'a, R::Position>,
    ) -> Result<Self> {
        let (arena, bounds) = (evaluation.arena(), evaluation.rules().bounds());
        let wanted = 1u64 << (size / 5 + 15).min(31);
        let bytes = usize::try_from(wanted.min(arena.budget.max_memory() / 4)).unwrap_or(1 << 30);
        let table = Transpositions::new(bytes, arena.meter())?;
        Ok(Self { evaluation, lookup, bounds, table, nodes: 0.into() })
    }

    #[inline(always)]
    fn arena(&self) -> &Arena {
        self.evaluation.arena()
    }

    #[inline(always)]
    fn rules(&self) -> &R {
        self.evaluation.rules()
    }

    /// The same for Left to move in a sum as for Right to move in its negative.
    fn signature(&self, sum: &Sum<R::Position>, player: Player) -> Result<Signature> {
        let right = player == Player::Right;
        sum.parts.iter().try_fold(Signature::of_value(sum.rest.negated_if(right)), |total, part| {
            Ok(total.plus(Signature::of_component(self.rules(), part, right)?))
        })
    }

    fn size(&self, sum: &Sum<R::Position>) -> usize {
        sum.parts.iter().map(|part| self.rules().size(part)).sum()
    }

    /// The sums that the search has entered, counting those that the table then answered.
    pub(crate) fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    /// Adds a position to a sum.
    #[inline]
    pub(crate) fn include(&self, sum: &mut Sum<R::Position>, position: &R::Position) -> Result<()> {
        self.rules().components(position, &mut |component| {
            match (self.lookup)(&component)? {
                Some(value) => sum.rest = self.arena().add(sum.rest, value)?,
                None => sum.parts.push(component),
            }
            Ok(())
        })
    }

    pub(crate) fn sum_of(&self, position: &R::Position) -> Result<Sum<R::Position>> {
        let mut sum = Sum::of_value(Id::ZERO);
        self.include(&mut sum, position).map(|()| sum)
    }

    /// Whether `player` wins moving first. A large sum is spread over the rayon pool.
    pub(crate) fn wins(&self, sum: &Sum<R::Position>, player: Player) -> Result<bool> {
        if let Glance::Wins(wins) = self.glance(sum, player)? {
            self.nodes.fetch_add(1, Relaxed);
            return Ok(wins);
        }
        let shared = parallel::has_helpers() && self.size(sum) >= SHARED_SIZE;
        let root = Open { promise: 0, signature: self.signature(sum, player)?, sum: sum.clone() };
        let walk = || {
            let mut walk = Walk { nodes: 0, shared, path: Vec::new() };
            let verdict = std::iter::repeat_with(|| self.search(&root, player, &mut walk));
            let verdict = verdict.filter_map(Result::transpose).next();
            self.nodes.fetch_add(walk.nodes, Relaxed);
            verdict.expect("the search repeats until there is one")
        };
        if shared { parallel::race(&walk) } else { walk() }
    }

    /// The places in `options` of moves that win for `player`: all, or the first one found.
    pub(crate) fn winning(
        &self,
        options: &[Sum<R::Position>],
        player: Player,
        all: bool,
    ) -> Result<Vec<usize>> {
        let opponent = player.opponent();
        let promise = |(sum, at)| match self.glance(sum, opponent)? {
            Glance::Wins(true) => Ok((i64::MAX, at)),
            Glance::Wins(false) => Ok((i64::MIN, at)),
            Glance::Open(promise) => Ok((promise, at)),
        };
        let mut order = options.iter().zip(0..).map(promise).collect::<Result<Vec<_>>>()?;
        order.sort_unstable();
        let mut winning = Vec::new();
        for (_, at) in order {
            if (all || winning.is_empty()) && !self.wins(&options[at], opponent)? {
                winning.push(at);
            }
        }
        winning.sort_unstable();
        Ok(winning)
    }

    #[inline]
    fn glance(&self, sum: &Sum<R::Position>, player: Player) -> Result<Glance> {
        if sum.parts.is_empty() {
            let rest = sum.rest.negated_if(player == Player::Right);
            return Ok(Glance::Wins(self.arena().left_wins_first(rest)));
        }
        let rest = Valued(&*self.evaluation, sum.rest);
        let bounded = self.bounds.as_ref().map(|bounds| bounds.glance(&sum.parts, player, &rest));
        // With nothing else to go by, the smaller position is at least quicker to decide.
        let guess = || Glance::Open(3 * rest.stop(player) + self.size(sum) as i64);
        Ok(bounded.transpose()?.flatten().unwrap_or_else(guess))
    }

    /// `None` if another thread has decided a sum on the way here, so that this one is moot.
    fn search(
        &self,
        open: &Open<R::Position>,
        player: Player,
        walk: &mut Walk,
    ) -> Result<Option<bool>> {
        let (before, signature) = (walk.nodes, open.signature);
        walk.nodes += 1;
        if let Some(wins) = self.table.get(signature) {
            return Ok(Some(wins));
        }
        let marked = walk.shared && self.size(&open.sum) >= MARKED_SIZE;
        if marked {
            if walk.path.iter().any(|&earlier| self.table.get(earlier).is_some()) {
                return Ok(None);
            }
            self.table.mark(signature);
            walk.path.push(signature);
        }
        let wins = deeper(|| self.some_move_wins(&open.sum, player, walk))?;
        walk.path.pop_if(|_| marked);
        wins.inspect(|&wins| self.table.insert(signature, wins, walk.nodes - before));
        Ok(wins.or_else(|| self.table.get(signature)))
    }

    fn some_move_wins(
        &self,
        sum: &Sum<R::Position>,
        player: Player,
        walk: &mut Walk,
    ) -> Result<Option<bool>> {
        let opponent = player.opponent();
        let Some(options) = self.undecided(sum, player)? else { return Ok(Some(true)) };
        if options.iter().any(|option| self.table.get(option.signature) == Some(false)) {
            return Ok(Some(true));
        }
        // The first move usually wins if any does, so every thread tries it. After that each
        // puts off the moves that another is inside.
        let mut put_off = Vec::new();
        for (at, option) in options.iter().enumerate() {
            if at > 0 && walk.shared && self.table.is_marked(option.signature) {
                put_off.push(option);
            } else if let refuted @ (None | Some(false)) = self.search(option, opponent, walk)? {
                return Ok(refuted.map(|_| true));
            }
        }
        for option in put_off {
            if let refuted @ (None | Some(false)) = self.search(option, opponent, walk)? {
                return Ok(refuted.map(|_| true));
            }
        }
        Ok(Some(false))
    }

    /// The options that are not lost at a glance, best first. `None` if one wins at a glance.
    #[inline]
    fn undecided(
        &self,
        sum: &Sum<R::Position>,
        player: Player,
    ) -> Result<Option<Vec<Open<R::Position>>>> {
        let (opponent, mut open, mut won) = (player.opponent(), Vec::with_capacity(24), false);
        self.options(sum, player, |sum| {
            match self.glance(&sum, opponent)? {
                Glance::Wins(wins) => won |= !wins,
                Glance::Open(promise) => {
                    open.push(Open { promise, signature: Signature::default(), sum })
                }
            }
            Ok(won)
        })?;
        if won {
            return Ok(None);
        }
        for option in &mut open {
            option.signature = self.signature(&option.sum, opponent)?;
            self.table.prefetch(option.signature);
        }
        open.sort_by_key(|option| option.promise);
        Ok(Some(open))
    }

    /// Passes `enough` each option until it returns true.
    fn options(
        &self,
        sum: &Sum<R::Position>,
        player: Player,
        mut enough: impl FnMut(Sum<R::Position>) -> Result<bool>,
    ) -> Result<()> {
        let (mut done, mut can_move) = (false, false);
        for (at, part) in sum.parts.iter().enumerate() {
            let mut others = sum.clone();
            others.parts.remove(at);
            let size = self.rules().size(part);
            self.rules().needed_moves(part, player, &mut |moved| {
                can_move = true;
                if !done {
                    self.arena().budget.step_by(size / 8 + 1)?;
                    let mut after = others.clone();
                    self.include(&mut after, &moved)?;
                    done = enough(after)?;
                }
                Ok(())
            })?;
        }
        // A move in an integer costs 1, and in some games another move costs no more.
        let is_integer = || self.arena().as_number(sum.rest).is_some_and(|rest| rest.is_integer());
        let is_cheap =
            |part| self.bounds.as_ref().is_some_and(|bounds| bounds.has_cheap_moves(part));
        if done || (can_move && is_integer() && sum.parts.iter().all(is_cheap)) {
            return Ok(());
        }
        let right = player == Player::Right;
        for &option in self.arena().left_options(sum.rest.negated_if(right))?.iter() {
            done =
                done || enough(Sum { parts: sum.parts.clone(), rest: option.negated_if(right) })?;
        }
        Ok(())
    }
}
