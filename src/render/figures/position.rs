//! Grids and graphs, with each component in a colour of its own.

use std::f64::consts::TAU;

use crate::analysis::figures::Diagram;
use crate::render::scene::{Anchor, FONT, Ink, Label, Mark, Point, Scene};
use crate::rules::{Layout, column_name};

const SQUARE: f64 = 28.0;
const EDGE: f64 = 52.0;
const VERTEX: f64 = 11.0;

/// The players' colours come last, so that few components are shaded like a piece.
fn shade(component: usize) -> Ink {
    Ink::series(component + 2).faded(0.4)
}

fn player(site: u8) -> Option<Ink> {
    [b"xLl", b"oRr"].iter().position(|signs| signs.contains(&site)).map(Ink::series)
}

fn letter(component: usize) -> String {
    column_name(component).to_uppercase()
}

/// Draws a position with each component, given as its sites, coloured and lettered.
pub(in crate::render) fn lettered(layout: &Layout, components: &[&[usize]], title: &str) -> Scene {
    let mut owners = vec![None; layout.sites.len()];
    for (component, sites) in components.iter().enumerate() {
        sites.iter().for_each(|&site| owners[site] = Some(component));
    }
    let mut scene = sites(layout, &owners, title);
    for (component, sites) in components.iter().enumerate().filter(|_| components.len() > 1) {
        let empty = sites.iter().find(|&&site| layout.sites[site] == b'.');
        let (x, y) = scene.sites[*empty.unwrap_or(&sites[0])];
        let at = if layout.edges.is_some() { (x + VERTEX + 3.0, y - VERTEX - 3.0) } else { (x, y) };
        scene.text(at, Label::words(letter(component)), Anchor::Middle);
    }
    scene
}

/// Draws a position with its components lettered, and their values listed beneath.
pub(in crate::render) fn diagram(Diagram { layout, components }: &Diagram, title: &str) -> Scene {
    let mut scene =
        lettered(layout, &Vec::from_iter(components.iter().map(|part| &*part.0)), title);
    let ((left, top), (_, height)) = scene.bounds();
    let entries = components.iter().enumerate().map(|(component, (_, caption))| {
        let name = if components.len() > 1 { letter(component) + ": " } else { String::new() };
        (shade(component), Label::words(name).then(Label::of(caption)))
    });
    scene.legend((left + 6.0, top + height + FONT / 2.0), entries);
    scene
}

/// Draws a position with nothing that shows its components.
pub(in crate::render) fn bare(layout: &Layout, title: &str) -> Scene {
    let mut scene = sites(layout, &vec![None; layout.sites.len()], title);
    for mark in &mut scene.marks {
        // With no shade on the free squares, the blocked ones must be darker.
        if let Mark::Box { fill: Some(ink), .. } = mark {
            *ink = Ink::RULE;
        }
    }
    scene
}

/// Draws one component, with no labels.
pub(in crate::render) fn shape(layout: &Layout, title: &str) -> Scene {
    let mut scene = sites(layout, &vec![Some(0); layout.sites.len()], title);
    scene.marks.retain(|mark| !matches!(mark, Mark::Box { fill: Some(Ink(_, ..0.2)), .. }));
    scene
}

fn sites(layout: &Layout, owners: &[Option<usize>], title: &str) -> Scene {
    let mut scene = Scene::new(title);
    let on_grid = |columns: usize, step: f64| {
        let place = |site: usize| ((site % columns) as f64 * step, (site / columns) as f64 * step);
        (0..owners.len()).map(place).collect()
    };
    let Some(edges) = &layout.edges else {
        let places: Vec<Point> = on_grid(layout.columns.unwrap_or(1), SQUARE);
        for ((&site, &(x, y)), owner) in layout.sites.iter().zip(&places).zip(owners) {
            let (corner, size) = ((x - SQUARE / 2.0, y - SQUARE / 2.0), (SQUARE, SQUARE));
            scene.marks.push(match site {
                b'#' | b'_' => Mark::Box { corner, size, fill: Some(Ink::FAINT), edge: None },
                _ => Mark::Box { corner, size, fill: owner.map(shade), edge: Some(Ink::RULE) },
            });
            if site.is_ascii_alphabetic() && !b"xo".contains(&site) {
                scene.text((x, y), Label::words(char::from(site)), Anchor::Middle);
            } else if let Some(ink) = player(site) {
                // Right's pieces are rings, so that the two differ in print without colour.
                let ring = (0..=24).map(|step| f64::from(step) * TAU / 24.0);
                let ring: Vec<Point> =
                    ring.map(|turn| (x + 8.0 * turn.cos(), y + 8.0 * turn.sin())).collect();
                if site == b'x' {
                    scene.dot((x, y), 10.0, ink)
                } else {
                    scene.line(&ring, ink, 4.0)
                }
            }
        }
        return Scene { sites: places, ..scene };
    };
    let places = layout.columns.map_or_else(|| spread(owners.len(), edges), |c| on_grid(c, EDGE));
    for (at, &(a, b)) in edges.iter().enumerate() {
        let is_alike = |other: &&(usize, usize)| [(a, b), (b, a)].contains(other);
        let (earlier, all) =
            (edges[..at].iter().filter(is_alike).count(), edges.iter().filter(is_alike).count());
        // Parallel edges bow to either side, and loops nest.
        let bow = (earlier as f64 - (all - 1) as f64 / 2.0) * if a < b { 1.0 } else { -1.0 };
        let points =
            if a == b { loop_at(places[a], earlier) } else { curve(places[a], places[b], bow) };
        edge(&mut scene, &points, layout.edge_marks.get(at).copied());
    }
    for (vertex, (&site, &centre)) in layout.sites.iter().zip(&places).enumerate() {
        let painted = player(site).filter(|_| site.is_ascii_uppercase()).map(|ink| ink.faded(0.85));
        let (fill, edge) =
            (painted.or(owners[vertex].map(shade)), player(site).or(Some(Ink::RULE)));
        scene.marks.push(Mark::Disc { centre, radius: VERTEX, fill, edge });
        let name = match site {
            b'.' => vertex.to_string(),
            _ => char::from(site).into(),
        };
        scene.text(centre, Label::words(name), Anchor::Middle);
    }
    Scene { sites: places, ..scene }
}

