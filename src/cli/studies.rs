//! The `study` commands.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::commands;
use super::context::{Context, wrong_call};
use super::options::{self, Settings};
use crate::base::error::Result;
use crate::eval::Calculator;
use crate::play::{Boards, Strategy};
use crate::rules::{Builtin, with_ruleset};
use crate::study::population::Population;
use crate::study::{algebra, bridges, chilling, colouring, learning, split};
use crate::value::Dyadic;

commands!(Study {
    /// Cool each position by a tax, and see whether heating gives it back
    Chilling(Chilling) "study chilling --tax 5/4",
    /// Count the cold and the recovered values for each of a range of taxes
    Taxes(Taxes) "study taxes --ruleset snort --reach 5",
    /// See whether cooled values form a small set that is closed under addition
    Algebra(Algebra) "study algebra --reach 8",
    /// Value every colouring of some graphs in Col, Snort and Node Kayles
    Colouring(Colouring) "study colouring path:5 cycle:5",
    /// Cut small Domineering boards after each column
    Cuts(Cuts) "study cuts",
    /// Cut Kōnane rows at a gap
    Gaps(Gaps) "study gaps --length 7",
    /// Measure the error of a split by the number of moves that cross it
    Bridges(Bridges) "study bridges --reach 8",
    /// Watch a table grow during play, beside the frequency order
    Convergence(Convergence) "study convergence --boards 5x5:100",
    /// Measure the work that catalogues save the solver
    Savings(Savings) "study savings --boards 5x5 --reach 6",
});

#[derive(Args)]
pub(super) struct Run {
    #[command(subcommand)]
    study: Study,
}

impl Run {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        self.study.run(context)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Population")]
struct Over {
    /// The values born by day D
    #[arg(long, value_name = "D", conflicts_with_all = ["catalogue", "reach"])]
    days: Option<u32>,
    /// Every region of up to N squares
    #[arg(long, value_name = "N")]
    reach: Option<u32>,
    /// Every region that has a value in this catalogue
    #[arg(long, value_name = "FILE")]
    catalogue: Option<PathBuf>,
    /// The shapes of this sweep in the catalogue, weighted by how often play met them
    #[arg(
        long,
        value_name = "NAME",
        requires = "catalogue",
        conflicts_with = "reach",
        allow_hyphen_values = true
    )]
    sweep: Option<String>,
}

impl Over {
    /// `domineering` is the population of that game if none is named. Others get reach 5.
    fn population(self, domineering: Population, context: &Context) -> Result<Population> {
        let Some(path) = self.catalogue else {
            return Ok(match (self.days, self.reach, context.ruleset()) {
                (Some(day), ..) => Population::Days(day),
                (_, None, Builtin::Domineering) => domineering,
                (_, reach, ruleset) => Population::Reach(ruleset, reach.unwrap_or(5)),
            });
        };
        let catalogue = context.catalogue(path)?;
        let ruleset = catalogue.ruleset(context.named_ruleset.as_deref())?;
        Ok(match self.sweep {
            Some(name) => Population::Sweep(catalogue, name),
            None => Population::Stored(catalogue, ruleset, self.reach.unwrap_or(u32::MAX)),
        })
    }
}

const REGIONS: Population = Population::Reach(Builtin::Domineering, 10);

#[derive(Args)]
pub(super) struct Chilling {
    /// The tax
    #[arg(long, value_name = "T", default_value = "1", value_parser = options::tax, allow_hyphen_values = true)]
    tax: Dyadic,
    #[command(flatten)]
    over: Over,
}

impl Chilling {
    fn run(self, context: &mut Context) -> Result<()> {
        let population = self.over.population(Population::Rectangles, context)?;
        chilling::chilling(&population, self.tax, &context.values, &mut context.out)
    }
}

#[derive(Args)]
pub(super) struct Taxes {
    /// The taxes [default: every quarter from 0 to the highest temperature, and at least to 2]
    #[arg(long, alias = "tax", value_name = "T,…", value_delimiter = ',', value_parser = options::tax, allow_hyphen_values = true)]
    taxes: Vec<Dyadic>,
    #[command(flatten)]
    over: Over,
}

impl Taxes {
    fn run(self, context: &mut Context) -> Result<()> {
        let population = self.over.population(Population::Rectangles, context)?;
        chilling::taxes(&population, &self.taxes, &context.values, &mut context.out)
    }
}

