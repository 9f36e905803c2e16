//! Values for a solver: from catalogues if they are there, and otherwise computed and kept.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::base::error::{Result, fail};
use crate::base::memo::Memo;
use crate::eval::{Evaluator, Known};
use crate::rules::{Ruleset, normal_form};
use crate::store::{Catalogue, Region, Writer};
use crate::value::{Id, Value, Values};

/// New regions are written when this many wait, or when the oldest has waited this long.
const BATCH: (usize, Duration) = (4096, Duration::from_secs(2));

/// Where a position's value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Source {
    /// Every component was stored, or was waiting to be.
    Catalogue,
    /// Some component was computed.
    Computed,
}

impl Source {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Catalogue => "catalogue",
            Self::Computed => "computed",
        }
    }
}

/// What an [`Oracle`] has been asked, counted in components.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Those that a catalogue had.
    pub hits: u64,
    /// Those that none had.
    pub misses: u64,
    /// Of the misses, those whose values were computed.
    pub computed: u64,
}

/// Catalogues as a command line names them: the first is the one that may grow.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shelf {
    pub(crate) files: Vec<PathBuf>,
    pub(crate) grow: bool,
}

impl Shelf {
    pub(crate) fn oracle<P: Ruleset>(&self, values: &Values) -> Result<Oracle<P>> {
        // The others are opened first, so that a missing one leaves no new file behind.
        let (grown, read) = self.files.split_at(usize::from(self.grow).min(self.files.len()));
        let oracle = read.iter().try_fold(Oracle::new(values), Oracle::read)?;
        grown.iter().try_fold(oracle, Oracle::grow)
    }
}

struct Growth {
    writer: Writer,
    waiting: Vec<Region>,
    since: Instant,
}

/// Answers from any number of catalogues, computes what they lack, and keeps that in one of them.
///
/// Any number of threads can share it, and any number of processes can grow one file. Writes are
/// batched. Dropping it writes what is waiting but cannot report a failure: call
/// [`flush`](Self::flush) to hear of one.
///
/// ```
/// use gamecat::{Domineering, Oracle, Values};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let mine = folder.path().join("mine.db");
/// let values = Values::new();
/// let oracle = Oracle::<Domineering>::new(&values).read("catalogues/standard.db")?.grow(&mine)?;
/// let (g, _) = oracle.value(&"1x9".parse()?)?;
/// assert_eq!(values.text(g)?, "-4");
/// assert_eq!(oracle.statistics().misses, 1);
/// oracle.flush()?;
/// # Ok::<(), gamecat::Error>(())
/// ```
pub struct Oracle<P: Ruleset> {
    evaluator: Evaluator<P>,
    catalogues: Vec<Catalogue>,
    growth: Option<Mutex<Growth>>,
    /// What the catalogues have answered, and what is on its way into one.
    stored: Known<P>,
    /// What the solver has found them to lack.
    absent: Memo<P, ()>,
    hits: AtomicU64,
    misses: AtomicU64,
    computed: AtomicU64,
}

impl<P: Ruleset> Oracle<P> {
    /// An oracle with no catalogue yet.
    pub fn new(values: &Values) -> Self {
        Self {
            evaluator: Evaluator::new(values),
            catalogues: Vec::new(),
            growth: None,
            stored: Known::new(values.arena()),
            absent: Memo::new(values.arena().meter()),
            hits: 0.into(),
            misses: 0.into(),
            computed: 0.into(),
        }
    }

    /// Adds a catalogue to look in, which is never changed.
    pub fn read(mut self, path: impl AsRef<Path>) -> Result<Self> {
        self.catalogues.push(Catalogue::open_within(path, self.evaluator.values())?);
        Ok(self)
    }

    /// Adds the one catalogue that also keeps what is computed, creating it if there is none.
    pub fn grow(mut self, path: impl AsRef<Path>) -> Result<Self> {
        if self.growth.is_some() {
            fail!(Input, "an oracle grows only one catalogue");
        }
        let writer = Writer::open(path.as_ref(), self.evaluator.values())?;
        self.growth =
            Some(Mutex::new(Growth { writer, waiting: Vec::new(), since: Instant::now() }));
        self.read(path)
    }

    /// The value of a position, and where it came from. If it fails, components that were
    /// computed before the failure are still kept.
    pub fn value(&self, position: &P) -> Result<(Value, Source)> {
        let values = self.evaluator.values();
        if self.catalogues.is_empty() {
            return Ok((self.evaluator.value(position)?, Source::Computed));
        }
        let mut source = Source::Catalogue;
        let sum = crate::eval::sum_of(values.arena(), position, |component| {
            let (value, hit) = self.component(component, true)?;
            source = if hit { source } else { Source::Computed };
            Ok(value)
        })?;
        Ok((values.wrap(sum.expect("every component is computed")), source))
    }

