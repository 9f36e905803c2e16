//! The bit tricks against the byte-a-square board, and the enumerations against known counts.

use std::collections::BTreeSet;

use super::samples::{self, read};
use crate::games::domineering::{Domineering, Squares};
use crate::games::stones::{Clobber, Konane, Stones};
use crate::rules::grid::board::{BLOCKED, Board, FREE, ORTHOGONAL, STEPS};
use crate::rules::{Fit, Layout, Reductions, Rules, RulesExt};
use crate::search::sketch;
use crate::util::budget::Budget;
use crate::util::random::Random;
use crate::{Engine, Limits, Player, Position, Ruleset, Values};

/// The normal form of each component, in order.
fn normal_forms(ruleset: &str, text: &str) -> Vec<(Position, bool)> {
    let mut forms = Engine::new(&Values::new()).normalize(&read(ruleset, text)).unwrap();
    forms.sort();
    forms
}

/// Boards on both sides of each representation's limit.
fn boards(seed: u64, squares: &'static [u8]) -> impl Iterator<Item = Board> {
    let mut random = Random::new(seed, "boards", 0);
    let sizes = [(3, 4), (8, 8), (8, 9), (1, 40), (3, 20), (20, 3), (10, 11), (11, 11), (2, 70)];
    (0..900).map(move |at| {
        let (rows, columns) = sizes[at % sizes.len()];
        let size = (rows - random.below(rows.min(2)), columns - random.below(2));
        Stones(Konane).parse(&samples::grid(&mut random, size, squares)).unwrap().board()
    })
}

fn walked(board: &Board, steps: &[(isize, isize)], inside: &[u8]) -> Vec<Board> {
    let mut parts = Vec::new();
    board.parts_by_walking(steps, inside, BLOCKED, &mut |part| parts.push(part));
    parts.sort();
    parts
}

#[test]
fn splitting_by_masks_agrees_with_walking() {
    for board in boards(1, b"..##xo") {
        for (steps, inside) in [(ORTHOGONAL, &b".xo"[..]), (&STEPS, b".xo"), (ORTHOGONAL, b"xo")] {
            let mut parts = Vec::new();
            board.parts(steps, inside, BLOCKED, &mut |part| parts.push(part));
            parts.sort();
            assert_eq!(parts, walked(&board, steps, inside), "{board}");
        }
    }
}

#[test]
fn bitboards_move_split_and_normalize_as_plain_boards_do() {
    for board in boards(2, b"...##") {
        let position = Squares::from_board(board.clone());
        assert_eq!(position.to_string(), board.to_string());
        for (player, step) in [(Player::Left, (1, 0)), (Player::Right, (0, 1))] {
            let place = |(at, row, column)| {
                let (next, ..) = board.ray((row, column), step).next()?;
                let mut after = board.clone();
                (after.squares[at], after.squares[next]) = (BLOCKED, BLOCKED);
                [at, next].iter().all(|&at: &usize| board.squares[at] == FREE).then_some(after)
            };
            let options =
                Domineering.options(&Budget::new(Limits::new()), &position, player).unwrap();
            assert!(options.iter().map(Squares::board).eq(board.places().filter_map(place)));
        }
        let mut parts = walked(&board, ORTHOGONAL, &[FREE]);
        parts.retain(|part| part.squares.len() > 1);
        let mut components = Domineering.parts(&position).unwrap();
        components.sort_by_key(Squares::board);
        assert!(components.iter().map(Squares::board).eq(parts.iter().cloned()), "{board}");
        for (component, part) in components.iter().zip(&parts) {
            let (normal, negated) = component.normalize();
            assert_eq!(normal, Squares::from_board(part.least_image(0..8)));
            assert_eq!(negated, part.least_image(0..8) != part.least_image(0..4));
            assert_eq!(component.images(), part.distinct_images(4));
        }
    }
}

#[test]
fn every_image_of_a_board_with_pieces_has_one_normal_form() {
    for board in boards(3, b".#xxoo").take(90) {
        let forms = |board: &Board| {
            BTreeSet::from_iter(
                normal_forms("clobber", &board.to_string()).into_iter().map(|form| form.0),
            )
        };
        let images = (0..8).map(|image| board.image(image)).chain([Stones(Clobber)
            .negative(&board.clone().into())
            .unwrap()
            .unwrap()
            .board()]);
        images.for_each(|image| assert_eq!(forms(&image), forms(&board)));
    }
}

