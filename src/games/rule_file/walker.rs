//! Rules matched a square at a time, on any board. Bitboards are quicker, but cannot follow a
//! repeat past eight squares or a rule round a join.

use smallvec::{SmallVec, smallvec};

use super::grammar::{Side, Sides};
use super::line::{Item, Line, spelt};
use super::pattern::{ANY, Pattern};
use crate::error::Result;
use crate::rules::grid::board::{Board, Wrap};
use crate::util::budget::checkpoint;

/// A square that a rule covers, whether the rule reads it, and what it then holds, or else `?`.
type Covered = (usize, bool, u8);
type Visit<'a> = &'a mut dyn FnMut(&[Covered]) -> Result<()>;

pub(super) struct Walker {
    sides: Sides,
    /// The bit of each content that some rule reads.
    bits: [u16; 128],
    padding: u8,
    /// Whether no rule has a `?`, so that none reaches over a line of padding.
    is_solid: bool,
}

/// A board, and the set of what each square may hold.
struct Matching<'a> {
    walker: &'a Walker,
    board: &'a Board,
    sets: &'a [u16],
}

impl Matching<'_> {
    fn set_of(&self, contents: &[u8]) -> u16 {
        contents.iter().fold(0, |set, &it| set | self.walker.bits[usize::from(it)])
    }

    fn each(&self, side: &Side, visit: Visit<'_>) -> Result<()> {
        checkpoint(self.sets.len() * side.len())?;
        for (at, row, column) in self.board.places() {
            side.patterns
                .iter()
                .try_for_each(|pattern| self.pattern(pattern, (row, column), visit))?;
            for line in &side.lines {
                let first = &line.before[0];
                if first.repeats
                    || first.contents == [ANY]
                    || self.sets[at] & self.set_of(&first.contents) != 0
                {
                    let rest = self.board.ray((row, column), line.step).map(|place| place.0);
                    let squares = SmallVec::<[_; 32]>::from_iter([at].into_iter().chain(rest));
                    self.line(line, &squares, (0, 0), &mut SmallVec::new(), visit)?;
                }
            }
        }
        Ok(())
    }

    fn pattern(
        &self,
        pattern: &Pattern,
        (top, side): (usize, usize),
        visit: Visit<'_>,
    ) -> Result<()> {
        let (Pattern { before, after }, board) = (pattern, self.board);
        let (rows, columns, mut covered) =
            (board.rows(), board.columns(), SmallVec::<[Covered; 16]>::new());
        if (board.wrap != Wrap::Torus && top + before.rows() > rows)
            || (board.wrap == Wrap::Flat && side + before.columns() > columns)
        {
            return Ok(());
        }
        // The squares between those of a diagonal are no part of it.
        let is_line = before.rows().min(before.columns()) == 1;
        for (own, row, column) in before.places() {
            let (at, old) =
                ((top + row) % rows * columns + (side + column) % columns, before.squares[own]);
            let is_repeated = || covered.iter().any(|it| it.0 == at && (it.1 || is_line));
            if (old != ANY && self.sets[at] & self.set_of(&[old]) == 0)
                || ((old != ANY || is_line) && is_repeated())
            {
                return Ok(());
            }
            covered.push((at, old != ANY, after.squares[own]));
        }
        visit(&covered)
    }

    /// Matches the items of a line from one on, against its squares from one on.
    fn line(
        &self,
        line: &Line,
        squares: &[usize],
        (item, mut next): (usize, usize),
        counts: &mut SmallVec<[usize; 3]>,
        visit: Visit<'_>,
    ) -> Result<()> {
        let Some(Item { contents, repeats }) = line.before.get(item) else {
            let (mut covered, mut changes) = (SmallVec::<[Covered; 16]>::new(), false);
            for (&at, (old, new)) in
                squares.iter().zip(spelt(&line.before, counts).zip(spelt(&line.after, counts)))
            {
                let new = new.contents[0];
                changes |= new != ANY
                    && self.sets[at] & self.set_of(&old.contents) & !self.set_of(&[new]) != 0;
                covered.push((at, old.contents != [ANY], new));
            }
            return if changes { checkpoint(next).and_then(|()| visit(&covered)) } else { Ok(()) };
        };
        let (set, start) = (self.set_of(contents), next);
        let fits =
            |next: usize| squares.get(next).is_some_and(|&at| set == 0 || self.sets[at] & set != 0);
        if !repeats {
            return if fits(next) {
                self.line(line, squares, (item + 1, next + 1), counts, visit)
            } else {
                Ok(())
            };
        }
        loop {
            counts.push(next - start);
            self.line(line, squares, (item + 1, next), counts, visit)?;
            counts.pop();
            if !fits(next) {
                return checkpoint(next - start);
            }
            next += 1;
        }
    }
}

