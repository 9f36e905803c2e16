//! A Domineering value with everything needed to confirm it, as `docs/records.md` defines.

use rustc_hash::FxHashMap;
use serde_json::json;

use crate::base::deeper;
use crate::base::error::Result;
use crate::eval::Evaluator;
use crate::rules::{Domineering, Player, components_of, options_within};
use crate::value::{Id, Values};

/// Takes one line of JSON.
type Emit<'a> = &'a mut dyn FnMut(serde_json::Value) -> Result<()>;

struct Certificate<'a> {
    evaluator: Evaluator<Domineering>,
    emit: Emit<'a>,
    games: FxHashMap<Id, usize>,
    /// Components as they lie: the checker is asked to believe in no symmetry.
    regions: FxHashMap<Domineering, usize>,
}

/// Every line refers only to earlier ones, and the last is the claim.
pub(crate) fn certificate(values: &Values, position: &Domineering, emit: Emit<'_>) -> Result<()> {
    let (arena, evaluator) = (values.arena(), Evaluator::new(values));
    let g = evaluator.position(position)?;
    let (games, regions) = Default::default();
    let mut certificate = Certificate { evaluator, emit, games, regions };
    let (parts, value) = (certificate.parts(position)?, certificate.game(g)?);
    let (temperature, mean) = arena.mast(g)?;
    (certificate.emit)(json!({
        "claim": position.to_string(),
        "parts": parts,
        "value": value,
        "text": arena.text_within(g, 200)?,
        "temperature": temperature.to_string(),
        "mean": mean.to_string(),
    }))
}

impl Certificate<'_> {
    fn game(&mut self, g: Id) -> Result<usize> {
        if let Some(&number) = self.games.get(&g) {
            return Ok(number);
        }
        let sides = self.evaluator.arena().options(g)?;
        let [left, right] = sides.map(|side| {
            side.into_iter().map(|g| deeper(|| self.game(g))).collect::<Result<Vec<_>>>()
        });
        let number = self.games.len();
        (self.emit)(json!({ "game": number, "left": left?, "right": right? }))?;
        self.games.insert(g, number);
        Ok(number)
    }

    fn parts(&mut self, position: &Domineering) -> Result<Vec<usize>> {
        components_of(position).into_iter().map(|part| deeper(|| self.region(part))).collect()
    }

    fn region(&mut self, region: Domineering) -> Result<usize> {
        if let Some(&number) = self.regions.get(&region) {
            return Ok(number);
        }
        self.evaluator.arena().budget.step()?;
        let mut side = |player| -> Result<Vec<Vec<usize>>> {
            options_within(&self.evaluator.arena().budget, &region, player)?
                .iter()
                .map(|after| self.parts(after))
                .collect()
        };
        let (left, right) = (side(Player::Left)?, side(Player::Right)?);
        let value = self.evaluator.component(&region).and_then(|g| self.game(g))?;
        let (number, shape) = (self.regions.len(), region.to_string());
        (self.emit)(json!({
            "region": number, "shape": shape, "value": value, "left": left, "right": right,
        }))?;
        self.regions.insert(region, number);
        Ok(number)
    }
}
