//! Arrays of numbers that all take the same count of bits.

/// A number is read by one load of eight bytes, so it has at most this many bits.
pub(super) const WIDEST: u32 = 56;

/// The bits that hold every number up to `most`.
pub(super) fn width_of(most: u64) -> u32 {
    most.max(1).ilog2() + 1
}

/// The bytes of an array, with the seven that its last load may pass over.
pub(super) fn length(count: u64, width: u32) -> Option<u64> {
    count.checked_mul(width.into())?.div_ceil(8).checked_add(7)
}

pub(super) fn write(numbers: impl ExactSizeIterator<Item = u64>, width: u32) -> Vec<u8> {
    let mut bytes = vec![0; (numbers.len() * width as usize).div_ceil(8) + 7];
    for (at, number) in numbers.enumerate() {
        let bit = at * width as usize;
        let word = bytes[bit / 8..].first_chunk_mut().expect("seven spare bytes");
        *word = (u64::from_le_bytes(*word) | number << (bit % 8)).to_le_bytes();
    }
    bytes
}
