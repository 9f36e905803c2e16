//! Checks on a game that is coded outside gamecat.
//!
//! Such a game may change after its values were stored, so some of its moves are kept as samples,
//! and played again later. Its splits and symmetries may also be false, so they are tested on small
//! positions against an evaluator that uses nothing but moves.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicUsize};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::dynamic::{DynAudit, Position, Ruleset};
use crate::error::{Error, Result, error};
use crate::rules::{Hook, Player};
use crate::store::{Catalogue, Sample, Tablebase};
use crate::util::budget::checkpoint;
use crate::util::memo::Memo;
use crate::util::with_stack;
use crate::util::words::quote;
use crate::value::{Id, Values};

/// Every position is a sample until there are this many. After that each size gives a few.
const DENSE_SAMPLES: usize = 40;
/// The new positions that the plain evaluator may visit for one test, and for all of them.
const POSITIONS_PER_TEST: i64 = 300;
const POSITIONS: i64 = 6000;
/// Meeting this many positions costs as much as visiting one.
const MEETINGS: i64 = 16;
/// How many rows of a file without samples are computed again.
const ROWS: usize = 64;

pub(super) struct Audit {
    /// The same game without the audit, so that the audit's own calls are not observed.
    rules: Ruleset,
    pub(super) samples: Arc<Mutex<Vec<Sample>>>,
    /// How often moves have been listed: at each class of sizes, and last at any size.
    listings: [AtomicU32; 129],
    largest_sample: AtomicUsize,
    /// Larger positions have too many followers to be tested.
    largest_test: AtomicUsize,
    /// The work that tests may still do, in meetings.
    credit: AtomicI64,
    plain: OnceLock<PlainEvaluator>,
    /// The first counterexample. Every later call fails with it.
    failure: OnceLock<Error>,
}

struct PlainEvaluator {
    values: Values,
    known: Memo<Position, Id>,
    tested: Memo<(Hook, Position), ()>,
}

impl PlainEvaluator {
    /// A position's value from its moves alone, unless that takes more new positions than `room`.
    fn value(&self, position: &Position, room: &mut i64) -> Result<Option<Id>> {
        let known = self.known.get(position);
        if known.is_some() || *room == 0 {
            return Ok(known);
        }
        *room -= 1;
        let mut sides = [Vec::new(), Vec::new()];
        for (player, side) in Player::BOTH.into_iter().zip(&mut sides) {
            for after in options(position, player)? {
                let Some(g) = with_stack(|| self.value(&after, room))? else { return Ok(None) };
                side.push(g);
            }
        }
        let g = self.values.arena().game(&sides[0], &sides[1])?;
        self.known.insert(position.clone(), g);
        Ok(Some(g))
    }
}

fn options(position: &Position, player: Player) -> Result<Vec<Position>> {
    let mut options = Vec::new();
    position.each_move(player, &mut |after| checkpoint(64).map(|()| options.push(after)))?;
    Ok(options)
}

fn sample(position: &Position) -> Result<Sample> {
    let mut lists = Vec::new();
    for player in Player::BOTH {
        let mut options = options(position, player)?;
        options.sort_by_cached_key(Position::to_string);
        options.dedup();
        let ends = options.first().into_iter().chain(options.last());
        lists.extend(ends.map(Position::components).collect::<Result<Vec<_>>>()?);
        lists.push(options);
    }
    let parts = position.components()?;
    lists.push(parts.iter().map(|part| Ok(part.0.normalize()?.0)).collect::<Result<_>>()?);
    let texts = lists.iter().map(|list| {
        let mut texts = Vec::from_iter(list.iter().map(Position::to_string));
        texts.sort_unstable();
        texts
    });
    let record = serde_json::json!([position.size(), Vec::from_iter(texts)]).to_string();
    let behaviour = blake3::hash(record.as_bytes()).to_hex()[..32].into();
    Ok(Sample { size: position.size() as u32, position: position.to_string(), behaviour })
}

impl Audit {
    pub(super) fn new(rules: Ruleset) -> Self {
        Self {
            rules,
            samples: Arc::default(),
            listings: std::array::from_fn(|_| AtomicU32::new(0)),
            largest_sample: 0.into(),
            largest_test: usize::MAX.into(),
            credit: (POSITIONS * MEETINGS).into(),
            plain: OnceLock::new(),
            failure: OnceLock::new(),
        }
    }

    /// Hears that a hook is about to be called on a position of this size.
    #[inline]
    pub(super) fn observe(
        &self,
        hook: Hook,
        size: usize,
        position: &dyn Fn() -> Position,
    ) -> Result<()> {
        if let Some(failure) = self.failure.get() {
            return Err(failure.clone());
        }
        match hook {
            Hook::Moves => self.consider_sample(size, position),
            _ if size <= self.largest_test.load(Relaxed) && self.credit.load(Relaxed) > 0 => {
                self.test(hook, position())
            }
            _ => Ok(()),
        }
    }

