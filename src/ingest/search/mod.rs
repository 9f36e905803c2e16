//! Hunting for records among regions too large to enumerate.
//!
//! A round draws its candidates from streams of their own and admits them in order, so the finds
//! after so many candidates depend on the seed and the starts alone.

mod goal;
mod population;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

pub(crate) use goal::Goal;
pub(crate) use population::Method;

use self::population::{Member, Population, ROUND};
use super::builder::Builder;
use crate::base::error::{ErrorKind, Result, fail};
use crate::base::parallel;
use crate::base::random::Random;
use crate::base::words::quote;
use crate::eval::Evaluator;
use crate::rules::sketch::{fits, vary};
use crate::rules::tuning::{Fit, Medium};
use crate::rules::{Ruleset, components_of, mobility, normal_form};
use crate::store::{Region, Writer, parse};
use crate::value::{Arena, Dyadic, Id, Values};

/// The memo starts afresh past this many bytes, or past half of the memory limit if that is less.
const MEMO_BYTES: u64 = 2 << 30;

/// How often the position in the random streams is stored.
const CHECKPOINT: Duration = Duration::from_secs(10);

/// The stored regions of each size that a search starts from.
const STARTS: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Search {
    pub(crate) goal: Goal,
    pub(crate) method: Method,
    pub(crate) seed: u64,
    /// Positions to start from. Without any, it starts from the catalogue's best.
    pub(crate) from: Vec<String>,
    pub(crate) fit: Option<Fit>,
    pub(crate) max_squares: Option<usize>,
    /// Candidates with more moves than this, for both players together, are too dear to try.
    pub(crate) max_moves: Option<usize>,
    pub(crate) candidates: Option<u64>,
    /// A score at which to stop.
    pub(crate) until: Option<Dyadic>,
}

/// The best region of one size.
#[derive(Clone)]
pub(crate) struct Record {
    pub(crate) shape: String,
    pub(crate) squares: usize,
    pub(crate) score: Dyadic,
    /// In the arena of [`Finds`].
    pub(crate) value: Id,
    /// How many candidates this run had drawn, and its seconds, if it was this run that found it.
    pub(crate) found: Option<(u64, f64)>,
}

/// The best region of each size, best first.
pub(crate) struct Finds {
    pub(crate) values: Values,
    pub(crate) records: Vec<Record>,
}

impl Search {
    fn largest<P: Ruleset>(&self) -> usize {
        self.max_squares.unwrap_or(P::SEARCHED.0).min(u16::MAX.into())
    }

    fn admits<P: Ruleset>(&self, region: &P) -> bool {
        let (squares, moves) = (self.largest::<P>(), P::SEARCHED.1);
        region.size() <= squares
            && self.fit.is_none_or(|fit| fits(region, fit))
            && mobility(region) <= self.max_moves.unwrap_or(moves.max(squares + squares / 5))
    }

    /// The components to start from. It refuses a search that cannot start, before any file is made.
    pub(crate) fn starts<P: Ruleset>(&self) -> Result<Vec<P>> {
        self.goal.check::<P>()?;
        if self.fit.is_some() && !matches!(P::MEDIUM, Medium::Grid { .. }) {
            fail!(Input, "{} has no regions that fit a box; use --max-squares", P::NAME);
        }
        let mut starts = Vec::new();
        for text in &self.from {
            let (parts, text) = (components_of(&text.parse::<P>()?), quote(text));
            if parts.is_empty() {
                fail!(Input, "nobody can move in the start {text}");
            }
            for part in &parts {
                if let Some(fit) = self.fit.filter(|&fit| !fits(part, fit)) {
                    fail!(
                        Input,
                        "the start {text} does not fit the box {}x{}",
                        fit.short,
                        fit.long
                    );
                }
                if !self.admits(part) {
                    let (size, moves) = (part.size(), mobility(part));
                    fail!(
                        Input,
                        "the start {text} has size {size} and {moves} moves; \
                         raise --max-squares or --max-moves"
                    );
                }
            }
            starts.extend(parts);
        }
        Ok(starts)
    }

