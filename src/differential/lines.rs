//! Repeats, classes, directions, the hex lattice and boards that wrap, against a walker of text that
//! splits nothing and knows no symmetry.

use std::collections::{BTreeSet, HashMap};

use super::samples::grid;
use crate::rules::grid::board::Board;
use crate::util::random::Random;
use crate::{Engine, Part, Question, Ruleset, Value, Values};

/// The directions in turn round the compass.
const COMPASS: [(&str, (i32, i32)); 8] = [
    ("n", (-1, 0)),
    ("ne", (-1, 1)),
    ("e", (0, 1)),
    ("se", (1, 1)),
    ("s", (1, 0)),
    ("sw", (1, -1)),
    ("w", (0, -1)),
    ("nw", (-1, -1)),
];

/// Each square of a rule is what it may hold, what it becomes, and whether it repeats.
#[derive(Clone)]
struct Rule {
    squares: Vec<(String, char, bool)>,
    directions: Vec<usize>,
}

impl Rule {
    fn plain(before: &str, after: &str, directions: &[usize]) -> Self {
        let squares = before.chars().zip(after.chars()).map(|(old, new)| (old.into(), new, false));
        Self { squares: squares.collect(), directions: directions.into() }
    }

    fn text(&self) -> String {
        let side = |is_old: bool| {
            String::from_iter(self.squares.iter().map(|(old, new, repeats)| {
                let square = if !is_old {
                    new.to_string()
                } else if old.len() > 1 {
                    format!("[{old}]")
                } else {
                    old.clone()
                };
                if *repeats { format!("({square})*") } else { square }
            }))
        };
        let directions = Vec::from_iter(self.directions.iter().map(|&at| COMPASS[at].0));
        format!("{} -> {} @ {}", side(true), side(false), directions.join(","))
    }
}

/// Plays the rest of a rule on the rest of a line of squares, in every way.
fn rewrite(
    rule: &[(String, char, bool)],
    line: &[usize],
    board: &[u8],
    found: &mut BTreeSet<Vec<u8>>,
) {
    let Some((old, new, repeats)) = rule.first() else {
        found.insert(board.into());
        return;
    };
    if *repeats {
        rewrite(&rule[1..], line, board, found);
    }
    if let Some(&at) = line.first().filter(|&&at| old == "?" || old.contains(char::from(board[at])))
    {
        let mut after = board.to_vec();
        after[at] = if *new == '?' { board[at] } else { *new as u8 };
        rewrite(&rule[usize::from(!repeats)..], &line[1..], &after, found);
    }
}

fn options(text: &str, rules: &[Rule]) -> Vec<String> {
    let (kind, rest) = text.split_once(':').unwrap_or(("", text));
    let (rows, columns) =
        (rest.split('|').count() as i32, rest.find('|').unwrap_or(rest.len()) as i32);
    let mut found = BTreeSet::new();
    for (rule, start) in rules.iter().flat_map(|rule| (0..rows * columns).map(move |at| (rule, at)))
    {
        for (down, across) in rule.directions.iter().map(|&at| COMPASS[at].1) {
            let mut line = Vec::new();
            for far in 0.. {
                let (row, column) = (start / columns + far * down, start % columns + far * across);
                let row = if kind == "torus" { row.rem_euclid(rows) } else { row };
                let column = if kind.is_empty() { column } else { column.rem_euclid(columns) };
                let at = text.len() as i32 - rest.len() as i32 + row * (columns + 1) + column;
                if !(0..rows).contains(&row)
                    || !(0..columns).contains(&column)
                    || line.contains(&(at as usize))
                {
                    break;
                }
                line.push(at as usize);
            }
            rewrite(&rule.squares, &line, text.as_bytes(), &mut found);
        }
    }
    found
        .into_iter()
        .map(|after| String::from_utf8(after).unwrap())
        .filter(|after| after != text)
        .collect()
}

