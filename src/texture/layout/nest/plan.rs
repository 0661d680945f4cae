//! A page of one size, filled from the largest sprite down.

use std::cmp::Reverse;

use super::super::super::Size;
use super::form::Form;
use super::room::Room;
use super::seek::{NestPlace, Seeker};

/// After this many sprites in a row have found no room, those of about their size are not tried.
const MISSES: u32 = 12;

/// A picture that needs room.
pub(super) struct Body {
    pub cell: usize,
    /// The ways in which it fits the largest page.
    pub forms: Vec<Form>,
    /// About the area that it costs: more than its own, and less than its box.
    pub bulk: u64,
}

/// Where each body lies, unless it is left over.
#[derive(Clone)]
pub(super) struct NestPlan<'a> {
    pub bodies: &'a [Body],
    pub places: Vec<Option<NestPlace>>,
    pub size: Size,
}

impl<'a> NestPlan<'a> {
    pub fn empty(bodies: &'a [Body], size: Size) -> Self {
        Self { bodies, places: vec![None; bodies.len()], size }
    }

    pub fn placed(&self) -> impl Iterator<Item = (usize, &'a Form, NestPlace)> {
        let (places, bodies) = (self.places.iter().enumerate(), self.bodies);
        places.filter_map(move |(index, place)| place.map(|place| (index, &bodies[index].forms[place.form], place)))
    }

    pub fn left_over(&self) -> impl Iterator<Item = usize> {
        (0..self.places.len()).filter(|&index| self.places[index].is_none())
    }

    /// The bulk of what is left over.
    pub fn excess(&self) -> u64 {
        self.left_over().map(|index| self.bodies[index].bulk).sum()
    }

    /// The box around what is placed.
    pub fn extent(&self) -> Size {
        self.placed().fold(Size::default(), |all, (_, form, place)| Size {
            w: all.w.max((place.x + form.w) as u32),
            h: all.h.max((place.y + form.h) as u32),
        })
    }

    pub fn room(&self) -> Room {
        let mut room = Room::new(self.size);
        self.placed().for_each(|(_, form, place)| room.put(form, place.x, place.y));
        room
    }

    /// These bodies by their bulk, each of which is taken for up to `noise` percent more.
    pub fn largest_first(&self, mut indices: Vec<usize>, noise: u64, seeker: &mut Seeker) -> Vec<usize> {
        indices.sort_by_cached_key(|&index| Reverse(self.bodies[index].bulk * (100 + seeker.random.u64(..=noise))));
        indices
    }

    /// Places all that it can of what is left over.
    pub fn fill(&mut self, noise: u64, seeker: &mut Seeker) {
        let (mut room, mut misses, mut too_large) = (self.room(), 0, u64::MAX);
        for index in self.largest_first(self.left_over().collect(), noise, seeker) {
            let Body { forms, bulk, .. } = &self.bodies[index];
            if *bulk >= too_large {
                continue;
            }
            self.places[index] = seeker.seek(&room, forms, |_| [(0, i32::MAX); 2], 3);
            self.places[index].into_iter().for_each(|place| room.put(&forms[place.form], place.x, place.y));
            misses = if self.places[index].is_some() { 0 } else { misses + 1 };
            if misses == MISSES {
                (misses, too_large) = (0, bulk - bulk / 10);
            }
        }
    }

    /// The plan with only its largest bodies, which have this many percent of all the bulk.
    pub fn pruned(&self, percent: u64) -> Self {
        let (mut plan, mut kept) =
            (self.clone(), self.bodies.iter().map(|body| body.bulk).sum::<u64>() * percent / 100);
        for (place, body) in plan.places.iter_mut().zip(self.bodies) {
            kept = kept.saturating_sub(body.bulk);
            *place = place.filter(|_| kept > 0);
        }
        plan
    }
}
