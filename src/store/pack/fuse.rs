//! A table without keys: a region's code is the exclusive or of three cells that its hash picks.
//! They lie in neighbouring segments, as in Graf and Lemire's binary fuse filters.
//!
//! A crate would do, but its bytes would then be our format, and these must never change.

use serde::{Deserialize, Serialize};

use super::bits;
use super::blocks::Blocks;
use crate::error::{Result, error};

/// A table is solved in parts of one or two million regions, which bounds memory.
const PART_BITS: u32 = 20;

/// A serial, scrambled without loss. Sorting these brings each part together.
pub(super) type Scrambled = [u64; 2];

#[inline(always)]
fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let word = (word ^ word >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    word ^ word >> 32
}

#[inline(always)]
pub(super) fn scramble(serial: u128) -> Scrambled {
    [mix((serial >> 64) as u64 ^ mix(serial as u64)), serial as u64]
}

/// The whole part and the fraction of `count × fraction / 2^64`.
#[inline(always)]
pub(super) fn scale(fraction: u64, count: u64) -> (u64, u64) {
    let product = u128::from(fraction) * u128::from(count);
    ((product >> 64) as u64, product as u64)
}

/// Where a table is and how it is cut. Each part is a byte of seed, and then its cells.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Keyless {
    pub(super) at: u64,
    pub(super) regions: u64,
    pub(super) parts: u32,
    /// How many a hash can start in. Two more follow them.
    segments: u32,
    segment_bits: u32,
    width: u32,
}

impl Keyless {
    pub(super) fn plan(at: u64, regions: u64, width: u32) -> Self {
        let parts = (regions >> PART_BITS).max(1);
        // Parts differ in size by chance, and small ones need more spare cells.
        let each = regions.div_ceil(parts) + if parts > 1 { 4096 } else { 2 };
        let cells = each * 7 / 8 + each * 5 / u64::from(each.ilog2().min(20));
        let segment_bits = each.ilog2() * 4 / 7 + 2;
        let segments = cells.div_ceil(1 << segment_bits).max(3) as u32 - 2;
        Self { at, regions, parts: parts as u32, segments, segment_bits, width }
    }

    #[inline(always)]
    fn cells(&self) -> u64 {
        (u64::from(self.segments) + 2) << self.segment_bits
    }

    #[inline(always)]
    fn part_length(&self) -> u64 {
        (self.cells() * u64::from(self.width)).div_ceil(8) + 8
    }

    /// The table's length in bytes. `None` if these numbers describe no table.
    pub(super) fn length(&self) -> Option<u64> {
        let is_sane = self.segment_bits <= 20 && (1..=32).contains(&self.width) && self.parts > 0;
        is_sane.then(|| self.part_length().checked_mul(self.parts.into()))?
    }

    pub(super) fn part_of(&self, key: Scrambled) -> u64 {
        scale(key[0], self.parts.into()).0
    }

    #[inline(always)]
    fn places(&self, key: Scrambled, seed: u8) -> [u64; 3] {
        let (_, fraction) = scale(key[0], self.parts.into());
        let segment = scale(fraction, self.segments.into()).0;
        let offsets = mix(key[0].wrapping_add(key[1].rotate_left(32)).wrapping_add(seed.into()));
        let mask = !(u64::MAX << self.segment_bits);
        [0, 1, 2].map(|n| (segment + n) << self.segment_bits | offsets >> (21 * n) & mask)
    }

    /// The offset of the cells of a serial's part, and its three places among them.
    #[inline(always)]
    fn locate(&self, file: &Blocks, serial: u128) -> Result<(u64, [u64; 3])> {
        let key = scramble(serial);
        let part = self.at + self.part_of(key) * self.part_length();
        Ok((part + 1, self.places(key, file.number(part, 0, 8)? as u8)))
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, file: &Blocks, serial: u128) {
        if let Ok((cells, places)) = self.locate(file, serial) {
            places
                .iter()
                .for_each(|place| file.prefetch(cells + place * u64::from(self.width) / 8));
        }
    }

    /// The code of a region that the table holds. For any other region it means nothing.
    #[inline(always)]
    pub(super) fn code(&self, file: &Blocks, serial: u128) -> Result<u32> {
        let (cells, [a, b, c]) = self.locate(file, serial)?;
        let cell = |place| file.number(cells, place, self.width);
        Ok((cell(a)? ^ cell(b)? ^ cell(c)?) as u32)
    }

    /// The bytes of the part that gives each of these regions its code.
    pub(super) fn solve(&self, regions: &[(Scrambled, u32)]) -> Result<Vec<u8>> {
        let peeled = (0..=u8::MAX).find_map(|seed| Some((seed, self.peel(regions, seed)?)));
        let (seed, order) = peeled.ok_or_else(|| {
            error!(Input, "these regions cannot be packed; do two of them have one serial?")
        })?;
        let mut cells = vec![0; self.cells() as usize];
        for (region, own) in order.into_iter().rev() {
            let (key, code) = regions[region as usize];
            let places = self.places(key, seed);
            cells[own as usize] = places.iter().fold(code, |code, &at| code ^ cells[at as usize]);
        }
        Ok([vec![seed], bits::write(cells.into_iter().map(u64::from), self.width)].concat())
    }

    /// Every region, each with a cell that none after it uses. `None` if there is no such order.
    fn peel(&self, regions: &[(Scrambled, u32)], seed: u8) -> Option<Vec<(u32, u32)>> {
        // For each cell, how many regions use it, and the exclusive or of their numbers.
        let mut users = vec![(0u32, 0u32); self.cells() as usize];
        for (&(key, _), region) in regions.iter().zip(0..) {
            for place in self.places(key, seed) {
                let (count, names) = &mut users[place as usize];
                (*count, *names) = (*count + 1, *names ^ region);
            }
        }
        let (mut order, mut lone) = (Vec::with_capacity(regions.len()), Vec::new());
        for start in 0..users.len() {
            lone.push(start);
            while let Some(own) = lone.pop() {
                let (1, region) = users[own] else { continue };
                order.push((region, own as u32));
                for place in self.places(regions[region as usize].0, seed) {
                    let (count, names) = &mut users[place as usize];
                    (*count, *names) = (*count - 1, *names ^ region);
                    lone.extend(
                        (*count == 1 && (place as usize) < start).then_some(place as usize),
                    );
                }
            }
        }
        (order.len() == regions.len()).then_some(order)
    }
}
