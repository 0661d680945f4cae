//! The search for small pages. Trials run in parallel and a total order picks the winner; their number
//! follows from the effort and the input, never from a clock.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::max_rects::{Bin, Fit};
use super::{Effort, LayoutOptions, Rect, Size};

pub(super) struct Placed {
    /// The index of the cell.
    pub cell: usize,
    pub rect: Rect,
}

pub(super) struct Page {
    /// The box around the cells.
    pub size: Size,
    pub cells: Vec<Placed>,
}

/// Which cells go first: those with the greatest of this.
#[derive(Clone, Copy)]
enum Order {
    Height,
    Area,
    LongSide,
    Width,
}

/// The ways to fill a page, the most promising first.
const STRATEGIES: [(Order, Fit); 8] = [
    (Order::Height, Fit::Top),
    (Order::Area, Fit::Top),
    (Order::LongSide, Fit::Top),
    (Order::Width, Fit::Top),
    (Order::Height, Fit::ShortSide),
    (Order::Area, Fit::ShortSide),
    (Order::LongSide, Fit::ShortSide),
    (Order::Width, Fit::ShortSide),
];

/// Places every cell, each of which must fit an empty page. All pages but the last are filled as far as
/// they go, and the last takes the size that suits what is left.
pub(super) fn fill_pages(cells: &[Size], options: &LayoutOptions) -> Vec<Page> {
    // The strategies to try on a page, and the insertions to spend on trying widths for the last one.
    let (strategies, budget) = match options.effort {
        Effort::Fast => (2, 4_000),
        Effort::Balanced => (8, 60_000),
        Effort::Max => (8, 1_500_000),
    };
    let mut queues: Vec<Queue> =
        STRATEGIES[..strategies].par_iter().map(|&(order, fit)| Queue::new(cells, order, fit)).collect();
    let (mut pages, mut placed) = (Vec::new(), vec![false; cells.len()]);
    while !queues[0].waiting.is_empty() {
        let trials: Vec<Page> = queues.par_iter().map(|queue| queue.fill(options.max_size)).collect();
        let left = queues[0].waiting.len();
        let fullest = trials.into_iter().min_by_key(|page| {
            (Reverse(page.cells.iter().map(|placed| placed.rect.size().area()).sum::<u64>()), cost(page.size))
        });
        let Some(mut page) = fullest else { break };
        if page.cells.len() == left {
            page = shrink(page, &queues, options.max_size, budget);
        }
        page.cells.iter().for_each(|cell| placed[cell.cell] = true);
        queues.iter_mut().for_each(|queue| queue.waiting.retain(|&(cell, _)| !placed[cell]));
        pages.push(page);
    }
    pages
}

/// Tries other widths for a page that holds everything left.
fn shrink(page: Page, queues: &[Queue], max_size: Size, budget: usize) -> Page {
    let sizes = || page.cells.iter().map(|placed| placed.rect.size());
    let area: u64 = sizes().map(Size::area).sum();
    let (widest, tallest) = sizes().fold((1, 1), |(w, h), size| (size.w.max(w), size.h.max(h)));
    let narrowest =
        area.div_ceil(max_size.h.into()).max(area.isqrt() / 2).max(widest.into()).min(max_size.w.into()) as u32;
    let broadest =
        (area.isqrt() * 2).min(area * 2 / u64::from(tallest)).clamp(narrowest.into(), max_size.w.into()) as u32;

    // Only filling from the top leaves a page's unused part in one piece.
    let queues: Vec<&Queue> = queues.iter().filter(|queue| matches!(queue.fit, Fit::Top)).collect();
    let steps = (budget / (page.cells.len() * queues.len())).clamp(1, (broadest - narrowest + 1) as usize) as u64;
    let widths =
        (0..steps).map(|step| narrowest + (u64::from(broadest - narrowest + 1) * (2 * step + 1) / (2 * steps)) as u32);
    let trials: Vec<(u32, &Queue)> = widths.flat_map(|w| queues.iter().map(move |&queue| (w, queue))).collect();
    let best = trials
        .into_par_iter()
        .enumerate()
        .map(|(index, (w, queue))| (index, queue.fill(Size { w, h: max_size.h })))
        .filter(|(_, trial)| trial.cells.len() == page.cells.len())
        .min_by_key(|(index, trial)| (cost(trial.size), *index));
    match best {
        Some((_, trial)) if cost(trial.size) < cost(page.size) => trial,
        _ => page,
    }
}

/// Less area wins, then the squarer page, then the wider.
fn cost(size: Size) -> (u64, u32, u32) {
    (size.area(), size.w.max(size.h), size.h)
}

/// The cells that have no place yet, in the order of one strategy.
struct Queue {
    waiting: Vec<(usize, Size)>,
    fit: Fit,
    smallest: Size,
}

impl Queue {
    fn new(cells: &[Size], order: Order, fit: Fit) -> Self {
        let mut waiting: Vec<(usize, Size)> = cells.iter().copied().enumerate().collect();
        waiting.sort_by_key(|&(_, size)| {
            let first = match order {
                Order::Height => size.h.into(),
                Order::Area => size.area(),
                Order::LongSide => size.w.max(size.h).into(),
                Order::Width => size.w.into(),
            };
            Reverse((first, size.h, size.w))
        });
        let least = |side: fn(&Size) -> u32| cells.iter().map(side).min().unwrap_or(1).max(1);
        Self { waiting, fit, smallest: Size { w: least(|size| size.w), h: least(|size| size.h) } }
    }

    /// Places as many cells as fit.
    fn fill(&self, limit: Size) -> Page {
        let mut bin = Bin::new(limit, self.smallest);
        let mut page = Page { size: Size::default(), cells: Vec::new() };
        // A cell that covers one that found no room needs no search.
        let mut refused: Vec<Size> = Vec::new();
        for &(cell, size) in &self.waiting {
            if refused.iter().any(|&other| size.holds(other)) {
                continue;
            }
            if let Some(rect) = bin.insert(size, self.fit) {
                page.size = Size { w: page.size.w.max(rect.right()), h: page.size.h.max(rect.bottom()) };
                page.cells.push(Placed { cell, rect });
            } else {
                refused.retain(|other| !other.holds(size));
                refused.push(size);
            }
        }
        page
    }
}
