//! Lossless PNG. A picture is drawn, filtered and compressed in strips, so it is never in memory whole.
//!
//! The row filter matters more than the deflate level, and the best one depends on the art: pixel art compresses best
//! unfiltered, and painted art filtered. So each strip tries them on a few of its rows.

use std::ops::Range;

use libdeflater::{CompressionLvl, Compressor};
use rayon::prelude::*;

use super::super::Effort;
use super::filter::{Filter, scanlines};
use super::samples::Samples;
use super::splice::{Strip, reopen, splice};
use super::{Picture, quick};
use crate::{Diagnostic, Result};

/// Up to this many bytes, everything is tried on the whole picture.
const SMALL: usize = 1 << 16;

/// What an effort spends.
struct Plan {
    /// The bytes that one thread compresses at once, and the share of their rows on which filters are tried.
    strip: usize,
    sample: usize,
    filters: &'static [Filter],
    /// That of libdeflate.
    level: i32,
}

impl Plan {
    fn of(effort: Effort) -> Self {
        let filters = &[Filter::None, Filter::Adaptive, Filter::Sub, Filter::Paeth, Filter::Up, Filter::Average];
        match effort {
            Effort::Fast => Self { strip: 1 << 19, sample: 16, filters: &filters[..2], level: 1 },
            Effort::Balanced => Self { strip: 1 << 20, sample: 16, filters: &filters[..3], level: 6 },
            Effort::Max => Self { strip: 1 << 22, sample: 1, filters, level: 12 },
        }
    }
}

pub(super) fn encode(picture: &dyn Picture, effort: Effort, needs_palette: bool) -> Result<Vec<u8>> {
    let is_thorough = effort == Effort::Max || picture.size().area() <= SMALL as u64;
    let candidates = Samples::candidates(&picture.colors(), needs_palette);
    let files = candidates
        .iter()
        .take(if is_thorough { 2 } else { 1 })
        .map(|samples| Encoder { picture, samples, effort }.file());
    Ok(files.collect::<Result<Vec<_>>>()?.into_iter().min_by_key(Vec::len).unwrap_or_default())
}

struct Encoder<'a> {
    picture: &'a dyn Picture,
    samples: &'a Samples,
    effort: Effort,
}

impl Encoder<'_> {
    fn file(&self) -> Result<Vec<u8>> {
        let size = self.picture.size();
        let count =
            (self.row_length() * size.h as usize).div_ceil(Plan::of(self.effort).strip).min(size.h as usize) as u64;
        let start = |strip: u64| (u64::from(size.h) * strip / count) as u32;
        let strips = (0..count as u32).into_par_iter().with_max_len(1).map(u64::from);
        let stream =
            splice(&strips.map(|strip| self.strip(start(strip)..start(strip + 1))).collect::<Result<Vec<_>>>()?);

        let mut file = Vec::with_capacity(stream.len() + 1100);
        let mut encoder = png::Encoder::new(&mut file, size.w, size.h);
        self.samples.declare(&mut encoder);
        let mut writer = encoder.write_header()?;
        writer.write_chunk(png::chunk::IDAT, &stream)?;
        writer.finish()?;
        Ok(file)
    }

    fn row_length(&self) -> usize {
        (self.picture.size().w as usize * self.samples.bits()).div_ceil(8)
    }

    fn strip(&self, rows: Range<u32>) -> Result<Strip> {
        let (plan, size, length) = (Plan::of(self.effort), self.picture.size(), self.row_length());
        let pixels = self.picture.strip(rows.start.saturating_sub(1)..rows.end);
        let mut stored = self.samples.convert(pixels.as_chunks().0, size.w as usize);
        if rows.start == 0 {
            stored = [&vec![0; length], &stored[..]].concat().into();
        }
        let (step, is_last) = (self.samples.bits().div_ceil(8), rows.end == size.h);
        let lines = |rows: &[u8], filter| scanlines(rows, length, step, filter);
        let quick =
            |lines: &[u8], filter, is_last| quick::deflate(lines, length + 1, step, filter != Filter::None, is_last);

        let is_small = stored.len() <= SMALL;
        let count =
            if is_small { rows.len() } else { (rows.len() / plan.sample).max(SMALL / 4 / length).clamp(1, rows.len()) };
        let sample = &stored[(rows.len() - count) / 2 * length..][..(count + 1) * length];
        // The quick coder is a fair judge of whole pixels only, and its header is too long for a small picture.
        let is_quick = !is_small && step > 2 && self.effort != Effort::Max;
        let trials = plan.filters.iter().map(|&filter| {
            let lines = lines(sample, filter);
            let bytes = if is_quick { quick(&lines, filter, true) } else { deflate(&lines, plan.level.min(6))? }.len();
            // Unfiltered rows match those above them, of which a short sample has too few.
            Ok((if filter == Filter::None && count < rows.len() { bytes - bytes / 4 / count.max(2) } else { bytes }, filter))
        });
        let (bytes, filter) = trials.collect::<Result<Vec<_>>>()?.into_iter().min().unwrap_or((0, Filter::None));
        // On painted art a search for matches takes five times as long, and often gains nothing.
        let is_close = || Ok::<_, Diagnostic>(deflate(&lines(sample, filter), plan.level)?.len() * 102 > bytes * 100);
        let all = lines(&stored, filter);
        let blocks = if is_quick && (self.effort == Effort::Fast || filter != Filter::None && is_close()?) {
            quick(&all, filter, is_last)
        } else if is_last {
            deflate(&all, plan.level)?
        } else {
            reopen(deflate(&all, plan.level)?)
                .ok_or_else(|| Diagnostic::error("a strip of the page does not inflate"))?
        };
        Ok(Strip { blocks, length: all.len(), sum: libdeflater::adler32(&all) })
    }
}

fn deflate(lines: &[u8], level: i32) -> Result<Vec<u8>> {
    let level = CompressionLvl::new(level).map_err(|_| Diagnostic::error(format!("no deflate level {level}")))?;
    let mut compressor = Compressor::new(level);
    let mut stream = vec![0; compressor.deflate_compress_bound(lines.len())];
    let length = compressor.deflate_compress(lines, &mut stream)?;
    Ok(stream[..length].to_vec())
}
