//! Values and expressions from text.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::arena::Arena;
use super::dyadic::Dyadic;
use super::leaf::Leaf;
use super::records::Id;
use super::scan::Scanner;
use crate::error::{Result, error, fail};
use crate::platform::deeper;
use crate::text::words::{advice, count, quote};

const MAX_DEPTH: usize = 100_000;

/// Each function with the number of its arguments.
const FUNCTIONS: [(&str, usize); 9] = [
    ("cool", 2),
    ("heat", 2),
    ("chill", 1),
    ("freeze", 1),
    ("overheat", 3),
    ("warm", 1),
    ("atomic_weight", 1),
    ("tiny", 1),
    ("miny", 1),
];

/// Each comparison, longest first, with the orderings for which it holds.
const COMPARISONS: [(&str, &[Option<Ordering>]); 7] = [
    ("==", &[Some(Equal)]),
    ("!=", &[Some(Less), Some(Greater), None]),
    ("<=", &[Some(Less), Some(Equal)]),
    (">=", &[Some(Greater), Some(Equal)]),
    ("<>", &[None]),
    ("<", &[Some(Less)]),
    (">", &[Some(Greater)]),
];

/// What an expression comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Game(Id),
    Truth(bool),
}

/// Gives the value of `ruleset("position")`.
pub(crate) type Positions<'a> = &'a dyn Fn(&str, &str) -> Result<Id>;

impl Arena {
    pub(crate) fn calculate(&self, text: &str, positions: Positions<'_>) -> Result<Meaning> {
        let mut parser = Parser { arena: self, scan: Scanner::new(text), positions, depth: 0 };
        let g = parser.sum()?;
        let answer = match COMPARISONS.iter().find(|(sign, _)| parser.scan.eat(sign)) {
            Some((_, holds)) => Meaning::Truth(holds.contains(&self.compare(g, parser.sum()?)?)),
            None => Meaning::Game(g),
        };
        let at = parser.scan.skip();
        match parser.scan.peek() {
            None => Ok(answer),
            Some('}' | ')') => {
                Err(parser.scan.place(at, error!(Input, "this bracket closes nothing")))
            }
            Some(_) if matches!(answer, Meaning::Truth(_)) => Err(parser.scan.expected("the end")),
            Some(_) => Err(parser.scan.expected("+, - or a comparison")),
        }
    }

    /// The value of an expression with no positions and no comparison in it.
    pub(crate) fn parse(&self, text: &str) -> Result<Id> {
        let no_positions = |_: &str, _: &str| fail!(Input, "a position cannot stand in a value");
        match self.calculate(text, &no_positions)? {
            Meaning::Game(g) => Ok(g),
            Meaning::Truth(_) => fail!(Input, "{} is a comparison, not a value", quote(text)),
        }
    }

    fn plus_minus(&self, options: &[Id]) -> Result<Id> {
        self.simplify(&mut [options.into(), options.into()])
    }

    fn apply(&self, function: &str, arguments: &[Id]) -> Result<Id> {
        let tiny = |g: Id| self.game(&[Id::ZERO], &[self.game(&[Id::ZERO], &[-g])?]);
        match (function, arguments) {
            ("cool", &[g, tax]) => match self.as_number(tax) {
                Some(tax) => self.cool(g, tax),
                None => fail!(Input, "a tax must be a number"),
            },
            ("heat", &[g, by]) => self.heat(g, None, by),
            ("chill", &[g]) => self.cool(g, Dyadic::ONE),
            ("freeze", &[g]) => self.freeze(g),
            ("overheat", &[g, unit, by]) => self.heat(g, Some(unit), by),
            ("warm", &[g]) => self.warm(g),
            ("atomic_weight", &[g]) => self.atomic_weight(g),
            ("tiny", &[g]) => tiny(g),
            ("miny", &[g]) => Ok(-tiny(g)?),
            _ => {
                let wanted = FUNCTIONS.iter().find(|known| known.0 == function).map_or(0, |f| f.1);
                let wanted = count(wanted, "argument");
                fail!(Input, "{function} takes {wanted}, not {}", arguments.len())
            }
        }
    }

    /// ↑[n], the sum of the first n powers of up; or, unless `summed`, the nth power alone.
    fn up_power(&self, n: u32, summed: bool) -> Result<Id> {
        if n == 0 || n as usize > MAX_DEPTH {
            fail!(Limit, "the power of an up runs from 1 to {MAX_DEPTH}");
        }
        let star = self.leaf(Leaf::new(Dyadic::ZERO, 0, 1)?)?;
        let sum = |n| (0..n).try_fold(Id::ZERO, |sum, _| self.game(&[sum], &[star]));
        if summed { sum(n) } else { self.game(&[Id::ZERO], &[self.subtract(star, sum(n - 1)?)?]) }
    }
}

