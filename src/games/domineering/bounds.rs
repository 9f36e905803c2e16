//! Deciding a sum of Domineering regions without search: by bands, and then by counting.

use smallvec::SmallVec;

use super::bands::Bands;
use super::position::Squares;
use super::reserve::Reserve;
use crate::error::Result;
use crate::rules::{Bounds, Estimate, KnownSum, Player, StaticEval};

#[derive(Default)]
pub(super) struct DominoBounds(Bands);

impl DominoBounds {
    /// A bound for `player`, if every part has one.
    #[inline]
    fn estimate(
        &self,
        parts: &[Squares],
        player: Player,
        rest: &dyn KnownSum<Squares>,
    ) -> Result<Option<Estimate>> {
        let mut total = Estimate::default();
        for part in parts {
            let Some(lines) = part.lines(player) else { return Ok(None) };
            total = total + self.0.estimate(&lines, part.size(), &|band| rest.appraise(band))?;
        }
        Ok(Some(total + rest.estimate(player)?))
    }
}

fn reserve(parts: &[Squares], player: Player) -> Option<Reserve> {
    parts.iter().try_fold(Reserve::default(), |mut total, part| {
        total += part.reserve(player)?;
        Some(total)
    })
}

impl Bounds<Squares> for DominoBounds {
    fn static_eval(
        &self,
        parts: &[Squares],
        player: Player,
        rest: &dyn KnownSum<Squares>,
    ) -> Result<Option<StaticEval>> {
        let (opponent, mut score) = (player.opponent(), 0);
        if let Some(own) = self.estimate(parts, player, rest)? {
            if own.wins_first() {
                return Ok(Some(StaticEval::Wins(true)));
            }
            if let Some(other) = self.estimate(parts, opponent, rest)? {
                if other.wins_second() {
                    return Ok(Some(StaticEval::Wins(false)));
                }
                // It is the opponent's bound that will have to end the search.
                score = own.mean - 2 * other.mean;
            }
        }
        let (Some(own), Some(other)) = (reserve(parts, player), reserve(parts, opponent)) else {
            return Ok(None);
        };
        // The parts are at most -margin for the opponent, and the rest at most its ceiling.
        let ([least, ceiling], floor) = (rest.ceiling(player), -rest.ceiling(opponent)[1]);
        if ceiling <= other.margin_second().into() {
            return Ok(Some(StaticEval::Wins(false)));
        }
        let wins_in_the_rest = least + i64::from(own.margin_second()) > 0;
        if wins_in_the_rest
            || own.margin_first().is_some_and(|margin| floor + i64::from(margin) >= 0)
        {
            return Ok(Some(StaticEval::Wins(true)));
        }
        let counted = 3 * rest.stop(player) + i64::from(own.score() - other.score());
        Ok(Some(StaticEval::Open(score + 2 * counted)))
    }

    /// Playing the bands out gains about half a move on their means.
    fn deep_bound(
        &self,
        parts: &[Squares],
        player: Player,
        rest: &dyn KnownSum<Squares>,
    ) -> Result<Option<bool>> {
        for (own, is_first) in [(player, true), (player.opponent(), false)] {
            let (mut total, mut bands) = (rest.estimate(own)?, SmallVec::new());
            for part in parts {
                let Some(lines) = part.lines(own) else { return Ok(None) };
                total = total
                    + self.0.cut(&lines, part.size(), &|band| rest.appraise(band), &mut bands)?;
            }
            let is_near = total.mean + i64::from(is_first) * total.temperature >= 0;
            if is_near && rest.wins_with(&bands, own, is_first)? {
                return Ok(Some(is_first));
            }
        }
        Ok(None)
    }

    fn guess(&self, parts: &[Squares], rest: &dyn KnownSum<Squares>) -> Result<Option<i64>> {
        let [left, right] = Player::BOTH.map(|player| self.estimate(parts, player, rest));
        Ok(left?.zip(right?).map(|(left, right)| (left.mean - right.mean) / 2))
    }

    fn has_cheap_moves(&self, region: &Squares) -> bool {
        !matches!(region, Squares::Board(_))
    }
}
