//! A rule file as [`Rules`].

use std::collections::BTreeSet;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::file::RuleFile;
use super::grammar::{self, Pattern};
use super::masks::{MAX_SQUARES, Matchers};
use super::play::{CompiledRules, GridPosition};
use crate::error::{Result, fail};
use crate::rules::grid::board::{self, BLOCKED, Board, LEFT, ORTHOGONAL, RIGHT};
use crate::rules::{
    Fit, Geometry, Layout, Medium, Player, Reductions, Regions, Rules, RulesExt, encode_by_hash,
};
use crate::util::budget::checkpoint;
use crate::util::toml::Document;
use crate::util::with_stack;
use crate::util::words::quote;

/// Pads components where the rules read `#`.
const VOID: u8 = b'_';

/// The most components that are searched for a line of play that never ends.
const MAX_SEARCHED: usize = 1 << 20;

pub(crate) struct RuleFileGame {
    name: String,
    summary: String,
    example: String,
    definition: String,
    pub(super) compiled: CompiledRules,
    /// Unless the rules show that play must end: the components from which it is known to.
    ending: Option<Mutex<FxHashSet<GridPosition>>>,
}

impl RuleFileGame {
    /// `is_stored` says that the text is a [`definition`](Rules::definition).
    pub(crate) fn read(file: Document<'_>, is_stored: bool) -> Result<Self> {
        let RuleFile { name, summary, example, sides } = RuleFile::read(file, is_stored)?;
        let patterns = Vec::from_iter(sides.iter().flatten());
        let read = patterns.iter().flat_map(|pattern| pattern.squares().map(|square| square.2));
        let read = Vec::from_iter(BTreeSet::from_iter(read));
        let padding = if read.contains(&BLOCKED) { VOID } else { BLOCKED };
        let others =
            grammar::contents(&sides).into_iter().filter(|it| !read.contains(it) && *it != padding);
        let contents = Vec::from_iter(read.iter().copied().chain(others).chain([padding]));
        let mut compiled = CompiledRules {
            matchers: Matchers::new(&patterns, &contents, read.len()),
            contents,
            read: read.len(),
            lefts: sides[0].len(),
            keeping: grammar::keeping(&sides),
            negating: grammar::negating(&sides, &read),
            transforms: Vec::new(),
        };
        compiled.list_transforms();
        let [left, right] = sides.each_ref().map(|side| {
            let text = |Pattern { before, after }: &Pattern| format!("\"{before} -> {after}\"");
            Vec::from_iter(side.iter().map(text)).join(", ")
        });
        let mut definition = format!("name = \"{name}\"\nleft = [{left}]\nright = [{right}]\n");
        if let Some(transform) = compiled.negating {
            // The view `oriented_values` reads this line.
            let [a, b] = transform.swap.map(char::from);
            definition += &format!("# negated by image {}, exchanging {a}{b}\n", transform.image);
        }
        let ending = (!grammar::must_end(&sides)).then(Mutex::default);
        Ok(Self { name, summary, example, definition, compiled, ending })
    }

    /// Refuses a position from which play can come back to where it has been.
    pub(super) fn check_ending(&self, position: &GridPosition) -> Result<()> {
        let Some(known) = &self.ending else { return Ok(()) };
        let (mut known, mut met) = (known.lock(), FxHashMap::default());
        self.search(position, &known, &mut met)?;
        if known.len() > MAX_SEARCHED {
            known.clear();
        }
        known.extend(met.into_keys());
        Ok(())
    }

    /// `met` says of each component whether the search has left it.
    fn search(
        &self,
        position: &GridPosition,
        known: &FxHashSet<GridPosition>,
        met: &mut FxHashMap<GridPosition, bool>,
    ) -> Result<()> {
        for part in self.parts(position)?.into_iter().filter(|part| !known.contains(part)) {
            checkpoint(64)?;
            match met.insert(part.clone(), false) {
                Some(false) => {
                    let (name, part) = (&self.name, quote(&part.to_string()));
                    fail!(
                        Input,
                        "under the rules of {name} play can go on for ever: {part} can come again"
                    );
                }
                Some(true) => (),
                None if met.len() > MAX_SEARCHED => fail!(
                    Limit,
                    "the rules of {} do not show that play ends, and this position leads to more \
                     than {MAX_SEARCHED} others to check",
                    self.name
                ),
                None => Player::BOTH.into_iter().try_for_each(|player| {
                    self.compiled.moves(&part, player == Player::Left, &mut |after| {
                        with_stack(|| self.search(&after, known, met))
                    })
                })?,
            }
            met.insert(part, true);
        }
        Ok(())
    }

    fn least_image(&self, board: &Board) -> Board {
        self.compiled
            .keeping
            .iter()
            .map(|&image| board.image(image))
            .min()
            .expect("the identity keeps a value")
    }
}

impl Rules for RuleFileGame {
    type Position = GridPosition;

    fn name(&self) -> &str {
        &self.name
    }

    fn summary(&self) -> &str {
        &self.summary
    }

    fn definition(&self) -> Option<&str> {
        Some(&self.definition)
    }

    fn example(&self) -> &str {
        &self.example
    }

    encode_by_hash!();

