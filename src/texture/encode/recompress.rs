//! A PNG made smaller as it stands: every sample is kept, and every chunk that bears on how it is shown.

use super::super::{Effort, Header};

const SHOWN: [&[u8; 4]; 12] =
    [b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"mDCV", b"cLLI", b"eXIf", b"pHYs", b"acTL", b"fcTL", b"fdAT"];

/// The same PNG, of any depth and animated or not, without its text and in as few bytes as the effort finds.
/// `None` for anything but a sound PNG within the limits of [`Image::decode`](super::super::Image::decode).
pub fn recompress_png(bytes: &[u8], effort: Effort) -> Option<Vec<u8>> {
    Header::read(bytes).ok()??.check_size().ok()?;
    let mut options = oxipng::Options::from_preset(match effort {
        Effort::Fast => 0,
        Effort::Balanced => 2,
        Effort::Max => 5,
    });
    options.strip = oxipng::StripChunks::Keep(SHOWN.into_iter().copied().collect());
    oxipng::optimize_from_memory(bytes, &options).ok()
}
