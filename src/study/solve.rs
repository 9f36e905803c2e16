//! Who wins a sum of positions and values, and with which move.

use std::any::Any;

use crate::base::error::{Error, Result};
use crate::base::rows::{Cell, Sink, row};
use crate::eval::{Calculator, Evaluator};
use crate::ingest::{Oracle, Shelf, Statistics};
use crate::play::{Lookup, Solver, Sum};
use crate::rules::{
    AnyPosition, Builtin, Domineering, Player, Ruleset, components_of, dimensions, mobility,
    with_position, with_ruleset,
};
use crate::value::{Arena, Id, Outcome, Values};

/// How many components an attempt at a part's value may take before the search takes over.
const ALLOWANCE: usize = 60_000;

#[derive(Clone)]
pub(crate) enum Part {
    Position(AnyPosition),
    Value(Id),
}

impl Part {
    /// Reads a value, `ruleset=position`, or a position of `default`.
    pub(crate) fn parse(arena: &Arena, text: &str, default: Builtin) -> Result<Self> {
        let not_a_value = match arena.parse(text) {
            Ok(g) => return Ok(Self::Value(g)),
            Err(cause) => cause,
        };
        let meant_a_position = text.contains(['=', ':', '#'])
            || text.starts_with(['.', 'x', 'o'])
            || dimensions(text).is_some();
        match AnyPosition::read(&arena.budget, text, default) {
            Ok(position) => Ok(Self::Position(position)),
            Err(cause) => Err(if meant_a_position { cause } else { not_a_value }),
        }
    }

    /// The values of its components.
    pub(crate) fn values(&self, calculator: &Calculator) -> Result<Vec<Id>> {
        match self {
            Self::Value(g) => Ok(vec![*g]),
            Self::Position(any) => with_position!(any, position => {
                components_of(position).iter().map(|part| calculator.evaluator().component(part)).collect()
            }),
        }
    }
}

pub(crate) struct Question {
    pub(crate) parts: Vec<Part>,
    /// The ruleset whose positions are written without a prefix.
    pub(crate) default: Builtin,
    pub(crate) first: Option<Player>,
    pub(crate) all_moves: bool,
    /// Components up to this size are replaced by their values.
    pub(crate) reach: u32,
    pub(crate) shelf: Shelf,
}

/// An oracle with the sizes up to which it computes and looks.
struct Adviser<P: Ruleset>(Oracle<P>, (usize, usize));

trait Advise: Any + Sync {
    fn finish(&self) -> Result<Statistics>;
}

impl<P: Ruleset> Advise for Adviser<P> {
    fn finish(&self) -> Result<Statistics> {
        self.0.flush().map(|()| self.0.statistics())
    }
}

impl<P: Ruleset> Adviser<P> {
    fn within(&self, component: &P) -> Result<Option<Id>> {
        self.0.within(component, self.1)
    }

    /// Whether a position's value is stored, or is likely to be quicker than a search. That is so
    /// for thin regions, and in games where the search has nothing to count.
    fn is_easy(&self, values: &Values, position: &P) -> Result<bool> {
        let (reach, _) = self.1;
        for component in components_of(position).iter().filter(|part| part.size() > reach) {
            let moves = mobility(component);
            let worth_trying = reach > 0
                && (4 * moves <= 5 * component.size() || component.reserve(Player::Left).is_none());
            if !worth_trying
                || (!self.0.has(component)?
                    && Evaluator::attempt(values, component, ALLOWANCE)?.is_none())
            {
                return Ok(false);
            }
        }
        Ok(reach > 0)
    }
}

struct Advisers(Vec<Box<dyn Advise>>);

impl Advisers {
    fn of<P: Ruleset>(&self) -> &Adviser<P> {
        let found = self.0.iter().find_map(|adviser| (&**adviser as &dyn Any).downcast_ref());
        found.expect("every part's ruleset has an adviser")
    }
}

/// What has been found out so far: for each player, the winning moves.
#[derive(Default)]
struct Findings {
    moves: [Option<Vec<String>>; 2],
    nodes: u64,
}