#[derive(Args)]
pub(super) struct Algebra {
    /// Pairs of regions to add, for each size
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(..=10_000_000))]
    pairs: u32,
    /// The seed that picks them
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    cooling: Chilling,
}

impl Algebra {
    fn run(self, context: &mut Context) -> Result<()> {
        let population = self.cooling.over.population(REGIONS, context)?;
        let sample = (self.cooling.tax, self.pairs, self.seed);
        algebra::algebra(&population, sample, &context.values, &mut context.out)
    }
}

#[derive(Args)]
pub(super) struct Colouring {
    /// Graphs [default: path:3 path:4 star:3 cycle:3 cycle:4 bowtie]
    #[arg(value_name = "GRAPH", default_values = colouring::GRAPHS, hide_default_value = true)]
    graphs: Vec<String>,
}

impl Colouring {
    fn run(self, context: &mut Context) -> Result<()> {
        let mut rulesets = colouring::RULESETS.to_vec();
        rulesets.retain(|&ruleset| context.named_ruleset.is_none() || ruleset == context.ruleset());
        if rulesets.is_empty() {
            wrong_call("this study is for col, snort and node-kayles");
        }
        colouring::colouring(
            &Calculator::new(&context.values),
            &rulesets,
            &self.graphs,
            &mut context.out,
        )
    }
}

/// Refuses another `--ruleset` for a study that is about one game.
fn only(ruleset: Builtin, context: &Context) {
    if context.named_ruleset.is_some() && context.ruleset() != ruleset {
        wrong_call(format!("this study is for {} alone", ruleset.name()));
    }
}

#[derive(Args)]
pub(super) struct Cuts {
    /// The largest board
    #[arg(long, value_name = "RxC", default_value = "3x5", value_parser = options::size)]
    up_to: (usize, usize),
}

impl Cuts {
    fn run(self, context: &mut Context) -> Result<()> {
        only(Builtin::Domineering, context);
        split::cuts(&context.values, self.up_to, &mut context.out)
    }
}

#[derive(Args)]
pub(super) struct Gaps {
    /// The squares in a row, from 3 to 16
    #[arg(long, value_name = "N", default_value_t = 7)]
    length: usize,
}

impl Gaps {
    fn run(self, context: &mut Context) -> Result<()> {
        only(Builtin::Konane, context);
        split::gaps(&context.values, self.length, &mut context.out)
    }
}

#[derive(Args)]
pub(super) struct Bridges {
    #[command(flatten)]
    over: Over,
}

impl Bridges {
    fn run(self, context: &mut Context) -> Result<()> {
        let population = self.over.population(REGIONS, context)?;
        bridges::bridges(&population, &context.values, &mut context.out)
    }
}

#[derive(Args)]
pub(super) struct Convergence {
    /// The player that learns: reader, slipping, perfect or hottest
    #[arg(long, default_value = "reader")]
    player: Strategy,
    /// Starting positions [default: those of the standard recipe]
    #[arg(long, value_name = "BOARD[:N],…")]
    boards: Option<String>,
    /// Games on each board
    #[arg(long, value_name = "N")]
    games: Option<u32>,
    /// The length of the tables that are compared
    #[arg(long, value_name = "N", default_value_t = 119)]
    entries: usize,
    #[command(flatten)]
    settings: Settings,
}

impl Convergence {
    fn run(self, context: &mut Context) -> Result<()> {
        if self.player == Strategy::Random {
            wrong_call("the random player evaluates nothing, so it learns nothing; choose another");
        }
        with_ruleset!(context.ruleset(), P => {
            let boards = Boards::<P>::or_standard(self.boards.as_deref(), self.games)?;
            let learner = (self.settings.style(self.player), &boards, self.settings.seed);
            learning::convergence(&context.values, learner, self.entries, &mut context.out)
        })
    }
}

#[derive(Args)]
pub(super) struct Savings {
    /// The positions to solve
    #[arg(long, value_name = "BOARD,…", default_value = "6x6,7x7")]
    boards: String,
    /// The largest reach to try
    #[arg(long, value_name = "N", default_value_t = 10)]
    reach: usize,
    /// Random games on each of those boards that give the frequency order
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    games: u32,
    /// Their seed
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
}

impl Savings {
    fn run(self, context: &mut Context) -> Result<()> {
        with_ruleset!(context.ruleset(), P => {
            let boards = Boards::<P>::parse(&self.boards, Some(self.games))?;
            learning::savings(&context.values, (&boards, self.seed), self.reach, &mut context.out)
        })
    }
}
