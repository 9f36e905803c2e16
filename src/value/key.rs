//! Names for values that do not depend on the arena or on the order of work.

use super::arena::{Arena, Key, Options};
use super::records::Id;
use crate::error::Result;

impl Arena {
    pub(crate) fn key(&self, g: Id) -> Result<Key> {
        self.keys.remember(g, || {
            let mut bytes = Vec::with_capacity(256);
            if let Some(leaf) = self.as_leaf(g) {
                bytes.extend(b"leaf\0");
                bytes.extend(leaf.number.numerator().to_le_bytes());
                bytes.push(leaf.number.exponent() as u8);
                bytes.extend(leaf.ups.to_le_bytes());
                bytes.extend(leaf.nimber.to_le_bytes());
            } else {
                bytes.extend(b"node\0");
                for right in [false, true] {
                    let options = self.records.lefts(g.negated_if(right)).iter();
                    let keys = options.map(|option| self.key(option.negated_if(right)));
                    let mut keys = keys.collect::<Result<Vec<Key>>>()?;
                    keys.sort_unstable();
                    bytes.extend((keys.len() as u32).to_le_bytes());
                    bytes.extend(keys.as_flattened());
                }
            }
            Ok(blake3::hash(&bytes).into())
        })
    }

    /// Left's and Right's options in the order in which they are printed and stored.
    pub(crate) fn options(&self, g: Id) -> Result<[Options; 2]> {
        let mut left: Options = self.left_options(g)?.iter().copied().collect();
        let mut right: Options = self.left_options(-g)?.iter().map(|&option| -option).collect();
        self.sort(&mut left)?;
        self.sort(&mut right)?;
        Ok([left, right])
    }

    /// Sorts leaves first, the plainest in front, and then nodes by birthday and key.
    pub(crate) fn sort(&self, games: &mut [Id]) -> Result<()> {
        if games.len() < 2 {
            return Ok(());
        }
        let ranked = games.iter().map(|&g| {
            let leaf = self.as_leaf(g);
            let leaf = leaf.map(|leaf| (leaf.number, leaf.ups.abs(), -leaf.ups, leaf.nimber));
            let node = if leaf.is_none() { Some((self.birthday(g)?, self.key(g)?)) } else { None };
            Ok((node, leaf, g))
        });
        let mut ranked = ranked.collect::<Result<Vec<_>>>()?;
        ranked.sort_unstable();
        games.iter_mut().zip(ranked).for_each(|(slot, (.., g))| *slot = g);
        Ok(())
    }
}
