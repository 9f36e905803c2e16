//! Candidates made by hanging classes of pieces on a core.
//!
//! Where regions are graphs, a scheme is scored as one. Only if it promises a record are members of
//! its classes sought that fit the plane, and only that region's own value counts.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::fitting::fit;
use super::goal::Goal;
use super::graft::{Graft, PORTS};
use super::piece_pool::PiecePool;
use super::pieces::{PieceEvaluator, Port};
use super::plane::Patch;
use super::population::{ROUND, early, foremost};
use crate::engine::Position;
use crate::error::Result;
use crate::util::parallel;
use crate::util::random::Random;
use crate::value::Dyadic;

/// The most squares in a piece.
const PIECE: usize = 30;
/// The most squares hung on a core that has yet to do well.
const TRIAL: usize = 14;
/// The templates of one round.
const TRELLISES: usize = 32;
/// The schemes on one template, which share their work.
const BATCH: usize = 32;
/// The positions of graphs that each round pays for, which take about as long as its breeding.
const WAGE: usize = 2000;
/// The least allowance of a template. Twice as much is given half as often, up to 256 times.
const ALLOWANCE: usize = 128;
/// The schemes that are kept for each size, and that wait for a fit.
const KEPT: usize = 32;
/// The most schemes that are remembered as tried.
const TRIED: usize = 1 << 22;

/// A core, and the ports of it that take pieces.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Template {
    core: Patch,
    ports: Vec<Port>,
}

/// A class for each port of a template, with its score and its least size.
#[derive(Clone)]
struct Scheme {
    template: Template,
    classes: Vec<u32>,
    score: Dyadic,
    size: usize,
}

pub(super) struct Composer {
    pub(super) evaluator: PieceEvaluator,
    pub(super) pool: PiecePool,
    /// For each size, the best scheme on each of the best cores.
    leads: BTreeMap<usize, Vec<Scheme>>,
    /// The best schemes that would be records but have not fitted the plane yet.
    misfits: Vec<Scheme>,
    tried: FxHashSet<u64>,
    /// The positions of graphs that have been played, and not yet paid for.
    debt: usize,
    /// How many schemes it has scored.
    pub(super) schemes: usize,
    /// The most squares in a candidate.
    largest: usize,
}

/// What comes of a round.
#[derive(Default)]
pub(super) struct RoundResult {
    pub(super) regions: Vec<Position>,
    /// The score, size and text of each graph that promised a record and did not fit the plane.
    pub(super) graphs: Vec<(Dyadic, usize, String)>,
    leads: Vec<Scheme>,
    misfits: Vec<Scheme>,
    tried: Vec<u64>,
    work: usize,
}

/// What a round needs to know of the search.
pub(super) struct RoundSettings<'a> {
    pub(super) goal: Goal,
    /// The best score of each size.
    pub(super) records: BTreeMap<usize, Dyadic>,
    pub(super) core: &'a (dyn Fn(&mut Random) -> Option<Position> + Sync),
    /// The stream of each slot.
    pub(super) random: &'a (dyn Fn(usize) -> Random + Sync),
}

impl RoundSettings<'_> {
    /// The best score of a region that is no larger.
    fn bar(&self, size: usize) -> Option<Dyadic> {
        self.records.range(..=size).map(|record| *record.1).max()
    }
}

/// Puts a scheme among the best, where each template has one place.
fn keep(schemes: &mut Vec<Scheme>, new: &Scheme) {
    let rank = |scheme: &Scheme| (Reverse(scheme.score), scheme.size);
    if !schemes.iter().any(|old| old.template == new.template && rank(old) < rank(new)) {
        schemes.retain(|old| old.template != new.template);
        schemes.insert(schemes.partition_point(|old| rank(old) <= rank(new)), new.clone());
        schemes.truncate(KEPT);
    }
}

impl Composer {
    pub(super) fn new(evaluator: PieceEvaluator, goal: Goal, largest: usize) -> Result<Self> {
        let pool = PiecePool::new(&evaluator, goal, (largest * 2 / 3).clamp(2, PIECE))?;
        let (leads, misfits, tried, debt, schemes) = Default::default();
        Ok(Self { evaluator, pool, leads, misfits, tried, debt, schemes, largest })
    }

