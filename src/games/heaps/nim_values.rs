//! The nim values of an impartial heap game, in a flat array that ends once a period is proved.
//!
//! In many games that split heaps, the values fall into a common class and a rare one, by the parity
//! of some of their bits. Two common values add up to a rare one. So the common values among a heap's
//! options all come from the few rare heaps, and the rare values are soon found. That is the sparse
//! space method of *Winning Ways*.

use super::code::Code;
use crate::error::Result;
use crate::util::budget::{checkpoint, reserve_memory};
use crate::util::memory::Charge;

#[derive(Default)]
pub(super) struct NimValues {
    /// The value of each heap from 0.
    values: Vec<u32>,
    /// The first heap of a period that is proved, and its length.
    period: Option<(usize, usize)>,
    /// A value is rare if it has an even number of these bits. With none, every value is.
    mask: u32,
    /// The heaps of rare value, while there is a mask.
    rare: Vec<u32>,
    /// For each value, one more than the last heap that was seen to have it among its options.
    marks: Vec<u32>,
    /// The length at which the mask and the period are next looked for.
    review: usize,
    charge: Option<Charge>,
}

/// For each shift of a sequence against itself, how many terms agree from the start.
fn agreements(terms: &[u32]) -> Vec<usize> {
    let (mut lengths, mut from, mut to) = (vec![0; terms.len()], 0, 0usize);
    for shift in 1..terms.len() {
        let known = to.saturating_sub(shift).min(lengths[shift - from]);
        let more = terms[shift + known..].iter().zip(&terms[known..]).take_while(|(a, b)| a == b);
        lengths[shift] = known + more.count();
        if shift + lengths[shift] > to {
            (from, to) = (shift, shift + lengths[shift]);
        }
    }
    lengths
}

impl NimValues {
    pub(super) fn get(&mut self, code: &Code, heap: u32) -> Result<u32> {
        while self.period.is_none() && self.values.len() <= heap as usize {
            if self.values.len() >= self.review {
                self.review(code);
                continue;
            }
            let (next, value) = (self.values.len() as u32, self.next_value(code)?);
            self.values.push(value);
            self.rare.extend((self.mask != 0 && next > 0 && self.is_rare(value)).then_some(next));
            self.marks
                .resize(self.marks.len().max(2 * (value as usize + 1).next_power_of_two()), 0);
        }
        Ok(match self.period {
            Some((start, length)) if heap as usize >= start => {
                self.values[start + (heap as usize - start) % length]
            }
            _ => self.values[heap as usize],
        })
    }

    fn is_rare(&self, value: u32) -> bool {
        (value & self.mask).count_ones().is_multiple_of(2)
    }

    fn next_value(&mut self, code: &Code) -> Result<u32> {
        let (heap, mask) = (self.values.len() as u32, self.mask);
        let (values, marks, stamp) = (&self.values[..], &mut self.marks[..], heap + 1);
        if heap == 0 {
            return Ok(0);
        }
        let (value, mut work) = (|heap: u32| values[heap as usize] as usize, 0);
        for (rest, digit) in code.rests(heap) {
            if digit & (if rest == 0 { 1 } else { 2 }) != 0 {
                marks[value(rest)] = stamp;
            }
            for &rare in self.rare.iter().take_while(|&&rare| digit & 4 != 0 && rare < rest) {
                if !code.is_unequal || 2 * rare != rest {
                    marks[value(rare) ^ value(rest - rare)] = stamp;
                }
            }
            for least in 1..=if digit & 8 == 0 { 0 } else { rest / 3 } {
                (least..=(rest - least) / 2).for_each(|it| {
                    marks[value(least) ^ value(it) ^ value(rest - least - it)] = stamp
                });
                checkpoint(rest as usize / 16)?;
            }
            work += 1 + self.rare.len();
        }
        // Every common value among the options is now marked, so only a rare one can still turn up.
        let first_unmarked = |marks: &[u32], from: usize| {
            from + marks[from..].iter().take_while(|&&it| it == stamp).count()
        };
        let (mut least, is_common) =
            (first_unmarked(marks, 0), |value: usize| (value as u32 & mask).count_ones() % 2 == 1);
        'splits: for (rest, _) in code.rests(heap).filter(|it| it.1 & 4 != 0) {
            let most = code.largest_split(rest) as usize;
            let (smalls, larges) =
                (&values[1..=most], &values[rest as usize - most..rest as usize]);
            for (smalls, larges) in smalls.chunks(64).zip(larges.rchunks(64)) {
                if is_common(least) {
                    break 'splits;
                }
                smalls
                    .iter()
                    .zip(larges.iter().rev())
                    .for_each(|(a, b)| marks[(a ^ b) as usize] = stamp);
                (least, work) = (first_unmarked(marks, least), work + 64);
            }
        }
        checkpoint(1 + work / 8).map(|()| least as u32)
    }

    /// Looks for a period that can be proved, and for the mask that makes the fewest heaps rare.
    fn review(&mut self, code: &Code) {
        let count = self.values.len();
        (self.review, self.charge) = (count + count / 4 + 16, None);
        self.charge = reserve_memory(8 * self.review as u64);
        if let Some((heaps, taken)) = code.window() {
            let lengths = agreements(&Vec::from_iter(self.values.iter().rev().copied()));
            let mut periods =
                (1..count).map(|length| ((count - length - lengths[length]).max(1), length));
            self.period = periods.find(|(start, length)| {
                heaps as usize * (start + length) + taken as usize <= count
            });
        }
        // The Walsh transform of the counts gives, for every mask, its rare heaps less its common ones.
        let mut excess = vec![0i64; self.marks.len().max(1)];
        self.values.iter().for_each(|&value| excess[value as usize] += 1);
        for bit in (0..excess.len().ilog2()).map(|bit| 1 << bit) {
            for at in (0..excess.len()).filter(|at| at & bit == 0) {
                (excess[at], excess[at | bit]) =
                    (excess[at] + excess[at | bit], excess[at] - excess[at | bit]);
            }
        }
        let best = (0..excess.len()).min_by_key(|&mask| excess[mask]).unwrap_or(0);
        self.mask = if 4 * excess[best] < -2 * count as i64 { best as u32 } else { 0 };
        let rare = (1..count as u32)
            .filter(|&heap| self.mask != 0 && self.is_rare(self.values[heap as usize]));
        self.rare = rare.collect();
    }
}
