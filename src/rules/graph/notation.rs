//! Graphs as text.

use std::fmt;
use std::str::FromStr;

use smallvec::smallvec;

use super::families::{self, FAMILIES, number};
use super::graph6::{self, MAX_VERTICES, check_vertices};
use super::painted::{Edges, Graph, MARKS, OPEN};
use crate::error::{Error, Result, error, fail};
use crate::rules::grid::board::{Board, FREE, Step, Wrap, repeated, write_rows};
use crate::util::words::{count, quote};

const LEGEND: &str = "a vertex is . (unpainted), L or R (painted), or l or r (open to one player)";

fn mark(character: u8) -> Option<u8> {
    let character = match character {
        b'x' | b'X' => b'L',
        b'o' | b'O' => b'R',
        _ => character,
    };
    MARKS.iter().find(|known| known.1 == character).map(|known| known.0)
}

/// The steps to the later neighbours of a square, and on the hex lattice to one more.
const SQUARE: &[Step] = &[(0, 1), (1, 0)];
const TRIANGULAR: &[Step] = &[(0, 1), (1, 0), (1, -1)];

fn grid(text: &str, wrap: Wrap, steps: &[Step]) -> Result<Graph> {
    let board = Board::parse(text, |square| mark(square).map(|_| square), LEGEND)?.with_wrap(wrap);
    check_vertices(board.squares.len())?;
    let marks = board.squares.iter().filter_map(|&square| mark(square)).collect();
    let mut edges = Edges::new();
    for (at, row, column) in board.places() {
        let next = steps.iter().filter_map(|&step| board.ray((row, column), step).next());
        edges.extend(next.map(|next| (at.min(next.0) as u16, at.max(next.0) as u16)));
    }
    let mut graph = Graph::new(marks, edges);
    graph.edges.dedup();
    // Only a plain grid can be written as its rows.
    graph.columns = if wrap == Wrap::Flat && steps == SQUARE { board.columns() as u16 } else { 0 };
    Ok(graph)
}

/// Reads `0-1`.
pub(super) fn edge_ends(text: &str) -> Result<(usize, usize)> {
    let Some((a, b)) = text.split_once('-') else {
        fail!(Input, "an edge is two vertices with a hyphen, such as 0-1");
    };
    let (a, b) = (number(a)?, number(b)?);
    if a.max(b) >= MAX_VERTICES {
        fail!(Limit, "vertex {} is out of range; the last is {}", a.max(b), MAX_VERTICES - 1);
    }
    Ok((a, b))
}

fn edge_list(text: &str) -> Result<(usize, Vec<(usize, usize)>)> {
    let edge = |(at, text): (usize, &str)| {
        let ends = edge_ends(text).and_then(|ends| match ends.0 == ends.1 {
            true => fail!(Input, "a loop is not allowed"),
            false => Ok(ends),
        });
        ends.map_err(|cause| cause.at(format_args!("edge {} ({})", at + 1, quote(text))))
    };
    let edges = text.split([',', ';']).enumerate().map(edge).collect::<Result<Vec<_>>>()?;
    Ok((edges.iter().map(|&(a, b)| a.max(b) + 1).max().unwrap_or(0), edges))
}

pub(super) fn unpainted(vertices: usize, edges: Edges) -> Graph {
    let mut graph = Graph::new(smallvec![OPEN; vertices], edges);
    graph.edges.dedup();
    graph
}

fn family(name: &str, argument: &str) -> Result<Graph> {
    let (vertices, edges) = match name {
        "edges" => edge_list(argument)?,
        "grid" => return grid(argument, Wrap::Flat, SQUARE),
        "cylinder" => return grid(argument, Wrap::Cylinder, SQUARE),
        "torus" => return grid(argument, Wrap::Torus, SQUARE),
        "triangular" => return grid(argument, Wrap::Flat, TRIANGULAR),
        _ => families::member(name, argument)?,
    };
    let edges = edges.into_iter().map(|(a, b)| (a as u16, b as u16)).collect();
    Ok(unpainted(check_vertices(vertices)?, edges))
}

pub(super) fn painted(mut graph: Graph, colouring: &str) -> Result<Graph> {
    let read = |(vertex, c): (usize, char)| {
        let mark = u8::try_from(c).ok().and_then(mark);
        mark.ok_or_else(|| error!(Input, "vertex {vertex} is {}; {LEGEND}", quote(&c.to_string())))
    };
    let vertices = graph.marks.len();
    graph.marks =
        repeated(colouring.trim())?.chars().enumerate().map(read).collect::<Result<_>>()?;
    let length = graph.marks.len();
    if length != vertices {
        let beyond = if length < vertices {
            format!(", so vertex {length} is out of range")
        } else {
            String::new()
        };
        let length = count(length, "character");
        fail!(Input, "the colouring has {length} for a graph of size {vertices}{beyond}");
    }
    Ok(graph)
}

/// The sparse6 text without its colon, if that is what this is.
pub(super) fn as_sparse6(text: &str) -> Option<&str> {
    text.strip_prefix(">>sparse6<<").unwrap_or(text).strip_prefix(':')
}

