//! Graphs whose edges have colours or directions, and may be loops or parallel.

use std::fmt;

use canonical_form::Canonize;

use super::graph6::{self, check_vertices};
use super::labelling::unwind_if_spent;
use super::notation::{as_sparse6, edge_ends};
use super::painted::Graph;
use crate::error::{Result, error, fail};
use crate::rules::geometry::Layout;
use crate::rules::grid::board::{BLOCKED, FREE, repeated};
use crate::util::words::quote;

/// The mark of an arc.
pub(crate) const ARC: u8 = b'>';
const MAX_EDGES: usize = 8192;

/// Marks are `L`, `R`, or `.` for what is either player's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Network {
    /// A mark for each vertex. Only a digraph's are written, and there `#` is one that is gone.
    pub(crate) vertices: Vec<u8>,
    /// Sorted. An arc has its tail first, and any other edge its smaller end.
    pub(crate) edges: Vec<(u16, u16, u8)>,
    pub(crate) is_directed: bool,
}

fn colour(letter: char) -> Option<u8> {
    match letter.to_ascii_uppercase() {
        'L' | 'X' | 'B' => Some(b'L'),
        'R' | 'O' => Some(b'R'),
        '.' | 'E' | 'G' => Some(FREE),
        _ => None,
    }
}

fn colours(text: &str, others: &str) -> Result<Vec<u8>> {
    let read = |(at, letter): (usize, char)| {
        let mark = colour(letter).or(others.contains(letter).then_some(letter as u8));
        mark.ok_or_else(|| {
            error!(
                Input,
                "character {} of {} is not L, R or . (either player's)",
                at + 1,
                quote(text)
            )
        })
    };
    repeated(text.trim())?.chars().enumerate().map(read).collect()
}

fn edge_list(text: &str, plain: u8) -> Result<Vec<(u16, u16, u8)>> {
    let edge = |(at, text): (usize, &str)| {
        let mark = text.trim().chars().last().and_then(colour).filter(|_| plain != ARC);
        let ends = edge_ends(&text.trim()[..text.trim().len() - usize::from(mark.is_some())]);
        let (a, b) =
            ends.map_err(|cause| cause.at(format_args!("edge {} ({})", at + 1, quote(text))))?;
        Ok((a as u16, b as u16, mark.unwrap_or(plain)))
    };
    text.split([',', ';']).filter(|_| !text.trim().is_empty()).enumerate().map(edge).collect()
}

/// The name before a colon, in lower case, and what follows it.
fn named(text: &str) -> (String, &str) {
    text.split_once(':')
        .map_or((String::new(), text), |(name, rest)| (name.trim().to_lowercase(), rest))
}

impl Network {
    /// There are as many vertices as the edges need, or else as `vertices` has.
    pub(crate) fn new(
        mut vertices: Vec<u8>,
        mut edges: Vec<(u16, u16, u8)>,
        is_directed: bool,
    ) -> Self {
        for edge in edges.iter_mut().filter(|edge| !is_directed && edge.0 > edge.1) {
            *edge = (edge.1, edge.0, edge.2);
        }
        edges.sort_unstable();
        if !is_directed {
            vertices
                .resize(edges.iter().map(|edge| usize::from(edge.1) + 1).max().unwrap_or(1), FREE);
        }
        Self { vertices, edges, is_directed }
    }

    /// Reads `edges:0-1L,1-2`, `stalk:LRL`, or any plain graph.
    pub(crate) fn undirected(text: &str) -> Result<Self> {
        let edges = match named(text.trim()) {
            (name, list) if name == "edges" && !list.contains('@') => edge_list(list, FREE),
            (name, stalk) if name == "stalk" => colours(stalk, "").and_then(|marks| {
                check_vertices(marks.len() + 1)?;
                Ok((0..).zip(marks).map(|(at, mark)| (at, at + 1, mark)).collect())
            }),
            _ if let Some(code) = as_sparse6(text.trim()) => match graph6::read_sparse(code)? {
                (_, edges, "") => Ok(edges.into_iter().map(|(a, b)| (a, b, FREE)).collect()),
                (.., rest) => {
                    Err(error!(Input, "{} follows the end of the sparse6 text", quote(rest)))
                }
            },
            _ => {
                let Layout { sites, edges, .. } = text.parse::<Graph>()?.layout();
                if sites.iter().any(|site| ![FREE, BLOCKED].contains(site)) {
                    fail!(
                        Input,
                        "{} colours vertices; this game colours edges, as in edges:0-1L,1-2R",
                        quote(text)
                    );
                }
                let edges = edges
                    .into_iter()
                    .flatten()
                    .filter(|&(a, b)| sites[a] == FREE && sites[b] == FREE);
                Ok(edges.map(|(a, b)| (a as u16, b as u16, FREE)).collect())
            }
        };
        Self::checked(text, edges.map(|edges| Self::new(Vec::new(), edges, false)))
    }

