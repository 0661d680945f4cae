//! Gives transparent pixels the colours that a lossy encoder stores most cheaply. A sharp step to black around each sprite
//! would cost bytes, and darken the sprite's edge.

use super::Image;

/// From this alpha on, a pixel keeps its colour exactly.
const SOLID: u32 = 64;

/// Colours, each with a weight from 0 to `SOLID`.
struct Weighted {
    width: usize,
    pixels: Vec<[u8; 4]>,
}

impl Image {
    /// The image with smooth colours where it is transparent. A faint pixel moves only a part of the way.
    pub(super) fn smoothed_where_faint(&self) -> Self {
        let mut image = self.clone();
        let pixels = self.pixels().iter().map(|&[r, g, b, a]| [r, g, b, a.min(SOLID as u8)]).collect();
        let filled = Weighted { width: self.size().w as usize, pixels }.filled();
        image.pixels_mut().iter_mut().zip(filled.pixels).for_each(|(pixel, [r, g, b, _])| *pixel = [r, g, b, pixel[3]]);
        image
    }
}

impl Weighted {
    /// Fills the gaps from a copy of half the size, whose gaps are filled in the same way.
    fn filled(mut self) -> Self {
        let (w, h) = (self.width, self.pixels.len() / self.width);
        if self.pixels.len() == 1 || self.pixels.iter().all(|pixel| u32::from(pixel[3]) == SOLID) {
            return self;
        }
        let (half_w, half_h) = (w.div_ceil(2), h.div_ceil(2));
        let mean = |index: usize| {
            let (x, y, mut sums) = (index % half_w * 2, index / half_w * 2, [0; 4]);
            for &[r, g, b, weight] in (y..h.min(y + 2)).flat_map(|y| &self.pixels[y * w..][x..w.min(x + 2)]) {
                sums.iter_mut()
                    .zip([r, g, b, 1])
                    .for_each(|(sum, sample)| *sum += u32::from(sample) * u32::from(weight));
            }
            let [r, g, b, _] = sums.map(|sum| ((sum + sums[3] / 2) / sums[3].max(1)) as u8);
            [r, g, b, sums[3].min(SOLID) as u8]
        };
        let half = Self { width: half_w, pixels: (0..half_w * half_h).map(mean).collect() }.filled();
        // The nearest sample of the small copy counts three times as much as the next.
        let near = |at: usize, end: usize| [(at / 2, 3), ((at / 2 + at % 2 * 2).saturating_sub(1).min(end - 1), 1)];
        for (index, pixel) in self.pixels.iter_mut().enumerate().filter(|(_, pixel)| u32::from(pixel[3]) < SOLID) {
            let (columns, rows, own) = (near(index % w, half_w), near(index / w, half_h), u32::from(pixel[3]));
            for (channel, sample) in pixel[..3].iter_mut().enumerate() {
                let of_row = |(y, down): (usize, u32)| {
                    columns.map(|(x, across)| u32::from(half.pixels[y * half_w + x][channel]) * across * down)
                };
                let smooth: u32 = rows.map(of_row).as_flattened().iter().sum();
                *sample = ((u32::from(*sample) * own * 16 + smooth * (SOLID - own) + SOLID * 8) / (SOLID * 16)) as u8;
            }
        }
        self
    }
}
