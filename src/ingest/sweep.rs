//! Play-outs, counted into a catalogue.

use std::path::Path;
use std::time::{Duration, Instant};

use super::builder::Builder;
use super::counts::Counts;
use crate::base::atomic::folder_of;
use crate::base::error::{Result, error, fail};
use crate::base::parallel;
use crate::base::words::quote;
use crate::eval::Evaluator;
use crate::play::{Agent, Board, Boards, Strategy, Style, Survey};
use crate::rules::Ruleset;
use crate::store::{Batch, Games, Shard, SweepPlan, parse};

/// A named set of play-outs of one player against itself, for [`Builder::sweep`].
///
/// Its games depend on these settings alone, never on the number of threads.
#[derive(Clone, Debug)]
pub struct Sweep<P> {
    name: String,
    boards: Vec<(P, u32)>,
    pub(crate) style: Style,
    seed: u64,
    pub(crate) shard: Shard,
    grow: bool,
    evaluate: u32,
}

pub(super) fn check_name(name: &str) -> Result<()> {
    if name.trim().is_empty() || name.len() > 200 || name.contains(char::is_control) {
        fail!(Input, "a sweep's name is one line of 1 to 200 bytes, which {} is not", quote(name));
    }
    Ok(())
}

impl<P: Ruleset> Sweep<P> {
    /// A sweep with no boards yet, seed 1 and reach 8. The slipping player slips one time in 7.
    pub fn new(name: &str, strategy: Strategy) -> Self {
        let style = Style::new(strategy);
        Self {
            name: name.into(),
            boards: Vec::new(),
            style,
            seed: 1,
            shard: Shard::WHOLE,
            grow: false,
            evaluate: 0,
        }
    }

    /// Adds a starting position and the number of games to play from it.
    #[must_use]
    pub fn board(mut self, position: P, games: u32) -> Self {
        self.boards.push((position, games));
        self
    }

    pub(crate) fn boards(self, boards: Boards<P>) -> Self {
        boards.0.into_iter().fold(self, |sweep, board| sweep.board(board.position, board.games))
    }

    /// The seed, below 2^63.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The largest component that the player reads, and whose value is stored.
    #[must_use]
    pub fn reach(mut self, reach: u32) -> Self {
        self.style.reach = reach;
        self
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

    /// What the file records of it. This also refuses a sweep that cannot start.
    pub(crate) fn plan(&self) -> Result<(SweepPlan, Boards<P>)> {
        check_name(&self.name)?;
        let boards = Boards::new(self.boards.clone())?;
        let slips = self.style.strategy == Strategy::Slipping;
        let plan = SweepPlan {
            name: self.name.clone(),
            ruleset: P::NAME.into(),
            player: self.style.strategy.name().into(),
            boards: boards.0.iter().map(|board| &*board.label).collect::<Vec<_>>().join(" "),
            seed: self.seed.try_into().map_err(|_| error!(Input, "a seed is below 2^63"))?,
            reach: self.style.reach,
            slip: if slips { self.style.slip.to_string() } else { "0".into() },
        };
        Ok((plan, boards))
    }

    pub(super) fn run(&self, builder: &mut Builder) -> Result<()> {
        let (plan, boards) = self.plan()?;
        let mut wanted = Games::default();
        for board in &boards.0 {
            let cut = |part| {
                (u64::from(board.games) * u64::from(part) / u64::from(self.shard.count)) as u32
            };
            wanted.add(&board.label, cut(self.shard.index - 1)..cut(self.shard.index));
        }
        if let Some((stored, counted)) =
            builder.catalogue.sweeps()?.iter().find(|s| s.0.name == plan.name)
        {
            plan.check_against(stored).map_err(|cause| cause.in_file(builder.catalogue.path()))?;
            wanted = wanted.without(counted);
        }
        let evaluator = Evaluator::new(&builder.values);
        let (writer, folder) = (&mut builder.writer, folder_of(builder.catalogue.path()));
        self.play(&evaluator, (&boards, &wanted), &folder, &mut |counts| {
            writer.write(|batch| counts.store(batch, &plan))
        })?;
        let unvalued = builder.catalogue.unvalued(&self.name, self.evaluate)?;
        let unvalued = parallel::map(&unvalued, |shape| parse(&shape.text()))?;
        builder.evaluate(&evaluator, &unvalued)
    }

    /// Plays games in rounds, and hands each round to `keep`. Keeping one ranks the whole sweep,
    /// so a round plays for longer than all that has taken. Otherwise it lasts as long as those
    /// before it, up to a minute, so that little is lost to a kill.
    fn play<'a>(
        &self,
        evaluator: &'a Evaluator<P>,
        (boards, games): (&Boards<P>, &Games),
        folder: &Path,
        keep: &mut dyn FnMut(Counts<'a, P>) -> Result<()>,
    ) -> Result<()> {
        let agent = Agent::new(evaluator, self.style, boards.largest())?;
        let ranges = games.ranges().map(|(label, range)| {
            let board = boards.0.iter().find(|board| board.label == label);
            let board = board.ok_or_else(|| {
                error!(Conflict, "the board {} cannot be played again", quote(label))
            });
            board.map(|board| range.map(move |game| (board, game)))
        });
        let mut queue = ranges.collect::<Result<Vec<_>>>()?.into_iter().flatten().peekable();
        let (start, mut keeping, mut chunk, mut done) = (Instant::now(), Duration::ZERO, 16, 0);
        while queue.peek().is_some() {
            let progress = evaluator.arena().budget.progress();
            progress.stage(&format!("sweep {}", quote(&self.name)), games.count());
            progress.advance(done);
            let round = start.elapsed().clamp(Duration::from_secs(1), Duration::from_secs(60));
            let end = Instant::now() + round.max(2 * keeping);
            let mut counts = Counts::new(evaluator, folder);
            while queue.peek().is_some() && Instant::now() < end {
                let began = Instant::now();
                let games: Vec<(&Board<P>, u32)> = queue.by_ref().take(chunk).collect();
                counts.add(Survey::play(&agent, &games, (self.seed, self.grow))?)?;
                games
                    .iter()
                    .for_each(|&(board, game)| counts.games.add(&board.label, game..game + 1));
                if began.elapsed() < Duration::from_millis(25) {
                    chunk *= 2;
                }
            }
            done += counts.games.count();
            let began = Instant::now();
            keep(counts)?;
            keeping += began.elapsed();
        }
        Ok(())
    }

    /// Plays some games of a stored sweep again, into an open transaction.
    pub(super) fn replay(
        batch: &mut Batch<'_>,
        evaluator: &Evaluator<P>,
        (plan, games): &(SweepPlan, Games),
    ) -> Result<()> {
        let mut sweep =
            Self::new(&plan.name, plan.player.parse()?).seed(plan.seed as u64).reach(plan.reach);
        sweep.style.slip = plan.slip.parse()?;
        let boards = plan.boards.split(' ').map(|label| Ok((label.parse()?, 1)));
        let boards = Boards::new(boards.collect::<Result<Vec<_>>>()?)?;
        let folder = batch.scratch_folder();
        sweep.play(evaluator, (&boards, games), &folder, &mut |counts| counts.store(batch, plan))
    }
}
