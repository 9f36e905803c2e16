//! The solver's bounds, its verdicts and the perfect player, against canonical values.

use super::*;
use crate::base::random::Random;
use crate::eval::Evaluator;
use crate::eval::tests::naive;
use crate::rules::{
    Builtin, Domineering, Player, Ruleset, components_of, options_of, samples, with_ruleset,
};
use crate::value::{Id, Values};

fn regions(seed: u64, count: usize) -> impl Iterator<Item = Domineering> {
    let mut random = Random::new(seed, "regions", 0);
    let sizes = [(4, 4), (3, 6), (4, 5), (2, 10), (5, 5), (3, 9)];
    (0..count).flat_map(move |at| {
        let (rows, columns) = sizes[at % sizes.len()];
        let squares: &[u8] = if rows * columns > 20 { b"..#" } else { b".....#" };
        components_of(&samples::grid(&mut random, (rows, columns), squares).parse().unwrap())
    })
}

#[test]
fn counted_margins_never_exceed_the_value() {
    let values = Values::new();
    let (arena, evaluator) = (values.arena(), Evaluator::new(&values));
    let regions: Vec<Domineering> = regions(1, 3000).collect();
    let sums = regions.iter().map(std::slice::from_ref).chain(regions.windows(2).step_by(3));
    for (parts, player) in sums.flat_map(|parts| Player::BOTH.map(|player| (parts, player))) {
        let mut reserve = crate::rules::Reserve::default();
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
fn the_bounds_from_bands_never_claim_too_much() {
    let values = Values::new();
    let (arena, evaluator, bands) =
        (values.arena(), Evaluator::new(&values), bands::Bands::new(&values));
    let extras = ["0", "1/2", "-1/128", "-1", "*", "+-1", "{0|-1}", "v", "{3|-9/4}"]
        .map(|text| arena.parse(text).unwrap());
    let mut claims = [0; 2];
    for (region, player) in
        regions(4, 2000).flat_map(|region| Player::BOTH.map(|player| (region.clone(), player)))
    {
        let own = evaluator.component(&region).unwrap().negated_if(player == Player::Right);
        let estimate = bands.estimate(&region.lines(player).unwrap()).unwrap();
        assert!(-(-arena.mean(own).unwrap()).ceil_scaled(6) >= estimate.mean.into(), "{region}");
        for extra in extras {
            let (g, estimate) = (
                arena.add(own, extra).unwrap(),
                estimate.plus(bands::Estimate::of(arena, extra).unwrap()),
            );
            assert!(!estimate.wins_first() || arena.left_wins_first(g), "{region}");
            assert!(!estimate.wins_second() || !arena.left_wins_first(-g), "{region}");
            claims[usize::from(estimate.wins_second())] += usize::from(estimate.wins_first());
        }
    }
    assert!(claims[0] > 1000 && claims[1] > 1000, "{claims:?}");
}

#[test]
fn the_sensible_moves_alone_give_the_same_value() {
    let values = Values::new();
    let (arena, mut known) = (values.arena(), Default::default());
    let small = (2..=10).flat_map(|size| Domineering::regions(size).unwrap());
    let mut left_out = 0;
    for region in small.chain(regions(2, 1500).filter(|region| region.size() <= 16)) {
        let [left, right] = Player::BOTH.map(|player| {
            let mut options = Vec::new();
            let visit = &mut |after| {
                options.push(naive(arena, &after, &mut known));
                Ok(())
            };
            region.sensible_moves(player, visit).unwrap();
            left_out += options_of(&region, player).unwrap().len() - options.len();
            options
        });
        let g = arena.game(&left, &right).unwrap();
        assert_eq!(g, naive(arena, &region, &mut known), "{region}");
    }
    assert!(left_out > 1000, "{left_out}");
}

#[test]
fn the_solver_agrees_with_values_on_sums_and_its_moves_win() {
    let extras = ["0", "0", "1", "-2", "1/2", "*", "^", "+-1", "{2|-1/2}", "-3/4*", "Miny(1)"];
    for &ruleset in Builtin::ALL {
        with_ruleset!(ruleset, P => {
            let (values, mut random) = (Values::new(), Random::new(3, P::NAME, 0));
            let (arena, evaluator) = (values.arena(), &Evaluator::<P>::new(&values));
            for reach in [0, 4, 9] {
                let lookup = move |part: &P| {
                    (part.size() <= reach).then(|| evaluator.component(part)).transpose()
                };
                let solver = Solver::new(&values, 20, Box::new(lookup)).unwrap();
                for _ in 0..if ruleset == Builtin::Domineering { 400 } else { 25 } {
                    let [first, second] = [(); 2].map(|()| samples::position::<P>(&mut random));
                    let extra = arena.parse(random.pick::<&str>(&extras)).unwrap();
                    let with = |position: &P| -> (Sum<P>, Id) {
                        let (mut sum, mut g) = (Sum::of_value(extra), extra);
                        for part in [position, &second] {
                            solver.include(&mut sum, part).unwrap();
                            g = arena.add(g, evaluator.position(part).unwrap()).unwrap();
                        }
                        (sum, g)
                    };
                    let player = *random.pick(&Player::BOTH);
                    let wins = |g: Id, player| arena.left_wins_first(g.negated_if(player == Player::Right));
                    let (sum, g) = with(&first);
                    assert_eq!(solver.wins(&sum, player).unwrap(), wins(g, player), "{first} {second}");
                    let (sums, games): (Vec<_>, Vec<_>) =
                        options_of(&first, player).unwrap().iter().map(with).unzip();
                    let expected = (0..games.len()).filter(|&at| !wins(games[at], player.opponent()));
                    assert!(solver.winning(&sums, player, true).unwrap().into_iter().eq(expected));
                }
            }
        });
    }
}

#[test]
fn the_perfect_player_never_loses_a_won_game() {
    let values = Values::new();
    let evaluator = Evaluator::<Domineering>::new(&values);
    let agent = |strategy| Agent::new(&evaluator, Style::new(strategy), 25).unwrap();
    let perfect = agent(Strategy::Perfect);
    let boards = Boards::<Domineering>::parse("4x4,4x5,5x5,3x7", Some(10)).unwrap();
    for rival in ["random", "reader", "slipping", "perfect", "hottest"] {
        let rival = agent(rival.parse().unwrap());
        for (board, game) in boards.games() {
            let g = evaluator.position(&board.position).unwrap();
            let first = Player::BOTH[game as usize % 2];
            let first_wins = values.arena().left_wins_first(g.negated_if(first == Player::Right));
            let winner = if first_wins { first } else { first.opponent() };
            let agents = Player::BOTH.map(|side| if side == winner { &perfect } else { &rival });
            assert_eq!(
                play_out(agents, (board, game), 1, &mut |_| {}, &mut |_| {}).unwrap(),
                winner
            );
        }
    }
}

#[test]
fn the_hottest_player_moves_in_the_hottest_component() {
    let values = Values::new();
    let evaluator = Evaluator::<Domineering>::new(&values);
    let agent = Agent::new(&evaluator, Style::new(Strategy::Hottest), 0).unwrap();
    // Temperatures 1 and 5/4.
    let position = "..#...|..#...".parse().unwrap();
    for (game, player) in Player::BOTH.into_iter().cycle().take(20).enumerate() {
        let random = &mut Random::new(1, "hottest", game as u64);
        let after = agent.choose(&position, player, random, &mut |_| {}).unwrap().unwrap();
        assert!(after.to_string().split('|').all(|row| row.starts_with("..#")), "{after}");
    }
}
