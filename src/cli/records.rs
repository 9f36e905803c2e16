//! Commands for hunting records: `search` and `reachable`.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;

use super::context::{Context, wrong_call};
use super::options;
use crate::base::error::Result;
use crate::base::rows::{Cell, Sink, row};
use crate::ingest::{Goal, Method, Search};
use crate::rules::tuning::Fit;
use crate::rules::with_ruleset;
use crate::study::positions::exact;
use crate::study::reachable::reachable;
use crate::value::Dyadic;

#[derive(Args)]
pub(super) struct Hunt {
    /// The catalogue that keeps the finds, which is made if there is none
    file: PathBuf,
    /// temperature, nimber, or excess (a graph's temperature minus its largest degree)
    #[arg(long, value_name = "GOAL", alias = "maximise")]
    maximize: Goal,
    /// Start from this position; repeat it for more [default: the catalogue's best, or nothing]
    #[arg(long, value_name = "POSITION")]
    from: Vec<String>,
    /// Only the regions that fit this box, either way round
    #[arg(long = "box", value_name = "RxC", value_parser = options::size)]
    fit: Option<(usize, usize)>,
    /// The largest region to try [default: 30 in Domineering, and 10 to 14 in the other games]
    #[arg(long, value_name = "N")]
    max_squares: Option<usize>,
    /// Skip regions where the two players have more moves than this, which cost the most
    /// [default: in Domineering, 36 or a fifth more than --max-squares]
    #[arg(long, value_name = "N")]
    max_moves: Option<usize>,
    /// The seed of every random choice
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Stop after drawing this many candidates
    #[arg(long, value_name = "N")]
    candidates: Option<u64>,
    /// Stop once a region scores this much
    #[arg(long, value_name = "SCORE", allow_hyphen_values = true)]
    until: Option<Dyadic>,
    /// evolution, beam or annealing
    #[arg(long, default_value = "evolution")]
    method: Method,
}

impl Hunt {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let Self { file, maximize, from, max_squares, max_moves, seed, candidates, until, .. } =
            self;
        let (goal, method, fit) = (maximize, self.method, self.fit.map(|(r, c)| Fit::new(r, c)));
        let search =
            Search { goal, method, seed, from, fit, max_squares, max_moves, candidates, until };
        let watched = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        if !watched && !context.has_timeout && candidates.is_none() && until.is_none() {
            wrong_call(
                "with no terminal this search would never end; give --timeout, --candidates or --until",
            );
        }
        let finds = with_ruleset!(context.ruleset(), P => {
            search.starts::<P>()?;
            search.run::<P>(&context.builder(&file)?)
        })?;
        let arena = finds.values.arena();
        context.out.columns("shape squares value temperature class score candidates seconds")?;
        finds.records.into_iter().try_for_each(|record| {
            let (g, (candidates, seconds)) = (record.value, record.found.unzip());
            context.out.row(row![
                Cell::shape(record.shape),
                record.squares,
                exact(arena, g)?,
                Cell::exact(arena.temperature(g)?),
                arena.class(g).name(),
                Cell::exact(record.score),
                candidates,
                seconds.map(Cell::Measure),
            ])
        })
    }
}

#[derive(Args)]
pub(super) struct Reachable {
    /// A Domineering position, or a painted graph
    position: String,
    /// The board to start from [default: the smallest that will do]
    #[arg(long, value_name = "RxC", value_parser = options::size)]
    board: Option<(usize, usize)>,
}

impl Reachable {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let budget = &context.values.arena().budget;
        with_ruleset!(context.ruleset(), P => {
            reachable::<P>(budget, &context.position(&self.position)?, self.board, &mut context.out)
        })
    }
}
