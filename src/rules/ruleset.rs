//! The one trait that a game implements.

use std::fmt;
use std::hash::Hash;
use std::str::FromStr;

use super::Layout;
use super::Reserve;
use super::tuning::{Batch, Bridge, Fit, Medium};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, fail};

/// One of the two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Player {
    /// Favoured by positive values. In Domineering, the vertical player.
    Left,
    /// Favoured by negative values.
    Right,
}

impl Player {
    pub(crate) const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The other player.
    #[must_use]
    pub fn opponent(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Right => "right",
        }
    }
}

/// A position of a short game under normal play. The type stands for the rules.
///
/// [`NAME`](Self::NAME), [`moves`](Self::moves) and [`size`](Self::size) are enough to get values,
/// catalogues and sweeps; the other methods save work. Every line of play must end. A position's
/// [`Display`](fmt::Display) text is its name in a catalogue, so it must parse back to the same
/// position and must not change once files hold it.
///
/// Hidden methods tune the built-in games, and are not part of the stable interface.
pub trait Ruleset:
    Clone + Ord + Hash + Send + Sync + fmt::Display + FromStr<Err = Error> + 'static
{
    /// The ruleset's name in catalogues.
    const NAME: &'static str;

    /// Passes `visit` the position after each of `player`'s moves, always in the same order, and
    /// returns the first error that it gives.
    fn moves(&self, player: Player, visit: &mut impl FnMut(Self) -> Result<()>) -> Result<()>;

    /// The number of squares or vertices in play. Reach is measured in it.
    fn size(&self) -> usize;

    /// Passes `visit` independent parts whose sum is this position, leaving out any that are
    /// worth 0 because nobody can move in them. A part must be its own only part.
    fn components(&self, visit: &mut impl FnMut(Self)) {
        visit(self.clone());
    }

    /// The one position that stands for all of this component's images under the symmetries
    /// that keep its value.
    #[must_use]
    fn oriented(&self) -> Self {
        self.clone()
    }

    /// This component with the players' roles exchanged, if that is a position of the same game.
    fn negative(&self) -> Option<Self> {
        None
    }

    /// How many different positions have the same [`oriented`](Self::oriented) form as this
    /// component. With `None`, reports do not tell them apart.
    fn images(&self) -> Option<u32> {
        None
    }

    /// The one position that a catalogue holds for this component, and whether its value is the
    /// negative of this one's.
    fn normalize(&self) -> (Self, bool) {
        let oriented = self.oriented();
        match self.negative().map(|negative| negative.oriented()) {
            Some(negative) if negative < oriented => (negative, true),
            _ => (oriented, false),
        }
    }

    /// Every component of this size, for enumeration. Repeats and images do no harm.
    fn regions(size: usize) -> Result<Vec<Self>> {
        fail!(Input, "{} cannot list its regions of size {size}", Self::NAME)
    }

    /// The largest reach that enumeration accepts.
    #[doc(hidden)]
    const MAX_REACH: usize = 2047;

    /// Whether [`Self::memo_form`] costs more than looking a component up as it stands.
    #[doc(hidden)]
    const COSTLY_FORM: bool = false;

    /// What searches change and pictures show.
    #[doc(hidden)]
    const MEDIUM: Medium = Medium::Other;

    /// The most squares, and the most moves, in a region that a search tries unless told otherwise.
    #[doc(hidden)]
    const SEARCHED: (usize, usize) = (12, usize::MAX);

    /// The normal forms of [`Self::regions`], once each, in batches that can run apart.
    #[doc(hidden)]
    fn batches(size: usize, fit: Option<Fit>) -> Result<Vec<Batch<Self>>> {
        if fit.is_some() {
            fail!(Input, "{} has no regions that fit a box; use --reach", Self::NAME);
        }
        let mut regions: Vec<Self> = Self::regions(size)?.iter().map(|r| r.normalize().0).collect();
        regions.sort_unstable();
        regions.dedup();
        let batch = |chunk: &[Self]| -> Batch<Self> {
            let chunk = chunk.to_vec();
            Box::new(move |visit| chunk.iter().cloned().try_for_each(visit))
        };
        Ok(regions.chunks(64).map(batch).collect())
    }

    /// A cheaper [`Self::normalize`] that may give two forms to one class.
    #[doc(hidden)]
    #[inline(always)]
    fn memo_form(&self) -> (Self, bool) {
        self.normalize()
    }

    /// A word that no other component has, and that is 0 for none. A position that has one can be
    /// normalized without being split.
    #[doc(hidden)]
    #[inline(always)]
    fn word(&self) -> Option<u64> {
        None
    }

    /// This component's value, if it is an integer that shows without play.
    #[doc(hidden)]
    fn integer(&self) -> Option<i64> {
        None
    }

    /// Offers each place where this component may split, until `splits` accepts one.
    #[doc(hidden)]
    fn bridges(&self, _splits: &mut impl FnMut(Bridge<Self>) -> Result<bool>) -> Result<()> {
        Ok(())
    }

    /// Bounds on the moves that `player` has left, for a game in which a move never gives the
    /// opponent a new one, and a player who can move has a move that costs her at most 1.
    #[doc(hidden)]
    fn reserve(&self, _player: Player) -> Option<Reserve> {
        None
    }

    /// This component as a Domineering board on which `player` is the vertical one, if it is one.
    #[doc(hidden)]
    fn lines(&self, _player: Player) -> Option<super::Lines> {
        None
    }

    /// As [`Self::moves`], but it may leave out a move if one that it keeps is at least as good.
    #[doc(hidden)]
    #[inline(always)]
    fn sensible_moves(
        &self,
        player: Player,
        visit: &mut impl FnMut(Self) -> Result<()>,
    ) -> Result<()> {
        self.moves(player, visit)
    }

    /// How this position's `text` was read, if its author may have meant something else.
    #[doc(hidden)]
    fn doubt(&self, _text: &str) -> Option<String> {
        None
    }

    /// How the position's squares or vertices are numbered.
    #[doc(hidden)]
    fn layout(&self) -> Option<Layout> {
        None
    }

    /// The position with only the sites of [`Self::layout`] that `keep` marks, numbered as before.
    #[doc(hidden)]
    fn restricted(&self, _keep: &[bool]) -> Option<Self> {
        None
    }
}

