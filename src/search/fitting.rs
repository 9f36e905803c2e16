//! Finding members of some classes that lie in the plane together.

use super::pieces::{PieceEvaluator, Port, placed};
use super::plane::{Patch, mirrored};
use crate::util::random::Random;

/// The most pairs of pieces that are compared.
const PAIRS: usize = 20_000;

/// The smallest region found, of at most `largest` squares, in which a member hangs at each port.
/// No two touch. If they cannot keep off the core, they may touch that, which often does no harm.
pub(super) fn fit(
    evaluator: &PieceEvaluator,
    core: &Patch,
    wanted: &[(Port, &[Patch])],
    largest: usize,
    random: &mut Random,
) -> Option<Patch> {
    [true, false].into_iter().find_map(|is_strict| {
        // Where touching does harm, another try should take other members.
        let odds = if is_strict { 1 } else { 1 + random.below(2) };
        let lists = Vec::from_iter(wanted.iter().map(|&(port, members)| {
            let images =
                members.iter().flat_map(|it| [placed(port, it), placed(port, &mirrored(it))]);
            let is_free = |piece: &Patch| match is_strict {
                true => evaluator.are_apart(core, piece, Some(port)),
                false => piece.keys().all(|square| !core.contains_key(square)),
            };
            Vec::from_iter(images.filter(|piece| random.below(odds) == 0 && is_free(piece)))
        }));
        let lists = Vec::from_iter(lists.iter().map(Vec::from_iter));
        let mut region = pack(evaluator, &lists, largest.checked_sub(core.len())?, &mut { PAIRS })?;
        region.extend(core);
        Some(region)
    })
}

/// Chooses one piece from each list so that none touch, in the fewest squares. Each list has its
/// smallest piece first.
fn pack(
    evaluator: &PieceEvaluator,
    lists: &[Vec<&Patch>],
    mut room: usize,
    pairs: &mut usize,
) -> Option<Patch> {
    let Some((first, others)) = lists.split_first() else { return Some(Patch::new()) };
    let least = others.iter().map(|list| Some(list.first()?.len())).sum::<Option<usize>>()?;
    let mut best = None;
    for &piece in first {
        if piece.len() + least > room || *pairs == 0 {
            break;
        }
        *pairs = pairs.saturating_sub(others.iter().map(Vec::len).sum());
        let clear = Vec::from_iter(others.iter().map(|list| {
            Vec::from_iter(list.iter().copied().filter(|it| evaluator.are_apart(piece, it, None)))
        }));
        if let Some(mut all) = pack(evaluator, &clear, room - piece.len(), pairs) {
            all.extend(piece);
            (room, best) = (all.len() - 1, Some(all));
        }
    }
    best
}

#[cfg(test)]
#[test]
fn a_longer_member_fits_where_the_shortest_do_not() {
    use super::plane::{Motion, ROOT};
    use crate::engine::Ruleset;
    use crate::value::Values;

    let (values, rules) = (Values::new(), Ruleset::named("domineering").unwrap());
    let evaluator =
        PieceEvaluator::new(&rules, &values, &rules.backend(&values, None).unwrap()).unwrap();
    let patch = |text| evaluator.patch(&rules.parse(text).unwrap());
    let piece = |text, root| Patch::from_iter(Motion::taking(0, root, ROOT).carry(&patch(text)));
    let members = [
        piece("###...###|###.#.###|....#....|.#######.|.#######.", (0, 4)),
        piece("##...###|##.#.###|...#....|.######.|....###.|###.####|###.####", (0, 3)),
    ];
    let (core, mut random) = (patch("2x2"), Random::new(1, "fits", 0));
    let mut fitted = |members, largest| {
        let wanted = [(((0, 1), 0), members), (((1, 0), 1), members)];
        (0..20).find_map(|_| fit(&evaluator, &core, &wanted, largest, &mut random))
    };
    assert_eq!((fitted(&members[..1], 60), fitted(&members, 45)), (None, None));
    let value = evaluator.value(&fitted(&members, 46).unwrap()).unwrap();
    assert_eq!(evaluator.arena().temperature(value).unwrap().to_string(), "17/8");
}
