//! Numbering a graph's vertices so that isomorphic graphs become equal.

use std::collections::BTreeSet;
use std::panic;

use canonical_form::Canonize;
use smallvec::{SmallVec, smallvec};

use super::painted::{Graph, Marks, OPEN};
use crate::error::{Error, Result};
use crate::util::budget::checkpoint;
use crate::util::{mix_bits, parallel};

impl Graph {
    /// The graph in which vertex v is called `name(v)`.
    fn renamed(&self, name: impl Fn(usize) -> usize) -> Self {
        let mut marks: Marks = smallvec![0; self.marks.len()];
        self.marks.iter().enumerate().for_each(|(vertex, &mark)| marks[name(vertex)] = mark);
        Self::new(marks, self.ends().map(|(a, b)| (name(a) as u16, name(b) as u16)).collect())
    }
}

impl Canonize for Graph {
    fn size(&self) -> usize {
        self.marks.len()
    }

    fn apply_morphism(&self, names: &[usize]) -> Self {
        unwind_if_spent(self.marks.len() + self.edges.len());
        self.renamed(|vertex| names[vertex])
    }

    fn invariant_color(&self, vertex: usize) -> u64 {
        self.marks[vertex].into()
    }

    fn invariant_neighborhood(&self, vertex: usize) -> impl Iterator<Item = (usize, u64)> {
        let touching = self.ends().filter(move |&(a, b)| a == vertex || b == vertex);
        touching.map(move |(a, b)| (a + b - vertex, 0))
    }
}

/// The search for a labelling cannot be cancelled, but it comes here at each leaf, and can be unwound.
pub(super) fn unwind_if_spent(work: usize) {
    if let Err(cause) = checkpoint(work)
        && cfg!(panic = "unwind")
    {
        panic::resume_unwind(Box::new(cause));
    }
}

/// The true canonical labelling. Stored keys depend on it, which is why its crate is pinned.
pub(crate) fn canonical<G: Canonize + panic::RefUnwindSafe>(graph: &G) -> Result<G> {
    panic::catch_unwind(|| graph.canonical()).map_err(|payload| match payload.downcast::<Error>() {
        Ok(cause) => *cause,
        Err(payload) => panic::resume_unwind(payload),
    })
}

/// A relabelling by a few rounds of colour refinement and no search, and whether the colours were
/// exchanged. It is always isomorphic, and nearly always the same for isomorphic graphs.
pub(crate) fn refined(graph: &Graph) -> (Graph, bool) {
    let (order, strength) = refine(graph);
    let tinted = graph.marks.iter().any(|&mark| mark != OPEN);
    let negative = tinted.then(|| graph.negative());
    let other = negative.as_ref().map(|negative| (refine(negative), negative));
    match other {
        Some(((order, other), negative)) if other < strength => (in_order(negative, order), true),
        _ => (in_order(graph, order), false),
    }
}

type Colours = SmallVec<[u64; 32]>;

/// Each vertex's colour, and a total that does not depend on the labels.
fn refine(graph: &Graph) -> (Colours, u64) {
    let mut colours: Colours =
        graph.marks.iter().map(|&mark| mix_bits(u64::from(mark) + 7)).collect();
    for _ in 0..3 {
        spread(graph, &mut colours);
    }
    let total = colours.iter().fold(0u64, |total, &colour| total.wrapping_add(colour));
    (colours, total)
}

fn spread(graph: &Graph, colours: &mut [u64]) {
    let before = Colours::from_slice(colours);
    let before = before.as_slice();
    colours.iter_mut().for_each(|colour| *colour = colour.rotate_left(17));
    for (a, b) in graph.ends() {
        colours[a] = colours[a].wrapping_add(before[b]);
        colours[b] = colours[b].wrapping_add(before[a]);
    }
    colours.iter_mut().for_each(|colour| *colour = mix_bits(*colour));
}

/// Numbers the vertices breadth first from the least colour, taking neighbours by colour. That
/// settles the ties that refinement leaves in paths, cycles and other symmetric graphs.
fn in_order(graph: &Graph, colours: Colours) -> Graph {
    let count = colours.len();
    let mut starts: SmallVec<[usize; 32]> = smallvec![0; count + 1];
    graph.ends().flat_map(<[usize; 2]>::from).for_each(|vertex| starts[vertex] += 1);
    (1..=count).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
    let mut neighbours: SmallVec<[u16; 64]> = smallvec![0; starts[count]];
    for (from, to) in graph.ends().flat_map(|(a, b)| [(a, b), (b, a)]) {
        starts[from] -= 1;
        neighbours[starts[from]] = to as u16;
    }
    let mut names: SmallVec<[u16; 32]> = smallvec![u16::MAX; count];
    let mut order: SmallVec<[u16; 32]> = SmallVec::new();
    for next in 0..count {
        if next == order.len() {
            let unnamed = (0..count).filter(|&vertex| names[vertex] == u16::MAX);
            let root = unnamed.min_by_key(|&vertex| colours[vertex]).expect("a vertex is left");
            names[root] = next as u16;
            order.push(root as u16);
        }
        let (vertex, first) = (usize::from(order[next]), order.len());
        let around = neighbours[starts[vertex]..starts[vertex + 1]].iter();
        order.extend(around.copied().filter(|&other| names[usize::from(other)] == u16::MAX));
        order[first..].sort_unstable_by_key(|&other| colours[usize::from(other)]);
        (first..order.len()).for_each(|name| names[usize::from(order[name])] = name as u16);
    }
    graph.renamed(|vertex| names[vertex].into())
}

/// The connected graphs on `size` vertices, once each. Every one is a smaller one with a vertex
/// added, because a spanning tree has a leaf.
pub(crate) fn connected_graphs(size: usize) -> Result<Vec<Graph>> {
    if size <= 1 {
        return Ok(vec![Graph::new(smallvec![OPEN], smallvec![]); size]);
    }
    let new = size as u16 - 1;
    let distinct = |mut graphs: Vec<Graph>| {
        graphs.sort_unstable();
        graphs.dedup();
        graphs
    };
    let extend = |smaller: &Graph| {
        let grown = (1..1u32 << new).map(|joined| {
            let added = (0..new).filter(|old| joined >> old & 1 == 1).map(|old| (old, new));
            let edges = smaller.edges.iter().copied().chain(added).collect();
            refined(&Graph::new(smallvec![OPEN; size], edges)).0
        });
        Ok(distinct(grown.collect()))
    };
    // Sorted sets, a slice at a time, keep the memory small and the checks frequent.
    let mut rough = BTreeSet::new();
    for smaller in connected_graphs(size - 1)?.chunks(64) {
        checkpoint(usize::MAX)?;
        rough.extend(parallel::map(smaller, extend)?.into_iter().flatten());
    }
    let mut exact = BTreeSet::new();
    for graphs in Vec::from_iter(rough).chunks(4096) {
        checkpoint(usize::MAX)?;
        exact.extend(parallel::map(graphs, canonical)?);
    }
    Ok(exact.into_iter().collect())
}
