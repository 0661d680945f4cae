//! One page: the smallest that holds all, or else the largest with as much on it as the budget finds room for.

use super::super::super::Size;
use super::super::LayoutOptions;
use super::improve::improve;
use super::plan::{Body, NestPlan};
use super::seek::Seeker;

/// Mending can make room for about this many permille of the bulk.
const MENDABLE: u64 = 35;
/// The widths that are tried in turn, in percent of a square's.
const WIDTHS: [u64; 9] = [100, 88, 113, 94, 106, 78, 128, 83, 120];

pub(super) struct NestSearch<'a> {
    bodies: &'a [Body],
    options: &'a LayoutOptions,
    largest: Size,
    /// The box that holds each body.
    least: Size,
    bulk: u64,
    seekers: [Seeker; 2],
}

impl<'a> NestSearch<'a> {
    pub fn new(bodies: &'a [Body], options: &'a LayoutOptions, patience: usize) -> Self {
        let side = |of: fn(&Body) -> i32| bodies.iter().map(of).max().unwrap_or(1) as u32;
        let least = Size { w: side(|body| body.forms[0].w), h: side(|body| body.forms[0].h) };
        let (largest, bulk) = (options.largest(), bodies.iter().map(|body| body.bulk).sum());
        Self { bodies, options, largest, least, bulk, seekers: [1, 2].map(|seed| Seeker::new(seed, patience)) }
    }

