//! Scales the page of a bitmap font or a Spine atlas. If the page were scaled as one image, the gaps between its regions would
//! shrink, and each glyph would show a part of its neighbours. So each region is scaled alone, and gets a new place with a
//! border of one pixel.

use aigrette::Result;
use aigrette::texture::{EdgeMode, Effort, Image, Item, LayoutOptions, Rect, Resampling, Shape, Size, lay_out};
use foldhash::HashMap;
use serde::Serialize;

/// The longest sides to try for a page, in pixels. All regions must stay on one page.
const SIDES: [u32; 4] = [2048, 4096, 8192, 16384];

/// A factor as a fraction: `units` of the descriptor are `pixels` of the new page. Descriptors have whole numbers, so regions
/// lie on a grid of this step.
#[derive(Clone, Copy, Serialize)]
pub struct Grid {
    pixels: u32,
    units: u32,
}

/// The size of a page and the corner of each region, in the units of the descriptor.
pub type RegionLayout = (Size, Vec<[u32; 2]>);

impl Grid {
    /// `None` if the step would be so large that the gaps waste much of the page.
    pub fn of(factor: f64) -> Option<Self> {
        let exact = |units: u32| {
            let pixels = factor * f64::from(units);
            ((pixels - pixels.round()).abs() < 1e-9).then_some(Self { pixels: pixels.round() as u32, units })
        };
        (1..=64).find_map(exact).filter(|grid| grid.pixels <= 8)
    }

    fn pixels_of(self, units: u32) -> u32 {
        (units * self.pixels).div_ceil(self.units)
    }

    /// `None` if no page holds all regions.
    pub fn lay_out(self, regions: &[Rect], effort: Effort) -> Option<RegionLayout> {
        let mut firsts = HashMap::default();
        let item = |(index, region): (usize, &Rect)| {
            let [w, h] = [region.w, region.h].map(|side| (self.pixels_of(side) + 2).div_ceil(self.pixels));
            Item::new(Shape::new(Size { w, h }, Rect { x: 0, y: 0, w, h }), *firsts.entry(*region).or_insert(index))
        };
        let items: Vec<Item> = regions.iter().enumerate().map(item).collect();
        let on_one_page = |side: u32| {
            let steps = side / self.pixels - 1;
            let layout = lay_out(&items, &LayoutOptions::new(Size { w: steps, h: steps }, 0, effort)).ok()?;
            (layout.pages.len() == 1).then_some(layout)
        };
        let layout = SIDES.into_iter().find_map(on_one_page)?;
        // The first step is room for the borders of the top row and the left column.
        let units = |steps: u32| (steps + 1) * self.units;
        let corners = layout.slots.iter().map(|slot| [slot.rect.x, slot.rect.y].map(units)).collect();
        Some((Size { w: units(layout.pages[0].w), h: units(layout.pages[0].h) }, corners))
    }

    /// The new page. The regions must lie inside `source`.
    pub fn draw(self, source: &Image, regions: &[Rect], layout: &RegionLayout, resample: Resampling) -> Result<Image> {
        let size = Size { w: self.pixels_of(layout.0.w), h: self.pixels_of(layout.0.h) };
        let mut pixels = vec![[0, 0, 0, if source.is_opaque() { 255 } else { 0 }]; size.area() as usize];
        let factor = f64::from(self.pixels) / f64::from(self.units);
        for (&Rect { x, y, w, h }, corner) in regions.iter().zip(&layout.1) {
            // With sides of whole steps, the factor is exact. The region's edge fills the rest.
            let whole = Size { w: w.next_multiple_of(self.units), h: h.next_multiple_of(self.units) };
            let row = |down: u32| (0..whole.w).flat_map(move |at| source.pixel(x + at.min(w - 1), y + down.min(h - 1)));
            let cut = Image::from_rgba(whole, (0..whole.h).flat_map(row).collect()).expect("a region has pixels");
            let scaled = cut.resized(factor, resample, EdgeMode::Edge)?;
            let ([left, top], [w, h]) = (corner.map(|at| self.pixels_of(at)), [w, h].map(|side| self.pixels_of(side)));
            for (down, across) in (0..h + 2).flat_map(|down| (0..w + 2).map(move |across| (down, across))) {
                let pixel = scaled.pixel(across.saturating_sub(1).min(w - 1), down.saturating_sub(1).min(h - 1));
                pixels[(top + down - 1) as usize * size.w as usize + (left + across - 1) as usize] = pixel;
            }
        }
        Ok(Image::from_rgba(size, pixels.into_flattened()).expect("a page has pixels"))
    }
}
