//! Sizes and rectangles in whole pixels, with y pointing down.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A width and a height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Size {
    /// The width.
    pub w: u32,
    /// The height.
    pub h: u32,
}

impl Size {
    /// The number of pixels.
    pub fn area(self) -> u64 {
        u64::from(self.w) * u64::from(self.h)
    }

    pub(crate) fn holds(self, other: Self) -> bool {
        self.w >= other.w && self.h >= other.h
    }

    pub(crate) fn turned(self) -> Self {
        Self { w: self.h, h: self.w }
    }

    /// This size with a border on every side.
    pub(crate) fn padded(self, padding: u32) -> Self {
        let both = padding.saturating_mul(2);
        Self { w: self.w.saturating_add(both), h: self.h.saturating_add(both) }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×{}", self.w, self.h)
    }
}

/// A top-left corner and a size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Rect {
    /// The left edge.
    pub x: u32,
    /// The top edge.
    pub y: u32,
    /// The width.
    pub w: u32,
    /// The height.
    pub h: u32,
}

impl Rect {
    /// The box around these points.
    pub(crate) fn around(points: &[[u32; 2]]) -> Self {
        let along = |axis: usize| points.iter().map(move |point| point[axis]);
        let ([x, y], [right, bottom]) =
            ([0, 1].map(|axis| along(axis).min().unwrap_or(0)), [0, 1].map(|axis| along(axis).max().unwrap_or(0)));
        Self { x, y, w: right - x, h: bottom - y }
    }

    /// The width and the height.
    pub fn size(self) -> Size {
        Size { w: self.w, h: self.h }
    }

    pub(crate) fn at(x: u32, y: u32, Size { w, h }: Size) -> Self {
        Self { x, y, w, h }
    }

    /// The box around both.
    pub(crate) fn joined(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self { x, y, w: self.right().max(other.right()) - x, h: self.bottom().max(other.bottom()) - y }
    }

    /// The pixels that both have, if any.
    pub(crate) fn overlap(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (x < right && y < bottom).then(|| Self { x, y, w: right - x, h: bottom - y })
    }

    /// What lies to its left, above it, to its right and below it, in an image of this size.
    pub(crate) fn margins_in(self, whole: Size) -> [u32; 4] {
        [self.x, self.y, whole.w.saturating_sub(self.right()), whole.h.saturating_sub(self.bottom())]
    }

    pub(crate) fn right(self) -> u32 {
        self.x + self.w
    }

    pub(crate) fn bottom(self) -> u32 {
        self.y + self.h
    }
}
