//! Heap games and Hackenbush by their own methods, against plain play.

use std::collections::HashMap;

use super::samples::{options_of, read};
use crate::util::random::Random;
use crate::{Engine, Part, Player, Position, Value, Values};

/// The nim values of the heaps below `count`, from every move of a code's digits.
fn plain(digit: impl Fn(usize) -> u32, is_unequal: bool, count: usize) -> Vec<usize> {
    let mut found = vec![0];
    for heap in 1..count {
        let mut seen = vec![false; 2 * count.next_power_of_two()];
        for (rest, digit) in
            (0..=heap).map(|take| (heap - take, digit(take))).filter(|it| it.1 != 0)
        {
            seen[found.get(rest).copied().unwrap_or(0)] |=
                digit & (if rest == 0 { 1 } else { 2 }) != 0;
            for a in 1..rest {
                seen[found[a] ^ found[rest - a]] |=
                    digit & 4 != 0 && !(is_unequal && 2 * a == rest);
                (1..if digit & 8 == 0 { 0 } else { rest - a })
                    .for_each(|b| seen[found[a] ^ found[b] ^ found[rest - a - b]] = true);
            }
        }
        found.push(seen.iter().take_while(|&&it| it).count());
    }
    found
}

#[test]
fn nim_values_are_those_of_a_plain_loop() {
    let (values, mut random) = (Values::new(), Random::new(1, "heaps", 0));
    let engine = Engine::new(&values);
    let check = |name: &str, expected: Vec<usize>| {
        for (heap, n) in expected.into_iter().enumerate().rev().step_by(3) {
            let g = engine.value(&read(name, &heap.to_string())).unwrap().0;
            assert_eq!(g, values.nimber(n as u32).unwrap(), "{heap} in {name}");
        }
    };
    check("grundy", plain(|take| if take == 0 { 4 } else { 0 }, true, 2000));
    check(
        "all-but:2,3,7",
        plain(|take| if [0, 2, 3, 7].contains(&take) { 0 } else { 3 }, false, 200),
    );
    check(
        "octal:0.1(37)",
        plain(|take| [[0, 1], [3, 7]][usize::from(take > 1)][take % 2], false, 200),
    );
    // These three have a sparse space.
    let sparse = [[0, 1, 6, 0], [0, 1, 2, 7], [0, 6, 0, 0]].map(|digits| (digits, 2000));
    let drawn = (0..60).map(|at| {
        let radix = if at % 4 == 0 { 16 } else { 8 };
        let digits = [
            4 * random.below(radix / 4),
            random.below(radix),
            random.below(radix),
            random.below(radix),
        ];
        (digits.map(|digit| digit as u32), if radix == 16 { 90 } else { 400 })
    });
    for (digits @ [a, b, c, d], count) in sparse.into_iter().chain(drawn) {
        check(
            &format!("hexadecimal:{a:X}.{b:X}{c:X}{d:X}"),
            plain(|take| *digits.get(take).unwrap_or(&0), false, count),
        );
    }
}

fn played(values: &Values, position: &Position, met: &mut HashMap<Position, Value>) -> Value {
    if let Some(&g) = met.get(position) {
        return g;
    }
    let [left, right] = Player::BOTH.map(|player| {
        Vec::from_iter(options_of(position, player).iter().map(|after| played(values, after, met)))
    });
    *met.entry(position.clone()).or_insert(values.game(&left, &right).unwrap())
}

#[test]
fn fusion_and_the_colon_principle_agree_with_play() {
    let (values, mut random) = (Values::new(), Random::new(1, "hackenbush", 0));
    let engine = Engine::new(&values);
    for _ in 0..400 {
        let colours = *random.pick(&[&[""][..], &["L", "R"], &["", "L", "R"]]);
        let (count, extra) = (3 + random.below(5), random.below(4));
        let edge = |at: usize| {
            let end = if at < count { at + 1 } else { random.below(count + 1) };
            format!("{}-{end}{}", random.below(at.min(count) + 1), random.pick(colours))
        };
        let text = format!("edges:{}", Vec::from_iter((0..count + extra).map(edge)).join(","));
        let position = read("hackenbush", &text);
        assert_eq!(
            engine.value(&position).unwrap().0,
            played(&values, &position, &mut HashMap::new()),
            "{text}"
        );
    }
}

#[test]
fn partizan_heaps_agree_with_play() {
    let values = Values::new();
    for name in ["subtraction:1,3/2,3", "subtraction:4,6/10", "subtraction:7/3,5"] {
        let met = &mut HashMap::new();
        for position in (0..120).map(|heap| read(name, &heap.to_string())) {
            let (g, engine) = (played(&values, &position, met), Engine::new(&values));
            for gift in ["0", "*", "1/2", "v"].map(|text| values.parse(text).unwrap()) {
                let parts = [Part::Position(position.clone()), Part::Value(gift)];
                let found = engine.solve(&crate::Question::new(parts)).unwrap().outcome();
                assert_eq!(found, Some(values.outcome(values.add(g, gift).unwrap())));
            }
            assert_eq!(Engine::new(&values).value(&position).unwrap().0, g);
        }
    }
}

#[test]
fn wythoffs_table_agrees_with_play() {
    let (values, met) = (Values::new(), &mut HashMap::new());
    for position in (0..70).map(|heap| read("wythoff", &format!("{heap},{}", heap * 7 % 61))) {
        assert_eq!(
            Engine::new(&values).value(&position).unwrap().0,
            played(&values, &position, met)
        );
    }
}

#[test]
fn nim_products_follow_their_definition() {
    let (values, mut table) = (Values::new(), [[0; 40]; 40]);
    for (a, b) in (0..40).flat_map(|a| (0..40).map(move |b| (a, b))) {
        let known = &table;
        let options =
            (0..a).flat_map(|c| (0..b).map(move |d| known[c][b] ^ known[a][d] ^ known[c][d]));
        let options = std::collections::HashSet::<u32>::from_iter(options);
        table[a][b] = (0..=options.len() as u32).find(|n| !options.contains(n)).unwrap();
        assert_eq!(
            values.parse(&format!("nim_product(*{a}, *{b})")).unwrap(),
            values.nimber(table[a][b]).unwrap()
        );
    }
}
