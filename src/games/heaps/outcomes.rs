//! Who wins one heap of a partizan subtraction game, whose values may grow without end.

use parking_lot::Mutex;

use super::code::Code;
use super::position::Heaps;
use crate::error::Result;
use crate::rules::{Bounds, KnownSum, Player, StaticEval};
use crate::util::budget::checkpoint;

pub(super) struct Outcomes {
    /// Left's and Right's.
    codes: [Code; 2],
    /// For each heap from 0, whether each player wins it moving first.
    wins: Mutex<Vec<[bool; 2]>>,
}

impl Outcomes {
    pub(super) fn new(codes: [Code; 2]) -> Self {
        Self { codes, wins: Mutex::default() }
    }
}

impl Bounds<Heaps> for Outcomes {
    fn static_eval(
        &self,
        parts: &[Heaps],
        player: Player,
        rest: &dyn KnownSum<Heaps>,
    ) -> Result<Option<StaticEval>> {
        let [Heaps(heap)] = parts else { return Ok(None) };
        // The rest is zero if each player wins it moving second.
        if !rest.wins_with(&[], Player::Left, false)?
            || !rest.wins_with(&[], Player::Right, false)?
        {
            return Ok(None);
        }
        let mut wins = self.wins.lock();
        for next in wins.len() as u32..=heap[0] {
            checkpoint(4)?;
            let can_win = |side: usize| {
                self.codes[side].rests(next).any(|(rest, _)| !wins[rest as usize][1 - side])
            };
            let found = [0, 1].map(can_win);
            wins.push(found);
        }
        Ok(Some(StaticEval::Wins(wins[heap[0] as usize][usize::from(player == Player::Right)])))
    }
}
