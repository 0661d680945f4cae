//! What square pages of several sizes would hold.

use serde::Serialize;

use super::super::Size;
use super::arrange::Cells;
use super::item::Item;
use super::options::LONGEST_SIDE;
use super::{LayoutOptions, Packer};
use crate::Result;

/// What one page holds, with the rest left over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Capacity {
    /// The size of the page.
    pub page: Size,
    /// Whether the page is within the largest size of the options.
    pub allowed: bool,
    /// The sprites on it. Duplicates each count.
    pub placed: usize,
    /// The sprites that found no room.
    pub overflow: usize,
    /// The number of rows, for [`Packer::Shelf`].
    pub shelves: Option<usize>,
    /// The share of the page that sprites cover, without their borders, in whole permille.
    pub permille: u64,
}

/// Tries pages whose side is a power of two, or the next allowed multiple below. They go from 256 to the largest page,
/// and further either way as far as it takes to show the smallest that holds everything.
pub fn sweep(sprites: &[Item], options: &LayoutOptions) -> Result<Vec<Capacity>> {
    options.largest_page()?;
    let try_side = |power: u32| {
        let side = power / options.multiple_of * options.multiple_of;
        let page = Size { w: side, h: side };
        let LayoutOptions { packer, edge_padding, .. } = *options;
        let one = LayoutOptions { packer, edge_padding, ..LayoutOptions::new(page, options.padding, options.effort) };
        let layout = Cells::new(sprites, &one).first_page();
        let placed = || layout.slots.iter().filter(|slot| slot.rect.w > 0);
        let rows = || placed().map(|slot| slot.rect.y).collect::<std::collections::BTreeSet<_>>().len();
        let (shelves, count) = ((options.packer == Packer::Shelf).then(rows), placed().count());
        Capacity {
            page,
            allowed: options.max_size.holds(page),
            placed: count,
            overflow: sprites.len() - count,
            shelves,
            permille: layout.used() * 1000 / page.area(),
        }
    };
    let (least, longest) = (options.multiple_of.next_power_of_two(), options.max_size.w.max(options.max_size.h));
    let mut low = 256.min(1 << longest.ilog2()).max(least);
    let (mut high, mut rows) = (low, vec![try_side(low)]);
    while rows[0].overflow == 0 && low > least {
        low /= 2;
        rows.insert(0, try_side(low));
    }
    while high * 2 <= if rows.iter().all(|row| row.overflow > 0) { LONGEST_SIDE } else { longest } {
        high *= 2;
        rows.push(try_side(high));
    }
    Ok(rows)
}
