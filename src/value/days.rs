//! Every value born by a given day.

use rustc_hash::FxHashSet;

use super::arena::Arena;
use super::records::Id;
use crate::error::{Result, fail};

/// Day 4 has more than 10^28 values.
const LAST_DAY: u32 = 3;

pub(crate) fn check_day(day: u32) -> Result<()> {
    if day > LAST_DAY {
        fail!(
            Limit,
            "the values born by day {day} are too many to list; the last day is {LAST_DAY}"
        );
    }
    Ok(())
}

impl Arena {
    /// The values born by `day`, oldest first.
    pub(crate) fn born_by(&self, day: u32) -> Result<Vec<Id>> {
        check_day(day)?;
        let mut born = vec![Id::ZERO];
        for _ in 0..day {
            let sides = self.antichains(&born)?;
            let mut seen: FxHashSet<Id> = born.iter().copied().collect();
            let older = born.len();
            for left in &sides {
                for right in &sides {
                    let g = self.game(left, right)?;
                    if seen.insert(g) {
                        born.push(g);
                    }
                }
            }
            self.sort(&mut born[older..])?;
        }
        Ok(born)
    }

    /// The sets of mutually confused games, which are the lists with no dominated option.
    fn antichains(&self, games: &[Id]) -> Result<Vec<Vec<Id>>> {
        let mut sets = vec![Vec::new()];
        for &g in games {
            'sets: for at in 0..sets.len() {
                for &member in &sets[at] {
                    if self.compare(g, member)?.is_some() {
                        continue 'sets;
                    }
                }
                sets.push([&sets[at][..], &[g]].concat());
            }
        }
        Ok(sets)
    }
}
