//! A page as the sprites on it. A lossless PNG is drawn a strip at a time as it is encoded.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::encode::loss::SpriteArea;
use super::encode::lossy::{self, LossyFile};
use super::encode::{FreshStrips, Picture, PngFile, StripTable, encode, png};
use super::image::Pixel;
use super::spans::Spans;
use super::{EncodeOptions, Image, LayoutOptions, Outline, Rect, Shape, Size, Slot, Sprite};
use crate::{Digest, Result};

/// Sprites in their slots, each with a border that continues its source: transparent where it was trimmed, else the
/// edge pixel. Filtering then samples there what it would in the loose image.
///
/// A page of opaque sprites is opaque throughout, and black between them, so that it needs no alpha.
pub struct Collage<'a> {
    size: Size,
    border: u32,
    /// Whether a sprite that was left out has transparency.
    omits_alpha: bool,
    sprites: Vec<(&'a Sprite, Shape, Slot, Option<&'a Outline>)>,
}

impl<'a> Collage<'a> {
    /// An empty page of a layout that was made with these options.
    pub fn new(size: Size, options: &LayoutOptions) -> Self {
        Self {
            size: Size { w: size.w.max(1), h: size.h.max(1) },
            border: options.padding,
            omits_alpha: false,
            sprites: Vec::new(),
        }
    }

    /// Puts a sprite into the slot that `shape` got, which may be any part of its source.
    pub fn paste(&mut self, sprite: &'a Sprite, shape: Shape, slot: &Slot) {
        self.sprites.push((sprite, shape, *slot, None));
    }

    /// Like [`paste`](Self::paste), and leaves the rest of the slot's box to the sprites that nest in it.
    pub fn paste_within(&mut self, outline: &'a Outline, sprite: &'a Sprite, shape: Shape, slot: &Slot) {
        self.sprites.push((sprite, shape, *slot, Some(outline).filter(|outline| !outline.is_quad())));
    }

    /// Notes a sprite of the page that is not pasted, for [`encode_strips`](Self::encode_strips).
    pub fn omit(&mut self, is_opaque: bool) {
        self.omits_alpha |= !is_opaque;
    }

    /// Encodes the page as a lossless PNG.
    pub fn encode_png(&self, options: &EncodeOptions) -> Result<PngFile> {
        options.check_for(self.size)?;
        png::encode(&self.page(options), options.effort, false)
    }

    /// Like [`encode_png`](Self::encode_png), for only the `stale` strips of an earlier version of the page. Only the sprites
    /// that touch a stale strip have to be pasted.
    ///
    /// `None` if those sprites have so few colours that the whole page might be stored in another form.
    pub fn encode_strips(
        &self,
        options: &EncodeOptions,
        earlier: &StripTable,
        stale: &[bool],
    ) -> Result<Option<FreshStrips>> {
        png::encode_strips(&self.page(options), options.effort, earlier, stale)
    }

    /// Encodes the page. It is an error to ask for a JPEG unless every sprite [is opaque](Sprite::is_opaque).
    ///
    /// # Panics
    /// When these are not the page, the sprites or the options with which the slots were laid out.
    pub fn encode(&self, options: &EncodeOptions) -> Result<Vec<u8>> {
        encode(&self.page(options), options)
    }

    /// Like [`encode`](Self::encode), for a lossy encoding. `None` if a sprite cannot keep the options' `min_psnr`.
    pub fn encode_lossy(&self, options: &EncodeOptions) -> Result<Option<LossyFile>> {
        let area = |(_, _, slot, outline): &(_, _, Slot, Option<&Outline>)| SpriteArea {
            rect: slot.rect,
            mask: outline.map(|outline| outline.footprint(slot, 0)),
        };
        let areas: Vec<_> = self.sprites.iter().map(area).collect();
        let pixels = self.page(options).strip(0..self.size.h).into_owned();
        lossy::encode(&Image::from_rgba(self.size, pixels).expect("a page has pixels"), &areas, options)
    }

    fn page(&self, options: &EncodeOptions) -> Page<'a> {
        let is_opaque = !self.omits_alpha && self.sprites.iter().all(|(sprite, ..)| sprite.is_opaque());
        let shown = self.sprites.par_iter().filter(|(sprite, ..)| !sprite.is_blank());
        let patches = shown.map(|&(sprite, shape, slot @ Slot { rect, rotated, mirrored, .. }, outline)| {
            let (own, border) = (sprite.shape(), self.border);
            let is_as_it_is = !rotated && mirrored == [false; 2] && !options.bleed && !options.premultiply;
            if is_as_it_is && outline.is_none() && shape.joined(own) == shape {
                let (x, y) = (rect.x + own.kept.x - shape.kept.x, rect.y + own.kept.y - shape.kept.y);
                let room = [x, y, self.size.w - x - own.kept.w, self.size.h - y - own.kept.h];
                let borders = std::array::from_fn(|side| if own.edges()[side] { border.min(room[side]) } else { 0 });
                return Patch { pixels: Cow::Borrowed(&sprite.pixels), x, y, borders, mask: None };
            }
            let mut cell = sprite.window(shape.kept, border);
            cell.treat_alpha(options);
            cell.mirror(mirrored);
            let mut cell = if rotated { cell.turned() } else { cell };
            // Without edge padding, the border may lie beyond the page.
            let on_page = Shape::new(self.size, rect).widened(border).kept;
            if on_page.size() != cell.size() {
                cell = cell.cropped(Rect::at(on_page.x + border - rect.x, on_page.y + border - rect.y, on_page.size()));
            }
            let mask = outline.map(|outline| outline.footprint(&slot, border));
            Patch { pixels: Cow::Owned(cell), x: on_page.x, y: on_page.y, borders: [0; 4], mask }
        });
        Page { size: self.size, ground: [[0, 0, 0, if is_opaque { 255 } else { 0 }]], patches: patches.collect() }
    }
}

