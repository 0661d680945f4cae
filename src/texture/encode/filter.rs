//! PNG's row filters, in loops that the compiler vectorises.

/// The filter types of the PNG specification, and a choice among them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Filter {
    None = 0,
    Sub = 1,
    Up = 2,
    Average = 3,
    Paeth = 4,
    /// For each row, the one that leaves the smallest differences.
    Adaptive,
}

/// The scanlines of all these rows but the first, which is the one above them. A pixel takes `step` bytes.
pub(super) fn scanlines(rows: &[u8], length: usize, step: usize, filter: Filter) -> Vec<u8> {
    let (mut lines, mut scratch) = (Vec::with_capacity(rows.len() / length * (length + 1)), Vec::new());
    for (above, row) in rows.chunks(length).zip(rows.chunks(length).skip(1)) {
        let row = FilterRow { row, above, step };
        let filter = if filter == Filter::Adaptive { row.choose(&mut scratch) } else { filter };
        lines.push(filter as u8);
        row.filter(filter, &mut lines);
    }
    lines
}

struct FilterRow<'a> {
    row: &'a [u8],
    above: &'a [u8],
    step: usize,
}

impl FilterRow<'_> {
    fn choose(&self, scratch: &mut Vec<u8>) -> Filter {
        let cost = |&filter: &Filter| {
            scratch.clear();
            self.filter(filter, scratch);
            let size = |piece: &[u8]| piece.iter().map(|&byte| u16::from(byte.min(byte.wrapping_neg()))).sum::<u16>();
            scratch.chunks(256).map(|piece| u32::from(size(piece))).sum::<u32>()
        };
        [Filter::Paeth, Filter::Average, Filter::Sub, Filter::Up].into_iter().min_by_key(cost).unwrap_or(Filter::Paeth)
    }

    fn filter(&self, filter: Filter, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend_from_slice(self.row);
        let out = &mut out[start..];
        match filter {
            Filter::None => {}
            Filter::Sub => self.predict(out, |left, _, _| left),
            Filter::Up => self.predict(out, |_, up, _| up),
            Filter::Average => self.predict(out, |left, up, _| (left & up) + ((left ^ up) >> 1)),
            Filter::Paeth | Filter::Adaptive => self.predict(out, paeth),
        }
    }

    /// Takes from each sample what `guess` makes of its left, upper and upper-left neighbours.
    #[inline(always)]
    fn predict(&self, out: &mut [u8], guess: impl Fn(u8, u8, u8) -> u8) {
        let (first, out) = out.split_at_mut(self.step);
        first.iter_mut().zip(self.above).for_each(|(sample, &up)| *sample = sample.wrapping_sub(guess(0, up, 0)));
        let (length, mut at) = (out.len(), 0);
        let (left, up, corner) = (&self.row[..length], &self.above[self.step..][..length], &self.above[..length]);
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
    let (to_left, to_up) = (distance(up, corner), distance(left, corner));
    // With both neighbours on one side of the corner its distance is their sum, so it cannot win.
    let to_corner = if (left < corner) == (up < corner) { u8::MAX } else { distance(to_left, to_up) };
    if to_left <= to_up && to_left <= to_corner {
        left
    } else if to_up <= to_corner {
        up
    } else {
        corner
    }
}

/// `u8::abs_diff` widens to 32 bits, which makes the vectorised loop several times as long.
#[inline(always)]
fn distance(a: u8, b: u8) -> u8 {
    a.saturating_sub(b) | b.saturating_sub(a)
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
