//! Lossless PNG. A picture is drawn, filtered and compressed in strips, so it is never in memory whole.
//!
//! The row filter matters more than the deflate level, and the best one depends on the art: pixel art compresses best
//! unfiltered, and painted art filtered. So each strip tries them on a few of its rows, except in a hurry.
//!
//! The strips are joined into one deflate stream. libdeflate compresses them. Our own coder in `quick.rs` takes `fast`,
//! and painted art on which it is within 2% of libdeflate.

use std::ops::Range;

use libdeflater::{CompressionLvl, Compressor};
use rayon::prelude::*;

use super::super::Effort;
use super::filter::{Filter, scanlines};
use super::picture::Picture;
use super::quick;
use super::samples::Samples;
use super::splice::{Strip, reopen};
use super::strips::{FreshStrips, PngFile, StripTable};
use crate::{Diagnostic, Result};

/// Up to this many bytes of a strip, or pixels of a picture, every choice is tried on all of it.
const SMALL: usize = 1 << 16;

/// What an effort spends.
struct PngPlan {
    /// The bytes that one thread compresses at once.
    strip: usize,
    /// The filters to try, on one row of this many.
    filters: &'static [Filter],
    sample: usize,
    /// The levels of libdeflate for that trial, and for the strip.
    levels: (i32, i32),
}

impl PngPlan {
    fn of(effort: Effort) -> Self {
        let filters = &[Filter::None, Filter::Paeth, Filter::Adaptive, Filter::Sub, Filter::Up, Filter::Average];
        match effort {
            Effort::Fast => Self { strip: 1 << 19, filters: &filters[..2], sample: 16, levels: (1, 1) },
            Effort::Balanced => Self { strip: 1 << 20, filters: &filters[..4], sample: 16, levels: (1, 6) },
            Effort::Max => Self { strip: 1 << 22, filters, sample: 2, levels: (6, 12) },
        }
    }
}

pub(in crate::texture) fn encode(picture: &dyn Picture, effort: Effort, needs_palette: bool) -> Result<PngFile> {
    let is_thorough = effort == Effort::Max || effort == Effort::Balanced && picture.size().area() <= SMALL as u64;
    let candidates = Samples::candidates(&picture.colors(), needs_palette);
    let files = candidates.iter().take(if is_thorough { 2 } else { 1 }).map(|samples| {
        let strips = Encoder { picture, samples, effort }.strips(|_| true)?;
        let mut file = PngFile::of(picture.size(), samples, &strips)?;
        file.strips.take_if(|_| candidates.len() > 1);
        Ok(file)
    });
    Ok(files.collect::<Result<Vec<_>>>()?.into_iter().min_by_key(|file| file.bytes.len()).unwrap_or_default())
}

/// Compresses only the `stale` strips of an earlier file of this size and effort. So the picture has to be right only there.
///
/// `None` unless the picture's own colours prove that the whole image needs the same samples as the earlier file.
pub(in crate::texture) fn encode_strips(
    picture: &dyn Picture,
    effort: Effort,
    earlier: &StripTable,
    stale: &[bool],
) -> Result<Option<FreshStrips>> {
    let Ok([samples @ (Samples::Rgba | Samples::Rgb)]) =
        <[_; 1]>::try_from(Samples::candidates(&picture.colors(), false))
    else {
        return Ok(None);
    };
    if samples.bits() != earlier.bits {
        return Ok(None);
    }
    let strips = Encoder { picture, samples: &samples, effort }.strips(|index| stale.get(index) == Some(&true))?;
    Ok(Some(FreshStrips { size: picture.size(), samples, strips }))
}

struct Encoder<'a> {
    picture: &'a dyn Picture,
    samples: &'a Samples,
    effort: Effort,
}

