//! The evaluator against ones that neither split, normalize nor reduce.

use std::collections::HashMap;

use super::Evaluator;
use crate::base::parallel;
use crate::base::random::Random;
use crate::rules::{
    Builtin, Col, Cutcake, Domineering, NodeKayles, Player, Ruleset, components_of, options_of,
    samples, with_ruleset,
};
use crate::value::{Arena, Class, Id, Values};

pub(crate) fn naive<P: Ruleset>(arena: &Arena, position: &P, known: &mut HashMap<P, Id>) -> Id {
    if let Some(&g) = known.get(position) {
        return g;
    }
    let [left, right] = Player::BOTH.map(|player| -> Vec<Id> {
        let options = options_of(position, player).unwrap();
        options.iter().map(|after| naive(arena, after, known)).collect()
    });
    let g = arena.game(&left, &right).unwrap();
    known.insert(position.clone(), g);
    g
}

/// The same for Domineering with no help from the ruleset: a position is a set of free squares.
fn by_subsets(arena: &Arena, text: &str) -> Id {
    fn value(
        arena: &Arena,
        dominoes: &[Vec<usize>; 2],
        free: usize,
        known: &mut [Option<Id>],
    ) -> Id {
        if known[free].is_none() {
            let [left, right] = dominoes.each_ref().map(|side| -> Vec<Id> {
                let legal = side.iter().filter(|&domino| domino & free == *domino);
                legal.map(|domino| value(arena, dominoes, free ^ domino, known)).collect()
            });
            known[free] = arena.game(&left, &right).ok();
        }
        known[free].unwrap()
    }
    let squares: Vec<usize> = text.match_indices('.').map(|square| square.0).collect();
    let dominoes = [text.find('|').unwrap_or(text.len()) + 1, 1].map(|step| {
        let domino = |(at, square): (usize, &usize)| {
            Some(1 << at | 1 << squares.binary_search(&(square + step)).ok()?)
        };
        squares.iter().enumerate().filter_map(domino).collect()
    });
    value(arena, &dominoes, (1 << squares.len()) - 1, &mut vec![None; 1 << squares.len()])
}

#[test]
fn every_ruleset_agrees_with_the_naive_evaluator_and_keeps_its_symmetries() {
    for &ruleset in Builtin::ALL {
        with_ruleset!(ruleset, P => {
            let (values, mut random) = (Values::new(), Random::new(1, P::NAME, 0));
            let evaluator = Evaluator::<P>::new(&values);
            let plain = |position: &P| naive(values.arena(), position, &mut HashMap::new());
            for _ in 0..150 {
                let position = samples::position::<P>(&mut random);
                assert_eq!(evaluator.position(&position).unwrap(), plain(&position), "{position}");
                for part in components_of(&position) {
                    let (normal, negated) = part.normalize();
                    assert_eq!(plain(&normal).negated_if(negated), plain(&part), "{part}");
                }
            }
        });
    }
}

#[test]
fn the_reductions_hold_on_every_region_of_up_to_twelve_squares() {
    let values = Values::new();
    let evaluator = Evaluator::new(&values);
    for size in 2..=12 {
        let agrees = |region: &Domineering| {
            let expected = by_subsets(values.arena(), &region.to_string());
            assert_eq!(evaluator.component(region)?, expected, "{region}");
            Ok(())
        };
        parallel::map(&Domineering::regions(size).unwrap(), agrees).unwrap();
    }
}

#[test]
fn regions_too_wide_for_a_word_have_the_same_values() {
    let (values, mut random) = (Values::new(), Random::new(2, "sprawl", 0));
    let evaluator = Evaluator::<Domineering>::new(&values);
    for _ in 0..40 {
        // Two long arms at a right angle, so that the box is large and the squares are few.
        let side = 9 + random.below(4);
        let mut rows = vec![vec!['#'; side]; side];
        (0..side).for_each(|at| (rows[0][at], rows[at][0]) = ('.', '.'));
        rows[1][random.below(side)] = '.';
        let text = rows.into_iter().map(String::from_iter).collect::<Vec<_>>().join("|");
        let position: Domineering = text.parse().unwrap();
        let arena = values.arena();
        let [left, right] = Player::BOTH.map(|player| -> Vec<Id> {
            let options = options_of(&position, player).unwrap();
            options.iter().map(|after| evaluator.position(after).unwrap()).collect()
        });
        let g = evaluator.position(&position).unwrap();
        assert_eq!(g, arena.game(&left, &right).unwrap(), "{text}");
        if side == 12 && random.below(4) == 0 {
            assert_eq!(g, naive(arena, &position, &mut HashMap::new()), "{text}");
        }
    }
}

#[test]
fn threads_that_share_one_position_get_the_value_of_one() {
    let values = Values::new();
    let board: Domineering = "4x6".parse().unwrap();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Evaluator::new(&values).compute_together(&board).unwrap())
    };
    assert_eq!(on(4), on(1));
}

#[test]
fn col_is_cold_and_cutcake_is_whole() {
    let (values, mut random) = (Values::new(), Random::new(3, "col", 0));
    let (arena, col) = (values.arena(), Evaluator::<Col>::new(&values));
    assert!(
        (0..2000).all(|_| arena.is_cold(col.position(&samples::position(&mut random)).unwrap()))
    );
    let cutcake = Evaluator::<Cutcake>::new(&values);
    let cake = |text: &str| cutcake.position(&text.parse().unwrap()).unwrap();
    for (rows, columns) in (1..20).flat_map(|rows| (1..20).map(move |columns| (rows, columns))) {
        assert_eq!(arena.class(cake(&format!("{rows}x{columns}"))), Class::Integer);
    }
    assert_eq!(arena.text(cake("2x8")).unwrap(), "3");
}

#[test]
fn node_kayles_on_paths_is_dawsons_chess() {
    let values = Values::new();
    let evaluator = Evaluator::<NodeKayles>::new(&values);
    let mut nimbers = vec![0u32];
    for length in 1..=100usize {
        let after =
            |at: usize| nimbers[at.saturating_sub(1)] ^ nimbers[(length - at).saturating_sub(2)];
        let options: Vec<u32> = (0..length).map(after).collect();
        nimbers.extend((0..).find(|nimber| !options.contains(nimber)));
        let g = evaluator.value(&format!("path:{length}").parse().unwrap()).unwrap();
        assert_eq!(g, values.nimber(nimbers[length]).unwrap());
    }
    assert_eq!(nimbers[..14], [0, 1, 1, 2, 0, 3, 1, 1, 0, 3, 3, 2, 2, 4]);
}
