//! Merging, shipping and verifying.

use std::path::{Path, PathBuf};

use super::sweep::Sweep;
use crate::base::atomic;
use crate::base::error::{Result, fail};
use crate::base::rows::Cell;
use crate::base::words::{count, quote};
use crate::eval::{Calculator, Evaluator};
use crate::rules::{Builtin, Ruleset, normal_form, with_ruleset};
use crate::store::{
    Batch, Catalogue, Fresh, Referee, Region, Report, Selection, Stored, Symmetry, View, Writer,
    parse,
};
use crate::value::Values;

const NOTES: [&str; 2] = ["description", "licence"];

/// Makes `out` the union of itself and `inputs`, in one transaction.
pub(crate) fn merge(out: &Path, inputs: &[PathBuf], values: &Values) -> Result<()> {
    let inputs = inputs.iter().map(|input| Catalogue::open_within(input, values));
    let mut inputs = inputs.collect::<Result<Vec<_>>>()?;
    inputs.retain(|input| !input.is_at(out));
    let fill = |batch: &mut Batch<'_>| {
        for input in &inputs {
            for overlap in input.copy_into(batch, values, Selection::All)? {
                with_ruleset!(overlap.0.ruleset.parse()?, P => {
                    Sweep::<P>::replay(batch, &Evaluator::new(values), &overlap)
                })?;
            }
        }
        for name in NOTES {
            // The least is taken, so that the order of the inputs does not matter.
            let notes =
                inputs.iter().map(|input| input.metadata(name)).collect::<Result<Vec<_>>>()?;
            if let (None, Some(note)) = (batch.metadata(name)?, notes.iter().flatten().min()) {
                batch.set_metadata(name, note)?;
            }
        }
        // A disagreement names its region, so it is looked for before the digests are.
        values.arena().budget.progress().stage("checking digests", 0);
        inputs.iter().try_for_each(|input| input.check_digest(values))
    };
    // A new file gets its name only once it is whole, so a failure has nothing to remove.
    if let Some(mut fresh) = Fresh::if_absent(out, values)?
        && fresh.write(fill).and_then(|()| fresh.put_to_work())?
    {
        return Ok(());
    }
    Writer::open(out, values)?.write(fill)
}

/// Derives a catalogue's counts and ranks afresh, in the newest format.
pub(crate) fn rebuild(path: &Path, values: &Values) -> Result<()> {
    Catalogue::open_within(path, values)?.check_digest(values)?;
    Writer::open(path, values)?.write(|batch| batch.renew_all())
}

/// What to ship, and what to say of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shipment {
    pub(crate) reach: Option<u32>,
    /// A sweep, and how many of its commonest shapes.
    pub(crate) top: Option<(String, u32)>,
    pub(crate) symmetry: Symmetry,
    pub(crate) description: Option<String>,
    pub(crate) licence: Option<String>,
    pub(crate) index: bool,
    pub(crate) force: bool,
}

/// Writes `out` and, beside it, its SHA-256 as `sha256sum` prints it.
pub(crate) fn ship(
    source: &Catalogue,
    out: &Path,
    shipment: &Shipment,
    values: &Values,
) -> Result<()> {
    if source.is_at(out) {
        fail!(Input, "{} is the catalogue itself; ship to another name", out.display());
    }
    let mut fresh = Fresh::to_ship(out, shipment.force, values)?;
    let reach = shipment.reach.map(|reach| format!("regions of up to {reach} squares"));
    let top = shipment.top.as_ref().map(|(sweep, top)| {
        format!("the first {top} shapes of {} by {}", quote(sweep), shipment.symmetry.name())
    });
    let selection = reach.into_iter().chain(top).reduce(|a, b| format!("{a}, and {b}"));
    let selection = selection.unwrap_or_else(|| "everything".into());
    let mut notes = vec![("selection", selection.clone()), ("recipe", source.recipe()?)];
    let given = [shipment.description.clone(), shipment.licence.clone()];
    let defaults = [format!("A gamecat catalogue: {selection}"), "unspecified".into()];
    for ((name, given), default) in NOTES.into_iter().zip(given).zip(defaults) {
        notes.push((name, given.or(source.metadata(name)?).unwrap_or(default)));
    }
    values.arena().budget.progress().stage("checking the digest", 0);
    source.check_digest(values)?;
    fresh.write(|batch| {
        if let Some((sweep, top)) = &shipment.top {
            let ruleset = source.sweep(Some(sweep))?.ruleset.parse()?;
            let report =
                Report::of(View::Frequency).sweep(sweep).top(*top).symmetry(shipment.symmetry);
            with_ruleset!(ruleset, P => copy_commonest::<P>(source, &report, batch, values))?;
        }
        let whole = shipment.top.is_none().then_some(Selection::All);
        let selection = shipment.reach.map(Selection::Reach).or(whole);
        selection.map_or(Ok(()), |selection| source.copy_into(batch, values, selection).map(drop))
    })?;
    write_checksum(out, &fresh.ship(&notes, shipment.index, shipment.force)?)
}