    /// The leads of each size that beats all smaller sizes, the best first.
    fn front(&self) -> Vec<&[Scheme]> {
        let mut front = Vec::<&[Scheme]>::new();
        for leads in self.leads.values() {
            if front.first().is_none_or(|best| best[0].score < leads[0].score) {
                front.insert(0, leads);
            }
        }
        front
    }

    /// Gives a template up to `count` ports.
    fn open(&self, Template { core, ports }: &mut Template, count: usize, random: &mut Random) {
        let mut open = self.evaluator.likely_ports(core, random);
        let may_share = core.len() < 4 || random.below(8) == 0;
        while ports.len() < count.min(PORTS) {
            open.retain(|it| !ports.iter().any(|own| own == it || (own.0 == it.0 && !may_share)));
            let Some(&port) = open.get(random.below(open.len().max(1))) else { break };
            ports.push(port);
        }
    }

    /// A new template, or that of a scheme that has done well, with its classes and perhaps other ports.
    fn template(&self, settings: &RoundSettings<'_>, random: &mut Random) -> (Template, Vec<u32>) {
        let leads = Vec::from_iter(self.leads.values().map(Vec::as_slice));
        if leads.is_empty() || random.below(4) == 0 {
            let lone = || self.pool.members(0)[0].clone();
            let core = (settings.core)(random).map_or_else(lone, |it| self.evaluator.patch(&it));
            let mut template = Template { core, ports: Vec::new() };
            self.open(&mut template, [1, 2, 2, 2, 2, 2, 3, PORTS][random.below(8)], random);
            return (template, Vec::new());
        }
        let leads = if random.below(4) > 0 { self.front() } else { leads };
        let leads = leads[foremost(leads.len(), random)];
        let Scheme { mut template, classes, .. } = leads[foremost(leads.len(), random)].clone();
        let count = template.ports.len();
        match random.below(4) {
            0 => self.open(&mut template, count + 1 + random.below(4) / 3, random),
            1 => {
                template.ports.truncate(random.below(count));
                self.open(&mut template, count, random);
            }
            _ => {}
        }
        (template, classes)
    }

    /// A class for each port: one for all of them, or `old` with some changed.
    fn classes(&self, template: &Template, old: &[u32], random: &mut Random) -> Vec<u32> {
        let (count, room) =
            (template.ports.len(), self.largest.saturating_sub(template.core.len()));
        let room = if old.is_empty() { room.min(count + 1 + early(TRIAL, random)) } else { room };
        let class = |room, random: &mut Random| match random.below(2) {
            0 => self.pool.promising(room, random),
            _ => self.pool.small(room.min(TRIAL), random),
        };
        if random.below(2) == 0 {
            let own = old.get(random.below(3 * count)).copied();
            return vec![own.unwrap_or_else(|| class(room / count, random)); count];
        }
        let mut classes = Vec::from_iter(old.iter().copied().cycle().take(count));
        classes.resize_with(count, || class(room / count, random));
        if old.len() == count || random.below(2) == 0 {
            classes[random.below(count)] = class(room, random);
        }
        classes
    }

    /// The region of a scheme, and its score.
    fn realize(
        &self,
        goal: Goal,
        (template, classes): (&Template, &[u32]),
        random: &mut Random,
    ) -> Result<Option<(Position, Dyadic)>> {
        let members = classes.iter().map(|&class| self.pool.members(class));
        let wanted = Vec::from_iter(template.ports.iter().copied().zip(members));
        let fitted = fit(&self.evaluator, &template.core, &wanted, self.largest, random);
        let parts =
            fitted.and_then(|patch| self.evaluator.position(&patch)).map(|it| it.components());
        let Some(region) = parts.transpose()?.into_iter().flatten().max_by_key(Position::size)
        else {
            return Ok(None);
        };
        let score =
            goal.score(self.evaluator.arena(), None, self.evaluator.backend.compute(&region)?)?;
        Ok(Some((region, score)))
    }

