//! What tells a ruleset in a file from others of the same name.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, error};
use crate::util::words::quote;

/// What a coded game did in one position. A program cannot be fingerprinted, but its moves can.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub(crate) size: u32,
    pub(crate) position: String,
    /// A hash of the position's moves, its splits and its normal form.
    pub(crate) behaviour: String,
}

#[derive(Clone, Debug)]
pub(crate) struct RulesetId {
    pub(crate) name: String,
    /// A rule file's text, or whatever else the game says of itself.
    pub(crate) definition: Option<String>,
    /// Empty unless the game is coded outside gamecat. A game in use adds to them as it is played.
    pub(crate) samples: Arc<Mutex<Vec<Sample>>>,
}

/// The row of `metadata` that holds a definition.
pub(super) fn key(name: &str) -> String {
    format!("rules {name}")
}

/// A file stops taking samples of a ruleset at this many, except of positions larger than any.
const MAX_SAMPLES: usize = 512;

impl RulesetId {
    pub(crate) fn new(name: &str, definition: Option<&str>) -> Self {
        Self {
            name: name.into(),
            definition: definition.map(String::from),
            samples: Arc::default(),
        }
    }

    /// The definition, if it is the text of a rule file.
    pub(crate) fn rule_file(&self) -> Option<&str> {
        self.definition.as_deref().filter(|text| text.starts_with("name = "))
    }

    /// The error for a file that has other rules under this name.
    pub(crate) fn conflict(&self, evidence: &str) -> Error {
        error!(
            Conflict,
            "it holds other rules under the name {}{evidence}; give these another name, or use another file",
            quote(&self.name)
        )
    }

    /// Refuses to mix these rules with those that a file has under their name.
    pub(super) fn check_against(&self, stored: Option<&str>) -> Result<()> {
        // Format 2 added a hash of a Python class's source, which says nothing of its rules.
        let plain = |text: &'_ str| text.split(", fingerprint ").next().map(String::from);
        let own = self.definition.as_deref();
        if own == stored || own.and_then(plain) == stored.and_then(plain) {
            return Ok(());
        }
        Err(self.conflict(""))
    }

    /// The samples that a file with `stored` lacks. It is an error if a stored sample disagrees.
    pub(super) fn new_samples(&self, stored: &[Sample]) -> Result<Vec<Sample>> {
        let (mut new, largest) = (Vec::new(), stored.iter().map(|it| it.size).max());
        for sample in self.samples.lock().iter() {
            match stored.iter().find(|known| known.position == sample.position) {
                Some(known) if known != sample => {
                    return Err(
                        self.conflict(&format!(", which differ at {}", quote(&sample.position)))
                    );
                }
                None if stored.len() < MAX_SAMPLES || Some(sample.size) > largest => {
                    new.push(sample.clone());
                }
                _ => (),
            }
        }
        Ok(new)
    }
}

/// Samples are left out, since they are only evidence about the rules.
impl PartialEq for RulesetId {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.definition == other.definition
    }
}

impl Eq for RulesetId {}