    /// Reads a picture of Hackenbush, whose first vertex is the ground.
    pub(crate) fn rooted(text: &str) -> Result<Self> {
        let text = text.trim();
        if !text.is_empty() && text.chars().all(|letter| "LRBG".contains(letter)) {
            fail!(
                Input,
                "{} could be colours or graph6; write stalk:{text} or g6:{text}",
                quote(text)
            );
        }
        let mut network = Self::undirected(text)?;
        if named(text).0 == "edges" && network.edges.first().is_some_and(|edge| edge.0 > 0) {
            network.edges.iter_mut().for_each(|edge| *edge = (edge.0 - 1, edge.1 - 1, edge.2));
        }
        Ok(network)
    }

    /// Reads `arcs:1-0,2-0@RLL`, digraph6, or any plain graph, whose edges then go both ways.
    pub(crate) fn directed(text: &str) -> Result<Self> {
        let text = text.trim();
        let read = || {
            let code = text.strip_prefix(">>digraph6<<").unwrap_or(text).strip_prefix('&');
            let (count, mut arcs, marks) = match (code, named(text)) {
                (Some(code), _) => {
                    let (count, arcs, rest) = graph6::read_directed(code)?;
                    if !rest.is_empty() && !rest.starts_with('@') {
                        fail!(Input, "{} follows the end of the digraph6 text", quote(rest));
                    }
                    (
                        Some(count),
                        Vec::from_iter(arcs.into_iter().map(|(a, b)| (a, b, ARC))),
                        rest.strip_prefix('@'),
                    )
                }
                (_, (name, rest)) if name == "arcs" => {
                    let (list, marks) = rest
                        .split_once('@')
                        .map_or((rest, None), |(list, marks)| (list, Some(marks)));
                    (None, edge_list(list, ARC)?, marks)
                }
                _ => {
                    let Layout { sites, edges, .. } = text.parse::<Graph>()?.layout();
                    let arcs = edges
                        .into_iter()
                        .flatten()
                        .flat_map(|(a, b)| [(a as u16, b as u16, ARC), (b as u16, a as u16, ARC)]);
                    return Ok(Self::new(sites.to_ascii_uppercase(), arcs.collect(), true));
                }
            };
            let needed = count.unwrap_or(
                arcs.iter().map(|arc| usize::from(arc.0.max(arc.1)) + 1).max().unwrap_or(0),
            );
            let given = marks.map(|marks| colours(marks, "#")).transpose()?;
            // Arcs may be numbered from 1. Then 0 is absent, so that the others keep their names.
            let from_one = count.is_none()
                && arcs.iter().all(|arc| arc.0.min(arc.1) > 0)
                && given.as_ref().is_none_or(|marks| marks.len() + 1 == needed);
            let absent = usize::from(from_one).min(needed);
            let marks =
                [vec![BLOCKED; absent], given.unwrap_or_else(|| vec![FREE; needed - absent])]
                    .concat();
            if check_vertices(marks.len())? < needed
                || count.is_some_and(|count| count != marks.len())
            {
                fail!(Input, "the colouring has {} of the {needed} vertices", marks.len());
            }
            // A vertex takes itself in any case, and a head once.
            arcs.retain(|arc| arc.0 != arc.1);
            arcs.sort_unstable();
            arcs.dedup();
            Ok(Self::new(marks, arcs, true))
        };
        let mut network = Self::checked(text, read())?;
        let vertices = &network.vertices;
        network.edges.retain(|arc| {
            vertices[usize::from(arc.0)] != BLOCKED && vertices[usize::from(arc.1)] != BLOCKED
        });
        Ok(network)
    }

