//! Rooted pieces: where they can hang, and what they are worth there.
//!
//! A piece has its root at (0, 0), and hangs from a square above that, which touches no other of
//! its squares.

use std::sync::Arc;

use super::plane::{Motion, Patch, ROOT, Square, detach, neighbours, patch_of, text_of};
use crate::engine::{DynBackend, Method, Position, Ruleset};
use crate::error::{Result, fail};
use crate::rules::{Medium, Player};
use crate::util::random::Random;
use crate::value::{Arena, Id, Values};

/// A square of a patch, and which of its [`neighbours`] a piece's root takes.
pub(super) type Port = (Square, usize);

/// Whether a piece there is transposed.
pub(super) fn is_sideways((_, side): Port) -> bool {
    side % 3 != 0
}

/// Where a piece lies when it hangs from a port.
pub(super) fn placed((from, side): Port, piece: &Patch) -> Patch {
    Motion([2, 5, 4, 0][side], neighbours(from)[side]).carry(piece).collect()
}

/// Takes from a piece all that hangs from a port, as a piece, if only that edge holds it.
pub(super) fn prune(piece: &mut Patch, (from, side): Port) -> Option<Patch> {
    let (mut rest, root) = (piece.clone(), neighbours(from)[side]);
    let held = rest.remove(&from)?;
    let branch = detach(&mut rest, root);
    let holds = neighbours(from).iter().filter(|it| branch.contains_key(it)).count();
    (holds == 1 && !branch.contains_key(&ROOT)).then(|| {
        rest.insert(from, held);
        *piece = rest;
        Motion::taking([2, 6, 4, 0][side], root, ROOT).carry(&branch).collect()
    })
}

/// A grid game, with an evaluator.
pub(super) struct PieceEvaluator {
    pub(super) rules: Ruleset,
    pub(super) values: Values,
    pub(super) backend: Arc<dyn DynBackend>,
    pub(super) contents: Vec<u8>,
    steps: Vec<Square>,
    padding: u8,
    /// If each move takes two neighbours: whether Left may, in a column and in a row. Right's
    /// moves are then hers transposed, and a region is a graph.
    pub(super) lefts: Option<[bool; 2]>,
}

/// Seen on one empty board, which is enough to steer by.
fn lefts(rules: &Ruleset) -> Option<[bool; 2]> {
    let board = rules.parse("4x4").ok()?;
    let (before, mut counts) = (board.layout()?, [[0; 2]; 2]);
    for player in Player::BOTH {
        for (_, after) in board.moves(player).ok()? {
            let [a, b] = before.changed(&after.layout()?)[..] else { return None };
            counts[player as usize][[4, 1].iter().position(|&apart| a + apart == b)?] += 1;
        }
    }
    let [left, [a, b]] = counts;
    (left == [b, a] && left.iter().all(|count| count % 12 == 0)).then(|| left.map(|it| it > 0))
}

impl PieceEvaluator {
    pub(super) fn new(
        rules: &Ruleset,
        values: &Values,
        backend: &Arc<dyn DynBackend>,
    ) -> Result<Self> {
        let Medium::Grid { contents, steps, padding } = rules.medium() else {
            fail!(Input see "method", "composition is for games on a grid, and {} is none", rules.name());
        };
        Ok(Self {
            lefts: lefts(rules).filter(|_| contents.len() == 1),
            contents: contents.into(),
            steps: steps.iter().map(|&(down, across)| (down as i32, across as i32)).collect(),
            padding,
            rules: rules.clone(),
            values: values.clone(),
            backend: backend.clone(),
        })
    }

    pub(super) fn arena(&self) -> &Arena {
        self.values.arena()
    }

    pub(super) fn patch(&self, region: &Position) -> Patch {
        region.layout().and_then(|layout| patch_of(layout, &self.contents)).unwrap_or_default()
    }

    /// `None` if it is empty, or the rules refuse it.
    pub(super) fn position(&self, patch: &Patch) -> Option<Position> {
        self.rules.parse(&text_of(patch, self.padding)).ok()
    }

    /// Every option is valued, which is quickest where one piece shares its parts with the next.
    pub(super) fn value(&self, patch: &Patch) -> Result<Id> {
        let parts = self.position(patch).map(|it| it.components()).transpose()?;
        let add =
            |sum, part| self.arena().add(sum, self.backend.compute_by(&part, Method::ComputeOnce)?);
        self.arena().budget.watch(|| parts.into_iter().flatten().try_fold(Id::ZERO, add))
    }

    /// Whether a square lies clear of a patch, but for touching `allowed`.
    fn is_clear(&self, patch: &Patch, (row, column): Square, allowed: Option<Square>) -> bool {
        let near = self.steps.iter().map(|step| (row + step.0, column + step.1));
        let mut near = near.filter(|&it| Some(it) != allowed).chain([(row, column)]);
        near.all(|square| !patch.contains_key(&square))
    }

    pub(super) fn ports(&self, patch: &Patch) -> Vec<Port> {
        let all = patch.keys().flat_map(|&square| (0..4).map(move |side| (square, side)));
        all.filter(|&(from, side)| self.is_clear(patch, neighbours(from)[side], Some(from)))
            .collect()
    }

    /// The ports of a patch, and most often only those at its loose ends.
    pub(super) fn likely_ports(&self, patch: &Patch, random: &mut Random) -> Vec<Port> {
        let is_end =
            |port: &Port| neighbours(port.0).iter().filter(|it| patch.contains_key(it)).count() < 2;
        let mut open = self.ports(patch);
        if random.below(4) > 0 && open.iter().any(is_end) {
            open.retain(is_end);
        }
        open
    }

    /// Whether a placed piece lies clear of a patch, but for its root's touching a port.
    pub(super) fn are_apart(&self, patch: &Patch, placed: &Patch, port: Option<Port>) -> bool {
        let allowed = |square| port.filter(|it| neighbours(it.0)[it.1] == square).map(|it| it.0);
        placed.keys().all(|&square| self.is_clear(patch, square, allowed(square)))
    }

    /// A patch with a piece hung on it, if the piece touches it nowhere else.
    pub(super) fn hang(&self, patch: &Patch, port: Port, piece: &Patch) -> Option<Patch> {
        let mut hung = placed(port, piece);
        self.are_apart(patch, &hung, Some(port)).then(|| {
            hung.extend(patch);
            hung
        })
    }

    /// Whether the two squares above the root touch nothing else.
    pub(super) fn is_piece(&self, patch: &Patch) -> bool {
        self.is_clear(patch, (-1, 0), Some(ROOT)) && self.is_clear(patch, (-2, 0), None)
    }

    /// Every piece that is an image of a region.
    pub(super) fn rootings(&self, region: &Patch) -> Vec<Patch> {
        let motions =
            region.keys().flat_map(|&root| (0..8).map(move |it| Motion::taking(it, root, ROOT)));
        let pieces = motions.map(|motion| motion.carry(region).collect());
        pieces.filter(|piece| self.is_piece(piece)).collect()
    }

    /// A piece's value alone, without its root, and with stalks of one and two squares.
    pub(super) fn probes(&self, piece: &Patch) -> Result<[Id; 4]> {
        let (mut patch, mut found) = (piece.clone(), [self.value(piece)?; 4]);
        for (at, row) in [(2, -1), (3, -2)] {
            patch.insert((row, 0), self.contents[at % self.contents.len()]);
            found[at] = self.value(&patch)?;
        }
        patch.retain(|square, _| *square != ROOT && piece.contains_key(square));
        self.value(&patch).map(|cut| found[1] = cut).map(|()| found)
    }
}
