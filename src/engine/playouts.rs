//! The games of a sweep or a match: their boards, how many on each, and the seed.

use super::dynamic::{Position, Ruleset};
use crate::error::{Result, error, fail};
use crate::play::GameSeed;
use crate::rules::Player;
use crate::util::words::quote;

#[derive(Clone, Debug)]
pub(crate) struct Start {
    pub(crate) position: Position,
    pub(crate) label: String,
    pub(crate) games: u32,
}

/// Some games to be played. They depend on these settings alone, never on the number of threads
/// or on the order in which the boards were given.
#[derive(Clone, Debug)]
pub struct Playouts {
    /// Sorted by label.
    pub(crate) starts: Vec<Start>,
    pub(crate) seed: u64,
}

impl Default for Playouts {
    fn default() -> Self {
        Self { starts: Vec::new(), seed: 1 }
    }
}

impl Playouts {
    /// No boards yet, and seed 1.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads `4x5,5x5:100`, where a board with no number after a colon gets `games`.
    pub fn parse(rules: &Ruleset, text: &str, games: Option<u32>) -> Result<Self> {
        let mut items: Vec<String> = Vec::new();
        for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let rest = item.trim_start_matches(|c: char| c.is_ascii_digit());
            // A graph's own text has commas, before edges and between the numbers of a family.
            let in_family = |last: &String| {
                last.contains(':')
                    && last.starts_with(char::is_alphabetic)
                    && (rest.is_empty() || rest.starts_with([':', '@']))
            };
            // So has a pair of heaps, in a game that takes no single one.
            let is_half = |last: &String| {
                last.parse::<u32>().is_ok()
                    && rules.parse(last).is_err()
                    && rules.claims(&format!("{last},"))
            };
            match items.last_mut() {
                Some(graph) if rest.starts_with('-') || in_family(graph) || is_half(graph) => {
                    graph.extend([",", item])
                }
                _ => items.push(item.into()),
            }
        }
        let playouts = items.iter().try_fold(Self::new(), |playouts, item| {
            // A graph has a colon of its own, so the whole is tried as a board first.
            let whole = rules.parse(item);
            let counted = item.rsplit_once(':').filter(|_| whole.is_err());
            let missing = || error!(Input see "games", "{} has no number of games; write {item}:100", quote(item));
            Ok(match counted.and_then(|(board, games)| Some((board, games.trim().parse().ok()?))) {
                Some((board, games)) => playouts.board(rules.parse(board)?, games),
                None => playouts.board(whole?, games.ok_or_else(missing)?),
            })
        })?;
        playouts.rules().map(|_| playouts)
    }

    /// Adds a starting position, and the number of games to play from it.
    #[must_use]
    pub fn board(mut self, position: Position, games: u32) -> Self {
        let label = position.label();
        let at = self.starts.partition_point(|start| start.label < label);
        self.starts.insert(at, Start { position, label, games });
        self
    }

    /// The seed of every random choice.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The rules of its boards. This also refuses games that cannot be played.
    pub(crate) fn rules(&self) -> Result<Ruleset> {
        let Some(rules) = self.starts.first().map(|start| start.position.rules()) else {
            fail!(Input, "there is no board to play on");
        };
        if let Some(pair) = self.starts.windows(2).find(|pair| pair[0].label == pair[1].label) {
            fail!(Input, "the board {} is listed twice", quote(&pair[0].label));
        }
        for Start { position, label, games } in &self.starts {
            if !position.rules().is(&rules) {
                fail!(Input, "the boards are not all of one ruleset");
            }
            let can_move =
                |player| position.each_move(player, &mut |_| fail!(Input, "found")).is_err();
            if !Player::BOTH.into_iter().any(can_move) {
                let doubt =
                    position.doubt(label).map_or(String::new(), |doubt| format!("; {doubt}"));
                fail!(
                    Input,
                    "nobody can move on the {} board {}{doubt}",
                    rules.name(),
                    quote(label)
                );
            }
            if *games == 0 {
                fail!(Input, "the board {} has 0 games; give it at least 1", quote(label));
            }
        }
        Ok(rules)
    }

    pub(crate) fn count(&self) -> u64 {
        self.starts.iter().map(|start| u64::from(start.games)).sum()
    }

    pub(crate) fn deal<'a>(&self, start: &'a Start, game: u32) -> (&'a Position, GameSeed<'a>) {
        (&start.position, GameSeed { seed: self.seed, board: &start.label, game })
    }
}
