//! Reading a pack.

use std::fmt::Display;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::bands::PackedBands;
use super::blocks::Blocks;
use super::fuse::Keyless;
use super::index::{Finished, Index, Section};
use super::keyed::bucket_of;
use crate::error::{Error, Result};
use crate::store::digest::{Checksum, region_key};
use crate::store::form::Form;
use crate::store::identity::RulesetId;
use crate::store::regions::{ValuedRegion, text_of};
use crate::store::shape::PackedShape;
use crate::store::shard::Shard;
use crate::store::sqlite::sql::{damaged, in_file};
use crate::util::budget::Budget;
use crate::util::rows::{Cell, Sink};
use crate::util::with_stack;
use crate::value::{Id, IdList, Values};

pub(crate) struct Pack {
    pub(super) blocks: Arc<Blocks>,
    pub(super) index: Index,
    /// The forms already read, for the arena that asked last.
    games: Mutex<Option<(u32, Arc<IdList>)>>,
}

impl Pack {
    pub(crate) fn open(name: &Path, file: File, budget: &Budget) -> Result<Arc<Self>> {
        let (index, body) = in_file(name, Index::read(&file))?;
        let blocks = Blocks::new((name, file), body, index.checksums.is_some(), budget)?;
        Ok(Arc::new(Self { blocks: blocks.into(), index, games: None.into() }))
    }

    /// Whether the file is a pack that `ship` wrote, and so one that is quick to make again.
    pub(crate) fn is_shipped(path: &Path) -> bool {
        let index = File::open(path).ok().and_then(|file| Index::read(&file).ok());
        index.is_some_and(|(index, _)| index.metadata.contains_key("selection"))
    }

    fn fault(&self, fault: impl Display) -> Error {
        damaged(fault).in_file(&self.blocks.name)
    }

    fn section(&self, ruleset: &str) -> Option<&Section> {
        self.index.rulesets.iter().find(|section| section.name == ruleset)
    }

    pub(crate) fn identities(&self) -> impl Iterator<Item = RulesetId> {
        self.index.rulesets.iter().map(Section::identity)
    }

    pub(crate) fn metadata(&self, name: &str) -> Option<String> {
        self.index.metadata.get(name).cloned()
    }

    pub(crate) fn reach(&self, ruleset: &str) -> u32 {
        self.section(ruleset).map_or(0, Section::reach)
    }

    pub(crate) fn is_finished(&self, ruleset: &str, scope: &str, size: u32, shard: Shard) -> bool {
        self.section(ruleset).is_some_and(|section| section.is_finished(scope, size, shard))
    }

    pub(crate) fn finished(&self, ruleset: &str) -> Vec<Finished> {
        self.section(ruleset).into_iter().flat_map(|section| section.finished.clone()).collect()
    }

    /// A ruleset's tables of bands.
    pub(crate) fn bands(&self, ruleset: &str) -> impl Iterator<Item = PackedBands> {
        let boxes = self.section(ruleset).into_iter().flat_map(|section| &section.bands);
        boxes.map(|&layout| PackedBands { layout, blocks: self.blocks.clone() })
    }

    /// Each size at which a ruleset has regions, and how many.
    pub(crate) fn sizes(&self, ruleset: &str) -> Vec<(u32, u64)> {
        let sizes = self.section(ruleset).into_iter().flat_map(|section| &section.sizes);
        sizes.map(|(&size, tables)| (size, tables.regions())).collect()
    }

    /// The pack's tables of a ruleset, with their values made in `values`. Other rules of the same
    /// name are refused.
    pub(crate) fn tables(
        self: &Arc<Self>,
        identity: &RulesetId,
        values: &Values,
    ) -> Result<Tables> {
        let section = self.index.rulesets.iter().position(|section| section.name == identity.name);
        let (mut keyless, own) = (Vec::new(), section.map(|at| &self.index.rulesets[at]));
        if let Some(own) = own {
            in_file(&self.blocks.name, identity.check_against(own.definition.as_deref()))?;
            let sizes = own.sizes.range(..2048).filter(|tables| tables.1.keyless.is_some());
            for (&size, tables) in sizes {
                keyless.resize(size as usize, None);
                keyless.push(tables.keyless);
            }
        }
        Ok(Tables { section, keyless, ..self.forms(values)? })
    }

