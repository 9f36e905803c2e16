//! The graph6 format of nauty: a vertex count, then the upper triangle of the adjacency matrix by
//! columns, all in groups of six bits that are each written as a character from `?` up.

use super::painted::Edges;
use crate::error::{Result, fail};
use crate::util::words::{count, quote};

const BIAS: u8 = b'?';

pub(super) const MAX_VERTICES: usize = 512;

pub(super) fn check_vertices(vertices: usize) -> Result<usize> {
    if vertices > MAX_VERTICES {
        fail!(Limit, "{vertices} vertices pass the limit of {MAX_VERTICES}");
    }
    Ok(vertices)
}

fn pairs(vertices: usize) -> impl Iterator<Item = (u16, u16)> {
    (1..vertices as u16).flat_map(|b| (0..b).map(move |a| (a, b)))
}

/// The six bits of one character.
fn group(text: &str, at: usize) -> Result<usize> {
    match text.as_bytes().get(at) {
        Some(byte @ BIAS..=b'~') => Ok(usize::from(byte - BIAS)),
        Some(_) => fail!(Input, "character {} of {} is not graph6", at + 1, quote(text)),
        None => fail!(
            Input,
            "the graph6 text {} ends early, after {}",
            quote(text),
            count(at, "character")
        ),
    }
}

/// The vertex count, and how many characters it takes.
fn vertices(text: &str) -> Result<(usize, usize)> {
    let (vertices, length) = match group(text, 0)? {
        63 => (group(text, 1)? << 12 | group(text, 2)? << 6 | group(text, 3)?, 4),
        vertices => (vertices, 1),
    };
    Ok((check_vertices(vertices)?, length))
}

/// Reads sparse6 without its colon. Its bits are pairs: one bit that moves on to the next vertex,
/// and then either a neighbour of the current vertex or a later vertex to jump to. Nothing marks
/// its end, so it can have no colouring.
pub(super) fn read_sparse(text: &str) -> Result<(usize, Edges, &str)> {
    let (vertices, start) = vertices(text)?;
    let groups = (start..text.len()).map(|at| group(text, at)).collect::<Result<Vec<_>>>()?;
    let bits = groups.iter().flat_map(|group| (0..6).rev().map(move |bit| group >> bit & 1));
    let width = vertices.next_power_of_two().ilog2() as usize;
    let (mut current, mut edges) = (0, Edges::new());
    for pair in Vec::from_iter(bits).chunks_exact(1 + width) {
        let other = pair[1..].iter().fold(0, |number, bit| number << 1 | bit);
        current += pair[0];
        if other > current {
            current = other;
        } else if current < vertices {
            edges.push((other as u16, current as u16));
        }
    }
    Ok((vertices, edges, ""))
}

/// The vertex count, the edges, and the text after the graph. `@` is a character of the format,
/// so only the count tells where a colouring starts.
pub(super) fn read(text: &str) -> Result<(usize, Edges, &str)> {
    let ((vertices, start), group) = (vertices(text)?, |at| group(text, at));
    let mut edges = Edges::new();
    for (bit, pair) in pairs(vertices).enumerate() {
        if group(start + bit / 6)? << (bit % 6) & 32 != 0 {
            edges.push(pair);
        }
    }
    let bits = vertices * vertices.saturating_sub(1) / 2;
    let end = start + bits.div_ceil(6);
    if !bits.is_multiple_of(6) && group(end - 1)? << (bits % 6) & 63 != 0 {
        fail!(
            Input,
            "character {end} of the graph6 text {} has bits past the last edge",
            quote(text)
        );
    }
    Ok((vertices, edges, &text[end..]))
}

/// Reads digraph6 without its ampersand, which is the whole adjacency matrix, row by row.
pub(super) fn read_directed(text: &str) -> Result<(usize, Edges, &str)> {
    let ((vertices, start), mut arcs) = (vertices(text)?, Edges::new());
    for bit in 0..vertices * vertices {
        if group(text, start + bit / 6)? << (bit % 6) & 32 != 0 {
            arcs.push(((bit / vertices) as u16, (bit % vertices) as u16));
        }
    }
    Ok((vertices, arcs, &text[start + (vertices * vertices).div_ceil(6)..]))
}

/// `edges` must be sorted.
pub(super) fn write(vertices: usize, edges: &[(u16, u16)]) -> String {
    let mut groups = match vertices {
        ..63 => vec![vertices],
        _ => vec![63, vertices >> 12, vertices >> 6 & 63, vertices & 63],
    };
    let bits: Vec<bool> = pairs(vertices).map(|pair| edges.binary_search(&pair).is_ok()).collect();
    groups.extend(bits.chunks(6).map(|six| {
        six.iter().enumerate().map(|(at, &bit)| usize::from(bit) << (5 - at)).sum::<usize>()
    }));
    groups.into_iter().map(|group| char::from(group as u8 + BIAS)).collect()
}
