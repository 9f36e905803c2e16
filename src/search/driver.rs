//! Hunting for records among regions too large to enumerate.
//!
//! A round draws its candidates from streams of their own and admits them in order, so the finds
//! after so many candidates depend on the seed and the starts alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::compose::{Composer, RoundSettings};
use super::goal::Goal;
use super::pieces::PieceEvaluator;
use super::population::{Candidate, Method, Population, ROUND};
use super::sketch::{fits, vary};
use crate::engine::{DynBackend, Position, Ruleset};
use crate::error::{ErrorKind, Result, error, fail};
use crate::jobs::Builder;
use crate::rules::{Fit, Medium};
use crate::store::Writer;
use crate::util::parallel;
use crate::util::random::Random;
use crate::util::words::quote;
use crate::value::{Arena, Dyadic, Id, Rational, Value, Values};

/// The memo starts afresh past this many bytes, or past half of the memory limit if that is less.
const MEMO_BYTES: u64 = 2 << 30;

/// How often the position in the random streams is stored.
const CHECKPOINT: Duration = Duration::from_secs(10);

/// The stored regions of each size that a search starts from.
const STARTS: usize = 64;

/// What [`Builder::search`] hunts for, and how. Without `candidates` or `until`, only a timeout or
/// an interruption ends it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Search {
    rules: Ruleset,
    goal: Goal,
    /// How candidates are made and kept. The default is evolution.
    pub method: Method,
    /// The seed of every random choice, by default 1.
    pub seed: u64,
    /// Positions to start from. Without any, it starts from the catalogue's best.
    pub from: Vec<Position>,
    /// A box that every candidate must fit.
    pub fit: Option<Fit>,
    /// The largest region to try.
    pub max_size: Option<usize>,
    /// Regions with more moves than this, for both players together, are too expensive to try.
    pub max_moves: Option<usize>,
    /// Stops after drawing this many candidates.
    pub candidates: Option<u64>,
    /// Stops once a region scores this much.
    pub until: Option<Rational>,
}

/// The best region of one size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// The region's text.
    pub shape: String,
    /// The region's size.
    pub size: usize,
    /// What the goal makes of it.
    pub score: Rational,
    /// The region's value, in the `Values` that come with the records.
    pub value: Value,
    /// How many candidates this run had drawn, and its seconds, if it was this run that found it.
    pub found: Option<(u64, f64)>,
}

impl Search {
    /// A search with the defaults of its game.
    pub fn new(rules: &Ruleset, goal: Goal) -> Self {
        let (method, from, fit, max_size, max_moves, candidates, until) = Default::default();
        Self {
            rules: rules.clone(),
            goal,
            method,
            seed: 1,
            from,
            fit,
            max_size,
            max_moves,
            candidates,
            until,
        }
    }

    /// Refuses a search that cannot start, so that no file need be made for it.
    pub fn check(&self) -> Result<()> {
        self.starts().map(drop)
    }

    fn largest(&self) -> usize {
        self.max_size.unwrap_or(self.rules.search_limits().0).min(u16::MAX.into())
    }

    fn admits(&self, region: &Position) -> Result<bool> {
        let (squares, moves) = (self.largest(), self.rules.search_limits().1);
        Ok(region.size() <= squares
            && self.fit.is_none_or(|fit| fits(region, fit))
            && region.mobility()? <= self.max_moves.unwrap_or(moves.max(squares + squares / 5)))
    }

    /// The components to start from.
    fn starts(&self) -> Result<Vec<Position>> {
        self.goal.check(&self.rules)?;
        if self.fit.is_some() && !matches!(self.rules.medium(), Medium::Grid { .. }) {
            fail!(Input see "max_squares", "{} has no regions that fit a box", self.rules.name());
        }
        if self.method == Method::Composition && !matches!(self.rules.medium(), Medium::Grid { .. })
        {
            fail!(Input see "method", "{} has no grid to compose on", self.rules.name());
        }
        let mut starts = Vec::new();
        for start in &self.from {
            let (parts, text) = (start.components()?, quote(&start.label()));
            if !start.rules().is(&self.rules) {
                fail!(Input, "the start {text} is no position of {}", self.rules.name());
            }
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
                if !self.admits(part)? {
                    let (size, moves) = (part.size(), part.mobility()?);
                    let setting = if size > self.largest() { "max_squares" } else { "max_moves" };
                    let cause = error!(Input, "the start {text} has size {size} and {moves} moves");
                    return Err(cause.see(setting));
                }
            }
            starts.extend(parts);
        }
        Ok(starts)
    }

    fn member(&self, arena: &Arena, region: Position, g: Id) -> Result<Candidate> {
        let key = arena.key(g)?.min(arena.key(-g)?);
        let niche = u64::from_le_bytes(*key.first_chunk().expect("32 bytes"));
        Ok(Candidate {
            score: self.goal.score(arena, Some(&region), g)?,
            size: region.size(),
            niche,
            region,
        })
    }
}

