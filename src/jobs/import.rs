//! Storing users' positions and recorded games.

use std::collections::BTreeSet;

use super::builder::Builder;
use super::counts::{Counts, Evaluating};
use super::sweep::check_name;
use crate::engine::{AnyGame, Engine, Position, Ruleset, SweepCounts};
use crate::error::{Result, fail};
use crate::play::PlayoutCounts;
use crate::rules::Player;
use crate::store::{Games, SweepPlan};
use crate::util::atomic_file::folder_of;
use crate::util::input::Input;

/// Positions or games that have been read and checked, for [`Builder::import`].
pub struct Import(Contents);

enum Contents {
    /// Normal forms, each after its key.
    Regions(BTreeSet<(i64, Position)>),
    Games(Ruleset, Box<(SweepPlan, Games, SweepCounts)>),
}

impl Import {
    /// The components of these positions.
    pub fn positions(
        engine: &Engine,
        positions: impl IntoIterator<Item = Position>,
    ) -> Result<Self> {
        let mut regions = BTreeSet::new();
        for position in positions {
            regions.extend(
                engine.normalize(&position)?.into_iter().map(|(normal, _)| (normal.key(), normal)),
            );
        }
        Ok(Self(Contents::Regions(regions)))
    }

    /// The components of a file's positions, whose rules are as [`Engine::entry`] finds them.
    pub fn read(engine: &Engine, mut input: Input, rules: Option<&Ruleset>) -> Result<Self> {
        let mut regions = BTreeSet::new();
        input.each(&mut |entry| {
            let normals = engine.normalize(&engine.entry(entry, rules)?)?;
            regions.extend(normals.into_iter().map(|(normal, _)| (normal.key(), normal)));
            Ok(())
        })?;
        Ok(Self(Contents::Regions(regions)))
    }

    /// Recorded games, to be counted as a sweep whose components get values up to `reach`.
    ///
    /// A game is its starting board and then the position after every move. A new one starts when
    /// the `game` field changes, after a blank line, or with a picture that no move leads to.
    pub fn games(
        engine: &Engine,
        mut input: Input,
        rules: &Ruleset,
        name: &str,
        reach: u32,
    ) -> Result<Self> {
        check_name(name)?;
        let (pictures, any_game) = (input.has_pictures(), AnyGame(Some(rules.clone())));
        let (mut survey, mut hasher, mut count) =
            (PlayoutCounts::default(), blake3::Hasher::new(), 0);
        let (mut last, mut to_move) = (None::<(Position, Option<String>)>, Vec::new());
        input.each(&mut |entry| {
            let position = engine.entry(entry, Some(rules))?;
            // A spreadsheet often names a game on its first row only.
            let goes_on = |game: &Option<String>| match entry.game {
                Some(_) => *game == entry.game,
                None => !entry.after_gap,
            };
            let (before, game) = match last.take().filter(|last| goes_on(&last.1)) {
                Some((before, game)) => (Some(before), game),
                None => (None, entry.game.clone()),
            };
            let before = before.as_ref();
            let mut movers = Vec::new();
            for (before, player) in
                before.into_iter().flat_map(|before| Player::BOTH.map(|player| (before, player)))
            {
                movers.extend(
                    before.options(engine.budget(), player)?.contains(&position).then_some(player),
                );
            }
            match (before, movers.first().copied()) {
                (_, Some(mover)) => {
                    // Where a move could be either player's, both stay possible.
                    movers.retain(|mover| to_move.contains(mover));
                    if movers.is_empty() {
                        fail!(
                            Input,
                            "{mover} moves twice in a row here, but the players take turns"
                        );
                    }
                    to_move = movers.into_iter().map(Player::opponent).collect();
                    survey.record(&any_game, &position, count - 1)?;
                }
                (Some(before), None) if !pictures || position.size() <= before.size() => fail!(
                    Input,
                    "no move leads to this position from the one before; \
                     a new game needs a blank line or a new game field"
                ),
                _ => {
                    hasher.update(b"\n");
                    (count, to_move) = (count + 1, Player::BOTH.to_vec());
                }
            }
            hasher.update(format!("{position}\n").as_bytes());
            last = Some((position, game));
            Ok(())
        })?;
        let mut games = Games::default();
        games.add("recorded", 0..count);
        let (name, ruleset, player) = (name.into(), rules.identity().clone(), "recorded".into());
        let boards = hasher.finalize().to_hex()[..32].into();
        let plan = SweepPlan { name, ruleset, player, boards, seed: 0, reach, slip: "0".into() };
        let counts = SweepCounts::of(&any_game, engine.budget(), survey)?;
        Ok(Self(Contents::Games(rules.clone(), Box::new((plan, games, counts)))))
    }
}

impl Builder {
    /// Stores what was imported, computing only the values that the file lacks.
    pub fn import(&mut self, import: Import) -> Result<()> {
        let values = self.engine.values().clone();
        match import.0 {
            Contents::Regions(regions) => {
                let (mut missing, mut backends) = (Vec::new(), Vec::<(Ruleset, _)>::new());
                for (_, region) in regions {
                    let rules = region.rules();
                    if backends.iter().all(|known| !known.0.is(&rules)) {
                        backends.push((rules.clone(), self.backend(&rules)?));
                    }
                    let stored = region.lookup(&self.catalogue, &values)?;
                    missing.extend(stored.is_none().then_some(region));
                }
                backends.iter().try_for_each(|(rules, backend)| {
                    let own = missing.extract_if(.., |region| region.rules().is(rules));
                    self.evaluate(&**backend, &Vec::from_iter(own))
                })
            }
            Contents::Games(rules, recorded) => {
                let ((plan, games, met), backend) = (*recorded, self.backend(&rules)?);
                let evaluating =
                    Evaluating { rules: &rules, backend: &*backend, arena: values.arena() };
                let mut counts = Counts::new(evaluating, &folder_of(self.catalogue.path()));
                counts.add(met)?;
                counts.games = games;
                self.writer.write(|batch| match batch.sweep(&plan)?.1 == counts.games {
                    true => Ok(()),
                    false => counts.store(batch, &plan),
                })
            }
        }
    }
}