/// The graph6 text, if that is what this is. Lines of nauty's files have no prefix; such a line
/// is a grid only if it reads as one and not as graph6.
fn as_graph6(text: &str) -> Option<&str> {
    let prefixed = ["g6:", "G6:", ">>graph6<<"].iter().find_map(|prefix| text.strip_prefix(prefix));
    prefixed.or_else(|| {
        let is_name = FAMILIES.iter().any(|name| text.eq_ignore_ascii_case(name));
        let alphabet = !text.is_empty() && text.bytes().all(|byte| (b'?'..=b'~').contains(&byte));
        let whole = || graph6::read(text).is_ok_and(|(.., rest)| rest.is_empty());
        let is_grid = || text.bytes().all(|byte| byte == b'|' || mark(byte).is_some());
        (alphabet && !is_name && (whole() || !is_grid())).then_some(text)
    })
}

impl FromStr for Graph {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let place = |cause: Error| cause.at(quote(text));
        let sparse = as_sparse6(text);
        let dense = as_graph6(text).filter(|_| !text.to_lowercase().starts_with("bowtie@"));
        let dense = dense.map(|code| graph6::read(code.trim_start()));
        if let Some(read) = sparse.map(graph6::read_sparse).or(dense) {
            let (vertices, edges, rest) = read?;
            if let Some((vertex, _)) = edges.iter().find(|edge| edge.0 == edge.1) {
                fail!(Input, "the sparse6 text {} has a loop at vertex {vertex}", quote(text));
            }
            let graph = unpainted(vertices, edges);
            return match rest.strip_prefix('@') {
                Some(colouring) => painted(graph, colouring).map_err(place),
                None if rest.is_empty() => Ok(graph),
                None => fail!(
                    Input,
                    "{} follows the end of the graph6 text in {}",
                    quote(rest),
                    quote(text)
                ),
            };
        }
        if text.starts_with(['&', ';']) {
            fail!(Input, "{} is digraph6 or incremental; write graph6 or sparse6", quote(text));
        }
        let (body, colouring) = text.split_once('@').map_or((text, None), |(b, c)| (b, Some(c)));
        let graph = match body.split_once(':') {
            Some((name, argument)) => {
                family(&name.trim().to_lowercase(), argument).map_err(place)?
            }
            None if FAMILIES.contains(&&*body.to_lowercase()) => {
                family(&body.to_lowercase(), "").map_err(place)?
            }
            None => grid(body, Wrap::Flat, SQUARE)?,
        };
        // Vertices may be numbered from 1. Then 0 is absent, so that the others keep their names.
        let from_one = is_edge_list(body) && graph.ends().all(|(a, _)| a > 0);
        let others = graph.marks.len().saturating_sub(1);
        match colouring.map(str::trim) {
            Some(colouring) if from_one && colouring.chars().count() == others => {
                painted(graph, &format!("#{colouring}"))
            }
            Some(colouring) => painted(graph, colouring),
            None if from_one => painted(graph, &format!("#{}", ".".repeat(others))),
            None => Ok(graph),
        }
        .map_err(place)
    }
}

fn is_edge_list(text: &str) -> bool {
    text.split_once(':').is_some_and(|(name, _)| name.trim().eq_ignore_ascii_case("edges"))
}

impl Graph {
    /// An edge list without a colouring may skip a number and not mean a vertex by it.
    pub(crate) fn doubt(&self, text: &str) -> Option<String> {
        if !is_edge_list(text) || text.contains('@') {
            return None;
        }
        let is_lone = |&vertex: &usize| self.ends().all(|(a, b)| a != vertex && b != vertex);
        let lone = (1..self.marks.len()).find(is_lone)?;
        Some(format!(
            "{} names no vertex {lone}; each number that it skips is read as a vertex with no edge",
            quote(text.trim())
        ))
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let characters = self.characters();
        let vertices = characters.len();
        if self.columns > 0 {
            // Without a dot or a hash, the rows could be mistaken for graph6.
            f.write_str(if characters.contains(&FREE) { "" } else { "grid:" })?;
            return write_rows(f, &characters, self.columns.into());
        }
        let listed = self.ends().any(|(_, b)| b + 1 == vertices);
        if vertices <= 1 {
            write!(f, "path:{vertices}")?;
        } else if listed {
            for (at, (a, b)) in self.ends().enumerate() {
                write!(f, "{}{a}-{b}", if at == 0 { "edges:" } else { "," })?;
            }
        } else {
            // An edge list cannot name a last vertex that has no edge.
            write!(f, "g6:{}", graph6::write(vertices, &self.edges))?;
        }
        // Without a colouring, an edge list that skips 0 would be read as numbered from 1.
        let skips_zero = self.edges.first().is_some_and(|edge| edge.0 > 0) && listed;
        if !skips_zero && self.marks.iter().all(|&mark| mark == OPEN) {
            return Ok(());
        }
        write!(f, "@{}", String::from_utf8_lossy(&characters))
    }
}
