//! Seeded positions for the tests of every layer.

use crate::engine::{Position, Ruleset};
use crate::eval::Evaluator;
use crate::games::domineering::Domineering;
use crate::rules::Medium;
use crate::util::random::Random;
use crate::value::Values;

/// A grid's text, each square drawn from `squares`.
pub(crate) fn grid(random: &mut Random, (rows, columns): (usize, usize), squares: &[u8]) -> String {
    let mut row = |_| (0..columns).map(|_| char::from(*random.pick(squares))).collect::<String>();
    (0..rows).map(&mut row).collect::<Vec<_>>().join("|")
}

/// A position small enough to evaluate without splitting it.
pub(crate) fn position(rules: &Ruleset, random: &mut Random) -> Position {
    let mut board = |shapes: &[(usize, usize)], squares: &[u8]| {
        let shape = *random.pick(shapes);
        grid(random, shape, squares)
    };
    let text = match (rules.name(), rules.medium()) {
        ("domineering", _) => board(&[(4, 4), (3, 5), (2, 9), (10, 2), (5, 4)], b"...#"),
        ("amazons", _) => board(&[(3, 3), (2, 4), (1, 9), (5, 2)], b"....##xo"),
        ("konane", _) => board(&[(4, 4), (2, 7), (1, 12), (9, 2)], b"...xxoo#"),
        ("cram", _) => board(&[(3, 4), (2, 6), (5, 2)], b"....#"),
        ("toads-and-frogs" | "elephants-and-rhinos", _) => {
            board(&[(1, 9), (1, 7), (2, 4)], b"..xo")
        }
        ("fission", _) => board(&[(3, 4), (4, 3), (1, 10)], b".....xx#"),
        ("cannibal-clobber", _) => board(&[(2, 4), (1, 9)], b".xxoo"),
        ("nogo", _) => loop {
            let text = board(&[(3, 3), (2, 4), (1, 10)], b"....xo#");
            if rules.parse(&text).is_ok() {
                break text;
            }
        },
        ("nim" | "grundy", _) => format!("{}+{}", random.below(8), random.below(6)),
        ("wythoff", _) => format!("{},{}", random.below(8), random.below(8)),
        ("toppling-dominoes", _) => board(&[(1, 6), (1, 8)], b".xxxooo"),
        (name @ ("arc-kayles" | "hackenbush" | "digraph-placement"), _) => {
            let mut edge = |_| {
                let (a, colour) = (random.below(5), random.pick(&["", "L", "R"]).to_owned());
                let b = (a + random.below(4) + usize::from(name != "hackenbush")) % 6;
                format!("{a}-{b}{}", if name == "digraph-placement" { "" } else { colour })
            };
            let edges = Vec::from_iter((0..6).map(&mut edge)).join(",");
            match name {
                "digraph-placement" => format!("arcs:{edges}@{}", grid(random, (1, 6), b"LLRR.")),
                _ => format!("edges:{edges}"),
            }
        }
        ("clobber", _) => board(&[(3, 3), (2, 5), (1, 10), (4, 3)], b".xxoo"),
        (_, Medium::Graph) => {
            let count = 2 + random.below(7);
            let mut edges = vec![format!("0-{}", count - 1)];
            for (a, b) in (0..count).flat_map(|b| (0..b).map(move |a| (a, b))) {
                edges.extend((random.below(3) == 0).then(|| format!("{a}-{b}")));
            }
            format!("edges:{}@{}", edges.join(","), grid(random, (1, count), b"........lrLR"))
        }
        _ => [3, 2]
            .map(|most| format!("{}x{}", 1 + random.below(most), 1 + random.below(3)))
            .join("+"),
    };
    rules.parse(&text).unwrap()
}

/// The positions after a player's moves.
pub(crate) fn options_of(position: &Position, player: crate::Player) -> Vec<Position> {
    position.moves(player).unwrap().into_iter().map(|named| named.1).collect()
}

pub(crate) fn read(ruleset: &str, text: &str) -> Position {
    Ruleset::named(ruleset).unwrap().parse(text).unwrap()
}

pub(crate) fn evaluator(values: &Values) -> Evaluator<Domineering> {
    Evaluator::new(Domineering.into(), values, None).unwrap()
}
