//! Whether cooled values form a small set that is closed under addition.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::population::Population;
use crate::engine::Engine;
use crate::error::Result;
use crate::util::parallel;
use crate::util::random::Random;
use crate::util::rows::{Cell, Sink, row};
use crate::value::{Arena, Id, Rational, check_tax};

/// 0 for a number, 1 for a number and a star, 2 for any other tepid value, 3 for a hot one.
fn kind(arena: &Arena, g: Id) -> usize {
    if arena.is_cold(g) {
        usize::from(!arena.is_number(g))
    } else {
        2 + usize::from(arena.is_hot(g))
    }
}

#[derive(Default)]
struct OfOneSize {
    /// Each region's value, and that value cooled.
    regions: Vec<(Id, Id)>,
    kinds: [u64; 4],
    /// The least text of each kind.
    examples: [Option<String>; 4],
}

/// Sees whether cooled values form a small set that is closed under addition. Sums are a seeded
/// sample of `pairs` pairs of regions of one size, each either way round.
pub fn algebra(
    engine: &Engine,
    population: &Population,
    tax: Rational,
    pairs: u32,
    seed: u64,
    sink: &mut dyn Sink,
) -> Result<()> {
    let (values, tax) = (engine.values(), check_tax(tax.try_into()?)?);
    let arena = values.arena();
    let mut sizes = BTreeMap::<u32, OfOneSize>::new();
    population.each(engine, &mut |member| {
        let cooled = arena.cool(member.value, tax)?;
        let (size, kind) = (sizes.entry(member.squares).or_default(), kind(arena, cooled));
        size.regions.push((member.value, cooled));
        size.kinds[kind] += 1;
        if size.examples[kind].as_ref().is_none_or(|least| member.position < *least) {
            size.examples[kind] = Some(member.position);
        }
        Ok(())
    })?;
    let cooled_values = |size: &OfOneSize| {
        size.regions.iter().flat_map(|region| [region.1, -region.1]).collect::<FxHashSet<Id>>()
    };
    // Numbers add freely, so the set is taken up to adding one.
    let centred = |g: Id| arena.translate(g, -arena.mean(g)?);
    let all: FxHashSet<Id> = sizes.values().flat_map(cooled_values).collect();
    let all = all.into_iter().map(centred).collect::<Result<FxHashSet<Id>>>()?;
    sink.header(
    "squares shapes number number_and_star tepid hot cooled_values sums sums_cold sums_in_set sums_recovered \
     smallest_number smallest_number_and_star smallest_tepid smallest_hot",
)?;
    let mut met = [false; 4];
    for (&squares, size) in &sizes {
        let mut random = Random::new(seed, "algebra", squares.into());
        let mut draw = || {
            let (&(g, cooled), negated) = (random.pick(&size.regions), random.below(2) == 1);
            (g.negated_if(negated), cooled.negated_if(negated))
        };
        let sample: Vec<[(Id, Id); 2]> = (0..pairs).map(|_| [draw(), draw()]).collect();
        let verdicts = parallel::totals(sample.len(), &|at| {
            let [g, h] = sample[at];
            let cooled = arena.add(g.1, h.1)?;
            let recovered = arena.heat(cooled, None, arena.number(tax)?)? == arena.add(g.0, h.0)?;
            Ok([arena.is_cold(cooled), all.contains(&centred(cooled)?), recovered].map(u64::from))
        })?;
        let [number, starred, tepid, hot] = size.kinds;
        let mut cells = row![
            squares,
            size.regions.len(),
            number,
            starred,
            tepid,
            hot,
            cooled_values(size).len(),
            pairs
        ];
        cells.extend(verdicts.map(|count| Cell::share(count, pairs.into())));
        for (example, met) in size.examples.iter().zip(&mut met) {
            cells.push(example.as_ref().filter(|_| !*met).map_or(Cell::Null, Cell::shape));
            *met |= example.is_some();
        }
        sink.row(cells)?;
    }
    Ok(())
}
