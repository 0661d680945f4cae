//! The part of an image that an atlas stores. Pasted back at its offset, it gives every visible pixel.

use serde::{Deserialize, Serialize};

use super::image::Pixel;
use super::{Image, Rect, Size};
use crate::Digest;

/// The original size of a sprite, and its trimmed rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shape {
    /// The size before trimming.
    pub source: Size,
    /// The part that is kept, within the source.
    pub kept: Rect,
}

impl Shape {
    /// The part `kept` of an image of the size `source`.
    #[doc(hidden)]
    pub fn new(source: Size, kept: Rect) -> Self {
        Self { source, kept }
    }

    /// Whether anything was cut off.
    pub fn is_trimmed(&self) -> bool {
        self.kept != Rect::at(0, 0, self.source)
    }

    /// The shape with this many more pixels on each side, as far as the source has them.
    #[doc(hidden)]
    #[must_use]
    pub fn widened(self, margin: u32) -> Self {
        let Self { source, kept } = self;
        let (x, y) = (kept.x.saturating_sub(margin), kept.y.saturating_sub(margin));
        let (right, bottom) =
            (kept.right().saturating_add(margin).min(source.w), kept.bottom().saturating_add(margin).min(source.h));
        Self { source, kept: Rect { x, y, w: right - x, h: bottom - y } }
    }

    /// The smallest shape that keeps all that this and another of the same source keep.
    #[doc(hidden)]
    #[must_use]
    pub fn joined(self, other: Self) -> Self {
        Self { kept: self.kept.joined(other.kept), ..self }
    }

    /// The most by which a wider shape reaches beyond this on any side.
    pub(super) fn margin_in(self, wider: Self) -> u32 {
        let (own, all) = (self.kept, self.kept.joined(wider.kept));
        (own.x - all.x).max(own.y - all.y).max(all.right() - own.right()).max(all.bottom() - own.bottom())
    }

    /// Whether the left, top, right and bottom sides lie on the source's edge.
    pub(super) fn edges(&self) -> [bool; 4] {
        let Self { source, kept } = self;
        [kept.x == 0, kept.y == 0, kept.right() == source.w, kept.bottom() == source.h]
    }
}

/// The visible part of an image. Colour under alpha 0 is cleared, so sprites that look the same are equal.
#[derive(Clone, Debug)]
pub struct Sprite {
    shape: Shape,
    pub(super) pixels: Image,
}

impl Sprite {
    /// Cuts off every fully transparent row and column. Of a blank image it keeps a pixel, since engines reject empty frames.
    pub fn cut(image: &Image) -> Self {
        Self::of_part(image, visible_bounds(image))
    }

    /// Like [`cut`](Self::cut), but also cuts off the rows and columns in which every alpha is below `least_alpha`.
    #[doc(hidden)]
    pub fn cut_below(image: &Image, least_alpha: u8) -> Self {
        if least_alpha <= 1 {
            return Self::cut(image);
        }
        let mask = image.pixels().iter().flat_map(|pixel| [0, 0, 0, u8::from(pixel[3] >= least_alpha)]).collect();
        Self::of_part(image, Image::from_rgba(image.size(), mask).as_ref().and_then(visible_bounds))
    }

    fn of_part(image: &Image, kept: Option<Rect>) -> Self {
        let kept = kept.unwrap_or(Rect { x: 0, y: 0, w: 1, h: 1 });
        let mut pixels = Vec::with_capacity(kept.size().area() as usize);
        for row in (kept.y..kept.bottom()).map(|y| &image.row(y)[kept.x as usize..kept.right() as usize]) {
            let words = row.iter().map(|pixel| u32::from_le_bytes(*pixel));
            pixels.extend(words.map(|word| (if word >> 24 == 0 { 0 } else { word }).to_le_bytes()));
        }
        let pixels = Image::from_rgba(kept.size(), pixels.into_flattened()).expect("the box is not empty");
        Self { shape: Shape { source: image.size(), kept }, pixels }
    }

    /// Whether nothing of its image shows.
    pub fn is_blank(&self) -> bool {
        self.pixels.rgba() == [0; 4]
    }

    /// Whether every pixel of its image is fully opaque.
    #[doc(hidden)]
    pub fn is_opaque(&self) -> bool {
        !self.shape.is_trimmed() && self.pixels.is_opaque()
    }

    /// The pixels that are kept.
    pub fn image(&self) -> &Image {
        &self.pixels
    }

    /// Which part of its source this is.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The digest of the kept pixels. Sprites of one size and one digest are duplicates.
    pub fn digest(&self) -> Digest {
        Digest::of(self.pixels.rgba())
    }

    /// A part of its source with a border. Beyond the source, the edge pixels go on.
    pub(super) fn window(&self, part: Rect, border: u32) -> Image {
        let (Shape { source, kept }, mut window) = (self.shape, Image::blank(part.size().padded(border)));
        let (inside, around) = (Shape { source, kept: part }.widened(border).kept, window.size());
        let Some(shown) = inside.overlap(kept) else { return window };
        let start = |x: u32| (x + border - part.x) as usize;
        for row in 0..around.h {
            let y = (part.y + row).saturating_sub(border).min(source.h - 1);
            if (shown.y..shown.bottom()).contains(&y) {
                let (from, to) = (&self.pixels.row(y - kept.y)[(shown.x - kept.x) as usize..], window.row_mut(row));
                to[start(shown.x)..start(shown.right())].copy_from_slice(&from[..shown.w as usize]);
                let (first, last) = (to[start(inside.x)], to[start(inside.right()) - 1]);
                to[..start(inside.x)].fill(first);
                to[start(inside.right())..].fill(last);
            }
        }
        window
    }
}

fn visible_bounds(image: &Image) -> Option<Rect> {
    // Without an early exit this loop is vectorised.
    let shows = |&y: &u32| image.row(y).iter().fold(0, |all, pixel| all | u32::from_le_bytes(*pixel)) >> 24 != 0;
    let visible = |pixel: &Pixel| pixel[3] != 0;
    let top = (0..image.size().h).find(shows)?;
    let bottom = (top..image.size().h).rfind(shows)? + 1;
    let (mut left, mut right) = (image.size().w as usize, 0);
    for row in (top..bottom).map(|y| image.row(y)) {
        left = row[..left].iter().position(visible).unwrap_or(left);
        right += row[right..].iter().rposition(visible).map_or(0, |last| last + 1);
    }
    Some(Rect { x: left as u32, y: top, w: (right - left) as u32, h: bottom - top })
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// An image whose letters are opaque pixels and whose spaces are transparent. So are dots, but not black.
    pub fn drawn(rows: &[&str]) -> Image {
        let pixel = |letter| match letter {
            b' ' => [0; 4],
            b'.' => [9, 9, 9, 0],
            _ => [letter, 0, 0, 255],
        };
        let size = Size { w: rows[0].len() as u32, h: rows.len() as u32 };
        Image::from_rgba(size, rows.concat().bytes().flat_map(pixel).collect()).unwrap()
    }

    #[test]
    fn a_transparent_image_keeps_one_pixel() {
        let shape = Sprite::cut(&drawn(&["...", "..."])).shape();
        assert_eq!((shape.source, shape.kept), (Size { w: 3, h: 2 }, Rect { x: 0, y: 0, w: 1, h: 1 }));
    }
}
