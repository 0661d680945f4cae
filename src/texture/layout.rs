//! Where each sprite goes. The result depends on shapes and on which sprites are duplicates, never on
//! pixels, so a repaint moves nothing.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::search::{Placed, fill_pages};
use super::{Effort, Rect, Shape, Size};
use crate::{Diagnostic, Result};

/// The limits of a layout.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LayoutOptions {
    /// The largest page.
    pub max_size: Size,
    /// The border around each sprite, so that neighbours stand twice as far apart.
    pub padding: u32,
    /// How many arrangements to try.
    pub effort: Effort,
}

impl LayoutOptions {
    /// The largest page, the border around each sprite, and how hard to search.
    pub fn new(max_size: Size, padding: u32, effort: Effort) -> Self {
        Self { max_size, padding, effort }
    }

    /// An error that gives both sizes, if the shape and its border are larger than a page.
    pub fn check(&self, shape: &Shape) -> Result<()> {
        let size = shape.kept.size();
        if self.max_size.holds(size.padded(self.padding)) {
            return Ok(());
        }
        let trimmed = if shape.is_trimmed() { " after trimming" } else { "" };
        let padded = if self.max_size.holds(size) {
            format!(", or {} with its padding", size.padded(self.padding))
        } else {
            String::new()
        };
        Err(Diagnostic::error(format!("the image is {size}{trimmed}{padded}, and a page holds {}", self.max_size)))
    }
}

/// A sprite to place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Item {
    /// Which part of its source it is.
    pub shape: Shape,
    /// Items of one size and one number are duplicates.
    pub picture: usize,
}

impl Item {
    /// A shape, and a number that it shares only with sprites of the same pixels.
    pub fn new(shape: Shape, picture: usize) -> Self {
        Self { shape, picture }
    }
}

/// Pages, and a slot on one of them for each sprite.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Layout {
    /// The size of each page, cut to what it holds.
    pub pages: Vec<Size>,
    /// The slots, in the order of the sprites.
    pub slots: Vec<Slot>,
}

/// The place of one sprite.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slot {
    /// The index of the page.
    pub page: usize,
    /// The sprite's pixels, without their border.
    pub rect: Rect,
    /// Whether this sprite is the one to paste. Duplicates share a slot, and only one of them is.
    pub drawn: bool,
}

/// Places sprites on as little page area as the effort finds.
///
/// Sprites of one shape take their slots in reading order, so an animation that is given in order forms
/// rows, which descriptors can state briefly.
pub fn lay_out(sprites: &[Item], options: &LayoutOptions) -> Result<Layout> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut group_of = HashMap::with_capacity(sprites.len());
    for (index, Item { shape, picture }) in sprites.iter().enumerate() {
        options.check(shape)?;
        let group = *group_of.entry((shape.kept.size(), picture)).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(index);
    }
    groups.sort_by_key(|group| (sprites[group[0]].shape, group[0]));
    let cells: Vec<Size> =
        groups.iter().map(|group| sprites[group[0]].shape.kept.size().padded(options.padding)).collect();
    let pages = fill_pages(&cells, options);

    // Cells of one size are interchangeable, so they can be handed out in any order.
    let mut places: BTreeMap<Size, Vec<(usize, u32, u32)>> = BTreeMap::new();
    for (page, filled) in pages.iter().enumerate() {
        for Placed { rect, .. } in &filled.cells {
            places.entry(rect.size()).or_default().push((page, rect.y, rect.x));
        }
    }
    places.values_mut().for_each(|list| list.sort_unstable_by(|a, b| b.cmp(a)));

    let mut slots = vec![Slot { page: 0, rect: Rect::default(), drawn: false }; sprites.len()];
    for (group, cell) in groups.iter().zip(&cells) {
        let (page, y, x) = places.get_mut(cell).and_then(Vec::pop).expect("every cell has a place");
        // Duplicates can differ in their borders. An untrimmed one needs its border most: tiles show seams without it.
        let drawn = group.iter().min_by_key(|&&index| sprites[index].shape.edges().iter().filter(|&&on| !on).count());
        for index in group {
            let rect = Rect::at(x + options.padding, y + options.padding, sprites[*index].shape.kept.size());
            slots[*index] = Slot { page, rect, drawn: Some(index) == drawn };
        }
    }
    Ok(Layout { pages: pages.iter().map(|page| page.size).collect(), slots })
}
