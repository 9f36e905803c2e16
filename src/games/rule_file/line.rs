//! Rules of one row that are read along a direction, where no one pattern can stand for them.

use std::fmt;

use super::pattern::{ANY, Change, Pattern, Transform, turned_step};
use crate::rules::grid::board::{Board, Step};

pub(super) const DIRECTIONS: [(Step, &str); 8] = [
    ((-1, 0), "n"),
    ((-1, 1), "ne"),
    ((0, 1), "e"),
    ((1, 1), "se"),
    ((1, 0), "s"),
    ((1, -1), "sw"),
    ((0, -1), "w"),
    ((-1, -1), "nw"),
];

/// One square of a rule, or any number of such squares.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Item {
    /// What the square may hold, in order. It is `?` alone for any square, or for no change.
    pub(super) contents: Vec<u8>,
    pub(super) repeats: bool,
}

/// A rule along a direction. Its repeats are paired in order, left side with right side, and the two
/// of a pair cover the same number of squares.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Line {
    pub(super) before: Vec<Item>,
    pub(super) after: Vec<Item>,
    pub(super) step: Step,
}

/// The squares of one side of a rule, when its repeats have these counts.
#[inline]
pub(super) fn spelt<'a>(items: &'a [Item], counts: &'a [usize]) -> impl Iterator<Item = &'a Item> {
    let mut counts = counts.iter();
    items.iter().flat_map(move |item| {
        std::iter::repeat_n(
            item,
            if item.repeats { *counts.next().expect("a count for each repeat") } else { 1 },
        )
    })
}

/// Every way to choose one content from each class. `None` if there are more than `most`.
pub(super) fn choices(classes: &[&[u8]], most: usize) -> Option<Vec<Vec<u8>>> {
    classes.iter().try_fold(vec![Vec::new()], |starts, class| {
        let longer = starts
            .iter()
            .flat_map(|start| class.iter().map(move |&it| [&start[..], &[it]].concat()));
        (starts.len() * class.len() <= most).then(|| longer.collect())
    })
}

impl Line {
    /// A line is always kept pointing forwards, so that each rule has one spelling.
    pub(super) fn new(mut before: Vec<Item>, mut after: Vec<Item>, mut step: Step) -> Self {
        if step < (0, 0) {
            before.reverse();
            after.reverse();
            step = (-step.0, -step.1);
        }
        Self { before, after, step }
    }

    pub(super) fn turned(&self, transform: Transform) -> Self {
        let exchanged = |items: &[Item]| {
            let mut items = items.to_vec();
            for Item { contents, .. } in &mut items {
                contents.iter_mut().for_each(|content| *content = transform.exchange(*content));
                contents.sort_unstable();
            }
            items
        };
        Self::new(
            exchanged(&self.before),
            exchanged(&self.after),
            turned_step(self.step, transform.image),
        )
    }

    pub(super) fn repeats(&self) -> usize {
        self.before.iter().filter(|item| item.repeats).count()
    }

    /// Every list of counts for the repeats that gives from 1 to `longest` squares.
    pub(super) fn counts(&self, longest: usize) -> Vec<Vec<usize>> {
        let singles = self.before.len() - self.repeats();
        let length = |counts: &[usize]| singles + counts.iter().sum::<usize>();
        let mut lists = vec![Vec::new()];
        for _ in 0..self.repeats() {
            let longer = lists.iter().flat_map(|start: &Vec<_>| {
                (0..=longest).map(move |count| [&start[..], &[count]].concat())
            });
            lists = longer.filter(|counts| length(counts) <= longest).collect();
        }
        lists.retain(|counts| (1..=longest).contains(&length(counts)));
        lists
    }

    /// The plain patterns for these counts, without those that change nothing. `None` if there
    /// are more than `most`.
    pub(super) fn patterns(&self, counts: &[usize], most: usize) -> Option<Vec<Pattern>> {
        let classes = Vec::from_iter(spelt(&self.before, counts).map(|item| &item.contents[..]));
        let (down, across) = self.step;
        let side = |step: isize| (classes.len() - 1) * step.unsigned_abs() + 1;
        let (rows, columns) = (side(down), side(across));
        let pattern = |olds: Vec<u8>| {
            let (mut before, mut after) =
                (Board::filled(rows, columns, ANY), Board::filled(rows, columns, ANY));
            for (at, (old, new)) in olds.into_iter().zip(spelt(&self.after, counts)).enumerate() {
                let column = if across < 0 { columns - 1 - at } else { at * across as usize };
                let place = at * down as usize * columns + column;
                before.squares[place] = old;
                after.squares[place] = if new.contents == [ANY] { old } else { new.contents[0] };
            }
            (before != after).then_some(Pattern { before, after })
        };
        Some(choices(&classes, most)?.into_iter().filter_map(pattern).collect())
    }

    /// What the rule changes with no repeated square, and with one in each repeat in turn, for each
    /// choice from its classes. `None` unless its repeats leave their squares as they are.
    pub(super) fn changes(&self) -> Option<Vec<Vec<Vec<Change>>>> {
        let pairs = || self.before.iter().zip(&self.after);
        let is_inert = |(old, new): (&Item, &Item)| {
            old.repeats == new.repeats && (!old.repeats || new.contents == [ANY] || old == new)
        };
        let classes =
            Vec::from_iter(self.before.iter().filter(|it| !it.repeats).map(|it| &it.contents[..]));
        let listed = |olds: &[u8], longer: usize| {
            let (mut olds, mut at, mut repeat, mut changes) = (olds.iter(), 0, 0, Vec::new());
            for (item, new) in pairs() {
                if item.repeats {
                    repeat += 1;
                    at += isize::from(repeat == longer);
                    continue;
                }
                let (old, new) = (*olds.next().expect("one for each class"), new.contents[0]);
                changes.extend((new != ANY && new != old).then_some((
                    at * self.step.0,
                    at * self.step.1,
                    old,
                    new,
                )));
                at += 1;
            }
            changes
        };
        let choices = choices(&classes, 4096).filter(|_| pairs().all(is_inert))?.into_iter();
        let lists = choices
            .map(|olds| Vec::from_iter((0..=self.repeats()).map(|longer| listed(&olds, longer))));
        Some(lists.filter(|lists| !lists[0].is_empty()).collect())
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |item: &Item| {
            let contents = String::from_utf8_lossy(&item.contents);
            let square =
                if contents.len() == 1 { contents.into() } else { format!("[{contents}]") };
            if item.repeats { format!("({square})*") } else { square }
        };
        let [before, after] =
            [&self.before, &self.after].map(|items| String::from_iter(items.iter().map(text)));
        let direction = DIRECTIONS.iter().find(|it| it.0 == self.step).map_or("", |it| it.1);
        write!(f, "{before} -> {after} @ {direction}")
    }
}
