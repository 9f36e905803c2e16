//! A growing map from 96-bit keys to 32-bit numbers that threads read without a lock.
//!
//! Reads outnumber writes ten to one, and a lock taken for each read moves its cache line between
//! cores, which costs as much as the read. That rules out the usual concurrent maps.

use std::num::NonZeroU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64};

use parking_lot::Mutex;

use super::block::{Block, Words, prefetch};
use super::memory::{Charge, Meter};
use super::mix_bits;
use crate::error::Result;

const SHARD_BITS: u32 = 3;
/// Work that has to forget more often than this mostly repeats itself, and had better stop.
pub(super) const MAX_EVICTIONS: u32 = 24;
const FIRST_BITS: usize = 8;
/// Blocks are page-aligned, which leaves the low bits of a pointer free for the table's size.
const SIZE_MASK: usize = 63;

/// A hash of the key; then the key's high 32 bits and its number, which is zero in a free slot.
type Pair = [AtomicU64; 2];

pub(crate) struct WordTable {
    /// Each shard's slots, tagged with the log of their count; null until the first write.
    slots: [AtomicPtr<Pair>; 1 << SHARD_BITS],
    writers: [Lock; 1 << SHARD_BITS],
}

#[repr(align(128))]
struct Lock(Mutex<Stripe>);

struct Stripe {
    len: usize,
    /// Outgrown blocks stay mapped, because a reader may still be inside one.
    blocks: Vec<Words>,
    charge: Charge,
    /// How many more times it may forget half of its entries, and not grow, when it lacks the room.
    evictions: u32,
}

#[inline(always)]
fn shard_of(hash: u64) -> usize {
    (hash >> (64 - SHARD_BITS)) as usize
}

#[inline(always)]
fn home(hash: u64, slots: usize) -> usize {
    ((u128::from(hash << SHARD_BITS) * slots as u128) >> 64) as usize
}

/// A key's hash and its high bits, which together tell it from every other.
#[inline(always)]
fn split(key: impl Into<u128>) -> (u64, u32) {
    let key = key.into();
    debug_assert!(WordTable::takes(key));
    let high = (key >> 64) as u32;
    (mix_bits(key as u64 ^ u64::from(high).wrapping_mul(0xd6e8_feb8_6659_fd93)), high)
}

/// The slot that holds a key with its number, or the free slot where it would go.
#[inline(always)]
fn find(slots: &[Pair], (hash, high): (u64, u32)) -> Option<(&Pair, u32)> {
    let mut at = home(hash, slots.len());
    loop {
        let slot = slots.get(at)?;
        let tail = slot[1].load(Acquire);
        if tail == 0 || (slot[0].load(Relaxed) == hash && (tail >> 32) as u32 == high) {
            return Some((slot, tail as u32));
        }
        at = (at + 1) & (slots.len() - 1);
    }
}

fn fill(slot: &Pair, (hash, high): (u64, u32), number: u32) {
    slot[0].store(hash, Relaxed);
    slot[1].store(u64::from(high) << 32 | u64::from(number), Release);
}

impl WordTable {
    pub(crate) fn new(meter: &Meter) -> Self {
        Self::with_evictions(meter, 0)
    }

    /// A table of what can be found again.
    pub(crate) fn evicting(meter: &Meter) -> Self {
        Self::with_evictions(meter, MAX_EVICTIONS)
    }

    fn with_evictions(meter: &Meter, evictions: u32) -> Self {
        let shard = || Stripe { len: 0, blocks: Vec::new(), charge: meter.charge(0), evictions };
        Self { slots: Default::default(), writers: std::array::from_fn(|_| Lock(shard().into())) }
    }

    pub(crate) fn len(&self) -> usize {
        self.writers.iter().map(|writer| writer.0.lock().len).sum()
    }

    /// Whether a key is short enough.
    #[inline(always)]
    pub(crate) fn takes(key: u128) -> bool {
        key >> 96 == 0
    }

    #[inline(always)]
    fn slots(&self, hash: u64) -> &[Pair] {
        let tagged = self.slots[shard_of(hash)].load(Acquire);
        if tagged.is_null() {
            return &[];
        }
        let start = tagged.map_addr(|address| address & !SIZE_MASK);
        // SAFETY: `grow` published this block with this size, and blocks live as long as `self`.
        unsafe { std::slice::from_raw_parts(start, 1 << (tagged.addr() & SIZE_MASK)) }
    }

