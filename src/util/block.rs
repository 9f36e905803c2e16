//! Zeroed memory straight from the system, for the large tables.

use std::sync::atomic::{AtomicU32, AtomicU64};

use memmap2::{MmapOptions, MmapRaw};

use crate::error::{Result, error};

/// Random access to a large table is bound by address translation, which huge pages relieve.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// A run of bytes that starts as zeros and costs nothing until it is touched.
pub(crate) struct Block {
    map: MmapRaw,
    start: usize,
    bytes: usize,
}

impl Block {
    /// A block on huge pages if it is large enough for them.
    pub(crate) fn new(bytes: usize) -> Result<Self> {
        if bytes < HUGE_PAGE {
            return Self::on_small_pages(bytes);
        }
        Self::huge_from(0, bytes)
    }

    /// A large block of which a small job uses only the start, and should not pay for zeroing a
    /// huge page.
    pub(crate) fn starting_small(bytes: usize) -> Result<Self> {
        Self::huge_from(HUGE_PAGE, bytes)
    }

    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn huge_from(offset: usize, bytes: usize) -> Result<Self> {
        let mut block = Self::on_small_pages(bytes + HUGE_PAGE)?;
        block.start = block.map.as_ptr().align_offset(HUGE_PAGE);
        block.bytes = bytes;
        // Huge pages are only advice, and everything works without them.
        #[cfg(target_os = "linux")]
        block
            .map
            .advise_range(memmap2::Advice::HugePage, block.start + offset, bytes - offset)
            .ok();
        Ok(block)
    }

    /// Whole pages for at least so many bytes, of which few may ever be touched.
    pub(crate) fn sparse(bytes: usize) -> Result<Self> {
        let bytes = bytes.max(1).next_multiple_of(4096);
        let map = MmapOptions::new().len(bytes).no_reserve_swap().map_anon();
        let map = map.map_err(|cause| error!(Memory, "the system gave no more memory: {cause}"))?;
        Ok(Self { map: map.into(), start: 0, bytes })
    }

    pub(crate) fn on_small_pages(bytes: usize) -> Result<Self> {
        let map = MmapOptions::new().len(bytes).map_anon();
        let map = map.map_err(|cause| error!(Memory, "the system gave no more memory: {cause}"))?;
        Ok(Self { map: map.into(), start: 0, bytes })
    }

    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> *mut u8 {
        self.map.as_mut_ptr().wrapping_add(self.start)
    }
}

/// A block that is only ever reached as atomic words, so that it can be cleared under a reader.
pub(crate) struct Words(Block);

impl From<Block> for Words {
    fn from(block: Block) -> Self {
        Self(block)
    }
}

impl std::ops::Deref for Words {
    type Target = [AtomicU64];

    #[inline(always)]
    fn deref(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned, initialized and lives as long as `self`.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.bytes / 8) }
    }
}

impl Words {
    /// Gives the pages back and keeps the addresses, so that a late reader finds zeros.
    pub(crate) fn release(&self) {
        // SAFETY: this type lends the memory only as atomics, which may change underfoot.
        #[cfg(target_os = "linux")]
        unsafe { self.0.map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) }.ok();
    }
}

/// Numbers that start as zeros, of which only those that are touched cost anything.
pub(crate) struct Numbers(Block);

impl From<Block> for Numbers {
    fn from(block: Block) -> Self {
        Self(block)
    }
}

impl Numbers {
    pub(crate) fn new(count: usize) -> Result<Self> {
        Block::on_small_pages(size_of::<u32>() * count.max(1)).map(Self)
    }
}

impl std::ops::Deref for Numbers {
    type Target = [AtomicU32];

    #[inline(always)]
    fn deref(&self) -> &[AtomicU32] {
        // SAFETY: the mapping is page-aligned, initialized, lent in no other way, and lives as long.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.bytes / 4) }
    }
}

/// Starts loading an address that is about to be read.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    // SAFETY: a prefetch never faults, whatever the address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