struct Parser<'a> {
    arena: &'a Arena,
    scan: Scanner<'a>,
    positions: Positions<'a>,
    depth: usize,
}

impl Parser<'_> {
    fn sum(&mut self) -> Result<Id> {
        let mut sum = self.term()?;
        loop {
            let at = self.scan.skip();
            let rest = self.scan.rest();
            let term = if rest.starts_with("+-") || rest.starts_with('±') || self.scan.take("+") {
                self.term()?
            } else if self.scan.take("-") {
                -self.term()?
            } else {
                return Ok(sum);
            };
            sum = self.arena.add(sum, term).map_err(|cause| self.scan.place(at, cause))?;
        }
    }

    fn term(&mut self) -> Result<Id> {
        let at = self.scan.skip();
        if self.depth > MAX_DEPTH {
            return Err(self
                .scan
                .place(at, error!(Limit, "nesting passes the limit of {MAX_DEPTH}")));
        }
        self.arena.budget.step()?;
        self.depth += 1;
        let term = deeper(|| self.term_at(at));
        self.depth -= 1;
        term
    }

    fn term_at(&mut self, at: usize) -> Result<Id> {
        if self.scan.take("+-") || self.scan.take("±") {
            let opened = self.scan.skip();
            let options = if self.scan.take("{") {
                self.bracketed("}", opened)?.0
            } else if self.scan.take("(") {
                self.bracketed(")", opened)?.0
            } else {
                let option = self.term()?;
                let text = self.scan.since(opened);
                if text.starts_with(|c: char| c.is_ascii_digit()) && !self.arena.is_number(option) {
                    let (shown, read) = (quote(self.scan.since(at)), quote(&format!("+-({text})")));
                    self.arena.budget.remark("+-", &format!("{shown} is read as {read}"));
                }
                vec![option]
            };
            return self.arena.plus_minus(&options);
        }
        if self.scan.take("{") {
            return match self.bracketed("}", at)? {
                (game, true) => Ok(game[0]),
                _ => {
                    Err(self.scan.place(at, error!(Input, "these braces have no | between sides")))
                }
            };
        }
        if self.scan.take("(") {
            let sum = self.sum()?;
            return self.scan.close(")", at).map(|()| sum);
        }
        if self.scan.take("+") {
            return self.term();
        }
        // In `-1^` the sign belongs to the number alone, since that is how −1 + ↑ prints.
        let negative = self.scan.take("-");
        if negative && !self.scan.peek().is_some_and(|c| c.is_ascii_digit()) {
            return Ok(-self.term()?);
        }
        self.literal(negative, at)
    }

    /// A number, ups, a star and a tiny, of which at least one is there; or a call.
    fn literal(&mut self, negative: bool, at: usize) -> Result<Id> {
        let digits = self.scan.take_while(|c| c.is_ascii_digit() || c == '.' || c == '/');
        let number = if digits.is_empty() { Ok(Dyadic::ZERO) } else { digits.parse() };
        let number = number.map_err(|cause| self.scan.place(at, cause))?;
        let (number, after) = (if negative { -number } else { number }, self.scan.at);
        if !digits.is_empty() && self.scan.eat("·") {
            return self.copies(number, at);
        }
        self.scan.at = after;
        let ups = self.ups()?;
        // Our own `2^` is beyond doubt, but some authors mean a multiple by the typeset form.
        if !digits.is_empty() && self.scan.since(after).starts_with(['↑', '↓']) {
            let ups = self.scan.since(after);
            let remark = format!(
                "{number}{ups} is read as {number} + {ups}; a multiple is written {number}·{ups}"
            );
            self.arena.budget.remark("arrows", &remark);
        }
        let nimber = if self.scan.take("*") { self.scan.count()?.unwrap_or(1) } else { 0 };
        let leaf = Leaf::new(number, 0, nimber)?;
        let value = self.arena.add(self.arena.leaf(leaf)?, ups)?;
        let named = self.scan.rest().get(..4).map(str::to_ascii_lowercase);
        if self.scan.at == at || matches!(named.as_deref(), Some("tiny" | "miny")) {
            return self.arena.add(value, self.call()?);
        }
        Ok(value)
    }

    /// So many copies of the next term.
    fn copies(&mut self, times: Dyadic, at: usize) -> Result<Id> {
        let g = self.term()?;
        let copies = match times.is_integer() {
            true => self.arena.multiple(g, times.numerator()),
            false => Err(error!(Input, "only a whole number can multiply a game")),
        };
        copies.map_err(|cause| self.scan.place(at, cause))
    }

    fn ups(&mut self) -> Result<Id> {
        let at = self.scan.at;
        let word = self.scan.rest().trim_start_matches('v');
        if word.starts_with(|c: char| c.is_ascii_lowercase()) && !word.starts_with("tiny") {
            return Ok(Id::ZERO);
        }
        let mut ups: i64 = 0;
        let arrows = [("^", 1), ("v", -1), ("⇑", 2), ("⇓", -2)];
        while let Some((_, step)) = arrows.iter().find(|(arrow, _)| self.scan.take(arrow)) {
            ups += step;
        }
        if ups.abs() == 1 {
            let after = self.scan.at;
            for (open, close) in [("[", "]"), ("<", ">")] {
                if self.scan.take(open)
                    && let Some(n) = self.scan.count()?
                    && self.scan.take(close)
                {
                    let power = self.arena.up_power(n, open == "[");
                    return Ok(power
                        .map_err(|cause| self.scan.place(at, cause))?
                        .negated_if(ups < 0));
                }
                self.scan.at = after;
            }
            ups *= i64::from(self.scan.count()?.unwrap_or(1));
        }
        let leaf = Leaf::new(Dyadic::ZERO, ups, 0).map_err(|cause| self.scan.place(at, cause))?;
        self.arena.leaf(leaf)
    }

    fn call(&mut self) -> Result<Id> {
        let at = self.scan.at;
        if !self.scan.peek().is_some_and(char::is_alphabetic) {
            return Err(self.scan.expected("a value"));
        }
        let name =
            self.scan.take_while(|c| c.is_alphabetic() || c == '_' || c == '-').to_lowercase();
        let opened = self.scan.skip();
        let called = self.scan.take("(");
        let quoted = ["\"", "'"].into_iter().find(|mark| called && self.scan.eat(mark));
        let value = if let Some(mark) = quoted {
            let position = self.scan.take_while(|c| !mark.starts_with(c));
            self.scan.close(mark, opened + 1)?;
            self.scan.close(")", opened)?;
            (self.positions)(&name, position)
        } else if !FUNCTIONS.iter().any(|known| known.0 == name) {
            Err(unknown_word(&name))
        } else if called {
            let arguments = self.list()?;
            self.scan.close(")", opened)?;
            self.arena.apply(&name, &arguments)
        } else {
            return Err(self.scan.expected("("));
        };
        value.map_err(|cause| self.scan.place(at, cause))
    }

    fn list(&mut self) -> Result<Vec<Id>> {
        let mut games = Vec::new();
        self.scan.skip();
        if matches!(self.scan.peek(), None | Some('|' | '}' | ')')) {
            return Ok(games);
        }
        loop {
            games.push(self.sum()?);
            if !self.scan.eat(",") {
                return Ok(games);
            }
        }
    }

    /// What stands in brackets: the one game that its bars make, and `true`; or a plain list.
    fn bracketed(&mut self, close: &str, opened: usize) -> Result<(Vec<Id>, bool)> {
        // Left sides that wait for their Right sides, each with a shorter run than the one before.
        let mut waiting: Vec<(Vec<Id>, usize)> = Vec::new();
        let mut games = self.list()?;
        let mut barred = false;
        loop {
            let at = self.scan.skip();
            let bars = self.scan.take_while(|c| c == '|').len();
            while let Some((left, _)) = waiting.pop_if(|(_, run)| bars == 0 || *run < bars) {
                let game = self.arena.game(&left, &games);
                games = vec![game.map_err(|cause| self.scan.place(opened, cause))?];
            }
            if bars == 0 {
                return self.scan.close(close, opened).map(|()| (games, barred));
            }
            if waiting.last().is_some_and(|(_, run)| *run == bars) {
                let cause = error!(Input, "two runs of bars are equally long; lengthen one");
                return Err(self.scan.place(at, cause));
            }
            waiting.push((games, bars));
            games = self.list()?;
            barred = true;
        }
    }
}

fn unknown_word(name: &str) -> crate::error::Error {
    match name {
        "on" | "off" | "dud" | "over" | "under" | "upon" | "pass" => {
            error!(Input, "{name} is loopy, and gamecat handles short games only")
        }
        "misere" | "misère" => error!(Input, "gamecat handles normal play only, not misère play"),
        _ => {
            let advice = advice(name, &FUNCTIONS.map(|known| known.0));
            let position = "a position is written as domineering(\"2x3\")";
            error!(Input, "{} is no value or function ({position}); {advice}", quote(name))
        }
    }
}
