//! The solver's bounds, its verdicts and the perfect player, against canonical values.

use super::samples::{self, options_of, read};
use super::values::naive;
use crate::engine::Playouts;
use crate::games::domineering::reserve::Reserve;
use crate::games::domineering::{Domineering, Squares};
use crate::play::{Strategy, Style, play_out};
use crate::rules::RulesExt;
use crate::solve::{ComponentValues, Wanted};
use crate::util::random::Random;
use crate::value::{Id, Values};
use crate::{Engine, Player, Position, Ruleset};

fn regions(seed: u64, count: usize) -> impl Iterator<Item = Squares> {
    let mut random = Random::new(seed, "regions", 0);
    let sizes = [(4, 4), (3, 6), (4, 5), (2, 10), (5, 5), (3, 9)];
    (0..count).flat_map(move |at| {
        let (rows, columns) = sizes[at % sizes.len()];
        let squares: &[u8] = if rows * columns > 20 { b"..#" } else { b".....#" };
        Domineering
            .parts(&samples::grid(&mut random, (rows, columns), squares).parse().unwrap())
            .unwrap()
    })
}

#[test]
fn counted_margins_never_exceed_the_value() {
    let values = Values::new();
    let (arena, evaluator) = (values.arena(), samples::evaluator(&values));
    let regions: Vec<Squares> = regions(1, 3000).collect();
    let sums = regions.iter().map(std::slice::from_ref).chain(regions.windows(2).step_by(3));
    for (parts, player) in sums.flat_map(|parts| Player::BOTH.map(|player| (parts, player))) {
        let mut reserve = Reserve::default();
        parts.iter().for_each(|part| reserve += part.reserve(player).unwrap());
        let g = arena.total(parts.iter().map(|part| evaluator.component(part).unwrap())).unwrap();
        let g = g.negated_if(player == Player::Right);
        let integer = |margin: i32| arena.integer(margin.into()).unwrap();
        assert!(arena.le(integer(reserve.margin_second()), g).unwrap(), "{parts:?}");
        if let Some(margin) = reserve.margin_first() {
            assert!(!arena.le(g, integer(margin)).unwrap(), "{parts:?}");
        }
    }
}

#[test]
fn the_sensible_moves_alone_give_the_same_value() {
    let (values, rules) = (Values::new(), Ruleset::default());
    let (arena, mut known, mut left_out) = (values.arena(), Default::default(), 0);
    let small = (2..=10).flat_map(|size| rules.regions(size).unwrap());
    let larger = regions(2, 1500)
        .filter(|region| region.size() <= 16)
        .map(|region| read("domineering", &region.to_string()));
    for region in small.chain(larger) {
        let [left, right] = Player::BOTH.map(|player| {
            let mut options = Vec::new();
            let visit = &mut |after: Squares| {
                options.push(naive(arena, &read("domineering", &after.to_string()), &mut known));
                Ok(())
            };
            region.inner::<Squares>().sensible_moves(player, visit).unwrap();
            left_out += options_of(&region, player).len() - options.len();
            options
        });
        assert_eq!(
            arena.game(&left, &right).unwrap(),
            naive(arena, &region, &mut known),
            "{region}"
        );
    }
    assert!(left_out > 1000, "{left_out}");
}