    fn member<P: Ruleset>(&self, arena: &Arena, region: P, g: Id) -> Result<Member<P>> {
        let key = arena.key(g)?.min(arena.key(-g)?);
        let niche = u64::from_le_bytes(*key.first_chunk().expect("32 bytes"));
        Ok(Member {
            score: self.goal.score(arena, &region, g)?,
            size: region.size(),
            niche,
            region,
        })
    }

    /// A timeout and an interruption end it normally.
    pub(crate) fn run<P: Ruleset>(&self, builder: &Builder) -> Result<Finds> {
        // Finds live in an arena with no limits, so that they can be stored once time is up.
        let values = Values::try_new(builder.values.arena().budget.unlimited())?;
        let mut hunt = Hunt {
            search: self,
            builder,
            writer: Writer::open(builder.catalogue.path(), &values)?,
            values,
            population: Population::<P>::new(self.method, self.largest::<P>().max(1)),
            records: BTreeMap::new(),
            name: format!("search {} {} {}", P::NAME, self.goal.name(), self.seed),
            rounds: 0..0,
            began: Instant::now(),
        };
        let stored = builder.catalogue.metadata(&hunt.name)?;
        let first = stored.and_then(|rounds| rounds.parse::<u32>().ok()).map_or(0, u64::from);
        hunt.rounds = first..first;
        match hunt.run() {
            Err(cause) if !matches!(cause.kind(), ErrorKind::Timeout | ErrorKind::Interrupted) => {
                return Err(cause);
            }
            _ => hunt.checkpoint()?,
        }
        let (drawn, seconds) = hunt.effort();
        builder
            .values
            .arena()
            .budget
            .progress()
            .note(&format!("drew {drawn} candidates in {seconds:.1} s"));
        let mut records: Vec<Record> = hunt.records.into_values().collect();
        records.sort_by_key(|record| (-record.score, record.squares));
        Ok(Finds { values: hunt.values, records })
    }
}

struct Hunt<'a, P> {
    search: &'a Search,
    builder: &'a Builder,
    values: Values,
    writer: Writer,
    population: Population<P>,
    records: BTreeMap<usize, Record>,
    /// Under this name the file counts the rounds played, so that no run repeats an earlier one.
    name: String,
    rounds: std::ops::Range<u64>,
    began: Instant,
}

