//! The regions of one size, taken in any order and given back in that of their keys.

use std::path::Path;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::digest::{Checksum, region_key};
use super::regions::{RegionRow, ValuedRegion, two_values};
use super::shape::PackedShape;
use crate::error::Result;
use crate::util::external_sort::ExternalSort;
use crate::value::{Id, Values};

const PAGE: usize = 16_384;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct SortedRegion {
    pub(super) key: i64,
    pub(super) shape: PackedShape,
    pub(super) orbit: (u32, bool),
    pub(super) value: Id,
}

impl SortedRegion {
    pub(crate) fn valued(&self) -> ValuedRegion {
        ValuedRegion {
            shape: self.shape.text(),
            serial: None,
            orbit: self.orbit,
            value: self.value,
        }
    }

    pub(crate) fn to_row(&self, values: &Values, ruleset: &str, squares: u32) -> Result<RegionRow> {
        let Self { key, orbit: (images, paired), value, .. } = *self;
        let term = self.valued().term(values.arena(), ruleset)?;
        Ok(RegionRow {
            key,
            shape: self.shape.clone(),
            squares,
            images,
            paired,
            value: Some(value),
            term,
        })
    }
}

/// Sorts regions by key. Any number of threads can add to it, and what does not fit in memory waits
/// on disk.
pub(crate) struct RegionSorter {
    ruleset: String,
    size: u32,
    values: Values,
    waiting: Mutex<(ExternalSort<SortedRegion>, u64)>,
}

impl RegionSorter {
    pub(crate) fn new(ruleset: &str, size: u32, folder: &Path, values: &Values) -> Self {
        let waiting = Mutex::new((ExternalSort::new(&values.arena().budget, folder), 0));
        Self { ruleset: ruleset.into(), size, values: values.clone(), waiting }
    }

    pub(super) fn term(&self, region: &ValuedRegion) -> Result<Checksum> {
        region.term(self.values.arena(), &self.ruleset)
    }

    /// How many have been added, repeats and all.
    pub(crate) fn count(&self) -> u64 {
        self.waiting.lock().1
    }

    pub(crate) fn add<'a>(
        &self,
        regions: impl IntoIterator<Item = &'a ValuedRegion>,
    ) -> Result<()> {
        let filed = Vec::from_iter(regions.into_iter().map(
            |ValuedRegion { shape, orbit, value, .. }| SortedRegion {
                key: region_key(&self.ruleset, shape, self.size as usize),
                shape: PackedShape::new(shape),
                orbit: *orbit,
                value: *value,
            },
        ));
        let (waiting, count) = &mut *self.waiting.lock();
        *count += filed.len() as u64;
        filed.into_iter().try_for_each(|region| waiting.push(region))
    }

    /// Passes `visit` each region once. One that came with two values is an error.
    pub(crate) fn each_page(
        self,
        visit: &mut dyn FnMut(Vec<SortedRegion>) -> Result<()>,
    ) -> Result<()> {
        let (mut sorted, arena) = (self.waiting.into_inner().0.sorted()?, self.values.arena());
        let mut page = Vec::<SortedRegion>::new();
        while let Some(region) = sorted.next()? {
            match page.last().filter(|last| last.key == region.key && last.shape == region.shape) {
                Some(last) if last.value == region.value => continue,
                Some(last) => {
                    let mut texts = [
                        arena.text_within(last.value, 200)?,
                        arena.text_within(region.value, 200)?,
                    ];
                    texts.sort();
                    return Err(two_values(&self.ruleset, &region.shape, texts));
                }
                None if page.len() == PAGE => {
                    visit(std::mem::take(&mut page)).and_then(|()| arena.budget.check())?
                }
                None => (),
            }
            page.push(region);
        }
        visit(page)
    }
}
