//! The PNG with the normal maps of an atlas page. Most descriptors cannot name it, so it has the page's name with `_n`, and a mark
//! that tells it from a normal map that an artist painted for the whole page.

use super::variant::{page_stem, split_scale};

/// The signature and the header chunk of a PNG.
const HEADER_LENGTH: usize = 33;

/// An empty, private chunk that decoders skip: its length and its type.
const MARK: &[u8; 8] = b"\0\0\0\0aiNM";

/// `ui-1_n@0.5x.png`, for the page `ui-1@0.5x.webp`.
pub fn name_for(page: &str) -> String {
    let stem = page_stem(page);
    let (start, scale) = stem.split_at(split_scale(stem).0.len());
    format!("{start}_n{scale}.png")
}

/// Adds the mark to a PNG of ours.
pub fn mark(png: &mut Vec<u8>) {
    let checksum = crc32fast::hash(&MARK[4..]).to_be_bytes();
    png.splice(HEADER_LENGTH..HEADER_LENGTH, MARK.iter().copied().chain(checksum));
}

/// Whether a file that starts so has the mark.
pub fn is_marked(start: &[u8]) -> bool {
    start.get(HEADER_LENGTH..).is_some_and(|rest| rest.starts_with(MARK))
}
