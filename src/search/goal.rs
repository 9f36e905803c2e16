//! What a search maximizes.

use std::str::FromStr;

use crate::engine::{Position, Ruleset};
use crate::error::{Error, Result, fail};
use crate::rules::Medium;
use crate::store::Conditions;
use crate::util::words::choose;
use crate::value::{Arena, Class, Dyadic, Id};

/// For each probe of a piece, how far it moves the mean, and perhaps the key of its value.
pub(super) type Lineage = [(Dyadic, Option<[u8; 32]>); 4];

/// What a search maximizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// The temperature.
    Temperature,
    /// The n of a region worth `*n`.
    Nimber,
    /// A graph's temperature minus its largest degree.
    Excess,
}

impl FromStr for Goal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose("goal", text, &Self::NAMES)
    }
}

impl Goal {
    const NAMES: [(Self, &str); 3] =
        [(Self::Temperature, "temperature"), (Self::Nimber, "nimber"), (Self::Excess, "excess")];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub(super) fn check(self, rules: &Ruleset) -> Result<()> {
        if self == Self::Excess && rules.medium() != Medium::Graph {
            fail!(Input, "the excess is over a graph's degree, and {} has no graph", rules.name());
        }
        Ok(())
    }

    /// Higher is better. For the nimber, a value that is none scores by how nearly it is one.
    pub(super) fn score(self, arena: &Arena, region: Option<&Position>, g: Id) -> Result<Dyadic> {
        match self {
            Self::Temperature => arena.temperature(g),
            Self::Excess => {
                let degree =
                    region.and_then(Position::layout).map_or(0, |layout| layout.largest_degree());
                arena.temperature(g)?.minus(Dyadic::integer(degree as i32))
            }
            Self::Nimber => {
                let quarters = match arena.as_leaf(g) {
                    Some(leaf) => 4 * i64::from(leaf.nimber) - i64::from(!self.counts(arena, g)),
                    None => {
                        let options = [arena.left_options(g)?, arena.left_options(-g)?].concat();
                        let leaves = options.into_iter().filter_map(|option| arena.as_leaf(option));
                        4 * i64::from(leaves.map(|leaf| leaf.nimber).max().unwrap_or(0)) - 2
                    }
                };
                Dyadic::new(quarters, 2)
            }
        }
    }

    /// The key of a piece's class, and a score under each of its probes. Pieces of one class have
    /// the same values up to adding a number. For a temperature the same means are enough, since
    /// pieces are far cooler than a record. A piece scores well if a stalk or a cut moves its mean
    /// far.
    pub(super) fn traits(self, arena: &Arena, probes: [Id; 4]) -> Result<(Lineage, [Dyadic; 4])> {
        let mean = arena.mean(probes[0])?;
        let (mut name, mut score) = ([(mean, None); 4], [mean; 4]);
        for (at, g) in probes.into_iter().enumerate() {
            let shift = arena.mean(g)?.minus(mean)?;
            let key = (self == Self::Nimber).then(|| arena.key(arena.translate(g, -mean)?));
            let is_shift = at > 0 && key.is_none();
            score[at] = if is_shift { shift.max(-shift) } else { self.score(arena, None, g)? };
            name[at] = (shift, key.transpose()?);
        }
        Ok((name, score))
    }

    /// Whether a region of this value can hold a record.
    pub(super) fn counts(self, arena: &Arena, g: Id) -> bool {
        self != Self::Nimber || arena.class(g) == Class::Nimber
    }

    /// The stored regions that are worth scoring, given each size's highest temperature.
    pub(super) fn filters(self, hottest: &[(u32, Dyadic)]) -> Vec<Conditions> {
        let of_size = |&(squares, temperature): &(u32, Dyadic)| Conditions {
            min_squares: Some(squares),
            max_squares: Some(squares),
            class: (self == Self::Nimber).then_some(Class::Nimber),
            temperature: (self == Self::Temperature).then_some(temperature),
            ..Conditions::default()
        };
        hottest.iter().map(of_size).collect()
    }
}