/// `None` if play can go on for ever.
fn naive(
    values: &Values,
    sides: &[Vec<Rule>; 2],
    text: &str,
    met: &mut HashMap<String, Option<Value>>,
) -> Option<Value> {
    if let Some(&known) = met.get(text) {
        return known;
    }
    met.insert(text.into(), None);
    let mut side = |rules| {
        options(text, rules)
            .iter()
            .map(|after| naive(values, sides, after, met))
            .collect::<Option<Vec<_>>>()
    };
    let g = values.game(&side(&sides[0])?, &side(&sides[1])?).unwrap();
    *met.entry(text.into()).insert_entry(Some(g)).get()
}

/// Compares a position's value, normal forms and outcome. It says whether play from it ends.
fn check(engine: &Engine, rules: &Ruleset, sides: &[Vec<Rule>; 2], text: &str) -> bool {
    let (values, about) = (engine.values(), format!("{text} under {:?}", rules.identity()));
    let met = &mut HashMap::new();
    let Some(expected) = naive(values, sides, text, met) else {
        assert!(
            rules.parse(text).is_err_and(|cause| cause.to_string().contains("for ever")),
            "{about}"
        );
        return false;
    };
    let position = rules.parse(text).unwrap_or_else(|cause| panic!("{cause}: {about}"));
    assert_eq!(engine.value(&position).unwrap().0, expected, "{about}");
    let mut sum = values.parse("0").unwrap();
    for (normal, negated) in engine.normalize(&position).unwrap() {
        assert_eq!(engine.normalize(&normal).unwrap(), [(normal.clone(), false)], "{about}");
        let (g, spelt) =
            (naive(values, sides, &normal.to_string(), met).unwrap(), normal.to_string());
        sum = values.add(sum, if negated { -g } else { g }).unwrap();
        if normal.size() <= 3
            && !spelt.contains(':')
            && let Ok(regions) = rules.regions(normal.size())
        {
            assert_eq!(
                regions.iter().filter(|&it| *it == normal).count(),
                1,
                "{normal} of {about}"
            );
        }
    }
    assert_eq!(sum, expected, "{about}");
    let question = Question::new([Part::Position(position)]).reach(0);
    assert_eq!(
        Engine::new(values).solve(&question).unwrap().outcome(),
        Some(values.outcome(expected)),
        "{about}"
    );
    true
}

fn board(random: &mut Random, shapes: &[(usize, usize)], squares: &[u8]) -> String {
    let (kind, shape) = (*random.pick(&["", "cylinder:", "torus:"]), *random.pick(shapes));
    format!("{kind}{}", grid(random, shape, squares))
}

fn random_rule(random: &mut Random, is_hex: bool) -> Rule {
    let square = |random: &mut Random, repeats: bool| {
        let old = *random.pick(&["x", "x", "o", ".", ".", "xo", ".o", "?"]);
        let new = if old == "?" || (repeats && random.below(3) > 0) {
            '?'
        } else {
            *random.pick(&['#', '#', '.', 'x', 'o', '?'])
        };
        (old.to_string(), new, repeats)
    };
    let repeats = *random.pick(&[
        &[false, false][..],
        &[false, true, false],
        &[false, true],
        &[true, false, true],
        &[false; 3],
    ]);
    let known: &[usize] = if is_hex { &[0, 1, 2, 4, 5, 6] } else { &[0, 1, 2, 3, 4, 5, 6, 7] };
    let directions = if random.below(2) == 0 {
        known.into()
    } else {
        vec![*random.pick(known), *random.pick(known)]
    };
    Rule { squares: repeats.iter().map(|&repeats| square(random, repeats)).collect(), directions }
}

