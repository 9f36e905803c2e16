//! The built-in games, by name.

use std::sync::LazyLock;

use super::any::AnyRules;
use crate::error::{Result, fail};
use crate::games::{amazons, clobber, cutcake, domineering, konane, painting};
use crate::text::words::{advice, quote};

/// The first is the default.
static BUILT_IN: LazyLock<Vec<AnyRules>> = LazyLock::new(|| {
    vec![
        AnyRules::new(domineering::Dominoes),
        AnyRules::new(painting::COL),
        AnyRules::new(painting::SNORT),
        AnyRules::new(painting::NODE_KAYLES),
        AnyRules::new(konane::KONANE),
        AnyRules::new(amazons::AMAZONS),
        AnyRules::new(clobber::CLOBBER),
        AnyRules::light(cutcake::CutcakeRules),
    ]
});

/// Domineering.
impl Default for AnyRules {
    fn default() -> Self {
        BUILT_IN[0].clone()
    }
}

impl AnyRules {
    /// Every built-in game.
    pub fn built_in() -> &'static [Self] {
        &BUILT_IN
    }

    /// The built-in game of this name, in any letter case.
    pub fn named(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase().replace(['_', ' '], "-").replace('ō', "o");
        if let Some(found) = BUILT_IN.iter().find(|rules| rules.name() == name) {
            return Ok(found.clone());
        }
        if name.contains("misere") || name.contains("misère") {
            fail!(Input, "gamecat handles normal play only, not misère play");
        }
        let known: Vec<&str> = BUILT_IN.iter().map(Self::name).collect();
        fail!(Input, "there is no ruleset {}; {}", quote(text), advice(&name, &known))
    }
}
