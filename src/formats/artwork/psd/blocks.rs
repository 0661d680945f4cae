//! The tagged blocks that follow a layer's record, and those at the end of the layer section.

use std::collections::BTreeMap;

use super::super::cursor::BigEndian;
use super::channels::Storage;
use crate::Result;

/// The data of each block, by its key.
#[derive(Default)]
pub struct Blocks<'a>(BTreeMap<[u8; 4], &'a [u8]>);

impl<'a> Blocks<'a> {
    pub fn read(mut from: BigEndian<'a>, storage: Storage) -> Result<Self> {
        const WIDE: &str =
            "LMsk Lr16 Lr32 Layr Mt16 Mt32 Mtrn Alph FMsk lnk2 lnk3 lnkE FEid FXid PxSD cinf pths extd extn artd";
        let mut blocks = BTreeMap::new();
        loop {
            // Programs differ in how they pad a block.
            let is_start = |skipped: &usize| matches!(from.0.get(*skipped..skipped + 4), Some(b"8BIM" | b"8B64"));
            let Some(padding) = (0..4).find(is_start) else { return Ok(Self(blocks)) };
            from.take(padding + 4)?;
            let key: [u8; 4] = from.array()?;
            let is_wide = WIDE.split(' ').any(|wide| wide.as_bytes() == key);
            let length = if is_wide { storage.length(&mut from)? } else { from.u32()?.into() };
            blocks.insert(key, from.take(length)?);
        }
    }

    /// The data of the first block that is there, of keys with spaces between them.
    pub fn get(&self, keys: &str) -> Option<&'a [u8]> {
        keys.split(' ').find_map(|key| self.0.get(key.as_bytes()).copied())
    }

    /// The value of a block that holds one byte.
    pub fn byte(&self, key: &str) -> Option<u8> {
        self.get(key)?.first().copied()
    }
}