#[test]
fn random_rules_along_lines_agree_with_walking_the_text() {
    let (values, mut random, mut counts) = (Values::new(), Random::new(1, "lines", 0), [0; 2]);
    let engine = Engine::new(&values);
    for _ in 0..400 {
        let is_hex = random.below(3) == 0;
        let left = Vec::from_iter((0..=random.below(2)).map(|_| random_rule(&mut random, is_hex)));
        let kind = random.below(4);
        let other = |rule: &Rule| {
            let swap = |c| {
                if c == 'x' {
                    'o'
                } else if c == 'o' {
                    'x'
                } else {
                    c
                }
            };
            let squares =
                rule.squares.iter().map(|it| (it.0.chars().map(swap).collect(), swap(it.1), it.2));
            match kind {
                0 => rule.clone(),
                1 => Rule { squares: squares.collect(), ..rule.clone() },
                2 => Rule {
                    directions: rule.directions.iter().map(|at| (14 - at) % 8).collect(),
                    ..rule.clone()
                },
                _ => random_rule(&mut random, is_hex),
            }
        };
        let sides = [left.clone(), left.iter().map(other).collect()];
        let [left, right] =
            sides.each_ref().map(|side| Vec::from_iter(side.iter().map(Rule::text)));
        let lattice = if is_hex { "hex" } else { "square" };
        let file =
            format!("name = 'random'\nlattice = '{lattice}'\nleft = {left:?}\nright = {right:?}");
        let rules = match Ruleset::from_toml(&file) {
            Ok(rules) => rules,
            Err(cause) => {
                assert!(
                    ["changes nothing", "one of its edges"]
                        .iter()
                        .any(|it| cause.to_string().contains(it)),
                    "{cause}"
                );
                continue;
            }
        };
        let stored = Ruleset::from_toml(rules.identity().rule_file().unwrap());
        assert!(
            stored
                .map_or_else(|cause| cause.to_string().contains("at most 64"), |it| it.is(&rules)),
            "{file}"
        );
        let letters = Vec::from_iter(
            "..xxo#".bytes().filter(|&it| rules.parse(&char::from(it).to_string()).is_ok()),
        );
        let is_far_reaching = file.contains("?)*");
        for _ in 0..if letters.is_empty() { 0 } else { 5 } {
            let shapes = [(2, 3), (3, 2), (1, 5), (2, 2), (1, 9), (3, 3)];
            let (shapes, blocks) = (&shapes[..if is_far_reaching { 4 } else { 6 }], b"#");
            let text = board(&mut random, shapes, &[&letters[..], blocks].concat());
            counts[usize::from(check(&engine, &rules, &sides, &text))] += 1;
        }
    }
    assert!(counts[0] > 30 && counts[1] > 500, "{counts:?}");
}

#[test]
fn the_least_rotation_is_the_first_of_them_all() {
    let mut random = Random::new(1, "rotations", 0);
    for _ in 0..500 {
        let text = board(&mut random, &[(3, 3), (2, 5), (4, 2), (1, 6)], b"..#");
        let board = Board::parse_wrapped(&text, |grid| Board::parse(grid, Some, "")).unwrap();
        assert_eq!(board.least_wrapped(0..8), board.wrapped_images(0..8).pop_first(), "{text}");
    }
}

#[test]
fn coded_games_wrap_as_their_rules_say() {
    let (values, mut random) = (Values::new(), Random::new(1, "wrap", 0));
    let (engine, all) = (Engine::new(&values), [0, 2, 4, 6]);
    let domino = |directions| vec![Rule::plain("..", "##", directions)];
    for (name, sides, squares) in [
        ("domineering", [domino(&[4]), domino(&[2])], &b"...#"[..]),
        ("cram", [domino(&all), domino(&all)], b"...#"),
        (
            "clobber",
            [vec![Rule::plain("xo", ".x", &all)], vec![Rule::plain("ox", ".o", &all)]],
            b".xxoo",
        ),
    ] {
        for _ in 0..100 {
            let text =
                board(&mut random, &[(3, 3), (2, 4), (4, 2), (1, 7), (5, 1), (2, 2)], squares);
            assert!(check(&engine, &Ruleset::named(name).unwrap(), &sides, &text));
        }
    }
}
