//! Dicing: sprites are split into square cells. A page stores identical cells once, and no empty cell.

mod blocks;
mod cover;
mod grid;
mod pages;
mod stock;

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::grid::{Canvas, GridCut, grids};
use self::stock::{Cuts, QUAD_PRICE, Stock};
use super::{Item, LayoutOptions, Mesh, Shape, Size, Slot, Sprite};
use crate::{Diagnostic, Result};

/// The sides that are tried after 16.
const SIDES: [u32; 6] = [8, 12, 32, 64, 128, WHOLE];
const WHOLE: u32 = 1 << 15;

/// Diced sprites.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dicing {
    /// The size of each page.
    pub pages: Vec<Size>,
    /// What to paste.
    pub blocks: Vec<DicedBlock>,
    /// How to draw each sprite.
    pub sprites: Vec<DicedSprite>,
    /// The side of a cell. `None` if the trial found that it pays to cut nothing.
    pub cell_size: Option<u32>,
}

/// A part of a sprite that a page stores.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DicedBlock {
    /// The index of the sprite.
    pub sprite: usize,
    /// The part.
    pub shape: Shape,
    /// Where it lies.
    pub slot: Slot,
}

/// A sprite as quads.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DicedSprite {
    /// The index of the page that has all its cells.
    pub page: usize,
    /// The quads.
    pub mesh: Mesh,
}

/// Dices the items that come with their pixels, and gives any other one quad. Without a `cell_size` several are tried.
/// An item may be larger than a page. If its cells are too, the error is what `blame` makes of one and of its index.
///
/// Quads reach as far beyond what shows as the item's shape does. With padding that is a pixel at least, as a filter
/// spreads a picture so far.
pub fn dice(
    sprites: &[(Item, Option<&Sprite>)],
    cell_size: Option<u32>,
    options: &LayoutOptions,
    blame: impl Fn(Diagnostic, usize) -> Diagnostic,
) -> Result<Dicing> {
    let (items, page) = (Vec::from_iter(sprites.iter().map(|(item, _)| item)), options.largest_page()?);
    let room = Size { w: page.w - 2 * options.padding, h: page.h - 2 * options.padding };
    let canvas = |(item, sprite): &(Item, Option<&Sprite>)| {
        let sprite = sprite.filter(|sprite| !sprite.is_blank())?;
        let fringe = sprite.shape().margin_in(item.shape).max(options.padding.min(1));
        Some(Canvas::new(sprite, fringe, options.padding))
    };
    let canvases: Vec<Option<Canvas>> = sprites.par_iter().map(canvas).collect();
    let trial = |cut: GridCut| {
        let (grids, price) = (grids(&canvases, cut), if cell_size.is_some() { 0 } else { QUAD_PRICE });
        let cuts = Cuts { items: &items, users: grid::users(&grids), grids, border: options.padding, price, room };
        (Stock::new(&cuts, 0..items.len()).cost(), cut, cuts)
    };
    let best = |cuts: Vec<GridCut>| {
        let trials = cuts.into_par_iter().with_max_len(1).map(trial);
        trials.min_by_key(|(cost, cut, _)| (*cost, Reverse(cut.side), cut.follows_trim))
    };
    // One side shows where the grid is best begun.
    let first = cell_size.unwrap_or(16).clamp(1, WHOLE);
    let probe =
        best([false, true].map(|follows_trim| GridCut { side: first, follows_trim }).into()).expect("there are two");
    let is_whole_fit = items.iter().all(|item| room.holds(item.shape.kept.size()));
    let others = SIDES
        .into_iter()
        .filter(|&side| cell_size.is_none() && (is_whole_fit || room.holds(Size { w: side, h: side })));
    let other = best(others.map(|side| GridCut { side, ..probe.1 }).collect());
    // At the best side, the other grid may happen to suit the art.
    let other = other.filter(|other| other.0 <= probe.0).map(|other| {
        let second = trial(GridCut { follows_trim: !other.1.follows_trim, ..other.1 });
        if second.0 < other.0 { second } else { other }
    });
    let (_, cut, mut cuts) = other.unwrap_or(probe);

    let cell_size = cell_size.or(Some(cut.side).filter(|&side| side < WHOLE));
    let mut dicing =
        Dicing { pages: Vec::new(), blocks: Vec::new(), sprites: vec![Default::default(); items.len()], cell_size };
    for (page, (stock, layout)) in pages::fill(&mut cuts, options, blame)?.into_iter().enumerate() {
        for (sprite, quads) in stock.members {
            dicing.sprites[sprite].page = page;
            for quad in quads {
                let block = layout.slots[quad.block].rect;
                dicing.sprites[sprite].mesh.push_quad(quad.part, block.x + quad.x, block.y + quad.y);
            }
        }
        let drawn = stock.blocks.into_iter().zip(layout.slots).filter(|(_, slot)| slot.drawn);
        dicing.blocks.extend(drawn.map(|(block, slot)| DicedBlock {
            sprite: block.sprite,
            shape: block.item.shape,
            slot: Slot { page, ..slot },
        }));
        dicing.pages.extend(layout.pages);
    }
    Ok(dicing)
}
