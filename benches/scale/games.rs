//! Heaps, Hackenbush and rule files with slides.

use std::fmt;
use std::path::Path;
use std::time::Instant;

use gamecat::{Engine, Player, Result, Rules, Ruleset, Values};

use crate::timing::time;

pub fn theorems(folder: &Path) {
    time(folder, "value octal:.07=1000000");
    time(folder, "family octal:.156={n} --to 7700 --period");
    time(folder, "family octal:.127={n} --to 93200 --period");
    time(folder, "value subtraction:1,3,4=1000000");
    time(folder, "value subtraction:2,3/1,6=1000000");
    time(folder, "value subtraction:1,3/2,3=1000000 --columns outcome");
    time(folder, "value wythoff=1000,2000");
    let parent = |vertex: usize| vertex.pow(3) % 1009 % vertex;
    let edge = |end: usize| format!("{}-{end}{}", parent(end), ["L", "R"][end * end % 1013 % 2]);
    let tree = Vec::from_iter((1..=500).map(edge)).join(",");
    std::fs::write(folder.join("tree"), format!("edges:{tree}")).unwrap();
    time(folder, "value --ruleset hackenbush --input tree");
    time(folder, "value hackenbush=grid:16x17");
    time(folder, "value cram=torus:4x5 --threads 1");
}

const SIDE: i32 = 4;

/// Left's stones and Right's on a board of 4 by 4.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Stones([u16; 2]);

impl fmt::Display for Stones {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let content = |at: i32| usize::from((self.0[0] >> at & 1) + 2 * (self.0[1] >> at & 1));
        (0..SIDE * SIDE).try_for_each(|at| f.write_str([".", "x", "o"][content(at)]))
    }
}

/// The twin in code of a rule file in which a stone takes as a rook does.
struct RookClobber;

impl Rules for RookClobber {
    type Position = Stones;

    fn name(&self) -> &str {
        "coded rook clobber"
    }

    fn parse(&self, text: &str) -> Result<Stones> {
        let squares = text.replace('|', "");
        Ok(Stones(['x', 'o'].map(|own| squares.match_indices(own).map(|it| 1 << it.0).sum())))
    }

    fn size(&self, stones: &Stones) -> usize {
        (stones.0[0] | stones.0[1]).count_ones() as usize
    }

    fn moves(
        &self,
        stones: &Stones,
        player: Player,
        visit: &mut impl FnMut(Stones) -> Result<()>,
    ) -> Result<()> {
        let side = usize::from(player == Player::Right);
        let (own, other) = (stones.0[side], stones.0[1 - side]);
        for from in (0..SIDE * SIDE).filter(|at| own >> at & 1 == 1) {
            for (down, across) in [(0, 1), (0, -1), (1, 0), (-1, 0)] {
                let ray = (1..).map(|far| (from / SIDE + far * down, from % SIDE + far * across));
                let ray =
                    ray.take_while(|it| (0..SIDE).contains(&it.0) && (0..SIDE).contains(&it.1));
                let first =
                    ray.map(|it| 1 << (SIDE * it.0 + it.1)).find(|to| (own | other) & to != 0);
                if let Some(to) = first.filter(|to| other & to != 0) {
                    let mut after = [own ^ 1 << from ^ to, other ^ to];
                    after.rotate_left(side);
                    visit(Stones(after))?;
                }
            }
        }
        Ok(())
    }

    fn oriented(&self, stones: &Stones) -> Result<Stones> {
        let upend = |it: u16| (it.swap_bytes() & 0x0f0f) << 4 | it.swap_bytes() >> 4 & 0x0f0f;
        let turned = stones.0.map(u16::reverse_bits);
        Ok(Stones(stones.0.min(turned).min(stones.0.map(upend)).min(turned.map(upend))))
    }

    fn negative(&self, &Stones([left, right]): &Stones) -> Result<Option<Stones>> {
        Ok(Some(Stones([right, left])))
    }
}

pub fn slides() -> Result<()> {
    let file = "name = 'rook clobber'\nimages = 'all'\n\
                left = ['x(.)*o -> .(.)*x']\nright = ['o(.)*x -> .(.)*o']";
    let (values, mut found) = (Values::new(), Vec::new());
    // The first turn fills the arena, so that neither of the timed ones pays for that.
    for rules in [Ruleset::new(RookClobber), Ruleset::new(RookClobber), Ruleset::from_toml(file)?] {
        let (position, began) = (rules.parse("xoxo|oxo.|x.xo|.xo.")?, Instant::now());
        found.push((Engine::new(&values).value(&position)?.0, began.elapsed().as_secs_f64()));
    }
    assert_eq!(found[1].0, found[2].0);
    let (coded, stated) = (found[1].1, found[2].1);
    println!(
        "{stated:9.3} s for rook Clobber from a rule file, {:.2} times its twin",
        stated / coded
    );
    Ok(())
}
