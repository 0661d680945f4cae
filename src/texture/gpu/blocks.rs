//! Cuts an image into the blocks that an encoder gets, with the rows and the alpha that the engine expects.

use super::format::{BLOCK_SIDE, Block, GpuStorage};
use crate::texture::{EncodeOptions, Image, Rect, Size};

/// A block before it is compressed.
pub(super) struct SourceBlock {
    pub pixels: Block,
    /// A bit for each pixel that belongs to the sprite, and not to its padding.
    own: u16,
}

/// The size of the whole blocks that hold an image.
pub(super) fn covering(Size { w, h }: Size) -> Size {
    Size { w: w.next_multiple_of(BLOCK_SIDE), h: h.next_multiple_of(BLOCK_SIDE) }
}

/// The blocks in the order of the file. The last column and the last row of the image are repeated to fill their blocks.
pub(super) fn cut(mut image: Image, sprite: Rect, storage: GpuStorage) -> Vec<SourceBlock> {
    let premultiply = storage.is_premultiplied;
    image.treat_alpha(&EncodeOptions { premultiply, bleed: !premultiply, ..EncodeOptions::default() });
    let (size, whole, step) = (image.size(), covering(image.size()), BLOCK_SIDE as usize);
    let block = |left: u32, first_row: u32| {
        let mut block = SourceBlock { pixels: Block::default(), own: 0 };
        for row in 0..BLOCK_SIDE {
            let y = if storage.is_bottom_first { whole.h - 1 - first_row - row } else { first_row + row };
            let (pixels, is_own_row) = (image.row(y.min(size.h - 1)), sprite.y <= y && y < sprite.bottom());
            for x in left..left + BLOCK_SIDE {
                let at = (row * BLOCK_SIDE + x - left) as usize;
                block.pixels[at] = pixels[x.min(size.w - 1) as usize];
                block.own |= u16::from(is_own_row && sprite.x <= x && x < sprite.right()) << at;
            }
        }
        if !premultiply && block.pixels.iter().all(|pixel| pixel[3] == 0) {
            let top = if storage.is_bottom_first { whole.h - BLOCK_SIDE - first_row } else { first_row };
            block.pixels = [color_beside(&image, left, top); 16];
        }
        block
    };
    let corners = (0..whole.h).step_by(step).flat_map(|row| (0..whole.w).step_by(step).map(move |left| (left, row)));
    corners.map(|(left, row)| block(left, row)).collect()
}

/// The one colour of a transparent block: the mean of the visible pixels that touch it. Filtering mixes the two, so black
/// would draw a dark fringe.
fn color_beside(image: &Image, left: u32, top: u32) -> [u8; 4] {
    let (mut sums, mut weight) = ([0_u32; 3], 0);
    let [before_x, before_y, after_x, after_y] =
        [left.wrapping_sub(1), top.wrapping_sub(1), left + BLOCK_SIDE, top + BLOCK_SIDE];
    let sides = (0..BLOCK_SIDE)
        .flat_map(|at| [(left + at, before_y), (left + at, after_y), (before_x, top + at), (after_x, top + at)]);
    let corners = [(before_x, before_y), (after_x, before_y), (before_x, after_y), (after_x, after_y)];
    for pixel in sides.chain(corners).map(|(x, y)| image.pixel(x, y)).filter(|pixel| pixel[3] > 0) {
        sums.iter_mut().zip(pixel).for_each(|(sum, sample)| *sum += u32::from(sample) * u32::from(pixel[3]));
        weight += u32::from(pixel[3]);
    }
    let [r, g, b] = sums.map(|sum| (sum / weight.max(1)) as u8);
    [r, g, b, 0]
}

impl SourceBlock {
    fn is_own(&self, at: usize) -> bool {
        self.own >> at & 1 == 1
    }

    /// How many pixels of the sprite show in it.
    pub fn visible(&self) -> usize {
        (0..16).filter(|&at| self.is_own(at) && self.pixels[at][3] > 0).count()
    }

    /// The sum of the squared errors of the sprite's premultiplied samples. Haze on a transparent pixel counts too.
    pub fn error(&self, shown: &Block, storage: GpuStorage) -> f64 {
        let premultiplied = |[r, g, b, a]: [u8; 4]| {
            let factor = if storage.is_premultiplied { 255 } else { i64::from(a) };
            [i64::from(r) * factor, i64::from(g) * factor, i64::from(b) * factor, i64::from(a) * 255]
        };
        let of_pixel = |at: usize| -> i64 {
            let pairs = premultiplied(self.pixels[at]).into_iter().zip(premultiplied(shown[at]));
            pairs.map(|(old, new)| (old - new).pow(2)).sum()
        };
        (0..16).filter(|&at| self.is_own(at)).map(of_pixel).sum::<i64>() as f64 / (255.0 * 255.0)
    }
}
