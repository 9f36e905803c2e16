//! Whether a tax makes values cold, and whether heating then gives them back.

use super::population::Population;
use super::positions::exact;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::rows::{Cell, Sink, row};
use crate::value::{Arena, Dyadic, Id, Values};

/// The cooled value, whether it is cold, and whether heating it recovers `g`.
fn taxed(arena: &Arena, g: Id, tax: Dyadic) -> Result<(Id, bool, bool)> {
    let cooled = arena.cool(g, tax)?;
    Ok((cooled, arena.is_cold(cooled), arena.heat(cooled, None, arena.number(tax)?)? == g))
}

pub(crate) fn chilling(
    population: &Population,
    tax: Dyadic,
    values: &Values,
    sink: &mut dyn Sink,
) -> Result<()> {
    let arena = values.arena();
    sink.columns("position value temperature cooled cold recovered weight")?;
    population.each(values, &mut |member| {
        let g = member.value;
        let (cooled, cold, recovered) = taxed(arena, g, tax)?;
        let (position, temperature) =
            (Cell::shape(member.position), Cell::exact(arena.temperature(g)?));
        sink.row(row![
            position,
            exact(arena, g)?,
            temperature,
            exact(arena, cooled)?,
            cold,
            recovered,
            member.weight
        ])
    })
}

/// With no `taxes`, every quarter from 0 to the highest temperature, and at least to 2.
pub(crate) fn taxes(
    population: &Population,
    taxes: &[Dyadic],
    values: &Values,
    sink: &mut dyn Sink,
) -> Result<()> {
    let arena = values.arena();
    let weights = population.by_value(values)?;
    let mut taxes = taxes.to_vec();
    if taxes.is_empty() {
        let hottest = weights
            .iter()
            .try_fold(2, |most, &(g, _)| arena.temperature(g).map(|t| t.ceil().max(most)))?;
        taxes =
            (0..=hottest * 4).map(|quarters| Dyadic::new(quarters, 2)).collect::<Result<_>>()?;
    }
    sink.columns("tax positions cold recovered both")?;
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
