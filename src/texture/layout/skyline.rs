//! One pass over one page. The lowest gap in the skyline takes the piece that suits it best, and of those the first in
//! the given order. A gap that nothing fits is given up, so nothing under the skyline needs to be remembered.

use super::super::{Rect, Size};
use super::fill::Fill;

/// How many pieces are scored at once, in vector registers.
const LANES: usize = 16;
/// How many more such groups may bring a better fit, once one is found. It keeps a pass linear.
const PATIENCE: usize = 16;

/// A piece one way round. One that may be rotated is in an order twice.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub piece: u32,
    pub w: i16,
    pub h: i16,
}

#[derive(Clone, Copy)]
struct Ledge {
    x: i16,
    w: i16,
    y: i16,
}

/// A gap: its width, the room up to the page's end, and the heights of its walls.
#[derive(Clone, Copy)]
struct Gap {
    w: i16,
    room: i16,
    left: i16,
    right: i16,
}

/// The lists of a pass, kept for their memory.
#[derive(Default)]
pub(super) struct Skyline {
    steps: Vec<Ledge>,
    /// The offers that are left, last first, after `LANES` that fit nowhere.
    widths: Vec<i16>,
    heights: Vec<i16>,
    pieces: Vec<u32>,
    taken: Vec<bool>,
}

impl Skyline {
    /// Places as many pieces as fit. One that leaves no more than `slack` of a gap counts as filling it. The pass
    /// ends early once the gaps given up leave no room for the `wanted` area.
    pub fn fill(&mut self, order: &[Offer], page: Size, slack: i16, wanted: u64) -> Fill {
        self.reset(order, page);
        let mut fill = Fill { placed: Vec::with_capacity(order.len()), ..Fill::default() };
        let mut open = page.area();
        let least = |sides: &[i16]| sides.iter().copied().min().unwrap_or_default();
        let (narrowest, lowest) = (least(&self.widths), least(&self.heights));
        while self.pieces.len() > LANES && open >= wanted {
            let at = (0..self.steps.len()).min_by_key(|&at| self.steps[at].y).unwrap_or_default();
            let Ledge { x, w, y } = self.steps[at];
            let room = page.h as i16 - y;
            if room < lowest {
                break;
            }
            let wall = |at: usize| self.steps.get(at).map_or(room, |step| step.y - y);
            let gap = Gap { w, room, left: wall(at.wrapping_sub(1)), right: wall(at + 1) };
            if let Some(index) = if w < narrowest { None } else { self.choose(gap, slack) } {
                let (piece, across, down) =
                    (self.pieces.remove(index), self.widths.remove(index), self.heights.remove(index));
                if std::mem::replace(&mut self.taken[piece as usize], true) {
                    continue;
                }
                // Against the wall that it levels, or else the higher one.
                let is_left = down == gap.left || down != gap.right && gap.left >= gap.right;
                let (own, rest) = if is_left { (x, x + across) } else { (x + w - across, x) };
                fill.push(piece, Rect { x: own as u32, y: y as u32, w: across as u32, h: down as u32 });
                self.steps[at] = Ledge { x: own, w: across, y: y + down };
                if across < w {
                    self.steps.insert(at + usize::from(is_left), Ledge { x: rest, w: w - across, y });
                }
            } else {
                let rise = gap.left.min(gap.right);
                self.steps[at].y += rise;
                open -= w as u64 * rise as u64;
            }
            for at in (at.max(1)..self.steps.len().min(at + 3)).rev() {
                if self.steps[at - 1].y == self.steps[at].y {
                    self.steps[at - 1].w += self.steps.remove(at).w;
                }
            }
        }
        fill.placed.iter().for_each(|&(piece, _)| self.taken[piece as usize] = false);
        fill
    }

    fn reset(&mut self, order: &[Offer], page: Size) {
        self.steps.splice(.., [Ledge { x: 0, w: page.w as i16, y: 0 }]);
        self.widths.splice(.., [i16::MAX; LANES]);
        self.heights.splice(.., [i16::MAX; LANES]);
        self.pieces.splice(.., [0; LANES]);
        self.widths.extend(order.iter().rev().map(|offer| offer.w));
        self.heights.extend(order.iter().rev().map(|offer| offer.h));
        self.pieces.extend(order.iter().rev().map(|offer| offer.piece));
        let count = self.pieces.iter().max().map_or(0, |&last| last as usize + 1);
        self.taken.resize(count.max(self.taken.len()), false);
    }

    fn choose(&self, gap: Gap, slack: i16) -> Option<usize> {
        let (mut best, mut best_group, mut patience) = (0, 0, PATIENCE);
        let groups = self.widths.as_rchunks::<LANES>().1.iter().zip(self.heights.as_rchunks::<LANES>().1);
        for (group, (widths, heights)) in groups.enumerate().rev() {
            let (mut most, mut lane) = (0, 0);
            // Unlike an iterator, this is quick in the unoptimised builds of tests too.
            while lane < LANES {
                let score = score(gap, slack, widths[lane], heights[lane]);
                most = if score > most { score } else { most };
                lane += 1;
            }
            if most > best {
                (best, best_group) = (most, group);
            }
            patience -= usize::from(best > 0);
            if patience == 0 {
                break;
            }
        }
        let start = self.widths.len() % LANES + best_group * LANES;
        (start..start + LANES).rfind(|&at| best > 0 && score(gap, slack, self.widths[at], self.heights[at]) == best)
    }
}

/// 0 for a piece that does not fit, and else the higher the flatter it leaves the skyline. It has no branch.
#[inline(always)]
fn score(gap: Gap, slack: i16, w: i16, h: i16) -> i16 {
    let (spans, tops) = (w >= gap.w - slack, h >= gap.room - slack);
    let (left, right) = (h == gap.left, h == gap.right);
    let merit = 1 + 2 * spans as i16 + (left | right) as i16 + (spans & left & right) as i16 + tops as i16;
    merit * ((w <= gap.w) & (h <= gap.room)) as i16
}
