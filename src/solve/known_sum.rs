//! The known part of a sum, in the terms that a game's bounds use.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::context::SearchContext;
use super::sum::Sum;
use crate::error::{Result, error};
use crate::rules::{KnownSum, Player, Rules, Walls};
use crate::value::{Arena, Dyadic, Id, Leaf, height};

fn clamped(number: i128) -> i64 {
    number.clamp(-1 << 40, 1 << 40) as i64
}

/// A mean rounded down and a temperature rounded up, in 64ths.
#[derive(Clone, Copy, Default)]
pub(super) struct Estimate {
    pub(super) mean: i64,
    pub(super) temperature: i64,
}

fn estimate(arena: &Arena, g: Id) -> Result<Estimate> {
    let (temperature, mean) = arena.mast(g)?;
    let temperature = temperature.ceil_scaled(6).clamp(0, 1 << 41) as i64;
    Ok(Estimate { mean: clamped(-(-mean).ceil_scaled(6)), temperature })
}

/// The walls of a value, if its stops lie within ±40.
pub(crate) fn walls(arena: &Arena, g: Id) -> Result<Option<Walls>> {
    let floor = |stop: Dyadic| -(-stop).ceil_scaled(8);
    let is_small = |stop| floor(stop).abs() <= 40 * i128::from(Walls::ONE);
    if !is_small(arena.left_stop(g)) || !is_small(arena.right_stop(g)) {
        return Ok(None);
    }
    let mut walls = Walls::ZERO;
    for (wall, corners, is_left) in [
        (&mut walls.left, arena.left_wall(g)?, true),
        (&mut walls.right, arena.right_wall(g)?, false),
    ] {
        for (sample, eighths) in wall.iter_mut().zip(0..) {
            *sample = floor(height(&corners, Dyadic::new(eighths, 3)?)?) as i16;
        }
        wall[0] &= !1;
        let stop = arena.number(Dyadic::new(wall[0].into(), 8)?)?;
        let is_reached = if is_left { !arena.le(g, stop)? } else { arena.le(stop, g)? };
        wall[0] -= i16::from(!is_reached);
    }
    Ok(Some(walls))
}

impl<R: Rules> SearchContext<R> {
    #[inline(always)]
    fn walls(&self, g: Id) -> Result<Option<&Walls>> {
        let key = 2 << 32 | u64::from(g.bits().get());
        let number = self.estimates.get(key).map_or_else(|| self.walls_anew(g, key), Ok)?;
        Ok((number != NonZeroU32::MAX).then(|| self.walls.get(number.get())))
    }

    #[inline(never)]
    fn walls_anew(&self, g: Id, key: u64) -> Result<NonZeroU32> {
        let found = walls(self.evaluator.arena(), g)?;
        let number = found.map_or(Ok(NonZeroU32::MAX), |walls| self.walls.number(&walls))?;
        self.estimates.get_or_insert(key, || Ok(number))
    }

    #[inline(always)]
    pub(super) fn estimate(&self, g: Id) -> Result<Estimate> {
        if g == Id::ZERO {
            return Ok(Estimate::default());
        }
        let known = self.estimates.get(g.bits().get()).map(NonZeroU32::get);
        let unpack = |packed| {
            Ok(Estimate {
                mean: (packed as i32 >> 16).into(),
                temperature: (packed as u16 >> 1).into(),
            })
        };
        known.map_or_else(|| self.estimate_anew(g), unpack)
    }

    /// The least multiple of ↑ that `g` does not exceed, if that is a small one.
    fn ups(&self, g: Id) -> Result<Option<i64>> {
        const MOST: u32 = 32;
        let (arena, key) = (self.evaluator.arena(), 1 << 32 | u64::from(g.bits().get()));
        let find = || {
            let (mut low, mut high) = (0, 2 * MOST + 1);
            while low < high {
                let middle = (low + high) / 2;
                let ups =
                    arena.leaf(Leaf::new(Dyadic::ZERO, i64::from(middle) - i64::from(MOST), 0)?)?;
                (low, high) = if arena.le(g, ups)? { (low, middle) } else { (middle + 1, high) };
            }
            self.estimates.get_or_insert(key, || Ok(NonZeroU32::MIN.saturating_add(low)))
        };
        let found = self.estimates.get(key).map_or_else(find, Ok)?.get() - 1;
        Ok((found <= 2 * MOST).then(|| i64::from(found) - i64::from(MOST)))
    }

    #[inline(never)]
    fn estimate_anew(&self, g: Id) -> Result<Estimate> {
        let found @ Estimate { mean, temperature } = estimate(self.evaluator.arena(), g)?;
        if mean.abs().max(temperature) < 1 << 15 {
            self.estimates.get_or_insert(g.bits().get(), || {
                Ok(NonZeroU32::MIN | (mean << 16 | temperature << 1) as u32)
            })?;
        }
        Ok(found)
    }
}

pub(crate) struct SumValues<'a, R: Rules>(
    pub(crate) &'a SearchContext<R>,
    pub(crate) &'a Sum<R::Position>,
);