#[test]
fn texts_read_back_and_components_are_their_own_only_part() {
    let budget = Budget::new(Limits::new());
    for rules in Ruleset::built_in() {
        let (mut random, mut words) =
            (Random::new(4, rules.name(), 0), std::collections::HashMap::new());
        let any_game = crate::engine::AnyGame(Some(rules.clone()));
        for position in (0..400).map(|_| samples::position(rules, &mut random)) {
            assert_eq!(rules.parse(&position.to_string()).unwrap(), position);
            for part in position.components().unwrap() {
                let (normal, _) = part.normalize(&budget).unwrap();
                assert_eq!(rules.parse(&normal.to_string()).unwrap(), normal);
                assert_eq!(normal.components().unwrap(), std::slice::from_ref(&normal));
                assert_eq!(normal.normalize(&budget).unwrap(), (normal.clone(), false));
                let word = any_game.word(&normal);
                let namesake = word.and_then(|word| words.insert(word, normal.clone()));
                assert!(namesake.is_none_or(|namesake| namesake == normal));
            }
        }
    }
}

#[test]
fn regions_number_the_free_polyominoes() {
    let counts = (2..=11).map(|size| Ruleset::default().regions(size).unwrap().len());
    assert!(counts.eq([1, 2, 5, 12, 35, 108, 369, 1285, 4655, 17073]));
}

#[test]
fn a_box_keeps_exactly_the_regions_that_fit() {
    let fit = Fit::new(5, 3);
    for size in 2..=10 {
        let mut boxed = BTreeSet::new();
        for batch in Ruleset::default().batches(size, Some(fit)).unwrap() {
            batch(&mut |region| {
                assert!(boxed.insert(region));
                Ok(())
            })
            .unwrap();
        }
        let all = Ruleset::default().regions(size).unwrap().into_iter();
        assert_eq!(boxed, all.filter(|region| sketch::fits(region, fit)).collect());
    }
}

#[test]
fn regions_number_the_connected_graphs() {
    let counts = (1..=8).map(|size| Ruleset::named("snort").unwrap().regions(size).unwrap().len());
    assert!(counts.eq([1, 1, 2, 6, 21, 112, 853, 11117]));
}

#[test]
fn relabelling_a_graph_keeps_its_normal_forms() {
    let mut random = Random::new(5, "graphs", 0);
    for _ in 0..1000 {
        let graph = samples::position(&Ruleset::named("snort").unwrap(), &mut random);
        let Layout { sites, edges, .. } = graph.layout().unwrap();
        let mut names: Vec<usize> = (0..sites.len()).collect();
        (1..names.len()).for_each(|at| names.swap(at, random.below(at + 1)));
        let mut marks = vec!['#'; sites.len() + 1];
        names.iter().zip(&sites).for_each(|(&name, &site)| marks[name] = site.into());
        let edge = |&(a, b): &(usize, usize)| format!("{}-{},", names[a], names[b]);
        let edges: String = edges.iter().flatten().map(edge).collect();
        let text = format!("edges:{edges}0-{}@{}", sites.len(), String::from_iter(marks));
        assert_eq!(
            normal_forms("snort", &text),
            normal_forms("snort", &graph.to_string()),
            "{graph}"
        );
    }
}

#[test]
fn graph6_reads_as_nauty_writes_it() {
    let graph = |text: &str| read("col", text);
    assert_eq!(graph("g6:Ch"), graph("path:4"));
    assert_eq!(graph(">>graph6<<C~"), graph("complete:4"));
    assert_eq!(graph("DQc"), graph("edges:0-2,0-4,1-3,3-4"));
    let long = graph(&format!("g6:~??~_{}", "?".repeat(325)));
    assert_eq!(long.layout().map(|l| (l.sites.len(), l.edges)), Some((63, Some(vec![(0, 1)]))));
    assert_eq!(graph(&long.to_string()), long);
}

#[test]
fn a_varied_position_is_one_component() {
    for rules in Ruleset::built_in() {
        let (mut random, mut parent, mut met) =
            (Random::new(6, rules.name(), 0), None, BTreeSet::new());
        for _ in 0..300 {
            parent = sketch::vary(rules, parent.as_ref(), &mut random).unwrap();
            parent = parent.filter(|child| child.size() < 20);
            parent.iter().for_each(|child| assert_eq!(child.components().unwrap().len(), 1));
            met.extend(parent.clone());
        }
        assert!(met.len() >= 10, "{rules:?}");
    }
}