/// A shape that the sweep left without a value gets one here, unless it is large: the first moves
/// on a big board are among the commonest shapes, and far too dear to evaluate.
fn copy_commonest<P: Ruleset>(
    source: &Catalogue,
    report: &Report,
    batch: &mut Batch<'_>,
    values: &Values,
) -> Result<()> {
    let (table, evaluator) = (source.report(report)?, Evaluator::<P>::new(values));
    let (ruleset, largest, mut unvalued) = (batch.ruleset(P::NAME)?, P::SEARCHED.0.min(24), 0);
    for shape in
        (0..table.rows.len()).filter_map(|row| table.get(row, "shape").and_then(Cell::as_str))
    {
        let normal = normal_form(&values.arena().budget, &parse::<P>(shape)?)?.0;
        let mut value = source.lookup(values, &normal)?;
        if value.is_none() && normal.size() <= largest {
            value = Some(evaluator.component(&normal).map_err(|cause| cause.at(quote(shape)))?);
        }
        unvalued += usize::from(value.is_none());
        batch.region(ruleset, &Region::new(values.arena(), &normal, value)?)?;
    }
    if unvalued > 0 {
        values.arena().budget.progress().note(&format!(
            "no value for {} of size over {largest}; `gamecat import` computes any that you need",
            count(unvalued, "shape")
        ));
    }
    Ok(())
}

fn write_checksum(path: &Path, checksum: &str) -> Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // sha256sum marks a name that needs escapes with a backslash before the line.
    let escaped = name.replace('\\', "\\\\").replace('\n', "\\n");
    let line = format!("{}{checksum}  {escaped}\n", if escaped == name { "" } else { "\\" });
    atomic::write(&atomic::with_suffix(path, ".sha256"), line.as_bytes())
}

/// Judges rows by the built-in rules. A deep check trusts nothing in the file.
struct Rules {
    deep: Option<Calculator>,
}

impl Rules {
    fn judge<P: Ruleset>(&self, region: &Stored) -> Result<Option<String>> {
        let position = match region.position::<P>() {
            Ok(position) => position,
            Err(fault) => return Ok(Some(fault.into())),
        };
        let (Some(calculator), Some(stored)) = (&self.deep, region.value) else { return Ok(None) };
        let value = calculator.evaluator::<P>().component(&position)?;
        let text = |g| {
            Ok(calculator.arena().text_within(g, 200)?.unwrap_or_else(|| "a long value".into()))
        };
        (value != stored)
            .then(|| Ok(format!("is worth {}, not {}", text(value)?, text(stored)?)))
            .transpose()
    }
}

impl Referee for Rules {
    fn region(&self, ruleset: &str, region: &Stored) -> Result<Option<String>> {
        Builtin::named(ruleset)
            .map_or(Ok(None), |ruleset| with_ruleset!(ruleset, P => self.judge::<P>(region)))
    }

    fn sighting(&self, ruleset: &str, image: &str) -> Option<(String, Option<String>)> {
        with_ruleset!(Builtin::named(ruleset)?, P => {
            let Ok(image) = image.parse::<P>() else { return Some(Default::default()) };
            let (normal, negated) = image.normalize();
            Some((normal.to_string(), negated.then(|| image.oriented().to_string())))
        })
    }
}

/// A line for each fault in a catalogue.
pub(crate) fn verify(catalogue: &Catalogue, deep: bool, values: &Values) -> Result<Vec<String>> {
    for ruleset in catalogue.rulesets()?.iter().filter(|name| Builtin::named(name).is_none()) {
        values
            .arena()
            .budget
            .progress()
            .note(&format!("{} is not built in, so its rules cannot be checked", quote(ruleset)));
    }
    catalogue.faults(values, &Rules { deep: deep.then(|| Calculator::new(values)) })
}
