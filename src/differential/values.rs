//! The engine against ones that neither split, normalize nor reduce.

use std::collections::HashMap;

use super::samples::{self, options_of, read};
use crate::util::parallel;
use crate::util::random::Random;
use crate::value::{Arena, Class, Id, Values};
use crate::{Engine, Player, Position, Ruleset};

pub(super) fn naive(arena: &Arena, position: &Position, known: &mut HashMap<Position, Id>) -> Id {
    if let Some(&g) = known.get(position) {
        return g;
    }
    let [left, right] = Player::BOTH.map(|player| {
        let mut options = Vec::new();
        let visit = &mut |after| {
            options.push(naive(arena, &after, known));
            Ok(())
        };
        position.each_move(player, visit).map(|()| options).unwrap()
    });
    let g = arena.game(&left, &right).unwrap();
    known.insert(position.clone(), g);
    g
}

/// A naive evaluator of Domineering that uses nothing of the ruleset: a position is a set of free
/// squares.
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
    for rules in Ruleset::built_in() {
        let (values, mut random) = (Values::new(), Random::new(1, rules.name(), 0));
        let engine = Engine::new(&values);
        let plain = |position: &Position| naive(values.arena(), position, &mut HashMap::new());
        for _ in 0..150 {
            let position = samples::position(rules, &mut random);
            assert_eq!(engine.id(&position).unwrap(), plain(&position), "{position:?}");
            for part in position.components().unwrap() {
                let (normal, negated) = part.normalize(engine.budget()).unwrap();
                assert_eq!(plain(&normal).negated_if(negated), plain(&part), "{part:?}");
            }
        }
    }
}

#[test]
fn the_reductions_hold_on_every_region_of_up_to_twelve_squares() {
    let values = Values::new();
    let engine = Engine::new(&values);
    for size in 2..=12 {
        let agrees = |region: &Position| {
            let expected = by_subsets(values.arena(), &region.to_string());
            assert_eq!(engine.id(region)?, expected, "{region}");
            Ok(())
        };
        parallel::map(&Ruleset::default().regions(size).unwrap(), agrees).unwrap();
    }
}

#[test]
fn regions_too_wide_for_a_word_have_the_same_values() {
    let (values, mut random) = (Values::new(), Random::new(2, "sprawl", 0));
    let engine = Engine::new(&values);
    for _ in 0..40 {
        // Two long arms at a right angle, so that the box is large and the squares are few.
        let side = 9 + random.below(4);
        let mut rows = vec![vec!['#'; side]; side];
        (0..side).for_each(|at| (rows[0][at], rows[at][0]) = ('.', '.'));
        rows[1][random.below(side)] = '.';
        let text = rows.into_iter().map(String::from_iter).collect::<Vec<_>>().join("|");
        let position = read("domineering", &text);
        let arena = values.arena();
        let [left, right] = Player::BOTH.map(|player| -> Vec<Id> {
            let options = options_of(&position, player);
            options.iter().map(|after| engine.id(after).unwrap()).collect()
        });
        let g = engine.id(&position).unwrap();
        assert_eq!(g, arena.game(&left, &right).unwrap(), "{text}");
        if side == 12 && random.below(4) == 0 {
            assert_eq!(g, naive(arena, &position, &mut HashMap::new()), "{text}");
        }
    }
}

#[test]
fn threads_that_share_one_position_get_the_value_of_one() {
    let values = Values::new();
    let board = "4x6".parse().unwrap();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| samples::evaluator(&values).compute_together(&board).unwrap())
    };
    assert_eq!(on(4), on(1));
}

#[test]
fn col_is_cold_and_cutcake_is_whole() {
    let (values, mut random) = (Values::new(), Random::new(3, "col", 0));
    let (arena, engine) = (values.arena(), Engine::new(&values));
    assert!((0..2000).all(|_| arena.is_cold(
        engine.id(&samples::position(&Ruleset::named("col").unwrap(), &mut random)).unwrap()
    )));
    let cake = |text: &str| engine.id(&read("cutcake", text)).unwrap();
    for (rows, columns) in (1..20).flat_map(|rows| (1..20).map(move |columns| (rows, columns))) {
        assert_eq!(arena.class(cake(&format!("{rows}x{columns}"))), Class::Integer);
    }
    assert_eq!(arena.text(cake("2x8")).unwrap(), "3");
}

#[test]
fn node_kayles_on_paths_is_dawsons_chess() {
    let values = Values::new();
    let engine = Engine::new(&values);
    let mut nimbers = vec![0u32];
    for length in 1..=100usize {
        let after =
            |at: usize| nimbers[at.saturating_sub(1)] ^ nimbers[(length - at).saturating_sub(2)];
        let options: Vec<u32> = (0..length).map(after).collect();
        nimbers.extend((0..).find(|nimber| !options.contains(nimber)));
        let g = engine.value(&read("node-kayles", &format!("path:{length}"))).unwrap().0;
        assert_eq!(g, values.nimber(nimbers[length]).unwrap());
    }
    assert_eq!(nimbers[..14], [0, 1, 1, 2, 0, 3, 1, 1, 0, 3, 3, 2, 2, 4]);
}