impl<P: Ruleset> Hunt<'_, P> {
    fn effort(&self) -> (u64, f64) {
        ((self.rounds.end - self.rounds.start) * ROUND as u64, self.began.elapsed().as_secs_f64())
    }

    fn best(&self) -> Option<&Record> {
        self.records.values().min_by_key(|record| -record.score)
    }

    fn is_done(&self) -> bool {
        let reached = |until| self.best().is_some_and(|best| best.score >= until);
        self.search.until.is_some_and(reached)
            || self.search.candidates.is_some_and(|most| self.effort().0 >= most)
    }

    fn run(&mut self) -> Result<()> {
        let budget = &self.builder.values.arena().budget;
        let fresh = || Values::try_new(budget.remaining()).map(|values| Evaluator::new(&values));
        let mut evaluator = fresh()?;
        self.start(&evaluator)?;
        self.builder.values.arena().budget.progress().stage("searching", 0);
        let (mut saved, mut renewed) = (Instant::now(), true);
        while !self.is_done() {
            budget.check_time()?;
            let crowded = match self.round(&evaluator) {
                Err(cause) if cause.kind() == ErrorKind::Memory && !renewed => true,
                done => done.map(|()| {
                    evaluator.arena().budget.memory_held() > MEMO_BYTES.min(budget.max_memory() / 2)
                })?,
            };
            renewed = crowded;
            if crowded {
                drop(evaluator);
                evaluator = fresh()?;
            }
            if saved.elapsed() > CHECKPOINT {
                self.checkpoint()?;
                saved = Instant::now();
            }
        }
        Ok(())
    }

    fn start(&mut self, evaluator: &Evaluator<P>) -> Result<()> {
        let mut members = self.stored()?;
        let given = self.search.starts::<P>()?;
        if !given.is_empty() {
            members.clear();
        }
        for region in given {
            let g = evaluator.component(&region)?;
            let member = self.search.member(evaluator.arena(), region, g)?;
            self.consider(&member, evaluator.arena(), g)?;
            members.push(member);
        }
        members.sort_by_key(Member::rank);
        self.population.seed(&members, &mut Random::new(self.search.seed, "starts", 0));
        Ok(())
    }

    /// The catalogue's best regions of each size. The first of each is the record to beat.
    fn stored(&mut self) -> Result<Vec<Member<P>>> {
        let (catalogue, arena) = (&self.builder.catalogue, self.values.arena());
        let mut members = Vec::new();
        for filter in self.search.goal.filters(&catalogue.hottest(P::NAME)?) {
            let mut best: Vec<(Member<P>, Id)> = Vec::new();
            catalogue.find(&self.values, P::NAME, &filter, |found| {
                let region = parse::<P>(&found.shape)?;
                if self.search.admits(&region) {
                    let member = self.search.member(arena, region, found.value)?;
                    let at = best.partition_point(|old| old.0.rank() <= member.rank());
                    best.insert(at, (member, found.value));
                    best.truncate(STARTS);
                }
                self.builder.values.arena().budget.step()
            })?;
            if let Some((Member { region, size, score, .. }, value)) = best.first().cloned() {
                let record =
                    Record { shape: region.to_string(), squares: size, score, value, found: None };
                self.records.insert(size, record);
            }
            members.extend(best.into_iter().map(|entry| entry.0));
        }
        Ok(members)
    }

    fn round(&mut self, evaluator: &Evaluator<P>) -> Result<()> {
        let (search, round, arena) = (self.search, self.rounds.end, evaluator.arena());
        let population = &self.population;
        let tried = parallel::tabulate(ROUND, &|slot| {
            let mut random = Random::new(search.seed, "search", round * ROUND as u64 + slot as u64);
            let child = vary(population.parent(slot, &mut random), &mut random)?;
            let Some(region) = child.filter(|child| search.admits(child)) else { return Ok(None) };
            let (region, _) = region.memo_form();
            let g = evaluator.component(&region)?;
            Ok(Some((search.member(arena, region, g)?, g)))
        })?;
        self.rounds.end += 1;
        let mut random = Random::new(search.seed, "admit", round);
        for (slot, tried) in tried.into_iter().enumerate() {
            if let Some((member, g)) = tried {
                self.consider(&member, arena, g)?;
                self.population.admit(slot, member, round, &mut random);
            }
        }
        Ok(())
    }

    /// Stores a region that beats every other of its size.
    fn consider(&mut self, member: &Member<P>, arena: &Arena, g: Id) -> Result<()> {
        let Member { size, score, .. } = *member;
        let beaten = self.records.get(&size).is_some_and(|record| record.score >= score);
        if beaten || !self.search.goal.counts(arena, g) {
            return Ok(());
        }
        let (normal, negated) = normal_form(&arena.budget, &member.region)?;
        let value = self.values.arena().adopt(arena, g.negated_if(negated))?;
        let region = Region::new(self.values.arena(), &normal, Some(value))?;
        self.writer
            .write(|batch| batch.ruleset(P::NAME).and_then(|row| batch.region(row, &region)))?;
        let leads = self.best().is_none_or(|best| (-score, size) < (-best.score, best.squares));
        let (shape, (drawn, seconds)) = (normal.to_string(), self.effort());
        if leads {
            let goal = self.search.goal.name();
            let news = format!("{goal} {score} at size {size} after {seconds:.1} s: {shape}");
            self.builder.values.arena().budget.progress().note(&news);
            self.builder.values.arena().budget.progress().stage("searching", 0);
        }
        let found = Some((drawn, seconds));
        self.records.insert(size, Record { shape, squares: size, score, value, found });
        Ok(())
    }

    fn checkpoint(&mut self) -> Result<()> {
        self.writer.write(|batch| batch.set_metadata(&self.name, &self.rounds.end.to_string()))
    }
}
