//! What a packer put on one page.

use crate::texture::{Rect, Size};

#[derive(Clone, Default)]
pub(super) struct Fill {
    /// Pieces by their indices.
    pub placed: Vec<(u32, Rect)>,
    /// The box around them, and their own area.
    pub size: Size,
    pub used: u64,
}

impl Fill {
    pub(super) fn push(&mut self, piece: u32, rect: Rect) {
        self.placed.push((piece, rect));
        self.size = Size { w: self.size.w.max(rect.right()), h: self.size.h.max(rect.bottom()) };
        self.used += rect.size().area();
    }
}
