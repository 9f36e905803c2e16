//! Col, Snort and Node Kayles, in which players paint the vertices of a graph.

use crate::error::{Result, fail};
use crate::rules::graph::{Graph, Rule, labelling};
use crate::rules::{
    Fit, Geometry, Layout, Medium, Player, Reductions, Rules, encode_by_hash, until_error,
};
use crate::util::budget::checkpoint;
use crate::util::words::quote;

pub(crate) struct PaintingGame {
    name: &'static str,
    summary: &'static str,
    rule: Rule,
}

pub(crate) const COL: PaintingGame = PaintingGame {
    name: "col",
    summary: "Paint a vertex that has no neighbour of your own colour",
    rule: Rule { painter: true, opponent: false },
};

pub(crate) const SNORT: PaintingGame = PaintingGame {
    name: "snort",
    summary: "Paint a vertex that has no neighbour of the other colour",
    rule: Rule { painter: false, opponent: true },
};

pub(crate) const NODE_KAYLES: PaintingGame = PaintingGame {
    name: "node-kayles",
    summary: "Paint a vertex that has no painted neighbour",
    rule: Rule { painter: true, opponent: true },
};

impl Rules for PaintingGame {
    type Position = Graph;

    fn name(&self) -> &str {
        self.name
    }

    fn summary(&self) -> &str {
        self.summary
    }

    fn example(&self) -> &str {
        "path:4@.L.."
    }

    encode_by_hash!();

    fn parse(&self, text: &str) -> Result<Graph> {
        text.parse()
    }

    fn doubt(&self, text: &str, graph: &Graph) -> Option<String> {
        graph.doubt(text)
    }

    fn size(&self, graph: &Graph) -> usize {
        graph.size()
    }

    fn moves(
        &self,
        graph: &Graph,
        player: Player,
        visit: &mut impl FnMut(Graph) -> Result<()>,
    ) -> Result<()> {
        graph.moves(self.rule, player, visit)
    }

    fn components(&self, graph: &Graph, visit: &mut impl FnMut(Graph) -> Result<()>) -> Result<()> {
        until_error(visit, |visit| graph.components(self.rule, visit))
    }

    fn oriented(&self, graph: &Graph) -> Result<Graph> {
        labelling::canonical(graph)
    }

    fn negative(&self, graph: &Graph) -> Result<Option<Graph>> {
        Ok(Some(graph.negative()))
    }

    fn regions(&self, size: usize) -> Result<Vec<Graph>> {
        labelling::connected_graphs(size)
    }

    fn max_reach(&self, _: Option<Fit>) -> usize {
        9
    }

    fn reductions(&self) -> &impl Reductions<Graph> {
        self
    }

    fn geometry(&self) -> Option<&dyn Geometry<Graph>> {
        Some(self)
    }
}

impl Reductions<Graph> for PaintingGame {
    fn quick_form(&self, graph: &Graph) -> Option<(Graph, bool)> {
        Some(labelling::refined(graph))
    }

    fn is_impartial(&self, graph: &Graph) -> bool {
        self.rule.painter && self.rule.opponent && graph.is_open_to_both()
    }

    fn has_costly_forms(&self) -> bool {
        true
    }
}

impl Geometry<Graph> for PaintingGame {
    fn medium(&self) -> Medium<'_> {
        Medium::Graph
    }

    fn layout(&self, graph: &Graph) -> Option<Layout> {
        Some(graph.layout())
    }

    fn restricted(&self, graph: &Graph, keep: &[bool]) -> Option<Graph> {
        Some(graph.restricted(self.rule, keep))
    }

    fn tinted(&self, graph: &Graph) -> Option<Vec<Graph>> {
        Some(graph.tinted())
    }

    fn search_limits(&self) -> (usize, usize) {
        (14, usize::MAX)
    }

    /// Moves towards one colouring never spoil each other, so their order does not matter.
    fn history(
        &self,
        graph: &Graph,
        board: Option<(usize, usize)>,
    ) -> Result<Option<(Player, Vec<Graph>)>> {
        let target = graph.layout().sites;
        if board.is_some() {
            fail!(Input see "board", "a graph is its own board, and takes no other");
        }
        if target.iter().any(|site| b"lr".contains(site)) {
            let text = quote(&graph.to_string());
            fail!(Input, "{text} has tints; give the painted vertices that cause them");
        }
        for first in Player::BOTH {
            let (mut game, mut player) = (vec![graph.unpainted()], first);
            loop {
                let (before, mut next) = (&game[game.len() - 1], None);
                before.moves(self.rule, player, &mut |after| {
                    if next.is_none() && after.is_on_the_way_to(graph) {
                        next = Some(after);
                    }
                    checkpoint(target.len())
                })?;
                let Some(next) = next else { break };
                game.push(next);
                player = player.opponent();
            }
            if game.last() == Some(graph) {
                return Ok(Some((first, game)));
            }
        }
        Ok(None)
    }
}