#[test]
fn the_solver_agrees_with_values_on_sums_and_its_moves_win() {
    let extras = [
        "0", "0", "0", "0", "0", "{0|^*}", "{v|0,*}", "1", "-2", "1/2", "*", "^", "+-1",
        "{2|-1/2}", "-3/4*", "Miny(1)",
    ];
    for rules in Ruleset::built_in() {
        let (values, mut random) = (Values::new(), Random::new(3, rules.name(), 0));
        let (arena, backend) = (values.arena(), rules.backend(&values, None).unwrap());
        let fixed = [0, 4, 9].map(ComponentValues::UpTo);
        for known in fixed.into_iter().chain([ComponentValues::Affordable]) {
            // This backend has proved nothing yet, and knows no values.
            let fresh = rules.backend(&values, None).unwrap();
            let solver = fresh.solver(known).unwrap();
            for _ in 0..if rules.is(&Ruleset::default()) { 400 } else { 25 } {
                let [first, second] = [(); 2].map(|()| samples::position(rules, &mut random));
                let extra = [(); 3].map(|()| arena.parse(random.pick::<&str>(&extras)).unwrap());
                let with = |position: &Position| {
                    let parts = [position, &second].map(|part| backend.compute(part).unwrap());
                    (
                        (extra.to_vec(), vec![position.clone(), second.clone()]),
                        arena.total(extra.into_iter().chain(parts)).unwrap(),
                    )
                };
                let player = *random.pick(&Player::BOTH);
                let wins =
                    |g: Id, player| arena.left_wins_first(g.negated_if(player == Player::Right));
                let (sum, g) = with(&first);
                assert_eq!(
                    solver.wins(&sum, player).unwrap(),
                    wins(g, player),
                    "{first:?} {second}"
                );
                let (sums, games): (Vec<_>, Vec<_>) =
                    options_of(&first, player).iter().map(with).unzip();
                let expected = (0..games.len()).filter(|&at| !wins(games[at], player.opponent()));
                assert!(
                    solver
                        .winning(&sums, player, Wanted { all: true, share: (0, 1) })
                        .unwrap()
                        .into_iter()
                        .eq(expected)
                );
            }
        }
    }
}

#[test]
fn values_that_are_never_added_are_decided_as_their_sum_is() {
    let (values, rules, mut random) =
        (Values::new(), Ruleset::named("clobber").unwrap(), Random::new(5, "apart", 0));
    let (arena, backend) = (values.arena(), rules.backend(&values, None).unwrap());
    let solver = backend.solver(ComponentValues::UpTo(0)).unwrap();
    let mut at_once = 0;
    for _ in 0..600 {
        let row = |_| {
            backend
                .compute(&rules.parse(&samples::grid(&mut random, (1, 8), b"xxo")).unwrap())
                .unwrap()
        };
        let (games, before) = (Vec::from_iter((0..4).map(row)), solver.nodes());
        let (g, nodes) = (
            arena.total(games.iter().copied()).unwrap(),
            games.iter().filter(|&&g| arena.as_leaf(g).is_none()).count(),
        );
        for player in Player::BOTH {
            let wins = solver.wins(&(games.clone(), Vec::new()), player).unwrap();
            assert_eq!(wins, arena.left_wins_first(g.negated_if(player == Player::Right)));
        }
        at_once += u32::from(nodes > 2 && solver.nodes() == before + 2);
    }
    assert!(at_once > 5, "the bounds in ups decided only {at_once}");
}

#[test]
fn the_perfect_player_never_loses_a_won_game() {
    let (values, rules) = (Values::new(), Ruleset::default());
    let backend = rules.backend(&values, None).unwrap();
    let agent = |strategy| backend.agent(Style::new(strategy));
    let (perfect, playouts) =
        (agent(Strategy::Perfect), Playouts::parse(&rules, "4x4,4x5,5x5,3x7", Some(10)).unwrap());
    for rival in ["random", "reader", "slipping", "perfect", "hottest"] {
        let rival = agent(rival.parse().unwrap());
        for (start, game) in
            playouts.starts.iter().flat_map(|start| (0..10).map(move |game| (start, game)))
        {
            let (g, first) =
                (backend.compute(&start.position).unwrap(), Player::BOTH[game as usize % 2]);
            let first_wins = values.arena().left_wins_first(g.negated_if(first == Player::Right));
            let (winner, (board, deal)) =
                (if first_wins { first } else { first.opponent() }, playouts.deal(start, game));
            let won = play_out(board, deal, &mut |position, side, random| {
                (if side == winner { &perfect } else { &rival })
                    .choose(position, side, random, None)
            });
            assert_eq!(won.unwrap(), winner);
        }
    }
}

#[test]
fn the_hottest_player_moves_in_the_hottest_component() {
    // Temperatures 1 and 5/4.
    let position = read("domineering", "..#...|..#...");
    let mut agent =
        Engine::new(&Values::new()).opponent(&position, Style::new(Strategy::Hottest), 1).unwrap();
    for player in Player::BOTH.into_iter().cycle().take(20) {
        let after = agent.choose(&position, player).unwrap().unwrap();
        assert!(after.to_string().split('|').all(|row| row.starts_with("..#")), "{after}");
    }
}
