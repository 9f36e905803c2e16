//! Each operator and property against its definition, on the public API and with no shortcut.

use std::cmp::Ordering::{Greater, Less};

use crate::util::Cell;
use crate::util::random::Random;
use crate::value::Class;
use crate::{Outcome, Value, Values};

struct Worker(Values, Random);

impl Worker {
    fn new() -> Self {
        Self(Values::new(), Random::new(1, "operators", 0))
    }

    fn read(&self, text: &str) -> Value {
        self.0.parse(text).unwrap()
    }

    fn random(&mut self, depth: u32, leaves: &[&str]) -> Value {
        if depth == 0 || self.1.below(5) == 0 {
            let leaf = *self.1.pick(leaves);
            return self.read(leaf);
        }
        let sides = [(); 2].map(|()| {
            Vec::from_iter((0..=self.1.below(2)).map(|_| self.random(depth - 1, leaves)))
        });
        self.game(sides)
    }

    fn game(&self, [left, right]: [Vec<Value>; 2]) -> Value {
        self.0.game(&left, &right).unwrap()
    }

    fn options(&self, g: Value) -> [Vec<Value>; 2] {
        self.0.options(g).unwrap().into()
    }

    fn sum(&self, games: &[Value]) -> Value {
        games.iter().fold(self.0.zero(), |sum, &g| self.0.add(sum, g).unwrap())
    }

    fn apply(&self, name: &str, arguments: &[Value]) -> Value {
        self.0.apply(name, arguments).unwrap()
    }

    fn is_infinitesimal(&self, g: Value) -> bool {
        self.0.left_stop(g) == 0.into() && self.0.right_stop(g) == 0.into()
    }

    fn companion(&self, g: Value) -> Value {
        if g == self.0.zero() {
            return self.read("*");
        }
        let mut sides = self
            .options(g)
            .map(|side| Vec::from_iter(side.into_iter().map(|it| self.companion(it))));
        for (side, winner) in sides.iter_mut().zip([Outcome::Left, Outcome::Right]) {
            side.extend((self.0.outcome(g) == winner).then(|| self.0.zero()));
        }
        self.game(sides)
    }

    fn ordinal_sum(&self, g: Value, h: Value) -> Value {
        let mut sides = self.options(g);
        for (side, tops) in sides.iter_mut().zip(self.options(h)) {
            side.extend(tops.into_iter().map(|top| self.ordinal_sum(g, top)));
        }
        self.game(sides)
    }

    fn product(&self, g: Value, h: Value) -> Value {
        let mut sides = [Vec::new(), Vec::new()];
        for (first, second) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            for &a in &self.options(g)[first] {
                for &b in &self.options(h)[second] {
                    sides[first ^ second].push(self.sum(&[
                        self.product(a, h),
                        self.product(g, b),
                        -self.product(a, b),
                    ]));
                }
            }
        }
        self.game(sides)
    }

    fn gains(&self, g: Value) -> Vec<Value> {
        [g, -g]
            .into_iter()
            .flat_map(|g| self.options(g)[0].clone().into_iter().map(move |it| self.sum(&[it, -g])))
            .collect()
    }

    fn norton(&self, g: Value, unit: Value) -> Value {
        if self.0.class(g) == Class::Integer {
            let times = self.0.left_stop(g).to_integer();
            return self
                .sum(&vec![if times < 0 { -unit } else { unit }; times.unsigned_abs() as usize]);
        }
        let side = |g| {
            let options = self.options(g)[0].clone().into_iter().map(|it| self.norton(it, unit));
            Vec::from_iter(options.flat_map(|it| {
                self.gains(unit).into_iter().map(move |gain| self.sum(&[it, unit, gain]))
            }))
        };
        self.game([side(g), side(-g).into_iter().map(|it| -it).collect()])
    }

    /// Whether every line of play reaches a number in a count of moves of this parity.
    fn has_temper(&self, g: Value, is_odd: bool) -> bool {
        match self.0.class(g) {
            Class::Integer | Class::Number => !is_odd,
            _ => self.options(g).concat().into_iter().all(|it| self.has_temper(it, !is_odd)),
        }
    }

    fn followers(&self, g: Value) -> std::collections::HashSet<Value> {
        self.options(g).concat().into_iter().flat_map(|it| self.followers(it)).chain([g]).collect()
    }
}

const ANY: &[&str] = &["0", "*", "1", "-1", "1/2", "2", "-3/2*", "^", "*2", "vv*", "^*3", "1v"];
const SMALL: &[&str] = &["0", "*", "^", "v", "*2", "^*"];

#[test]
fn companions_products_and_ordinal_sums_follow_their_definitions() {
    let mut worker = Worker::new();
    for _ in 0..150 {
        let (g, h, short) =
            (worker.random(2, ANY), worker.random(1, &ANY[..8]), worker.random(1, &ANY[..5]));
        assert_eq!(worker.apply("companion", &[g]), worker.companion(g), "{:?}", worker.0.text(g));
        assert_eq!(worker.apply("ordinal_sum", &[g, h]), worker.ordinal_sum(g, h));
        assert_eq!(worker.apply("norton", &[h, short]), worker.norton(h, short));
        let other = worker.random(1, &ANY[..5]);
        assert_eq!(worker.apply("conway_product", &[other, short]), worker.product(other, short));
        assert_eq!(worker.apply("times", &[worker.read("-3"), h]), worker.sum(&[-h; 3]));
    }
}