/// Gives a row even if a budget runs out, with what is known, and then returns that error.
pub(crate) fn solve(values: &Values, question: &Question, sink: &mut dyn Sink) -> Result<()> {
    let positions = question
        .parts
        .iter()
        .filter_map(|part| if let Part::Position(p) = part { Some(p) } else { None });
    let mut rulesets: Vec<Builtin> = positions.map(AnyPosition::ruleset).collect();
    rulesets.sort_by_key(|ruleset| ruleset.name());
    rulesets.dedup();
    let adviser = |&ruleset: &Builtin| {
        with_ruleset!(ruleset, P => {
            let oracle = question.shelf.oracle::<P>(values)?;
            let sizes = (question.reach as usize, oracle.largest()?);
            Ok(Box::new(Adviser(oracle, sizes)) as Box<dyn Advise>)
        })
    };
    let advisers = Advisers(rulesets.iter().map(adviser).collect::<Result<_>>()?);
    let mut findings = Findings::default();
    let search = Search { values, question, advisers: &advisers };
    let searched = match rulesets[..] {
        // Alone, the game that is searched deepest is spared the cost of telling rulesets apart.
        [Builtin::Domineering] => {
            let adviser = advisers.of::<Domineering>();
            let narrow =
                |any: &AnyPosition| any.get::<Domineering>().expect("the only ruleset").clone();
            search.run(Box::new(|part| adviser.within(part)), narrow, &mut findings)
        }
        _ => {
            let lookup =
                |any: &AnyPosition| with_position!(any, part => advisers.of().within(part));
            search.run(Box::new(lookup), AnyPosition::clone, &mut findings)
        }
    };
    let statistics =
        advisers.0.iter().map(|adviser| adviser.finish()).collect::<Result<Vec<_>>>()?;
    if searched.as_ref().is_err_and(|cause: &Error| !cause.is_exhaustion()) {
        return searched;
    }
    let Findings { moves, nodes } = findings;
    let [left, right] = moves.each_ref().map(|moves| moves.as_ref().map(|moves| !moves.is_empty()));
    let outcome = left.zip(right).map(|(left, right)| Outcome::new(left, right).letter());
    let mut cells = row![if searched.is_ok() { outcome } else { Some("unknown") }, left, right];
    let text = |text: Option<String>| text.map_or(Cell::Null, Cell::shape);
    cells.extend(
        moves.iter().map(|moves| text(moves.as_ref().and_then(|moves| moves.first().cloned()))),
    );
    let total = |count: fn(&Statistics) -> u64| statistics.iter().map(count).sum::<u64>();
    let computed = (!question.shelf.files.is_empty()).then(|| total(|counts| counts.computed));
    cells.extend(row![nodes, total(|counts| counts.hits), computed]);
    let mut columns =
        "outcome left_wins_first right_wins_first left_move right_move nodes hits computed"
            .to_string();
    if question.all_moves {
        columns += " left_moves right_moves";
        cells.extend(moves.iter().map(|moves| text(moves.as_ref().map(|moves| moves.join("; ")))));
    }
    sink.columns(&columns)?;
    sink.row(cells).and(searched)
}

struct Search<'a> {
    values: &'a Values,
    question: &'a Question,
    advisers: &'a Advisers,
}

impl Search<'_> {
    fn run<Q: Ruleset>(
        &self,
        lookup: Lookup<'_, Q>,
        narrow: impl Fn(&AnyPosition) -> Q,
        findings: &mut Findings,
    ) -> Result<()> {
        let (arena, parts) = (self.values.arena(), &self.question.parts);
        let (mut easy, mut size) = (Vec::new(), 0);
        for part in parts {
            easy.push(match part {
                Part::Value(_) => true,
                Part::Position(any) => {
                    size += any.size();
                    with_position!(any, position => self.advisers.of().is_easy(self.values, position))?
                }
            });
        }
        let solver = Solver::new(self.values, size, lookup)?;
        let sum_of = |parts: &[Part]| {
            let (mut known, mut hard) = (Vec::new(), Vec::new());
            for (part, &easy) in parts.iter().zip(&easy) {
                match part {
                    Part::Value(g) => known.push(*g),
                    Part::Position(any) if easy => {
                        known.push(
                            self.values
                                .id(with_position!(any, p => self.advisers.of().0.value(p))?.0),
                        );
                    }
                    Part::Position(any) => hard.push(narrow(any)),
                }
            }
            let mut sum = Sum::of_value(arena.total(known)?);
            hard.iter().try_for_each(|position| solver.include(&mut sum, position)).map(|()| sum)
        };
        for player in Player::BOTH
            .into_iter()
            .filter(|&player| self.question.first.is_none_or(|first| first == player))
        {
            let options = self.options(player)?;
            let sums = options.iter().map(|parts| sum_of(parts)).collect::<Result<Vec<_>>>()?;
            let winning = solver.winning(&sums, player, self.question.all_moves);
            findings.nodes = solver.nodes();
            let mut texts = winning?
                .into_iter()
                .map(|at| self.text(&options[at]))
                .collect::<Result<Vec<_>>>()?;
            texts.dedup();
            findings.moves[player as usize] = Some(texts);
        }
        Ok(())
    }

    /// The whole sum after each of a player's moves.
    fn options(&self, player: Player) -> Result<Vec<Vec<Part>>> {
        let (arena, parts) = (self.values.arena(), &self.question.parts);
        let mut options = Vec::new();
        for (at, part) in parts.iter().enumerate() {
            let mut add = |moved| {
                options.push([&parts[..at], &[moved], &parts[at + 1..]].concat());
                arena.budget.step_by(256)
            };
            match part {
                Part::Position(any) => {
                    any.moves(player, &mut |after| add(Part::Position(after)))?
                }
                Part::Value(g) => arena.options(*g)?[player as usize]
                    .iter()
                    .try_for_each(|&g| add(Part::Value(g)))?,
            }
        }
        Ok(options)
    }

    fn text(&self, parts: &[Part]) -> Result<String> {
        let text = |part: &Part| match part {
            Part::Position(any) => Ok(any.text(self.question.default)),
            Part::Value(g) => self.values.arena().text(*g),
        };
        Ok(parts.iter().map(text).collect::<Result<Vec<_>>>()?.join(" "))
    }
}
