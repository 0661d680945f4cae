//! The search for small pages. Trials run in parallel and a total order picks the winner. Their number follows from the
//! effort and the area, as the time to compress a page does, and never from a clock.

use std::cmp::Reverse;

use fastrand::Rng;
use foldhash::HashSet;
use rayon::prelude::*;

use super::super::{Effort, Size};
use super::LayoutOptions;
use super::climb::{Goal, Trial};
use super::fill::Fill;
use super::piece::Piece;
use super::skyline::{Offer, Skyline};

/// What to sort a width and a height by.
type Key = fn(u32, u32) -> (u32, u32);

/// The orders to start from, the most promising first: the greatest of each key leads.
const ORDERS: [Key; 5] = [|_, h| (h, 0), |w, h| (w * h, 0), |w, h| (w + h, h), |w, h| (w, h), |w, h| (w.max(h), h)];
const SLACKS: [i16; 4] = [2, 0, 4, 8];

/// What an effort spends.
#[derive(Clone, Copy)]
pub(super) struct SearchBudget {
    /// How many of `ORDERS` to try.
    orders: usize,
    /// Placements for each 1,000 pixels of a page, and at least this many.
    rate: u64,
    floor: u64,
    /// The waste at which a page is left alone, in permille.
    enough: u64,
    /// Whether the page before the last may hold less, to waste less.
    may_yield: bool,
}

impl SearchBudget {
    pub fn of(effort: Effort) -> Self {
        match effort {
            Effort::Fast => Self { orders: 3, rate: 2, floor: 2_000, enough: 20, may_yield: false },
            Effort::Balanced => Self { orders: 5, rate: 30, floor: 60_000, enough: 7, may_yield: true },
            Effort::Max => Self { orders: 5, rate: 2_000, floor: 4_000_000, enough: 1, may_yield: true },
        }
    }

    /// The same, with every page but the last as full as it goes.
    pub fn unyielding(self) -> Self {
        Self { may_yield: false, ..self }
    }
}

struct Search<'a> {
    options: &'a LayoutOptions,
    largest: Size,
    budget: SearchBudget,
    /// The area and the number of the pieces that have no place yet.
    area: u64,
    count: usize,
}

/// Pages are filled as far as they go, but the last two take the sizes that suit what is left.
pub(super) fn fill_pages(
    pieces: &[Piece],
    options: &LayoutOptions,
    budget: SearchBudget,
) -> impl Iterator<Item = Fill> {
    let largest = options.largest();
    let ways = (0..).zip(pieces).flat_map(|(index, piece)| {
        let turned = Some(piece.size.turned()).filter(|&turned| piece.may_rotate && turned != piece.size);
        let sizes = [piece.size].into_iter().chain(turned).filter(|&size| largest.holds(size));
        sizes.map(move |Size { w, h }| Offer { piece: index, w: w as i16, h: h as i16 })
    });
    let offers: Vec<Offer> = ways.collect();
    let sorted = |key: &Key| {
        let mut order = offers.clone();
        order.sort_by_cached_key(|offer| Reverse(key(offer.w as u32, offer.h as u32)));
        order
    };
    let mut queues: Vec<Vec<Offer>> = ORDERS[..budget.orders].par_iter().map(sorted).collect();
    let area = pieces.iter().map(|piece| piece.size.area()).sum();
    let (mut search, mut placed) =
        (Search { options, largest, budget, area, count: pieces.len() }, vec![false; pieces.len()]);
    std::iter::from_fn(move || {
        let fill = search.page(&queues)?;
        fill.placed.iter().for_each(|&(piece, _)| placed[piece as usize] = true);
        queues.iter_mut().for_each(|queue| queue.retain(|offer| !placed[offer.piece as usize]));
        (search.area, search.count) = (search.area - fill.used, search.count - fill.placed.len());
        Some(fill)
    })
}

