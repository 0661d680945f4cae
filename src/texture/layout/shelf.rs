//! Shelf packing: from the tallest piece down, left to right, with a new shelf under the tallest of a full one.

use std::cmp::Reverse;

use super::super::{Rect, Size};
use super::Fill;
use super::piece::Piece;

/// As many pages as it takes. A piece that is too tall for what is left of a page waits, and the next is tried.
pub(super) fn fill_pages(pieces: &[Piece], page: Size) -> impl Iterator<Item = Fill> {
    let mut waiting: Vec<(u32, Size)> = (0..).zip(pieces.iter().map(|piece| piece.size)).collect();
    waiting.sort_by_key(|&(piece, size)| (Reverse((size.h, size.w)), piece));
    std::iter::from_fn(move || {
        let (mut fill, mut x, mut y) = (Fill::default(), 0, 0);
        waiting.retain(|&(piece, size)| {
            if x + size.w > page.w && size.w <= page.w {
                (x, y) = (0, fill.size.h);
            }
            let fits = page.holds(Size { w: x + size.w, h: y + size.h });
            if fits {
                fill.push(piece, Rect::at(x, y, size));
                x += size.w;
            }
            !fits
        });
        (!fill.placed.is_empty()).then_some(fill)
    })
}
