//! What there is to say about one value, one position or one stored region.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::memo::Memo;
use crate::base::rows::{Cell, Sink, row};
use crate::eval::Evaluator;
use crate::rules::{
    Builtin, Player, Ruleset, components_of, normal_form, options_within, with_ruleset,
};
use crate::store::{Catalogue, Filter, parse};
use crate::value::{Arena, Dyadic, Id, Values};

pub(crate) fn exact(arena: &Arena, g: Id) -> Result<Cell> {
    arena.text(g).map(Cell::exact)
}

/// The cells that describe a value. Many positions share one, so they are made once.
pub(crate) struct Facts(Memo<Id, Arc<[Cell]>>);

impl Facts {
    pub(crate) const COLUMNS: &str =
        "value outcome left_stop right_stop birthday mean temperature class";
    pub(crate) const COUNT: usize = 8;

    pub(crate) fn new(arena: &Arena) -> Self {
        Self(Memo::new(arena.meter()))
    }

    pub(crate) fn of(&self, arena: &Arena, g: Id) -> Result<Arc<[Cell]>> {
        self.0.remember(g, || {
            let (temperature, mean) = arena.mast(g)?;
            let stops = [arena.left_stop(g), arena.right_stop(g), mean, temperature];
            let [left, right, mean, temperature] = stops.map(Cell::exact);
            let (outcome, class) = (arena.outcome(g).letter(), arena.class(g).name());
            Ok(row![
                exact(arena, g)?,
                outcome,
                left,
                right,
                arena.birthday(g)?,
                mean,
                temperature,
                class
            ]
            .into())
        })
    }
}

pub(crate) const NORMALIZE: &str = "shape squares negated key";

pub(crate) fn normalize<P: Ruleset>(
    arena: &Arena,
    position: &P,
    sink: &mut dyn Sink,
) -> Result<()> {
    sink.columns(NORMALIZE)?;
    components_of(position).iter().try_for_each(|component| {
        let (normal, negated) = normal_form(&arena.budget, component)?;
        // As text, because JSON readers round integers this large.
        let key = crate::store::key_of(&normal).to_string();
        sink.row(row![Cell::shape(&normal), normal.size(), negated, key])
    })
}

/// A move is dominated if another leaves something strictly better for the mover.
pub(crate) fn moves<P: Ruleset>(
    evaluator: &Evaluator<P>,
    position: &P,
    sink: &mut dyn Sink,
) -> Result<()> {
    let arena = evaluator.arena();
    sink.columns("player after value wins dominated")?;
    for player in Player::BOTH {
        let options = options_within(&arena.budget, position, player)?;
        let values =
            options.iter().map(|after| evaluator.position(after)).collect::<Result<Vec<Id>>>()?;
        let for_mover = |g: Id| g.negated_if(player == Player::Right);
        for (after, &g) in options.iter().zip(&values) {
            let mut dominated = false;
            for &other in values.iter().filter(|&&other| other != g) {
                dominated = dominated || arena.le(for_mover(g), for_mover(other))?;
            }
            let wins = !arena.left_wins_first(-for_mover(g));
            sink.row(row![player.name(), Cell::shape(after), exact(arena, g)?, wins, dominated])?;
        }
    }
    Ok(())
}

/// The orthodox forecast of a sum's stops: the means, plus the largest temperature for the first
/// player, minus the next for the second, and so on.
pub(crate) fn account(arena: &Arena, parts: &[Id], sink: &mut dyn Sink) -> Result<()> {
    let masts = parts.iter().map(|&g| arena.mast(g)).collect::<Result<Vec<_>>>()?;
    let mean = masts.iter().try_fold(Dyadic::ZERO, |sum, mast| sum.plus(mast.1))?;
    let mut stakes: Vec<Dyadic> =
        masts.iter().map(|mast| mast.0).filter(|&t| t > Dyadic::ZERO).collect();
    stakes.sort_unstable();
    let first_gains = stakes.iter().try_fold(Dyadic::ZERO, |later, stake| stake.minus(later))?;
    let listed = stakes.iter().rev().map(Dyadic::to_string).collect::<Vec<_>>().join(" ");
    let sum = arena.total(parts.iter().copied())?;
    sink.columns("first mean stakes account stop error")?;
    let sides = [(first_gains, arena.left_stop(sum)), (-first_gains, arena.right_stop(sum))];
    for (player, (gain, stop)) in Player::BOTH.into_iter().zip(sides) {
        let account = mean.plus(gain)?;
        let [mean, account, stop, error] =
            [mean, account, stop, account.minus(stop)?].map(Cell::exact);
        sink.row(row![player.name(), mean, &*listed, account, stop, error])?;
    }
    Ok(())
}

pub(crate) fn find(
    catalogue: &Catalogue,
    values: &Values,
    ruleset: &str,
    filter: &Filter,
    sink: &mut dyn Sink,
) -> Result<()> {
    let (arena, facts) = (values.arena(), Facts::new(values.arena()));
    sink.columns("shape squares value temperature class")?;
    let mut any = filter.limit == Some(0);
    catalogue.find(values, ruleset, filter, |mut found| {
        any = true;
        if filter.value.is_some_and(|wanted| wanted != found.value)
            && let Some(ruleset) = Builtin::named(ruleset)
            && let Some(shape) = with_ruleset!(ruleset, P => {
                parse::<P>(&found.shape)?.negative().map(|negative| negative.oriented().to_string())
            })
        {
            (found.shape, found.value) = (shape, -found.value);
        }
        let [value, .., temperature, class] = &*facts.of(arena, found.value)? else {
            unreachable!()
        };
        sink.row(row![
            Cell::shape(found.shape),
            found.squares,
            value.clone(),
            temperature.clone(),
            class.clone()
        ])
    })?;
    if !any {
        let path = catalogue.path().display();
        arena.budget.progress().note(&match catalogue.reach_of(ruleset)? {
            0 => format!("nothing matches, but {path} is complete to no size of {ruleset}"),
            reach => format!("nothing matches; {path} is complete to size {reach} in {ruleset}, and a larger region may"),
        });
    }
    Ok(())
}

/// Every stored region of these rulesets, smallest first.
pub(crate) fn export(
    catalogue: &Catalogue,
    values: &Values,
    rulesets: &[String],
    reach: usize,
    sink: &mut dyn Sink,
) -> Result<()> {
    let facts = Facts::new(values.arena());
    sink.columns(&format!("ruleset shape squares {}", Facts::COLUMNS))?;
    rulesets.iter().try_for_each(|ruleset| {
        catalogue.each_page(values, ruleset, 0..=reach, |page| {
            page.into_iter().try_for_each(|region| {
                let mut cells = row![&**ruleset, Cell::shape(region.shape), region.squares];
                if let Some(g) = region.value {
                    cells.extend_from_slice(&facts.of(values.arena(), g)?);
                }
                cells.resize(3 + Facts::COUNT, Cell::Null);
                sink.row(cells)
            })
        })
    })
}
