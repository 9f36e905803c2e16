//! The public face of the figures.

use super::figures::{position, thermograph, tree};
use super::scene::Scene;
use crate::engine::Position;
use crate::error::Result;
use crate::study::figures;
use crate::value::{Value, Values};

/// A figure for a paper or a notebook. Its look may improve between releases.
///
/// ```
/// use gamecat::{Picture, Values};
///
/// let values = Values::new();
/// let picture = Picture::thermographs(&values, &[values.parse("{2|-1/2}")?])?;
/// assert!(picture.svg().contains("5/4"));
/// # Ok::<(), gamecat::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Picture(Scene);

impl Picture {
    /// A position, with its components coloured and labelled by value. One
    /// that is too large to evaluate in a few seconds is labelled as unknown.
    pub fn of(values: &Values, position: &Position) -> Result<Self> {
        let title = format!("{} {position}", position.ruleset());
        Ok(Self(position::diagram(&figures::diagram(values, position)?, &title)))
    }

    /// Thermographs on one pair of axes, with exact labels.
    pub fn thermographs(values: &Values, games: &[Value]) -> Result<Self> {
        let walls = games.iter().map(|&g| figures::walls(values.arena(), values.id(g)));
        let walls = walls.collect::<Result<Vec<_>>>()?;
        Ok(Self(thermograph::thermographs(&Vec::from_iter(&walls), 300.0)))
    }

    /// A canonical form's game tree, to `depth` moves or else down to numbers, ups and nimbers.
    /// Past 400 nodes it is an error.
    pub fn tree(values: &Values, g: Value, depth: Option<u32>) -> Result<Self> {
        Ok(Self(tree::tree(&figures::tree(values.arena(), values.id(g), depth)?, "Game tree")))
    }

    /// An SVG document.
    pub fn svg(&self) -> String {
        self.0.svg(true)
    }

    /// A `tikzpicture` environment.
    pub fn tikz(&self) -> String {
        self.0.tikz()
    }
}