fn root(parents: &mut [usize], mut at: usize) -> usize {
    while parents[at] != at {
        (parents[at], at) = (parents[parents[at]], parents[at]);
    }
    at
}

impl Walker {
    pub(super) fn new(sides: Sides, read: &[u8], padding: u8) -> Self {
        let mut bits = [0; 128];
        read.iter().zip(0..).for_each(|(&content, at)| bits[usize::from(content)] = 1 << at);
        let is_solid = sides.iter().all(|side| {
            side.patterns.iter().all(|it| !it.before.squares.contains(&ANY))
                && side.lines.iter().flat_map(|line| &line.before).all(|it| it.contents != [ANY])
        });
        Self { sides, bits, padding, is_solid }
    }

    /// Whether a rule repeats `?`, and so joins squares at any distance.
    pub(super) fn joins_at_any_distance(&self) -> bool {
        let mut items =
            self.sides.iter().flat_map(|side| &side.lines).flat_map(|line| &line.before);
        items.any(|item| item.repeats && item.contents == [ANY])
    }

    fn sets(&self, board: &Board) -> SmallVec<[u16; 64]> {
        board.squares.iter().map(|&square| self.bits[usize::from(square)]).collect()
    }

    pub(super) fn moves(
        &self,
        board: &Board,
        is_left: bool,
        visit: &mut dyn FnMut(Board) -> Result<()>,
    ) -> Result<()> {
        let matching = Matching { walker: self, board, sets: &self.sets(board) };
        matching.each(&self.sides[usize::from(!is_left)], &mut |covered| {
            let mut after = board.clone();
            covered
                .iter()
                .filter(|it| it.2 != ANY)
                .for_each(|&(at, _, new)| after.squares[at] = new);
            visit(after)
        })
    }

    /// Passes on each component with its squares. It finds them as `Matchers::split` does.
    pub(super) fn parts(
        &self,
        board: &Board,
        visit: &mut dyn FnMut(&[usize], Board) -> Result<()>,
    ) -> Result<()> {
        let (mut sets, columns) = (self.sets(board), board.columns());
        let mut parents = SmallVec::<[usize; 64]>::from_iter(0..sets.len());
        // For a square that some rule reads, the first and last rows and columns that such rules cover.
        let mut frames: SmallVec<[Option<[usize; 4]>; 32]> = smallvec![None; sets.len()];
        let widened = |frame: Option<[usize; 4]>, other: [usize; 4]| {
            let own = frame.unwrap_or(other);
            Some([
                own[0].min(other[0]),
                own[1].max(other[1]),
                own[2].min(other[2]),
                own[3].max(other[3]),
            ])
        };
        loop {
            let old = sets.clone();
            let mut note = |covered: &[Covered]| {
                let corners = [covered[0].0, covered[covered.len() - 1].0]
                    .map(|at| [at / columns, at / columns, at % columns, at % columns]);
                let (frame, mut last) =
                    (widened(Some(corners[0]), corners[1]).expect("a frame"), None);
                for &(at, _, new) in covered.iter().filter(|it| it.1) {
                    (sets[at], frames[at]) =
                        (sets[at] | self.bits[usize::from(new)], widened(frames[at], frame));
                    let [a, b] =
                        [last.replace(at).unwrap_or(at), at].map(|at| root(&mut parents, at));
                    parents[a.max(b)] = a.min(b);
                }
                Ok(())
            };
            let matching = Matching { walker: self, board, sets: &old };
            self.sides.iter().try_for_each(|side| matching.each(side, &mut note))?;
            if sets == old {
                break;
            }
        }
        let mut read = Vec::from_iter(
            (0..sets.len())
                .filter(|&at| frames[at].is_some())
                .map(|at| (root(&mut parents, at), at)),
        );
        read.sort_unstable();
        for squares in read.chunk_by(|a, b| a.0 == b.0) {
            let sites = Vec::from_iter(squares.iter().map(|it| it.1));
            let mut part = Board::filled(board.rows(), columns, self.padding).with_wrap(board.wrap);
            sites.iter().for_each(|&at| part.squares[at] = board.squares[at]);
            let frame = sites.iter().filter_map(|&at| frames[at]).fold(None, widened);
            let [top, bottom, first, last] = frame.expect("a component has a square");
            let part = match board.wrap {
                Wrap::Flat => part.cropped(top..bottom + 1, first..last + 1),
                _ if self.is_solid => part.unwrapped(self.padding),
                _ => part,
            };
            visit(&sites, part)?;
        }
        Ok(())
    }
}
