//! Every colouring of a graph, whether or not play could reach it.

use crate::engine::Engine;
use crate::engine::{Position, Ruleset};
use crate::error::{Result, fail};
use crate::rules::Medium;
use crate::util::parallel;
use crate::util::rows::{Cell, Sink, row};
use crate::util::words::quote;
use crate::value::{Id, Leaf};

/// 3^14 colourings take about a minute.
const MAX_VERTICES: usize = 14;

/// A graph with no colouring, and its number of vertices.
fn bare(rules: &Ruleset, graph: &str) -> Result<(Position, usize)> {
    if rules.medium() != Medium::Graph {
        fail!(Input, "{} is no game of painting a graph", rules.name());
    }
    let position = rules.parse(graph)?;
    let sites = position.layout().map_or(Vec::new(), |layout| layout.sites);
    if sites.iter().any(|&site| site != b'.') {
        fail!(Input, "{} is already coloured; give the bare graph", quote(graph));
    }
    if sites.len() > MAX_VERTICES {
        fail!(Limit, "{} passes the limit of {MAX_VERTICES} vertices for this study", quote(graph));
    }
    Ok((position, sites.len()))
}

/// Values every colouring of some graphs, in games of painting their vertices.
pub fn colouring(
    engine: &Engine,
    rulesets: &[Ruleset],
    graphs: &[String],
    sink: &mut dyn Sink,
) -> Result<()> {
    let arena = engine.arena();
    for rules in rulesets {
        graphs.iter().try_for_each(|graph| bare(rules, graph).map(drop))?;
    }
    sink.header("ruleset graph positions hot numbers starred stars temperature hottest distinct_values values")?;
    for ruleset in rulesets {
        for graph in graphs {
            let (bare, size) = bare(ruleset, graph)?;
            let colouring = |code: usize| {
                let marks =
                    (0..size as u32).map(|vertex| ['.', 'L', 'R'][code / 3usize.pow(vertex) % 3]);
                format!("{bare}@{}", marks.collect::<String>())
            };
            let values = parallel::tabulate(3usize.pow(size as u32), &|code| {
                arena.budget.step()?;
                let g = engine.id(&ruleset.parse(&colouring(code))?)?;
                Ok((arena.temperature(g)?, std::cmp::Reverse(code), g))
            })?;
            let count =
                |test: &dyn Fn(Id) -> bool| values.iter().filter(|value| test(value.2)).count();
            let starred = |g| arena.is_cold(g) && !arena.is_number(g);
            let star = arena.leaf(Leaf { nimber: 1, ..Leaf::default() })?;
            let &(temperature, hottest, _) = values.iter().max().expect("a graph has a colouring");
            let mut distinct: Vec<Id> = values.iter().map(|value| value.2).collect();
            distinct.sort_unstable();
            distinct.dedup();
            arena.sort(&mut distinct)?;
            let texts = distinct.iter().map(|&g| arena.text(g)).collect::<Result<Vec<_>>>()?;
            sink.row(row![
                ruleset.name(),
                Cell::shape(graph),
                values.len(),
                count(&|g| arena.is_hot(g)),
                count(&|g| arena.is_number(g)),
                count(&starred),
                count(&|g| g == star),
                Cell::exact(temperature),
                Cell::shape(colouring(hottest.0)),
                distinct.len(),
                Cell::exact(texts.join(" ")),
            ])?;
        }
    }
    Ok(())
}
