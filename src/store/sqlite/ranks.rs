//! A sweep's frequency orders and running totals, worked out from its sightings.
//!
//! Shapes are sorted once, by size and text, which is how ties are broken. The number of shapes
//! with each count then gives every shape its rank as it goes by.

use std::collections::BTreeMap;
use std::path::Path;

use parking_lot::Mutex;
use rusqlite::Connection;
use rusqlite::types::ValueRef::{self, Integer, Null};
use serde::{Deserialize, Serialize};

use super::sql::{Sql, damaged};
use super::tables::{Derived, DerivedRows};
use crate::error::Result;
use crate::store::shape::{ByText, PackedShape};
use crate::store::symmetry::Symmetry;
use crate::util::budget::Budget;
use crate::util::external_sort::{ExternalSort, Sorted};
use crate::util::parallel;

/// Rows pass between SQLite's thread and a helper in pages of this many.
const PAGE: usize = 8192;

/// One shape under one symmetry.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Shape {
    squares: u32,
    shape: ByText,
    region: i64,
    negated: bool,
    occurrences: i64,
    first_half: i64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Ranked {
    rank: i64,
    region: i64,
    /// The image, which only the order by translation needs.
    image: Option<PackedShape>,
    negated: bool,
    occurrences: i64,
    covered: i64,
    half_rank: i64,
}

/// For each count, the shapes that have it and the sum of some weight over them.
#[derive(Clone, Default)]
struct Tiers {
    /// Nearly every count is small, and is its own index here.
    small: Vec<[i64; 2]>,
    large: BTreeMap<i64, [i64; 2]>,
}

impl Tiers {
    /// Counts a shape, and gives the new totals of its tier.
    fn add(&mut self, count: i64, weight: i64) -> [i64; 2] {
        self.small.resize(256, [0; 2]);
        let tier = match self.small.get_mut(count as usize) {
            Some(tier) => tier,
            None => self.large.entry(count).or_default(),
        };
        *tier = [tier[0] + 1, tier[1] + weight];
        *tier
    }

    /// The totals of the higher tiers in place of each tier's own. Adding the shapes again then
    /// gives each its rank and its running total.
    fn starts(mut self) -> Self {
        let mut above = [0; 2];
        for tier in self.small.iter_mut().chain(self.large.values_mut()).rev() {
            above = [above[0] + tier[0], above[1] + std::mem::replace(tier, above)[1]];
        }
        self
    }

    /// The counts that some shape has, from the least up.
    fn each(&self) -> impl DoubleEndedIterator<Item = (i64, [i64; 2])> {
        let small = self.small.iter().enumerate().map(|(count, &tier)| (count as i64, tier));
        small
            .chain(self.large.iter().map(|(&count, &tier)| (count, tier)))
            .filter(|tier| tier.1[0] > 0)
    }

    /// How many of the commonest shapes have this many occurrences between them.
    fn entries_for(&self, mut wanted: i64) -> i64 {
        let taken = self.each().rev().map(|(count, [shapes, occurrences])| {
            let taken = shapes.min((wanted.max(0) + count - 1) / count);
            wanted -= occurrences;
            taken
        });
        taken.sum()
    }
}

/// The shapes of one symmetry, as they are read.
struct Gathered {
    shapes: ExternalSort<Shape>,
    tiers: Tiers,
    /// The shapes grouped by their occurrences in the first half of the games, and weighted by
    /// those in the second.
    halves: Tiers,
    sizes: Tiers,
    second_half: i64,
}

/// What a shape covers of the second half of the games, to someone who saw only the first.
fn held_out(shape: &Shape) -> i64 {
    if shape.first_half > 0 { shape.occurrences - shape.first_half } else { 0 }
}

impl Gathered {
    fn push(&mut self, shape: Shape) -> Result<()> {
        self.tiers.add(shape.occurrences, shape.occurrences);
        self.halves.add(shape.first_half, held_out(&shape));
        self.sizes.add(shape.squares.into(), shape.occurrences);
        self.second_half += shape.occurrences - shape.first_half;
        self.shapes.push(shape)
    }

