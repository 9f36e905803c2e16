//! Commands for hunting records: `search` and `reachable`.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use gamecat::Result;
use gamecat::rules::{Fit, Layout};
use gamecat::search::{Goal, Method, Search};
use gamecat::util::{Cell, Sink};
use gamecat::value::Rational;

use super::cells::{exact, row, shape};
use super::context::Context;
use super::options;

#[derive(Args)]
pub(super) struct RecordSearch {
    /// The catalogue that keeps the finds, which is made if there is none
    file: PathBuf,
    /// temperature, nimber, or excess (a graph's temperature minus its largest degree)
    #[arg(long, value_name = "GOAL")]
    maximize: Goal,
    /// Start from this position; repeat it for more [default: the catalogue's best, or nothing]
    #[arg(long, value_name = "POSITION")]
    from: Vec<String>,
    /// Only the regions that fit this box, either way round
    #[arg(long = "box", value_name = "RxC")]
    fit: Option<Fit>,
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
    #[arg(long, value_name = "SCORE", allow_hyphen_values = true, value_parser = options::dyadic)]
    until: Option<Rational>,
    /// evolution, beam, annealing, or composition, which also hangs pieces on cores
    #[arg(long, default_value = "evolution")]
    method: Method,
}

impl RecordSearch {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        context.find_rules(&[&self.file]);
        let starts =
            self.from.iter().map(|text| context.position(text)).collect::<Result<Vec<_>>>()?;
        let rules = starts.first().map_or_else(|| context.rules(), |start| start.rules());
        let mut search = Search::new(&rules, self.maximize);
        (search.method, search.seed, search.from, search.fit) =
            (self.method, self.seed, starts, self.fit);
        (search.max_size, search.max_moves) = (self.max_squares, self.max_moves);
        (search.candidates, search.until) = (self.candidates, self.until);
        let watched = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        if !watched
            && context.timeout.is_none()
            && self.candidates.is_none()
            && self.until.is_none()
        {
            context.wrong_call("with no terminal this search would never end; give --timeout, --candidates or --until");
        }
        search.check()?;
        let (values, records) = context.builder(&self.file)?.search(&search)?;
        context.out.names("shape squares value temperature class score candidates seconds")?;
        records.into_iter().try_for_each(|record| {
            let (g, (candidates, seconds)) = (record.value, record.found.unzip());
            context.out.row(row![
                shape(record.shape),
                record.size,
                exact(values.text(g)?),
                exact(values.temperature(g)?),
                values.class(g).to_string(),
                exact(record.score),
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
    #[arg(long, value_name = "RxC", value_parser = Layout::parse_size)]
    board: Option<(usize, usize)>,
}

impl Reachable {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let history = context.engine.history(&context.position(&self.position)?, self.board)?;
        context.out.names("reachable board first moves after")?;
        let Some((first, game)) = history else {
            let asked = self.board.map(|(rows, columns)| format!("{rows}x{columns}"));
            return context.out.row(row![false, asked, Cell::Null, Cell::Null, Cell::Null]);
        };
        let moves =
            Vec::from_iter(game.windows(2).map(|pair| pair[0].move_name(&pair[1]))).join(" ");
        context.out.row(row![
            true,
            shape(game[0].label()),
            first.to_string(),
            moves,
            shape(&game[game.len() - 1])
        ])
    }
}
