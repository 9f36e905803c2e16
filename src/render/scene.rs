//! A picture as a list of marks, which SVG and TikZ can both show. The y axis points down.

use crate::analysis::figures::Caption;

pub(super) type Point = (f64, f64);

/// The height of text, and a generous width for one character.
pub(super) const FONT: f64 = 12.0;
const CHARACTER: f64 = 7.2;

/// Okabe and Ito's colours, which people with a colour deficiency can tell apart. The first two
/// are Left's and Right's. All show on both light and dark pages.
pub(super) const COLOURS: [&str; 6] = ["1F86C9", "D55E00", "009E73", "E69F00", "CC79A7", "56B4E9"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Colour {
    /// The colour of the text around the picture.
    Text,
    /// One of [`COLOURS`], which repeat.
    Series(usize),
}

/// A colour and its opacity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ink(pub(super) Colour, pub(super) f64);

impl Ink {
    pub(super) const TEXT: Self = Self(Colour::Text, 1.0);
    pub(super) const RULE: Self = Self(Colour::Text, 0.55);
    pub(super) const FAINT: Self = Self(Colour::Text, 0.14);

    pub(super) fn series(series: usize) -> Self {
        Self(Colour::Series(series % COLOURS.len()), 1.0)
    }

    pub(super) fn faded(self, opacity: f64) -> Self {
        Self(self.0, opacity)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

/// Text in pieces, so that TeX can set values as mathematics.
#[derive(Clone, Debug, Default)]
pub(super) struct Label(pub(super) Vec<(String, bool)>);

impl Label {
    pub(super) fn words(text: impl ToString) -> Self {
        Self(vec![(text.to_string(), false)])
    }

    pub(super) fn value(text: impl ToString) -> Self {
        Self(vec![(text.to_string(), true)])
    }

    pub(super) fn then(self, more: Self) -> Self {
        Self([self.0, more.0].concat())
    }

    pub(super) fn of(caption: &Caption) -> Self {
        match caption {
            Caption::Value(text) => Self::value(text),
            Caption::Unknown => Self::words("unknown"),
            Caption::Long { mean, temperature } => Self::words("mean ")
                .then(Self::value(mean))
                .then(Self::words(", temperature "))
                .then(Self::value(temperature)),
        }
    }

    /// The label as plain text, with the symbols that books use. The parser reads those too.
    pub(super) fn plain(&self) -> String {
        let typeset = |(text, is_value): &(String, bool)| match is_value {
            true => text.replace("+-", "±").replace('-', "−").replace('^', "↑").replace('v', "↓"),
            false => text.clone(),
        };
        self.0.iter().map(typeset).collect()
    }

    pub(super) fn width(&self) -> f64 {
        self.plain().chars().count() as f64 * CHARACTER
    }
}

#[derive(Clone, Debug)]
pub(super) enum Mark {
    Box {
        corner: Point,
        size: Point,
        fill: Option<Ink>,
        edge: Option<Ink>,
    },
    Disc {
        centre: Point,
        radius: f64,
        fill: Option<Ink>,
        edge: Option<Ink>,
    },
    Line {
        points: Vec<Point>,
        ink: Ink,
        width: f64,
        dashed: bool,
    },
    /// `at` is level with the middle of the text.
    Text {
        at: Point,
        label: Label,
        anchor: Anchor,
    },
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scene {
    /// What the scene shows, for readers who cannot see it.
    pub(super) title: String,
    pub(super) marks: Vec<Mark>,
    /// Where each site is, if it shows a position.
    pub(super) sites: Vec<Point>,
}

impl Scene {
    pub(super) fn new(title: impl ToString) -> Self {
        Self { title: title.to_string(), ..Self::default() }
    }

    pub(super) fn line(&mut self, points: &[Point], ink: Ink, width: f64) {
        self.marks.push(Mark::Line { points: points.into(), ink, width, dashed: false });
    }

    pub(super) fn text(&mut self, at: Point, label: Label, anchor: Anchor) {
        self.marks.push(Mark::Text { at, label, anchor });
    }

    pub(super) fn dot(&mut self, centre: Point, radius: f64, ink: Ink) {
        self.marks.push(Mark::Disc { centre, radius, fill: Some(ink), edge: None });
    }

    /// Scaled about the origin, and then shifted. Text keeps its size.
    pub(super) fn moved(mut self, scale: f64, by: Point) -> Self {
        let shift = |point: &mut Point| *point = (point.0 * scale + by.0, point.1 * scale + by.1);
        for mark in &mut self.marks {
            match mark {
                Mark::Box { corner, size, .. } => {
                    shift(corner);
                    *size = (size.0 * scale, size.1 * scale);
                }
                Mark::Disc { centre, radius, .. } => {
                    shift(centre);
                    *radius *= scale;
                }
                Mark::Line { points, width, .. } => {
                    points.iter_mut().for_each(shift);
                    *width *= scale;
                }
                Mark::Text { at, .. } => shift(at),
            }
        }
        self
    }

    /// The same scene, drawn in the colour of the text alone.
    pub(super) fn without_colour(mut self) -> Self {
        for mark in &mut self.marks {
            match mark {
                // A vertex has a letter in it, which must still show.
                Mark::Disc { fill, edge: Some(edge), .. } => {
                    (*fill, *edge) = (fill.map(|_| Ink::FAINT), Ink::TEXT)
                }
                Mark::Box { fill, edge, .. } | Mark::Disc { fill, edge, .. } => {
                    fill.iter_mut().chain(edge).for_each(|ink| ink.0 = Colour::Text);
                }
                Mark::Line { ink, .. } => ink.0 = Colour::Text,
                Mark::Text { .. } => (),
            }
        }
        self
    }

    /// A line for each entry, downwards from `corner`.
    pub(super) fn legend(
        &mut self,
        (x, y): Point,
        entries: impl IntoIterator<Item = (Ink, Label)>,
    ) {
        for (line, (ink, label)) in entries.into_iter().enumerate() {
            let y = y + 1.5 * FONT * line as f64;
            self.marks.push(Mark::Box {
                corner: (x, y),
                size: (FONT, FONT),
                fill: Some(ink),
                edge: None,
            });
            self.text((x + 1.5 * FONT, y + FONT / 2.0), label, Anchor::Start);
        }
    }

    /// The top left corner of everything, with a margin, and the size from there.
    pub(super) fn bounds(&self) -> (Point, Point) {
        let corners = self.marks.iter().flat_map(|mark| match mark {
            &Mark::Box { corner: (x, y), size, .. } => vec![(x, y), (x + size.0, y + size.1)],
            &Mark::Disc { centre: (x, y), radius: r, .. } => vec![(x - r, y - r), (x + r, y + r)],
            Mark::Line { points, .. } => points.clone(),
            Mark::Text { at: (x, y), label, anchor } => {
                let left = x - label.width() * f64::from(*anchor as u8) / 2.0;
                vec![(left, y - FONT * 0.7), (left + label.width(), y + FONT * 0.7)]
            }
        });
        let both = |(low, high): (Point, Point), (least, most): (Point, Point)| {
            ((low.0.min(least.0), low.1.min(least.1)), (high.0.max(most.0), high.1.max(most.1)))
        };
        let (low, high) = corners.map(|corner| (corner, corner)).reduce(both).unwrap_or_default();
        ((low.0 - 6.0, low.1 - 6.0), (high.0 - low.0 + 12.0, high.1 - low.1 + 12.0))
    }
}

/// A coordinate to a tenth.
pub(super) fn rounded(number: f64) -> f64 {
    (number * 10.0).round() / 10.0 + 0.0
}