    /// Scores some schemes on one template.
    fn batch(&self, settings: &RoundSettings<'_>, random: &mut Random) -> Result<RoundResult> {
        let ((template, old), mut result) =
            (self.template(settings, random), RoundResult::default());
        let allowance = ALLOWANCE << (random.below(256) | 256).trailing_zeros();
        let mut graft = Graft::new(&self.evaluator, &template.core, &template.ports, 8 * allowance);
        for turn in (0..BATCH).filter(|_| !template.ports.is_empty()) {
            // Without a graph, each scheme is evaluated on its own.
            let work = graft.as_ref().map_or(result.tried.len() * allowance, Graft::work);
            if work > ALLOWANCE.max(allowance / 4) {
                break;
            }
            let classes = match turn {
                0 if !old.is_empty() => {
                    old.iter().copied().cycle().take(template.ports.len()).collect()
                }
                _ => self.classes(&template, &old, random),
            };
            let pieces = Vec::from_iter(classes.iter().map(|&it| &self.pool.members(it)[0]));
            let size = template.core.len() + pieces.iter().map(|it| it.len()).sum::<usize>();
            let name = parallel::hash_of(&(&template, &classes));
            // About as many positions as the graph has.
            let cost = pieces.iter().map(|it| 1 + it.len().pow(2) / 8).product::<usize>();
            let is_expensive = cost > (2 * allowance).unbounded_shr(template.core.len() as u32 / 2);
            if is_expensive
                || size > self.largest
                || self.tried.contains(&name)
                || result.tried.contains(&name)
            {
                continue;
            }
            let value = graft.as_mut().map(|graft| graft.value(&pieces)).transpose()?;
            if value == Some(None) {
                break;
            }
            result.tried.push(name);
            let graph_score =
                value.flatten().map(|g| settings.goal.score(self.evaluator.arena(), None, g));
            let (graph_score, bar) = (graph_score.transpose()?, settings.bar(size));
            let scheme = |score, size| Scheme {
                template: template.clone(),
                classes: classes.clone(),
                score,
                size,
            };
            // A graph leads on its own score only while that is too low to mislead.
            if let Some(score) = graph_score.filter(|_| graph_score < bar) {
                result.leads.push(scheme(score, size));
                continue;
            }
            let found = self.realize(settings.goal, (&template, &classes), random)?;
            if let Some((score, graft)) = graph_score.zip(graft.as_ref())
                && graph_score > bar.max(found.as_ref().map(|it| it.1))
            {
                result.graphs.push((score, size, graft.text(&pieces)));
                result.misfits.push(scheme(score, size));
            }
            if let Some((region, score)) = found {
                result.leads.push(scheme(score, size.max(region.size())));
                result.regions.push(region);
            }
        }
        result.work = graft.map_or(0, |graft| graft.work());
        Ok(result)
    }

    /// Breeds pieces, scores schemes, and looks again for the fit of one that has none.
    pub(super) fn round(&mut self, settings: &RoundSettings<'_>) -> Result<RoundResult> {
        let (mut random, mut all) = ((settings.random)(ROUND), RoundResult::default());
        let breed = |slot| Ok(self.pool.breed(&self.evaluator, &mut (settings.random)(slot)));
        let pieces = parallel::tabulate(ROUND, &breed)?.into_iter().flatten().collect();
        self.pool.sort(&self.evaluator, pieces, &mut random)?;
        self.debt = self.debt.saturating_sub(WAGE);
        let batch = |slot| self.batch(settings, &mut (settings.random)(ROUND + 1 + slot));
        let count = if self.debt == 0 { TRELLISES } else { 0 };
        for result in parallel::tabulate(count, &batch)? {
            self.debt += result.work;
            for scheme in &result.leads {
                keep(self.leads.entry(scheme.size).or_default(), scheme);
            }
            // Most misfits are hopeless. There is hope where other classes have fitted well.
            for scheme in &result.misfits {
                let best = |leads: &[Scheme]| {
                    leads
                        .iter()
                        .any(|it| it.score == leads[0].score && it.template == scheme.template)
                };
                if self.front().into_iter().any(best) {
                    keep(&mut self.misfits, scheme);
                }
            }
            self.schemes += result.tried.len();
            self.tried.extend(result.tried);
            all.regions.extend(result.regions);
            all.graphs.extend(result.graphs);
        }
        if self.tried.len() > TRIED {
            self.tried.clear();
        }
        self.misfits.retain(|scheme| Some(scheme.score) > settings.bar(scheme.size));
        let leaders = self.front().into_iter().map(|leads| &leads[0]);
        let best = self.misfits.iter().take(4).chain(leaders);
        self.pool.wanted = best.flat_map(|it| it.classes.clone()).collect();
        if !self.misfits.is_empty() {
            let Scheme { template, classes, .. } =
                &self.misfits[foremost(self.misfits.len(), &mut random)];
            all.regions.extend(
                self.realize(settings.goal, (template, classes), &mut random)?.map(|it| it.0),
            );
        }
        Ok(all)
    }
}
