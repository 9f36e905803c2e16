//! Thermographs as books draw them: the tax upwards, and greater values to the left.

use crate::analysis::figures::Thermogram;
use crate::render::scene::{Anchor, FONT, Ink, Label, Mark, Point, Scene};
use crate::value::{Corner, Dyadic};

/// The ticks of an axis: each number once, with the first tier in which its label has room. Earlier
/// numbers choose first.
fn ticks(
    numbers: Vec<Dyadic>,
    place: impl Fn(Dyadic) -> f64,
    room: impl Fn(Dyadic) -> f64,
) -> Vec<(Dyadic, f64)> {
    let mut kept: Vec<(Dyadic, f64)> = Vec::new();
    for number in numbers {
        if kept.iter().all(|old| old.0 != number) {
            let clashes =
                |old: Dyadic| (place(old) - place(number)).abs() < (room(old) + room(number)) / 2.0;
            let is_free = |&tier: &f64| !kept.iter().any(|old| old.1 == tier && clashes(old.0));
            kept.extend((0..u32::MAX).map(f64::from).find(is_free).map(|tier| (number, tier)));
        }
    }
    kept
}

/// All on one pair of axes, with one scale on both so that walls slope at 45°. `extent` is the
/// longer axis's length, and a small picture goes without a legend.
pub(in crate::render) fn thermographs(games: &[&Thermogram], extent: f64) -> Scene {
    let captions: Vec<String> = games.iter().map(|game| Label::of(&game.1).plain()).collect();
    let mut scene = Scene::new(format!("Thermograph of {}", captions.join(" and ")));
    let walls = || games.iter().flat_map(|game| &game.0);
    // The feet of the masts come first, then the stops, then the bends.
    let mut corners: Vec<Corner> = walls().filter_map(|wall| wall.last().copied()).collect();
    corners.extend(walls().map(|wall| wall[0]).chain(walls().flatten().copied()));
    let (taxes, stops): (Vec<Dyadic>, Vec<Dyadic>) = corners.into_iter().unzip();
    let least = stops.iter().copied().min().unwrap_or_default();
    let span = stops.iter().map(|stop| stop.beyond(least)).fold(0.0, f64::max);
    let hottest = taxes.iter().map(|tax| tax.beyond(Dyadic::ZERO)).fold(0.0, f64::max);
    let scale = if span > 0.0 { extent / span.max(1.6 * hottest) } else { 0.0 };
    let across = |stop: Dyadic| (span - stop.beyond(least)) * scale;
    let up = |tax: Dyadic| -tax.beyond(Dyadic::ZERO) * scale;
    let margin = if span > 0.0 { extent / 10.0 } else { extent / 2.0 };
    let (left, right) = (-margin, span * scale + margin);
    let top = (-hottest * scale - extent / 6.0).min(-extent / 3.0);

    scene.line(&[(left, top), (left, 0.0), (right, 0.0)], Ink::RULE, 1.0);
    let taxes = ticks([taxes, vec![Dyadic::ZERO]].concat(), up, |_| FONT + 2.0);
    let widest = taxes.iter().map(|tax| Label::value(tax.0).width()).fold(0.0, f64::max) + 8.0;
    for (tax, tier) in taxes {
        let end = left - 4.0 - tier * widest;
        scene.line(&[(end, up(tax)), (right, up(tax))], Ink::FAINT, 1.0);
        scene.text((end - 3.0, up(tax)), Label::value(tax), Anchor::End);
    }
    let mut lowest = 0.0;
    for (stop, tier) in ticks(stops, across, |stop| Label::value(stop).width() + 4.0) {
        let drop = tier * 1.5 * FONT;
        scene.line(&[(across(stop), top), (across(stop), 4.0 + drop)], Ink::FAINT, 1.0);
        scene.text((across(stop), FONT + 2.0 + drop), Label::value(stop), Anchor::Middle);
        lowest = drop.max(lowest);
    }
    for (series, game) in games.iter().enumerate() {
        for (side, wall) in game.0.iter().enumerate() {
            let mut points: Vec<Point> =
                wall.iter().map(|&(tax, stop)| (across(stop), up(tax))).collect();
            points.extend(points.last().filter(|_| side == 0).map(|foot| (foot.0, top)));
            // Later games are dashed in turn, so that one lying on another hides less of it.
            let (ink, dashed) = (Ink::series(series), series % 2 == 1);
            scene.marks.push(Mark::Line { points, ink, width: 2.2, dashed });
        }
    }
    if extent > 150.0 {
        scene.text((left, top - FONT), Label::words("tax"), Anchor::Middle);
        let entry =
            |(series, game): (usize, &&Thermogram)| (Ink::series(series), Label::of(&game.1));
        scene.legend((left, lowest + 2.6 * FONT), games.iter().enumerate().map(entry));
    }
    scene
}
