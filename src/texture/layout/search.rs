//! The search for small pages. Trials run in parallel and a total order picks the winner. Their number follows from the
//! effort and the area, as the time to compress a page does, and never from a clock.

use std::cmp::Reverse;

use fastrand::Rng;
use rayon::prelude::*;

use super::super::{Effort, Size};
use super::piece::Piece;
use super::skyline::{Offer, Skyline};
use super::{Fill, LayoutOptions};

/// What to sort a width and a height by.
type Key = fn(u32, u32) -> (u32, u32);

/// The orders to start from, the most promising first: the greatest of each key leads.
const ORDERS: [Key; 5] = [|_, h| (h, 0), |w, h| (w * h, 0), |w, h| (w + h, h), |w, h| (w, h), |w, h| (w.max(h), h)];
const SLACKS: [i16; 4] = [2, 0, 4, 8];
/// A round runs this many climbs side by side, whatever the number of cores.
const CLIMBS: u64 = 4;
const ROUNDS: u64 = 3;

/// What an effort spends.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// How many of `ORDERS` to try.
    orders: usize,
    /// Placements for each 1,000 pixels of a page, and at least this many.
    rate: u64,
    floor: u64,
    /// The waste at which a page is left alone, in permille.
    enough: u64,
}

impl Budget {
    pub fn of(effort: Effort) -> Self {
        match effort {
            Effort::Fast => Self { orders: 3, rate: 2, floor: 2_000, enough: 20 },
            Effort::Balanced => Self { orders: 5, rate: 30, floor: 30_000, enough: 7 },
            Effort::Max => Self { orders: 5, rate: 1_000, floor: 1_000_000, enough: 1 },
        }
    }
}

/// An order, and what came of it.
#[derive(Clone)]
struct Trial {
    order: Vec<Offer>,
    slack: i16,
    /// The best that this order or its forebears gave.
    best: Fill,
    /// The width of the smaller page to reach next, and the area that the order places on it.
    width: u32,
    progress: u64,
}

struct Search<'a> {
    options: &'a LayoutOptions,
    largest: Size,
    budget: Budget,
    /// The area and the number of the pieces that have no place yet.
    area: u64,
    count: usize,
}

