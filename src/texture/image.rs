//! The one pixel format: rows of 8-bit RGBA from the top, with straight alpha.

use super::{Rect, Size};

pub(super) type Pixel = [u8; 4];

/// A picture in memory, at least one pixel wide and high.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    size: Size,
    rgba: Vec<u8>,
}

impl Image {
    /// A fully transparent image.
    pub fn blank(size: Size) -> Self {
        Self::filled(size, [0; 4])
    }

    pub(crate) fn filled(size: Size, pixel: Pixel) -> Self {
        let size = Size { w: size.w.max(1), h: size.h.max(1) };
        let count = size.area() as usize;
        Self { size, rgba: if pixel == [0; 4] { vec![0; count * 4] } else { pixel.repeat(count) } }
    }

    /// Wraps pixels. `None` unless there are four bytes for each, and at least one pixel.
    pub fn from_rgba(size: Size, rgba: Vec<u8>) -> Option<Self> {
        (!rgba.is_empty() && Some(rgba.len() as u64) == size.area().checked_mul(4)).then_some(Self { size, rgba })
    }

    /// The width and the height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The samples: red, green, blue and alpha for each pixel.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// The red, green, blue and alpha of one pixel. A pixel outside the image is transparent.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        if x < self.size.w && y < self.size.h { self.row(y)[x as usize] } else { [0; 4] }
    }

    /// Whether every pixel is fully opaque.
    #[doc(hidden)]
    pub fn is_opaque(&self) -> bool {
        // Within a row there is no early exit, so that the loop is vectorised.
        (0..self.size.h)
            .all(|y| self.row(y).iter().fold(!0, |all, pixel| all & u32::from_le_bytes(*pixel)) >> 24 == 255)
    }

    /// A part that lies inside the image.
    pub(super) fn cropped(&self, part: Rect) -> Self {
        let row = |y: u32| self.row(y)[part.x as usize..part.right() as usize].as_flattened();
        Self { size: part.size(), rgba: (part.y..part.bottom()).flat_map(row).copied().collect() }
    }

    /// The image after a quarter turn clockwise.
    pub(super) fn turned(&self) -> Self {
        let column = |x: usize| (0..self.size.h).rev().flat_map(move |y| self.row(y)[x]);
        Self { size: self.size.turned(), rgba: (0..self.size.w as usize).flat_map(column).collect() }
    }

    /// Swaps left and right, top and bottom, or both.
    pub(super) fn mirror(&mut self, [across, down]: [bool; 2]) {
        let width = self.size.w as usize;
        if down {
            self.pixels_mut().reverse();
        }
        if across != down {
            self.pixels_mut().chunks_mut(width).for_each(<[Pixel]>::reverse);
        }
    }

    pub(super) fn into_rgba(self) -> Vec<u8> {
        self.rgba
    }

    pub(super) fn pixels(&self) -> &[Pixel] {
        self.rgba.as_chunks().0
    }

    pub(super) fn pixels_mut(&mut self) -> &mut [Pixel] {
        self.rgba.as_chunks_mut().0
    }

    pub(super) fn row(&self, y: u32) -> &[Pixel] {
        let width = self.size.w as usize;
        &self.rgba.as_chunks().0[y as usize * width..][..width]
    }

    pub(super) fn row_mut(&mut self, y: u32) -> &mut [Pixel] {
        let width = self.size.w as usize;
        &mut self.rgba.as_chunks_mut().0[y as usize * width..][..width]
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({})", self.size)
    }
}
