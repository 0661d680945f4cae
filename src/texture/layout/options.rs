//! The limits of a layout, and the page sizes that they allow.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::super::{BLOCK_SIDE, Effort, Shape, Size};
use crate::{Diagnostic, Result};

/// The longest side that a page can be given.
pub(super) const LONGEST_SIDE: u32 = 16384;

/// How to place sprites.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Packer {
    /// A search for the least area.
    #[default]
    Best,
    /// Rows from the tallest sprite down, which anyone can predict.
    Shelf,
}

/// The limits of a layout.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LayoutOptions {
    /// The largest page.
    pub max_size: Size,
    /// The border around each sprite, so that neighbours stand twice as far apart.
    pub padding: u32,
    /// Whether that border is also kept at the page's edge. Without it, rectangles are laid out on a page that is larger by the
    /// border on each side, and then moved up and left by the border. Outlines and dice always need it.
    pub edge_padding: bool,
    /// How many arrangements to try.
    pub effort: Effort,
    /// How to place sprites.
    pub packer: Packer,
    /// Whether each side of a page is a power of two.
    pub power_of_two: bool,
    /// Whether pages are square.
    pub square: bool,
    /// What each side of a page is a multiple of.
    pub multiple_of: u32,
    /// Whether an animation that fits a page stays on one, whatever area that costs.
    pub keep_animations: bool,
    /// Whether the frames of an animation that have one shape lie in grids, as PCT's blocks do.
    pub blocks: bool,
    /// Whether sprites that have outlines may lie mirrored.
    pub mirror: bool,
    /// Each sprite with its border starts at a multiple of this, and has room up to the next. Only rectangles honour it.
    pub(in crate::texture) alignment: u32,
}

impl LayoutOptions {
    /// The largest page, the border around each sprite, and how hard to search.
    pub fn new(max_size: Size, padding: u32, effort: Effort) -> Self {
        let (packer, multiple_of) = (Packer::Best, 1);
        let [power_of_two, square, keep_animations, blocks, mirror] = [false; 5];
        Self {
            max_size,
            padding,
            edge_padding: true,
            effort,
            packer,
            power_of_two,
            square,
            multiple_of,
            keep_animations,
            blocks,
            mirror,
            alignment: 1,
        }
    }

    /// The same limits for a GPU texture, in which no two sprites may share a block.
    pub fn aligned_to_blocks(&self) -> Self {
        let mut multiples = (1..=BLOCK_SIDE).map(|factor| self.multiple_of.saturating_mul(factor));
        let multiple_of = multiples.find(|side| side.is_multiple_of(BLOCK_SIDE)).unwrap_or(BLOCK_SIDE);
        Self { multiple_of, alignment: BLOCK_SIDE, edge_padding: true, ..self.clone() }
    }

    /// The largest page that keeps every limit, or an error that says which of them clash.
    pub fn largest_page(&self) -> Result<Size> {
        let Self { max_size, padding, multiple_of, .. } = *self;
        let refuse = |cause: String, remedy: &str| Err(Diagnostic::error(cause).help(remedy));
        if [max_size.w, max_size.h].iter().any(|side| !(1..=LONGEST_SIDE).contains(side)) {
            return refuse(format!("`max-size` is {max_size}"), "choose from 1 to 16384 pixels a side");
        }
        if multiple_of == 0 {
            return refuse("`multiple-of` is 0".to_owned(), "choose 1 or more");
        }
        if self.power_of_two && !multiple_of.is_power_of_two() {
            let cause = format!("no power of two is a multiple of {multiple_of}");
            return refuse(cause, "drop `power-of-two` or `multiple-of`");
        }
        let page = self.allowed_within(max_size);
        if page.area() == 0 {
            let cause = format!("no page within {max_size} has sides that are multiples of {multiple_of}");
            return refuse(cause, "lower `multiple-of`, or raise `max-size`");
        }
        if !page.holds(Size { w: 1, h: 1 }.padded(padding)) {
            let cause = format!("a `padding` of {padding} leaves no room on a page of {page}");
            return refuse(cause, "lower `padding`, or raise `max-size`");
        }
        Ok(page)
    }

    /// An error that gives both sizes, if the shape and its border are larger than a page.
    pub fn check(&self, shape: &Shape, may_rotate: bool) -> Result<()> {
        let (size, page) = (shape.kept.size(), self.largest_page()?);
        let fits =
            |size: Size| page.holds(size) || may_rotate && self.packer == Packer::Best && page.holds(size.turned());
        if fits(size.padded(self.padding - self.overhang())) {
            return Ok(());
        }
        let trimmed = if shape.is_trimmed() { " after trimming" } else { "" };
        let padded =
            if fits(size) { format!(", or {} with its padding", size.padded(self.padding)) } else { String::new() };
        Err(Diagnostic::error(format!("the image is {size}{trimmed}{padded}, and a page holds {page}")))
    }

    /// How far the borders of sprites may reach beyond each edge of a page. The packers' page sizes include that.
    pub(super) fn overhang(&self) -> u32 {
        if self.edge_padding { 0 } else { self.padding }
    }

    /// The page itself, of a size that includes the overhang.
    pub(super) fn without_overhang(&self, Size { w, h }: Size) -> Size {
        Size { w: w.saturating_sub(2 * self.overhang()), h: h.saturating_sub(2 * self.overhang()) }
    }

    /// The smallest page that holds this size.
    pub(super) fn round_up(&self, size: Size) -> Size {
        let Size { w, h } = self.without_overhang(size);
        let up = |side: u32| match self.power_of_two {
            true => side.max(self.multiple_of).next_power_of_two(),
            false => side.next_multiple_of(self.multiple_of),
        };
        let page = if self.square { Size { w: up(w.max(h)), h: up(w.max(h)) } } else { Size { w: up(w), h: up(h) } };
        page.padded(self.overhang())
    }

    pub(super) fn largest(&self) -> Size {
        self.allowed_within(self.max_size).padded(self.overhang())
    }

    /// The largest page within this size, which may be empty.
    pub(super) fn round_down(&self, size: Size) -> Size {
        let Size { w, h } = self.allowed_within(self.without_overhang(size));
        let widened = |side: u32| if side == 0 { 0 } else { side + 2 * self.overhang() };
        Size { w: widened(w), h: widened(h) }
    }

    fn allowed_within(&self, Size { w, h }: Size) -> Size {
        let down = |side: u32| match side / self.multiple_of * self.multiple_of {
            side if self.power_of_two && side > 0 => 1 << side.ilog2(),
            side => side,
        };
        if self.square { Size { w: down(w.min(h)), h: down(w.min(h)) } } else { Size { w: down(w), h: down(h) } }
    }

    /// The tallest page of at most this area that is about this wide.
    pub(super) fn within(&self, area: u64, width: u32) -> Size {
        let most = self.max_size.padded(self.overhang());
        let w = if self.square { area.isqrt() as u32 } else { self.round_down(Size { w: width.min(most.w), h: 0 }).w };
        let h = (area / u64::from(w.max(1))).min(most.h.into()) as u32;
        self.round_down(Size { w: w.min(most.w), h })
    }
}
