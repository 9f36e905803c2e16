//! Storing users' positions and recorded games.

use rustc_hash::FxHashSet;

use super::builder::Builder;
use super::counts::Counts;
use super::input::Positions;
use super::sweep::check_name;
use crate::base::atomic::folder_of;
use crate::base::budget::Budget;
use crate::base::error::{Result, fail};
use crate::base::parallel;
use crate::base::words::quote;
use crate::eval::Evaluator;
use crate::play::Survey;
use crate::rules::{Player, Ruleset, components_of, normal_form, options_within};
use crate::store::{Games, Region, SweepPlan, key_of};

impl Positions {
    /// The normal form of every component in the file, in key order.
    pub(crate) fn regions<P: Ruleset>(mut self, budget: &Budget) -> Result<Vec<P>> {
        let mut regions = FxHashSet::default();
        self.each(budget, |_, position: P| {
            for component in components_of(&position) {
                regions.insert(normal_form(budget, &component)?.0);
            }
            Ok(())
        })?;
        let regions: Vec<P> = regions.into_iter().collect();
        let mut order: Vec<(i64, usize)> = regions.iter().map(key_of).zip(0..).collect();
        parallel::sort(&mut order);
        Ok(order.into_iter().map(|(_, at)| regions[at].clone()).collect())
    }
}

/// Recorded games, checked and counted.
pub(crate) struct Recorded<P> {
    plan: SweepPlan,
    games: Games,
    survey: Survey<P>,
}

/// Reads games, each its starting board and then the position after every move. A new game starts
/// when the `game` field changes, after a blank line, or with a picture that no move leads to.
pub(crate) fn read_games<P: Ruleset>(
    mut file: Positions,
    name: &str,
    reach: u32,
    budget: &Budget,
) -> Result<Recorded<P>> {
    check_name(name)?;
    let pictures = file.has_pictures();
    let (mut survey, mut hasher, mut count) = (Survey::default(), blake3::Hasher::new(), 0);
    let mut last: Option<(P, Option<String>)> = None;
    let mut to_move = Vec::new();
    file.each(budget, |entry, position: P| {
        let same_game = |last: &&(P, Option<String>)| last.1 == entry.game && (entry.game.is_some() || !entry.after_gap);
        let before = last.as_ref().filter(same_game).map(|last| &last.0);
        let mut movers = Vec::new();
        for (before, player) in before.into_iter().flat_map(|before| Player::BOTH.map(|player| (before, player))) {
            movers.extend(options_within(budget, before, player)?.contains(&position).then_some(player));
        }
        match (before, movers.first().copied()) {
            (_, Some(mover)) => {
                // Where a move could be either player's, both stay possible.
                movers.retain(|mover| to_move.contains(mover));
                if movers.is_empty() {
                    fail!(Input, "{} moves twice in a row here, but the players take turns", mover.name());
                }
                to_move = movers.into_iter().map(Player::opponent).collect();
                survey.record(&position, count - 1);
            }
            (Some(before), None) if !pictures || position.size() <= before.size() => {
                fail!(Input, "no move leads to this position from the one before; a new game needs a blank line or a new game field")
            }
            _ => {
                hasher.update(b"\n");
                (count, to_move) = (count + 1, Player::BOTH.to_vec());
            }
        }
        hasher.update(format!("{position}\n").as_bytes());
        last = Some((position, entry.game.clone()));
        Ok(())
    })?;
    let mut games = Games::default();
    games.add("recorded", 0..count);
    let (name, ruleset, player) = (name.into(), P::NAME.into(), "recorded".into());
    let boards = hasher.finalize().to_hex()[..32].into();
    Ok(Recorded {
        plan: SweepPlan { name, ruleset, player, boards, seed: 0, reach, slip: "0".into() },
        games,
        survey,
    })
}

impl Builder {
    /// Stores these normal forms with their values, computing only those that the file lacks.
    pub(crate) fn import<P: Ruleset>(&mut self, mut regions: Vec<P>) -> Result<()> {
        let values = self.values.clone();
        let known =
            regions.iter().map(|region| Ok(self.catalogue.lookup(&values, region)?.is_some()));
        let mut known = known.collect::<Result<Vec<bool>>>()?.into_iter();
        regions.retain(|_| known.next() == Some(false));
        self.evaluate(&Evaluator::new(&values), &regions)
    }

    /// Stores normal forms, which come smallest first, with their values.
    pub(super) fn evaluate<P: Ruleset>(
        &mut self,
        evaluator: &Evaluator<P>,
        regions: &[P],
    ) -> Result<()> {
        let values = evaluator.values();
        values.arena().budget.progress().stage("evaluating", regions.len() as u64);
        // One size at a time, so that a region too large to finish loses none of the smaller.
        regions.chunk_by(|a, b| a.size() == b.size()).try_for_each(|regions| {
            self.store(P::NAME, regions.len(), &|at| {
                let region = &regions[at];
                let value = evaluator
                    .component(region)
                    .map_err(|cause| cause.at(quote(&region.to_string())))?;
                Region::new(values.arena(), region, Some(value)).map(Some)
            })
        })
    }

    pub(crate) fn import_games<P: Ruleset>(&mut self, recorded: Recorded<P>) -> Result<()> {
        let Recorded { plan, games, survey } = recorded;
        let evaluator = Evaluator::new(&self.values);
        let mut counts = Counts::new(&evaluator, &folder_of(self.catalogue.path()));
        counts.add(vec![survey])?;
        counts.games = games;
        self.writer.write(|batch| match batch.sweep(&plan)?.1 == counts.games {
            true => Ok(()),
            false => counts.store(batch, &plan),
        })
    }
}