impl<R: Rules> SumValues<'_, R> {
    #[inline(always)]
    fn arena(&self) -> &Arena {
        self.0.evaluator.arena()
    }

    /// The least and the most that her stop can be. It is at most the sum of her stops, and at least
    /// one of hers with the others of his.
    fn stops(&self, player: Player) -> Result<[Dyadic; 2]> {
        let (mut hers, mut his, mut gap) = (Dyadic::ZERO, Dyadic::ZERO, Dyadic::ZERO);
        for g in self.1.values(player) {
            let (left, right) = (self.arena().left_stop(g), self.arena().right_stop(g));
            (hers, his, gap) = (hers.plus(left)?, his.plus(right)?, gap.max(left.minus(right)?));
        }
        Ok([his.plus(gap)?, hers])
    }

    /// Whether `player` wins these values moving first, if that shows without playing them out.
    #[inline]
    pub(super) fn verdict(&self, player: Player) -> Result<Option<bool>> {
        let (arena, mut values) = (self.arena(), self.1.values(player));
        let [first, second] = [(); 2].map(|()| values.next().unwrap_or(Id::ZERO));
        if let (None, None) = (self.1.epsilon, values.next()) {
            return Ok(Some(if second == Id::ZERO {
                arena.left_wins_first(first)
            } else {
                !arena.le(first, -second)?
            }));
        }
        let Some(favoured) = self.1.epsilon else { return self.by_bounds(player) };
        let stop = arena.left_stop(arena.total(self.1.values(player))?).cmp(&Dyadic::ZERO);
        Ok(Some(stop.is_gt() || (stop.is_eq() && favoured == player)))
    }

    /// Decides the values by their stops, or if they are infinitesimal by the multiples of ↑
    /// between which each lies.
    fn by_bounds(&self, player: Player) -> Result<Option<bool>> {
        let [least, most] = self.stops(player)?;
        if least > Dyadic::ZERO || most < Dyadic::ZERO {
            return Ok(Some(least > Dyadic::ZERO));
        }
        let (mut floor, mut ceiling) = (0, 0);
        for g in self.1.values(player) {
            let Some((above, below)) = self.0.ups(g)?.zip(self.0.ups(-g)?) else { return Ok(None) };
            (floor, ceiling) = (floor - below, ceiling + above);
        }
        Ok((floor > 0 || ceiling <= 0).then_some(floor > 0))
    }
}

impl<R: Rules> KnownSum<R::Position> for SumValues<'_, R> {
    fn ceiling(&self, player: Player) -> [i64; 2] {
        let ceilings = || self.1.values(player).map(|g| self.arena().ceiling(g)).sum::<i128>();
        if self.1.epsilon.is_none() && self.1.apart.is_empty() {
            return [clamped(ceilings()); 2];
        }
        let Ok(stops) = self.stops(player) else { return [-1 << 40, 1 << 40] };
        let (reached, passed) =
            (|stop: Dyadic| stop.ceil_scaled(0), |stop: Dyadic| 1 - (-stop).ceil_scaled(0));
        match self.1.epsilon {
            Some(favoured) => {
                stops.map(|stop| if favoured == player { passed(stop) } else { reached(stop) })
            }
            None => [reached(stops[0]), passed(stops[1]).min(ceilings())],
        }
        .map(clamped)
    }

    fn stop(&self, player: Player) -> i64 {
        let own = |g: Id| g.negated_if(player == Player::Right);
        let near =
            |&g: &Id| self.0.estimate(own(g)).map_or(0, |it| (it.mean + it.temperature / 2) / 4);
        let apart: i64 = self.1.apart.iter().map(near).sum();
        clamped(self.arena().left_stop(own(self.1.rest)).ceil_scaled(4) + i128::from(apart))
    }

    fn walls(&self, player: Player) -> Result<Option<Walls>> {
        let mut total = Walls::ZERO;
        for g in self.1.values(player) {
            match self.0.walls(g)?.map(|&walls| total + walls) {
                Some(sum) if sum.left[0].abs().max(sum.right[0].abs()) <= 24 * Walls::ONE => {
                    total = sum
                }
                _ => return Ok(None),
            }
        }
        // With her own epsilon a stop of 0 wins. Against her opponent's, no infinitesimal does.
        for wall in [&mut total.left, &mut total.right] {
            match self.1.epsilon {
                Some(favoured) if favoured == player => wall.iter_mut().for_each(|it| *it += 1),
                Some(_) => wall[0] -= 1,
                None => (),
            }
        }
        Ok(Some(total))
    }

    fn walls_of(&self, position: &R::Position) -> Result<Walls> {
        let walls = self.0.walls(self.0.appraise(position)?)?;
        walls.copied().ok_or_else(|| error!(Limit, "a thermograph passes the limit of ±40"))
    }

    fn has_values(&self, size: usize, rows: usize, columns: usize) -> bool {
        let lookup = self.0.evaluator.lookup.as_ref();
        lookup.is_some_and(|it| it.tablebase.has_box(size, rows.min(columns), rows.max(columns)))
    }

    fn wins_with(&self, positions: &[R::Position], player: Player, is_first: bool) -> Result<bool> {
        let mut values = SmallVec::<[Id; 8]>::from_iter(self.1.values(player));
        for position in positions {
            values.push(self.0.appraise(position)?);
        }
        self.0.outplays(&values, self.1.epsilon.map(|favoured| favoured == player), is_first)
    }
}