impl Builder {
    /// Hunts for records, and stores each region that beats every other of its size. A timeout or
    /// an interruption ends it normally. It returns the best of each size, best first, and the
    /// values that they belong to, which are new and have no limits.
    pub fn search(&mut self, search: &Search) -> Result<(Values, Vec<Record>)> {
        let (builder, values) = (&*self, Values::try_new(self.engine.budget().unlimited())?);
        let mut hunt = SearchRun {
            search,
            builder,
            writer: Writer::open(builder.catalogue.path(), &values)?,
            values,
            stock: Population::new(search.method, search.largest().max(1)),
            records: BTreeMap::new(),
            name: format!("search {} {} {}", search.rules.name(), search.goal.name(), search.seed),
            rounds: 0..0,
            began: Instant::now(),
            composer: None,
            misfit: None,
        };
        search.rules.check_against(&builder.catalogue, builder.engine.values())?;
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
        hunt.note(&format!("drew {drawn} candidates in {seconds:.1} s"));
        if let Some(Composer { pool, schemes, .. }) = &hunt.composer {
            let [pieces, classes, most] = pool.extent();
            hunt.note(&format!(
                "sorted {pieces} pieces, kept {classes} classes of up to {most} squares, and scored {schemes} schemes"
            ));
        }
        let mut records: Vec<Record> = hunt.records.into_values().collect();
        records.sort_by_key(|record| (-record.score, record.size));
        Ok((hunt.values, records))
    }
}

/// An arena with an evaluator, which are dropped together when memory runs short.
type Workspace = (Values, Arc<dyn DynBackend>);

struct SearchRun<'a> {
    search: &'a Search,
    builder: &'a Builder,
    values: Values,
    writer: Writer,
    stock: Population,
    records: BTreeMap<usize, Record>,
    /// Under this name the file counts the rounds played, so that no run repeats an earlier one.
    name: String,
    rounds: std::ops::Range<u64>,
    began: Instant,
    composer: Option<Composer>,
    /// The best score, and the size, of a graph that did not fit the plane.
    misfit: Option<(Dyadic, Reverse<usize>)>,
}

