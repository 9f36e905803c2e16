//! Classes of pieces that behave alike, and the breeding of larger pieces from their members.
//!
//! A class only steers a search. It means the same in every arena, so it outlives them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::goal::{Goal, Lineage};
use super::pieces::{PieceEvaluator, Port, is_sideways, prune};
use super::plane::{Patch, ROOT, edges, mirrored};
use super::population::{early, foremost};
use crate::error::Result;
use crate::util::parallel;
use crate::util::random::Random;
use crate::value::Dyadic;

/// Every piece is listed up to the last size that has no more regions than this.
const LISTED: usize = 120;
/// The most members that a class keeps, and that a wanted class keeps.
const MEMBERS: [usize; 2] = [16, 96];
/// Past so many classes, a new one must be among the `LEADING` of some order.
const CLASSES: usize = 1 << 15;
const LEADING: usize = 1024;
/// The most pieces that are remembered as met.
const MET: usize = 1 << 22;

pub(super) struct PiecePool {
    goal: Goal,
    /// The most squares in a piece.
    largest: usize,
    /// The small pieces that are thin, the smallest first.
    listed: Vec<Patch>,
    /// The members of each class, the smallest first.
    classes: Vec<Vec<Patch>>,
    by_name: BTreeMap<Lineage, u32>,
    /// The classes, in the order of their sizes when they were made.
    by_size: Vec<u32>,
    /// For each probe, the classes in the order of their scores under it.
    by_score: [Vec<(Reverse<Dyadic>, usize, u32)>; 4],
    /// The classes that have done well, and so need other shapes and offspring. The best are first.
    pub(super) wanted: Vec<u32>,
    met: FxHashSet<u64>,
    sorted: usize,
}

/// Only thin pieces are bred. Thick ones are expensive to evaluate, and a core can hold what is
/// thick.
fn is_thin(piece: &Patch) -> bool {
    edges(piece).count() <= piece.len()
}

fn either_way(piece: &Patch, random: &mut Random) -> Patch {
    if random.below(2) == 0 { mirrored(piece) } else { piece.clone() }
}

/// A place among so many, of which the first few are the likeliest.
fn low(count: usize, random: &mut Random) -> usize {
    let most = count.clamp(1, 8 << random.below(8));
    random.below(most)
}

impl PiecePool {
    /// A pool that starts with all the small pieces.
    pub(super) fn new(evaluator: &PieceEvaluator, goal: Goal, largest: usize) -> Result<Self> {
        let lone = evaluator.contents.iter().map(|&content| Patch::from([(ROOT, content)]));
        let mut pieces = Vec::from_iter(lone);
        for size in
            (2..=largest).take_while(|&size| evaluator.rules.check_reach(size, None).is_ok())
        {
            let regions = evaluator.arena().budget.watch(|| evaluator.rules.regions(size))?;
            if regions.len() > LISTED {
                break;
            }
            pieces.extend(regions.iter().flat_map(|it| evaluator.rootings(&evaluator.patch(it))));
        }
        let listed = pieces.iter().filter(|it| is_thin(it) && mirrored(it) >= **it);
        let mut listed = Vec::from_iter(listed.cloned());
        listed.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        listed.dedup();
        let (classes, by_name, by_size, by_score, wanted, met, sorted) = Default::default();
        let mut pool = Self {
            goal,
            largest,
            listed,
            classes,
            by_name,
            by_size,
            by_score,
            wanted,
            met,
            sorted,
        };
        pool.sort(evaluator, pieces, &mut Random::new(0, "pieces", 0)).map(|()| pool)
    }

    /// How many pieces it has sorted, how many classes it keeps, and the size of the largest.
    pub(super) fn extent(&self) -> [usize; 3] {
        let sizes = self.classes.iter().map(|members| members[0].len());
        [self.sorted, self.classes.len(), sizes.max().unwrap_or(0)]
    }

    pub(super) fn members(&self, class: u32) -> &[Patch] {
        &self.classes[class as usize]
    }

    pub(super) fn size(&self, class: u32) -> usize {
        self.members(class)[0].len()
    }

    /// Puts each new piece in its class. Classes are numbered on one thread, so that they come out
    /// the same on any number.
    pub(super) fn sort(
        &mut self,
        evaluator: &PieceEvaluator,
        pieces: Vec<Patch>,
        random: &mut Random,
    ) -> Result<()> {
        if self.met.len() > MET {
            self.met.clear();
        }
        let upright = pieces.into_iter().map(|piece| mirrored(&piece).min(piece));
        let new = Vec::from_iter(upright.filter(|it| self.met.insert(parallel::hash_of(it))));
        let traits =
            parallel::map(&new, |it| self.goal.traits(evaluator.arena(), evaluator.probes(it)?))?;
        self.sorted += new.len();
        for (piece, (name, score)) in new.into_iter().zip(traits) {
            match self.by_name.get(&name) {
                Some(&class) => self.enrol(class, piece, random),
                None => self.found(name, score, piece),
            }
        }
        Ok(())
    }

    /// A full class keeps its smallest members, and lets the others drift.
    fn enrol(&mut self, class: u32, piece: Patch, random: &mut Random) {
        let most = MEMBERS[usize::from(self.wanted.contains(&class))];
        let members = &mut self.classes[class as usize];
        if !members.contains(&piece) {
            members.insert(members.partition_point(|it| it.len() <= piece.len()), piece);
        }
        if members.len() > most {
            members.remove(members.len() - 1 - early(most * 3 / 4, random));
        }
    }