/// The points of an edge, from the rim of one vertex to the rim of another.
fn curve(from: Point, to: Point, bow: f64) -> Vec<Point> {
    let (length, (x, y)) = (distance(from, to).max(2.0 * VERTEX), (to.0 - from.0, to.1 - from.1));
    let (rim, steps) = (VERTEX / length, if bow == 0.0 { 1 } else { 10 });
    let point = |step: u8| {
        let along = rim + (1.0 - 2.0 * rim) * f64::from(step) / f64::from(steps);
        let aside = 56.0 * bow * along * (1.0 - along) / length;
        (from.0 + x * along - y * aside, from.1 + y * along + x * aside)
    };
    (0..=steps).map(point).collect()
}

fn loop_at((x, y): Point, earlier: usize) -> Vec<Point> {
    let radius = VERTEX + 5.0 * earlier as f64;
    let ring = (0..=32).map(|step| f64::from(step) * TAU / 32.0);
    let ring = ring.map(|turn| (x + radius * turn.sin(), y - radius - 4.0 + radius * turn.cos()));
    ring.filter(|&point| distance(point, (x, y)) >= VERTEX - 1.0).collect()
}

/// A player's edge is lettered too, so that it reads in print without colour.
fn edge(scene: &mut Scene, points: &[Point], mark: Option<u8>) {
    let ([.., before, tip], ink) = (points, mark.and_then(player)) else { return };
    scene.line(points, ink.unwrap_or(Ink::RULE), if ink.is_some() { 2.6 } else { 1.2 });
    let length = distance(*before, *tip).max(1e-6);
    let (x, y) = ((tip.0 - before.0) / length, (tip.1 - before.1) / length);
    if mark == Some(b'>') {
        let barb = |side: f64| (tip.0 - 8.0 * x + side * y, tip.1 - 8.0 * y - side * x);
        scene.line(&[barb(3.5), *tip, barb(-3.5)], Ink::RULE, 1.2);
    } else if let Some(letter) = mark.filter(|_| ink.is_some()) {
        let (a, b) = (points[(points.len() - 1) / 2], points[points.len() / 2]);
        let beside = ((a.0 + b.0) / 2.0 + 9.0 * y, (a.1 + b.1) / 2.0 - 9.0 * x);
        scene.text(beside, Label::words(char::from(letter)), Anchor::Middle);
    }
}

fn distance(a: Point, b: Point) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

/// Places vertices so that their distances on the page are near those in the graph, by stress
/// majorization from a circle. The longest extent is then turned to lie across the page.
fn spread(count: usize, edges: &[(usize, usize)]) -> Vec<Point> {
    let mut hops = vec![vec![f64::INFINITY; count]; count];
    edges
        .iter()
        .filter(|edge| edge.0 != edge.1)
        .for_each(|&(a, b)| (hops[a][b], hops[b][a]) = (1.0, 1.0));
    for via in 0..count {
        let onward = hops[via].clone();
        for from in &mut hops {
            let first = from[via];
            from.iter_mut().zip(&onward).for_each(|(hops, rest)| *hops = hops.min(first + rest));
        }
    }
    let longest = hops.iter().flatten().filter(|hops| hops.is_finite()).fold(1.0, |a, &b| b.max(a));
    let on_circle = |vertex: usize| {
        let turn = TAU * vertex as f64 / count as f64;
        (-turn.cos() * longest * EDGE / 2.0, -turn.sin() * longest * EDGE / 2.0)
    };
    let mut places: Vec<Point> = (0..count).map(on_circle).collect();
    // A crowded graph needs longer edges to keep its vertices apart.
    let edge = EDGE * ((count as f64).sqrt() / longest / 1.4).max(1.0);
    for vertex in (0..count).cycle().take(if count > 1 { 300 * count } else { 0 }) {
        let (here, mut pull, mut total) = (places[vertex], (0.0, 0.0), 0.0);
        for other in (0..count).filter(|&other| other != vertex) {
            let (there, wanted) = (places[other], hops[vertex][other].min(longest + 1.0) * edge);
            let (weight, stretch) = (wanted.powi(-2), wanted / distance(here, there).max(1e-6));
            pull.0 += weight * (there.0 + (here.0 - there.0) * stretch);
            pull.1 += weight * (there.1 + (here.1 - there.1) * stretch);
            total += weight;
        }
        places[vertex] = (pull.0 / total, pull.1 / total);
    }
    let pairs =
        (0..count).flat_map(|b| (0..b).map(move |a| (a, b))).map(|(a, b)| (places[a], places[b]));
    let (a, b) =
        pairs.max_by(|p, q| distance(p.0, p.1).total_cmp(&distance(q.0, q.1))).unwrap_or_default();
    let (sin, cos) = (b.1 - a.1).atan2(b.0 - a.0).sin_cos();
    places.into_iter().map(|(x, y)| (x * cos + y * sin, y * cos - x * sin)).collect()
}