impl SearchRun<'_> {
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
        let budget = self.builder.engine.budget();
        let rules = &self.search.rules;
        let workspace =
            |values: Values| rules.backend(&values, None).map(|backend| (values, backend));
        let fresh = || Values::try_new(budget.remaining()).and_then(workspace);
        let mut evaluator = fresh()?;
        self.start(&evaluator)?;
        self.compose_in(&evaluator)?;
        self.builder.engine.budget().progress().stage("searching", 0);
        let (mut saved, mut renewed) = (Instant::now(), true);
        while !self.is_done() {
            budget.check_time()?;
            let crowded = match self.round(&evaluator) {
                Err(cause) if cause.kind() == ErrorKind::Memory && !renewed => true,
                done => done.map(|()| {
                    evaluator.0.arena().budget.memory_held()
                        > MEMO_BYTES.min(budget.max_memory() / 2)
                })?,
            };
            renewed = crowded;
            if crowded {
                // An empty workspace takes the old one's place, so that the new has its memory.
                self.compose_in(&workspace(Values::new())?)?;
                drop(evaluator);
                evaluator = fresh()?;
                self.compose_in(&evaluator)?;
            }
            if saved.elapsed() > CHECKPOINT {
                self.checkpoint()?;
                saved = Instant::now();
            }
        }
        Ok(())
    }

    fn note(&self, news: &str) {
        self.builder.engine.budget().progress().note(news);
    }

    fn compose_in(&mut self, (values, backend): &Workspace) -> Result<()> {
        let search = self.search;
        if search.method == Method::Composition {
            let evaluator = PieceEvaluator::new(&search.rules, values, backend)?;
            match &mut self.composer {
                Some(composer) => composer.evaluator = evaluator,
                None => {
                    self.composer = Some(Composer::new(evaluator, search.goal, search.largest())?)
                }
            }
        }
        Ok(())
    }

    /// The regions of a round that hangs pieces on cores. One round in eight evolves the cores instead.
    fn composites(&mut self) -> Result<Option<Vec<Position>>> {
        let (search, round, stock) = (self.search, self.rounds.end, &self.stock);
        let Some(composer) = self.composer.as_mut().filter(|_| round % 8 != 0) else {
            return Ok(None);
        };
        let records = self.records.iter().map(|(&size, it)| Ok((size, it.score.try_into()?)));
        let made = composer.round(&RoundSettings {
            goal: search.goal,
            records: records.collect::<Result<_>>()?,
            core: &|random| stock.core(random).cloned(),
            random: &|slot| {
                Random::new(search.seed, "compose", round * 2 * ROUND as u64 + slot as u64)
            },
        })?;
        for (score, size, graph) in &made.graphs {
            // A score between two nimbers only says how near a value is to one.
            let is_real = search.goal != Goal::Nimber || score.is_integer();
            if is_real && self.misfit < Some((*score, Reverse(*size))) {
                self.misfit = Some((*score, Reverse(*size)));
                let goal = search.goal.name();
                self.note(&format!("{goal} {score} at size {size}, by its classes, with no fit in the plane: {graph}"));
            }
        }
        Ok(Some(made.regions))
    }

    fn start(&mut self, evaluator: &Workspace) -> Result<()> {
        let mut members = self.stored()?;
        members.retain(|member| self.stock.takes(member.size));
        let given = self.search.starts()?;
        if !given.is_empty() {
            members.clear();
        }
        for region in given {
            let g = evaluator.1.compute(&region)?;
            let member = self.search.member(evaluator.0.arena(), region, g)?;
            self.consider(&member, evaluator.0.arena(), g)?;
            members.push(member);
        }
        members.sort_by_key(Candidate::rank);
        self.stock.seed(&members, &mut Random::new(self.search.seed, "starts", 0));
        Ok(())
    }

    /// The catalogue's best regions of each size. The first of each is the record to beat.
    fn stored(&mut self) -> Result<Vec<Candidate>> {
        let (catalogue, arena) = (&self.builder.catalogue, self.values.arena());
        let mut members = Vec::new();
        for filter in self.search.goal.filters(&catalogue.hottest(self.search.rules.name())?) {
            let mut best: Vec<(Candidate, Id)> = Vec::new();
            catalogue.find(&self.values, self.search.rules.name(), &filter, |found| {
                let region = self.search.rules.stored(&found.shape)?;
                if self.search.admits(&region)? {
                    let member = self.search.member(arena, region, found.value)?;
                    let at = best.partition_point(|old| old.0.rank() <= member.rank());
                    best.insert(at, (member, found.value));
                    best.truncate(STARTS);
                }
                self.builder.engine.budget().step()
            })?;
            if let Some((Candidate { region, size, score, .. }, value)) = best.first().cloned() {
                let (score, value) = (score.into(), self.values.wrap(value));
                let record = Record { shape: region.to_string(), size, score, value, found: None };
                self.records.insert(size, record);
            }
            members.extend(best.into_iter().map(|entry| entry.0));
        }
        Ok(members)
    }

    fn round(&mut self, evaluator: &Workspace) -> Result<()> {
        let (search, round, arena) = (self.search, self.rounds.end, evaluator.0.arena());
        let (composites, stock) = (self.composites()?, &self.stock);
        let tried = parallel::tabulate(composites.as_ref().map_or(ROUND, Vec::len), &|slot| {
            let mut random = Random::new(search.seed, "search", round * ROUND as u64 + slot as u64);
            let child = match &composites {
                Some(regions) => Some(regions[slot].clone()),
                None => vary(&search.rules, stock.parent(slot, &mut random), &mut random)?,
            };
            let Some(region) = child else { return Ok(None) };
            if !search.admits(&region)? {
                return Ok(None);
            }
            let (region, _) = region.memo_form(&arena.budget)?;
            let g = evaluator.1.compute(&region)?;
            Ok(Some((search.member(arena, region, g)?, g)))
        })?;
        self.rounds.end += 1;
        let mut random = Random::new(search.seed, "admit", round);
        for (slot, tried) in tried.into_iter().enumerate() {
            if let Some((member, g)) = tried {
                self.consider(&member, arena, g)?;
                if self.stock.takes(member.size) {
                    self.stock.admit(slot, member, round, &mut random);
                }
            }
        }
        Ok(())
    }

    /// Stores a region that beats every other of its size.
    fn consider(&mut self, member: &Candidate, arena: &Arena, g: Id) -> Result<()> {
        let (size, score) = (member.size, Rational::from(member.score));
        let beaten = self.records.get(&size).is_some_and(|record| record.score >= score);
        if beaten || !self.search.goal.counts(arena, g) {
            return Ok(());
        }
        let (normal, negated) = member.region.normalize(&arena.budget)?;
        let value = self.values.arena().adopt(arena, g.negated_if(negated))?;
        let region = normal.to_row(self.values.arena(), Some(value))?;
        self.writer.write(|batch| {
            batch.ruleset(self.search.rules.identity()).and_then(|row| batch.region(row, &region))
        })?;
        let leads = self.best().is_none_or(|best| (-score, size) < (-best.score, best.size));
        let (shape, (drawn, seconds)) = (normal.to_string(), self.effort());
        if leads {
            let goal = self.search.goal.name();
            let news = format!("{goal} {score} at size {size} after {seconds:.1} s: {shape}");
            self.note(&news);
            self.builder.engine.budget().progress().stage("searching", 0);
        }
        let (value, found) = (self.values.wrap(value), Some((drawn, seconds)));
        self.records.insert(size, Record { shape, size, score, value, found });
        Ok(())
    }

    fn checkpoint(&mut self) -> Result<()> {
        self.writer.write(|batch| batch.set_metadata(&self.name, &self.rounds.end.to_string()))
    }
}
