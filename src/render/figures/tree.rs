//! Game trees as books draw them: Left's moves slant to the left, and Right's to the right.

use super::position;
use crate::analysis::figures::Tree;
use crate::render::scene::{Anchor, FONT, Ink, Label, Scene};

const LEVEL: f64 = 46.0;
const GAP: f64 = 9.0;

/// How large a board is beside one that is drawn alone. A graph has words in it, and stays so.
const SCALE: f64 = 0.5;

pub(in crate::render) fn tree(tree: &Tree, title: &str) -> Scene {
    let mut scene = Scene::new(title);
    place(tree, 0.0, &mut 0.0, &mut scene);
    scene
}

/// Lays a subtree out rightwards from `cursor`, and says how far across its root is.
fn place(tree: &Tree, y: f64, cursor: &mut f64, scene: &mut Scene) -> f64 {
    let label = tree.caption.as_ref().map(Label::of);
    let board = tree.board.as_ref().map(|layout| {
        position::bare(layout, "")
            .moved(if layout.edges.is_some() { 1.0 } else { SCALE }, (0.0, 0.0))
    });
    let (corner, (width, height)) = board.as_ref().map(Scene::bounds).unwrap_or_default();
    let half = label.as_ref().map_or(0.0, Label::width).max(width) / 2.0 + GAP / 2.0;
    // Lines leave from under a board and its label.
    let foot = y + height + if board.is_some() && label.is_some() { 1.5 * FONT } else { 0.0 };
    let side = |options: &[Tree], cursor: &mut f64, scene: &mut Scene| -> Vec<f64> {
        options.iter().map(|option| place(option, foot + LEVEL, cursor, scene)).collect()
    };
    let left = side(&tree.options[0], cursor, scene);
    let x = *cursor + half + GAP / 2.0;
    *cursor = x + half + GAP / 2.0;
    let right = side(&tree.options[1], cursor, scene);
    for (player, ends) in [left, right].into_iter().enumerate() {
        ends.into_iter().for_each(|end| {
            scene.line(&[(x, foot), (end, foot + LEVEL)], Ink::series(player), 1.6)
        });
    }
    let under = if board.is_some() { y + height + FONT / 2.0 } else { y + FONT + 3.0 };
    match board {
        Some(board) => {
            scene.marks.extend(board.moved(1.0, (x - width / 2.0 - corner.0, y - corner.1)).marks)
        }
        None => scene.dot((x, y), 3.0, Ink::TEXT),
    }
    label.into_iter().for_each(|label| scene.text((x, under), label, Anchor::Middle));
    x
}
