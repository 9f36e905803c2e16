//! The value of a core with pieces hung on it, as a graph that need not fit the plane.
//!
//! Play in a piece goes from one class to the next, so pieces that play alike share their work. Two
//! are of one class if, up to adding a number, their probes have the same values.

use rustc_hash::FxHashMap;

use super::pieces::{PieceEvaluator, Port, is_sideways};
use super::plane::{Patch, ROOT, Square, detach, edges, neighbours};
use crate::error::{Result, fail};
use crate::rules::grid::bitboard::Bits;
use crate::util::with_stack;
use crate::value::Id;

/// The most ports.
pub(super) const PORTS: usize = 4;

/// The class at each port.
type Hung = [Option<u32>; PORTS];

/// What a move in a piece leaves: the class of what still hangs, and a value beside it.
type Remains = (Option<u32>, Id);

/// The values and moves of the first piece of a class. Each move leads to an earlier class.
struct PieceClass {
    alone: Id,
    cut: Id,
    moves: [Vec<Remains>; 2],
}

pub(super) struct Graft<'a> {
    evaluator: &'a PieceEvaluator,
    lefts: [bool; 2],
    core: &'a Patch,
    /// Two of its squares as bits, and whether they are in one row.
    edges: Vec<(u64, bool)>,
    /// The neighbours of each square of the core.
    near: Vec<u64>,
    /// The squares where pieces hang, each with whether its piece hangs sideways, and so is
    /// transposed.
    ports: Vec<(u64, bool)>,
    classes: Vec<PieceClass>,
    by_probes: FxHashMap<[Id; 4], u32>,
    /// Each piece's class, and the value by which the piece exceeds the first of that class.
    pieces: FxHashMap<Patch, (u32, Id)>,
    known: FxHashMap<(u64, Hung), Id>,
    allowance: usize,
}

fn place(patch: &Patch, square: Square) -> Option<usize> {
    patch.keys().position(|&it| it == square)
}

impl<'a> Graft<'a> {
    /// `None` unless the game's regions are graphs, and the core has at most 64 squares.
    pub(super) fn new(
        evaluator: &'a PieceEvaluator,
        core: &'a Patch,
        ports: &[Port],
        allowance: usize,
    ) -> Option<Self> {
        let lefts = evaluator.lefts.filter(|_| (1..=64).contains(&core.len()))?;
        let bits = |of: &[Square]| of.iter().filter_map(|&it| Some(1u64 << place(core, it)?)).sum();
        let (classes, by_probes, pieces, known) = Default::default();
        Some(Self {
            near: core.keys().map(|&square| bits(&neighbours(square))).collect(),
            edges: edges(core).map(|(ends, is_across)| (bits(&ends), is_across)).collect(),
            ports: ports.iter().map(|&port| (bits(&[port.0]), is_sideways(port))).collect(),
            evaluator,
            lefts,
            core,
            classes,
            by_probes,
            pieces,
            known,
            allowance,
        })
    }

    /// The positions that it has played.
    pub(super) fn work(&self) -> usize {
        self.known.len() + 4 * self.pieces.len()
    }

    /// The value with a piece at each port; `None` if the work passes its allowance.
    pub(super) fn value(&mut self, pieces: &[&Patch]) -> Result<Option<Id>> {
        let (arena, mut hung, mut sum) = (self.evaluator.arena(), Hung::default(), Id::ZERO);
        let mut value = || {
            for (at, piece) in pieces.iter().enumerate() {
                let (class, more) = self.class(piece)?;
                (hung[at], sum) = (Some(class), arena.add(sum, more.negated_if(self.ports[at].1))?);
            }
            arena.add(sum, self.sum(u64::MAX >> (64 - self.core.len()), hung)?)
        };
        match value() {
            Err(_) if self.work() > self.allowance => Ok(None),
            found => found.map(Some),
        }
    }

    fn spend(&self) -> Result<()> {
        if self.work() > self.allowance {
            fail!(Overflow, "a graph has too many positions");
        }
        self.evaluator.arena().budget.step_by(16 * self.edges.len() + 64)
    }