/// The digest of a cell: the pixels that a page has for one rectangular frame, with their border.
fn cell_digest(cell: &Image) -> Digest {
    Digest::of(&[&cell.size().w.to_le_bytes(), cell.rgba()].concat())
}

impl Sprite {
    /// The pixels that a [`Collage`] would draw for this part of the sprite, with their border.
    #[doc(hidden)]
    pub fn cell(&self, part: Rect, border: u32, rotated: bool) -> Image {
        let cell = self.window(part, border);
        if rotated { cell.turned() } else { cell }
    }

    /// The digest of the cell that a [`Collage`] would draw for this part of the sprite.
    pub fn cell_digest(&self, part: Rect, border: u32, slot: &Slot, options: &EncodeOptions) -> Digest {
        let mut cell = self.window(part, border);
        cell.treat_alpha(options);
        cell.mirror(slot.mirrored);
        cell_digest(&if slot.rotated { cell.turned() } else { cell })
    }
}

impl Image {
    /// The digest of the cell of the frame that lies here. Beyond the image its edge goes on, as it does on a GPU. `None` if the
    /// frame is not inside the image.
    #[doc(hidden)]
    pub fn cell_digest(&self, frame: Rect, border: u32) -> Option<Digest> {
        let (Size { w, h }, size) = (self.size(), frame.size().padded(border));
        let is_inside = frame.x.checked_add(frame.w)? <= w && frame.y.checked_add(frame.h)? <= h;
        if !is_inside || frame.size().area() == 0 {
            return None;
        }
        let mut cell = Image::blank(size);
        for row in 0..size.h {
            let from = self.row((frame.y + row).saturating_sub(border).min(h - 1));
            let pixels = (frame.x..).map(|x| from[x.saturating_sub(border).min(w - 1) as usize]);
            cell.row_mut(row).iter_mut().zip(pixels).for_each(|(to, pixel)| *to = pixel);
        }
        Some(cell_digest(&cell))
    }
}

/// Pixels at a place, and how far their left, top, right and bottom edges are repeated.
struct Patch<'a> {
    pixels: Cow<'a, Image>,
    x: u32,
    y: u32,
    borders: [u32; 4],
    /// The only pixels to draw, of a patch with no borders.
    mask: Option<Spans>,
}

impl Patch<'_> {
    /// Draws on a strip that starts at the row `first`.
    fn draw(&self, strip: &mut Image, first: u32) {
        let (Rect { x, y, w, h }, [left, top, right, bottom]) =
            (Rect::at(self.x, self.y, self.pixels.size()), self.borders);
        for row in first.max(y - top)..(first + strip.size().h).min(y + h + bottom) {
            let from = self.pixels.row(row.saturating_sub(y).min(h - 1));
            let to = &mut strip.row_mut(row - first)[(x - left) as usize..(x + w + right) as usize];
            if let Some(Spans(rows)) = &self.mask {
                let runs = rows[(row - y) as usize].iter().map(|run| run.start as usize..run.end as usize);
                runs.for_each(|run| to[run.clone()].copy_from_slice(&from[run]));
                continue;
            }
            let (before, rest) = to.split_at_mut(left as usize);
            let (middle, after) = rest.split_at_mut(w as usize);
            before.fill(from[0]);
            middle.copy_from_slice(from);
            after.fill(from[from.len() - 1]);
        }
    }
}

struct Page<'a> {
    size: Size,
    ground: [Pixel; 1],
    patches: Vec<Patch<'a>>,
}

impl Picture for Page<'_> {
    fn size(&self) -> Size {
        self.size
    }

    fn strip(&self, rows: Range<u32>) -> Cow<'_, [u8]> {
        let mut strip = Image::filled(Size { w: self.size.w, h: rows.end - rows.start }, self.ground[0]);
        self.patches.iter().for_each(|patch| patch.draw(&mut strip, rows.start));
        Cow::Owned(strip.into_rgba())
    }

    fn colors(&self) -> Vec<&[Pixel]> {
        self.patches.iter().map(|patch| patch.pixels.pixels()).chain([&self.ground[..]]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::texture::sprite::tests::drawn;

    #[test]
    fn the_border_is_the_edge_pixel_only_where_nothing_was_trimmed() {
        let sprite = Sprite::cut(&drawn(&["ab.", "c..", "..."]));
        let (size, rect) = (Size { w: 4, h: 4 }, Rect { x: 1, y: 1, w: 2, h: 2 });
        for (rotated, rows) in [(false, ["aab ", "aab ", "cc  ", "    "]), (true, [" caa", " caa", "  bb", "    "])] {
            let mut page = Collage::new(size, &LayoutOptions::new(size, 1, Default::default()));
            page.paste(&sprite, sprite.shape(), &Slot { page: 0, rect, rotated, ..Slot::default() });
            let (page, whole) = (page.page(&EncodeOptions::default()), drawn(&rows));
            for rows in (0..4).flat_map(|start| (start + 1..=4).map(move |end| start..end)) {
                assert_eq!(page.strip(rows.clone()), whole.strip(rows));
            }
        }
    }
}