    fn checked(text: &str, read: Result<Self>) -> Result<Self> {
        match read.map_err(|cause| cause.at(quote(text)))? {
            network if network.edges.len() <= MAX_EDGES => Ok(network),
            _ => fail!(Limit, "{} passes the limit of {MAX_EDGES} edges", quote(text)),
        }
    }

    /// For each vertex, the least one that it is joined to by edges that avoid `apart`.
    pub(crate) fn classes(&self, apart: Option<u16>) -> Vec<u16> {
        let mut sets = Vec::from_iter(0..self.vertices.len() as u16);
        for &(a, b, _) in self.edges.iter().filter(|edge| Some(edge.0) != apart) {
            let [a, b] = [a, b].map(|mut vertex| {
                while sets[usize::from(vertex)] != vertex {
                    sets[usize::from(vertex)] = sets[usize::from(sets[usize::from(vertex)])];
                    vertex = sets[usize::from(vertex)];
                }
                vertex
            });
            sets[usize::from(a.max(b))] = a.min(b);
        }
        (0..sets.len()).for_each(|vertex| sets[vertex] = sets[usize::from(sets[vertex])]);
        sets
    }

    /// These vertices, in order, with the edges among them, numbered afresh.
    pub(crate) fn induced(&self, kept: &[usize], is_own: impl Fn(&(u16, u16, u8)) -> bool) -> Self {
        let name = |vertex: u16| kept.binary_search(&vertex.into()).ok().map(|at| at as u16);
        let edges = self
            .edges
            .iter()
            .filter(|edge| is_own(edge))
            .filter_map(|&(a, b, mark)| Some((name(a)?, name(b)?, mark)));
        let vertices = kept.iter().map(|&vertex| self.vertices[vertex]).collect();
        Self { vertices, edges: edges.collect(), is_directed: self.is_directed }
    }

    pub(crate) fn negative(&self) -> Self {
        let swap = |mark: u8| if b"LR".contains(&mark) { mark ^ b'L' ^ b'R' } else { mark };
        let edges = self.edges.iter().map(|&(a, b, mark)| (a, b, swap(mark))).collect();
        Self::new(self.vertices.iter().copied().map(swap).collect(), edges, self.is_directed)
    }

    /// The network in which vertex v is called `names[v]`.
    pub(crate) fn renamed(&self, names: &[usize]) -> Self {
        let mut vertices = self.vertices.clone();
        self.vertices.iter().zip(names).for_each(|(&mark, &name)| vertices[name] = mark);
        let name = |vertex: u16| names[usize::from(vertex)] as u16;
        Self::new(
            vertices,
            self.edges.iter().map(|&(a, b, mark)| (name(a), name(b), mark)).collect(),
            self.is_directed,
        )
    }

    pub(crate) fn layout(&self) -> Layout {
        let edges = self.edges.iter().map(|&(a, b, _)| (a.into(), b.into())).collect();
        let edge_marks = self.edges.iter().map(|edge| edge.2).collect();
        Layout { edge_marks, ..Layout::graph(self.vertices.clone(), edges) }
    }
}

impl Canonize for Network {
    fn size(&self) -> usize {
        self.vertices.len()
    }

    fn apply_morphism(&self, names: &[usize]) -> Self {
        unwind_if_spent(self.vertices.len() + self.edges.len());
        self.renamed(names)
    }

    fn invariant_color(&self, vertex: usize) -> u64 {
        self.vertices[vertex].into()
    }

    fn invariant_neighborhood(&self, vertex: usize) -> impl Iterator<Item = (usize, u64)> {
        let touching =
            self.edges.iter().filter(move |edge| [edge.0, edge.1].contains(&(vertex as u16)));
        touching.map(move |&(a, b, mark)| {
            let kind = match mark {
                ARC => 1 + u64::from(usize::from(a) == vertex),
                _ => 1 + u64::from(mark == b'L') + 2 * u64::from(mark == b'R'),
            };
            (usize::from(a + b) - vertex, kind)
        })
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_directed { "arcs:" } else { "edges:" })?;
        for (at, &(a, b, mark)) in self.edges.iter().enumerate() {
            write!(f, "{}{a}-{b}", if at == 0 { "" } else { "," })?;
            if mark.is_ascii_alphabetic() {
                write!(f, "{}", char::from(mark))?;
            }
        }
        if self.is_directed {
            write!(f, "@{}", String::from_utf8_lossy(&self.vertices))
        } else {
            Ok(())
        }
    }
}
