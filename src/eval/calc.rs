//! Expressions with positions of any built-in ruleset in them.

use std::any::Any;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Evaluator;
use crate::base::error::Result;
use crate::rules::{Builtin, Ruleset, read, with_ruleset};
use crate::value::{Answer, Arena, Id, Values};

/// One evaluator for each ruleset that has been asked for, all making values in one arena.
pub(crate) struct Calculator {
    values: Values,
    evaluators: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl Calculator {
    pub(crate) fn new(values: &Values) -> Self {
        Self { values: values.clone(), evaluators: Mutex::default() }
    }

    pub(crate) fn arena(&self) -> &Arena {
        self.values.arena()
    }

    pub(crate) fn evaluator<P: Ruleset>(&self) -> Arc<Evaluator<P>> {
        let mut evaluators = self.evaluators.lock();
        evaluators.iter().find_map(|known| known.clone().downcast().ok()).unwrap_or_else(|| {
            let evaluator = Arc::new(Evaluator::new(&self.values));
            evaluators.push(evaluator.clone());
            evaluator
        })
    }

    pub(crate) fn position(&self, ruleset: Builtin, text: &str) -> Result<Id> {
        with_ruleset!(ruleset, P => self.evaluator::<P>().position(&read(&self.arena().budget, text)?))
    }

    pub(crate) fn calculate(&self, text: &str) -> Result<Answer> {
        self.arena().calculate(text, &|ruleset, position| self.position(ruleset.parse()?, position))
    }
}
