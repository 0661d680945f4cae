//! A page as the sprites on it. It is drawn a strip at a time as it is encoded, so it is never in memory whole.

use std::borrow::Cow;
use std::ops::Range;

use super::encode::{Picture, encode_png};
use super::{Effort, Image, LayoutOptions, Rect, Size, Slot, Sprite};
use crate::Result;

/// Sprites in their slots, each with a border that continues its source: transparent where it was trimmed, else the
/// edge pixel. Filtering then samples there what it would in the loose image.
pub struct Collage<'a> {
    size: Size,
    border: u32,
    sprites: Vec<(&'a Sprite, Rect)>,
}

impl<'a> Collage<'a> {
    /// An empty page of a layout that was made with these options.
    pub fn new(size: Size, options: &LayoutOptions) -> Self {
        Self { size: Size { w: size.w.max(1), h: size.h.max(1) }, border: options.padding, sprites: Vec::new() }
    }

    /// Puts a sprite into its slot.
    pub fn paste(&mut self, sprite: &'a Sprite, slot: &Slot) {
        self.sprites.push((sprite, slot.rect));
    }

    /// Encodes the page as an RGBA PNG.
    ///
    /// # Panics
    /// When these are not the page, the sprites or the options with which the slots were laid out.
    pub fn encode_png(&self, effort: Effort) -> Result<Vec<u8>> {
        encode_png(self, effort)
    }
}

impl Picture for Collage<'_> {
    fn size(&self) -> Size {
        self.size
    }

    fn strip(&self, rows: Range<u32>) -> Cow<'_, [u8]> {
        let mut strip = Image::blank(Size { w: self.size.w, h: rows.end - rows.start });
        for &(sprite, Rect { x, y, .. }) in &self.sprites {
            let Size { w, h } = sprite.pixels.size();
            let [left, top, right, bottom] =
                sprite.shape().edges().map(|on_edge| if on_edge { self.border } else { 0 });
            for row in rows.start.max(y - top)..rows.end.min(y + h + bottom) {
                let from = sprite.pixels.row(row.saturating_sub(y).min(h - 1));
                let to = &mut strip.row_mut(row - rows.start)[(x - left) as usize..(x + w + right) as usize];
                let (before, rest) = to.split_at_mut(left as usize);
                let (middle, after) = rest.split_at_mut(w as usize);
                before.fill(from[0]);
                middle.copy_from_slice(from);
                after.fill(from[from.len() - 1]);
            }
        }
        Cow::Owned(strip.into_rgba())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::texture::Trim;
    use crate::texture::sprite::tests::drawn;

    #[test]
    fn the_border_is_the_edge_pixel_only_where_nothing_was_trimmed() {
        let sprite = Sprite::cut(&drawn(&["ab.", "c..", "..."]), Trim::Tight);
        assert_eq!(sprite.shape().kept, Rect { x: 0, y: 0, w: 2, h: 2 });
        let size = Size { w: 4, h: 4 };
        let mut page = Collage::new(size, &LayoutOptions::new(size, 1, Default::default()));
        page.paste(&sprite, &Slot { page: 0, rect: Rect { x: 1, y: 1, w: 2, h: 2 }, drawn: true });
        let whole = Sprite::cut(&drawn(&["aab.", "aab.", "cc..", "...."]), Trim::None).pixels;
        for rows in (0..4).flat_map(|start| (start + 1..=4).map(move |end| start..end)) {
            assert_eq!(page.strip(rows.clone()), whole.strip(rows));
        }
    }
}
