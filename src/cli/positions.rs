//! Commands about one position or one sum.

use clap::{ArgGroup, Args};
use gamecat::{Boundary, Cell, Part, Player, Question, Result, Sink};

use super::cells::{exact, row, shape};
use super::context::Context;
use super::options::Catalogues;

#[derive(Args)]
pub(super) struct Moves {
    /// A position, such as 4x5 or '..#|...'
    position: String,
}

impl Moves {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let moves = context.engine.moves(&context.position(&self.position)?)?;
        context.out.names("player after value wins dominated move")?;
        moves.into_iter().try_for_each(|option| {
            let value = exact(context.engine.values().text(option.value)?);
            context.out.row(row![
                option.player.to_string(),
                shape(option.after),
                value,
                option.wins,
                option.dominated,
                option.name
            ])
        })
    }
}

fn parts(texts: &[String], context: &Context) -> Result<Vec<Part>> {
    texts.iter().map(|text| context.engine.part(text, &context.rules())).collect()
}

#[derive(Args)]
pub(super) struct Solve {
    /// Each a position, ruleset=position, or a value
    #[arg(value_name = "PART", required = true)]
    parts: Vec<String>,
    /// Solve only for this player moving first: left or right
    #[arg(long, value_name = "SIDE")]
    first: Option<Player>,
    /// List every winning move, not just one
    #[arg(long)]
    all_moves: bool,
    /// Compute the values of components up to this size, and search through larger ones
    #[arg(long, value_name = "N", default_value_t = Question::REACH)]
    reach: u32,
    #[command(flatten)]
    catalogues: Catalogues,
}

impl Solve {
    pub(super) fn run(mut self, context: &mut Context) -> Result<()> {
        let catalogues = self.catalogues.with_those_among(&mut self.parts);
        context.find_rules(&catalogues.files);
        context.catch_interrupts();
        let question =
            Question::new(parts(&self.parts, context)?).all_moves(self.all_moves).reach(self.reach);
        let question = self.first.into_iter().fold(question, Question::first);
        let (engine, default) =
            (catalogues.open(context.engine.renewed(context.engine.values()))?, context.rules());
        let (solution, counts) = (engine.solve(&question)?, engine.statistics());
        let outcome = solution.outcome().map(|outcome| outcome.to_string());
        let mut cells =
            row![outcome.or_else(|| solution.stopped.as_ref().map(|_| "unknown".into()))];
        cells.extend(Player::BOTH.map(|player| solution.wins_first(player).into()));
        let listed = |player, most: usize| -> Result<Cell> {
            let Some(moves) =
                solution.winning_moves(player).filter(|moves| most > 1 || !moves.is_empty())
            else {
                return Ok(Cell::Null);
            };
            let texts = moves.iter().take(most).map(|sum| engine.sum_text(sum, &default));
            Ok(shape(texts.collect::<Result<Vec<_>>>()?.join("; ")))
        };
        cells.extend([listed(Player::Left, 1)?, listed(Player::Right, 1)?]);
        cells.extend(row![
            solution.nodes,
            counts.hits,
            catalogues.are_given().then_some(counts.computed)
        ]);
        let mut columns =
            "outcome left_wins_first right_wins_first left_move right_move nodes hits computed"
                .to_string();
        if self.all_moves {
            columns += " left_moves right_moves";
            cells.extend([listed(Player::Left, usize::MAX)?, listed(Player::Right, usize::MAX)?]);
        }
        context.out.names(&columns)?;
        context.out.row(cells).and(solution.stopped.map_or(Ok(()), Err))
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
        context.engine.studies().account(&parts(&self.parts, context)?, &mut context.out)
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
        let (position, boundary) =
            (context.position(&self.position)?, straight.unwrap_or(Boundary::Sites(self.part)));
        context.engine.studies().split(&position, &boundary, self.count_only, &mut context.out)
    }
}

#[derive(Args)]
pub(super) struct Steps {
    /// A position, ruleset=position, or a game with its options, such as '{0,*|1}'
    #[arg(value_name = "POSITION|GAME")]
    subject: String,
}

impl Steps {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        context.engine.studies().steps(&self.subject, &context.rules(), &mut context.out)
    }
}
