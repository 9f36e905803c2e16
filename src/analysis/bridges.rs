//! How wrong a split is when a few moves cross it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::population::Population;
use super::split::{Boundary, Halves, no_sites};
use crate::engine::{Engine, Ruleset};
use crate::error::{Result, fail};
use crate::rules::Player;
use crate::util::parallel;
use crate::util::rows::{Cell, Sink, row};
use crate::value::{Dyadic, Id};

/// One cut of one region.
struct Trial {
    crossing: usize,
    /// The whole minus the sum; negated if only Right can cross, so that it is the crosser's gain.
    error: Id,
    place: Spot,
}

/// A region's size and shape, and the cut through it.
type Spot = (usize, String, String);

#[derive(Default)]
struct Group {
    cuts: u64,
    exact: u64,
    same_sign: u64,
    stops: BTreeMap<(Dyadic, Dyadic), u64>,
    bound: i128,
    worst: Option<(Dyadic, Reverse<Spot>, Id)>,
}

/// A grid is cut after each column and row, and any other graph after each vertex.
fn trials(engine: &Engine, rules: &Ruleset, text: &str) -> Result<Vec<Trial>> {
    let region = rules.stored(text)?;
    let layout = region.layout().ok_or_else(|| no_sites(&region))?;
    let sites = layout.sites.len();
    let boundaries: Vec<(String, Boundary)> = match layout.columns {
        Some(columns) => {
            let down =
                (1..columns).map(|at| (format!("after-column {at}"), Boundary::AfterColumn(at)));
            down.chain(
                (1..sites / columns).map(|at| (format!("after-row {at}"), Boundary::AfterRow(at))),
            )
            .collect()
        }
        None => {
            let parts =
                (1..sites).map(|end| (0..end).map(|vertex| vertex.to_string()).collect::<Vec<_>>());
            parts.map(|part| (format!("part {}", part.join(",")), Boundary::Sites(part))).collect()
        }
    };
    let trial = |(name, boundary): (String, Boundary)| {
        engine.arena().budget.step_by(sites)?;
        let cut = Halves::new(&region, boundary.mask(&layout)?)?;
        let (left, right) = (
            cut.crossing(&engine.arena().budget, Player::Left)?.len(),
            cut.crossing(&engine.arena().budget, Player::Right)?.len(),
        );
        let (whole, sum) = cut.values(engine)?;
        let error = engine.arena().subtract(whole, sum)?.negated_if(left == 0);
        Ok(Trial { crossing: left + right, error, place: (region.size(), text.into(), name) })
    };
    boundaries.into_iter().map(trial).collect()
}

/// Measures the error of a split by the number of moves that cross it.
pub fn bridges(engine: &Engine, population: &Population, sink: &mut dyn Sink) -> Result<()> {
    let (values, arena) = (engine.values(), engine.arena());
    let Some(rules) = population.rules(engine)? else {
        fail!(Input see "reach", "this study cuts positions of a known ruleset");
    };
    let trials = |text: &String| trials(engine, &rules, text);
    let mut regions = Vec::new();
    population.each(engine, &mut |member| {
        regions.push(member.position);
        Ok(())
    })?;
    values.arena().budget.progress().stage("cutting", regions.len() as u64);
    let mut groups = BTreeMap::<usize, Group>::new();
    for page in regions.chunks(4096) {
        let page_trials = parallel::map(page, trials)?;
        for Trial { crossing, error, place } in page_trials.into_iter().flatten() {
            let group = groups.entry(crossing).or_default();
            let (left, right) = (arena.left_stop(error), arena.right_stop(error));
            group.cuts += 1;
            group.exact += u64::from(error == Id::ZERO);
            group.same_sign += u64::from(!arena.left_wins_first(-error));
            *group.stops.entry((left, right)).or_default() += 1;
            group.bound = group.bound.max(arena.ceiling(error)).max(arena.ceiling(-error));
            group.worst = group.worst.take().max(Some((left.max(-right), Reverse(place), error)));
        }
        values.arena().budget.progress().advance(page.len() as u64);
    }
    sink.header("crossing cuts exact favours_crosser largest_stop bound worst_shape worst_cut worst_error stops")?;
    for (crossing, Group { cuts, exact: exact_cuts, same_sign, stops, bound, worst }) in groups {
        let (stop, Reverse((_, shape, cut)), error) = worst.expect("a group has a cut");
        let stops: Vec<String> =
            stops.iter().map(|((left, right), count)| format!("{left}|{right}:{count}")).collect();
        let shares = [exact_cuts, same_sign].map(|part| Cell::share(part, cuts));
        let [exact_share, same_sign] = shares;

        sink.row(row![
            crossing,
            cuts,
            exact_share,
            same_sign,
            Cell::exact(stop),
            bound as i64,
            Cell::shape(shape),
            cut,
            arena.listed(&[error])?,
            Cell::exact(stops.join(" ")),
        ])?;
    }
    Ok(())
}
