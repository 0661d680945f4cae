//! The snuggest place for one sprite. A sketch of it is tried on some of the rows, and all of it near the best finds.

use std::cmp::Reverse;

use fastrand::Rng;

use super::form::Form;
use super::room::{Room, Stretch};

/// The most finds that are looked at closely.
const TRIES: usize = 8;
/// A place is rated in full unless its first rays put it this far behind the best.
const LEEWAY: i32 = 1200;

/// A form by its index, and its corner.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NestPlace {
    pub y: i32,
    pub x: i32,
    pub form: usize,
}

/// Looks for places, and counts the work that it takes.
pub(super) struct Seeker {
    pub random: Rng,
    pub work: u64,
    /// After this many ratings, the rows below are left alone.
    pub patience: usize,
    fits: [Vec<Stretch>; 2],
    /// The number of places that this search has rated, and the best of the ratings, from 0 to 10,000.
    rated: usize,
    best: i32,
}

impl Seeker {
    pub fn new(seed: u64, patience: usize) -> Self {
        Self { random: Rng::with_seed(seed), work: 0, patience, fits: Default::default(), rated: 0, best: 0 }
    }

    /// `bounds` gives the values of x and of y that a form's corner may have. The best of `choices` places wins.
    pub fn seek(
        &mut self,
        room: &Room,
        forms: &[Form],
        bounds: impl Fn(&Form) -> [Stretch; 2],
        choices: usize,
    ) -> Option<NestPlace> {
        let bounds = |form: &Form| {
            let [across, down] = bounds(form);
            let across = (across.0.max(0), across.1.min(room.w - form.w));
            let down = (down.0.max(0), down.1.min(room.h - form.h).min(room.frontier));
            (across.0 <= across.1 && down.0 <= down.1).then_some([across, down])
        };
        let stride = (forms[0].area.isqrt() as i32 / 18).max(2);
        self.best = 0;
        let (mut finds, phase) = (Vec::new(), self.random.i32(1..=stride));
        for (index, form) in forms.iter().enumerate() {
            let Some([across, (first, last)]) = bounds(form) else { continue };
            let (mut runs, enough) = (form.runs[..form.sketch].to_vec(), self.rated + self.patience / forms.len());
            for y in [first].into_iter().chain((first + phase..last).step_by(stride as usize)).chain([last]) {
                self.work += 1 + 2 * room.narrow(&mut runs, y, across, &mut self.fits) as u64;
                self.rate(room, (index, form), y, |_| true, &mut finds);
                if self.rated > enough {
                    break;
                }
            }
        }

        finds.sort_unstable();
        self.best = 0;
        let (mut tried, mut sure, mut found) = (Vec::<NestPlace>::new(), Vec::new(), 0);
        for (_, near) in finds {
            let is_same =
                |old: &NestPlace| old.form == near.form && (old.x - near.x).abs().max((old.y - near.y).abs()) <= stride;
            if found == choices || tried.len() == TRIES {
                break;
            } else if tried.iter().any(is_same) {
                continue;
            }
            tried.push(near);
            let (form, before, reach) = (&forms[near.form], sure.len(), 3 * stride + 2);
            let ([across, down], mut runs) = (bounds(form)?, form.runs.clone());
            let within = (across.0.max(near.x - reach), across.1.min(near.x + reach));
            for y in down.0.max(near.y - stride - 1)..=down.1.min(near.y + stride + 1) {
                self.work += 1 + room.narrow(&mut runs, y, within, &mut self.fits) as u64;
                self.rate(room, (near.form, form), y, |x| (x - near.x).abs() < reach, &mut sure);
            }
            found += usize::from(sure.len() > before);
        }
        sure.into_iter().min().map(|(_, place)| place)
    }

    /// Adds both ends of each stretch that fits, where something stops the form.
    fn rate(
        &mut self,
        room: &Room,
        (index, form): (usize, &Form),
        y: i32,
        is_stopped: impl Fn(i32) -> bool,
        to: &mut Vec<(Reverse<i32>, NestPlace)>,
    ) {
        for &(low, high) in &self.fits[0] {
            for x in [low].into_iter().chain((high > low + 2).then_some(high)).filter(|&x| is_stopped(x)) {
                let (some, rest) = form.rays.split_at(form.rays.len().div_ceil(4));
                let first = room.nearness(some, x, y);
                self.work += some.len() as u64 / 2;
                if first * 100 + LEEWAY * some.len() as i32 >= self.best * some.len() as i32 {
                    let snugness = (first + room.nearness(rest, x, y)) * 100 / form.rays.len().max(1) as i32;
                    self.work += rest.len() as u64 / 2;
                    self.best = self.best.max(snugness);
                    to.push((Reverse(snugness), NestPlace { y, x, form: index }));
                }
                self.rated += 1;
            }
        }
    }
}
