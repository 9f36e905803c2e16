//! The games with pieces on bitboards, against the same on bytes.

use std::collections::HashMap;

use super::samples::{grid, read};
use super::values::naive;
use crate::games::stones::{Amazons, Clobber, Konane, NoGo, Pieces, StoneGame, Stones, colours};
use crate::rules::grid::board::{Board, LEFT, RIGHT};
use crate::rules::{Reductions, Rules, RulesExt};
use crate::util::random::Random;
use crate::{Player, Values};

fn boards<G: StoneGame>(
    rules: &Stones<G>,
    shapes: &[(usize, usize)],
    count: usize,
) -> impl Iterator<Item = Pieces> {
    let mut random = Random::new(1, rules.name(), 0);
    let squares: [&[u8]; 3] = [b"..xxoo#", b".....xo##", b"...xxxo"];
    let mut text = move || {
        let (shape, squares) = (*random.pick(shapes), *random.pick(&squares));
        grid(&mut random, shape, squares)
    };
    std::iter::repeat_with(move || rules.parse(&text())).flatten().take(count)
}

fn least(board: &Board) -> (Board, bool) {
    let mut exchanged = board.clone();
    for square in exchanged.squares.iter_mut().filter(|square| [LEFT, RIGHT].contains(square)) {
        *square ^= LEFT ^ RIGHT;
    }
    (board.least_image(0..8), false).min((exchanged.least_image(0..8), true))
}

#[test]
fn bitboards_have_the_moves_components_and_normal_forms_of_bytes() {
    compare_with_bytes(&Stones(Amazons));
    compare_with_bytes(&Stones(Clobber));
    compare_with_bytes(&Stones(Konane));
    compare_with_bytes(&Stones(NoGo));
}

fn compare_with_bytes<G: StoneGame>(rules: &Stones<G>) {
    let shapes = [(3, 3), (4, 5), (8, 8), (7, 2), (1, 30), (3, 12), (11, 3), (9, 9), (1, 63)];
    let mut words = HashMap::new();
    for pieces in boards(rules, &shapes, 400) {
        let (board, mut parts) = (pieces.board(), Vec::new());
        for player in Player::BOTH {
            let mut moves = Vec::new();
            let visit = &mut |after| {
                moves.push(Pieces::from(after));
                Ok(())
            };
            G::moves_on_bytes(&board, colours(player), visit).unwrap();
            assert_eq!(
                rules.options(&Values::new().arena().budget, &pieces, player).unwrap(),
                moves
            );
        }
        let visit = &mut |part| {
            parts.push(Pieces::from(part));
            Ok(())
        };
        rules.split(&board, visit).unwrap();
        assert_eq!(rules.parts(&pieces).unwrap(), parts, "{pieces}");
        for part in parts {
            let ((normal, negated), bytes) = (rules.normalize(&part).unwrap(), part.board());
            assert_eq!((normal.board(), negated), least(&bytes), "{part}");
            assert_eq!(part.cmp(&normal), bytes.cmp(&normal.board()));
            if let Some(word) = rules.word(&normal) {
                assert_eq!(*words.entry(word).or_insert(normal.clone()), normal);
            }
        }
    }
}

#[test]
fn territories_and_shrunken_groups_keep_their_values() {
    check_reductions(&Stones(Amazons), &[(2, 4), (3, 3), (1, 9)]);
    check_reductions(&Stones(NoGo), &[(3, 4), (1, 13), (2, 6)]);
}

fn check_reductions<G: StoneGame>(rules: &Stones<G>, shapes: &[(usize, usize)]) {
    let (values, mut known, mut fired) = (Values::new(), HashMap::new(), 0);
    let mut plain =
        |pieces: &Pieces| naive(values.arena(), &read(G::NAME, &pieces.to_string()), &mut known);
    for part in boards(rules, shapes, 700).flat_map(|pieces| rules.parts(&pieces).unwrap()) {
        let integer = rules.integer(&part).map(|n| values.arena().integer(n).unwrap());
        if let Some(g) = integer.or_else(|| rules.simpler(&part).map(|simpler| plain(&simpler))) {
            assert_eq!(g, plain(&part), "{part}");
            fired += 1;
        }
    }
    assert!(fired > 50, "{fired}");
}
