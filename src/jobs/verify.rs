//! Checking a catalogue against the rules of its games, and mending what is derived.

use std::path::Path;

use crate::engine::{AnyRules, Engine};
use crate::error::Result;
use crate::store::{Catalogue, Referee, Stored, Writer};
use crate::text::words::quote;

struct Judge {
    /// It has no catalogue, since a deep check trusts nothing in one.
    engine: Engine,
    rules: Vec<AnyRules>,
    deep: bool,
}

impl Judge {
    fn rules(&self, name: &str) -> Option<&AnyRules> {
        self.rules.iter().find(|rules| rules.name() == name)
    }
}

impl Referee for Judge {
    fn region(&self, ruleset: &str, region: &Stored) -> Result<Option<String>> {
        let (Some(rules), arena) = (self.rules(ruleset), self.engine.arena()) else {
            return Ok(None);
        };
        let Ok(position) = rules.parse(&region.shape) else {
            return Ok(Some("is no position of its ruleset".into()));
        };
        if !matches!(&self.engine.normalize(&position)?[..], [(normal, _)] if *normal == position) {
            return Ok(Some("is not one component in normal form".into()));
        }
        if position.size() != region.squares as usize
            || position.orbit(&arena.budget)? != region.orbit
        {
            return Ok(Some("has the wrong size or count of images".into()));
        }
        let Some(stored) = region.value.filter(|_| self.deep) else { return Ok(None) };
        let value = self.engine.kernel(rules).component(&position)?;
        let text = |g| Ok(arena.text_within(g, 200)?.unwrap_or_else(|| "a long value".into()));
        (value != stored)
            .then(|| Ok(format!("is worth {}, not {}", text(value)?, text(stored)?)))
            .transpose()
    }

    fn sighting(&self, ruleset: &str, image: &str) -> Result<Option<(String, Option<String>)>> {
        let (Some(rules), budget) = (self.rules(ruleset), self.engine.budget()) else {
            return Ok(None);
        };
        let Ok(image) = rules.parse(image) else { return Ok(Some(Default::default())) };
        let (normal, negated) = image.normalize(budget)?;
        let oriented = negated.then(|| image.oriented(budget)).transpose()?;
        Ok(Some((normal.to_string(), oriented.map(|form| form.to_string()))))
    }
}

impl Engine {
    /// A line for each fault in a catalogue. A `deep` check also computes every value again.
    pub fn verify(&self, catalogue: &Catalogue, deep: bool) -> Result<Vec<String>> {
        let mut judge = Judge { engine: self.renewed(self.values()), rules: Vec::new(), deep };
        for name in catalogue.rulesets()? {
            match self.rules_in(catalogue, &name)? {
                Some(rules) => judge.rules.push(rules),
                None => self.budget().progress().note(&format!(
                    "{} is not built in, so its rules cannot be checked",
                    quote(&name)
                )),
            }
        }
        catalogue.faults(self.values(), &judge)
    }

    /// Derives a catalogue's counts and ranks afresh, in the newest format.
    pub fn rebuild(&self, path: impl AsRef<Path>) -> Result<()> {
        Catalogue::open_within(&path, self.values())?.check_digest(self.values())?;
        Writer::open(path.as_ref(), self.values())?.write(|batch| batch.renew_all())
    }
}
