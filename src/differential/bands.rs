//! Tables of bands and the bounds that rest on them, against exact values.

use super::samples::{self, grid};
use crate::eval::{Evaluator, sum_of};
use crate::games::domineering::band_table::{BandTable, BoxIndex};
use crate::games::domineering::bounds::DominoBounds;
use crate::games::domineering::{Domineering, Squares};
use crate::rules::grid::board::{BLOCKED, FREE, ORTHOGONAL};
use crate::rules::{Bounds, Player, RulesExt, Screened, StaticEval, Walls};
use crate::solve::{SearchContext, Sum, SumValues, walls};
use crate::util::random::Random;
use crate::value::{Id, Values};

fn value(evaluator: &Evaluator<Domineering>, board: &Squares) -> Id {
    let value = |part: &Squares| evaluator.component(part).map(Some);
    sum_of((&Domineering, evaluator.arena()), board, value).unwrap().unwrap()
}

#[test]
fn every_entry_of_a_small_table_is_at_most_the_exact_thermograph() {
    let values = Values::new();
    let evaluator = samples::evaluator(&values);
    for (rows, columns) in [(2, 8), (3, 5), (4, 4), (5, 3), (6, 2)] {
        let (table, mut inexact) = (BandTable::build(rows, columns, None).unwrap(), 0);
        let mut numbers = vec![false; BoxIndex::count(rows, columns) as usize];
        for band in 0..1u64 << (rows * columns) {
            let lines = (0..rows).map(|row| band >> (row * columns) << (64 - columns));
            let board = Squares::from_lines(rows as usize, columns as usize, lines);
            let exact = walls(values.arena(), value(&evaluator, &board)).unwrap().unwrap();
            let found = *table.get(band);
            assert_eq!(found.best(exact), exact, "{board}");
            assert_eq!((found.left[0], found.right[0]), (exact.left[0], exact.right[0]), "{board}");
            inexact += usize::from(found != exact);
            numbers[table.index.number(band)] = true;
        }
        assert!(inexact * 20 < 1 << (rows * columns), "{inexact} of {rows}x{columns}");
        assert!(numbers.iter().all(|&is_used| is_used));
    }
}

#[test]
fn a_number_too_fine_for_the_units_is_rounded_down() {
    let walls = Walls::from_options([2; 16], [3; 16]);
    assert_eq!((walls.left[0], walls.right[0], walls.mean()), (2, 2, 2));
}

#[test]
fn no_bound_contradicts_the_exact_value_of_a_near_tie() {
    let (values, mut random) = (Values::new(), Random::new(4, "near ties", 0));
    let (arena, context) =
        (values.arena(), SearchContext::new(samples::evaluator(&values)).unwrap());
    let (evaluator, [exact, tabled]) =
        (&*context.evaluator, [(); 2].map(|()| DominoBounds::default()));
    for (rows, columns) in [(2, 8), (3, 6), (4, 4)] {
        arena.budget.watch(|| tabled.0.build(rows, columns)).unwrap();
    }
    let extras = ["0", "1/2", "-1/512", "-1", "*", "+-1", "{0|-1}", "v", "{3|-9/4}", "1", "-1/4"];
    let mut claims = [0; 4];
    for at in 0..1500 {
        let size = [(4, 5), (5, 5), (3, 7), (6, 4), (2, 10), (7, 3)][at % 6];
        let board: Squares = grid(&mut random, size, b"....#").parse().unwrap();
        let (parts, g) = (Domineering.parts(&board).unwrap(), value(evaluator, &board));
        let (mut sum, mean) = (Sum::zero(), arena.number(arena.mean(g).unwrap()).unwrap());
        let known =
            arena.add(-mean, arena.parse(extras[random.below(extras.len())]).unwrap()).unwrap();
        sum.add(arena, known).unwrap();
        let (rest, whole) = (SumValues(&context, &sum), arena.add(g, known).unwrap());
        let wins = |g: Id, player| arena.left_wins_first(g.negated_if(player == Player::Right));
        for (bounds, player) in
            [&exact, &tabled].into_iter().flat_map(|it| Player::BOTH.map(|player| (it, player)))
        {
            if let Some(StaticEval::Wins(found)) =
                bounds.static_eval(&parts, player, &rest).unwrap()
            {
                assert_eq!(found, wins(whole, player), "{board}");
                claims[0] += 1;
            }
            for is_first in [true, false] {
                if bounds.deep_bound(&parts, (player, is_first), &rest).unwrap() {
                    assert_eq!(
                        wins(whole, if is_first { player } else { player.opponent() }),
                        is_first,
                        "{board}"
                    );
                    claims[1] += 1;
                }
            }
            for (at, part) in parts.iter().enumerate() {
                let others = arena.add(whole, -value(evaluator, part)).unwrap();
                let is_win = |after: &Squares| {
                    !wins(arena.add(others, value(evaluator, after)).unwrap(), player.opponent())
                };
                let some_move_wins =
                    Domineering.options(&arena.budget, part, player).unwrap().iter().any(is_win);
                let mut open = Vec::new();
                match bounds
                    .screen((&parts, at), player, &rest, &mut |it| open.push(it.after))
                    .unwrap()
                {
                    Screened::Unknown => continue,
                    Screened::Won => assert!(some_move_wins, "{board}"),
                    _ => assert_eq!(open.iter().any(is_win), some_move_wins, "{board}"),
                }
                claims[2 + usize::from(some_move_wins)] += 1;
            }
        }
    }
    assert!(claims.iter().all(|&count| count > 500), "{claims:?}");
}

#[test]
fn boards_of_256_bits_split_as_bytes_do_and_have_the_bounds_of_smaller_ones() {
    let mut random = Random::new(5, "wide", 0);
    for at in 0..300 {
        let (rows, columns) = [(6, 23), (17, 8), (3, 60), (14, 14), (50, 4)][at % 5];
        let board: Squares = grid(&mut random, (rows, columns), b"...##").parse().unwrap();
        let (mut parts, mut expected) = (Domineering.parts(&board).unwrap(), Vec::new());
        board.board().parts(ORTHOGONAL, &[FREE], BLOCKED, &mut |part| {
            expected.push(Squares::from_board(part))
        });
        expected.retain(|part| part.size() > 1);
        [&mut parts, &mut expected].into_iter().for_each(|list| list.sort());
        assert_eq!(parts, expected);
        // Blocked rows above a small board change nothing, but move it across the two halves.
        let small = grid(&mut random, (6, 9), b"....#");
        let [small, padded]: [Squares; 2] =
            ["", &"#########|".repeat(10)].map(|above| format!("{above}{small}").parse().unwrap());
        for player in Player::BOTH {
            assert_eq!(
                format!("{:?}", small.reserve(player)),
                format!("{:?}", padded.reserve(player))
            );
            let options = |board: &Squares| {
                let mut options = Vec::new();
                board
                    .sensible_moves(player, &mut |after| {
                        Domineering.parts(&after).map(|parts| options.push(parts))
                    })
                    .unwrap();
                options
            };
            assert_eq!(options(&small), options(&padded));
        }
    }
}
