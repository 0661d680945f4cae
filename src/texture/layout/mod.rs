//! Where each sprite goes. The result depends on shapes, outlines, names and which sprites are duplicates, never on
//! other pixels, so a repaint moves nothing.

mod arrange;
mod climb;
mod fill;
mod item;
mod nest;
mod options;
mod piece;
mod search;
mod shelf;
mod skyline;
mod slot;
mod sweep;
mod together;

pub use self::item::Item;
pub use self::slot::{Layout, Slot};
pub use options::{LayoutOptions, Packer};
pub use sweep::{Capacity, sweep};

use self::arrange::Cells;
use crate::{Diagnostic, Result};

/// Places sprites on as few pages as the effort finds, and on as little area. Give the frames of an animation in order:
/// they then form rows, which compress well and which descriptors can state briefly.
pub fn lay_out(sprites: &[Item], options: &LayoutOptions) -> Result<Layout> {
    options.largest_page()?;
    sprites.iter().try_for_each(|sprite| options.check(&sprite.shape, sprite.may_rotate))?;
    let cells = Cells::new(sprites, options);
    if cells.has_outlines() && !options.edge_padding {
        return Err(Diagnostic::error("polygons need the padding at the page's edge").help("turn `edge-padding` on"));
    }
    // Nesting takes long, and is sure to part an animation here.
    let is_hopeless = cells.has_outlines() && cells.area() > options.largest_page()?.area();
    if is_hopeless && options.keep_animations && sprites.iter().any(|sprite| sprite.animation.is_some()) {
        return Ok(together::arrange(sprites, options));
    }
    let layout = cells.arrange(options.effort);
    let is_refused = options.keep_animations && together::splits_an_animation(sprites, &layout);
    Ok(if is_refused { together::arrange(sprites, options) } else { layout })
}
