//! The union of catalogues.

use std::path::Path;

use super::counts::Means;
use super::sweep::AnySweep;
use crate::engine::Engine;
use crate::error::Result;
use crate::store::{Batch, Catalogue, Fresh, Selection, Writer};

impl Engine {
    /// Makes `out` the union of itself and `inputs`, in one transaction. Games that two files both
    /// hold count once. `out` keeps its own description and licence.
    pub fn merge(&self, out: impl AsRef<Path>, inputs: &[impl AsRef<Path>]) -> Result<()> {
        let inputs = inputs.iter().map(|input| Catalogue::open_within(input, self.values()));
        self.unite(out.as_ref(), inputs.collect::<Result<_>>()?)
    }

    fn unite(&self, out: &Path, mut inputs: Vec<Catalogue>) -> Result<()> {
        let values = self.values();
        inputs.retain(|input| !input.is_at(out));
        let fill = |batch: &mut Batch<'_>| {
            for input in &inputs {
                for overlap in input.copy_into(batch, values, Selection::All)? {
                    let rules = self.needed_rules(input, &overlap.0.ruleset)?;
                    let means = Means {
                        rules: &rules,
                        kernel: &*rules.kernel(values),
                        arena: self.arena(),
                    };
                    AnySweep::replay(batch, means, &overlap)?;
                }
            }
            for name in ["description", "licence"] {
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
}
