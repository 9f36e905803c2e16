//! Who wins a sum, found by search and without the value of the whole.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::bands::{Bands, Estimate};
use super::transpositions::{Signature, Transpositions};
use crate::base::deeper;
use crate::base::error::Result;
use crate::base::parallel;
use crate::rules::{Player, Reserve, Ruleset};
use crate::value::{Arena, Id, Values};

/// Up to this size, computing a component's value costs less than searching through it.
pub(crate) const SOLVER_REACH: u32 = 12;

/// From this size up, one sum is worth the attention of every thread.
const SHARED_SIZE: usize = 40;
/// From this size up, threads tell each other which sums they are inside.
const MARKED_SIZE: usize = 30;

/// Gives a component's value if that is cheap, and otherwise leaves it to the search.
pub(crate) type Lookup<'a, P> = Box<dyn Fn(&P) -> Result<Option<Id>> + Sync + 'a>;

/// Components whose values are unknown, and the value of all the rest.
#[derive(Clone)]
pub(crate) struct Sum<P> {
    parts: SmallVec<[P; 2]>,
    rest: Id,
}

impl<P: Ruleset> Sum<P> {
    pub(crate) fn of_value(rest: Id) -> Self {
        Self { parts: SmallVec::new(), rest }
    }

    /// The same for Left to move in a sum as for Right to move in its negative.
    fn signature(&self, player: Player) -> Signature {
        let right = player == Player::Right;
        let parts = self.parts.iter().map(|part| Signature::of_component(part, right));
        parts.fold(Signature::of_value(self.rest.negated_if(right)), Signature::plus)
    }

    fn size(&self) -> usize {
        self.parts.iter().map(P::size).sum()
    }

    fn reserve(&self, player: Player) -> Option<Reserve> {
        self.parts.iter().try_fold(Reserve::default(), |mut total, part| {
            total += part.reserve(player)?;
            Some(total)
        })
    }
}

/// What shows at a glance, for the player to move.
enum Glance {
    Wins(bool),
    /// Higher is better for that player.
    Open(i64),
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
pub(crate) struct Solver<'a, P> {
    arena: &'a Arena,
    lookup: Lookup<'a, P>,
    table: Transpositions,
    bands: Bands,
    nodes: AtomicU64,
}

impl<'a, P: Ruleset> Solver<'a, P> {
    /// `size` is that of the largest sum to come, and sets the size of the table.
    pub(crate) fn new(values: &'a Values, size: usize, lookup: Lookup<'a, P>) -> Result<Self> {
        let (arena, bands) = (values.arena(), Bands::new(values));
        let wanted = 1u64 << (size / 5 + 15).min(31);
        let bytes = usize::try_from(wanted.min(arena.budget.max_memory() / 4)).unwrap_or(1 << 30);
        Ok(Self {
            arena,
            lookup,
            table: Transpositions::new(bytes, arena.meter())?,
            bands,
            nodes: 0.into(),
        })
    }

    /// The sums that the search has entered, counting those that the table then answered.
    pub(crate) fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    /// Adds a position to a sum.
    #[inline]
    pub(crate) fn include(&self, sum: &mut Sum<P>, position: &P) -> Result<()> {
        let mut rest = Ok(sum.rest);
        position.components(&mut |component| {
            if let Ok(so_far) = rest {
                match (self.lookup)(&component) {
                    Ok(Some(value)) => rest = self.arena.add(so_far, value),
                    Ok(None) => sum.parts.push(component),
                    Err(cause) => rest = Err(cause),
                }
            }
        });
        rest.map(|rest| sum.rest = rest)
    }

    pub(crate) fn sum_of(&self, position: &P) -> Result<Sum<P>> {
        let mut sum = Sum::of_value(Id::ZERO);
        self.include(&mut sum, position).map(|()| sum)
    }

