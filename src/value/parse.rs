//! Values and expressions from text.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::arena::Arena;
use super::dyadic::Dyadic;
use super::hints::hint;
use super::leaf::Leaf;
use super::operators::{OPERATORS, unknown_word};
use super::records::Id;
use super::scan::Scanner;
use crate::error::{ErrorKind, Result, error, fail};
use crate::platform::deeper;
use crate::text::words::quote;

const MAX_DEPTH: usize = 100_000;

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

/// What the words of an expression stand for.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    /// Gives the value of `ruleset("position")`.
    pub(crate) positions: &'a dyn Fn(&str, &str) -> Result<Id>,
    pub(crate) variables: &'a dyn Fn(&str) -> Option<Id>,
}

impl Arena {
    pub(crate) fn calculate(&self, text: &str, scope: Scope<'_>) -> Result<Meaning> {
        self.work_out(text, scope).map_err(|cause| match hint(text) {
            Some(hint) if cause.kind() == ErrorKind::Input => error!(Input, "{cause}; {hint}"),
            _ => cause,
        })
    }

    /// Left's and Right's options in `{…|…}`, as they are written.
    pub(crate) fn written_options(&self, text: &str, scope: Scope<'_>) -> Result<[Vec<Id>; 2]> {
        self.calculate(text, scope)?;
        let mut parser = Parser::new(self, text, scope);
        if !(parser.scan.eat("{")
            && parser.bracketed("}", 0)?.1
            && parser.scan.rest().trim().is_empty())
        {
            fail!(Input, "{} is not one game with its options, such as {{0,*|1}}", quote(text));
        }
        Ok(parser.latest)
    }

    fn work_out(&self, text: &str, scope: Scope<'_>) -> Result<Meaning> {
        let mut parser = Parser::new(self, text, scope);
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
        match self.calculate(text, Scope { positions: &no_positions, variables: &|_| None })? {
            Meaning::Game(g) => Ok(g),
            Meaning::Truth(_) => fail!(Input, "{} is a comparison, not a value", quote(text)),
        }
    }

    fn plus_minus(&self, options: &[Id]) -> Result<Id> {
        self.simplify(&mut [options.into(), options.into()])
    }
}

struct Parser<'a> {
    arena: &'a Arena,
    scan: Scanner<'a>,
    scope: Scope<'a>,
    depth: usize,
    /// The options of the last game that bars made.
    latest: [Vec<Id>; 2],
}

impl<'a> Parser<'a> {
    fn new(arena: &'a Arena, text: &'a str, scope: Scope<'a>) -> Self {
        Self { arena, scan: Scanner::new(text), scope, depth: 0, latest: Default::default() }
    }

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
        if let Some(g) =
            (self.scope.variables)(self.scan.take_while(|c| c.is_alphanumeric() || c == '_'))
        {
            return Ok(g);
        }
        self.scan.at = at;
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
        // A ruleset's name may be a path, or have a code after a colon. A function's is one word.
        let rest = self.scan.rest();
        let is_plain = |c: char| c.is_alphanumeric() || "_-./".contains(c);
        let code = rest.trim_start_matches(is_plain);
        let code = code
            .strip_prefix(':')
            .map_or(code, |code| code.trim_start_matches(|c| is_plain(c) || c == ','));
        let name = match code.starts_with("(\"") || code.starts_with("('") {
            true => &rest[..rest.len() - code.len()],
            false => {
                &rest[..rest
                    .find(|c: char| !c.is_alphabetic() && !"_-".contains(c))
                    .unwrap_or(rest.len())]
            }
        };
        self.scan.at += name.len();
        let (written, name) = (name, name.to_lowercase());
        let opened = self.scan.skip();
        let called = self.scan.take("(");
        let quoted = ["\"", "'"].into_iter().find(|mark| called && self.scan.eat(mark));
        let value = if let Some(mark) = quoted {
            let position = self.scan.take_while(|c| !mark.starts_with(c));
            self.scan.close(mark, opened + 1)?;
            self.scan.close(")", opened)?;
            (self.scope.positions)(written, position)
        } else if !OPERATORS.iter().any(|known| known.0 == name) {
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
                self.latest = [left, games];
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