    fn parse(&self, text: &str) -> Result<GridPosition> {
        let contents = &self.compiled.contents;
        let own = |square: u8| contents.contains(&square).then_some(square);
        let read = |square: u8| {
            own(square).or_else(|| match square.to_ascii_lowercase() {
                LEFT | b'l' => own(LEFT),
                RIGHT | b'r' => own(RIGHT),
                _ => None,
            })
        };
        let letters = Vec::from_iter(contents.iter().map(|&it| char::from(it).to_string()));
        let legend = format!("a square of {} is one of {}", self.name, letters.join(" "));
        let spelt = board::checker(text).transpose()?.map(|board| board.to_string());
        let board = Board::parse(spelt.as_deref().unwrap_or(text), read, &legend)?;
        if board.squares.len() > MAX_SQUARES {
            fail!(
                Limit,
                "{} passes the limit of {MAX_SQUARES} squares for {}",
                quote(text),
                self.name
            );
        }
        let position = self.compiled.position(board);
        self.check_ending(&position).map(|()| position)
    }

    fn doubt(&self, text: &str, position: &GridPosition) -> Option<String> {
        board::doubt_empty(text).filter(|_| {
            self.parts(position).is_ok_and(|parts| parts.is_empty()) && self.compiled.read > 1
        })
    }

    #[inline]
    fn size(&self, position: &GridPosition) -> usize {
        self.compiled.size(position)
    }

    #[inline]
    fn moves(
        &self,
        position: &GridPosition,
        player: Player,
        visit: &mut impl FnMut(GridPosition) -> Result<()>,
    ) -> Result<()> {
        self.compiled.moves(position, player == Player::Left, visit)
    }

    #[inline]
    fn components(
        &self,
        position: &GridPosition,
        visit: &mut impl FnMut(GridPosition) -> Result<()>,
    ) -> Result<()> {
        self.compiled.components(position, visit)
    }

    fn oriented(&self, position: &GridPosition) -> Result<GridPosition> {
        Ok(self.compiled.position(self.least_image(&position.board())))
    }

    fn negative(&self, position: &GridPosition) -> Result<Option<GridPosition>> {
        Ok(self
            .compiled
            .negating
            .map(|transform| self.compiled.position(transform.apply(&position.board()))))
    }

    fn images(&self, position: &GridPosition) -> Option<u32> {
        let (board, keeping) = (position.board(), &self.compiled.keeping);
        Some(
            (keeping.len() / keeping.iter().filter(|&&image| board.image(image) == board).count())
                as u32,
        )
    }

    /// The normal form is chosen by the order of boards, which does not depend on how a position is
    /// held.
    fn normalize(&self, position: &GridPosition) -> Result<(GridPosition, bool)> {
        let (board, compiled) = (position.board(), &self.compiled);
        let negative =
            compiled.negating.map(|transform| (self.least_image(&transform.apply(&board)), true));
        let (least, negated) =
            negative.into_iter().fold((self.least_image(&board), false), Ord::min);
        Ok((compiled.position(least), negated))
    }

    fn batches(&self, size: usize, fit: Option<Fit>) -> Result<Vec<Regions<'_, GridPosition>>> {
        self.listed(size, fit)
    }

    fn max_reach(&self, fit: Option<Fit>) -> usize {
        self.compiled.max_reach(fit)
    }

    fn reductions(&self) -> &impl Reductions<GridPosition> {
        self
    }

    fn geometry(&self) -> Option<&dyn Geometry<GridPosition>> {
        Some(self)
    }
}

impl Reductions<GridPosition> for RuleFileGame {
    #[inline(always)]
    fn quick_form(&self, position: &GridPosition) -> Option<(GridPosition, bool)> {
        let GridPosition::Small(small) = position else { return None };
        let (least, negated) = self.compiled.least_image(small);
        Some((GridPosition::Small(least), negated))
    }

    #[inline(always)]
    fn word(&self, position: &GridPosition) -> Option<u128> {
        let GridPosition::Small(small) = position else { return None };
        self.compiled.word(small).map(u128::from)
    }
}

impl Geometry<GridPosition> for RuleFileGame {
    fn medium(&self) -> Medium<'_> {
        let CompiledRules { contents, read, .. } = &self.compiled;
        Medium::Grid {
            contents: &contents[..*read],
            steps: ORTHOGONAL,
            padding: self.compiled.padding(),
        }
    }

    fn layout(&self, position: &GridPosition) -> Option<Layout> {
        Some((&position.board()).into())
    }

    fn sites(&self, position: &GridPosition) -> Option<Vec<(Vec<usize>, GridPosition)>> {
        let mut parts = Vec::new();
        let keep = &mut |sites: &[usize], part| {
            parts.push((sites.into(), self.compiled.position(part)));
            Ok(())
        };
        self.compiled.parts(&position.board(), keep).ok().map(|()| parts)
    }

    fn restricted(&self, position: &GridPosition, keep: &[bool]) -> Option<GridPosition> {
        let mut board = position.board();
        for (square, _) in board.squares.iter_mut().zip(keep).filter(|square| !square.1) {
            *square = self.compiled.padding();
        }
        Some(self.compiled.position(board))
    }

    fn search_limits(&self) -> (usize, usize) {
        (self.max_reach(None).min(18) + 2, usize::MAX)
    }
}
