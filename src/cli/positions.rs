//! Commands about one position or one sum.

use clap::{ArgGroup, Args};

use super::context::Context;
use super::options::{self, Catalogues};
use crate::base::error::Result;
use crate::eval::{Calculator, Evaluator};
use crate::play::SOLVER_REACH;
use crate::rules::{Player, with_ruleset};
use crate::study::positions::{account, moves};
use crate::study::solve::{Part, Question, solve};
use crate::study::split::{Boundary, split};

#[derive(Args)]
pub(super) struct Moves {
    /// A position, such as 4x5 or '..#|...'
    position: String,
}

impl Moves {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        with_ruleset!(context.ruleset(), P => {
            moves(&Evaluator::<P>::new(&context.values), &context.position(&self.position)?, &mut context.out)
        })
    }
}

fn parts(texts: &[String], context: &Context) -> Result<Vec<Part>> {
    texts
        .iter()
        .map(|text| Part::parse(context.values.arena(), text.trim(), context.ruleset()))
        .collect()
}

#[derive(Args)]
pub(super) struct Solve {
    /// Each a position, ruleset=position, or a value
    #[arg(value_name = "PART", required = true)]
    parts: Vec<String>,
    /// Solve only for this player moving first: left or right
    #[arg(long, value_name = "SIDE", value_parser = options::player)]
    first: Option<Player>,
    /// List every winning move, not just one
    #[arg(long)]
    all_moves: bool,
    /// Compute the values of components up to this size, and search through larger ones
    #[arg(long, value_name = "N", default_value_t = SOLVER_REACH)]
    reach: u32,
    #[command(flatten)]
    catalogues: Catalogues,
}

impl Solve {
    pub(super) fn run(mut self, context: &mut Context) -> Result<()> {
        let shelf = self.catalogues.shelf(&mut self.parts);
        context.catch_interrupts();
        let (parts, default) = (parts(&self.parts, context)?, context.ruleset());
        let question = Question {
            parts,
            default,
            first: self.first,
            all_moves: self.all_moves,
            reach: self.reach,
            shelf,
        };
        solve(&context.values, &question, &mut context.out)
    }
}

#[derive(Args)]
pub(super) struct Account {
    /// Each a position, ruleset=position, or a value. Each component is a stake of its own
    #[arg(value_name = "PART", required = true)]
    parts: Vec<String>,
}

impl Account {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let calculator = Calculator::new(&context.values);
        let values = parts(&self.parts, context)?
            .iter()
            .map(|part| part.values(&calculator))
            .collect::<Result<Vec<_>>>()?;
        account(calculator.arena(), &values.concat(), &mut context.out)
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("boundary").required(true))]
pub(super) struct Split {
    /// A position, such as 4x5 or '..#|...'
    position: String,
    /// The first side is the first C columns
    #[arg(long, value_name = "C", group = "boundary")]
    after_column: Option<usize>,
    /// The first side is the first R rows
    #[arg(long, value_name = "R", group = "boundary")]
    after_row: Option<usize>,
    /// The first side is these squares (a1,b1: column, then row from the top) or vertices (0,1)
    #[arg(long, value_name = "SITES", group = "boundary", value_delimiter = ',')]
    part: Vec<String>,
    /// Count positions and crossing moves, and compute no value
    #[arg(long)]
    count_only: bool,
}

impl Split {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let straight =
            self.after_column.map(Boundary::AfterColumn).or(self.after_row.map(Boundary::AfterRow));
        let boundary = straight.unwrap_or(Boundary::Sites(self.part));
        with_ruleset!(context.ruleset(), P => {
            split::<P>(&context.values, &context.position(&self.position)?, &boundary, self.count_only, &mut context.out)
        })
    }
}
