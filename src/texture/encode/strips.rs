//! A PNG file as its compressed strips. No strip refers to the data of another, so a repaint replaces only some of them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::samples::Samples;
use super::splice::{Strip, ZLIB_HEADER, splice, spliced_length};
use crate::Result;
use crate::texture::Size;

/// The empty chunk that ends a PNG.
const END_LENGTH: usize = 12;

/// A PNG, and where its strips lie if a repaint can copy some of them.
#[derive(Default)]
pub struct PngFile {
    /// The whole file.
    pub bytes: Vec<u8>,
    /// `None` for a small picture, and for one with few colours.
    pub strips: Option<StripTable>,
}

/// Where the strips of a PNG lie in its file.
#[derive(Clone, Serialize, Deserialize)]
pub struct StripTable {
    /// The bits of a pixel.
    pub(super) bits: usize,
    entries: Vec<StripEntry>,
}

#[derive(Clone, Serialize, Deserialize)]
struct StripEntry {
    blocks: Range<usize>,
    rows: Range<u32>,
    length: usize,
    sum: u32,
}

/// The strips of a PNG that were compressed again.
pub struct FreshStrips {
    pub(super) size: Size,
    pub(super) samples: Samples,
    pub(super) strips: Vec<Strip<'static>>,
}

impl PngFile {
    pub(super) fn of(size: Size, samples: &Samples, strips: &[Strip]) -> Result<Self> {
        let length = spliced_length(strips);
        let mut bytes = Vec::with_capacity(length + 1200);
        let mut encoder = png::Encoder::new(&mut bytes, size.w, size.h);
        samples.declare(&mut encoder);
        encoder.write_header()?.finish()?;
        // The data chunk is written in place, since each copy of a large page takes a millisecond.
        let end = bytes.split_off(bytes.len() - END_LENGTH);
        bytes.extend(u32::try_from(length)?.to_be_bytes());
        let chunk = bytes.len();
        bytes.extend(png::chunk::IDAT.0);
        let mut offset = bytes.len() + ZLIB_HEADER.len();
        splice(strips, &mut bytes);
        bytes.extend(crc32fast::hash(&bytes[chunk..]).to_be_bytes());
        bytes.extend(end);

        let entries = strips.iter().map(|Strip { blocks, rows, length, sum }| {
            offset += blocks.len();
            StripEntry { blocks: offset - blocks.len()..offset, rows: rows.clone(), length: *length, sum: *sum }
        });
        let can_repaint = strips.len() > 1 && matches!(samples, Samples::Rgba | Samples::Rgb);
        Ok(Self { bytes, strips: can_repaint.then(|| StripTable { bits: samples.bits(), entries: entries.collect() }) })
    }
}

impl StripTable {
    /// The rows of the picture on which each strip depends: its own, and the row above, which filters read.
    pub fn rows(&self) -> impl Iterator<Item = Range<u32>> {
        self.entries.iter().map(|entry| entry.rows.start.saturating_sub(1)..entry.rows.end)
    }
}

impl FreshStrips {
    /// The earlier file with these strips in the place of its own. `None` if the table is not that of the file.
    pub fn put_into(self, earlier: &[u8], table: &StripTable) -> Result<Option<PngFile>> {
        let mut fresh = self.strips.into_iter().peekable();
        let strips = table.entries.iter().map(|entry| {
            let StripEntry { blocks, rows, length, sum } = entry.clone();
            let new = fresh.next_if(|strip| strip.rows == rows);
            new.or_else(|| Some(Strip { blocks: earlier.get(blocks)?.into(), rows, length, sum }))
        });
        let strips = strips.collect::<Option<Vec<_>>>().filter(|_| fresh.peek().is_none());
        strips.map(|strips| PngFile::of(self.size, &self.samples, &strips)).transpose()
    }
}
