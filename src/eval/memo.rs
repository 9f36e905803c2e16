//! The values of the components met so far.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::base::error::Result;
use crate::base::memo::Memo;
use crate::base::scatter;
use crate::rules::Ruleset;
use crate::value::{Arena, Id, IdTable};

pub(crate) struct Known<P> {
    words: IdTable,
    others: Memo<P, Id>,
}

impl<P: Ruleset> Known<P> {
    pub(crate) fn new(arena: &Arena) -> Self {
        Self { words: IdTable::new(arena.meter()), others: Memo::new(arena.meter()) }
    }

    #[inline(always)]
    pub(crate) fn get(&self, form: &P) -> Option<Id> {
        match form.word() {
            Some(word) => self.words.get(word),
            None => self.others.get(form),
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, form: &P) {
        if let Some(word) = form.word() {
            self.words.prefetch(word);
        }
    }

    pub(crate) fn insert(&self, form: &P, value: Id) -> Result<()> {
        match form.word() {
            Some(word) => _ = self.words.get_or_insert(word, value)?,
            None => self.others.insert(form.clone(), value),
        }
        Ok(())
    }
}

/// What a component goes by in [`Busy`](crate::base::parallel::Busy).
pub(super) fn hash<P: Ruleset>(form: &P) -> u64 {
    scatter(form.word().unwrap_or_else(|| FxBuildHasher.hash_one(form)))
}
