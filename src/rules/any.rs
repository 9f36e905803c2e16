//! Positions of different rulesets side by side in one sum.

use std::fmt;
use std::str::FromStr;

use super::{AnyPosition, Builtin, Player, Reserve, Ruleset, with_position, with_ruleset};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};

impl AnyPosition {
    /// Reads `ruleset=position`, or a position of `default`.
    pub(crate) fn parse(text: &str, default: Builtin) -> Result<Self> {
        let (ruleset, text) = match text.split_once('=') {
            Some((name, text)) => (name.parse()?, text),
            None => (default, text),
        };
        with_ruleset!(ruleset, P => text.parse::<P>().map(Self::from))
    }

    /// The same for a user's text.
    pub(crate) fn read(budget: &Budget, text: &str, default: Builtin) -> Result<Self> {
        let any = Self::parse(text, default)?;
        let text = text.split_once('=').map_or(text, |parts| parts.1);
        with_position!(&any, p => p.doubt(text))
            .inspect(|doubt| budget.remark(any.ruleset().name(), doubt));
        Ok(any)
    }

    /// What is inside, if it is a position of `P`.
    pub(crate) fn get<P: Ruleset>(&self) -> Option<&P> {
        with_position!(self, p => (p as &dyn std::any::Any).downcast_ref())
    }

    /// The text that [`Self::parse`] reads with the same `default`.
    pub(crate) fn text(&self, default: Builtin) -> String {
        if self.ruleset() == default {
            with_position!(self, p => p.to_string())
        } else {
            self.to_string()
        }
    }
}

impl Ruleset for AnyPosition {
    const NAME: &'static str = "mixed";

    fn moves(&self, player: Player, visit: &mut impl FnMut(Self) -> Result<()>) -> Result<()> {
        let visit: &mut dyn FnMut(Self) -> Result<()> = visit;
        with_position!(self, p => p.moves(player, &mut |after| visit(after.into())))
    }

    fn size(&self) -> usize {
        with_position!(self, p => p.size())
    }

    fn components(&self, visit: &mut impl FnMut(Self)) {
        let visit: &mut dyn FnMut(Self) = visit;
        with_position!(self, p => p.components(&mut |part| visit(part.into())));
    }

    fn memo_form(&self) -> (Self, bool) {
        with_position!(self, p => {
            let (form, negated) = p.memo_form();
            (form.into(), negated)
        })
    }

    fn lines(&self, player: Player) -> Option<super::Lines> {
        with_position!(self, p => p.lines(player))
    }

    fn reserve(&self, player: Player) -> Option<Reserve> {
        with_position!(self, p => p.reserve(player))
    }
}

impl FromStr for AnyPosition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, Builtin::Domineering)
    }
}

impl fmt::Display for AnyPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_position!(self, p => write!(f, "{}={p}", self.ruleset().name()))
    }
}
