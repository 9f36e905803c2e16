//! Commands that check and move catalogues.

use std::path::PathBuf;

use clap::Args;

use super::context::{Context, complain, wrong_call};
use super::reports::show;
use crate::base::error::{Result, error, fail};
use crate::base::words::count;
use crate::ingest::{Positions, Shipment, merge, read_games, rebuild, ship, verify};
use crate::play::Style;
use crate::rules::{Builtin, with_ruleset};
use crate::store::{Report, Symmetry, View};
use crate::study::certificate::certificate;
use crate::study::positions::export;

#[derive(Args)]
pub(super) struct Verify {
    /// The catalogue
    file: PathBuf,
    /// Also recompute every region's value from the rules
    #[arg(long)]
    deep: bool,
}

impl Verify {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let faults = verify(&context.catalogue(&self.file)?, self.deep, &context.values)?;
        context.bar.clear();
        if faults.is_empty() {
            return show(&self.file, &Report::of(View::Info), context);
        }
        faults.iter().for_each(|fault| complain(&error!(Damaged, "{fault}").in_file(&self.file)));
        fail!(Damaged, "{} is damaged: {}", self.file.display(), count(faults.len(), "fault"))
    }
}

#[derive(Args)]
pub(super) struct Rebuild {
    /// The catalogue
    file: PathBuf,
}

impl Rebuild {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        context.catch_interrupts();
        rebuild(&self.file, &context.values)?;
        show(&self.file, &Report::of(View::Info), context)
    }
}

#[derive(Args)]
pub(super) struct Ship {
    /// The catalogue to ship from
    file: PathBuf,
    /// The file to write. OUT.sha256 goes beside it
    out: PathBuf,
    /// Only the regions of up to N squares, and the days
    #[arg(long, value_name = "N")]
    reach: Option<u32>,
    /// Only this sweep's commonest shapes
    #[arg(long, value_name = "NAME", requires = "top", allow_hyphen_values = true)]
    sweep: Option<String>,
    /// How many of them
    #[arg(long, value_name = "N", requires = "sweep")]
    top: Option<u32>,
    /// How they are counted: translation, flips or full
    #[arg(long, default_value = "flips")]
    symmetry: Symmetry,
    /// What the file is [default: the catalogue's own]
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The terms of its use [default: the catalogue's own, or unspecified]
    #[arg(long, value_name = "TEXT", alias = "license")]
    licence: Option<String>,
    /// Add indexes for looking regions up by shape and by value in SQL
    #[arg(long)]
    index: bool,
    /// Replace OUT even if it is a working catalogue
    #[arg(long)]
    force: bool,
}

impl Ship {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        context.catch_interrupts();
        let Self { reach, symmetry, description, licence, index, force, .. } = self;
        let shipment = Shipment {
            reach,
            top: self.sweep.zip(self.top),
            symmetry,
            description,
            licence,
            index,
            force,
        };
        ship(&context.catalogue(&self.file)?, &self.out, &shipment, &context.values)?;
        show(&self.out, &Report::of(View::Info), context)
    }
}

#[derive(Args)]
pub(super) struct Merge {
    /// The catalogue that gets the union, keeping what it has
    out: PathBuf,
    /// The catalogues to add
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
}

impl Merge {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        context.catch_interrupts();
        merge(&self.out, &self.inputs, &context.values)?;
        show(&self.out, &Report::of(View::Info), context)
    }
}

#[derive(Args)]
pub(super) struct Import {
    /// The catalogue, which is made if there is none
    file: PathBuf,
    /// Text, CSV or JSON Lines; - for standard input
    #[arg(long, value_name = "FILE")]
    input: PathBuf,
    /// The file has one row of a grid a line, and a blank line between positions
    #[arg(long)]
    pictures: bool,
    /// The positions are recorded games, to be counted as a sweep of this name. A game is its
    /// starting board and then the position after each move
    #[arg(long, value_name = "NAME", alias = "name", allow_hyphen_values = true)]
    sweep: Option<String>,
    /// The largest component of those games whose value is stored
    #[arg(long, value_name = "N", default_value_t = Style::REACH)]
    reach: u32,
}

impl Import {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let budget = &context.values.arena().budget;
        // The whole input is read and checked before the catalogue is touched.
        let input = Positions::open(&self.input, self.pictures, budget)?;
        with_ruleset!(context.ruleset(), P => match &self.sweep {
            Some(name) => read_games::<P>(input, name, self.reach, budget).and_then(|games| context.builder(&self.file)?.import_games(games)),
            None => input.regions::<P>(budget).and_then(|regions| context.builder(&self.file)?.import(regions)),
        })?;
        let report =
            self.sweep.map_or(Report::of(View::Info), |name| Report::of(View::Sweeps).sweep(&name));
        show(&self.file, &report, context)
    }
}

#[derive(Args)]
pub(super) struct Export {
    /// The catalogue
    #[arg(required_unless_present = "certificate")]
    file: Option<PathBuf>,
    /// Write JSON Lines from which another program can confirm this Domineering position's value.
    /// Everything is computed afresh, so no catalogue is needed
    #[arg(long, value_name = "POSITION", conflicts_with = "reach")]
    certificate: Option<String>,
    /// Only the regions of up to N squares
    #[arg(long, value_name = "N", alias = "max-squares")]
    reach: Option<usize>,
}

impl Export {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let catalogue = self.file.map(|file| context.catalogue(file)).transpose()?;
        if let Some(position) = self.certificate {
            if context.ruleset() != Builtin::Domineering {
                wrong_call("certificates are for Domineering alone");
            }
            let emit = &mut |line| context.out.text(&format!("{line}\n"));
            return certificate(&context.values, &position.parse()?, emit);
        }
        let catalogue = catalogue.expect("clap requires one or the other");
        let rulesets = match &context.named_ruleset {
            Some(name) => vec![catalogue.ruleset(Some(name))?],
            None => catalogue.rulesets()?,
        };
        export(
            &catalogue,
            &context.values,
            &rulesets,
            self.reach.unwrap_or(usize::MAX),
            &mut context.out,
        )
    }
}
