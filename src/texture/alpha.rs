//! Two cures for the dark fringe that filtering draws around a sprite, where it mixes in transparent black.

use super::{EncodeOptions, Image};

impl Image {
    pub(super) fn treat_alpha(&mut self, options: &EncodeOptions) {
        if options.bleed {
            self.bleed();
        }
        if options.premultiply {
            for [r, g, b, a] in self.pixels_mut() {
                [*r, *g, *b] = [*r, *g, *b].map(|sample| ((u16::from(sample) * u16::from(*a) + 127) / 255) as u8);
            }
        }
    }

    /// Gives each transparent pixel the colour of the nearest visible one. No colour is new, so that it compresses well.
    fn bleed(&mut self) {
        let (w, h) = (self.size().w as usize, self.size().h as usize);
        let pixels = self.pixels_mut();
        let mut distances: Vec<u32> = pixels.iter().map(|pixel| if pixel[3] > 0 { 0 } else { u32::MAX }).collect();
        // A chamfer transform: one sweep from the top left and one back, with 2 for a step and 3 for a diagonal one.
        for direction in [1, -1] {
            for index in 0..w * h {
                let at = if direction > 0 { index } else { w * h - 1 - index };
                if distances[at] == 0 {
                    continue;
                }
                for (dx, dy, step) in
                    [(-direction, 0, 2), (0, -direction, 2), (-direction, -direction, 3), (direction, -direction, 3)]
                {
                    let (x, y) = ((at % w).wrapping_add_signed(dx), (at / w).wrapping_add_signed(dy));
                    if x < w && y < h && distances[y * w + x].saturating_add(step) < distances[at] {
                        let [r, g, b, _] = pixels[y * w + x];
                        (distances[at], pixels[at]) = (distances[y * w + x] + step, [r, g, b, 0]);
                    }
                }
            }
        }
    }
}
