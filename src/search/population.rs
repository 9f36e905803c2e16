//! The methods of search: which regions are kept, and which of them is changed next.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::str::FromStr;

use crate::engine::Position;
use crate::error::{Error, Result};
use crate::util::random::Random;
use crate::util::words::choose;
use crate::value::Dyadic;

/// The candidates of one round, which are evaluated side by side.
pub(super) const ROUND: usize = 512;

/// The values that evolution keeps of each size, and the regions in a beam.
const WIDTH: usize = 1024;

/// The largest region that composition keeps as a core, unless it is given one.
const CORE: usize = 14;

/// Annealing cools over this many rounds and then starts hot again.
const CYCLE: u64 = 2000;

/// How a search picks the regions to change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// For each size, the best values met, each held by the last region to have it.
    #[default]
    Evolution,
    /// The best regions met, whatever their sizes and values.
    Beam,
    /// Independent walks that now and then accept a worse region.
    Annealing,
    /// For a game on a grid: pieces bred by class, and hung on small regions that evolve.
    Composition,
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let names = [
            (Self::Evolution, "evolution"),
            (Self::Beam, "beam"),
            (Self::Annealing, "annealing"),
            (Self::Composition, "composition"),
        ];
        choose("method", text, &names)
    }
}

#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) region: Position,
    pub(super) size: usize,
    pub(super) score: Dyadic,
    /// Stands for its value up to sign, in every arena alike.
    pub(super) niche: u64,
}

impl Candidate {
    /// Least is best.
    pub(super) fn rank(&self) -> (Reverse<Dyadic>, usize, u64) {
        (Reverse(self.score), self.size, self.niche)
    }
}

pub(super) struct Population {
    method: Method,
    /// The size of the largest region that may come.
    largest: usize,
    /// The candidates, grouped by size for evolution, by walk for annealing, and otherwise in one
    /// list. Each group is in rank order.
    groups: BTreeMap<usize, Vec<Candidate>>,
}

/// A number below `bound`, as likely to have few binary digits as many.
pub(super) fn early(bound: usize, random: &mut Random) -> usize {
    let digits = random.below(bound.ilog2() as usize + 1) + 1;
    random.below(bound.min(2 << digits))
}

/// A random index below `bound`, strongly biased towards 0.
pub(super) fn foremost(bound: usize, random: &mut Random) -> usize {
    let digits = random.below(bound.ilog2() as usize + 2);
    random.below(bound.min(1 << digits))
}

impl Population {
    pub(super) fn new(method: Method, largest: usize) -> Self {
        let largest = if method == Method::Composition { largest.min(CORE) } else { largest };
        Self { method, largest, groups: BTreeMap::new() }
    }

    /// Starts from these regions, which are in rank order.
    pub(super) fn seed(&mut self, starts: &[Candidate], random: &mut Random) {
        let copies = if self.method == Method::Annealing { ROUND } else { starts.len() };
        for (slot, start) in starts.iter().cycle().take(copies).enumerate() {
            self.admit(slot % ROUND, start.clone(), 0, random);
        }
    }

    /// The region that this slot of a round changes; `None` until there is one.
    pub(super) fn parent(&self, slot: usize, random: &mut Random) -> Option<&Position> {
        let group = match self.method {
            Method::Annealing => self.groups.get(&slot)?,
            Method::Beam => return Some(&random.pick(self.groups.get(&0)?).region),
            // The leader's near neighbours are soon all known, so they cost little.
            _ if slot.is_multiple_of(4) => {
                let leaders = self.groups.values().map(|group| &group[0]);
                return leaders.min_by_key(|leader| leader.rank()).map(|leader| &leader.region);
            }
            _ => self.some_size(random)?,
        };
        Some(&group[early(group.len(), random)].region)
    }

    /// Whether the population has a use for a region of this size.
    pub(super) fn takes(&self, size: usize) -> bool {
        size <= self.largest
    }

    /// A region to hang pieces on: most often a small one, and as often as not the best of its size.
    pub(super) fn core(&self, random: &mut Random) -> Option<&Position> {
        let group = self.groups.values().nth(early(self.groups.len().max(1), random))?;
        let most = if random.below(2) == 0 { 1 } else { group.len() };
        Some(&group[early(most, random)].region)
    }

    /// A region's cost doubles with every few squares, so larger sizes are drawn less often, and
    /// each gets a like share of the time.
    fn some_size(&self, random: &mut Random) -> Option<&Vec<Candidate>> {
        let weight =
            |size: usize| 1 << 6.min(12 * self.largest.saturating_sub(size) / self.largest);
        let total = self.groups.keys().map(|&size| weight(size)).sum::<usize>();
        let mut job = random.below(total.max(1));
        let mut drawn = |size| job.checked_sub(weight(size)).map(|rest| job = rest).is_none();
        self.groups.iter().find(|group| drawn(*group.0)).map(|group| group.1)
    }

    pub(super) fn admit(&mut self, slot: usize, new: Candidate, round: u64, random: &mut Random) {
        let (group, place) = match self.method {
            Method::Annealing => return self.anneal(slot, new, round, random),
            Method::Evolution | Method::Composition => {
                let group = self.groups.entry(new.size).or_default();
                let place = group.binary_search_by_key(&new.rank(), Candidate::rank);
                (group, place)
            }
            Method::Beam => {
                let group = self.groups.entry(0).or_default();
                let place = group.binary_search_by(|old| {
                    (old.rank(), &old.region).cmp(&(new.rank(), &new.region))
                });
                (group, place)
            }
        };
        match place {
            Ok(at) => group[at] = new,
            Err(at) => group.insert(at, new),
        }
        group.truncate(WIDTH);
    }

    fn anneal(&mut self, slot: usize, new: Candidate, round: u64, random: &mut Random) {
        // A member's worth is in 1024ths of a point, with a small charge for each square.
        let worth = |member: &Candidate| member.score.ceil_scaled(10) - 8 * member.size as i128;
        let walk = self.groups.entry(slot).or_default();
        let loss = walk.first().map_or(0, |old| worth(old) - worth(&new));
        // Each `heat` of loss halves the chance of being accepted.
        let heat = i128::from(16 + 192 * (CYCLE - round % CYCLE) / CYCLE);
        let luck = i128::from(random.below(1 << 30).trailing_zeros());
        if loss <= luck * heat + random.below(heat as usize) as i128 {
            *walk = vec![new];
        }
    }
}
