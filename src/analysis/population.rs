//! The sets of positions that a study runs over.

use rustc_hash::FxHashMap;

use crate::engine::{Engine, Ruleset};
use crate::error::Result;
use crate::jobs::each_page;
use crate::store::{Catalogue, Report, View};
use crate::util::parallel;
use crate::util::rows::Cell;
use crate::value::Id;

/// What a study runs over.
#[derive(Debug)]
#[non_exhaustive]
pub enum Population {
    /// The Domineering boards with sides of at most 4 and at most 12 squares.
    Rectangles,
    /// The values born by this day.
    Days(u32),
    /// Every region up to a size, computed now.
    Reach(Ruleset, u32),
    /// Every stored region of a ruleset that has a value, up to a size.
    Stored(Box<Catalogue>, String, u32),
    /// The shapes of a sweep that have values, weighted by their occurrences.
    Sweep(Box<Catalogue>, String),
}

pub(super) struct Member {
    /// The position's text, or the value's text if it came without a position.
    pub(super) position: String,
    pub(super) squares: u32,
    pub(super) value: Id,
    pub(super) weight: u64,
}

type Members<'a> = &'a mut dyn FnMut(Member) -> Result<()>;

fn member(position: String, squares: u32, value: Id) -> Member {
    Member { position, squares, value, weight: 1 }
}

impl Population {
    /// The rules of its positions, if it has any and they are known.
    pub(super) fn rules(&self, engine: &Engine) -> Result<Option<Ruleset>> {
        match self {
            Self::Rectangles => Ok(Some(Ruleset::default())),
            Self::Days(_) => Ok(None),
            Self::Reach(rules, _) => Ok(Some(rules.clone())),
            Self::Stored(catalogue, ruleset, _) => engine.rules_in(catalogue, ruleset),
            Self::Sweep(catalogue, name) => {
                engine.rules_in(catalogue, &catalogue.sweep(Some(name))?.ruleset.name)
            }
        }
    }

    pub(super) fn each(&self, engine: &Engine, visit: Members<'_>) -> Result<()> {
        let arena = engine.arena();
        match self {
            Self::Rectangles => {
                let sides = (1..=4).flat_map(|rows| (1..=4).map(move |columns| (rows, columns)));
                sides.filter(|(rows, columns)| rows * columns <= 12).try_for_each(
                    |(rows, columns)| {
                        let board = format!("{rows}x{columns}");
                        let value = engine.id(&Ruleset::default().parse(&board)?)?;
                        visit(member(board, rows * columns, value))
                    },
                )
            }
            Self::Days(day) => arena
                .born_by(*day)?
                .into_iter()
                .try_for_each(|g| visit(member(arena.text(g)?, 0, g))),
            Self::Reach(rules, reach) => computed(engine, rules, *reach, visit),
            Self::Stored(catalogue, ruleset, reach) => {
                each_page(engine, catalogue, ruleset, 0..=*reach as usize, &mut |page| {
                    let mut valued =
                        page.into_iter().filter_map(|r| Some(member(r.shape, r.squares, r.value?)));
                    valued.try_for_each(&mut *visit)
                })
            }
            Self::Sweep(catalogue, name) => swept(engine, catalogue, name, visit),
        }
    }

    /// Each value with its total weight.
    pub(super) fn by_value(&self, engine: &Engine) -> Result<Vec<(Id, u64)>> {
        let mut weights = FxHashMap::<Id, u64>::default();
        self.each(engine, &mut |member| {
            *weights.entry(member.value).or_default() += member.weight;
            Ok(())
        })?;
        Ok(weights.into_iter().collect())
    }
}

fn computed(engine: &Engine, rules: &Ruleset, reach: u32, visit: Members<'_>) -> Result<()> {
    rules.check_reach(reach as usize, None)?;
    let backend = engine.backend(rules)?;
    for squares in 1..=reach {
        for batches in engine.budget().watch(|| rules.batches(squares as usize, None))?.chunks(32) {
            let members = parallel::map(batches, |batch| {
                let mut members = Vec::new();
                batch(&mut |region| {
                    members.push(member(region.to_string(), squares, backend.compute(&region)?));
                    Ok(())
                })?;
                Ok(members)
            });
            members?.into_iter().flatten().try_for_each(&mut *visit)?;
        }
    }
    Ok(())
}

fn swept(engine: &Engine, catalogue: &Catalogue, name: &str, visit: Members<'_>) -> Result<()> {
    let rules = engine.needed_rules(catalogue, &catalogue.sweep(Some(name))?.ruleset.name)?;
    let table = catalogue.report(&Report::of(View::Frequency).sweep(name))?;
    let (mut all, mut left_out) = (0, 0);
    for row in 0..table.rows.len() {
        let (Some(Cell::Shape(shape)), Some(&Cell::Integer(weight))) =
            (table.get(row, "shape"), table.get(row, "occurrences"))
        else {
            continue;
        };
        let (normal, negated) = rules.stored(shape)?.normalize(engine.budget())?;
        all += weight;
        match normal.lookup(catalogue, engine.values())? {
            Some(g) => {
                let member = member(shape.to_string(), normal.size() as u32, g.negated_if(negated));
                visit(Member { weight: weight as u64, ..member })?;
            }
            None => left_out += weight,
        }
    }
    if left_out > 0 {
        engine.budget().progress().note(&format!(
            "{left_out} of the sweep's {all} components have no stored value and are left out"
        ));
    }
    Ok(())
}