    fn class(&mut self, piece: &Patch) -> Result<(u32, Id)> {
        if let Some(&known) = self.pieces.get(piece) {
            return Ok(known);
        }
        self.spend()?;
        let (arena, probes) = (self.evaluator.arena(), self.evaluator.probes(piece)?);
        let (mean, mut name) = (arena.mean(probes[0])?, probes);
        name.iter_mut().try_for_each(|g| arena.translate(*g, -mean).map(|moved| *g = moved))?;
        if !self.by_probes.contains_key(&name) {
            let moves = self.moves(piece)?;
            self.by_probes.entry(name).or_insert(self.classes.len() as u32);
            self.classes.push(PieceClass { alone: probes[0], cut: probes[1], moves });
        }
        let class = self.by_probes[&name];
        let more = arena.number(mean.minus(arena.mean(self.classes[class as usize].alone)?)?)?;
        self.pieces.insert(piece.clone(), (class, more));
        Ok((class, more))
    }

    fn moves(&mut self, piece: &Patch) -> Result<[Vec<Remains>; 2]> {
        let mut moves = <[Vec<_>; 2]>::default();
        for (ends, is_across) in edges(piece) {
            let mut rest = piece.clone();
            rest.retain(|square, _| !ends.contains(square));
            let hanging = detach(&mut rest, ROOT);
            let class = (!hanging.is_empty()).then(|| self.class(&hanging)).transpose()?;
            let more = class.map_or(Id::ZERO, |it| it.1);
            let remains = (
                class.map(|it| it.0),
                self.evaluator.arena().add(self.evaluator.value(&rest)?, more)?,
            );
            for (side, own) in moves.iter_mut().enumerate() {
                let may = self.lefts[usize::from(is_across) ^ side];
                own.extend((may && !own.contains(&remains)).then_some(remains));
            }
        }
        Ok(moves)
    }

    fn hanging(&self, hung: Hung) -> impl Iterator<Item = (usize, (u64, bool), &PieceClass)> {
        let own =
            move |(at, &port): (usize, _)| Some((at, port, &self.classes[hung[at]? as usize]));
        self.ports.iter().enumerate().filter_map(own)
    }

    /// The value of some of the core's squares, with these pieces whether their ports are left or not.
    fn sum(&mut self, mut squares: u64, hung: Hung) -> Result<Id> {
        let (arena, mut sum) = (self.evaluator.arena(), Id::ZERO);
        for (_, (_, is_turned), class) in self.hanging(hung).filter(|it| it.1.0 & squares == 0) {
            sum = arena.add(sum, class.alone.negated_if(is_turned))?;
        }
        while squares != 0 {
            let (mut part, mut edge) = (0, squares.last());
            while edge != 0 {
                part |= edge.last();
                edge = (edge | self.near[edge.trailing_zeros() as usize] & squares) & !part;
            }
            let own = std::array::from_fn(|at| hung[at].filter(|_| self.ports[at].0 & part != 0));
            let known = self.known.get(&(part, own)).copied();
            sum = arena.add(sum, known.map_or_else(|| with_stack(|| self.play(part, own)), Ok)?)?;
            squares ^= part;
        }
        Ok(sum)
    }

    /// A player's moves: the squares and pieces that each leaves, and a value beside them.
    fn options(&self, part: u64, hung: Hung, side: usize) -> Vec<(u64, Hung, Id)> {
        let may = |is_across: bool| self.lefts[usize::from(is_across) ^ side];
        let own = self.edges.iter().filter(|it| it.0 & part == it.0 && may(it.1));
        let mut options = Vec::from_iter(own.map(|it| (part ^ it.0, hung, Id::ZERO)));
        for (at, (port, is_turned), class) in self.hanging(hung) {
            let link = may(is_turned).then_some((part ^ port, (None, class.cut)));
            let inside = class.moves[side ^ usize::from(is_turned)].iter().map(|&it| (part, it));
            for (squares, (class, beside)) in inside.chain(link) {
                let mut after = hung;
                after[at] = class;
                options.push((squares, after, beside.negated_if(is_turned)));
            }
        }
        options
    }

