//! Values as stalks of Hackenbush, for the colon principle.

use crate::error::Result;
use crate::rules::Colour;
use crate::value::{Arena, Id};

/// The value of a game that stands on one edge.
pub(super) fn above(arena: &Arena, colour: Colour, top: Id) -> Result<Id> {
    let edge = match colour {
        Colour::Left => arena.integer(1),
        Colour::Right => arena.integer(-1),
        Colour::Either => arena.nimber(1),
    };
    arena.ordinal_sum(edge?, top)
}

/// The stalk of a number plus a nimber: the number's sign expansion, and then green edges.
pub(super) fn stalk_of(arena: &Arena, g: Id) -> Option<Vec<Colour>> {
    let leaf = arena.as_leaf(g).filter(|leaf| leaf.ups == 0)?;
    let (mut rest, mut step) =
        (i128::from(leaf.number.numerator()), 1i128 << leaf.number.exponent());
    let (mut stalk, mut has_turned) = (Vec::new(), false);
    while rest != 0 {
        let colour = if rest > 0 { Colour::Left } else { Colour::Right };
        // Edges count whole until the first change of colour, and then each half of the last.
        has_turned |= stalk.first().is_some_and(|&first| first != colour);
        step >>= u8::from(has_turned);
        rest -= rest.signum() * step;
        stalk.push(colour);
    }
    stalk.extend((0..leaf.nimber).map(|_| Colour::Either));
    Some(stalk)
}