    fn found(&mut self, name: Lineage, score: [Dyadic; 4], piece: Patch) {
        let (class, size) = (self.classes.len() as u32, piece.len());
        let entries = score.map(|score| (Reverse(score), size, class));
        let places = [0, 1, 2, 3].map(|k| self.by_score[k].partition_point(|it| *it < entries[k]));
        if self.classes.len() < CLASSES || places.iter().any(|&place| place < LEADING) {
            (0..4).for_each(|k| self.by_score[k].insert(places[k], entries[k]));
            self.by_size.insert(self.by_size.partition_point(|&it| self.size(it) <= size), class);
            self.by_name.insert(name, class);
            self.classes.push(vec![piece]);
        }
    }

    /// One of the smaller classes of at most `room` squares, or else the smallest of all.
    pub(super) fn small(&self, room: usize, random: &mut Random) -> u32 {
        let fitting = self.by_size.partition_point(|&it| self.size(it) <= room);
        self.by_size[low(fitting, random)]
    }

    /// A class of at most `room` squares that leads under some probe.
    pub(super) fn promising(&self, room: usize, random: &mut Random) -> u32 {
        let fitting =
            random.pick(&self.by_score).iter().take(16 * LEADING).filter(|it| it.1 <= room);
        fitting.take(1 + foremost(LEADING, random)).last().map_or(0, |it| it.2)
    }

    fn member(&self, class: u32, random: &mut Random) -> Patch {
        let members = self.members(class);
        let most = if random.below(2) == 0 { 1 } else { members.len() };
        either_way(&members[random.below(most)], random)
    }

    /// Takes a branch off a piece, and gives the port where it hung.
    fn branch(piece: &mut Patch, random: &mut Random) -> Option<(Port, Patch)> {
        let squares = Vec::from_iter(piece.keys().copied());
        (0..12).find_map(|_| {
            let port = (*random.pick(&squares), random.below(4));
            prune(piece, port).map(|branch| (port, branch))
        })
    }

    /// A new piece: an old one with a branch added, exchanged, or moved out along a small piece.
    /// The branch may be hung in a second place too.
    pub(super) fn breed(&self, evaluator: &PieceEvaluator, random: &mut Random) -> Option<Patch> {
        let parent = |random: &mut Random| {
            let room = 4 + random.below(self.largest).min(random.below(self.largest));
            let class = match random.below(8) {
                0..4 if !self.wanted.is_empty() => self.wanted[foremost(self.wanted.len(), random)],
                4 => random.below(self.classes.len()) as u32,
                _ => self.promising(room, random),
            };
            self.member(class, random)
        };
        let small =
            |random: &mut Random| either_way(&self.listed[low(self.listed.len(), random)], random);
        let port = |patch: &Patch, like: Option<Port>, random: &mut Random| {
            let mut ports = evaluator.likely_ports(patch, random);
            ports.retain(|&it| it != (ROOT, 0));
            ports.retain(|&it| like.is_none_or(|like| is_sideways(it) == is_sideways(like)));
            ports.get(random.below(ports.len().max(1))).copied()
        };
        let mut base = parent(random);
        let old = (random.below(2) == 0).then(|| Self::branch(&mut base, random)).flatten();
        let at = old.as_ref().map(|it| it.0).or_else(|| port(&base, None, random))?;
        let branch = match (random.below(4), old) {
            (0, _) => Self::branch(&mut parent(random), random)?.1,
            (1, Some((_, old))) => {
                let link = small(random);
                evaluator.hang(
                    &link,
                    port(&link, Some((ROOT, 3)), random)?,
                    &either_way(&old, random),
                )?
            }
            _ => small(random),
        };
        let twin = (random.below(3) == 0).then(|| port(&base, Some(at), random)).flatten();
        for at in [at].into_iter().chain(twin.filter(|&twin| twin != at)) {
            let mirror = || evaluator.hang(&base, at, &mirrored(&branch));
            base = evaluator.hang(&base, at, &branch).or_else(mirror)?;
        }
        // Each few squares double the cost, so the larger a piece, the likelier it is passed over.
        let most = self.largest.saturating_sub(early(16, random)).max(self.largest * 2 / 3);
        (base.len() <= most && is_thin(&base) && evaluator.is_piece(&base)).then_some(base)
    }
}

#[cfg(test)]
#[test]
fn a_branch_comes_off_as_it_was_hung() {
    use crate::engine::Ruleset;
    use crate::value::Values;

    let (values, rules) = (Values::new(), Ruleset::named("domineering").unwrap());
    let evaluator =
        PieceEvaluator::new(&rules, &values, &rules.backend(&values, None).unwrap()).unwrap();
    let pool = PiecePool::new(&evaluator, Goal::Temperature, 5).unwrap();
    let (pieces, mut sides) = (pool.classes.concat(), [0; 4]);
    for (base, branch) in pieces.iter().zip(pieces.iter().rev()) {
        for port in evaluator.ports(base) {
            if let Some(mut whole) = evaluator.hang(base, port, branch) {
                assert_eq!((prune(&mut whole, port).as_ref(), &whole), (Some(branch), base));
                sides[port.1] += 1;
            }
        }
    }
    assert!(sides.iter().all(|&count| count > 10), "{sides:?}");
}
