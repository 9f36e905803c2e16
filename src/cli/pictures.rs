//! `draw`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use gamecat::render::Picture;
use gamecat::{Part, Result};

use super::cells::unwritten;
use super::context::Context;
use super::output::Format;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Figure {
    /// A board or a graph, with its components coloured and labelled by value
    Position,
    /// The thermographs of all the arguments, on one pair of axes
    Thermograph,
    /// The game tree of the canonical form
    Tree,
    /// The tree of a position's own moves, with a board at each node
    Moves,
}

#[derive(Args)]
pub(super) struct Draw {
    /// Each a position, ruleset=position, or an expression
    #[arg(value_name = "POSITION|EXPR", required = true)]
    subjects: Vec<String>,
    /// A file ending in .svg, or in .tex for TikZ [default: standard output, as SVG unless the
    /// format is latex]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// What to draw [default: position for one position, and otherwise thermograph]
    #[arg(long = "as", value_name = "FIGURE", value_enum)]
    figure: Option<Figure>,
    /// Draw a tree, to this many moves [default: down to numbers, ups and nimbers; 1 for moves]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// In black and white, and for a position without its values or components
    #[arg(long)]
    plain: bool,
}

/// Writes a document whole or not at all; with no `path`, to standard output.
pub(super) fn deliver(path: Option<&Path>, text: &str, context: &mut Context) -> Result<()> {
    let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
        return context.out.text(text);
    };
    let write = || {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let mut draft =
            tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
        draft.write_all(text.as_bytes())?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| unwritten(path.display(), cause))
}

/// The extension of an output file, which must be one of `known`. That also keeps a slip of the
/// hand from replacing a catalogue.
pub(super) fn extension(
    path: Option<&Path>,
    known: &[&'static str],
    context: &Context,
) -> Option<&'static str> {
    let path = path.filter(|path| path.as_os_str() != "-")?;
    let found = known
        .iter()
        .find(|known| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known)));
    let wrong = || {
        context.wrong_call(format!("--out {} must end in .{}", path.display(), known.join(" or .")))
    };
    Some(found.copied().unwrap_or_else(wrong))
}

impl Draw {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let tikz = extension(self.out.as_deref(), &["svg", "tex", "tikz"], context)
            .map_or(context.out.format() == Format::Latex, |extension| extension != "svg");
        let (engine, values, rules) = (&context.engine, context.engine.values(), context.rules());
        let parts = self
            .subjects
            .iter()
            .map(|text| engine.part(text, &rules))
            .collect::<Result<Vec<_>>>()?;
        let value = |part: &Part| {
            engine
                .stakes(std::slice::from_ref(part))?
                .into_iter()
                .try_fold(values.zero(), |g, h| values.add(g, h))
        };
        let picture = match (self.figure.or(self.depth.map(|_| Figure::Tree)), &parts[..]) {
            (None | Some(Figure::Position), [Part::Position(position)]) => {
                if self.plain {
                    Picture::plain(position)
                } else {
                    Picture::of(values, position)
                }
            }
            (Some(Figure::Moves), [Part::Position(position)]) => {
                Picture::moves(engine, position, self.depth.unwrap_or(1), !self.plain)
            }
            (None | Some(Figure::Thermograph), _) => {
                Picture::thermographs(values, &parts.iter().map(value).collect::<Result<Vec<_>>>()?)
            }
            (Some(Figure::Tree), [part]) => Picture::tree(values, value(part)?, self.depth),
            (Some(Figure::Tree), _) => {
                context.wrong_call("a tree is of one position or expression")
            }
            (Some(Figure::Position | Figure::Moves), _) => {
                context.wrong_call("this figure is of one position")
            }
        }?;
        let picture = if self.plain { picture.without_colour() } else { picture };
        deliver(self.out.as_deref(), &if tikz { picture.tikz() } else { picture.svg() }, context)
    }
}
