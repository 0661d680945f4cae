//! Shelf packing: from the tallest piece down, left to right, with a new shelf under the tallest of a full one.

use std::cmp::Reverse;

use super::super::{Rect, Size};
use super::LayoutOptions;
use super::fill::Fill;
use super::piece::Piece;

/// As many pages as it takes. A square page is the smallest that holds all that is left, if any does.
pub(super) fn fill_pages(pieces: &[Piece], options: &LayoutOptions) -> impl Iterator<Item = Fill> {
    let largest = options.largest();
    let mut waiting: Vec<(u32, Size)> = (0..).zip(pieces.iter().map(|piece| piece.size)).collect();
    waiting.sort_by_key(|&(piece, size)| (Reverse((size.h, size.w)), piece));
    std::iter::from_fn(move || {
        let least = waiting.iter().map(|(_, size)| size.area()).sum::<u64>().isqrt().max(1) as u32;
        let squares = (least..largest.w).filter(|_| options.square).map(|side| Size { w: side, h: side });
        let mut smaller = squares.filter(|&page| options.round_up(page) == page).map(|page| fill(&waiting, page));
        let (fill, rest) = smaller.find(|(_, rest)| rest.is_empty()).unwrap_or_else(|| fill(&waiting, largest));
        waiting = rest;
        (!fill.placed.is_empty()).then_some(fill)
    })
}

/// One page, and what is left. A piece that is too tall for the rest of the page waits, and the next is tried.
fn fill(waiting: &[(u32, Size)], page: Size) -> (Fill, Vec<(u32, Size)>) {
    let (mut fill, mut rest, mut x, mut y) = (Fill::default(), Vec::new(), 0, 0);
    for &(piece, size) in waiting {
        if x + size.w > page.w && size.w <= page.w {
            (x, y) = (0, fill.size.h);
        }
        if page.holds(Size { w: x + size.w, h: y + size.h }) {
            fill.push(piece, Rect::at(x, y, size));
            x += size.w;
        } else {
            rest.push((piece, size));
        }
    }
    (fill, rest)
}
