//! Lossless PNG with no colour chunks and no timestamps.
//!
//! The row filter matters more than the deflate level, and the best one depends on the art: pixel art
//! compresses best unfiltered, and painted art filtered. So a sample of the rows is compressed both ways.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use libdeflater::{CompressionLvl, Compressor};
use rayon::prelude::*;

use super::splice::splice;
use super::{Effort, Image, Size};
use crate::{Diagnostic, Result};

/// The filter types of the PNG specification that are worth trying.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Filter {
    None = 0,
    Sub = 1,
    Up = 2,
    Paeth = 4,
}

/// The bytes that one thread compresses at once.
const BAND: usize = 1 << 19;
/// The sample is `SAMPLE_BAND` neighbouring rows out of every `SAMPLE_PERIOD`.
const SAMPLE_BAND: u32 = 4;
const SAMPLE_PERIOD: u32 = 128;

/// What can be encoded.
pub(super) trait Picture: Sync {
    fn size(&self) -> Size;

    /// The samples of these rows, of which there is at least one.
    fn strip(&self, rows: Range<u32>) -> Cow<'_, [u8]>;
}

impl Picture for Image {
    fn size(&self) -> Size {
        self.size()
    }

    fn strip(&self, rows: Range<u32>) -> Cow<'_, [u8]> {
        let length = self.size().w as usize * 4;
        Cow::Borrowed(&self.rgba()[rows.start as usize * length..rows.end as usize * length])
    }
}

impl Image {
    /// Encodes the image as an RGBA PNG.
    pub fn encode_png(&self, effort: Effort) -> Result<Vec<u8>> {
        encode_png(self, effort)
    }
}

pub(super) fn encode_png(picture: &dyn Picture, effort: Effort) -> Result<Vec<u8>> {
    let stream = match effort {
        Effort::Fast => compress_at_once(picture)?,
        Effort::Balanced => compress_by_trial(picture, 6)?,
        Effort::Max => compress_by_trial(picture, 10)?,
    };
    let mut file = Vec::with_capacity(stream.len() + 64);
    let mut encoder = png::Encoder::new(&mut file, picture.size().w, picture.size().h);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_chunk(png::chunk::IDAT, &stream)?;
    writer.finish()?;
    Ok(file)
}

/// A fixed code that suits filtered rows, with no search for matches: several times as fast as any level.
fn compress_at_once(picture: &dyn Picture) -> Result<Vec<u8>> {
    let compress = |band: Range<u32>| {
        let length = band.len() * line_length(picture);
        let mut compressor = fdeflate::Compressor::new(Vec::with_capacity(length / 2))?;
        scan(picture, band, Filter::Paeth, |line| compressor.write_data(line))?;
        Ok((compressor.finish()?, length))
    };
    Ok(splice(&bands(picture).into_par_iter().with_max_len(1).map(compress).collect::<Result<Vec<_>>>()?))
}

fn compress_by_trial(picture: &dyn Picture, level: i32) -> Result<Vec<u8>> {
    let height = picture.size().h;
    let starts = (SAMPLE_PERIOD.min(height) / 2..height).step_by(SAMPLE_PERIOD as usize);
    let sample: Vec<_> = starts.map(|start| start..height.min(start + SAMPLE_BAND)).collect();
    let filters = [Filter::None, Filter::Sub, Filter::Up, Filter::Paeth].into_par_iter();
    let trials = filters.map(|filter| Ok((deflate(&filtered(picture, &sample, filter)?, level)?.len(), filter)));
    let trials: Vec<(usize, Filter)> = trials.collect::<Result<_>>()?;
    let best = trials.into_iter().min_by_key(|&(bytes, _)| bytes).map_or(Filter::None, |(_, filter)| filter);
    deflate(&filtered(picture, &bands(picture), best)?, level)
}

fn line_length(picture: &dyn Picture) -> usize {
    1 + picture.size().w as usize * 4
}

fn bands(picture: &dyn Picture) -> Vec<Range<u32>> {
    let (height, rows) = (picture.size().h, BAND.div_ceil(line_length(picture)));
    (0..height).step_by(rows).map(|start| start..height.min(start + rows as u32)).collect()
}

