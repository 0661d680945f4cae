//! Where each sprite goes. The result depends on shapes, outlines, names and which sprites are duplicates, never on
//! other pixels, so a repaint moves nothing.

mod arrange;
mod climb;
mod nest;
mod options;
mod piece;
mod search;
mod shelf;
mod skyline;
mod sweep;
mod together;

pub use options::{LayoutOptions, Packer};
pub use sweep::{Capacity, sweep};

use serde::{Deserialize, Serialize};

use self::arrange::Cells;
use super::{Outline, Rect, Shape, Size};
use crate::Result;

/// A sprite to place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Item {
    /// Which part of its source it is.
    pub shape: Shape,
    /// Items of one size and one number are duplicates.
    pub picture: usize,
    /// A number for its folder. Sprites of one folder and one source size tend to be alike, and are placed side by side.
    pub folder: usize,
    /// A number that it shares with the other frames of its animation.
    pub animation: Option<usize>,
    /// Whether it may be stored rotated.
    pub may_rotate: bool,
    /// Others may lie in its box outside this. Duplicates have the same, or none.
    pub outline: Option<Outline>,
}

impl Item {
    /// A shape, and a number that it shares only with sprites of the same pixels.
    pub fn new(shape: Shape, picture: usize) -> Self {
        Self { shape, picture, folder: 0, animation: None, may_rotate: false, outline: None }
    }
}

/// Pages, and a slot on one of them for each sprite.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Layout {
    /// The size of each page: the smallest that the options allow around what it holds.
    pub pages: Vec<Size>,
    /// The slots, in the order of the sprites.
    pub slots: Vec<Slot>,
}

impl Layout {
    /// The pixels of the sprites' boxes, without their borders.
    pub(super) fn used(&self) -> u64 {
        self.slots.iter().filter(|slot| slot.drawn).map(|slot| slot.rect.size().area()).sum()
    }
}

/// The place of one sprite.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slot {
    /// The index of the page.
    pub page: usize,
    /// The sprite's pixels as they lie on the page, without their border.
    pub rect: Rect,
    /// Whether they are stored a quarter turn clockwise.
    pub rotated: bool,
    /// Whether left and right, and top and bottom, were swapped before that. Only a mesh can show it so.
    pub mirrored: [bool; 2],
    /// Whether this sprite is the one to paste. Duplicates share a slot, and only one of them is.
    pub drawn: bool,
}

/// Places sprites on as few pages as the effort finds, and on as little area. Give the frames of an animation in order:
/// they then form rows, which compress well and which descriptors can state briefly.
pub fn lay_out(sprites: &[Item], options: &LayoutOptions) -> Result<Layout> {
    options.largest_page()?;
    sprites.iter().try_for_each(|sprite| options.check(&sprite.shape, sprite.may_rotate))?;
    let cells = Cells::new(sprites, options);
    // Nesting takes long, and is sure to part an animation here.
    let is_hopeless = cells.has_outlines() && cells.area() > options.largest_page()?.area();
    if is_hopeless && options.keep_animations && sprites.iter().any(|sprite| sprite.animation.is_some()) {
        return Ok(together::arrange(sprites, options));
    }
    let layout = cells.arrange(options.effort);
    let is_refused = options.keep_animations && together::splits_an_animation(sprites, &layout);
    Ok(if is_refused { together::arrange(sprites, options) } else { layout })
}

/// What a packer put on one page.
#[derive(Clone, Default)]
struct Fill {
    /// Pieces by their indices.
    placed: Vec<(u32, Rect)>,
    /// The box around them, and their own area.
    size: Size,
    used: u64,
}

impl Fill {
    fn push(&mut self, piece: u32, rect: Rect) {
        self.placed.push((piece, rect));
        self.size = Size { w: self.size.w.max(rect.right()), h: self.size.h.max(rect.bottom()) };
        self.used += rect.size().area();
    }
}
