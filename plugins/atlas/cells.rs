//! Tells whether a page of the live release still shows a sprite as it is now.
//!
//! A cell is the pixels of one frame with their border. The cells of a lossless page are read from its pixels. A lossy page
//! cannot tell a repaint from its own loss, so it ends with a list of its cells, 12 bytes for each. The list
//! stands after the end of the image, where decoders do not look, and has the form of an AVIF's `free` box.

use aigrette::texture::{Effort, EncodeOptions, Rect, Slot, Sprite};
use aigrette::{Digest, Result};
use serde::{Deserialize, Serialize};

use super::super::encodings::Fallback;
use super::super::refusal::refuse;
use super::measure::MeasuredImage;

const MARK: &[u8; 8] = b"AIGRCEL1";

pub type Fingerprint = [u8; 8];

/// The corner of a frame on its page, and what the page shows there.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cell {
    pub corner: [u32; 2],
    pub fingerprint: Fingerprint,
}

/// The options that decide how a cell looks. A page that was made with others is not kept.
#[derive(Serialize)]
pub struct CellHasher {
    encode: EncodeOptions,
    fallback: Fallback,
    padding: u32,
}

impl CellHasher {
    pub fn new(mut encode: EncodeOptions, fallback: Fallback, padding: u32) -> Self {
        encode.effort = Effort::default();
        Self { encode, fallback, padding }
    }

    /// The digest of the cell's pixels.
    pub fn pixels(&self, sprite: &Sprite, kept: Rect, slot: &Slot) -> Digest {
        sprite.cell_digest(kept, self.padding, slot, &self.encode)
    }

    /// What a page's list has for a cell with these pixels. It must stay the same in later versions of Aigrette.
    pub fn listed(&self, source: &MeasuredImage, pixels: Digest) -> Fingerprint {
        let EncodeOptions { encoding, quality, min_psnr, dither, .. } = self.encode;
        let all = serde_json::json!([
            pixels,
            source.needs_exact_pixels(),
            encoding,
            self.fallback,
            quality,
            min_psnr,
            dither
        ]);
        fingerprint(Digest::of(all.to_string().as_bytes()))
    }

    pub fn cell(&self, source: &MeasuredImage, sprite: &Sprite, kept: Rect, slot: &Slot) -> Cell {
        let fingerprint = self.listed(source, self.pixels(sprite, kept, slot));
        Cell { corner: [slot.rect.x, slot.rect.y], fingerprint }
    }
}

pub fn fingerprint(digest: Digest) -> Fingerprint {
    let mut bytes = [0; 8];
    hex::decode_to_slice(&digest.to_string()[..16], &mut bytes).expect("a digest displays as hex digits");
    bytes
}

/// Adds the list, if there are any cells: the box's header, the cells, a checksum of all before it, the box's length and the mark.
pub fn append(page: &mut Vec<u8>, cells: &[Cell]) {
    if cells.is_empty() {
        return;
    }
    let length = (8 + cells.len() as u32 * 12 + 16).to_be_bytes();
    page.extend(length.iter().chain(b"free"));
    for Cell { corner, fingerprint } in cells {
        page.extend(corner.map(|side| (side as u16).to_be_bytes()).as_flattened().iter().chain(fingerprint));
    }
    page.extend(crc32fast::hash(page).to_be_bytes().iter().chain(&length).chain(MARK));
}

/// The cells that a page lists, or `None` if it has no list.
pub fn listed_in(page: &[u8]) -> Result<Option<Vec<Cell>>> {
    let Some((checked, &[a, b, c, d, e, f, g, h])) = page.strip_suffix(MARK).and_then(<[u8]>::split_last_chunk) else {
        return Ok(None);
    };
    let start = (page.len() + 8).checked_sub(u32::from_be_bytes([e, f, g, h]) as usize);
    let is_whole = crc32fast::hash(checked) == u32::from_be_bytes([a, b, c, d]);
    let Some(list) = start.and_then(|start| checked.get(start..)).filter(|_| is_whole) else {
        return refuse("its checksum is wrong", "");
    };
    let cell = |&[x1, x0, y1, y0, ref fingerprint @ ..]: &[u8; 12]| Cell {
        corner: [[x1, x0], [y1, y0]].map(|side| u16::from_be_bytes(side).into()),
        fingerprint: *fingerprint,
    };
    Ok(Some(list.as_chunks().0.iter().map(cell).collect()))
}
