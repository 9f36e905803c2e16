//! Play-outs, counted into a catalogue.

use std::path::Path;
use std::time::{Duration, Instant};

use super::builder::Builder;
use super::counts::{Counts, Evaluating};
use crate::engine::Playouts;
use crate::error::{Result, error, fail};
use crate::play::{Strategy, Style};
use crate::store::{Batch, Games, Shard, SweepPlan};
use crate::util::atomic_file::folder_of;
use crate::util::parallel;
use crate::util::words::quote;
use crate::value::parse_number;

/// A named set of play-outs of one player against itself, in any game, for [`Builder::play`].
#[derive(Clone, Debug)]
pub struct Sweep {
    name: String,
    pub(crate) style: Style,
    pub(crate) playouts: Playouts,
    shard: Shard,
    grow: bool,
    evaluate: u32,
}

/// When to store the games so far. Each time ranks the whole sweep again, so it waits until that is
/// cheap beside the play since the last time, or beside the ranking that the end will need.
struct CheckpointTimer {
    since: Instant,
    games: u64,
    stored: u64,
    /// How many have been met, with repeats.
    shapes: u64,
}

impl CheckpointTimer {
    fn new(games: u64) -> Self {
        Self { since: Instant::now(), games, stored: 0, shapes: 0 }
    }

    fn is_due(&self, played: u64) -> bool {
        let (waited, ranking) = (self.since.elapsed(), Duration::from_micros(4 * self.shapes));
        let is_early = played <= self.games / 12 && played >= 6 * self.stored;
        waited >= Duration::from_secs(1) && (is_early || waited >= 8 * ranking)
    }
}

pub(super) fn check_name(name: &str) -> Result<()> {
    if name.trim().is_empty() || name.len() > 200 || name.contains(char::is_control) {
        fail!(Input, "a sweep's name is one line of 1 to 200 bytes, which {} is not", quote(name));
    }
    Ok(())
}

impl Sweep {
    /// The values of the components within the player's reach are stored.
    pub fn new(name: &str, style: Style, playouts: Playouts) -> Self {
        Self { name: name.into(), style, playouts, shard: Shard::WHOLE, grow: false, evaluate: 0 }
    }

    /// The sweep's name in the catalogue.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether to store also each region that the player evaluated while choosing its moves.
    #[must_use]
    pub fn grow(self, grow: bool) -> Self {
        Self { grow, ..self }
    }

    /// Also stores the values of the components that it meets up to this size, beyond its reach.
    /// That changes no game, so it can be raised for a sweep that is already stored.
    #[must_use]
    pub fn evaluate(self, size: u32) -> Self {
        Self { evaluate: size, ..self }
    }

    /// Plays only one shard of each board's games. [`merge`](super::merge) adds the shards up.
    #[must_use]
    pub fn shard(self, shard: Shard) -> Self {
        Self { shard, ..self }
    }

    /// Refuses a sweep that cannot start, so that no file need be made for it.
    pub fn check(&self) -> Result<()> {
        self.plan().map(drop)
    }

    /// What the file records of it.
    pub(super) fn plan(&self) -> Result<SweepPlan> {
        check_name(&self.name)?;
        let (Style { strategy, reach, slip }, starts) = (self.style, &self.playouts.starts);
        Ok(SweepPlan {
            name: self.name.clone(),
            ruleset: self.playouts.rules()?.identity().clone(),
            player: strategy.name().into(),
            boards: starts.iter().map(|start| &*start.label).collect::<Vec<_>>().join(" "),
            seed: self
                .playouts
                .seed
                .try_into()
                .map_err(|_| error!(Input, "a seed is below 2^63"))?,
            reach,
            slip: if strategy == Strategy::Slipping { slip.to_string() } else { "0".into() },
        })
    }