/// The scanlines of these bands, all but the last of which have one height.
fn filtered(picture: &dyn Picture, bands: &[Range<u32>], filter: Filter) -> io::Result<Vec<u8>> {
    let mut lines = vec![0; bands.iter().map(ExactSizeIterator::len).sum::<usize>() * line_length(picture)];
    let parts = lines.par_chunks_mut(bands[0].len() * line_length(picture)).zip(bands);
    parts.try_for_each(|(mut part, band)| scan(picture, band.clone(), filter, |line| part.write_all(line)))?;
    Ok(lines)
}

/// Hands over each row as a PNG scanline, led by its filter type.
fn scan(
    picture: &dyn Picture,
    rows: Range<u32>,
    filter: Filter,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let (first, mut line) = (rows.start.saturating_sub(1), vec![0; line_length(picture)]);
    let (strip, length) = (picture.strip(first..rows.end), line.len() - 1);
    for y in rows {
        // The first row has none above it to predict from.
        let filter = if y == 0 && filter != Filter::None { Filter::Sub } else { filter };
        let [row, above] = [y, y.saturating_sub(1)].map(|y| &strip[(y - first) as usize * length..][..length]);
        line[0] = filter as u8;
        let out = &mut line[1..];
        match filter {
            Filter::None => out.copy_from_slice(row),
            Filter::Sub => predict(row, above, out, |left, _, _| left),
            Filter::Up => predict(row, above, out, |_, up, _| up),
            Filter::Paeth => predict(row, above, out, paeth),
        }
        take(&line)?;
    }
    Ok(())
}

/// Writes each sample's difference from what `guess` makes of its left, upper and upper-left neighbours.
#[inline(always)]
fn predict(row: &[u8], above: &[u8], out: &mut [u8], guess: impl Fn(u8, u8, u8) -> u8) {
    for i in 0..4 {
        out[i] = row[i].wrapping_sub(guess(0, above[i], 0));
    }
    let neighbours = row.iter().zip(&above[4..]).zip(above);
    for ((out, sample), ((&left, &up), &corner)) in out[4..].iter_mut().zip(&row[4..]).zip(neighbours) {
        *out = sample.wrapping_sub(guess(left, up, corner));
    }
}

/// The Paeth predictor in 8-bit arithmetic, which the compiler vectorises twice as wide as the 16-bit form.
#[inline(always)]
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let (to_left, to_up) = (up.abs_diff(corner), left.abs_diff(corner));
    // With both neighbours on one side of the corner its distance is their sum, so it cannot win.
    let to_corner = if (left < corner) == (up < corner) { u8::MAX } else { to_left.abs_diff(to_up) };
    if to_left <= to_up && to_left <= to_corner {
        left
    } else if to_up <= to_corner {
        up
    } else {
        corner
    }
}

fn deflate(lines: &[u8], level: i32) -> Result<Vec<u8>> {
    let level = CompressionLvl::new(level).map_err(|_| Diagnostic::error(format!("no deflate level {level}")))?;
    let mut compressor = Compressor::new(level);
    let mut stream = vec![0; compressor.zlib_compress_bound(lines.len())];
    let length = compressor.zlib_compress(lines, &mut stream)?;
    stream.truncate(length);
    Ok(stream)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paeth_equals_its_definition_for_every_input() {
        for packed in 0..1u32 << 24 {
            let [left, up, corner, _] = packed.to_le_bytes();
            let estimate = i32::from(left) + i32::from(up) - i32::from(corner);
            let nearest = [left, up, corner].into_iter().min_by_key(|&sample| estimate.abs_diff(sample.into()));
            assert_eq!(Some(paeth(left, up, corner)), nearest);
        }
    }

    #[test]
    fn every_effort_is_lossless() {
        let patterns: [fn(u32, u32) -> u32; 4] =
            [|x, _| x * 7, |x, y| x * x + y * y, |x, y| ((x / 9) ^ (y / 9)) * 85, |x, y| y * y * 31 + x % 4 * y];
        for (pattern, (w, h)) in
            patterns.into_iter().flat_map(|p| [(p, (1, 1)), (p, (1, 9)), (p, (150, 140)), (p, (600, 500))])
        {
            let samples = (0..w * h * 4).map(|i| pattern(i % (w * 4), i / (w * 4)) as u8).collect();
            let image = Image::from_rgba(Size { w, h }, samples).unwrap();
            for effort in [Effort::Fast, Effort::Balanced, Effort::Max] {
                assert_eq!(Image::decode(&image.encode_png(effort).unwrap()).unwrap(), image);
            }
        }
    }
}
