//! Loops on the rayon pool.
//!
//! Jobs are compiled once for each ruleset, and rayon's iterators are much code each time. These
//! wrappers compile them once in all, at the price of an indirect call for each run of items.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use rayon::ThreadPool;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::budget::{self, Call};
use super::{fork, mix_bits};
use crate::error::Result;

/// A fork leaves the threads of rayon's own pool behind, so a child has a pool of its own.
fn pool_after_fork() -> Option<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let generation = fork::generation();
    if generation == 0 {
        return None;
    }
    let mut pool = POOL.lock();
    pool.take_if(|pool| pool.0 != generation);
    let start = || rayon::ThreadPoolBuilder::new().build().expect("threads for the pool");
    Some(pool.get_or_insert_with(|| (generation, Box::leak(Box::new(start())))).1)
}

/// Runs `work`, which may use rayon's iterators, where there are threads for them.
fn pooled<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match pool_after_fork() {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

fn scope<'a, T>(work: impl FnOnce(&rayon::Scope<'a>) -> T) -> T {
    match pool_after_fork() {
        Some(pool) => pool.in_place_scope(work),
        None => rayon::in_place_scope(work),
    }
}

pub(crate) fn threads() -> usize {
    pool_after_fork().map_or_else(rayon::current_num_threads, ThreadPool::current_num_threads)
}

/// Whether other threads could share this one's work. Inside a pool they have their own.
pub(crate) fn has_helpers() -> bool {
    rayon::current_thread_index().is_none() && threads() > 1 && !budget::is_attempting()
}

/// Runs `work` on every number below `count`, and stops soon after an error.
pub(crate) fn each(count: usize, work: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
    let call = Call::current();
    pooled(|| (0..count).into_par_iter().with_max_len(1).try_for_each(|at| call.run(|| work(at))))
}

/// Cuts `0..count` into enough runs to keep every thread busy, and gives their results in order.
pub(crate) fn runs<U: Send>(
    count: usize,
    work: impl Fn(Range<usize>) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let length = count.div_ceil(32 * threads()).max(1);
    let results: Vec<Mutex<Option<U>>> =
        (0..count.div_ceil(length)).map(|_| Mutex::new(None)).collect();
    each(results.len(), &|run| {
        let result = work(run * length..count.min((run + 1) * length))?;
        *results[run].lock() = Some(result);
        Ok(())
    })?;
    Ok(results.into_iter().filter_map(Mutex::into_inner).collect())
}

/// The result of `work` on each number below `count`, in order.
pub(crate) fn tabulate<U: Send>(
    count: usize,
    work: &(dyn Fn(usize) -> Result<U> + Sync),
) -> Result<Vec<U>> {
    let runs = runs(count, |run| {
        let mut results = Vec::with_capacity(run.len());
        run.into_iter().try_for_each(|at| work(at).map(|result| results.push(result)))?;
        Ok(results)
    })?;
    let mut all = Vec::with_capacity(count);
    runs.into_iter().for_each(|mut run| all.append(&mut run));
    Ok(all)
}

pub(crate) fn map<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    tabulate(items.len(), &|at| work(&items[at]))
}

/// The sums, place by place, of what `work` counts for each number below `count`.
pub(crate) fn totals<const N: usize>(
    count: usize,
    work: &(dyn Fn(usize) -> Result<[u64; N]> + Sync),
) -> Result<[u64; N]> {
    let add = |a: [u64; N], b: [u64; N]| std::array::from_fn(|at| a[at] + b[at]);
    let parts = runs(count, |mut run| run.try_fold([0; N], |sum, at| Ok(add(sum, work(at)?))))?;
    Ok(parts.into_iter().fold([0; N], add))
}

pub(crate) fn sort<T: Ord + Send>(items: &mut [T]) {
    pooled(|| items.par_sort_unstable());
}

/// Runs `helped` in the pool while the calling thread runs `own`, which may hold a connection.
pub(crate) fn beside(
    helped: &mut (dyn FnMut() -> Result<()> + Send),
    own: &mut dyn FnMut() -> Result<()>,
) -> Result<()> {
    // With one thread, nothing may run beside the caller.
    if threads() == 1 {
        return own().and_then(|()| helped());
    }
    let (mut done, call) = (Ok(()), Call::current());
    scope(|scope| {
        scope.spawn(|_| done = call.run(helped));
        own()
    })?;
    done
}

/// Makes results in parallel and consumes them in order, a page at a time. The calling thread
/// consumes one page while the pool prepares the next.
pub(crate) fn pipeline<U: Send>(
    count: usize,
    prepare: &(dyn Fn(usize) -> Result<U> + Sync),
    consume: &mut dyn FnMut(Vec<U>) -> Result<()>,
) -> Result<()> {
    const PAGE: usize = 16_384;
    let page = |start: usize| tabulate(PAGE.min(count - start), &|at| prepare(start + at));
    let mut ready = None;
    for start in (0..count).step_by(PAGE) {
        let mut prepared = Vec::new();
        beside(&mut || page(start).map(|made| prepared = made), &mut || {
            ready.take().map_or(Ok(()), &mut *consume)
        })?;
        ready = Some(prepared);
    }
    ready.map_or(Ok(()), consume)
}

/// Runs the same work on every thread, and gives the first result. The calling thread takes
/// part, since some interruptions can be noticed there alone.
pub(crate) fn race<T: Send>(work: &(dyn Fn() -> T + Sync)) -> T {
    let (first, call) = (Mutex::new(None), Call::current());
    let run = || {
        let result = call.run(work);
        first.lock().get_or_insert(result);
    };
    scope(|scope| {
        (1..threads()).for_each(|_| scope.spawn(|_| run()));
        run();
    });
    first.into_inner().expect("the caller has a result")
}

/// What some work goes by in a [`InProgress`].
pub(crate) fn hash_of(work: &impl Hash) -> u64 {
    mix_bits(FxBuildHasher.hash_one(work))
}

/// Hints, by hash, of what the threads of a [`race`] are working on. A wrong hint only reorders
/// work, and nothing clears one: once the work is done, its result is found first.
pub(crate) struct InProgress(Box<[AtomicU64]>);

impl InProgress {
    const BITS: u32 = 12;

    pub(crate) fn new() -> Self {
        Self((0..1 << Self::BITS).map(|_| AtomicU64::new(0)).collect())
    }

    fn slot(&self, hash: u64) -> &AtomicU64 {
        &self.0[(hash >> (64 - Self::BITS)) as usize]
    }

    pub(crate) fn contains(&self, hash: u64) -> bool {
        self.slot(hash).load(Relaxed) == hash
    }

    pub(crate) fn mark(&self, hash: u64) {
        self.slot(hash).store(hash, Relaxed);
    }
}
