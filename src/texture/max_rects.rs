//! MaxRects: the free space of a page is the list of its maximal free rectangles, so no gap is ever forgotten.

use super::{Rect, Size};

/// Which of the free rectangles that hold a cell gets it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fit {
    /// The topmost, then the leftmost. It leaves the bottom of the page empty, to be cut off.
    Top,
    /// The one with the least left over along one side.
    ShortSide,
}

pub(super) struct Bin {
    free: Vec<Rect>,
    /// Free rectangles that cannot hold this size are dropped, which keeps the list short.
    smallest: Size,
    /// Scratch lists of `occupy`, kept for their memory.
    pieces: Vec<Rect>,
    neighbours: Vec<Rect>,
}

impl Bin {
    /// An empty page for cells that are no narrower and no lower than `smallest`.
    pub fn new(page: Size, smallest: Size) -> Self {
        Self { free: vec![Rect::at(0, 0, page)], smallest, pieces: Vec::new(), neighbours: Vec::new() }
    }

    /// Places a cell, if there is room for it.
    pub fn insert(&mut self, cell: Size, fit: Fit) -> Option<Rect> {
        let roomy = self.free.iter().filter(|free| free.size().holds(cell));
        let chosen = match fit {
            Fit::Top => roomy.min_by_key(|free| (free.y, free.x)),
            Fit::ShortSide => roomy.min_by_key(|free| {
                let (across, down) = (free.w - cell.w, free.h - cell.h);
                (across.min(down), across.max(down), free.y, free.x)
            }),
        }?;
        let placed = Rect::at(chosen.x, chosen.y, cell);
        self.occupy(placed);
        Some(placed)
    }

    fn occupy(&mut self, used: Rect) {
        let Self { free, smallest, pieces, neighbours } = self;
        pieces.clear();
        neighbours.clear();
        free.retain(|&rect| {
            let apart =
                rect.x > used.right() || used.x > rect.right() || rect.y > used.bottom() || used.y > rect.bottom();
            if apart {
                return true;
            }
            if !rect.overlaps(used) {
                neighbours.push(rect);
                return true;
            }
            let around = [
                Rect { w: used.x.saturating_sub(rect.x), ..rect },
                Rect { h: used.y.saturating_sub(rect.y), ..rect },
                Rect { x: used.right(), w: rect.right().saturating_sub(used.right()), ..rect },
                Rect { y: used.bottom(), h: rect.bottom().saturating_sub(used.bottom()), ..rect },
            ];
            pieces.extend(around.into_iter().filter(|piece| piece.size().holds(*smallest)));
            false
        });
        // Each piece touches `used`, so only another piece or a rectangle that touches it too can contain it.
        for (index, &piece) in pieces.iter().enumerate() {
            let covered = neighbours.iter().chain(&pieces[..index]).any(|other| other.contains(piece))
                || pieces[index + 1..].iter().any(|&other| other != piece && other.contains(piece));
            if !covered {
                free.push(piece);
            }
        }
    }
}
