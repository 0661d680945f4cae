//! What square pages of several sizes would hold.

use serde::Serialize;

use super::super::Size;
use super::arrange::Cells;
use super::options::LONGEST_SIDE;
use super::{Item, LayoutOptions, Packer};
use crate::Result;

/// What one page holds, with the rest left over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Capacity {
    /// The size of the page.
    pub page: Size,
    /// The sprites on it. Duplicates each count.
    pub placed: usize,
    /// The sprites that found no room.
    pub overflow: usize,
    /// The number of rows, for [`Packer::Shelf`].
    pub shelves: Option<usize>,
    /// The share of the page that sprites cover, without their borders, in whole permille.
    pub permille: u64,
}

/// Tries pages whose side is a power of two. They go from 256 to the largest page, and further either way as far as it
/// takes to show the smallest that holds everything.
pub fn sweep(sprites: &[Item], options: &LayoutOptions) -> Result<Vec<Capacity>> {
    let largest = options.largest_page()?;
    let try_side = |side: u32| {
        let page = Size { w: side, h: side };
        let one = LayoutOptions { packer: options.packer, ..LayoutOptions::new(page, options.padding, options.effort) };
        let layout = Cells::new(sprites, &one).first_page();
        let placed = || layout.slots.iter().filter(|slot| slot.rect.w > 0);
        let rows = || placed().map(|slot| slot.rect.y).collect::<std::collections::BTreeSet<_>>().len();
        let (shelves, count) = ((options.packer == Packer::Shelf).then(rows), placed().count());
        Capacity {
            page,
            placed: count,
            overflow: sprites.len() - count,
            shelves,
            permille: layout.used() * 1000 / page.area(),
        }
    };
    let longest = largest.w.max(largest.h);
    let mut rows = vec![try_side(256.min(1 << longest.ilog2()))];
    while rows[0].overflow == 0 && rows[0].page.w > 1 {
        rows.insert(0, try_side(rows[0].page.w / 2));
    }
    while let Some(last) =
        rows.last().filter(|last| last.page.w * 2 <= if last.overflow > 0 { LONGEST_SIDE } else { longest })
    {
        rows.push(try_side(last.page.w * 2));
    }
    Ok(rows)
}
