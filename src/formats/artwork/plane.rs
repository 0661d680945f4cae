//! A layer's pixels at their place on the canvas. A layer may reach beyond the canvas on any side.

use crate::texture::{Image, Size};

/// Red, green, blue and straight alpha.
pub type Pixel = [u8; 4];

/// A rectangle that may be empty, and may start left of the canvas or above it.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub left: i64,
    pub top: i64,
    pub size: Size,
}

impl Bounds {
    pub fn of_canvas(size: Size) -> Self {
        Self { left: 0, top: 0, size }
    }

    pub fn area(self) -> usize {
        self.size.area() as usize
    }

    /// The index, row by row, of this point of the canvas, if it lies inside.
    pub fn index(self, x: i64, y: i64) -> Option<usize> {
        let (x, y, Size { w, h }) = (x - self.left, y - self.top, self.size);
        ((0..w.into()).contains(&x) && (0..h.into()).contains(&y)).then(|| (y * i64::from(w) + x) as usize)
    }

    /// Each point, row by row.
    pub fn points(self) -> impl Iterator<Item = (i64, i64)> {
        let along = |start: i64, length: u32| start..start + i64::from(length);
        along(self.top, self.size.h).flat_map(move |y| along(self.left, self.size.w).map(move |x| (x, y)))
    }
}

#[derive(Clone)]
pub struct Plane {
    pub bounds: Bounds,
    pub pixels: Vec<Pixel>,
}

impl Plane {
    pub fn blank(bounds: Bounds) -> Self {
        Self { bounds, pixels: vec![[0; 4]; bounds.area()] }
    }

    /// Where the two overlap, replaces each pixel by what `blend` makes of it and of the pixel `above`.
    pub fn draw(&mut self, above: &Self, blend: impl Fn(Pixel, Pixel) -> Pixel) {
        let (own, other) = (self.bounds, above.bounds);
        let (left, top) = (own.left.max(other.left), own.top.max(other.top));
        let right = (own.left + i64::from(own.size.w)).min(other.left + i64::from(other.size.w));
        for y in top.. {
            let (Some(to), Some(from)) = (own.index(left, y), other.index(left, y)) else { break };
            let row = self.pixels[to..][..(right - left) as usize].iter_mut().zip(&above.pixels[from..]);
            row.filter(|(_, above)| above[3] > 0).for_each(|(below, &above)| *below = blend(*below, above));
        }
    }

    /// Itself without its transparent border.
    pub fn cropped(&self) -> Self {
        let visible = self.bounds.points().zip(&self.pixels).filter(|(_, pixel)| pixel[3] > 0);
        let boxes = visible.map(|((x, y), _)| [x, y, x, y]);
        let around = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
        let [left, top, right, bottom] = around.unwrap_or_default();
        let size = Size { w: (right - left + 1) as u32, h: (bottom - top + 1) as u32 };
        let mut part = Self::blank(Bounds { left, top, size });
        part.draw(self, |_, above| above);
        part
    }

    /// The image in sRGB, given the file's ICC profile. An empty plane gives one transparent pixel.
    pub fn into_image(mut self, profile: Option<&[u8]>, is_grey: bool) -> Image {
        // Colours that nobody sees would only cost bytes.
        self.pixels.iter_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = [0; 4]);
        let image = Image::from_rgba(self.bounds.size, self.pixels.into_flattened());
        let image = image.unwrap_or_else(|| Image::blank(Size::default()));
        profile.and_then(|profile| image.with_profile_applied(profile, is_grey)).unwrap_or(image)
    }
}