/// All pages but the last are filled as far as they go, and the last takes the size that suits what is left.
pub(super) fn fill_pages(pieces: &[Piece], options: &LayoutOptions, budget: Budget) -> impl Iterator<Item = Fill> {
    let largest = options.round_down(options.max_size);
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
        let mut trial = self.best_of(
            orders.iter().zip(SLACKS.iter().cycle()).map(|(order, &slack)| (&order[..], self.largest, slack)).collect(),
        )?;
        let Budget { rate, floor, .. } = self.budget;
        // A few pieces have few arrangements, and pages that are not the last share the floor.
        let floor = floor.min((self.count as u64).saturating_pow(3) * 4) * trial.best.used / self.area;
        let work = floor.max(trial.best.used * rate / 1000);
        if trial.best.used < self.area {
            trial = self.improve(trial, work);
        }
        if trial.best.used == self.area {
            trial = self.improve(self.resize(trial, &orders, work / 3), work * 2 / 3);
        }
        Some(trial.best)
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

    /// More placed area wins, then the smaller page, then the squarer, then the wider.
    fn rank(&self, fill: &Fill) -> (Reverse<u64>, u64, u32, u32) {
        let size = self.options.round_up(fill.size);
        (Reverse(fill.used), size.area(), size.w.max(size.h), size.h)
    }

    fn is_enough(&self, fill: &Fill) -> bool {
        let page = if fill.used == self.area { self.options.round_up(fill.size) } else { self.largest };
        (page.area() - fill.used) * 1000 <= page.area() * self.budget.enough
    }

    fn best_of(&self, passes: Vec<(&[Offer], Size, i16)>) -> Option<Trial> {
        let fills =
            passes.par_iter().enumerate().map_init(Skyline::default, |skyline, (index, &(order, page, slack))| {
                (skyline.fill(order, page, slack), index)
            });
        let (best, index) = fills.min_by_key(|(fill, index)| (self.rank(fill), *index))?;
        let width = self.options.round_up(best.size).w;
        Some(Trial { order: passes[index].0.to_vec(), slack: passes[index].2, best, width, progress: 0 })
    }

    /// Tries other widths for a page that holds everything: first at any height, and then under the best so far.
    fn resize(&self, mut trial: Trial, orders: &[Vec<Offer>], work: u64) -> Trial {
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
            let random =
                |pass: usize| (&orders[pass % orders.len()], rng.u32(least..=most), SLACKS[pass % SLACKS.len()]);
            let area = self.options.round_up(trial.best.size).area();
            let page = |w: u32| match is_bounded {
                true => self.options.within(area - u64::from(self.options.square), w),
                false => Size { w: self.options.round_up(Size { w, h: 0 }).w, ..self.largest },
            };
            let passes = exact.into_iter().chain((0..).map(random)).take(passes);
            let other = self.best_of(passes.map(|(order, w, slack)| (&order[..], page(w), slack)).collect());
            trial = other.filter(|other| self.rank(&other.best) < self.rank(&trial.best)).unwrap_or(trial);
            if self.is_enough(&trial.best) {
                break;
            }
        }
        trial
    }

    /// Changes the order at random, and keeps what places more.
    fn improve(&self, mut trial: Trial, work: u64) -> Trial {
        let steps = work / (trial.best.placed.len() + trial.order.len() / 8) as u64 / (ROUNDS * CLIMBS);
        for round in (0..ROUNDS).filter(|_| steps > 0) {
            let seeds = (round * CLIMBS..(round + 1) * CLIMBS).into_par_iter();
            let climbs = seeds.map(|seed| (self.climb(trial.clone(), seed, steps), seed));
            let best = climbs.min_by_key(|(trial, seed)| (self.rank(&trial.best), Reverse(trial.progress), *seed));
            trial = best.map_or(trial, |(best, _)| best);
        }
        trial
    }

    fn climb(&self, mut trial: Trial, seed: u64, steps: u64) -> Trial {
        let (mut rng, mut skyline, length) = (Rng::with_seed(seed), Skyline::default(), trial.order.len() as u32);
        // A small step back is allowed at first, to get out of a dead end.
        let leeway = self.area.min(self.largest.area()) / 500;
        for left in (0..steps).rev() {
            if self.is_enough(&trial.best) {
                break;
            }
            let (page, to_beat) = if trial.best.used < self.area {
                (self.largest, trial.best.used)
            } else {
                let area = self.options.round_up(trial.best.size).area() - 1;
                (self.options.within(area, trial.next_width(&mut rng)), trial.progress)
            };
            if trial.best.used == self.area && page.area() < self.area {
                continue;
            }
            // Near neighbours change places as often as far ones.
            let (a, reach) = (rng.u32(..length), 2 << rng.u32(..=length.ilog2()));
            let (a, b) = (a as usize, ((a + rng.u32(1..=reach)) % length) as usize);
            trial.order.swap(a, b);
            let fill = skyline.fill(&trial.order, page, trial.slack);
            if fill.used + leeway * left / steps < to_beat {
                trial.order.swap(a, b);
                continue;
            }
            (trial.width, trial.progress) =
                if fill.used == self.area { (self.options.round_up(fill.size).w, 0) } else { (page.w, fill.used) };
            if self.rank(&fill) < self.rank(&trial.best) {
                trial.best = fill;
            }
        }
        trial
    }
}

impl Trial {
    /// Mostly the present width. Otherwise one near it, or one that some of the first pieces fill exactly.
    fn next_width(&self, rng: &mut Rng) -> u32 {
        let width = self.width;
        match rng.u32(..5) {
            0 => rng.u32(width - width / 16..=width + width / 16),
            1 => {
                let (near, mut sum) = (rng.u32(width * 3 / 4..=width * 5 / 4), 0);
                for w in self.order.iter().filter(|_| rng.u32(..5) > 0).map(|offer| offer.w as u32) {
                    if sum + w / 2 >= near {
                        break;
                    }
                    sum += w;
                }
                sum
            }
            _ => width,
        }
    }
}
