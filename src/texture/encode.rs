//! Lossless PNG with no colour chunks and no timestamps.
//!
//! The row filter matters more than the deflate level, and the best one depends on the art: pixel art
//! compresses best unfiltered, and painted art filtered. So a sample of the rows is compressed both ways.

use libdeflater::{CompressionLvl, Compressor};
use rayon::prelude::*;

use super::splice::splice;
use super::{Effort, Image};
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

impl Image {
    /// Encodes the image as an RGBA PNG.
    pub fn encode_png(&self, effort: Effort) -> Result<Vec<u8>> {
        let stream = match effort {
            Effort::Fast => self.compress_at_once()?,
            Effort::Balanced => self.compress_by_trial(6)?,
            Effort::Max => self.compress_by_trial(10)?,
        };
        let mut file = Vec::with_capacity(stream.len() + 64);
        let mut encoder = png::Encoder::new(&mut file, self.size().w, self.size().h);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_chunk(png::chunk::IDAT, &stream)?;
        writer.finish()?;
        Ok(file)
    }

    /// A fixed code that suits filtered rows, with no search for matches: several times as fast as any level.
    fn compress_at_once(&self) -> Result<Vec<u8>> {
        let rows: Vec<u32> = (0..self.size().h).collect();
        let compress = |band: &[u32]| {
            let (mut line, length) = (vec![0; self.line_length()], band.len() * self.line_length());
            let mut compressor = fdeflate::Compressor::new(Vec::with_capacity(length / 2))?;
            for &y in band {
                self.filter_line(y, Filter::Paeth, &mut line);
                compressor.write_data(&line)?;
            }
            Ok((compressor.finish()?, length))
        };
        let bands = rows.par_chunks(BAND.div_ceil(self.line_length())).with_max_len(1);
        Ok(splice(&bands.map(compress).collect::<Result<Vec<_>>>()?))
    }

    fn compress_by_trial(&self, level: i32) -> Result<Vec<u8>> {
        let rows: Vec<u32> = (0..self.size().h).collect();
        let middle = SAMPLE_PERIOD.min(self.size().h) / 2;
        let sample: Vec<u32> =
            rows.iter().copied().filter(|y| y.wrapping_sub(middle) % SAMPLE_PERIOD < SAMPLE_BAND).collect();
        let filters = [Filter::None, Filter::Sub, Filter::Up, Filter::Paeth].into_par_iter();
        let trials = filters.map(|filter| Ok((deflate(&self.filtered(&sample, filter), level)?.len(), filter)));
        let trials: Vec<(usize, Filter)> = trials.collect::<Result<_>>()?;
        let best = trials.into_iter().min_by_key(|&(bytes, _)| bytes).map_or(Filter::None, |(_, filter)| filter);
        deflate(&self.filtered(&rows, best), level)
    }

    fn filtered(&self, rows: &[u32], filter: Filter) -> Vec<u8> {
        let mut lines = vec![0; rows.len() * self.line_length()];
        let pairs = lines.par_chunks_mut(self.line_length()).zip(rows).with_min_len(64);
        pairs.for_each(|(line, &y)| self.filter_line(y, filter, line));
        lines
    }

    fn line_length(&self) -> usize {
        1 + self.size().w as usize * 4
    }

    /// Writes a row as a PNG scanline, led by its filter type.
    fn filter_line(&self, y: u32, filter: Filter, line: &mut [u8]) {
        // The first row has none above it to predict from.
        let filter = if y == 0 && filter != Filter::None { Filter::Sub } else { filter };
        let (row, above) = (self.row(y).as_flattened(), self.row(y.saturating_sub(1)).as_flattened());
        line[0] = filter as u8;
        let out = &mut line[1..];
        match filter {
            Filter::None => out.copy_from_slice(row),
            Filter::Sub => predict(row, above, out, |left, _, _| left),
            Filter::Up => predict(row, above, out, |_, up, _| up),
            Filter::Paeth => predict(row, above, out, paeth),
        }
    }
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
    use crate::texture::Size;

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