#[test]
fn a_reduced_form_is_near_and_is_shared_by_all_that_are_near() {
    let mut worker = Worker::new();
    for _ in 0..400 {
        let (g, small) = (worker.random(3, ANY), worker.random(2, SMALL));
        let reduced = worker.apply("reduced", &[g]);
        assert!(worker.is_infinitesimal(worker.sum(&[g, -reduced])));
        for small in [small, worker.read("Tiny(1)")] {
            assert_eq!(worker.apply("reduced", &[worker.sum(&[g, small])]), reduced);
        }
        // No option is within an infinitesimal of being dominated or reversible.
        let nearly_at_most =
            |a: Value, b: Value| worker.0.left_stop(worker.sum(&[a, -b])) <= 0.into();
        for g in [reduced, -reduced].into_iter().filter(|&g| worker.0.class(g) > Class::Number) {
            let [lefts, _] = worker.options(g);
            assert!(worker.0.left_stop(g) > worker.0.right_stop(g));
            assert!(lefts.iter().all(|a| lefts.iter().all(|b| a == b || !nearly_at_most(*a, *b))));
            let mut hot = lefts.iter().filter(|&&it| worker.0.class(it) > Class::Number);
            assert!(
                hot.all(|&it| worker.options(it)[1].iter().all(|&reply| !nearly_at_most(reply, g)))
            );
        }
    }
}

#[test]
fn an_atomic_weight_is_found_just_where_a_multiple_of_up_is_near() {
    let (mut worker, mut counts) = (Worker::new(), [0; 2]);
    let leaves = [SMALL, &["Tiny(1)", "Miny(2)", "{1|0}", "{0|-1}", "{1|*}", "{1|^^}"]].concat();
    let (up, far) = (worker.read("^"), worker.read("^*64"));
    let usual = "0 1 -1 2 -2 3 -3 1/2 -1/2 * 1* -1*".split(' ');
    let usual = Vec::from_iter(usual.map(|text| worker.read(text)));
    for _ in 0..600 {
        let g = worker.random(3, &leaves);
        let fits = |weight: Value| {
            let error = worker.sum(&[g, -worker.apply("norton", &[weight, up])]);
            worker.0.compare(error, far).unwrap() == Some(Less)
                && worker.0.compare(error, -far).unwrap() == Some(Greater)
        };
        if worker.is_infinitesimal(g) {
            let weight = worker.0.atomic_weight(g);
            counts[usize::from(weight.is_ok())] +=
                usize::from(worker.0.property(g, "all_small").unwrap() == false.into());
            assert!(
                weight.map_or_else(|_| !usual.iter().copied().any(fits), fits),
                "{:?}",
                worker.0.text(g)
            );
        }
    }
    assert!(counts[1] > 30, "{counts:?}");
}

#[test]
fn an_uptimal_expansion_gives_back_its_digits() {
    let mut worker = Worker::new();
    for _ in 0..150 {
        let mut digits =
            Vec::from_iter((0..worker.1.below(4)).map(|_| worker.1.below(7) as i64 - 3));
        digits.push(*worker.1.pick(&[1, -1, 2]));
        let nimber = worker.1.below(4) as u32;
        let terms = String::from_iter(
            (1..).zip(&digits).map(|(power, digit)| format!(" + {digit}·^<{power}>")),
        );
        let found =
            worker.0.uptimal(worker.read(&format!("1/2*{nimber}{terms}"))).unwrap().expect(&terms);
        assert_eq!((found.digits, found.nimber), (digits, nimber));
    }
    for text in ["Tiny(1)", "+-1", "+-{*,^}", "norton(1/2, ^)"] {
        assert_eq!(worker.0.uptimal(worker.read(text)).unwrap(), None, "{text}");
    }
}

#[test]
fn properties_follow_their_definitions() {
    let mut worker = Worker::new();
    for round in 0..300 {
        let g = worker.random(2, [ANY, SMALL, &["1", "0", "-2"]][round % 3]);
        let (property, followers) =
            (|name| worker.0.property(g, name).unwrap(), worker.followers(g));
        let temper =
            [(false, "even"), (true, "odd")].into_iter().find(|it| worker.has_temper(g, it.0));
        assert_eq!(property("temper"), Cell::from(temper.map(|it| it.1)));
        assert_eq!(property("followers"), followers.len().into());
        let is_even_handed =
            |&it: &Value| worker.options(it)[0].is_empty() == worker.options(it)[1].is_empty();
        assert_eq!(property("all_small"), followers.iter().all(is_even_handed).into());
        let (gains, best) = (worker.gains(g), worker.0.incentives(g).unwrap());
        for &gain in &gains {
            let is_beaten =
                gains.iter().any(|&other| worker.0.compare(gain, other).unwrap() == Some(Less));
            assert_eq!(best.iter().filter(|&&it| it == gain).count(), usize::from(!is_beaten));
        }
    }
}