    /// The value of a position if the catalogues have every component. Nothing is computed.
    pub fn probe(&self, position: &P) -> Result<Option<Value>> {
        let values = self.evaluator.values();
        let sum = crate::eval::sum_of(values.arena(), position, |part| {
            Ok(self.component(part, false)?.0)
        })?;
        Ok(sum.map(|id| values.wrap(id)))
    }

    /// The hits and misses so far. With no catalogue, nothing is counted.
    pub fn statistics(&self) -> Statistics {
        let [hits, misses, computed] =
            [&self.hits, &self.misses, &self.computed].map(|n| n.load(Relaxed));
        Statistics { hits, misses, computed }
    }

    /// Writes whatever is waiting. After a failure it is still waiting.
    pub fn flush(&self) -> Result<()> {
        self.growth.as_ref().map_or(Ok(()), |growth| write::<P>(&mut growth.lock()))
    }

    /// A component's value, and whether a catalogue had it.
    fn component(&self, component: &P, compute: bool) -> Result<(Option<Id>, bool)> {
        let (normal, negated) = normal_form(&self.evaluator.arena().budget, component)?;
        let mut value = self.find(&normal)?;
        let hit = value.is_some();
        (if hit { &self.hits } else { &self.misses }).fetch_add(1, Relaxed);
        if !hit && compute {
            let computed = self.evaluator.component(&normal)?;
            self.computed.fetch_add(1, Relaxed);
            self.keep(&normal, computed)?;
            value = Some(computed);
        }
        Ok((value.map(|g| g.negated_if(negated)), hit))
    }

    fn find(&self, normal: &P) -> Result<Option<Id>> {
        if let Some(value) = self.stored.get(normal) {
            return Ok(Some(value));
        }
        for catalogue in &self.catalogues {
            if let Some(value) = catalogue.lookup(self.evaluator.values(), normal)? {
                self.stored.insert(normal, value)?;
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn keep(&self, normal: &P, value: Id) -> Result<()> {
        let Some(growth) = &self.growth else { return Ok(()) };
        let region = Region::new(self.evaluator.arena(), normal, Some(value))?;
        self.stored.insert(normal, value)?;
        let mut growth = growth.lock();
        if growth.waiting.is_empty() {
            growth.since = Instant::now();
        }
        growth.waiting.push(region);
        if growth.waiting.len() >= BATCH.0 || growth.since.elapsed() >= BATCH.1 {
            write::<P>(&mut growth)?;
        }
        Ok(())
    }

    /// Whether a catalogue has a component's value. It counts as neither a hit nor a miss.
    pub(crate) fn has(&self, component: &P) -> Result<bool> {
        Ok(self.find(&normal_form(&self.evaluator.arena().budget, component)?.0)?.is_some())
    }

    /// The size of the largest region that a catalogue has a value for.
    pub(crate) fn largest(&self) -> Result<usize> {
        self.catalogues.iter().try_fold(0, |most, file| Ok(most.max(file.largest(P::NAME)?)))
    }

    /// For a search, which asks the same things often: computes up to one size, only looks up to
    /// another, and leaves larger components alone.
    pub(crate) fn within(
        &self,
        component: &P,
        (compute, look): (usize, usize),
    ) -> Result<Option<Id>> {
        let size = component.size();
        if self.catalogues.is_empty() || size > compute.max(look) {
            return (size <= compute).then(|| self.evaluator.component(component)).transpose();
        }
        let (form, _) = component.memo_form();
        if self.absent.get(&form).is_some() {
            return (size <= compute).then(|| self.evaluator.component(component)).transpose();
        }
        let (value, hit) = self.component(component, size <= compute)?;
        if !hit && (value.is_none() || self.growth.is_none()) {
            self.absent.insert(form, ());
        }
        Ok(value)
    }
}

fn write<P: Ruleset>(growth: &mut Growth) -> Result<()> {
    let Growth { writer, waiting, .. } = growth;
    if !waiting.is_empty() {
        waiting.sort_unstable_by_key(|region| region.key);
        writer.write(|batch| {
            let ruleset = batch.ruleset(P::NAME)?;
            waiting.iter().try_for_each(|region| batch.region(ruleset, region).map(drop))
        })?;
        waiting.clear();
    }
    Ok(())
}

impl<P: Ruleset> Drop for Oracle<P> {
    fn drop(&mut self) {
        self.flush().ok();
    }
}
