//! The sets of positions that a study runs over.

use rustc_hash::FxHashMap;

use crate::base::error::{Result, fail};
use crate::base::parallel;
use crate::base::rows::Cell;
use crate::eval::Evaluator;
use crate::rules::tuning::check_reach;
use crate::rules::{Builtin, Ruleset, with_ruleset};
use crate::store::{Catalogue, Report, View, parse};
use crate::value::{Id, Values};

pub(crate) enum Population {
    /// The Domineering boards with sides of at most 4 and at most 12 squares.
    Rectangles,
    Days(u32),
    /// Every region up to a size, computed now.
    Reach(Builtin, u32),
    /// Every stored region of a ruleset that has a value, up to a size.
    Stored(Catalogue, String, u32),
    /// The shapes of a sweep that have values, weighted by their occurrences.
    Sweep(Catalogue, String),
}

pub(crate) struct Member {
    /// For a value that has no position, the value's text.
    pub(crate) position: String,
    pub(crate) squares: u32,
    pub(crate) value: Id,
    pub(crate) weight: u64,
}

type Visit<'a> = &'a mut dyn FnMut(Member) -> Result<()>;

impl Population {
    /// The ruleset of its positions, if they have one that is built in.
    pub(crate) fn ruleset(&self) -> Result<Option<Builtin>> {
        Ok(match self {
            Self::Rectangles => Some(Builtin::Domineering),
            Self::Days(_) => None,
            Self::Reach(ruleset, _) => Some(*ruleset),
            Self::Stored(_, ruleset, _) => Builtin::named(ruleset),
            Self::Sweep(catalogue, name) => Builtin::named(&catalogue.sweep(Some(name))?.ruleset),
        })
    }

    pub(crate) fn each(&self, values: &Values, visit: Visit<'_>) -> Result<()> {
        let arena = values.arena();
        let member = |position, squares, value| Member { position, squares, value, weight: 1 };
        match self {
            Self::Rectangles => {
                let evaluator = Evaluator::<crate::rules::Domineering>::new(values);
                let sides = (1..=4).flat_map(|rows| (1..=4).map(move |columns| (rows, columns)));
                sides.filter(|(rows, columns)| rows * columns <= 12).try_for_each(
                    |(rows, columns)| {
                        let board = format!("{rows}x{columns}");
                        let value = evaluator.position(&board.parse()?)?;
                        visit(member(board, rows * columns, value))
                    },
                )
            }
            Self::Days(day) => arena
                .born_by(*day)?
                .into_iter()
                .try_for_each(|g| visit(member(arena.text(g)?, 0, g))),
            Self::Reach(ruleset, reach) => {
                with_ruleset!(ruleset, P => computed::<P>(values, *reach, visit))
            }
            Self::Stored(catalogue, ruleset, reach) => {
                catalogue.each_page(values, ruleset, 0..=*reach as usize, |page| {
                    let valued =
                        page.into_iter().filter_map(|r| Some(member(r.shape, r.squares, r.value?)));
                    valued.into_iter().try_for_each(&mut *visit)
                })
            }
            Self::Sweep(catalogue, name) => {
                let Some(ruleset) = self.ruleset()? else {
                    fail!(Input, "a study needs the sweep of a built-in ruleset");
                };
                with_ruleset!(ruleset, P => swept::<P>(catalogue, name, values, visit))
            }
        }
    }

    /// Each value with its total weight.
    pub(crate) fn by_value(&self, values: &Values) -> Result<Vec<(Id, u64)>> {
        let mut weights = FxHashMap::<Id, u64>::default();
        self.each(values, &mut |member| {
            *weights.entry(member.value).or_default() += member.weight;
            Ok(())
        })?;
        Ok(weights.into_iter().collect())
    }
}

fn computed<P: Ruleset>(values: &Values, reach: u32, visit: Visit<'_>) -> Result<()> {
    check_reach::<P>(reach as usize)?;
    let evaluator = Evaluator::<P>::new(values);
    for squares in 1..=reach {
        for batches in
            values.arena().budget.watch(|| P::batches(squares as usize, None))??.chunks(32)
        {
            let members = parallel::map(batches, |batch| {
                let mut members = Vec::new();
                batch(&mut |region| {
                    let value = evaluator.component(&region)?;
                    members.push(Member {
                        position: region.to_string(),
                        squares,
                        value,
                        weight: 1,
                    });
                    Ok(())
                })?;
                Ok(members)
            });
            members?.into_iter().flatten().try_for_each(&mut *visit)?;
        }
    }
    Ok(())
}

fn swept<P: Ruleset>(
    catalogue: &Catalogue,
    name: &str,
    values: &Values,
    visit: Visit<'_>,
) -> Result<()> {
    let table = catalogue.report(&Report::of(View::Frequency).sweep(name))?;
    let (mut all, mut left_out) = (0, 0);
    for row in 0..table.rows.len() {
        let (Some(Cell::Shape(shape)), Some(&Cell::Integer(weight))) =
            (table.get(row, "shape"), table.get(row, "occurrences"))
        else {
            continue;
        };
        let position = parse::<P>(shape)?;
        all += weight;
        match catalogue.probe(values, &position)? {
            Some(g) => {
                let (squares, value) = (position.size() as u32, values.id(g));
                visit(Member {
                    position: shape.to_string(),
                    squares,
                    value,
                    weight: weight as u64,
                })?;
            }
            None => left_out += weight,
        }
    }
    if left_out > 0 {
        values.arena().budget.progress().note(&format!(
            "{left_out} of the sweep's {all} components have no stored value and are left out"
        ));
    }
    Ok(())
}