    /// Plays games in rounds, and hands each round to `keep`. Keeping one ranks the whole sweep,
    /// so a round plays for longer than all that has taken. Otherwise it lasts as long as those
    /// before it, up to a minute, so that little is lost to a kill.
    fn play<'a>(
        &self,
        evaluating: Evaluating<'a>,
        games: &Games,
        folder: &Path,
        keep: &mut dyn FnMut(Counts<'a>) -> Result<()>,
    ) -> Result<()> {
        let (playouts, progress) = (&self.playouts, evaluating.arena.budget.progress());
        let player = evaluating.backend.agent(self.style);
        let ranges = games.ranges().map(|(label, range)| {
            let start = playouts.starts.iter().find(|start| start.label == label);
            let start = start.ok_or_else(|| {
                error!(Conflict, "the board {} cannot be played again", quote(label))
            });
            start.map(|start| range.map(move |game| playouts.deal(start, game)))
        });
        let mut queue = ranges.collect::<Result<Vec<_>>>()?.into_iter().flatten().peekable();
        let (mut pace, mut chunk, mut done) = (CheckpointTimer::new(games.count()), 16, 0);
        while queue.peek().is_some() {
            progress.stage(&format!("sweep {}", quote(&self.name)), games.count());
            progress.advance(done);
            let mut counts = Counts::new(evaluating, folder);
            while queue.peek().is_some() && !pace.is_due(done + counts.games.count()) {
                let (began, games) = (Instant::now(), Vec::from_iter(queue.by_ref().take(chunk)));
                // Long runs count the common components once for many games.
                let runs =
                    Vec::from_iter(games.chunks(games.len().div_ceil(8 * parallel::threads())));
                let surveys = parallel::map(&runs, |run| {
                    player.survey(run, self.grow).inspect(|_| progress.advance(run.len() as u64))
                });
                for survey in surveys? {
                    pace.shapes += survey.met.len() as u64;
                    counts.add(survey)?;
                }
                for board in
                    games.chunk_by(|a, b| a.1.board == b.1.board && a.1.game + 1 == b.1.game)
                {
                    let first = board[0].1;
                    counts.games.add(first.board, first.game..first.game + board.len() as u32);
                }
                if began.elapsed() < Duration::from_millis(40) {
                    chunk *= 2;
                }
            }
            done += counts.games.count();
            keep(counts)?;
            (pace.since, pace.stored) = (Instant::now(), done);
        }
        Ok(())
    }

    /// Plays some games of a stored sweep again, into an open transaction.
    pub(super) fn replay(
        batch: &mut Batch<'_>,
        evaluating: Evaluating<'_>,
        (plan, games): &(SweepPlan, Games),
    ) -> Result<()> {
        let style =
            Style::new(plan.player.parse()?).reach(plan.reach).slip(parse_number(&plan.slip)?)?;
        let mut playouts = Playouts::new().seed(plan.seed as u64);
        for (label, _) in games.ranges() {
            playouts = playouts.board(evaluating.rules.parse(label)?, 1);
        }
        let (sweep, folder) = (Self::new(&plan.name, style, playouts), batch.scratch_folder());
        sweep.play(evaluating, games, &folder, &mut |counts| counts.store(batch, plan))
    }
}

impl Builder {
    /// Plays the games of a sweep that the file does not have yet. A stored sweep of the same
    /// name must agree in everything but its numbers of games.
    pub fn play(&mut self, sweep: &Sweep) -> Result<()> {
        let (plan, rules, mut wanted) = (sweep.plan()?, sweep.playouts.rules()?, Games::default());
        for start in &sweep.playouts.starts {
            let cut = |part| {
                (u64::from(start.games) * u64::from(part) / u64::from(sweep.shard.count)) as u32
            };
            wanted.add(&start.label, cut(sweep.shard.index - 1)..cut(sweep.shard.index));
        }
        if let Some((stored, counted)) =
            self.catalogue.sweeps()?.iter().find(|s| s.0.name == plan.name)
        {
            plan.check_against(stored).map_err(|cause| cause.in_file(self.catalogue.path()))?;
            wanted = wanted.without(counted);
        }
        let backend = self.backend(&rules)?;
        let evaluating =
            Evaluating { rules: &rules, backend: &*backend, arena: self.engine.arena() };
        sweep.play(evaluating, &wanted, &folder_of(self.catalogue.path()), &mut |counts| {
            self.writer.write(|batch| counts.store(batch, &plan))
        })?;
        if sweep.evaluate > plan.reach {
            let unvalued = self.catalogue.unvalued(&plan.name, sweep.evaluate)?;
            self.evaluate(
                &*backend,
                &parallel::map(&unvalued, |shape| rules.stored(&shape.text()))?,
            )?;
        }
        Ok(())
    }
}