    fn play(&mut self, part: u64, hung: Hung) -> Result<Id> {
        self.spend()?;
        let value = if hung == Hung::default() {
            let own = self.core.iter().enumerate().filter(|(at, _)| part >> at & 1 == 1);
            self.evaluator
                .value(&own.map(|(_, (&square, &content))| (square, content)).collect())?
        } else {
            let (arena, mut values) = (self.evaluator.arena(), [Vec::new(), Vec::new()]);
            for (side, values) in values.iter_mut().enumerate() {
                for (squares, after, beside) in self.options(part, hung, side) {
                    values.push(arena.add(self.sum(squares, after)?, beside)?);
                }
            }
            arena.game(&values[0], &values[1])?
        };
        self.known.insert((part, hung), value);
        Ok(value)
    }

    /// The graph as a position of Arc Kayles.
    pub(super) fn text(&self, pieces: &[&Patch]) -> String {
        let (mut texts, mut count) = (Vec::new(), 0);
        let mut edge = |[a, b]: [Option<usize>; 2], is_across: bool| {
            let owner = match self.lefts {
                [true, true] => "",
                lefts => ["R", "L"][usize::from(lefts[usize::from(is_across)])],
            };
            texts.extend(a.zip(b).map(|(a, b)| format!("{a}-{b}{owner}")));
        };
        let ports = [None].into_iter().chain(self.ports.iter().map(Some));
        for (patch, port) in [self.core].iter().chain(pieces).zip(ports) {
            let name = |square| place(patch, square).map(|at| count + at);
            if let Some(&(bit, is_turned)) = port {
                edge([Some(bit.trailing_zeros() as usize), name(ROOT)], is_turned);
            }
            for (ends, is_across) in edges(patch) {
                edge(ends.map(name), is_across != port.is_some_and(|it| it.1));
            }
            count += patch.len();
        }
        format!("edges:{}", texts.join(","))
    }
}

#[cfg(test)]
#[test]
fn it_has_the_value_of_its_graph_and_of_its_region() {
    use crate::engine::Ruleset;
    use crate::util::random::Random;
    use crate::value::Values;

    let (values, mut random) = (Values::new(), Random::new(1, "grafts", 0));
    let graphs = Ruleset::named("arc-kayles").unwrap();
    let by_graph = graphs.backend(&values, None).unwrap();
    for rules in ["domineering", "cram"].map(|name| Ruleset::named(name).unwrap()) {
        let evaluator =
            PieceEvaluator::new(&rules, &values, &rules.backend(&values, None).unwrap()).unwrap();
        let patches = |size| {
            Vec::from_iter(rules.regions(size).unwrap().iter().map(|it| evaluator.patch(it)))
        };
        let rooted = (2..6).flat_map(patches).flat_map(|region| evaluator.rootings(&region));
        let (pieces, cores, mut agreed) = (Vec::from_iter(rooted), patches(6), [0; 2]);
        for _ in 0..150 {
            let core = random.pick(&cores);
            let ports = [(); 2].map(|()| *random.pick(&evaluator.ports(core)));
            let hung = [(); 2].map(|()| random.pick(&pieces));
            let mut graft = Graft::new(&evaluator, core, &ports, usize::MAX).unwrap();
            let exact = by_graph.compute(&graphs.parse(&graft.text(&hung)).unwrap()).unwrap();
            agreed[0] += u32::from(graft.value(&hung).unwrap() == Some(exact));
            let hang = |patch: Patch, at: usize| evaluator.hang(&patch, ports[at], hung[at]);
            if let Some(region) = hang(core.clone(), 0).and_then(|patch| hang(patch, 1)) {
                assert_eq!(evaluator.value(&region).unwrap(), exact, "{}", graft.text(&hung));
                agreed[1] += 1;
            }
        }
        // A class is only nearly one game.
        assert!(agreed[0] > 120 && agreed[1] > 15, "{} {agreed:?}", rules.name());
    }
}
