//! Whether a tax makes values cold, and whether heating then gives them back.

use super::population::Population;
use crate::engine::Engine;
use crate::error::Result;
use crate::util::parallel;
use crate::util::rows::{Cell, Sink, row};
use crate::value::{Arena, Dyadic, Id, Rational, check_tax};

/// The cooled value, whether it is cold, and whether heating it recovers `g`.
fn taxed(arena: &Arena, g: Id, tax: Dyadic) -> Result<(Id, bool, bool)> {
    let cooled = arena.cool(g, tax)?;
    Ok((cooled, arena.is_cold(cooled), arena.heat(cooled, None, arena.number(tax)?)? == g))
}

/// Cools each member by a tax, and sees whether heating gives it back.
pub fn chilling(
    engine: &Engine,
    population: &Population,
    tax: Rational,
    sink: &mut dyn Sink,
) -> Result<()> {
    let (values, tax) = (engine.values(), check_tax(tax.try_into()?)?);
    let arena = values.arena();
    sink.header("position value temperature cooled cold recovered weight")?;
    population.each(engine, &mut |member| {
        let g = member.value;
        let (cooled, cold, recovered) = taxed(arena, g, tax)?;
        let (position, temperature) =
            (Cell::shape(member.position), Cell::exact(arena.temperature(g)?));
        sink.row(row![
            position,
            arena.listed(&[g])?,
            temperature,
            arena.listed(&[cooled])?,
            cold,
            recovered,
            member.weight
        ])
    })
}

/// Counts the cold and the recovered values for each tax. With none, for every quarter from 0
/// to the highest temperature, and at least to 2.
pub fn taxes(
    engine: &Engine,
    population: &Population,
    taxes: &[Rational],
    sink: &mut dyn Sink,
) -> Result<()> {
    let values = engine.values();
    let arena = values.arena();
    let weights = population.by_value(engine)?;
    let mut taxes =
        taxes.iter().map(|&tax| check_tax(tax.try_into()?)).collect::<Result<Vec<_>>>()?;
    if taxes.is_empty() {
        let hottest = weights
            .iter()
            .try_fold(2, |most, &(g, _)| arena.temperature(g).map(|t| t.ceil().max(most)))?;
        taxes =
            (0..=hottest * 4).map(|quarters| Dyadic::new(quarters, 2)).collect::<Result<_>>()?;
    }
    sink.header("tax positions cold recovered both")?;
    for tax in taxes {
        let counts = parallel::totals(weights.len(), &|at| {
            let (g, weight) = weights[at];
            let (_, cold, recovered) = taxed(arena, g, tax)?;
            Ok([true, cold, recovered, cold && recovered]
                .map(|counted| weight * u64::from(counted)))
        });
        let [positions, cold, recovered, both] = counts?;
        sink.row(row![Cell::exact(tax), positions, cold, recovered, both])?;
    }
    Ok(())
}