    /// Whether `player` wins moving first. A large sum is spread over the rayon pool.
    pub(crate) fn wins(&self, sum: &Sum<P>, player: Player) -> Result<bool> {
        if let Glance::Wins(wins) = self.glance(sum, player)? {
            self.nodes.fetch_add(1, Relaxed);
            return Ok(wins);
        }
        let shared = parallel::has_helpers() && sum.size() >= SHARED_SIZE;
        let root = Open { promise: 0, signature: sum.signature(player), sum: sum.clone() };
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
        options: &[Sum<P>],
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

    /// A bound for `player`, if every part has one.
    #[inline]
    fn estimate(&self, sum: &Sum<P>, player: Player) -> Result<Option<Estimate>> {
        let mut total = Estimate::default();
        for part in &sum.parts {
            let Some(lines) = part.lines(player) else { return Ok(None) };
            total = total.plus(self.bands.estimate(&lines)?);
        }
        Ok(Some(
            total.plus(Estimate::of(self.arena, sum.rest.negated_if(player == Player::Right))?),
        ))
    }

    #[inline]
    fn glance(&self, sum: &Sum<P>, player: Player) -> Result<Glance> {
        let arena = self.arena;
        // From here on the player to move is Left.
        let rest = sum.rest.negated_if(player == Player::Right);
        if sum.parts.is_empty() {
            return Ok(Glance::Wins(arena.left_wins_first(rest)));
        }
        let mut promise = 0;
        if let Some(own) = self.estimate(sum, player)? {
            if own.wins_first() {
                return Ok(Glance::Wins(true));
            }
            if let Some(other) = self.estimate(sum, player.opponent())? {
                if other.wins_second() {
                    return Ok(Glance::Wins(false));
                }
                // It is the opponent's bound that will have to end the search.
                promise = own.mean - 2 * other.mean;
            }
        }
        let standing = (arena.left_stop(rest).ceil_scaled(4) * 3).clamp(-1 << 40, 1 << 40) as i64;
        let (Some(own), Some(other)) = (sum.reserve(player), sum.reserve(player.opponent())) else {
            // With nothing to count, the smaller position is at least quicker to decide.
            return Ok(Glance::Open(standing + sum.size() as i64));
        };
        // The parts are at most -margin for the opponent, and the rest at most its ceiling.
        let (ceiling, floor) = (arena.ceiling(rest), -arena.ceiling(-rest));
        if ceiling <= other.margin_second().into() {
            return Ok(Glance::Wins(false));
        }
        let wins_in_the_rest = ceiling + i128::from(own.margin_second()) > 0;
        if wins_in_the_rest
            || own.margin_first().is_some_and(|margin| floor + i128::from(margin) >= 0)
        {
            return Ok(Glance::Wins(true));
        }
        Ok(Glance::Open(promise + 2 * (standing + i64::from(own.promise() - other.promise()))))
    }

    /// `None` if another thread has decided a sum on the way here, so that this one is moot.
    fn search(&self, open: &Open<P>, player: Player, walk: &mut Walk) -> Result<Option<bool>> {
        let (before, signature) = (walk.nodes, open.signature);
        walk.nodes += 1;
        if let Some(wins) = self.table.get(signature) {
            return Ok(Some(wins));
        }
        let marked = walk.shared && open.sum.size() >= MARKED_SIZE;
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
        sum: &Sum<P>,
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
    fn undecided(&self, sum: &Sum<P>, player: Player) -> Result<Option<Vec<Open<P>>>> {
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
            option.signature = option.sum.signature(opponent);
            self.table.prefetch(option.signature);
        }
        open.sort_by_key(|option| option.promise);
        Ok(Some(open))
    }

    /// Passes `enough` each option until it returns true.
    fn options(
        &self,
        sum: &Sum<P>,
        player: Player,
        mut enough: impl FnMut(Sum<P>) -> Result<bool>,
    ) -> Result<()> {
        let (mut done, mut can_move) = (false, false);
        for (at, part) in sum.parts.iter().enumerate() {
            let mut others = sum.clone();
            others.parts.remove(at);
            let size = part.size();
            part.sensible_moves(player, &mut |moved| {
                can_move = true;
                if !done {
                    self.arena.budget.step_by(size / 8 + 1)?;
                    let mut after = others.clone();
                    self.include(&mut after, &moved)?;
                    done = enough(after)?;
                }
                Ok(())
            })?;
        }
        // A move in an integer costs 1, and in a game that can be counted some other costs no more.
        let is_integer = || self.arena.as_number(sum.rest).is_some_and(|rest| rest.is_integer());
        if done || (can_move && is_integer() && sum.reserve(player).is_some()) {
            return Ok(());
        }
        let right = player == Player::Right;
        for &option in self.arena.left_options(sum.rest.negated_if(right))?.iter() {
            done =
                done || enough(Sum { parts: sum.parts.clone(), rest: option.negated_if(right) })?;
        }
        Ok(())
    }
}
