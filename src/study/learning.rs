//! What a table that grows during play comes to hold, and what a table saves a solver.
//!
//! Tables here hold normal forms, so entries are counted under the full symmetry.

use std::cmp::Reverse;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::Result;
use crate::base::rows::{Cell, Sink, row};
use crate::eval::Evaluator;
use crate::play::{Agent, Boards, Solver, Strategy, Style, Survey, label, play_out};
use crate::rules::{Player, Ruleset, normal_form};
use crate::value::{Id, Outcome, Values};

/// Normal forms with their counts, greatest first, ties to the smaller.
fn ranked<P: Ruleset>(counts: impl IntoIterator<Item = (P, u64)>) -> Vec<(P, u64)> {
    let mut order: Vec<(P, u64)> = counts.into_iter().collect();
    order.sort_by_cached_key(|(shape, count)| (Reverse(*count), shape.size(), shape.clone()));
    order
}

fn frequency_order<P: Ruleset>(
    agent: &Agent<'_, P>,
    boards: &Boards<P>,
    seed: u64,
) -> Result<Vec<(P, u64)>> {
    let games: Vec<_> = boards.games().collect();
    agent.budget().progress().stage("measuring the frequency order", games.len() as u64);
    let mut counts = FxHashMap::<P, u64>::default();
    for survey in Survey::play(agent, &games, (seed, false))? {
        for (component, [first, second]) in survey.components {
            *counts.entry(normal_form(agent.budget(), &component)?.0).or_default() +=
                (first + second) as u64;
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

/// The learner plays with `seed`. The frequency order comes from the next seed, and every
/// coverage is measured on the games of the one after.
pub(crate) fn convergence<P: Ruleset>(
    values: &Values,
    (style, boards, seed): (Style, &Boards<P>, u64),
    entries: usize,
    sink: &mut dyn Sink,
) -> Result<()> {
    let evaluator = Evaluator::new(values);
    let agent = Agent::new(&evaluator, style, boards.largest())?;
    let order = frequency_order(&agent, boards, seed.wrapping_add(1))?;
    let order = &order[..entries.min(order.len())];
    let test: FxHashMap<P, u64> =
        frequency_order(&agent, boards, seed.wrapping_add(2))?.into_iter().collect();
    let coverage = |shapes: &mut dyn Iterator<Item = &P>| {
        Cell::share(
            shapes.take(entries).filter_map(|shape| test.get(shape)).sum(),
            test.values().sum(),
        )
    };
    // The boards are interleaved, so that every stretch of games has the same mix of them.
    let mut games: Vec<_> = boards.games().collect();
    games.sort_by_key(|(board, game)| (u64::from(*game) << 32) / u64::from(board.games));
    values.arena().budget.progress().stage("learning", games.len() as u64);
    sink.columns("games entries hit_rate overlap rank_correlation first_coverage most_used_coverage frequency_coverage")?;
    let (mut uses, mut arrivals) = (FxHashMap::<P, u64>::default(), Vec::new());
    let (mut asked, mut known) = (0, 0);
    for (played, &game) in (1usize..).zip(&games) {
        let mut witness = |component: &P| {
            let normal = component.normalize().0;
            let count = uses.entry(normal.clone()).or_default();
            arrivals.extend((*count == 0).then_some(normal));
            *count += 1;
            asked += 1;
        };
        play_out([&agent; 2], game, seed, &mut witness, &mut |_| {})?;
        values.arena().budget.progress().advance(1);
        let decade = 10usize.pow(played.ilog10());
        if played < games.len() && ![decade, 2 * decade, 5 * decade].contains(&played) {
            continue;
        }
        let most_used = ranked(uses.clone());
        let kept: FxHashSet<&P> = most_used.iter().take(entries).map(|entry| &entry.0).collect();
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

/// Solves each board with no table, and with two tables of equal length for each reach. The
/// frequency order is that of random play on those boards.
pub(crate) fn savings<P: Ruleset>(
    values: &Values,
    (boards, seed): (&Boards<P>, u64),
    reach: usize,
    sink: &mut dyn Sink,
) -> Result<()> {
    crate::rules::tuning::check_reach::<P>(reach)?;
    let evaluator = Evaluator::new(values);
    let order =
        frequency_order(&Agent::new(&evaluator, Style::new(Strategy::Random), 0)?, boards, seed)?;
    let commonest =
        order.iter().map(|entry| &entry.0).filter(|shape| shape.size() <= LARGEST_ENTRY);
    let table = |shapes: &mut dyn Iterator<Item = &P>| -> Result<FxHashMap<P, Id>> {
        shapes.map(|shape| Ok((shape.clone(), evaluator.component(shape)?))).collect()
    };
    let (mut tables, mut by_size) = (vec![("none", None, FxHashMap::default())], Vec::new());
    for size in 1..=reach {
        for batch in values.arena().budget.watch(|| P::batches(size, None))?? {
            batch(&mut |region| {
                by_size.push(region);
                values.arena().budget.step()
            })?;
        }
        if !by_size.is_empty() {
            tables.push(("size", Some(size), table(&mut by_size.iter())?));
            tables.push((
                "frequency",
                Some(size),
                table(&mut commonest.clone().take(by_size.len()))?,
            ));
        }
    }
    values.arena().budget.progress().stage("solving", (boards.0.len() * tables.len()) as u64);
    sink.columns("board catalogue reach entries outcome nodes hits seconds")?;
    for board in boards.0.iter().map(|board| &board.position) {
        for (kind, reach, table) in &tables {
            let (hits, largest) = (AtomicU64::new(0), table.keys().map(P::size).max().unwrap_or(0));
            let lookup = |component: &P| {
                let (normal, negated) =
                    (component.size() <= largest).then(|| component.normalize())?;
                table
                    .get(&normal)
                    .map(|g| g.negated_if(negated))
                    .inspect(|_| _ = hits.fetch_add(1, Relaxed))
            };
            let start = Instant::now();
            let solver = Solver::new(values, board.size(), Box::new(|part| Ok(lookup(part))))?;
            let sum = solver.sum_of(board)?;
            let outcome =
                Outcome::new(solver.wins(&sum, Player::Left)?, solver.wins(&sum, Player::Right)?);
            let seconds = Cell::Measure(start.elapsed().as_secs_f64());
            sink.row(row![
                Cell::shape(label(board)),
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