    /// The largest page, after one pass.
    pub fn largest(mut self) -> NestPlan<'a> {
        let plans = self.both([self.largest; 2].map(|size| NestPlan::empty(self.bodies, size)), [0, 10]);
        plans.into_iter().min_by_key(NestPlan::excess).expect("there are two")
    }

    /// Something is on it. `work` is what each of two threads may do once the size is roughly known.
    pub fn page(mut self, work: u64) -> NestPlan<'a> {
        let (mut tight, whole) = self.bracket();
        let end = self.seekers[0].work + work;
        let Some(mut best) = whole else {
            let mut plan = self.restart(tight.expect("one of the two is always found"), work / 4);
            if work > 0 {
                improve(&mut plan, &mut self.seekers, work * 3 / 4);
                plan.fill(0, &mut self.seekers[0]);
            }
            return plan;
        };
        // A few bodies soon settle, and much then depends on the page's proportions.
        let work = work.min(200_000 * self.bodies.len() as u64);
        for width in WIDTHS.into_iter().cycle() {
            if self.seekers[0].work >= end {
                break;
            }
            let ceiling = self.area_of(&best);
            let size = self.size(ceiling - ceiling * MENDABLE / 1000, width);
            // Where sizes come in large steps, the one below may be nearly enough.
            let near = tight.take().filter(|plan| plan.excess() * 1000 <= self.bulk * 2 * MENDABLE);
            let Some(start) = (size.area() < ceiling).then(|| NestPlan::empty(self.bodies, size)).or(near) else {
                break;
            };
            let mut plan = self.restart(start, work / 4);
            // The page grows a little whenever a share of the work has not made room.
            while plan.excess() > 0 && plan.size.area() < ceiling {
                improve(&mut plan, &mut self.seekers, work / 12 + 1);
                if plan.excess() > 0 {
                    plan.size = self.after(plan.size, plan.size.area() / 250);
                    plan.fill(0, &mut self.seekers[0]);
                }
            }
            if plan.excess() == 0 && self.area_of(&plan) < ceiling {
                best = plan;
            }
            self.seekers[0].work += 1000;
        }
        best
    }

    /// The largest plan found that leaves something over, and the smallest that does not. There is no second if the
    /// first is of the largest page.
    fn bracket(&mut self) -> (Option<NestPlan<'a>>, Option<NestPlan<'a>>) {
        let (mut tight, mut whole, mut area) = (None::<NestPlan>, None::<NestPlan>, self.bulk);
        for round in 0.. {
            let mut sizes =
                [self.size(area - area * MENDABLE / 2000, 100), self.size(area + area * MENDABLE / 2000, 100)];
            if round > 5 && whole.is_none() {
                sizes[1] = self.size(area << (round - 5).min(16), 100);
            }
            let mut plans = self.both(sizes.map(|size| NestPlan::empty(self.bodies, size)), [0, 10]);
            plans.sort_by_key(|plan| (plan.size.area(), std::cmp::Reverse(plan.excess())));
            for plan in plans {
                if plan.excess() > 0 && tight.as_ref().is_none_or(|old| plan.size.area() >= old.size.area()) {
                    tight = Some(plan);
                } else if plan.excess() == 0 && whole.as_ref().is_none_or(|old| self.area_of(&plan) < self.area_of(old))
                {
                    whole = Some(plan);
                }
            }
            // What the tight plan would need at its density.
            let needed = tight.as_ref().map(|plan| {
                (plan.size.area() * (self.bulk * 1000 / (self.bulk - plan.excess()).max(self.bulk / 2 + 1)) / 1000)
                    .max(plan.size.area() + 1)
            });
            let next = match (tight.as_ref().zip(needed), &whole) {
                (Some((plan, _)), None) if plan.size == self.largest => break,
                (Some((plan, needed)), None) => self.after(plan.size, needed - plan.size.area()).area(),
                (Some((plan, _)), Some(whole))
                    if self.area_of(whole) * 1000 > plan.size.area() * (1000 + 2 * MENDABLE) =>
                {
                    self.area_of(whole).midpoint(plan.size.area())
                }
                (None, Some(whole)) => self.area_of(whole).min(area) * (1000 - 3 * MENDABLE / 2) / 1000,
                _ => break,
            };
            if whole.is_some() && round >= 4 {
                break;
            }
            area = next;
        }
        (tight, whole)
    }

    /// Fills the page again and again, each time keeping more of the best plan's largest bodies.
    fn restart(&mut self, mut best: NestPlan<'a>, work: u64) -> NestPlan<'a> {
        let (start, mut done) = (self.seekers[0].work, 0);
        while done < work && best.excess() > 0 {
            let kept = best.pruned(70 * done / work);
            let plans = self.both([kept.clone(), kept], [20, 20]);
            best = [best].into_iter().chain(plans).min_by_key(NestPlan::excess).expect("there are three");
            self.seekers[0].work += 1000;
            done = self.seekers[0].work - start;
        }
        best
    }

    fn both(&mut self, mut plans: [NestPlan<'a>; 2], noise: [u64; 2]) -> [NestPlan<'a>; 2] {
        let ([one, other], [first, second]) = (&mut plans, &mut self.seekers);
        rayon::join(|| one.fill(noise[0], first), || other.fill(noise[1], second));
        plans
    }

    fn area_of(&self, plan: &NestPlan) -> u64 {
        self.options.round_up(plan.extent()).area()
    }

    /// A page of about this area, and `width` percent as wide as a square if the bodies and the limits allow.
    fn size(&self, area: u64, width: u64) -> Size {
        let Self { least, largest, .. } = *self;
        let width = if self.options.square || self.options.power_of_two { 100 } else { width };
        let w = (area.isqrt() * width / 100).min(area / u64::from(least.h)).max(area / u64::from(largest.h));
        let w = w.clamp(least.w.into(), largest.w.into()) as u32;
        let w = if self.options.square { w } else { self.options.round_up(Size { w, h: 1 }).w };
        self.options.round_up(Size { w, h: (area / u64::from(w)).clamp(least.h.into(), largest.h.into()) as u32 })
    }

    /// A page that holds this one, and at least this many more pixels if the largest does.
    fn after(&self, Size { w, h }: Size, more: u64) -> Size {
        let more = if self.options.square { more / 2 } else { more };
        let grown =
            |side: u32, other: u32, most: u32| (u64::from(side) + more / u64::from(other) + 1).min(most.into()) as u32;
        self.options.round_up(match h < self.largest.h {
            true => Size { w, h: grown(h, w, self.largest.h) },
            false => Size { w: grown(w, h, self.largest.w), h },
        })
    }
}
