//! A ruleset from outside the crate, with values, a catalogue and a sweep.
//!
//! In Toads and Frogs, Left's toads (`T`) move right and Right's frogs (`F`) move left, either
//! into the next square or over one animal of the other kind.
//!
//!     cargo run --release --example toads_and_frogs -- toads.db

use std::fmt;

use gamecat::engine::Playouts;
use gamecat::jobs::{Builder, Enumeration, Sweep};
use gamecat::play::{Strategy, Style};
use gamecat::store::Report;
use gamecat::{Engine, Error, ErrorKind, Player, Result, Rules, Ruleset, Values};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Row(Vec<u8>);

impl Row {
    /// The same row seen from the other end, by the other player.
    fn mirrored(&self) -> Self {
        let swap = |square: &u8| match square {
            b'T' => b'F',
            b'F' => b'T',
            _ => b'.',
        };
        Self(self.0.iter().rev().map(swap).collect())
    }

    fn toad_moves(&self) -> impl Iterator<Item = Self> {
        (0..self.0.len()).filter_map(|from| {
            let to = match self.0[from..] {
                [b'T', b'.', ..] => from + 1,
                [b'T', b'F', b'.', ..] => from + 2,
                _ => return None,
            };
            let mut after = self.clone();
            after.0.swap(from, to);
            Some(after)
        })
    }
}

struct ToadsAndFrogs;

impl Rules for ToadsAndFrogs {
    type Position = Row;

    fn name(&self) -> &str {
        "my-toads-and-frogs"
    }

    fn parse(&self, text: &str) -> Result<Row> {
        match text.chars().find(|square| !"TF.".contains(*square)) {
            Some(other) => Err(Error::new(ErrorKind::Input, format!("{other:?} is not T, F or ."))),
            None => Ok(Row(text.into())),
        }
    }

    fn moves(
        &self,
        row: &Row,
        player: Player,
        visit: &mut impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        match player {
            Player::Left => row.toad_moves().try_for_each(visit),
            Player::Right => row.mirrored().toad_moves().try_for_each(|row| visit(row.mirrored())),
        }
    }

    fn size(&self, row: &Row) -> usize {
        row.0.len()
    }

    // The last two methods are optional: one halves the catalogue, and the other allows enumeration.
    fn negative(&self, row: &Row) -> Result<Option<Row>> {
        Ok(Some(row.mirrored()))
    }

    fn regions(&self, size: usize) -> Result<Vec<Row>> {
        let longer = |row: &Row| b"TF.".map(|square| Row([&row.0[..], &[square]].concat()));
        Ok((0..size).fold(vec![Row(Vec::new())], |rows, _| rows.iter().flat_map(longer).collect()))
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.0))
    }
}

fn main() -> Result<()> {
    let path = std::env::args().nth(1).unwrap_or("toads.db".into());
    print!("{}", survey(&path)?);
    Ok(())
}

fn survey(path: &str) -> Result<String> {
    let (values, rules) = (Values::new(), Ruleset::new(ToadsAndFrogs));
    let (engine, row) = (Engine::new(&values), rules.parse("T.TFF")?);
    let (g, _) = engine.value(&row)?;

    let mut builder = Builder::open(&engine, path)?;
    builder.enumerate(&Enumeration::new(&rules, 7))?;
    let games = Playouts::new().board(rules.parse("TT..FF")?, 200);
    builder.play(&Sweep::new("toads", Style::new(Strategy::Random), games))?;

    let engine = engine.read(path)?;
    assert_eq!(engine.probe(&row)?, Some(g));
    let catalogue = builder.catalogue();
    let mut lines = format!("{row} is worth {}. Play most often meets:\n", values.text(g)?);
    let commonest = catalogue.report(&Report::new("frequency")?.sweep("toads").top(5))?;
    for at in 0..commonest.rows.len() {
        let cell = |name| commonest.get(at, name).and_then(|cell| cell.as_str()).unwrap_or("?");
        lines += &format!("  {}  {}\n", cell("shape"), cell("value"));
    }
    Ok(lines)
}

#[test]
fn the_textbook_row_is_worth_up() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let lines = survey(folder.path().join("toads.db").to_str().unwrap())?;
    assert!(lines.starts_with("T.TFF is worth ^."), "{lines}");
    assert_eq!(lines.lines().count(), 6);
    assert!(!lines.contains('?'), "{lines}");
    Ok(())
}
