//! The values of the components met so far.

use std::hash::Hash;

use crate::error::Result;
use crate::platform::memo::Memo;
use crate::value::{Arena, Id, IdTable};

/// A component is kept under its word if it has one.
pub(crate) struct Known<P> {
    words: IdTable,
    others: Memo<P, Id>,
}

impl<P: Clone + Eq + Hash> Known<P> {
    pub(crate) fn new(arena: &Arena) -> Self {
        Self { words: IdTable::new(arena.meter()), others: Memo::new(arena.meter()) }
    }

    #[inline(always)]
    pub(crate) fn get(&self, word: Option<u64>, form: &P) -> Option<Id> {
        match word {
            Some(word) => self.words.get(word),
            None => self.others.get(form),
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, word: Option<u64>) {
        if let Some(word) = word {
            self.words.prefetch(word);
        }
    }

    pub(crate) fn insert(&self, word: Option<u64>, form: &P, value: Id) -> Result<()> {
        match word {
            Some(word) => _ = self.words.get_or_insert(word, value)?,
            None => self.others.insert(form.clone(), value),
        }
        Ok(())
    }
}
