//! What a table that grows during play comes to hold, and what a table saves a solver.
//!
//! Tables here hold normal forms, so entries are counted under the full symmetry.

use std::cmp::Reverse;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{DynAgent, Engine, Playouts, Position};
use crate::error::{Result, fail};
use crate::play::{Strategy, Style, play_out};
use crate::rules::Player;
use crate::solve::ComponentValues;
use crate::util::parallel;
use crate::util::rows::{Cell, Sink, row};
use crate::value::{Id, Outcome};

/// Normal forms with their counts, greatest first, ties to the smaller.
fn ranked(counts: impl IntoIterator<Item = (Position, u64)>) -> Vec<(Position, u64)> {
    let mut order: Vec<(Position, u64)> = counts.into_iter().collect();
    order.sort_by_cached_key(|(shape, count)| (Reverse(*count), shape.size(), shape.clone()));
    order
}

fn frequency_order(
    engine: &Engine,
    player: &dyn DynAgent,
    playouts: &Playouts,
) -> Result<Vec<(Position, u64)>> {
    let (rules, progress) = (playouts.rules()?, engine.budget().progress());
    progress.stage("measuring the frequency order", playouts.count());
    let mut counts = FxHashMap::<Position, u64>::default();
    for start in &playouts.starts {
        for first in (0..start.games).step_by(4096) {
            let games = Vec::from_iter(
                (first..start.games).take(4096).map(|game| playouts.deal(start, game)),
            );
            let surveys = parallel::runs(games.len(), |run| player.survey(&games[run], false))?;
            for met in surveys.into_iter().flat_map(|survey| survey.met) {
                let (normal, _) = rules.parse(&met.image.text())?.normalize(engine.budget())?;
                engine.budget().step()?;
                *counts.entry(normal).or_default() += (met.halves[0] + met.halves[1]) as u64;
            }
            progress.advance(games.len() as u64);
        }
    }
    Ok(ranked(counts))
}

/// Ranks from 1, greatest first, with equal scores sharing the mean of their ranks.
fn ranks(scores: &[u64]) -> Vec<f64> {
    let mut sorted = scores.to_vec();
    sorted.sort_unstable_by_key(|&score| Reverse(score));
    let rank = |&score: &u64| {
        (sorted.partition_point(|&s| s > score) + sorted.partition_point(|&s| s >= score) + 1)
            as f64
            / 2.0
    };
    scores.iter().map(rank).collect()
}

/// Spearman's coefficient, unless one side has all scores equal.
fn rank_correlation(a: &[u64], b: &[u64]) -> Option<f64> {
    let mean = (a.len() + 1) as f64 / 2.0;
    let (a, b) = (ranks(a), ranks(b));
    let product =
        |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(x, y)| (x - mean) * (y - mean)).sum::<f64>();
    let spread = (product(&a, &a) * product(&b, &b)).sqrt();
    (spread > 0.0).then(|| product(&a, &b) / spread)
}

/// Watches a table of so many entries grow during play. The learner plays with the seed. The
/// frequency order comes from the next seed, and coverage is measured on the one after.
pub fn convergence(
    engine: &Engine,
    style: Style,
    playouts: &Playouts,
    entries: usize,
    sink: &mut dyn Sink,
) -> Result<()> {
    if style.strategy == Strategy::Random {
        fail!(Input, "the random player evaluates nothing, so it learns nothing; choose another");
    }
    let values = engine.values();
    let agent = engine.backend(&playouts.rules()?)?.agent(style);
    let later = |seeds| {
        frequency_order(engine, &*agent, &playouts.clone().seed(playouts.seed.wrapping_add(seeds)))
    };
    let order = later(1)?;
    let order = &order[..entries.min(order.len())];
    let test: FxHashMap<Position, u64> = later(2)?.into_iter().collect();
    let coverage = |shapes: &mut dyn Iterator<Item = &Position>| {
        Cell::share(
            shapes.take(entries).filter_map(|shape| test.get(shape)).sum(),
            test.values().sum(),
        )
    };
    // The boards are interleaved, so that every stretch of games has the same mix of them.
    let starts = playouts.starts.iter();
    let mut games =
        Vec::from_iter(starts.flat_map(|start| (0..start.games).map(move |game| (start, game))));
    games.sort_by_key(|(board, game)| (u64::from(*game) << 32) / u64::from(board.games));
    values.arena().budget.progress().stage("learning", games.len() as u64);
    sink.header("games entries hit_rate overlap rank_correlation first_coverage most_used_coverage frequency_coverage")?;
    let (mut uses, mut arrivals) = (FxHashMap::<Position, u64>::default(), Vec::new());
    let (mut asked, mut known) = (0, 0);
    for (played, &game) in (1usize..).zip(&games) {
        let (mut needed, (board, deal)) = (Vec::new(), playouts.deal(game.0, game.1));
        play_out(board, deal, &mut |position, player, random| {
            agent.choose(position, player, random, Some(&mut |part| needed.push(part)))
        })?;
        for component in needed {
            let normal = component.normalize(engine.budget())?.0;
            let count = uses.entry(normal.clone()).or_default();
            arrivals.extend((*count == 0).then_some(normal));
            *count += 1;
            asked += 1;
        }
        values.arena().budget.progress().advance(1);
        let decade = 10usize.pow(played.ilog10());
        if played < games.len() && ![decade, 2 * decade, 5 * decade].contains(&played) {
            continue;
        }
        let most_used = ranked(uses.clone());
        let kept: FxHashSet<&Position> =
            most_used.iter().take(entries).map(|entry| &entry.0).collect();
        let shared = order.iter().filter(|entry| kept.contains(&entry.0)).count();
        let (counts, used): (Vec<u64>, Vec<u64>) =
            order.iter().map(|(shape, n)| (n, uses.get(shape).unwrap_or(&0))).unzip();
        sink.row(row![
            played,
            uses.len(),
            Cell::share(asked - (uses.len() - known) as u64, asked),
            Cell::share(shared as u64, order.len() as u64),
            rank_correlation(&counts, &used).map(Cell::Measure),
            coverage(&mut arrivals.iter()),
            coverage(&mut most_used.iter().map(|entry| &entry.0)),
            coverage(&mut order.iter().map(|entry| &entry.0)),
        ])?;
        (asked, known) = (0, uses.len());
    }
    Ok(())
}