    fn write_totals(&self, key: [ValueRef<'_>; 2], rows: &mut dyn DerivedRows) -> Result<()> {
        let (mut seen, mut covered) = (0, 0);
        for (squares, size) in self.sizes.each() {
            (seen, covered) = (seen + size[0], covered + size[1]);
            let counts = [squares, seen, covered, self.tiers.entries_for(covered)];
            rows.row(Derived::Size, &[&key[..], &counts.map(Integer)].concat())?;
        }
        let singletons = self.tiers.small.get(1).map_or(0, |tier| tier[0]);
        let counts = [seen, singletons, covered, self.second_half];
        rows.row(Derived::Total, &[&key[..], &counts.map(Integer)].concat())
    }

    fn rank(self, keep_images: bool, budget: &Budget, folder: &Path) -> Result<Order> {
        let (mut tiers, mut halves) = (self.tiers.starts(), self.halves.starts());
        let (mut shapes, mut ranked) = (self.shapes.sorted()?, ExternalSort::new(budget, folder));
        let mut steps = ExternalSort::new(budget, folder);
        while let Some(shape) = shapes.next()? {
            budget.step()?;
            let [rank, covered] = tiers.add(shape.occurrences, shape.occurrences);
            let step @ [half_rank, _] = halves.add(shape.first_half, held_out(&shape));
            if held_out(&shape) > 0 {
                steps.push(step)?;
            }
            let Shape { shape, region, negated, occurrences, .. } = shape;
            let image = keep_images.then(|| shape.into_packed());
            ranked.push(Ranked {
                rank,
                region,
                image,
                negated,
                occurrences,
                covered,
                half_rank,
            })?;
        }
        drop(shapes);
        Ok(Order { ranked: ranked.sorted()?, steps: steps.sorted()? })
    }
}

struct Order {
    ranked: Sorted<Ranked>,
    /// Each rank in the first half at which the held-out coverage grows, with what it grows to.
    steps: Sorted<[i64; 2]>,
}

/// A region, its size and shape, an image, what stands for that one's flips, and its two counts.
type Sighted = (i64, u32, PackedShape, PackedShape, Option<PackedShape>, i64, i64);

fn gather(file: &Connection, sweep: i64, budget: &Budget, folder: &Path) -> Result<[Gathered; 3]> {
    let [mut lying, mut flips, mut full] = [(); 3].map(|()| {
        let (tiers, halves, sizes, second_half) = Default::default();
        Gathered { shapes: ExternalSort::new(budget, folder), tiers, halves, sizes, second_half }
    });
    // The sightings of one region come together: those worth its value, the others, and all.
    let (mut open, mut total): ([Option<Shape>; 3], i64) = Default::default();
    let mut close = |open: &mut [Option<Shape>; 3]| {
        let [kept, negated, all] = std::mem::take(open);
        kept.into_iter().chain(negated).try_for_each(|shape| flips.push(shape))?;
        all.map_or(Ok(()), |shape| full.push(shape))
    };
    let query = "SELECT region, squares, shape, image, negated, occurrences, first_half
        FROM sighting CROSS JOIN region ON region.key = sighting.region
        WHERE sweep = ? ORDER BY region";
    let mut count =
        |(region, squares, normal, image, negative, occurrences, first_half): Sighted| {
            total = total.saturating_add(occurrences);
            if occurrences < 1 || !(0..=occurrences).contains(&first_half) || total > 1 << 60 {
                return Err(damaged("a sighting's counts are impossible"));
            }
            if open[2].as_ref().is_some_and(|shape| shape.region != region) {
                close(&mut open)?;
            }
            let negated = negative.is_some();
            let new = |shape: &PackedShape, negated| {
                let shape = ByText::new(shape.clone());
                Shape { squares, shape, region, negated, occurrences: 0, first_half: 0 }
            };
            let oriented = negative.as_ref().unwrap_or(&normal);
            for (at, shape) in [(usize::from(negated), oriented), (2, &normal)] {
                let sum = open[at].get_or_insert_with(|| new(shape, at == 1));
                (sum.occurrences, sum.first_half) =
                    (sum.occurrences + occurrences, sum.first_half + first_half);
            }
            lying.push(Shape { occurrences, first_half, ..new(&image, negated) })
        };
    let mut query = file.prepare(query).sql()?;
    let (mut rows, mut ready, mut is_over) = (query.query([sweep]).sql()?, Vec::new(), false);
    while !is_over || !ready.is_empty() {
        let mut next = Vec::<Sighted>::with_capacity(PAGE);
        parallel::beside(&mut || ready.drain(..).try_for_each(&mut count), &mut || {
            while !is_over && next.len() < PAGE {
                match rows.next().sql()? {
                    Some(row) => next.push(row.try_into().sql()?),
                    None => is_over = true,
                }
            }
            budget.check()
        })?;
        ready = next;
    }
    close(&mut open)?;
    Ok([lying, flips, full])
}

/// Gives `rows` all that is derived from one sweep alone. Temporary files go in `folder`.
pub(crate) fn derive(
    file: &Connection,
    sweep: i64,
    (budget, folder): (&Budget, &Path),
    rows: &mut dyn DerivedRows,
) -> Result<()> {
    let gathered = gather(file, sweep, budget, folder)?;
    let keys = Symmetry::ALL.map(|symmetry| [Integer(sweep), symmetry.name().into()]);
    keys.iter().zip(&gathered).try_for_each(|(&key, shapes)| shapes.write_totals(key, rows))?;
    let gathered = gathered.map(|shapes| Mutex::new(Some(shapes)));
    let mut orders = parallel::tabulate(3, &|at| {
        gathered[at].lock().take().expect("each is taken once").rank(at == 0, budget, folder)
    })?;
    for (key, order) in keys.iter().zip(&mut orders) {
        while let Some(step) = order.steps.next()? {
            rows.row(Derived::HeldOut, &[key[0], key[1], Integer(step[0]), Integer(step[1])])?;
        }
    }
    let mut ready = Vec::new();
    loop {
        let mut next = Vec::with_capacity(PAGE);
        let merge = &mut || {
            // There are most shapes as they lie, so that order is the longest.
            while next.len() < PAGE
                && let Some(lying) = orders[0].ranked.next()?
            {
                next.push((lying, orders[1].ranked.next()?, orders[2].ranked.next()?));
            }
            Ok(())
        };
        parallel::beside(merge, &mut || write_order(sweep, std::mem::take(&mut ready), rows))?;
        budget.check()?;
        if next.is_empty() {
            return Ok(());
        }
        ready = next;
    }
}

/// The shape of one rank in each order.
type Rank = (Ranked, Option<Ranked>, Option<Ranked>);

fn write_order(sweep: i64, ranks: Vec<Rank>, rows: &mut dyn DerivedRows) -> Result<()> {
    for (lying, flips, full) in ranks {
        let mut row = [Null; 16];
        for (fields, ranked) in
            row[2..].chunks_mut(4).zip([Some(&lying), flips.as_ref(), full.as_ref()])
        {
            if let Some(&Ranked { region, occurrences, covered, half_rank, .. }) = ranked {
                fields.copy_from_slice(&[region, occurrences, covered, half_rank].map(Integer));
            }
        }
        (row[0], row[1]) = (Integer(sweep), Integer(lying.rank));
        row[14] = lying.image.as_ref().map_or(Null, PackedShape::field);
        row[15] = flips.map_or(Null, |flips| Integer(flips.negated.into()));
        rows.row(Derived::Order, &row)?;
    }
    Ok(())
}
