//! PNG's row filters, in loops that the compiler vectorises.

use std::ops::Range;

/// The filter types of the PNG specification, and a choice among them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Filter {
    None = 0,
    Sub = 1,
    Up = 2,
    Average = 3,
    Paeth = 4,
    /// For each row, the one that leaves the smallest differences in a sample of it.
    Adaptive,
}

/// That sample is this many bytes of every so many.
const PIECE: usize = 128;
const PERIOD: usize = 768;

/// The scanlines of all these rows but the first, which is the one above them. A pixel takes `step` bytes.
pub(super) fn scanlines(rows: &[u8], length: usize, step: usize, filter: Filter) -> Vec<u8> {
    let (mut lines, mut scratch) = (Vec::with_capacity(rows.len() / length * (length + 1)), Vec::new());
    for (above, row) in rows.chunks(length).zip(rows.chunks(length).skip(1)) {
        let row = Row { row, above, step };
        let filter = if filter == Filter::Adaptive { row.choose(&mut scratch) } else { filter };
        lines.push(filter as u8);
        // The first pixel has zeros to its left.
        lines.extend(row.row[..step].iter().zip(above).map(|(sample, &up)| match filter {
            Filter::None | Filter::Sub => *sample,
            Filter::Average => sample.wrapping_sub(up / 2),
            _ => sample.wrapping_sub(up),
        }));
        row.filter(filter, step..length, &mut lines);
    }
    lines
}

struct Row<'a> {
    row: &'a [u8],
    above: &'a [u8],
    step: usize,
}

impl Row<'_> {
    fn choose(&self, scratch: &mut Vec<u8>) -> Filter {
        let cost = |&filter: &Filter| {
            scratch.clear();
            for start in (self.step..self.row.len()).step_by(PERIOD) {
                self.filter(filter, start..self.row.len().min(start + PIECE), scratch);
            }
            let sum: u32 = scratch.iter().map(|&byte| u32::from(byte.min(byte.wrapping_neg()))).sum();
            // Only rows of one filter match each other, so another must be clearly better.
            if filter == Filter::Paeth { sum - sum / 32 } else { sum }
        };
        [Filter::Paeth, Filter::Average, Filter::Sub].into_iter().min_by_key(cost).unwrap_or(Filter::Paeth)
    }

    /// Appends these bytes, none of which is in the first pixel.
    fn filter(&self, filter: Filter, bytes: Range<usize>, out: &mut Vec<u8>) {
        match filter {
            Filter::None => out.extend_from_slice(&self.row[bytes]),
            Filter::Sub => self.predict(bytes, out, |left, _, _| left),
            Filter::Up => self.predict(bytes, out, |_, up, _| up),
            Filter::Average => self.predict(bytes, out, |left, up, _| (left & up) + ((left ^ up) >> 1)),
            Filter::Paeth | Filter::Adaptive => self.predict(bytes, out, paeth),
        }
    }

    /// Appends each sample's difference from what `guess` makes of its left, upper and upper-left neighbours.
    #[inline(always)]
    fn predict(&self, bytes: Range<usize>, out: &mut Vec<u8>, guess: impl Fn(u8, u8, u8) -> u8) {
        let (before, length, start) = (bytes.start - self.step, bytes.len(), out.len());
        let (left, corner) = (&self.row[before..][..length], &self.above[before..][..length]);
        out.extend_from_slice(&self.row[bytes.clone()]);
        let (out, up, mut at) = (&mut out[start..][..length], &self.above[bytes.start..][..length], 0);
        // Unlike an iterator, this is quick in the unoptimised builds of tests too.
        while at < length {
            out[at] = out[at].wrapping_sub(guess(left[at], up[at], corner[at]));
            at += 1;
        }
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
}
