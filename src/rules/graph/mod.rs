//! What the games of painting a graph's vertices share.
//!
//! A painted vertex matters only through the neighbours that it closes, so a position reduces to
//! open vertices with tints. Relabelling keeps a value, and exchanging the colours negates it.

mod graph6;
pub(super) mod labelling;
mod notation;

use smallvec::{SmallVec, smallvec};

use super::Layout;
use super::Player;
use crate::base::error::Result;

/// A mark's low bits say who may paint the vertex; the next two, who has.
const OPEN: u8 = 3;
const PAINTED: u32 = 2;

/// The character of each mark.
const MARKS: [(u8, u8); 6] =
    [(OPEN, b'.'), (1, b'l'), (2, b'r'), (1 << PAINTED, b'L'), (2 << PAINTED, b'R'), (0, b'#')];

type Marks = SmallVec<[u8; 24]>;
type Edges = SmallVec<[(u16, u16); 28]>;

/// Whom a painted vertex shuts out of its neighbours.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub(super) painter: bool,
    pub(super) opponent: bool,
}

fn swap_colours(mark: u8) -> u8 {
    (mark & 0b0101) << 1 | (mark & 0b1010) >> 1
}

impl Rule {
    /// The players whom any of these painters would shut out.
    #[inline]
    fn shuts_out(self, painters: u8) -> u8 {
        (painters * u8::from(self.painter)) | (swap_colours(painters) * u8::from(self.opponent))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Graph {
    marks: Marks,
    /// Sorted, each with its smaller end first.
    edges: Edges,
    /// The width if the graph was given as a grid, and otherwise 0.
    columns: u16,
}

impl Graph {
    fn new(marks: Marks, mut edges: Edges) -> Self {
        edges.iter_mut().for_each(|edge| *edge = (edge.0.min(edge.1), edge.0.max(edge.1)));
        edges.sort_unstable_by_key(|&(a, b)| u32::from(a) << 16 | u32::from(b));
        Self { marks, edges, columns: 0 }
    }

    fn ends(&self) -> impl Iterator<Item = (usize, usize)> {
        self.edges.iter().map(|&(a, b)| (a.into(), b.into()))
    }

    /// Who may still paint each vertex.
    fn tints(&self, rule: Rule) -> Marks {
        let marks = self.marks.as_slice();
        let mut all: Marks = marks.iter().map(|mark| mark & OPEN).collect();
        let tints = all.as_mut_slice();
        for (a, b) in self.ends().filter(|&(a, b)| marks[a] | marks[b] > OPEN) {
            tints[a] &= !rule.shuts_out(marks[b] >> PAINTED);
            tints[b] &= !rule.shuts_out(marks[a] >> PAINTED);
        }
        all
    }

    pub(super) fn size(&self) -> usize {
        self.marks.iter().filter(|&mark| mark & OPEN != 0).count()
    }

    pub(super) fn moves(
        &self,
        rule: Rule,
        player: Player,
        visit: &mut dyn FnMut(Self) -> Result<()>,
    ) -> Result<()> {
        let colour = if player == Player::Left { 1 } else { 2 };
        for (vertex, _) in self.tints(rule).iter().enumerate().filter(|(_, t)| *t & colour != 0) {
            let mut marks = Marks::from_slice(&self.marks);
            marks[vertex] = colour << PAINTED;
            visit(Self { marks, edges: Edges::from_slice(&self.edges), columns: self.columns })?;
        }
        Ok(())
    }

    /// An edge joins two open vertices only if painting one could close the other.
    pub(super) fn components(&self, rule: Rule, visit: &mut dyn FnMut(Self)) {
        let tints = self.tints(rule);
        let tints = tints.as_slice();
        let mut links = Edges::new();
        // Union-find, with each set named by its least vertex.
        let mut sets: SmallVec<[u16; 32]> = (0..tints.len() as u16).collect();
        let sets = sets.as_mut_slice();
        for (a, b) in self.ends().filter(|&(a, b)| rule.shuts_out(tints[a]) & tints[b] != 0) {
            links.push((a as u16, b as u16));
            let [a, b] = [a, b].map(|mut vertex| {
                while usize::from(sets[vertex]) != vertex {
                    sets[vertex] = sets[usize::from(sets[vertex])];
                    vertex = sets[vertex].into();
                }
                vertex
            });
            sets[a.max(b)] = a.min(b) as u16;
        }
        (0..sets.len()).for_each(|vertex| sets[vertex] = sets[usize::from(sets[vertex])]);
        let mut renamed: SmallVec<[u16; 32]> = smallvec![0; sets.len()];
        let renamed = renamed.as_mut_slice();
        for root in (0..sets.len()).filter(|&v| usize::from(sets[v]) == v && tints[v] != 0) {
            let mut part = Self { marks: Marks::new(), edges: Edges::new(), columns: 0 };
            for vertex in (root..sets.len()).filter(|&vertex| usize::from(sets[vertex]) == root) {
                renamed[vertex] = part.marks.len() as u16;
                part.marks.push(tints[vertex]);
            }
            let inside = links.iter().filter(|link| usize::from(sets[usize::from(link.0)]) == root);
            part.edges
                .extend(inside.map(|&(a, b)| (renamed[usize::from(a)], renamed[usize::from(b)])));
            visit(part);
        }
    }

    pub(super) fn negative(&self) -> Self {
        Self { marks: self.marks.iter().copied().map(swap_colours).collect(), ..self.clone() }
    }

    fn characters(&self) -> Vec<u8> {
        let character =
            |mark: &u8| MARKS.iter().find(|known| known.0 == *mark).map(|known| known.1);
        self.marks.iter().filter_map(character).collect()
    }

    pub(super) fn layout(&self) -> Layout {
        let columns = (self.columns > 0).then_some(self.columns.into());
        Layout { sites: self.characters(), columns, edges: Some(self.ends().collect()) }
    }

    /// Tints are settled first, so that paint beyond the boundary keeps its effect.
    pub(super) fn restricted(&self, rule: Rule, keep: &[bool]) -> Self {
        let marks =
            self.tints(rule).into_iter().zip(keep).map(|(tint, &keep)| tint * u8::from(keep));
        Self { marks: marks.collect(), ..self.clone() }
    }
}

/// Implements [`Ruleset`](super::Ruleset) for a newtype over [`Graph`], given its [`Rule`].
macro_rules! graph_ruleset {
    ($game:ident, $name:literal, $rule:expr) => {
        const _: () = {
            use $crate::base::error::{Error, Result};
            use $crate::rules::graph::labelling;
            use $crate::rules::tuning::{Medium, check_reach};
            use $crate::rules::{Layout, Player, Ruleset};

            impl Ruleset for $game {
                const NAME: &'static str = $name;
                const MAX_REACH: usize = 9;
                const COSTLY_FORM: bool = true;
                const MEDIUM: Medium = Medium::Graph;
                const SEARCHED: (usize, usize) = (14, usize::MAX);

                fn moves(
                    &self,
                    player: Player,
                    visit: &mut impl FnMut(Self) -> Result<()>,
                ) -> Result<()> {
                    self.0.moves($rule, player, &mut |after| visit(Self(after)))
                }

                fn size(&self) -> usize {
                    self.0.size()
                }

                fn components(&self, visit: &mut impl FnMut(Self)) {
                    self.0.components($rule, &mut |part| visit(Self(part)));
                }

                fn oriented(&self) -> Self {
                    Self(labelling::canonical(&self.0))
                }

                fn negative(&self) -> Option<Self> {
                    Some(Self(self.0.negative()))
                }

                fn regions(size: usize) -> Result<Vec<Self>> {
                    check_reach::<Self>(size)?;
                    Ok(labelling::connected_graphs(size).into_iter().map(Self).collect())
                }

                fn memo_form(&self) -> (Self, bool) {
                    let (graph, negated) = labelling::refined(&self.0);
                    (Self(graph), negated)
                }

                fn doubt(&self, text: &str) -> Option<String> {
                    self.0.doubt(text)
                }

                fn layout(&self) -> Option<Layout> {
                    Some(self.0.layout())
                }

                fn restricted(&self, keep: &[bool]) -> Option<Self> {
                    Some(Self(self.0.restricted($rule, keep)))
                }
            }

            impl std::str::FromStr for $game {
                type Err = Error;

                fn from_str(text: &str) -> Result<Self> {
                    text.parse().map(Self)
                }
            }

            impl std::fmt::Display for $game {
                fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    self.0.fmt(f)
                }
            }
        };
    };
}

pub(super) use graph_ruleset;
