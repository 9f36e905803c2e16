//! Exact values of combinatorial games, and catalogues of them in one SQLite file.
//!
//! A position falls apart into components, each component has a canonical value, and values add.
//! An [`Engine`] computes those values, looks them up in catalogues, and solves sums.
//!
//! # The value of a position
//!
//! ```
//! use gamecat::{Engine, Outcome, Values};
//!
//! let values = Values::new();
//! let engine = Engine::new(&values).read("catalogues/standard.db")?;
//! let (g, _source) = engine.value(&engine.rules("domineering")?.parse("2x3")?)?;
//! assert_eq!(g, values.parse("{2|-1/2}")?);
//! assert_eq!(values.outcome(g), Outcome::Next);
//! # Ok::<(), gamecat::Error>(())
//! ```
//!
//! # Who wins a sum
//!
//! ```
//! use gamecat::{Engine, Outcome, Question, Ruleset, Values};
//!
//! let engine = Engine::new(&Values::new());
//! let sum = engine.sum("5x5 clobber=xoxo -1/2", &Ruleset::default())?;
//! assert_eq!(engine.solve(&Question::new(sum))?.outcome(), Some(Outcome::Right));
//! # Ok::<(), gamecat::Error>(())
//! ```
//!
//! # A game of your own
//!
//! [`Rules`] has four required methods. Its other hooks make a game faster, or let it be
//! enumerated and drawn. A game on a grid may need no code at all: see [`Ruleset::from_toml`].
//!
//! ```
//! use gamecat::{Engine, Error, ErrorKind, Player, Result, Rules, Ruleset, Values};
//!
//! /// Left takes one counter from a heap, and Right takes two.
//! struct OneOrTwo;
//!
//! impl Rules for OneOrTwo {
//!     type Position = u32;
//!
//!     fn name(&self) -> &str {
//!         "one-or-two"
//!     }
//!
//!     fn parse(&self, text: &str) -> Result<u32> {
//!         text.parse().map_err(|_| Error::new(ErrorKind::Input, "a heap is a whole number"))
//!     }
//!
//!     fn size(&self, heap: &u32) -> usize {
//!         *heap as usize
//!     }
//!
//!     fn moves(
//!         &self,
//!         heap: &u32,
//!         player: Player,
//!         visit: &mut impl FnMut(u32) -> Result<()>,
//!     ) -> Result<()> {
//!         let taken = if player == Player::Left { 1 } else { 2 };
//!         heap.checked_sub(taken).map_or(Ok(()), visit)
//!     }
//! }
//!
//! let values = Values::new();
//! let heap = Ruleset::new(OneOrTwo).parse("2")?;
//! assert_eq!(values.text(Engine::new(&values).value(&heap)?.0)?, "{1|0}");
//! # Ok::<(), gamecat::Error>(())
//! ```
//!
//! # Where to go from here
//!
//! | to | see |
//! |---|---|
//! | add, compare, cool and print values | [`value`] |
//! | state a game | [`rules`] |
//! | evaluate, solve, play and probe | [`engine`] |
//! | open a catalogue | [`store`] |
//! | fill, query, merge, ship and verify catalogues | [`jobs`] |
//! | tabulate families and run studies | [`analysis`] |
//! | search for record regions | [`search`] |
//! | draw a position, a thermograph or a tree | [`render`] |
//!
//! The default feature `cli` is the command line. A library user can leave it out.

#![warn(missing_docs)]

// The command line names everything as an outside program would.
#[cfg(feature = "cli")]
extern crate self as gamecat;

pub mod analysis;
#[cfg(feature = "cli")]
mod cli;
#[cfg(test)]
mod differential;
pub mod engine;
mod error;
mod eval;
mod games;
pub mod jobs;
pub mod play;
pub mod render;
pub mod rules;
pub mod search;
mod solve;
pub mod store;
pub mod util;
pub mod value;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{main as run_command_line, run as run_with_arguments};
pub use engine::{Engine, Part, Position, Question, Ruleset};
pub use error::{Error, ErrorKind, Result};
pub use rules::{Player, Rules};
pub use store::Catalogue;
pub use util::Limits;
pub use value::{Outcome, Value, Values};
