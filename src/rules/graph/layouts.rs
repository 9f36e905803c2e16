//! Graphs as [`Layout`]s, through which a user's game borrows our notation and labelling.

use super::graph6::check_vertices;
use super::labelling;
use super::network::Network;
use super::notation::{painted, unpainted};
use super::painted::Graph;
use crate::error::{Result, fail};
use crate::rules::geometry::Layout;
use crate::rules::grid::board::FREE;

impl Layout {
    /// Reads a graph in the notation of the built-in games, such as `wheel:5` or `edges:0-1@L.`.
    pub fn parse_graph(text: &str) -> Result<Self> {
        let graph: Graph = text.parse()?;
        Ok(Self::graph(graph.characters().to_vec(), graph.ends().collect()))
    }

    /// The text of a graph. With `relabel`, it is the same for all graphs that are isomorphic.
    pub fn graph_text(&self, relabel: bool) -> Result<String> {
        let count = check_vertices(self.sites.len())?;
        let edge = |&(a, b): &(usize, usize)| match a != b && a.max(b) < count {
            true => Ok((a as u16, b as u16, FREE)),
            false => fail!(Input, "{a}-{b} does not join two of the {count} vertices"),
        };
        let edges = self.edges.iter().flatten().map(edge).collect::<Result<_>>()?;
        let mut network = Network::new(Vec::new(), edges, false);
        network.vertices = self.sites.clone();
        if relabel {
            network = labelling::canonical(&network)?;
        }
        let graph = unpainted(count, network.edges.iter().map(|edge| (edge.0, edge.1)).collect());
        Ok(painted(graph, &String::from_utf8_lossy(&network.vertices))?.to_string())
    }
}
