//! The theorems that give a picture of Hackenbush its value without play: fusion and the colon principle.

use crate::error::Result;
use crate::rules::graph::Network;
use crate::rules::grid::board::FREE;
use crate::rules::{Colour, Shortcut, Stalks};

/// A depth-first tree of a picture, from the ground.
struct Tree {
    /// The vertices in the order in which they were found, so that a branch is a run of them.
    order: Vec<usize>,
    /// For each vertex but the ground, the index of the edge to its parent.
    edge: Vec<usize>,
    /// The vertices of each branch, and the edges that leave it beside the one to its parent.
    sizes: Vec<usize>,
    leaving: Vec<isize>,
}

fn other_end(network: &Network, edge: usize, vertex: usize) -> usize {
    usize::from(network.edges[edge].0 + network.edges[edge].1) - vertex
}

impl Tree {
    fn new(network: &Network) -> Self {
        let count = network.vertices.len();
        let mut near = vec![Vec::new(); count];
        for (at, &(a, b, _)) in network.edges.iter().enumerate().filter(|it| it.1.0 != it.1.1) {
            [a, b].into_iter().for_each(|end| near[usize::from(end)].push(at));
        }
        let mut tree = Self {
            order: Vec::new(),
            edge: vec![usize::MAX; count],
            sizes: vec![0; count],
            leaving: vec![0; count],
        };
        let mut open = vec![(0, usize::MAX)];
        while let Some((vertex, edge)) = open.pop() {
            if tree.sizes[vertex] > 0 {
                continue;
            }
            (tree.sizes[vertex], tree.edge[vertex]) = (1, edge);
            tree.order.push(vertex);
            for &next in near[vertex].iter().filter(|&&next| next != edge) {
                // An edge to a vertex that has been found goes to an ancestor, and closes a cycle.
                match other_end(network, next, vertex) {
                    ancestor if tree.sizes[ancestor] > 0 => {
                        tree.leaving[vertex] += 1;
                        tree.leaving[ancestor] -= 1;
                    }
                    other => open.push((other, next)),
                }
            }
        }
        for &vertex in tree.order[1..].iter().rev() {
            let parent = other_end(network, tree.edge[vertex], vertex);
            tree.sizes[parent] += tree.sizes[vertex];
            tree.leaving[parent] += tree.leaving[vertex];
        }
        tree
    }
}

/// The nimber of a green picture. Fusing each cycle to a point turns its edges into loops, and a
/// bridge adds one to what stands on it.
pub(super) fn green_nimber(network: &Network) -> Option<u32> {
    let tree = network.edges.iter().all(|edge| edge.2 == FREE).then(|| Tree::new(network))?;
    let (mut nimbers, mut is_in_tree) =
        (vec![0; network.vertices.len()], vec![false; network.edges.len()]);
    tree.order[1..].iter().for_each(|&vertex| is_in_tree[tree.edge[vertex]] = true);
    for (edge, _) in network.edges.iter().zip(is_in_tree).filter(|it| !it.1) {
        nimbers[usize::from(edge.0)] ^= 1;
    }
    for &vertex in tree.order[1..].iter().rev() {
        let own = if tree.leaving[vertex] == 0 { nimbers[vertex] + 1 } else { nimbers[vertex] ^ 1 };
        nimbers[other_end(network, tree.edge[vertex], vertex)] ^= own;
    }
    Some(nimbers[0])
}

/// Whether a picture is a tree or all green, so that no move in it need be played.
pub(super) fn is_settled(network: &Network) -> bool {
    network.edges.len() + 1 == network.vertices.len()
        || network.edges.iter().all(|edge| edge.2 == FREE)
}

/// What stands on a bridge matters only by its value. So a picture on one edge is an ordinal sum,
/// and a branch elsewhere can give way to a stalk of the same value.
pub(super) fn colon_principle(
    network: &Network,
    stalks: Stalks<'_, Network>,
) -> Result<Option<Shortcut<Network>>> {
    let tree = Tree::new(network);
    for (at, &vertex) in tree.order.iter().enumerate().skip(1).filter(|it| tree.leaving[*it.1] == 0)
    {
        let mut places = vec![None; network.vertices.len()];
        tree.order[at..at + tree.sizes[vertex]]
            .iter()
            .zip(0u16..)
            .for_each(|(&own, place)| places[own] = Some(place));
        let above = |&(a, b, mark): &(u16, u16, u8)| {
            Some((places[usize::from(a)]?, places[usize::from(b)]?, mark))
        };
        let top = Network::new(
            vec![network.vertices[0]],
            network.edges.iter().filter_map(above).collect(),
            false,
        );
        if top.edges.len() + 1 == network.edges.len() {
            return Ok(Some(Shortcut::Above(colour(network.edges[tree.edge[vertex]].2), top)));
        }
        let is_stalk = top.edges.iter().zip(0..).all(|(edge, at)| (edge.0, edge.1) == (at, at + 1));
        let Some(stalk) = (!is_stalk).then(|| stalks(&top)).transpose()?.flatten() else {
            continue;
        };
        let mut edges =
            Vec::from_iter(network.edges.iter().copied().filter(|edge| above(edge).is_none()));
        let mut ends =
            [vertex as u16].into_iter().chain(network.vertices.len() as u16..).peekable();
        for colour in stalk {
            edges.extend(
                ends.next().zip(ends.peek()).map(|(a, &b)| (a, b, b"LR."[colour as usize])),
            );
        }
        return Ok(Some(Shortcut::Equal(Network::new(vec![network.vertices[0]], edges, false))));
    }
    Ok(None)
}

fn colour(mark: u8) -> Colour {
    match mark {
        b'L' => Colour::Left,
        b'R' => Colour::Right,
        _ => Colour::Either,
    }
}
