//! Expressions as trees, and their values.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::arena::Arena;
use super::hints::with_hint;
use super::leaf::Leaf;
use super::operators::unknown_word;
use super::records::Id;
use super::scan::Scanner;
use crate::error::{Result, fail};
use crate::util::with_stack;
use crate::util::words::quote;

/// The index of a node in its [`Expression`].
pub(crate) type Node = usize;

pub(crate) enum Term {
    /// A number with ups and a star.
    Leaf(Leaf),
    /// `^<n>`, or with the flag set `^[n]`.
    UpPower(u32, bool),
    Variable(String),
    /// A ruleset's name, and the text of one of its positions.
    Position(String, String),
    Negative(Node),
    Sum(Vec<Node>),
    Multiple(i64, Node),
    /// Left's options and Right's.
    Options([Vec<Node>; 2]),
    /// Left's options, whose negatives are Right's.
    PlusMinus(Vec<Node>),
    Operator(String, Vec<Node>),
}

/// A comparison, as the orderings for which it holds. `None` is for games that are confused.
pub(crate) type Relation = &'static [Option<Ordering>];

/// Each comparison by its sign, longest first.
pub(super) const RELATIONS: [(&str, Relation); 10] = [
    ("==", &[Some(Equal)]),
    ("!=", &[Some(Less), Some(Greater), None]),
    ("≠", &[Some(Less), Some(Greater), None]),
    ("<=", &[Some(Less), Some(Equal)]),
    (">=", &[Some(Greater), Some(Equal)]),
    ("≤", &[Some(Less), Some(Equal)]),
    ("≥", &[Some(Greater), Some(Equal)]),
    ("<>", &[None]),
    ("<", &[Some(Less)]),
    (">", &[Some(Greater)]),
];

/// A game, or a comparison of two, as it was written. Nothing in it has been computed.
pub(crate) struct Expression {
    pub(super) text: String,
    /// Each node with its place in the text. They are in a list, so that dropping a deep tree
    /// needs no recursion.
    pub(super) nodes: Vec<(usize, Term)>,
    pub(crate) root: Node,
    /// What the root is compared with, if anything.
    pub(crate) comparison: Option<(Relation, Node)>,
    /// How some parts were read that their author may have meant otherwise, by topic.
    pub(crate) notes: Vec<(&'static str, String)>,
}

/// What the words of an expression stand for.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    /// Gives the value of `ruleset("position")`.
    pub(crate) positions: &'a dyn Fn(&str, &str) -> Result<Id>,
    pub(crate) variables: &'a dyn Fn(&str) -> Option<Id>,
}

impl Expression {
    pub(crate) fn term(&self, node: Node) -> &Term {
        &self.nodes[node].1
    }

    /// Adds a node's column in the text to an error.
    pub(crate) fn place<T>(&self, node: Node, result: Result<T>) -> Result<T> {
        let place = |cause| Scanner::new(&self.text, None).place(self.nodes[node].0, cause);
        result.map_err(|cause| with_hint(place(cause), &self.text))
    }

    /// The root, unless the expression is a comparison.
    pub(crate) fn game(&self) -> Result<Node> {
        if self.comparison.is_some() {
            fail!(Input, "{} is a comparison, not a value", quote(&self.text));
        }
        Ok(self.root)
    }

    /// An error if it has a variable, for text in which none can be defined.
    pub(crate) fn check_constant(&self) -> Result<()> {
        (0..self.nodes.len()).try_for_each(|node| match self.term(node) {
            Term::Variable(name) => self.place(node, Err(unknown_word(name))),
            _ => Ok(()),
        })
    }

    /// The terms whose sum a node is, each with whether it is subtracted.
    pub(crate) fn summands(&self, node: Node) -> Vec<(Node, bool)> {
        let (mut open, mut summands) = (vec![(node, false)], Vec::new());
        while let Some((node, negated)) = open.pop() {
            match self.term(node) {
                Term::Sum(terms) => open.extend(terms.iter().rev().map(|&term| (term, negated))),
                &Term::Negative(term) => open.push((term, !negated)),
                _ => summands.push((node, negated)),
            }
        }
        summands
    }

    /// The canonical form of a node.
    pub(crate) fn value(&self, node: Node, arena: &Arena, scope: Scope<'_>) -> Result<Id> {
        arena.budget.step()?;
        let value = |&node: &Node| with_stack(|| self.value(node, arena, scope));
        let values = |nodes: &[Node]| nodes.iter().map(value).collect::<Result<Vec<_>>>();
        let found = match self.term(node) {
            &Term::Leaf(leaf) => arena.leaf(leaf),
            &Term::UpPower(n, summed) => arena.up_power(n, summed),
            Term::Variable(name) => (scope.variables)(name).ok_or_else(|| unknown_word(name)),
            Term::Position(ruleset, text) => (scope.positions)(ruleset, text),
            Term::Negative(term) => Ok(-value(term)?),
            Term::Sum(terms) => arena.total(values(terms)?),
            Term::Multiple(times, term) => arena.multiple(value(term)?, *times),
            Term::Options([left, right]) => arena.game(&values(left)?, &values(right)?),
            Term::PlusMinus(options) => {
                let options = values(options)?;
                arena.simplify(&mut [options[..].into(), options[..].into()])
            }
            Term::Operator(name, arguments) => arena.apply(name, &values(arguments)?),
        };
        self.place(node, found)
    }
}