impl Encoder<'_> {
    /// The strips that are wanted, by their indices.
    fn strips(&self, is_wanted: impl Fn(usize) -> bool) -> Result<Vec<Strip<'static>>> {
        let height = self.picture.size().h as usize;
        let count = (self.row_length() * height).div_ceil(PngPlan::of(self.effort).strip).min(height);
        let start = |strip: usize| (height as u64 * strip as u64 / count as u64) as u32;
        let wanted = Vec::from_iter((0..count).filter(|&index| is_wanted(index)));
        wanted.into_par_iter().with_max_len(1).map(|index| self.strip(start(index)..start(index + 1))).collect()
    }

    fn row_length(&self) -> usize {
        (self.picture.size().w as usize * self.samples.bits()).div_ceil(8)
    }

    /// The bytes from one pixel to the next, as filters count them.
    fn step(&self) -> usize {
        self.samples.bits().div_ceil(8)
    }

    fn strip(&self, rows: Range<u32>) -> Result<Strip<'static>> {
        let (plan, size, length) = (PngPlan::of(self.effort), self.picture.size(), self.row_length());
        let pixels = self.picture.strip(rows.start.saturating_sub(1)..rows.end);
        let mut stored = self.samples.convert(pixels.as_chunks().0, size.w as usize);
        if rows.start == 0 {
            stored = [&vec![0; length], &stored[..]].concat().into();
        }
        // The quick coder needs whole pixels, and its header is too long for a small picture.
        let (is_last, is_quick) = (rows.end == size.h, stored.len() > SMALL && self.step() > 2);
        let (filter, is_quick) = match self.effort {
            Effort::Fast if self.step() > 2 => (Filter::Paeth, stored.len() > SMALL / 8),
            Effort::Fast if matches!(self.samples, Samples::Palette(..)) => (Filter::None, false),
            effort => self.try_out(&stored, is_quick && effort == Effort::Balanced)?,
        };
        let lines = scanlines(&stored, length, self.step(), filter);
        let blocks = if is_quick {
            quick::deflate(&lines, length + 1, self.step(), is_last)
        } else if is_last {
            deflate(&lines, plan.levels.1)?
        } else {
            let stream = deflate(&lines, plan.levels.1)?;
            reopen(stream).ok_or_else(|| Diagnostic::error("a strip of the page does not inflate"))?
        };
        Ok(Strip { blocks: blocks.into(), rows, length: lines.len(), sum: libdeflater::adler32(&lines) })
    }

    /// The best filter for all these rows but the first, and whether the quick coder does as well as a search.
    fn try_out(&self, rows: &[u8], may_be_quick: bool) -> Result<(Filter, bool)> {
        let (plan, length) = (PngPlan::of(self.effort), self.row_length());
        let all = rows.len() / length - 1;
        let count = (all / plan.sample).max(SMALL / length).clamp(1, all);
        let sample = &rows[(all - count) / 2 * length..][..(count + 1) * length];
        let trials = plan.filters.iter().map(|&filter| {
            let lines = scanlines(sample, length, self.step(), filter);
            let bytes = deflate(&lines, plan.levels.0)?.len();
            // Unfiltered rows match those above them, of which a short sample has too few.
            let bonus = if filter == Filter::None && count < all { bytes / 4 / count.max(2) } else { 0 };
            Ok((bytes - bonus, filter, lines))
        });
        let (_, filter, lines) =
            trials.collect::<Result<Vec<_>>>()?.into_iter().min().unwrap_or((0, Filter::None, Vec::new()));
        // On painted art a search for matches takes five times as long, and often gains nothing.
        let quick = || quick::deflate(&lines, length + 1, self.step(), true).len();
        Ok((
            filter,
            may_be_quick && filter != Filter::None && quick() * 100 < deflate(&lines, plan.levels.1)?.len() * 102,
        ))
    }
}

fn deflate(lines: &[u8], level: i32) -> Result<Vec<u8>> {
    let level = CompressionLvl::new(level).map_err(|_| Diagnostic::error(format!("no deflate level {level}")))?;
    let mut compressor = Compressor::new(level);
    let mut stream = vec![0; compressor.deflate_compress_bound(lines.len())];
    let length = compressor.deflate_compress(lines, &mut stream)?;
    Ok(stream[..length].to_vec())
}
