//! The result of a layout.

use serde::{Deserialize, Serialize};

use crate::texture::{Rect, Size};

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
    pub(in crate::texture) fn used(&self) -> u64 {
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

impl Slot {
    /// A slot that says only how a rectangle is turned.
    pub fn unplaced(rotated: bool, is_counter_clockwise: bool) -> Self {
        let mut slot = Self { rotated, ..Self::default() };
        if is_counter_clockwise {
            slot.reverse_rotation();
        }
        slot
    }

    /// Has a rotated rectangle stored counter-clockwise: that is half a turn, and then the usual quarter turn clockwise.
    pub fn reverse_rotation(&mut self) {
        self.mirrored = [self.rotated; 2];
    }
}
