//! What the means and temperatures of a sum's components forecast.

use crate::engine::Engine;
use crate::engine::Part;
use crate::error::Result;
use crate::rules::Player;
use crate::util::rows::{Cell, Sink, row};
use crate::value::Dyadic;

/// The orthodox forecast of a sum's stops: the means, plus the largest temperature for the first
/// player, minus the next for the second, and so on.
pub fn account(engine: &Engine, sum: &[Part], sink: &mut dyn Sink) -> Result<()> {
    let (values, arena) = (engine.values(), engine.arena());
    let parts = Vec::from_iter(engine.stakes(sum)?.into_iter().map(|g| values.id(g)));
    let masts = parts.iter().map(|&g| arena.mast(g)).collect::<Result<Vec<_>>>()?;
    let mean = masts.iter().try_fold(Dyadic::ZERO, |sum, mast| sum.plus(mast.1))?;
    let mut stakes: Vec<Dyadic> =
        masts.iter().map(|mast| mast.0).filter(|&t| t > Dyadic::ZERO).collect();
    stakes.sort_unstable();
    let first_gains = stakes.iter().try_fold(Dyadic::ZERO, |later, stake| stake.minus(later))?;
    let listed = stakes.iter().rev().map(Dyadic::to_string).collect::<Vec<_>>().join(" ");
    let sum = arena.total(parts.iter().copied())?;
    sink.header("first mean stakes account stop error")?;
    let sides = [(first_gains, arena.left_stop(sum)), (-first_gains, arena.right_stop(sum))];
    for (player, (gain, stop)) in Player::BOTH.into_iter().zip(sides) {
        let account = mean.plus(gain)?;
        let [mean, account, stop, error] =
            [mean, account, stop, account.minus(stop)?].map(Cell::exact);
        sink.row(row![player.name(), mean, &*listed, account, stop, error])?;
    }
    Ok(())
}