    /// The number stored under `key`, which must not be 0. A shard that is growing may hide an
    /// entry for a moment; [`WordTable::get_or_insert`] never misses one.
    #[inline(always)]
    pub(crate) fn get(&self, key: impl Into<u128>) -> Option<NonZeroU32> {
        let key = split(key);
        NonZeroU32::new(find(self.slots(key.0), key)?.1)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, key: impl Into<u128>) {
        let (hash, _) = split(key);
        let slots = self.slots(hash);
        prefetch(slots.as_ptr().wrapping_add(home(hash, slots.len())));
    }

    /// The number under `key`, made by `make` if there is none. `make` runs under a lock, so it
    /// must not write to this table.
    pub(crate) fn get_or_insert(
        &self,
        key: impl Into<u128>,
        make: impl FnOnce() -> Result<NonZeroU32>,
    ) -> Result<NonZeroU32> {
        self.update(key, make, |_| ())
    }

    #[inline(always)]
    fn update(
        &self,
        key: impl Into<u128>,
        make: impl FnOnce() -> Result<NonZeroU32>,
        change: impl FnOnce(&AtomicU64),
    ) -> Result<NonZeroU32> {
        // A released block reads as key 0, which must therefore match nothing.
        let key @ (hash, _) = split(key);
        debug_assert_ne!(key, (0, 0));
        let mut shard = self.writers[shard_of(hash)].0.lock();
        if shard.len * 10 >= self.slots(hash).len() * 7 {
            self.grow(&mut shard, hash)?;
        }
        let (slot, number) = find(self.slots(hash), key).expect("a grown shard has slots");
        if let Some(number) = NonZeroU32::new(number) {
            change(&slot[1]);
            return Ok(number);
        }
        let number = make()?;
        fill(slot, key, number.get());
        shard.len += 1;
        Ok(number)
    }

    /// Clears bits of the number under `key`, which is `u32::MAX` at first and must not become 0.
    #[inline]
    pub(crate) fn narrow(&self, key: u128, kept: NonZeroU32) -> Result<()> {
        self.update(
            key,
            || Ok(kept),
            |slot| _ = slot.fetch_and(u64::from(kept.get()) | u64::MAX << 32, Relaxed),
        )
        .map(drop)
    }

    #[cold]
    fn grow(&self, shard: &mut Stripe, hash: u64) -> Result<()> {
        let old = self.slots(hash);
        let evicts = old.len() >= 1 << 11
            && shard.evictions > 0
            && !shard.charge.has_room_for(3 << SHARD_BITS >> 1);
        shard.evictions -= u32::from(evicts);
        let bits = if old.is_empty() {
            FIRST_BITS
        } else {
            old.len().ilog2() as usize + usize::from(!evicts)
        };
        let block = Words::from(Block::new(size_of::<Pair>() << bits)?);
        let new = block.as_chunks::<2>().0;
        for [hash, tail] in old {
            let tail = tail.load(Relaxed);
            let key = (hash.load(Relaxed), (tail >> 32) as u32);
            if tail != 0 && evicts && key.0 >> (shard.evictions % 32) & 1 == 1 {
                shard.len -= 1;
            } else if tail != 0 {
                fill(find(new, key).expect("a new block has slots").0, key, tail as u32);
            }
        }
        let tagged = new.as_ptr().cast_mut().map_addr(|address| address | bits);
        self.slots[shard_of(hash)].store(tagged, Release);
        if let Some(outgrown) = shard.blocks.last() {
            outgrown.release();
        }
        shard.charge.set(size_of::<Pair>() << bits);
        shard.blocks.push(block);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_agree_on_the_first_number_written_while_it_grows() {
        let table = WordTable::new(&Meter::default());
        let fill = |thread: u32| -> Vec<u32> {
            let number = |key: u32| {
                let mine = NonZeroU32::new(key * 4 + thread).unwrap();
                // Keys that differ only in their high bits are different keys.
                let wide = u128::from(key % 7) << 64 | u128::from(key / 7 + 1);
                let found = table.get(wide);
                found.unwrap_or_else(|| table.get_or_insert(wide, || Ok(mine)).unwrap()).get()
            };
            (1..200_000).map(number).collect()
        };
        let seen: Vec<Vec<u32>> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..4).map(|thread| scope.spawn(move || fill(thread))).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        assert!(seen.iter().all(|numbers| *numbers == seen[0]));
        assert!(seen[0].iter().zip(1..).all(|(number, key)| number / 4 == key));
        assert_eq!(table.get(200_000u64), None);
    }
}
