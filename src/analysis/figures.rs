//! What pictures show, as plain data.

use crate::engine::{Engine, Position};
use crate::error::{Result, fail};
use crate::rules::grid::board::{BLOCKED, FREE, ORTHOGONAL};
use crate::rules::{Layout, Medium, Player};
use crate::util::budget::attempt;
use crate::value::{Arena, Corner, Id, Values};

/// A longer text is no use as a label.
const LABEL: usize = 48;

/// A small component that takes more steps than this to evaluate is labelled as unknown.
const ALLOWANCE: usize = 100_000_000;

const MAX_EDGES: usize = 2000;
const MAX_NODES: usize = 400;

/// A value's text or, if that is long, its mean and temperature.
#[derive(Clone, Debug)]
pub(crate) enum Caption {
    Value(String),
    Long { mean: String, temperature: String },
    Unknown,
}

fn caption(arena: &Arena, g: Id) -> Result<Caption> {
    if let Some(text) = arena.text_within(g, LABEL)? {
        return Ok(Caption::Value(text));
    }
    let (temperature, mean) = arena.mast(g)?;
    Ok(Caption::Long { mean: mean.to_string(), temperature: temperature.to_string() })
}

pub(crate) struct Diagram {
    pub(crate) layout: Layout,
    /// The sites of each component in which somebody can move, and its value.
    pub(crate) components: Vec<(Vec<usize>, Caption)>,
}