impl Search<'_> {
    fn page(&self, queues: &[Vec<Offer>]) -> Option<Fill> {
        let orders: Vec<_> = queues.iter().filter(|queue| !queue.is_empty()).map(|queue| self.pool(queue)).collect();
        let (area, options, largest) = (self.area, self.options, self.largest);
        let SearchBudget { rate, floor, enough, may_yield, .. } = self.budget;
        let goal = Goal { options, largest, area, least: area, enough };
        let passes = orders.iter().zip(SLACKS.iter().cycle()).map(|(order, &slack)| (&order[..], largest, slack));
        let mut trial = goal.best_of(passes.collect())?;
        // A few pieces have few arrangements, and pages that are not the last share the floor.
        let floor = floor.min((self.count as u64).saturating_pow(3) * 4) * trial.best.used / area;
        let work = floor.max(trial.best.used * rate / 1000);
        // The last page is counted on for nine tenths. Where its size goes in jumps, it had better get little.
        let least = area.saturating_sub(largest.area() * 9 / 10);
        if may_yield && !options.power_of_two && !options.square && area > largest.area() && trial.best.used > least {
            let snug = Goal { least, ..goal }.improve(trial.clone(), work).best;
            if self.leaves_one_page(&snug, &queues[0]) {
                return Some(snug);
            }
        }
        if trial.best.used < area {
            trial = goal.improve(trial, work);
        }
        if trial.best.used == area {
            trial = goal.improve(self.resize(&goal, trial, &orders, work / 2), work * 2 / 3);
        }
        Some(trial.best)
    }

    /// Whether the first pass over the next page would place all the rest.
    fn leaves_one_page(&self, fill: &Fill, queue: &[Offer]) -> bool {
        let placed: HashSet<u32> = fill.placed.iter().map(|&(piece, _)| piece).collect();
        let rest: Vec<Offer> = queue.iter().filter(|offer| !placed.contains(&offer.piece)).copied().collect();
        fill.used + Skyline::default().fill(&rest, self.largest, SLACKS[0], 0).used == self.area
    }

    /// What one page chooses from: the start of the order, and a sample of the rest to fill gaps with.
    fn pool(&self, queue: &[Offer]) -> Vec<Offer> {
        let mut area = 0;
        let within = |offer: &&Offer| {
            area += offer.w as u64 * offer.h as u64;
            area < 3 * self.largest.area()
        };
        let (start, rest) = queue.split_at(queue.iter().take_while(within).count());
        start.iter().chain(rest.iter().step_by(rest.len() / start.len().max(256) + 1)).copied().collect()
    }

    /// Tries other widths for a page that holds everything: first at any height, and then under the best so far.
    fn resize(&self, goal: &Goal, mut trial: Trial, orders: &[Vec<Offer>], work: u64) -> Trial {
        let mut widths = vec![u32::MAX; orders[0].iter().map(|offer| offer.piece as usize + 1).max().unwrap_or(0)];
        orders[0]
            .iter()
            .for_each(|offer| widths[offer.piece as usize] = widths[offer.piece as usize].min(offer.w as u32));
        let widest = widths.into_iter().filter(|&w| w < u32::MAX).max().unwrap_or(1);
        let (side, most) = (self.area.isqrt() as u32, self.largest.w);
        let least = (self.area.div_ceil(self.largest.h.into()) as u32).max(side / 2).max(widest).min(most);
        let most = (side * 2).clamp(least, most);
        let passes = (work / self.count as u64 / 2).clamp(3, u64::from(most - least + 1) * 8) as usize;
        // Only a width that divides the area can leave no gap at all.
        let mut exact: Vec<u32> = (least..=most).filter(|&w| self.area.is_multiple_of(w.into())).collect();
        exact.sort_by_key(|w| w.abs_diff(side));
        let exact = exact.iter().flat_map(|&w| orders.iter().map(move |order| (order, w, 0))).take(passes / 2);
        let mut rng = Rng::with_seed(self.area);
        for (is_bounded, exact) in [(false, Vec::from_iter(exact)), (true, Vec::new())] {
            // A narrow page has a short ragged end, so it is tried more often.
            let mut width = || rng.u32(least..=most).min(rng.u32(least..=most));
            let random = |pass: usize| (&orders[pass % orders.len()], width(), SLACKS[pass % SLACKS.len()]);
            let area = self.options.round_up(trial.best.size).area();
            let page = |w: u32| match is_bounded {
                true => self.options.within(area - u64::from(self.options.square), w),
                false => Size { w: self.options.round_up(Size { w, h: 0 }).w, ..self.largest },
            };
            let passes = exact.into_iter().chain((0..).map(random)).take(passes);
            let other = goal.best_of(passes.map(|(order, w, slack)| (&order[..], page(w), slack)).collect());
            trial = other.filter(|other| goal.rank(&other.best) < goal.rank(&trial.best)).unwrap_or(trial);
            if goal.is_enough(&trial.best) {
                break;
            }
        }
        trial
    }
}
