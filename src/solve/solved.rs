//! Verdicts and values that outlast a run.
//!
//! A stored verdict is found by its hash, and is used only if its whole sum equals the one being
//! searched.

use rustc_hash::FxHashMap;

use super::sum::Sum;
use super::transpositions::PositionHash;
use crate::error::Result;
use crate::eval::Evaluator;
use crate::rules::{Player, Rules, RulesExt};
use crate::store::{VerdictRow, damaged};
use crate::value::Id;

/// A sum with a value whose text is longer is not stored.
const MAX_TEXT: usize = 200;

/// A sum as the player to move sees it: its memo forms with their signs, and its values, in order.
type Outline<P> = (Vec<(P, bool)>, Vec<Id>);

pub(super) struct SolvedPositions<P>(FxHashMap<PositionHash, (Outline<P>, bool)>);

fn outline<R: Rules>(
    rules: &R,
    sum: &Sum<R::Position>,
    player: Player,
) -> Result<Outline<R::Position>> {
    let form = |part| {
        rules.memo_form(part).map(|(form, negated)| (form, negated ^ (player == Player::Right)))
    };
    let (mut forms, mut values) = (
        sum.parts.iter().map(form).collect::<Result<Vec<_>>>()?,
        Vec::from_iter(sum.values(player)),
    );
    forms.sort_unstable();
    values.sort_unstable();
    Ok((forms, values))
}

impl<P: Ord> SolvedPositions<P> {
    pub(super) fn read<R: Rules<Position = P>>(evaluator: &Evaluator<R>) -> Result<Self> {
        let (rules, arena, mut known) =
            (evaluator.rules(), evaluator.arena(), FxHashMap::default());
        let stored = evaluator.lookup.as_ref().map(|lookup| lookup.tablebase.verdicts());
        for VerdictRow { parts: text, left_moves, wins, .. } in
            stored.transpose()?.into_iter().flatten()
        {
            let player = if left_moves { Player::Left } else { Player::Right };
            let mut sum = Sum::zero();
            for term in text.split(' ') {
                match term.strip_prefix('(').and_then(|term| term.strip_suffix(')')) {
                    Some(value) if sum.rest == Id::ZERO => sum.rest = arena.parse(value)?,
                    Some(value) => sum.apart.push(arena.parse(value)?),
                    None => sum.parts.push(rules.parse(term).map_err(damaged)?),
                }
            }
            arena.budget.step_by(text.len())?;
            known.insert(
                PositionHash::of_sum(rules, &mut sum, player)?,
                (outline(rules, &sum, player)?, wins),
            );
        }
        Ok(Self(known))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(super) fn get<R: Rules<Position = P>>(
        &self,
        rules: &R,
        hash: PositionHash,
        sum: &Sum<P>,
        player: Player,
    ) -> Result<Option<bool>> {
        let Some((stored, wins)) = self.0.get(&hash).filter(|_| sum.epsilon.is_none()) else {
            return Ok(None);
        };
        Ok((*stored == outline(rules, sum, player)?).then_some(*wins))
    }
}

/// A sum as `solve` reads it, with Left to move if the game has negatives.
fn row<R: Rules>(
    evaluator: &Evaluator<R>,
    sum: &Sum<R::Position>,
    player: Player,
    wins: bool,
) -> Result<Option<VerdictRow>> {
    let (rules, arena) = (evaluator.rules(), evaluator.arena());
    let negatives =
        sum.parts.iter().map(|part| rules.negative(part)).collect::<Result<Option<Vec<_>>>>()?;
    let (parts, view, first) = match negatives.filter(|_| player == Player::Right) {
        Some(negatives) => (negatives, Player::Right, Player::Left),
        None => (sum.parts.to_vec(), Player::Left, player),
    };
    let mut terms = parts
        .iter()
        .map(|part| Ok(rules.oriented(part)?.to_string()))
        .collect::<Result<Vec<_>>>()?;
    if terms.iter().any(|term| term.contains(' ') || term.starts_with('(')) {
        return Ok(None);
    }
    terms.sort_unstable();
    let values = sum
        .values(view)
        .map(|g| arena.text_within(g, MAX_TEXT))
        .collect::<Result<Option<Vec<_>>>>()?;
    Ok(values.map(|mut values| {
        values.sort_unstable();
        terms.extend(values.iter().map(|value| format!("({value})")));
        VerdictRow {
            parts: terms.join(" "),
            left_moves: first == Player::Left,
            wins,
            is_proved: true,
        }
    }))
}

/// Stores a verdict, if a catalogue grows.
pub(super) fn keep<R: Rules>(
    evaluator: &Evaluator<R>,
    sum: &Sum<R::Position>,
    player: Player,
    wins: bool,
) -> Result<()> {
    let Some(lookup) = evaluator.lookup.as_ref().filter(|it| it.tablebase.grows()) else {
        return Ok(());
    };
    if sum.epsilon.is_some() || sum.parts.is_empty() {
        return Ok(());
    }
    row(evaluator, sum, player, wins)?.map_or(Ok(()), |row| lookup.tablebase.keep_verdict(row))
}
