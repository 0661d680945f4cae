//! What the packers place: single cells, and cells that belong side by side.
//!
//! Deflate looks back 32 KB, which is four rows of a full page. So like frames compress best in the same rows, by a
//! tenth and more. Which frames are alike is guessed from their folder and their size, never from pixels.
//!
//! Frames are joined into strips before the search. Shorter strips are tried when long ones cost area. PCT blocks are
//! planned only under `trim = "group"`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::super::{Outline, Size};
use super::item::Item;

/// The fewest frames that the PCT specification makes a block of.
const BLOCK: usize = 4;

/// The room of one picture and its border.
pub(super) struct Cell<'a> {
    pub size: Size,
    /// The first of the sprites that show it.
    pub item: &'a Item,
    pub outline: Option<&'a Outline>,
    pub may_rotate: bool,
}

/// Cells in full rows.
#[derive(Clone)]
pub(super) struct Piece {
    pub size: Size,
    /// The indices of the cells, in reading order.
    pub cells: Vec<usize>,
    pub columns: usize,
    pub may_rotate: bool,
}

/// One way to make pieces of cells.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Joining {
    /// The greatest width of a strip of like cells.
    pub width: u32,
    /// By how much a strip's cells may be lower than its first, in permille.
    pub tolerance: u32,
    /// The width that blocks aim at, or 0 for square ones. `None` makes no blocks.
    pub blocks: Option<u32>,
}

/// Pieces that each fit the page, in the order of their first cells.
pub(super) fn join(cells: &[Cell], joining: Joining, page: Size) -> Vec<Piece> {
    let (mut pieces, mut others, mut animations) = (Vec::new(), Vec::new(), BTreeMap::<_, Vec<usize>>::new());
    for (index, cell) in cells.iter().enumerate() {
        match cell.item.animation.filter(|_| joining.blocks.is_some() && page.holds(cell.size)) {
            Some(animation) => animations.entry((animation, cell.item.shape)).or_default().push(index),
            None => others.push(index),
        }
    }
    let piece = |members: &[usize], columns: usize| {
        let w = members[..columns].iter().map(|&cell| cells[cell].size.w).sum();
        let size = Size { w, h: cells[members[0]].size.h * (members.len() / columns) as u32 };
        Piece { size, cells: members.to_vec(), columns, may_rotate: members.iter().all(|&cell| cells[cell].may_rotate) }
    };
    for frames in animations.into_values() {
        let Size { w, h } = cells[frames[0]].size;
        let wanted = match joining.blocks {
            _ if frames.len() < BLOCK => frames.len() as u32,
            Some(width @ 1..) => width / w,
            _ => (frames.len() as u64 * u64::from(h) / u64::from(w)).isqrt() as u32,
        };
        let columns = (wanted.clamp(1, page.w / w) as usize).min(frames.len());
        // A short last row is a block of its own, so that no cell stays empty.
        let (full, last) = frames.split_at(frames.len() / columns * columns);
        pieces.extend(full.chunks(columns * (page.h / h) as usize).map(|block| piece(block, columns)));
        pieces.extend((!last.is_empty()).then(|| piece(last, last.len())));
    }

    let kind = |cell: usize| (cells[cell].item.folder, cells[cell].item.shape.source);
    others.sort_by_key(|&cell| (kind(cell), Reverse(cells[cell].size.h)));
    let mut rest = &others[..];
    while let [first, later @ ..] = rest {
        let Size { mut w, h } = cells[*first].size;
        let joins = |&&cell: &&usize| {
            w += cells[cell].size.w;
            let is_level = kind(cell) == kind(*first) && (h - cells[cell].size.h) * 1000 <= h * joining.tolerance;
            is_level && w <= joining.width && h <= page.h
        };
        let count = 1 + later.iter().take_while(joins).count();
        pieces.push(piece(&rest[..count], count));
        rest = &rest[count..];
    }
    pieces.sort_by_key(|piece| piece.cells[0]);
    pieces
}
