//! Surviving a `fork`, which copies memory but neither threads nor the right to a file's locks.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

static FORKS: AtomicU32 = AtomicU32::new(0);
/// A lock that a fork holds too. It is a plain flag, because the child must be able to release it.
static NO_FORK: AtomicBool = AtomicBool::new(false);

extern "C" fn lock() {
    while NO_FORK.swap(true, Acquire) {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

extern "C" fn unlock() {
    NO_FORK.store(false, Release);
}

/// How many forks lie between this process and the first of its ancestors that asked.
#[inline]
pub(crate) fn generation() -> u32 {
    #[cfg(unix)]
    {
        extern "C" fn in_child() {
            FORKS.fetch_add(1, Relaxed);
            unlock();
        }
        static WATCHING: std::sync::Once = std::sync::Once::new();
        // SAFETY: the child's handler touches only atomics, which is allowed straight after a fork.
        WATCHING.call_once(|| unsafe {
            libc::pthread_atfork(Some(lock), Some(unlock), Some(in_child));
        });
    }
    FORKS.load(Relaxed)
}

/// Makes any fork wait until `work` is done. A background thread needs this, because the locks
/// that it held at a fork would stay held for ever in the child.
pub(crate) fn without_forks<T>(work: impl FnOnce() -> T) -> T {
    struct Unlock;
    impl Drop for Unlock {
        fn drop(&mut self) {
            unlock();
        }
    }
    generation();
    lock();
    let _held = Unlock;
    work()
}
