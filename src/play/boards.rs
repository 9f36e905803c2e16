//! The boards of a sweep or a match, with the number of games on each.

use crate::base::error::{Result, error, fail};
use crate::base::words::quote;
use crate::rules::{Player, Ruleset};

/// A position's text, with an empty rectangle shortened to `RxC`. It parses back.
pub(crate) fn label(position: &impl Ruleset) -> String {
    let text = position.to_string();
    let rows = text.split('|').count();
    let columns = text.find('|').unwrap_or(text.len());
    let is_empty_board = columns > 0 && text == vec![".".repeat(columns); rows].join("|");
    if is_empty_board { format!("{rows}x{columns}") } else { text }
}

#[derive(Clone, Debug)]
pub(crate) struct Board<P> {
    pub(crate) position: P,
    pub(crate) label: String,
    pub(crate) games: u32,
}

/// Sorted by label, so that the order in which they were given does not matter.
#[derive(Clone, Debug)]
pub(crate) struct Boards<P>(pub(crate) Vec<Board<P>>);

impl<P: Ruleset> Boards<P> {
    /// The boards that a command was given, with 100 games unless it says otherwise. Without
    /// any, those of the standard recipe.
    pub(crate) fn or_standard(text: Option<&str>, games: Option<u32>) -> Result<Self> {
        let standard =
            if games.is_some() { "4x5,5x5,6x6,7x7" } else { "4x5:200,5x5:200,6x6:150,7x7:100" };
        Self::parse(text.unwrap_or(standard), games.or(Some(100)))
    }

    pub(crate) fn new(boards: impl IntoIterator<Item = (P, u32)>) -> Result<Self> {
        let board = |(position, games)| Board { label: label(&position), position, games };
        let mut boards: Vec<Board<P>> = boards.into_iter().map(board).collect();
        boards.sort_by(|a, b| a.label.cmp(&b.label));
        if let Some(pair) = boards.windows(2).find(|pair| pair[0].label == pair[1].label) {
            fail!(Input, "the board {} is listed twice", quote(&pair[0].label));
        }
        for Board { position, label, games } in &boards {
            let can_move = |player| position.moves(player, &mut |_| fail!(Input, "found")).is_err();
            if !Player::BOTH.into_iter().any(can_move) {
                let doubt =
                    position.doubt(label).map_or(String::new(), |doubt| format!("; {doubt}"));
                fail!(Input, "nobody can move on the {} board {}{doubt}", P::NAME, quote(label));
            }
            if *games == 0 {
                fail!(Input, "the board {} has 0 games; give it at least 1", quote(label));
            }
        }
        if boards.is_empty() {
            fail!(Input, "there is no board to play on");
        }
        Ok(Self(boards))
    }

    /// Reads `4x5,5x5:100`, where a board with no number after a colon gets `games`.
    pub(crate) fn parse(text: &str, games: Option<u32>) -> Result<Self> {
        let mut items: Vec<String> = Vec::new();
        for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let is_edge = item.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('-');
            match items.last_mut() {
                Some(graph) if is_edge => graph.extend([",", item]),
                _ => items.push(item.into()),
            }
        }
        let read = |item: &String| {
            // A graph has a colon of its own, so the whole is tried as a board first.
            let whole = item.parse::<P>();
            let counted = item.rsplit_once(':').filter(|_| whole.is_err());
            match counted.and_then(|(board, games)| Some((board, games.trim().parse().ok()?))) {
                Some((board, games)) => Ok((board.parse()?, games)),
                None => Ok((
                    whole?,
                    games.ok_or_else(|| {
                        error!(
                            Input,
                            "{} has no number of games; write {item}:100 or give --games",
                            quote(item)
                        )
                    })?,
                )),
            }
        };
        Self::new(items.iter().map(read).collect::<Result<Vec<_>>>()?)
    }

    pub(crate) fn largest(&self) -> usize {
        self.0.iter().map(|board| board.position.size()).max().unwrap_or(0)
    }

    /// Every game, as its board and its number there.
    pub(crate) fn games(&self) -> impl Iterator<Item = (&Board<P>, u32)> {
        self.0.iter().flat_map(|board| (0..board.games).map(move |game| (board, game)))
    }
}
