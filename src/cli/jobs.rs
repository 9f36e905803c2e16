//! Commands that compute at length: `build`, `enumerate`, `sweep` and `match`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::context::Context;
use super::options::{self, Settings};
use super::reports::{headlines, show};
use crate::base::error::Result;
use crate::base::lines::Lines;
use crate::base::rows::{Cell, Sink, row};
use crate::eval::Evaluator;
use crate::ingest::{Enumeration, Recipe, Sweep};
use crate::play::{Agent, Boards, Strategy, play_match};
use crate::rules::tuning::Fit;
use crate::rules::{Ruleset, with_ruleset};
use crate::store::{Report, Shard, View};
use crate::value::{Dyadic, check_day};

#[derive(Args)]
pub(super) struct Build {
    /// The catalogue, which is made if there is none
    file: PathBuf,
    /// A TOML recipe to run instead of the standard one
    #[arg(long, value_name = "R.toml")]
    recipe: Option<PathBuf>,
}

impl Build {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let recipe = match &self.recipe {
            Some(path) => {
                Recipe::parse(&Lines::open(path)?.into_text()?, &path.display().to_string())?
            }
            None => Recipe::parse(Recipe::STANDARD, "the standard recipe")?,
        };
        recipe.run(&mut context.builder(&self.file)?)?;
        headlines(&self.file, recipe.sweeps.first().map(|plan| &*plan.name), context)
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("what").required(true).multiple(true))]
#[command(group = ArgGroup::new("regions").args(["reach", "fit"]).multiple(true))]
pub(super) struct Enumerate {
    /// The catalogue, which is made if there is none
    file: PathBuf,
    /// Every region of up to N squares, or every connected graph of up to N vertices
    #[arg(long, value_name = "N", group = "what")]
    reach: Option<u32>,
    /// Only the regions that fit this box, either way round
    #[arg(long = "box", value_name = "RxC", group = "what", value_parser = options::size)]
    fit: Option<(usize, usize)>,
    /// Store only the regions that are at least this hot
    #[arg(long, value_name = "T", requires = "regions", allow_hyphen_values = true)]
    min_temperature: Option<Dyadic>,
    /// Every value born by day D, which is at most 3
    #[arg(long, value_name = "D", group = "what")]
    days: Option<u32>,
    /// Only part K of N, from 1. `merge` unites the parts
    #[arg(long, value_name = "K/N", requires = "regions")]
    shard: Option<Shard>,
    /// Take smaller values from this catalogue, and skip the sizes that it holds whole
    #[arg(long, value_name = "BASE", requires = "regions")]
    from: Option<PathBuf>,
}

impl Enumerate {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let ruleset = context.ruleset();
        let area = self.fit.map(|(rows, columns)| (rows * columns) as u32);
        let job = self.reach.into_iter().chain(area).min().map(|reach| Enumeration {
            reach,
            fit: self.fit.map(|(rows, columns)| Fit::new(rows, columns)),
            min_temperature: self.min_temperature,
            shard: self.shard.unwrap_or(Shard::WHOLE),
            base: self.from,
        });
        self.days.map_or(Ok(()), check_day)?;
        job.iter().try_for_each(|job| with_ruleset!(ruleset, P => job.check::<P>()))?;
        job.iter()
            .flat_map(|job| &job.base)
            .try_for_each(|base| context.catalogue(base).map(drop))?;
        let mut builder = context.builder(&self.file)?;
        self.days.map_or(Ok(()), |day| builder.days(day))?;
        job.iter().try_for_each(|job| with_ruleset!(ruleset, P => job.run::<P>(&mut builder)))?;
        drop(builder);
        let view = if job.is_some() { View::Values } else { View::Days };
        show(&self.file, &Report::of(view).ruleset(ruleset.name()), context)
    }
}

#[derive(Args)]
struct Games {
    /// Starting positions, each with its number of games after a colon if that is not --games
    #[arg(long, value_name = "BOARD[:N],…")]
    boards: Option<String>,
    /// Games on each board [default: 100, or as in the standard recipe if there is no --boards]
    #[arg(long, value_name = "N")]
    games: Option<u32>,
    #[command(flatten)]
    settings: Settings,
}

impl Games {
    fn boards<P: Ruleset>(&self) -> Result<Boards<P>> {
        Boards::or_standard(self.boards.as_deref(), self.games)
    }
}

#[derive(Args)]
pub(super) struct SweepJob {
    /// The catalogue, which is made if there is none
    file: PathBuf,
    /// random, reader, slipping, perfect or hottest. It plays both sides
    #[arg(long)]
    player: Strategy,
    /// The sweep's name in the catalogue [default: the player's]
    #[arg(long, allow_hyphen_values = true)]
    name: Option<String>,
    #[command(flatten)]
    games: Games,
    /// Also store each region that the player evaluated while choosing
    #[arg(long)]
    grow: bool,
    /// Also store the values of the regions that it meets, up to this size. 20 is quick
    #[arg(long, value_name = "N")]
    evaluate: Option<u32>,
    /// Only part K of N of each board's games, from 1. `merge` adds the parts up
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
}

impl SweepJob {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let (name, settings) =
            (self.name.as_deref().unwrap_or(self.player.name()), &self.games.settings);
        with_ruleset!(context.ruleset(), P => {
            let mut sweep = Sweep::<P>::new(name, self.player).boards(self.games.boards()?).seed(settings.seed).grow(self.grow).evaluate(self.evaluate.unwrap_or(0));
            (sweep.style, sweep.shard) = (settings.style(self.player), self.shard.unwrap_or(Shard::WHOLE));
            sweep.plan()?;
            context.builder(&self.file)?.sweep(&sweep)
        })?;
        show(&self.file, &Report::of(View::Sweeps).sweep(name), context)
    }
}

#[derive(Args)]
pub(super) struct Match {
    /// Left's player: random, reader, slipping, perfect or hottest
    #[arg(long, value_name = "PLAYER")]
    left: Strategy,
    /// Right's player
    #[arg(long, value_name = "PLAYER")]
    right: Strategy,
    #[command(flatten)]
    games: Games,
    /// Change sides after every two games
    #[arg(long)]
    swap: bool,
}

impl Match {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let settings = &self.games.settings;
        let wins = with_ruleset!(context.ruleset(), P => {
            let (boards, evaluator) = (self.games.boards::<P>()?, Evaluator::new(&context.values));
            let agent = |strategy| Agent::new(&evaluator, settings.style(strategy), boards.largest());
            play_match([&agent(self.left)?, &agent(self.right)?], &boards, (settings.seed, self.swap))
        })?;
        let games = wins[0] + wins[1];
        context.bar.clear();
        context.out.columns("player side games wins share")?;
        for ((player, side), wins) in
            [(self.left, "left"), (self.right, "right")].into_iter().zip(wins)
        {
            let side = if self.swap { "both" } else { side };
            context.out.row(row![player.name(), side, games, wins, Cell::share(wins, games)])?;
        }
        Ok(())
    }
}