/// The connected sets of the sites that are `inside`.
fn groups(inside: &[bool], links: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut around = vec![Vec::new(); inside.len()];
    for (a, b) in links {
        around[a].push(b);
        around[b].push(a);
    }
    let (mut left, mut groups) = (inside.to_vec(), Vec::new());
    for first in 0..inside.len() {
        let (mut group, mut open) = (Vec::new(), vec![first]);
        while let Some(site) = open.pop() {
            if std::mem::take(&mut left[site]) {
                group.push(site);
                open.extend(&around[site]);
            }
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    groups
}

/// A position's layout, and each part that may be a component with its sites.
type Parts = (Layout, Vec<(Vec<usize>, Position)>);

pub(crate) fn parts(position: &Position) -> Result<Parts> {
    let rules = position.rules();
    let (layout, medium, is_own) = match (position.layout(), position.picture()) {
        (Some(layout), _) => (layout, rules.medium(), true),
        (_, Some(picture)) => (
            picture,
            Medium::Grid { contents: &[FREE], steps: ORTHOGONAL, padding: BLOCKED },
            false,
        ),
        _ => fail!(Input, "this position of {} has no picture", rules.name()),
    };
    if layout.edges.as_ref().is_some_and(|edges| edges.len() > MAX_EDGES) {
        fail!(Limit, "a graph with more than {MAX_EDGES} edges is too large to draw");
    }
    if let Some(parts) = position.sites() {
        return Ok((layout, parts));
    }
    let count = layout.sites.len();
    let only = |sites: &[usize]| {
        let mut keep = vec![false; count];
        sites.iter().for_each(|&site| keep[site] = true);
        if is_own {
            return position.restricted(&keep);
        }
        let row =
            |row: &[bool]| String::from_iter(row.iter().map(|&kept| if kept { '.' } else { '#' }));
        rules.parse(&Vec::from_iter(keep.chunks(layout.columns?).map(row)).join("|")).ok()
    };
    let groups = match (medium, layout.columns, &layout.edges) {
        (Medium::Grid { contents, steps, .. }, Some(columns), _) => {
            let inside: Vec<bool> =
                layout.sites.iter().map(|site| contents.contains(site)).collect();
            let next = move |site: usize, (down, across): (isize, isize)| {
                let column =
                    (site % columns).checked_add_signed(across).filter(|&c| c < columns)?;
                let other = (site / columns).checked_add_signed(down)? * columns + column;
                (other < count).then_some((site, other))
            };
            groups(
                &inside,
                (0..count).flat_map(|site| steps.iter().filter_map(move |&step| next(site, step))),
            )
        }
        (.., Some(edges)) => {
            let is_one = |sites: &[usize]| {
                only(sites).is_some_and(|part| {
                    part.components().iter().flatten().any(|c| c.size() == sites.len())
                })
            };
            let inside: Vec<bool> = (0..count).map(|site| is_one(&[site])).collect();
            groups(&inside, edges.iter().copied().filter(|&(a, b)| is_one(&[a, b])))
        }
        _ => fail!(Input, "{} does not say where its components lie", rules.name()),
    };
    let parts = groups.into_iter().filter_map(|sites| only(&sites).map(|part| (sites, part)));
    let parts = parts.collect();
    Ok((layout, parts))
}

impl Position {
    /// What its picture shows, and each of its components with the sites that it covers there.
    #[expect(clippy::type_complexity, reason = "a name for it would be one more to keep")]
    pub fn parts_in_place(&self) -> Result<(Layout, Vec<(Vec<usize>, Self)>)> {
        let (layout, parts) = parts(self)?;
        let live = |(sites, part): (_, Self)| {
            Ok(part.components()?.pop().map(|component| (sites, component)))
        };
        Ok((
            layout,
            parts.into_iter().map(live).filter_map(Result::transpose).collect::<Result<_>>()?,
        ))
    }
}

pub(crate) fn diagram(values: &Values, position: &Position) -> Result<Diagram> {
    let (layout, parts) = position.parts_in_place()?;
    let mut components = Vec::new();
    for (sites, component) in parts {
        // Each position of a large component has more moves, and each move more squares.
        let allowance = ALLOWANCE / component.size().div_ceil(32).pow(2).max(1);
        let backend = position.rules().backend(values, None)?;
        let value = attempt(allowance as u64, || backend.compute(&component))?;
        components
            .push((sites, value.map_or(Ok(Caption::Unknown), |g| caption(values.arena(), g))?));
    }
    Ok(Diagram { layout, components })
}

/// A thermograph's Left and Right walls.
pub(crate) struct Thermogram(pub(crate) [Vec<Corner>; 2], pub(crate) Caption);

pub(crate) fn walls(arena: &Arena, g: Id) -> Result<Thermogram> {
    Ok(Thermogram([arena.left_wall(g)?, arena.right_wall(g)?], caption(arena, g)?))
}

/// A position's moves, or a canonical form down to numbers, ups and nimbers.
pub(crate) struct Tree {
    /// The text that stands in for the options of a node, when those are not shown.
    pub(crate) caption: Option<Caption>,
    /// The node's board, in a tree of a position's own moves.
    pub(crate) board: Option<Layout>,
    /// Left's options and Right's.
    pub(crate) options: [Vec<Tree>; 2],
}

/// With a `depth`, exactly that many moves are shown where there are any, in leaves too.
pub(crate) fn tree(arena: &Arena, g: Id, depth: Option<u32>) -> Result<Tree> {
    let mut room = MAX_NODES;
    subtree(arena, g, depth.or_else(|| arena.as_leaf(g).map(|_| 1)), &mut room)
}

fn subtree(arena: &Arena, g: Id, depth: Option<u32>, room: &mut usize) -> Result<Tree> {
    take_room(room)?;
    if g == Id::ZERO || depth.map_or(arena.as_leaf(g).is_some(), |depth| depth == 0) {
        return Ok(Tree {
            caption: Some(caption(arena, g)?),
            board: None,
            options: Default::default(),
        });
    }
    let [left, right] = arena.options(g)?.map(|side| {
        let below = depth.map(|depth| depth - 1);
        side.into_iter().map(|g| subtree(arena, g, below, room)).collect::<Result<Vec<_>>>()
    });
    Ok(Tree { caption: None, board: None, options: [left?, right?] })
}

fn take_room(room: &mut usize) -> Result<()> {
    let Some(left) = room.checked_sub(1) else {
        fail!(Limit see "depth", "a tree of more than {MAX_NODES} nodes is too large to draw");
    };
    *room = left;
    Ok(())
}

/// A position's moves to some depth. With `labelled`, each position has its value.
pub(crate) fn moves(
    engine: &Engine,
    position: &Position,
    depth: u32,
    labelled: bool,
) -> Result<Tree> {
    let mut room = MAX_NODES;
    // The shape comes first, so that a tree that is too large is refused before any value is sought.
    let bare = branch(engine, position, (depth, false), &mut room)?;
    if labelled { branch(engine, position, (depth, true), &mut { MAX_NODES }) } else { Ok(bare) }
}

fn branch(
    engine: &Engine,
    position: &Position,
    (depth, labelled): (u32, bool),
    room: &mut usize,
) -> Result<Tree> {
    take_room(room)?;
    let [left, right] = Player::BOTH.map(|player| {
        let options =
            if depth == 0 { Vec::new() } else { position.options(engine.budget(), player)? };
        options
            .iter()
            .map(|after| branch(engine, after, (depth - 1, labelled), room))
            .collect::<Result<Vec<_>>>()
    });
    let caption = labelled.then(|| caption(engine.arena(), engine.id(position)?)).transpose()?;
    Ok(Tree { caption, board: Some(parts(position)?.0), options: [left?, right?] })
}
