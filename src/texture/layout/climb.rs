//! The local search for one page: change the order or the page a little, and keep what comes out no worse.

use std::cmp::Reverse;

use fastrand::Rng;
use rayon::prelude::*;

use super::super::Size;
use super::LayoutOptions;
use super::fill::Fill;
use super::skyline::{Offer, Skyline};

/// A round runs this many climbs side by side, whatever the number of cores.
const CLIMBS: u64 = 4;
const ROUNDS: u64 = 3;
/// What is left to a later page is taken to waste one part in this many there.
const LATER: u64 = 50;

/// What makes a page good.
#[derive(Clone, Copy)]
pub(super) struct Goal<'a> {
    pub options: &'a LayoutOptions,
    pub largest: Size,
    /// The area of the pieces that have no place yet.
    pub area: u64,
    /// How much of it to place. Past that, only waste counts.
    pub least: u64,
    /// The waste at which a page is left alone, in permille.
    pub enough: u64,
}

/// An order, and what came of it.
#[derive(Clone)]
pub(super) struct Trial {
    order: Vec<Offer>,
    slack: i16,
    /// The best that this order or its forebears gave.
    pub best: Fill,
    /// The page that the order was last tried on, and the area that it placed there.
    page: Size,
    used: u64,
}

impl Goal<'_> {
    /// Less shortfall wins, then less waste, then the squarer page, then the wider.
    pub fn rank(&self, fill: &Fill) -> (u64, u64, u32, u32) {
        let size = self.options.round_up(fill.size);
        (self.least.saturating_sub(fill.used), self.waste(size, fill.used), size.w.max(size.h), size.h)
    }

    pub fn is_enough(&self, fill: &Fill) -> bool {
        let page = if fill.used >= self.least { self.options.round_up(fill.size) } else { self.largest };
        (page.area() - fill.used) * 1000 <= page.area() * self.enough
    }

    /// The best of these passes: each is an order, a page and a slack.
    pub fn best_of(&self, passes: Vec<(&[Offer], Size, i16)>) -> Option<Trial> {
        let fills =
            passes.par_iter().enumerate().map_init(Skyline::default, |skyline, (index, &(order, page, slack))| {
                (skyline.fill(order, page, slack, 0), index)
            });
        let (best, index) = fills.min_by_key(|(fill, index)| (self.rank(fill), *index))?;
        let (order, page, slack) = passes[index];
        let (page, used) = self.start(page, &best);
        Some(Trial { order: order.to_vec(), slack, best, page, used })
    }

    /// Climbs for about this many placements.
    pub fn improve(&self, mut trial: Trial, work: u64) -> Trial {
        let steps = work / (trial.best.placed.len() + trial.order.len() / 8) as u64 / (ROUNDS * CLIMBS);
        for round in (0..ROUNDS).filter(|_| steps > 0) {
            let seeds = (round * CLIMBS..(round + 1) * CLIMBS).into_par_iter();
            let climbs = seeds.map(|seed| (self.climb(trial.clone(), seed, steps), seed));
            let best = climbs.min_by_key(|(trial, seed)| (self.rank(&trial.best), Reverse(trial.used), *seed));
            trial = best.map_or(trial, |(best, _)| best);
        }
        trial
    }

    fn waste(&self, page: Size, used: u64) -> u64 {
        page.area() - used + (self.area - used) / LATER
    }

    /// Where to go on from after a pass. One that placed everything begins the way to a smaller page.
    fn start(&self, page: Size, fill: &Fill) -> (Size, u64) {
        if fill.used == self.area { (self.options.round_up(fill.size), 0) } else { (page, fill.used) }
    }

    /// The page for the next pass, and the area to place on it to do as well as the last.
    fn next(&self, trial: &Trial, rng: &mut Rng) -> (Size, u64) {
        let Self { options, largest, .. } = *self;
        if trial.best.used == self.area {
            let width = match rng.u32(..5) {
                0 => rng.u32(trial.page.w - trial.page.w / 16..=trial.page.w + trial.page.w / 16),
                1 => trial.row(rng.u32(trial.page.w * 3 / 4..=trial.page.w * 5 / 4), rng),
                _ => trial.page.w,
            };
            return (options.within(options.round_up(trial.best.size).area() - 1, width), trial.used);
        }
        if trial.best.used < self.least {
            return (largest, trial.used);
        }
        let near = |side: u32, rng: &mut Rng| side - rng.u32(..=side / 8);
        let page = options.round_down(match rng.u32(..20) {
            0 => Size { w: near(largest.w, rng), ..trial.page },
            1 => Size { w: trial.row(near(largest.w, rng), rng).min(largest.w), ..trial.page },
            2 | 3 => Size { h: near(largest.h, rng), ..trial.page },
            _ => trial.page,
        });
        let growth = (page.area() as i64 - trial.page.area() as i64) * LATER as i64 / (LATER as i64 + 1);
        (page, trial.used.saturating_add_signed(growth).max(self.least))
    }

    fn climb(&self, mut trial: Trial, seed: u64, steps: u64) -> Trial {
        let (mut rng, mut skyline, mut order) = (Rng::with_seed(seed), Skyline::default(), Vec::new());
        // A small step back is allowed at first, to get out of a dead end.
        let leeway = self.area.min(self.largest.area()) / 1000;
        for left in (0..steps).rev() {
            if self.is_enough(&trial.best) {
                break;
            }
            let (page, to_beat) = self.next(&trial, &mut rng);
            if trial.best.used == self.area && page.area() < self.area {
                continue;
            }
            order.clone_from(&trial.order);
            disturb(&mut order, &mut rng);
            let wanted = to_beat.saturating_sub(leeway * left / steps);
            let fill = skyline.fill(&order, page, trial.slack, wanted);
            if fill.used < wanted {
                continue;
            }
            std::mem::swap(&mut trial.order, &mut order);
            (trial.page, trial.used) = self.start(page, &fill);
            if self.rank(&fill) < self.rank(&trial.best) {
                trial.best = fill;
            }
        }
        trial
    }
}

impl Trial {
    /// A width near this one that some of the first pieces fill exactly.
    fn row(&self, near: u32, rng: &mut Rng) -> u32 {
        let mut sum = 0;
        for w in self.order.iter().filter(|_| rng.u32(..5) > 0).map(|offer| offer.w as u32) {
            if sum + w / 2 >= near {
                break;
            }
            sum += w;
        }
        sum
    }
}

/// Swaps two offers, or moves one. Near neighbours are chosen as often as far ones.
fn disturb(order: &mut [Offer], rng: &mut Rng) {
    let length = order.len() as u32;
    let (a, reach) = (rng.u32(..length), 2 << rng.u32(..=length.ilog2()));
    let (a, b) = (a as usize, ((a + rng.u32(1..=reach)) % length) as usize);
    match rng.u32(..4) {
        0 => order[a.min(b)..=a.max(b)].rotate_left(1),
        1 => order[a.min(b)..=a.max(b)].rotate_right(1),
        _ => order.swap(a, b),
    }
}
