//! A shared map for results whose keys or values do not fit a [`WordTable`](super::table::WordTable).

use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::needs_drop;

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::memory::{Charge, Meter};
use super::table::MAX_EVICTIONS;
use super::{mix_bits, with_stack};
use crate::error::Result;

const SHARD_BITS: u32 = 6;

#[repr(align(64))]
struct Segment<K, V> {
    map: FxHashMap<K, V>,
    /// An estimate of what the entries hold outside the map.
    outside: usize,
    charge: Charge,
    /// How many more evictions are allowed, as in a [`WordTable`](super::table::WordTable).
    evictions: u32,
}

/// No lock is held while a result is computed, so computations may recurse into the same memo.
pub(crate) struct Memo<K, V>(Box<[Mutex<Segment<K, V>>]>);

/// Roughly the bytes that `item` holds on the heap, judged by how many it hashes.
pub(crate) fn heap_size<T: Hash>(item: &T) -> usize {
    struct Scale(usize);
    impl Hasher for Scale {
        fn write(&mut self, bytes: &[u8]) {
            self.0 += bytes.len();
        }

        fn finish(&self) -> u64 {
            self.0 as u64
        }
    }
    let mut scale = Scale(0);
    if needs_drop::<T>() {
        item.hash(&mut scale);
    }
    if scale.0 > size_of::<T>() { scale.0 } else { 0 }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub(crate) fn new(meter: &Meter) -> Self {
        Self::with_evictions(meter, 0)
    }

    /// A memo of what can be found again, which forgets when memory is tight.
    pub(crate) fn evicting(meter: &Meter) -> Self {
        Self::with_evictions(meter, MAX_EVICTIONS)
    }

    fn with_evictions(meter: &Meter, evictions: u32) -> Self {
        let shard = |_| Segment {
            map: FxHashMap::default(),
            outside: 0,
            charge: meter.charge(0),
            evictions,
        };
        Self((0..1 << SHARD_BITS).map(shard).map(Mutex::new).collect())
    }

    fn shard(&self, key: &K) -> &Mutex<Segment<K, V>> {
        &self.0[(mix_bits(FxBuildHasher.hash_one(key)) >> (64 - SHARD_BITS)) as usize]
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|shard| shard.lock().map.len()).sum()
    }

    pub(crate) fn get(&self, key: &K) -> Option<V> {
        self.shard(key).lock().map.get(key).cloned()
    }

    pub(crate) fn insert(&self, key: K, value: V) {
        // The values with a heap of their own are short lists.
        let held = heap_size(&key) + if needs_drop::<V>() { 256 } else { 0 };
        let Segment { map, outside, charge, evictions } = &mut *self.shard(&key).lock();
        if map.len() == map.capacity()
            && map.len() >= 256
            && *evictions > 0
            && !charge.has_room_for(3 << SHARD_BITS >> 1)
        {
            // Removing entries in place would leave marks that count against its capacity.
            let kept = Vec::from_iter(map.drain().skip(*evictions as usize % 2).step_by(2));
            map.extend(kept);
            (*outside, *evictions) = (*outside / 2, *evictions - 1);
        }
        if map.insert(key, value).is_none() {
            *outside += held;
            charge.set(map.capacity() * (size_of::<(K, V)>() + 1) / 7 * 8 + (*outside & !0xfff));
        }
    }

    pub(crate) fn remember(&self, key: K, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some(known) = self.get(&key) {
            return Ok(known);
        }
        let value = with_stack(compute)?;
        self.insert(key, value.clone());
        Ok(value)
    }
}
