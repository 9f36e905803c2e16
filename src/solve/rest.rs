//! The known part of a sum, in the terms that a game's bounds use.

use crate::error::Result;
use crate::eval::Evaluation;
use crate::rules::{Estimate, Player, Rest, Rules};
use crate::value::{Arena, Id};

fn clamped(number: i128) -> i64 {
    number.clamp(-1 << 40, 1 << 40) as i64
}

pub(crate) fn estimate(arena: &Arena, g: Id) -> Result<Estimate> {
    let (temperature, mean) = arena.mast(g)?;
    let temperature = temperature.ceil_scaled(6).clamp(0, 1 << 41) as i64;
    Ok(Estimate { mean: clamped(-(-mean).ceil_scaled(6)), temperature })
}

pub(super) struct Valued<'a, R: Rules>(pub(super) &'a Evaluation<R>, pub(super) Id);

impl<R: Rules> Valued<'_, R> {
    fn for_left(&self, player: Player) -> Id {
        self.1.negated_if(player == Player::Right)
    }
}

impl<R: Rules> Rest<R::Position> for Valued<'_, R> {
    fn estimate(&self, player: Player) -> Result<Estimate> {
        estimate(self.0.arena(), self.for_left(player))
    }

    fn ceiling(&self, player: Player) -> i64 {
        clamped(self.0.arena().ceiling(self.for_left(player)))
    }

    fn stop(&self, player: Player) -> i64 {
        clamped(self.0.arena().left_stop(self.for_left(player)).ceil_scaled(4))
    }

    fn appraise(&self, position: &R::Position) -> Result<Estimate> {
        estimate(self.0.arena(), self.0.alone(position)?)
    }
}
