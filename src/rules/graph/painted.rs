//! What the games of painting a graph's vertices share.
//!
//! A painted vertex matters only through the neighbours that it closes, so a position reduces to
//! open vertices with tints. Relabelling keeps a value, and exchanging the colours negates it.

use smallvec::{SmallVec, smallvec};

use crate::error::Result;
use crate::rules::geometry::Layout;
use crate::rules::player::Player;

/// A mark's low bits say who may paint the vertex; the next two, who has.
pub(super) const OPEN: u8 = 3;
const PAINTED: u32 = 2;

/// The character of each mark.
pub(super) const MARKS: [(u8, u8); 6] =
    [(OPEN, b'.'), (1, b'l'), (2, b'r'), (1 << PAINTED, b'L'), (2 << PAINTED, b'R'), (0, b'#')];

pub(super) type Marks = SmallVec<[u8; 24]>;
pub(super) type Edges = SmallVec<[(u16, u16); 28]>;

/// Whom a painted vertex shuts out of its neighbours.
#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub(crate) painter: bool,
    pub(crate) opponent: bool,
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
pub(crate) struct Graph {
    pub(super) marks: Marks,
    /// Sorted, each with its smaller end first.
    pub(super) edges: Edges,
    /// The width if the graph was given as a grid, and otherwise 0.
    pub(super) columns: u16,
}

impl Graph {
    pub(super) fn new(marks: Marks, mut edges: Edges) -> Self {
        edges.iter_mut().for_each(|edge| *edge = (edge.0.min(edge.1), edge.0.max(edge.1)));
        edges.sort_unstable_by_key(|&(a, b)| u32::from(a) << 16 | u32::from(b));
        Self { marks, edges, columns: 0 }
    }

    pub(super) fn ends(&self) -> impl Iterator<Item = (usize, usize)> {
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

    /// Whether no vertex is tinted.
    pub(crate) fn is_open_to_both(&self) -> bool {
        self.marks.iter().all(|&mark| mark != 1 && mark != 2)
    }

    pub(crate) fn size(&self) -> usize {
        self.marks.iter().filter(|&mark| mark & OPEN != 0).count()
    }

    pub(crate) fn moves(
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
    pub(crate) fn components(&self, rule: Rule, visit: &mut dyn FnMut(Self)) {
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

    /// Every tinting of the graph, in which each vertex is open to Left, to Right or to both.
    pub(crate) fn tinted(&self) -> Vec<Self> {
        let count = self.marks.len() as u32;
        let marks = |code: u32| (0..count).map(|at| (code / 3u32.pow(at) % 3) as u8 + 1).collect();
        (0..3u32.pow(count)).map(|code| Self { marks: marks(code), ..self.clone() }).collect()
    }

    pub(crate) fn unpainted(&self) -> Self {
        let marks = self.marks.iter().map(|&mark| if mark > OPEN { OPEN } else { mark });
        Self { marks: marks.collect(), ..self.clone() }
    }

    /// Whether all its paint is in `target` too.
    pub(crate) fn is_on_the_way_to(&self, target: &Self) -> bool {
        self.marks.iter().zip(&target.marks).all(|(&own, &mark)| own <= OPEN || own == mark)
    }

    pub(crate) fn negative(&self) -> Self {
        Self { marks: self.marks.iter().copied().map(swap_colours).collect(), ..self.clone() }
    }

    pub(super) fn characters(&self) -> Vec<u8> {
        let character =
            |mark: &u8| MARKS.iter().find(|known| known.0 == *mark).map(|known| known.1);
        self.marks.iter().filter_map(character).collect()
    }

    pub(crate) fn layout(&self) -> Layout {
        let columns = (self.columns > 0).then_some(self.columns.into());
        Layout { columns, ..Layout::graph(self.characters(), self.ends().collect()) }
    }

    /// Tints are settled first, so that paint beyond the boundary keeps its effect.
    pub(crate) fn restricted(&self, rule: Rule, keep: &[bool]) -> Self {
        let marks =
            self.tints(rule).into_iter().zip(keep).map(|(tint, &keep)| tint * u8::from(keep));
        Self { marks: marks.collect(), ..self.clone() }
    }
}