    /// A view of the pack that reads its values and none of its regions.
    pub(super) fn forms(self: &Arc<Self>, values: &Values) -> Result<Tables> {
        let mut last = self.games.lock();
        let games = match &*last {
            Some((arena, games)) if *arena == values.tag() => games.clone(),
            _ => Arc::new(IdList::new(self.index.forms.count as usize)?),
        };
        *last = Some((values.tag(), games.clone()));
        let (pack, values) = (self.clone(), values.clone());
        Ok(Tables { pack, values, games, section: None, keyless: Vec::new() })
    }

    /// How many values it has, counting each with its negative as one.
    pub(crate) fn form_count(&self) -> u64 {
        self.index.forms.count
    }

    /// Whether the game of any form passes a test.
    pub(crate) fn any_form(
        self: &Arc<Self>,
        values: &Values,
        test: impl Fn(Id) -> Result<bool>,
    ) -> Result<bool> {
        let forms = self.forms(values)?;
        for number in 0..self.form_count() as u32 {
            values.arena().budget.step()?;
            if test(forms.game(2 * number)?)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Refuses a file in which any bit differs from what was written.
    pub(crate) fn check_bytes(&self, budget: &Budget) -> Result<()> {
        self.blocks.check_all(budget)
    }

    /// What is wrong with its forms and its digest, if anything.
    pub(crate) fn digest_fault(self: &Arc<Self>, values: &Values) -> Result<Option<&'static str>> {
        let (games, arena, mut sum) =
            (self.forms(values)?.all()?, values.arena(), Checksum::default());
        games.iter().try_for_each(|&g| sum.add_value(arena, g).map(drop))?;
        let is_right = self.metadata("digest") == Some(self.index.digest(sum));
        Ok((!is_right).then_some("its values and totals do not match its digest"))
    }

    /// The row that `info` prints.
    pub(crate) fn info(&self, ruleset: &str, sink: &mut dyn Sink) -> Result<()> {
        let count = |count: u64| Cell::Integer(count.min(i64::MAX as u64) as i64);
        let strata = self.index.rulesets.iter().flat_map(|section| section.sizes.values());
        let regions = strata.fold(0u64, |total, tables| total.saturating_add(tables.regions()));
        let complete = |section: &Section| {
            let bands =
                section.bands.iter().map(|it| format!("; bands {}x{}", it.rows, it.columns));
            format!(
                "{} (complete to {}{})",
                section.name,
                section.reach(),
                String::from_iter(bands)
            )
        };
        let rulesets = self.index.rulesets.iter().map(complete).reduce(|a, b| format!("{a}, {b}"));
        let mut cells = vec![
            count(1 + u64::from(self.index.checksums.is_some())),
            self.metadata("digest").into(),
        ];
        cells.extend([regions, 0, self.index.values, self.reach(ruleset).into()].map(count));
        cells.extend([Cell::Null, count(0), rulesets.into()]);
        cells.extend(
            ["program", "selection", "description", "licence"]
                .map(|name| self.metadata(name).into()),
        );
        cells.push(true.into());
        sink.header("format_version digest regions unvalued values complete_reach complete_day sweeps rulesets program selection description licence packed")?;
        sink.row(cells)
    }
}

/// One ruleset's part of a pack, ready to answer in one arena.
pub(crate) struct Tables {
    pub(crate) pack: Arc<Pack>,
    values: Values,
    games: Arc<IdList>,
    section: Option<usize>,
    /// The keyless table of each size.
    keyless: Vec<Option<Keyless>>,
}

impl Tables {
    /// Whether the pack has every region of this size that has a serial.
    #[inline(always)]
    pub(crate) fn is_whole(&self, size: usize) -> bool {
        self.keyless.get(size).is_some_and(Option::is_some)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, size: usize, serial: u128) {
        if let Some(Some(table)) = self.keyless.get(size) {
            table.prefetch(&self.pack.blocks, serial);
        }
    }

