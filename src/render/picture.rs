//! The public face of the figures.

use super::figures::{chart, position, thermograph, tree};
use super::page::coverage;
use super::scene::Scene;
use crate::analysis::overview::CURVE;
use crate::analysis::{Series, figures};
use crate::engine::{Engine, Position};
use crate::error::Result;
use crate::store::{Catalogue, Report, View};
use crate::util::rows::Table;
use crate::value::{Value, Values};

/// A figure for a paper or a notebook. Its look may improve between releases.
///
/// ```
/// use gamecat::render::Picture;
/// use gamecat::Values;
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
        let title = format!("{} {position}", position.rules().name());
        Ok(Self(position::diagram(&figures::diagram(values, position)?, &title)))
    }

    /// A position alone, in black and white, with nothing that shows its components or its value.
    pub fn plain(position: &Position) -> Result<Self> {
        let title = format!("{} {position}", position.rules().name());
        Ok(Self(position::bare(&figures::parts(position)?.0, &title).without_colour()))
    }

    /// A position with its components coloured and lettered, in the order of
    /// [`Position::parts_in_place`]. Nothing is computed.
    pub fn components(position: &Position) -> Result<Self> {
        let ((layout, parts), title) =
            (position.parts_in_place()?, format!("{} {position}", position.rules().name()));
        Ok(Self(position::lettered(
            &layout,
            &Vec::from_iter(parts.iter().map(|part| &*part.0)),
            &title,
        )))
    }

    /// What share of a sweep's components a catalogue of each length holds.
    pub fn coverage(engine: &Engine, catalogue: &Catalogue, sweep: &str) -> Result<Self> {
        let table = |report: Report| {
            Table::collect(|sink| {
                crate::jobs::report(engine, catalogue, &report.sweep(sweep), sink)
            })
        };
        Ok(Self(coverage(
            sweep,
            &table(Report::of(View::Frequency).top(CURVE))?,
            &table(Report::of(View::Size))?,
        )))
    }

    /// The tree of a position's own moves to some depth, with a board at each node, and under it
    /// its value if it is `labelled`. Past 400 nodes it is an error.
    pub fn moves(engine: &Engine, position: &Position, depth: u32, labelled: bool) -> Result<Self> {
        let title = format!("The moves of {} {position}", position.rules().name());
        Ok(Self(tree::tree(&figures::moves(engine, position, depth, labelled)?, &title)))
    }

    /// A series of numbers or of nimbers against n.
    pub fn plot(values: &Values, series: &Series) -> Result<Self> {
        let title = format!("The {} of {}", series.column, series.pattern());
        Ok(Self(chart::series(&title, &series.column, &series.numbers(values.arena())?)))
    }

    /// The same picture in black and white.
    #[must_use]
    pub fn without_colour(self) -> Self {
        Self(self.0.without_colour())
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

    /// An `svg` element for a web page, with no ground, and in the colour of the text around it.
    pub fn inline_svg(&self) -> String {
        self.0.svg(false)
    }

    /// The centre of each site in the SVG's own coordinates, if it is of a position.
    pub fn sites(&self) -> &[(f64, f64)] {
        &self.0.sites
    }

    /// A `tikzpicture` environment.
    pub fn tikz(&self) -> String {
        self.0.tikz()
    }
}
