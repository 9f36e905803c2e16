//! Charts. Those of a catalogue's page are narrow enough to read on a phone.

use std::collections::BTreeSet;

use crate::render::scene::{Anchor, FONT, Ink, Label, Mark, Point, Scene};
use crate::value::Dyadic;

const WIDTH: f64 = 300.0;
const HEIGHT: f64 = 190.0;

/// `1k` for 10^3.
fn power(exponent: u32) -> Label {
    let suffix = ["", "k", "M", "G"].get(exponent as usize / 3);
    Label::words(
        suffix.map_or(format!("1e{exponent}"), |suffix| {
            format!("{}{suffix}", 10u32.pow(exponent % 3))
        }),
    )
}

fn decades(most: f64) -> u32 {
    most.max(10.0).log10().ceil() as u32
}

/// Coverage against entries, on a logarithmic axis. A curve of few points shows them as dots.
pub(in crate::render) fn coverage(title: &str, curves: &[(&str, Vec<Point>)]) -> Scene {
    let mut scene = Scene::new(title);
    let decades = decades(
        curves.iter().flat_map(|curve| &curve.1).fold(1.0, |most, point| point.0.max(most)),
    );
    let place = |(entries, share): Point| {
        (entries.max(1.0).log10() / f64::from(decades) * WIDTH, -share * HEIGHT)
    };
    for quarter in 0..=4 {
        let y = -HEIGHT * f64::from(quarter) / 4.0;
        scene.line(&[(0.0, y), (WIDTH, y)], if quarter == 0 { Ink::RULE } else { Ink::FAINT }, 1.0);
        scene.text((-6.0, y), Label::words(format!("{}%", 25 * quarter)), Anchor::End);
    }
    for exponent in 0..=decades {
        let x = WIDTH * f64::from(exponent) / f64::from(decades);
        scene.line(&[(x, -HEIGHT), (x, 4.0)], Ink::FAINT, 1.0);
        scene.text((x, FONT + 2.0), power(exponent), Anchor::Middle);
    }
    scene.text((WIDTH / 2.0, 2.6 * FONT), Label::words("entries in the catalogue"), Anchor::Middle);
    for (series, (_, curve)) in curves.iter().enumerate() {
        let mut points: Vec<Point> = curve.iter().copied().map(place).collect();
        points.dedup_by(|next, last| next.0 - last.0 < 0.5);
        scene.line(&points, Ink::series(series), 2.0);
        if points.len() < 32 {
            points.iter().for_each(|&point| scene.dot(point, 3.0, Ink::series(series)));
        }
    }
    let entries = curves
        .iter()
        .enumerate()
        .map(|(series, curve)| (Ink::series(series), Label::words(curve.0)));
    scene.legend((0.0, 3.8 * FONT), entries);
    scene
}

/// A bar for each temperature, at its place on the axis, with a logarithmic height.
pub(in crate::render) fn temperatures(title: &str, counts: &[Point]) -> Scene {
    let mut scene = Scene::new(title);
    let decades = decades(counts.iter().fold(1.0, |most, count| count.1.max(most)));
    let hottest = counts.iter().fold(1.0, |most, count| count.0.ceil().max(most));
    let across = |temperature: f64| 10.0 + (temperature + 1.0) / (hottest + 1.0) * (WIDTH - 20.0);
    // A count of one stands half a decade high, so that it shows.
    let up = |count: f64| -(count.log10() + 0.5) / (f64::from(decades) + 0.5) * HEIGHT;
    for exponent in 0..=decades {
        let y = up(10f64.powi(exponent as i32));
        scene.line(&[(0.0, y), (WIDTH, y)], Ink::FAINT, 1.0);
        scene.text((-6.0, y), power(exponent), Anchor::End);
    }
    let gap =
        counts.windows(2).map(|pair| across(pair[1].0) - across(pair[0].0)).fold(12.0, f64::min);
    let width = (gap - 2.0).max(1.0);
    for &(temperature, count) in counts.iter().filter(|count| count.1 >= 1.0) {
        let (corner, size) = ((across(temperature) - width / 2.0, up(count)), (width, -up(count)));
        let fill = Some(Ink::series(usize::from(temperature > 0.0)));
        scene.marks.push(Mark::Box { corner, size, fill, edge: None });
    }
    scene.line(&[(0.0, 0.0), (WIDTH, 0.0)], Ink::RULE, 1.0);
    for tick in (-1..=hottest as i64).step_by(hottest as usize / 8 + 1) {
        scene.text((across(tick as f64), FONT + 2.0), Label::value(tick), Anchor::Middle);
    }
    scene.text((WIDTH / 2.0, 2.6 * FONT), Label::words("temperature"), Anchor::Middle);
    scene
}

/// A column against n. The heights are labelled at the least, the greatest, and others that have room.
pub(in crate::render) fn series(title: &str, column: &str, terms: &[(i64, Dyadic)]) -> Scene {
    let mut scene = Scene::new(title);
    let (Some(first), Some(last)) = (terms.first(), terms.last()) else { return scene };
    let heights = BTreeSet::from_iter(terms.iter().map(|term| term.1));
    let (least, most) = (*heights.first().unwrap_or(&first.1), *heights.last().unwrap_or(&first.1));
    let (width, span) = (1.5 * WIDTH, last.0.abs_diff(first.0).max(1));
    let across = |n: i64| 8.0 + n.abs_diff(first.0) as f64 / span as f64 * width;
    let up = |term: Dyadic| {
        -8.0 - term.beyond(least) / most.beyond(least).max(f64::MIN_POSITIVE) * HEIGHT
    };
    let mut labelled: Vec<f64> = Vec::new();
    let mut simplest = Vec::from_iter(heights);
    simplest.sort_by_key(|height| height.exponent());
    for height in [least, most].into_iter().chain(simplest) {
        if labelled.iter().all(|y| (y - up(height)).abs() > 1.3 * FONT) {
            labelled.push(up(height));
            scene.line(&[(-4.0, up(height)), (width + 16.0, up(height))], Ink::FAINT, 1.0);
            scene.text((-7.0, up(height)), Label::value(height), Anchor::End);
        }
    }
    let mut steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
    let step = steps.find(|&step| span / step.unsigned_abs() < 10).unwrap_or(i64::MAX);
    let start = first.0.saturating_add((step - first.0.rem_euclid(step)) % step);
    for n in (start..=last.0).step_by(step as usize) {
        scene.line(&[(across(n), 0.0), (across(n), 4.0)], Ink::RULE, 1.0);
        scene.text((across(n), FONT + 2.0), Label::value(n), Anchor::Middle);
    }
    scene.line(&[(0.0, -HEIGHT - 16.0), (0.0, 0.0), (width + 16.0, 0.0)], Ink::RULE, 1.0);
    scene.text((width / 2.0, 2.6 * FONT), Label::words("n"), Anchor::Middle);
    scene.text(
        (0.0, -HEIGHT - 16.0 - FONT),
        Label::words(column.replace('_', " ")),
        Anchor::Middle,
    );
    // Terms that fall on one spot are drawn once.
    let mut taken = BTreeSet::new();
    for (x, y) in terms.iter().map(|term| (across(term.0), up(term.1))) {
        if taken.insert((x as i64, y as i64)) {
            scene.dot((x, y), if terms.len() > 100 { 1.5 } else { 3.0 }, Ink::series(0));
        }
    }
    scene
}