    /// The value of the normal form with this serial, if its size [is whole](Self::is_whole).
    #[inline(always)]
    pub(crate) fn by_serial(&self, size: usize, serial: u128) -> Result<Option<Id>> {
        let Some(Some(table)) = self.keyless.get(size) else { return Ok(None) };
        self.game(table.code(&self.pack.blocks, serial)?).map(Some)
    }

    /// The value of a normal form.
    #[inline]
    pub(crate) fn find(
        &self,
        size: usize,
        serial: Option<u128>,
        normal: &dyn Display,
    ) -> Result<Option<Id>> {
        match serial.filter(|_| self.is_whole(size)) {
            Some(serial) => self.by_serial(size, serial),
            None => self.by_text(size, normal),
        }
    }

    fn by_text(&self, size: usize, normal: &dyn Display) -> Result<Option<Id>> {
        let Some(section) = self.section.map(|at| &self.pack.index.rulesets[at]) else {
            return Ok(None);
        };
        let Some(table) = section.sizes.get(&(size as u32)).and_then(|tables| tables.keyed) else {
            return Ok(None);
        };
        let text = &text_of(normal);
        let bucket = bucket_of(region_key(&section.name, text, size), table.buckets.count);
        let (shape, mut code) = (PackedShape::new(text), None);
        table.read(&self.pack.blocks, bucket, |line| {
            code = code.or((line.0 == shape).then_some(line.2))
        })?;
        code.map(|code| self.game(code)).transpose()
    }

    /// Each size that has regions stored with their shapes, and how many.
    pub(crate) fn keyed_sizes(&self) -> impl Iterator<Item = (u32, u64)> {
        let sizes = self.section.into_iter().flat_map(|at| &self.pack.index.rulesets[at].sizes);
        sizes.filter_map(|(&size, tables)| Some((size, tables.keyed?.regions)))
    }

    /// Passes `visit` the regions of a size that are stored with their shapes, a page at a time.
    pub(crate) fn each_keyed(
        &self,
        size: u32,
        visit: &mut dyn FnMut(Vec<ValuedRegion>) -> Result<()>,
    ) -> Result<()> {
        let tables = self.section.and_then(|at| self.pack.index.rulesets[at].sizes.get(&size));
        let Some(table) = tables.and_then(|tables| tables.keyed) else { return Ok(()) };
        for first in (0..table.buckets.count).step_by(4096) {
            let mut lines = Vec::new();
            for bucket in first..table.buckets.count.min(first + 4096) {
                table.read(&self.pack.blocks, bucket, |line| lines.push(line))?;
            }
            let holding = |(shape, orbit, code): (PackedShape, _, _)| {
                Ok(ValuedRegion {
                    shape: shape.text(),
                    serial: None,
                    orbit,
                    value: self.game(code)?,
                })
            };
            visit(lines.into_iter().map(holding).collect::<Result<_>>()?)?;
            self.values.arena().budget.check()?;
        }
        Ok(())
    }

    /// Whether regions whose terms have this sum are all that the pack claims of a size.
    pub(crate) fn adds_up(&self, size: u32, sum: Checksum) -> bool {
        let tables = self.section.and_then(|at| self.pack.index.rulesets[at].sizes.get(&size));
        tables.is_some_and(|tables| tables.sum == sum)
    }

    /// A code is twice the number of a form, plus one for its negative.
    #[inline(always)]
    fn game(&self, code: u32) -> Result<Id> {
        let known = self.games.get(code as usize / 2);
        Ok(known.map_or_else(|| self.read(code / 2), Ok)?.negated_if(code % 2 == 1))
    }

    #[inline(never)]
    fn read(&self, number: u32) -> Result<Id> {
        let fault = || self.pack.fault(format_args!("value {number} cannot be read"));
        let form = Form::decode(&self.pack.index.forms.get(&self.pack.blocks, number.into())?);
        let option = |code: u32| if code / 2 < number { self.game(code) } else { Err(fault()) };
        let form = form.ok_or_else(fault)?;
        let g = with_stack(|| form.game(self.values.arena(), option))?;
        self.games.set(number as usize, g);
        Ok(g)
    }

    /// The game of each form.
    pub(super) fn all(&self) -> Result<Vec<Id>> {
        (0..self.pack.index.forms.count as u32).map(|number| self.game(2 * number)).collect()
    }
}
