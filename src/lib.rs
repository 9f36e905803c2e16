//! Exact values of combinatorial games, and catalogues of them in one SQLite file.
//!
//! A position falls apart into components, each has a canonical value, and values add.
//!
//! # Computing a value
//!
//! ```
//! use gamecat::{Domineering, Evaluator, Outcome, Values};
//!
//! let values = Values::new();
//! let g = Evaluator::<Domineering>::new(&values).value(&"2x3".parse()?)?;
//! assert_eq!(g, values.parse("{2|-1/2}")?);
//! assert_eq!(values.outcome(g), Outcome::Next);
//! # Ok::<(), gamecat::Error>(())
//! ```
//!
//! # Where to go from here
//!
//! | to | use |
//! |---|---|
//! | add, compare, cool and print values | [`Values`] |
//! | look values up in a file, or query it | [`Catalogue`], [`Report`] |
//! | fill a file | [`Builder`], [`Sweep`] |
//! | look up, compute what is missing, and keep it | [`Oracle`] |
//! | draw a position, a thermograph or a tree | [`Picture`] |
//! | bring a game of your own | [`Ruleset`] |

#![warn(missing_docs)]

mod base;
mod cli;
mod eval;
mod ingest;
mod play;
mod render;
mod rules;
mod store;
mod study;
mod value;

pub use base::budget::Limits;
pub use base::error::{Error, ErrorKind, Result};
pub use base::progress::Progress;
pub use base::rows::{Cell, Table};
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use eval::Evaluator;
pub use ingest::{Builder, Oracle, Source, Statistics, Sweep};
pub use play::Strategy;
pub use render::Picture;
pub use rules::{
    Amazons, Clobber, Col, Cutcake, Domineering, Konane, NodeKayles, Player, Ruleset, Snort,
};
pub use store::{Catalogue, Loaded, Report, Symmetry};
pub use value::{Class, Outcome, Rational, Thermograph, Value, Values};
