//! A short play-out of a few values, which can show that Left wins their sum without adding them.
//!
//! Left's stop is at least the mean, and Right's is within the highest temperature of it. Those two
//! facts end most lines within a few moves. Right tries every option and Left only her likeliest,
//! so a win is proved and a failure says nothing. Nobody needs a move in a number.

use smallvec::SmallVec;

use super::context::SearchContext;
use super::known_sum::Estimate;
use crate::error::Result;
use crate::rules::Rules;
use crate::value::Id;

/// The most values that are no numbers, the moves that Left tries at each turn, and her turns.
const GAMES: usize = 8;
const TRIES: usize = 2;
const TURNS: u32 = 300;

/// A value, with its mean rounded down and its temperature up.
#[derive(Clone, Copy)]
struct Component {
    g: Id,
    mean: i32,
    temperature: i32,
}

#[derive(Clone, Copy)]
struct Components {
    /// The values that are no numbers.
    games: [Component; GAMES],
    count: usize,
    /// The mean of the whole sum.
    mean: i32,
}

impl Components {
    #[inline(always)]
    fn games(&self) -> impl Iterator<Item = (usize, Component)> {
        self.games[..self.count].iter().copied().enumerate()
    }

    /// The two highest temperatures.
    #[inline(always)]
    fn temperature(&self) -> (i32, i32) {
        self.games()
            .fold((0, 0), |(a, b), (_, it)| (a.max(it.temperature), b.max(a.min(it.temperature))))
    }
}

/// Candidate moves, each with its rank and the index of the value that it is made in.
type Moves = SmallVec<[(i32, usize, Component); 32]>;

struct ThermalSearch<'a, R: Rules> {
    context: &'a SearchContext<R>,
    /// Whether the sum has an epsilon, so that only stops matter. Left's epsilon counts as a 64th
    /// in the mean, so whoever has it she must pass 0.
    is_strict: bool,
    turns: u32,
}

impl<R: Rules> SearchContext<R> {
    /// Whether Left is shown to win the sum of these values. `epsilon` is hers, or else Right's.
    pub(crate) fn outplays(
        &self,
        values: &[Id],
        epsilon: Option<bool>,
        is_first: bool,
    ) -> Result<bool> {
        let mut play = ThermalSearch { context: self, is_strict: epsilon.is_some(), turns: TURNS };
        let games = [Component { g: Id::ZERO, mean: 0, temperature: 0 }; GAMES];
        let mut sum = Components { games, count: 0, mean: (epsilon == Some(true)).into() };
        for &g in values {
            let Some(component) =
                play.component(g)?.filter(|_| sum.count < GAMES && values.len() < 256)
            else {
                return Ok(false);
            };
            (sum.games[sum.count], sum.count) = (games[0], sum.count + 1);
            sum = play.after(&sum, sum.count - 1, component);
        }
        let wins = if is_first { play.left(&sum) } else { play.right(&sum) }?;
        self.evaluator.arena().budget.step_by(16 * (TURNS - play.turns) as usize).map(|()| wins)
    }
}

impl<R: Rules> ThermalSearch<'_, R> {
    /// `None` if it is too large for this.
    #[inline(always)]
    fn component(&self, g: Id) -> Result<Option<Component>> {
        let Estimate { mean, temperature } = self.context.estimate(g)?;
        let fits = mean.abs().max(temperature) < 1 << 15;
        Ok(fits.then_some(Component { g, mean: mean as i32, temperature: temperature as i32 }))
    }

    #[inline(always)]
    fn after(&self, sum: &Components, at: usize, option: Component) -> Components {
        let mut after = Components { mean: sum.mean + option.mean - sum.games[at].mean, ..*sum };
        after.games[at] = option;
        if option.temperature == 0 && self.context.evaluator.arena().is_number(option.g) {
            after.count -= 1;
            after.games[at] = after.games[after.count];
        }
        after
    }

    /// Whether Left wins moving first.
    fn left(&mut self, sum: &Components) -> Result<bool> {
        let (arena, (top, next)) = (self.context.evaluator.arena(), sum.temperature());
        if sum.mean > 0 || sum.mean + top < 0 || self.turns == 0 {
            return Ok(sum.mean > 0);
        }
        self.turns -= 1;
        let mut moves = Moves::new();
        for (at, own) in sum.games().filter(|(_, own)| sum.mean + own.temperature >= 0) {
            for &option in arena.left_options(own.g)?.iter() {
                let Some(option) = self.component(option)? else { continue };
                let mean = sum.mean + option.mean - own.mean;
                let temperature =
                    option.temperature.max(if own.temperature == top { next } else { top });
                if mean > temperature {
                    return Ok(true);
                }
                moves.extend((mean >= 0).then_some((temperature - 2 * mean, at, option)));
            }
        }
        moves.sort_by_key(|it| it.0);
        for &(_, at, option) in moves.iter().take(TRIES) {
            if self.right(&self.after(sum, at, option))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether Left wins with Right to move.
    fn right(&mut self, sum: &Components) -> Result<bool> {
        if sum.mean > sum.temperature().0 || sum.mean < 0 || sum.count == 0 {
            return Ok(sum.mean > 0 || (sum.mean == 0 && !self.is_strict));
        }
        let mut moves = Moves::new();
        for (at, own) in sum.games() {
            for &option in self.context.evaluator.arena().left_options(-own.g)?.iter() {
                let Some(option) = self.component(-option)? else { return Ok(false) };
                let mean = sum.mean + option.mean - own.mean;
                moves.extend((mean <= 0).then_some((option.temperature + 2 * mean, at, option)));
            }
        }
        moves.sort_by_key(|it| it.0);
        for (_, at, option) in moves {
            if !self.left(&self.after(sum, at, option))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
