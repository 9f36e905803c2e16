//! The interface in which a type stands for the rules, over the engine.

mod built_in;
mod ruleset;
mod tools;

pub use built_in::{Amazons, Clobber, Col, Cutcake, Domineering, Konane, NodeKayles, Snort};
pub use ruleset::Ruleset;
pub use tools::{Evaluator, Loaded, Oracle, Sweep};