    fn consider_sample(&self, size: usize, position: &dyn Fn() -> Position) -> Result<()> {
        // Past a million calls a counter is only read, so that threads do not contend for it.
        let count = |counter: &AtomicU32| match counter.load(Relaxed) {
            done @ 1_000_000.. => done,
            _ => counter.fetch_add(1, Relaxed) + 1,
        };
        let class = if size < 32 { size } else { (12 + 4 * size.ilog2() as usize).min(127) };
        let (own, total) = (count(&self.listings[class]), count(&self.listings[128]));
        if total < 1_000_000 {
            // A long job earns more tests, so that they reach more of its positions.
            self.credit.fetch_add(1, Relaxed);
        }
        let is_largest = size > self.largest_sample.load(Relaxed);
        let is_spread = own.is_power_of_two() && own.ilog2() % 5 == 0;
        if !is_largest && !is_spread && (total > 4096 || self.samples.lock().len() >= DENSE_SAMPLES)
        {
            return Ok(());
        }
        let position = position();
        let text = position.to_string();
        if self.samples.lock().iter().any(|known| known.position == text) {
            return Ok(());
        }
        let (sample, last) = (sample(&position)?, self.largest_sample.fetch_max(size, Relaxed));
        let mut samples = self.samples.lock();
        // A family meets ever larger positions, and only the latest of them need be kept.
        if is_largest && !is_spread && samples.len() >= DENSE_SAMPLES {
            samples.pop_if(|known| known.size as usize == last);
        }
        if samples.iter().all(|known| known.position != text) {
            samples.push(sample);
        }
        Ok(())
    }

    /// Compares a position's value with that of its parts, or of its normal form.
    #[inline(never)]
    fn test(&self, hook: Hook, position: Position) -> Result<()> {
        let plain = self.plain.get_or_init(|| {
            let values = Values::new();
            let (known, tested) =
                (Memo::new(values.arena().meter()), Memo::new(values.arena().meter()));
            PlainEvaluator { values, known, tested }
        });
        self.credit.fetch_sub(1, Relaxed);
        if plain.tested.get(&(hook, position.clone())).is_some() {
            return Ok(());
        }
        let (others, negated) = match hook {
            Hook::Components => (position.components()?, false),
            _ => position.0.normalize().map(|(normal, negated)| (vec![normal], negated))?,
        };
        if negated || others != [position.clone()] {
            let mut room = POSITIONS_PER_TEST;
            let all = [&position].into_iter().chain(&others).map(|it| plain.value(it, &mut room));
            let values = all.collect::<Result<Option<Vec<_>>>>()?;
            self.credit.fetch_sub(MEETINGS * (POSITIONS_PER_TEST - room), Relaxed);
            let Some(values) = values else {
                self.largest_test.fetch_min(position.size() * 3 / 4, Relaxed);
                return Ok(());
            };
            let arena = plain.values.arena();
            let sum = arena.total(values[1..].iter().copied())?;
            if sum.negated_if(negated) != values[0] {
                let [own, sum] = [arena.text(values[0])?, arena.text(sum)?];
                let texts =
                    Vec::from_iter(others.iter().map(|other| quote(&other.to_string()))).join(", ");
                let (method, found) = match (hook, negated) {
                    (Hook::Components, _) => {
                        ("components", format!("its parts [{texts}] add up to {sum}"))
                    }
                    (_, false) => ("images", format!("its image {texts} is worth {sum}")),
                    (_, true) => {
                        ("negative or images", format!("its negative {texts} is worth {sum}"))
                    }
                };
                let (name, text) = (self.rules.name(), quote(&position.to_string()));
                let failure = error!(
                    Input,
                    "the {method} of {name} must be wrong: by its moves {text} is worth {own}, but {found}"
                );
                return Err(self.failure.get_or_init(|| failure).clone());
            }
        }
        plain.tested.insert((hook, position), ());
        Ok(())
    }

    /// The first of these samples in which the game now does otherwise.
    fn first_change<'a>(&self, samples: &'a [Sample]) -> Result<Option<&'a Sample>> {
        for old in samples {
            match self.rules.parse(&old.position).and_then(|position| sample(&position)) {
                Err(cause) if cause.is_exhaustion() => return Err(cause),
                Ok(new) if new == *old => (),
                _ => return Ok(Some(old)),
            }
        }
        Ok(None)
    }

    /// Checks a file that has no samples. It computes a spread of its rows again, and returns the
    /// first that differs.
    fn first_wrong_row(&self, catalogue: &Catalogue, values: &Values) -> Result<Option<String>> {
        let tablebase = Tablebase::new([catalogue], self.rules.identity(), values)?;
        let (sizes, backend) = (tablebase.shape_counts()?, self.rules.backend(values, None)?);
        let rows_per_size = ROWS.div_ceil(sizes.len().max(1)) as u64;
        for (size, count) in sizes {
            let (mut rows, mut seen) = (Vec::new(), 0);
            tablebase.each_shape(size as usize, &mut |shape, g| {
                rows.extend(
                    (seen % count.div_ceil(rows_per_size) == 0).then(|| (shape.to_string(), g)),
                );
                seen += 1;
                Ok(())
            })?;
            for (shape, g) in rows {
                match self.rules.parse(&shape).and_then(|region| backend.compute(&region)) {
                    Err(cause) if cause.is_exhaustion() => return Err(cause),
                    Ok(value) if value == g => (),
                    _ => return Ok(Some(shape)),
                }
            }
        }
        Ok(None)
    }
}

impl DynAudit for Audit {
    fn has_changed(&self) -> bool {
        let samples = self.samples.lock().clone();
        self.failure.get().is_some() || !matches!(self.first_change(&samples), Ok(None))
    }

    fn check_against(&self, catalogue: &Catalogue, values: &Values) -> Result<()> {
        let Some(stored) = catalogue.identity(self.rules.name())? else { return Ok(()) };
        let samples = stored.samples.lock().clone();
        let change = values.arena().budget.watch(|| match samples.is_empty() {
            true => self.first_wrong_row(catalogue, values),
            false => Ok(self.first_change(&samples)?.map(|sample| sample.position.clone())),
        })?;
        let conflict = |at: String| stored.conflict(&format!(", which differ at {}", quote(&at)));
        change.map_or(Ok(()), |position| Err(conflict(position).in_file(catalogue.path())))
    }
}
