//! A cursor over an expression, and errors that point into it.

use super::dyadic::Dyadic;
use super::pattern;
use crate::error::{Error, Result, error};
use crate::util::words::quote;

pub(super) struct Scanner<'a> {
    text: &'a str,
    /// The next byte.
    pub(super) at: usize,
    /// The number for the terms of a family's pattern, if the text is one.
    n: Option<i64>,
}

/// The typeset fractions that are dyadic, each with its decimal digits.
const FRACTIONS: [(&str, &str); 7] =
    [("½", "5"), ("¼", "25"), ("¾", "75"), ("⅛", "125"), ("⅜", "375"), ("⅝", "625"), ("⅞", "875")];

/// Typeset symbols read as their plain twins.
fn plain(c: char) -> char {
    match c {
        '−' => '-',
        '∗' => '*',
        '↑' => '^',
        '↓' => 'v',
        '⋅' | '∙' => '·',
        '∣' => '|',
        _ => c,
    }
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str, n: Option<i64>) -> Self {
        Self { text, at: 0, n }
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// What has been taken since `start`.
    pub(super) fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest().chars().next().map(plain)
    }

    /// Skips white space and says where the next token starts.
    pub(super) fn skip(&mut self) -> usize {
        self.take_while(char::is_whitespace);
        self.at
    }

    /// Takes `token` if it comes next, with no space before it.
    pub(super) fn take(&mut self, token: &str) -> bool {
        let mut rest = self.rest().chars();
        let found = token.chars().all(|c| rest.next().map(plain) == Some(c));
        if found {
            self.at = self.text.len() - rest.as_str().len();
        }
        found
    }

    /// Takes `token` if it comes next, after any space.
    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.skip();
        self.take(token)
    }

    pub(super) fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !test(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn term(&self) -> Option<(Result<i64>, usize)> {
        pattern::term_at(self.rest(), 'n', self.n?)
    }

    /// Whether a digit or a term in n comes next.
    pub(super) fn is_at_number(&self) -> bool {
        self.peek()
            .is_some_and(|c| c.is_ascii_digit() || FRACTIONS.iter().any(|it| it.0.starts_with(c)))
            || self.term().is_some()
    }

    /// Takes a numeral: terms in n, and characters that pass `test`.
    fn numeral(&mut self, test: impl Fn(char) -> bool + Copy) -> Result<String> {
        let mut digits = String::from(self.take_while(test));
        while let Some((number, length)) = self.term() {
            self.at += length;
            digits.extend([&number?.to_string(), self.take_while(test)]);
        }
        Ok(digits)
    }

    /// Takes a whole number, a fraction or a decimal, if one comes next.
    pub(super) fn number(&mut self) -> Result<Option<Dyadic>> {
        let (start, digits) = (self.at, self.numeral(|c| c.is_ascii_digit() || "./".contains(c))?);
        let fraction = FRACTIONS.iter().find(|it| !digits.contains(['.', '/']) && self.take(it.0));
        let digits = match fraction {
            Some((_, decimals)) if digits.is_empty() => format!("0.{decimals}"),
            Some((_, decimals)) => format!("{digits}.{decimals}"),
            None => digits,
        };
        let number = (!digits.is_empty()).then(|| digits.parse()).transpose();
        number.map_err(|cause| self.place(start, cause))
    }

    /// Takes a count, such as that of a nimber, if one comes next.
    pub(super) fn count(&mut self) -> Result<Option<u32>> {
        let (start, digits) = (self.at, self.numeral(|c| c.is_ascii_digit())?);
        let count = (!digits.is_empty()).then(|| digits.parse()).transpose();
        count.map_err(|_| match digits.contains('-') {
            true => self.place(start, error!(Input, "this count is negative")),
            false => self.place(start, error!(Overflow, "this count overflows 2^32")),
        })
    }

    /// A ruleset's name or a position's text, with its terms in n written out.
    pub(super) fn filled(&self, text: &str) -> Result<String> {
        self.n.map_or_else(|| Ok(text.into()), |n| pattern::fill(text, 'n', n))
    }

    /// Says where in the text an error arose. A budget does not run out at any one place.
    pub(super) fn place(&self, at: usize, cause: Error) -> Error {
        if cause.is_exhaustion() {
            return cause;
        }
        let column = self.text[..at].chars().count() + 1;
        cause.at(format_args!("column {column} of {}", quote(self.text)))
    }

    pub(super) fn expected(&self, what: &str) -> Error {
        let found = match self.rest().chars().next() {
            Some(c) => quote(&c.to_string()),
            None => "the end".into(),
        };
        self.place(self.at, error!(Input, "expected {what} but found {found}"))
    }

    /// Takes the bracket that closes the one at `opened`.
    pub(super) fn close(&mut self, bracket: &str, opened: usize) -> Result<()> {
        if self.eat(bracket) {
            Ok(())
        } else if self.peek().is_none() {
            Err(self.place(opened, error!(Input, "this bracket is never closed; add {bracket}")))
        } else {
            Err(self.expected(bracket))
        }
    }
}