/// Larger shapes are left out of a frequency table, since their values cost more than a search.
const LARGEST_ENTRY: usize = 20;

/// Solves each board with no table, and with two tables of equal length for each reach. One holds
/// the smallest regions. The other holds the commonest in random play on the other boards, since a
/// table that was built from a board holds that board's own options.
pub fn savings(
    engine: &Engine,
    playouts: &Playouts,
    reach: usize,
    sink: &mut dyn Sink,
) -> Result<()> {
    let (values, rules, progress) =
        (engine.values(), playouts.rules()?, engine.budget().progress());
    rules.check_reach(reach, None)?;
    let evaluator = engine.backend(&rules)?;
    let table = |shapes: &mut dyn Iterator<Item = &Position>| -> Result<FxHashMap<Position, Id>> {
        shapes.map(|shape| Ok((shape.clone(), evaluator.compute(shape)?))).collect()
    };
    let (mut by_size, mut lengths) = (Vec::new(), Vec::new());
    for size in 1..=reach {
        for batch in values.arena().budget.watch(|| rules.batches(size, None))? {
            batch(&mut |region| {
                by_size.push(region);
                values.arena().budget.step()
            })?;
        }
        lengths.extend((!by_size.is_empty()).then_some((size, by_size.len())));
    }
    if playouts.starts.len() == 1 {
        progress.note("a frequency order is built on the other boards, so one board gets none");
    }
    sink.header("board catalogue reach entries outcome nodes hits seconds")?;
    for (at, board) in playouts.starts.iter().map(|board| &board.position).enumerate() {
        let (mut others, random) =
            (playouts.clone(), evaluator.agent(Style::new(Strategy::Random)));
        others.starts.remove(at);
        let order = (!others.starts.is_empty()).then(|| frequency_order(engine, &*random, &others));
        let mut tables = vec![("none", None, FxHashMap::default())];
        let order = order.transpose()?;
        for &(size, length) in &lengths {
            tables.push(("size", Some(size), table(&mut by_size[..length].iter())?));
            if let Some(order) = &order {
                let shapes = order.iter().map(|it| &it.0).filter(|it| it.size() <= LARGEST_ENTRY);
                tables.push(("frequency", Some(size), table(&mut shapes.take(length))?));
            }
        }
        progress.stage("solving", tables.len() as u64);
        for (kind, reach, table) in &tables {
            let (hits, largest) =
                (AtomicU64::new(0), table.keys().map(Position::size).max().unwrap_or(0));
            let lookup = |component: &Position| {
                if component.size() > largest {
                    return Ok(None);
                }
                let (normal, negated) = component.normalize(engine.budget())?;
                Ok(table
                    .get(&normal)
                    .map(|g| g.negated_if(negated))
                    .inspect(|_| _ = hits.fetch_add(1, Relaxed)))
            };
            let (start, fresh) = (Instant::now(), rules.backend(values, None)?);
            let solver = fresh.solver(ComponentValues::Given(Box::new(lookup)))?;
            let sum = (Vec::new(), vec![board.clone()]);
            let outcome =
                Outcome::new(solver.wins(&sum, Player::Left)?, solver.wins(&sum, Player::Right)?);
            let seconds = Cell::Measure(start.elapsed().as_secs_f64());
            sink.row(row![
                Cell::shape(board.label()),
                *kind,
                *reach,
                table.len(),
                outcome.letter(),
                solver.nodes(),
                hits.load(Relaxed),
                seconds
            ])?;
            values.arena().budget.progress().advance(1);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::rank_correlation;

    #[test]
    fn rank_correlation_shares_tied_ranks() {
        assert_eq!(rank_correlation(&[9, 5, 1], &[30, 20, 10]), Some(1.0));
        assert_eq!(rank_correlation(&[9, 5, 1], &[1, 2, 3]), Some(-1.0));
        // Ranks 1, 2, 3 against 1, 2.5, 2.5.
        assert_eq!(rank_correlation(&[9, 5, 1], &[7, 0, 0]), Some(1.5 / 3f64.sqrt()));
        assert_eq!(rank_correlation(&[9, 5, 1], &[0, 0, 0]), None);
    }
}