/// Reads a position that a user wrote, and says how if that may surprise.
pub(crate) fn read<P: Ruleset>(budget: &Budget, text: &str) -> Result<P> {
    let position: P = text.parse()?;
    position.doubt(text).inspect(|doubt| budget.remark(P::NAME, doubt));
    Ok(position)
}

#[cfg(test)]
pub(crate) fn options_of<P: Ruleset>(position: &P, player: Player) -> Result<Vec<P>> {
    let mut options = Vec::new();
    position.moves(player, &mut |after| {
        options.push(after);
        Ok(())
    })?;
    Ok(options)
}

pub(crate) fn options_within<P: Ruleset>(
    budget: &Budget,
    position: &P,
    player: Player,
) -> Result<Vec<P>> {
    let (mut options, size) = (Vec::new(), position.size());
    position.moves(player, &mut |after| {
        options.push(after);
        // Copying a small position is less than a step.
        if size > 64 { budget.step_by(size) } else { Ok(()) }
    })?;
    Ok(options)
}

/// [`Ruleset::normalize`], which for a graph is a search, within a budget.
#[inline(always)]
pub(crate) fn normal_form<P: Ruleset>(budget: &Budget, component: &P) -> Result<(P, bool)> {
    match P::MEDIUM {
        Medium::Graph => budget.watch(|| component.normalize()),
        _ => Ok(component.normalize()),
    }
}

pub(crate) fn components_of<P: Ruleset>(position: &P) -> Vec<P> {
    let mut components = Vec::new();
    position.components(&mut |component| components.push(component));
    components
}

/// How many moves the two players have between them.
pub(crate) fn mobility(position: &impl Ruleset) -> usize {
    let mut count = 0;
    for player in Player::BOTH {
        let counted = position.moves(player, &mut |_| {
            count += 1;
            Ok(())
        });
        counted.ok();
    }
    count
}
