//! Makes room for what is left over: a few neighbours are lifted, and the gap is filled anew from them and the rest. The
//! result stays unless it holds less. Two threads do so on either side of a line, which moves from round to round.

use super::form::Form;
use super::plan::NestPlan;
use super::room::Room;
use super::seek::{NestPlace, Seeker};

const MOST_LIFTED: u32 = 6;
/// How many of those left over are offered each gap.
const OFFERED: usize = 10;
const TRIALS_IN_A_ROUND: usize = 40;

/// One side of the line.
struct Side<'a, 's> {
    plan: NestPlan<'a>,
    room: Room,
    /// The left, top, right and bottom edges.
    edges: [i32; 4],
    /// The bodies that it may move.
    own: Vec<usize>,
    seeker: &'s mut Seeker,
}

/// Goes on until nothing is left over, or each seeker has done this much more work.
pub(super) fn improve(plan: &mut NestPlan, seekers: &mut [Seeker; 2], work: u64) {
    let ends = seekers.each_ref().map(|seeker| seeker.work + work);
    while plan.excess() > 0 && seekers.iter().zip(ends).all(|(seeker, end)| seeker.work < end) {
        let (whole, random) = ([0, 0, plan.size.w as i32, plan.size.h as i32], &mut seekers[0].random);
        let (axis, mut edges) = (usize::from(random.bool()), [whole; 2]);
        let line = whole[axis + 2] * random.i32(30..=70) / 100;
        (edges[0][axis + 2], edges[1][axis]) = (line, line);
        let mut left_over: Vec<usize> = plan.left_over().collect();
        random.shuffle(&mut left_over);
        let (pools, [first, second]) = (left_over.split_at(left_over.len() / 2), &mut *seekers);
        let round = |edges: [i32; 4], pool: &[usize], seeker: &mut Seeker| {
            let is_inside = |form: &Form, place: NestPlace| {
                place.x >= edges[0]
                    && place.y >= edges[1]
                    && place.x + form.w <= edges[2]
                    && place.y + form.h <= edges[3]
            };
            let inside = plan.placed().filter(|&(_, form, place)| is_inside(form, place)).map(|(index, ..)| index);
            let own = inside.chain(pool.iter().copied()).collect();
            seeker.work += plan.placed().map(|(_, form, _)| 2 * form.runs.len() as u64).sum::<u64>() + 1000;
            let mut side = Side { plan: plan.clone(), room: plan.room(), edges, own, seeker };
            (0..TRIALS_IN_A_ROUND.min(side.own.len())).for_each(|_| side.try_a_gap());
            side.own.iter().map(|&index| (index, side.plan.places[index])).collect::<Vec<_>>()
        };
        let moves = rayon::join(|| round(edges[0], pools.0, first), || round(edges[1], pools.1, second));
        moves.0.into_iter().chain(moves.1).for_each(|(index, place)| plan.places[index] = place);
    }
}

impl Side<'_, '_> {
    fn try_a_gap(&mut self) {
        let (bodies, [x, y]) = (self.plan.bodies, self.loose_spot());
        let distance = |index: usize| {
            let place = self.plan.places[index]?;
            let Form { w, h, .. } = bodies[index].forms[place.form];
            let [dx, dy] =
                [(place.x + w / 2 - x).abs() - w / 4, (place.y + h / 2 - y).abs() - h / 4].map(|far| far.max(0));
            Some((dx * dx + dy * dy, index, place))
        };
        let mut lifted: Vec<_> = self.own.iter().filter_map(|&index| distance(index)).collect();
        lifted.sort_unstable();
        lifted.truncate(self.seeker.random.u32(2..=MOST_LIFTED) as usize);
        let mut offered: Vec<usize> =
            self.own.iter().copied().filter(|&index| self.plan.places[index].is_none()).collect();
        self.seeker.random.shuffle(&mut offered);
        offered.truncate(OFFERED);
        self.seeker.work += 2 * self.own.len() as u64;

        // What may stay out before the result is worse.
        let (mut slack, mut gap) = (offered.iter().map(|&index| bodies[index].bulk).sum::<u64>(), [x, y, x, y]);
        for &(_, index, place) in &lifted {
            let Form { w, h, .. } = bodies[index].forms[place.form];
            gap = [gap[0].min(place.x), gap[1].min(place.y), gap[2].max(place.x + w), gap[3].max(place.y + h)];
            self.set(index, None);
            offered.push(index);
        }
        let edges = self.edges;
        let bounds = |form: &Form| {
            let along = |axis: usize, size: i32| {
                (edges[axis].max(gap[axis] - size / 4), (edges[axis + 2] - size).min(gap[axis + 2] - size * 3 / 4))
            };
            [along(0, form.w), along(1, form.h)]
        };
        let offered = self.plan.largest_first(offered, 50, self.seeker);
        let is_no_worse =
            offered.iter().all(|&index| match self.seeker.seek(&self.room, &bodies[index].forms, bounds, 1) {
                None => slack.checked_sub(bodies[index].bulk).inspect(|&rest| slack = rest).is_some(),
                place => {
                    self.set(index, place);
                    true
                }
            });
        if !is_no_worse {
            offered.into_iter().for_each(|index| self.set(index, None));
            lifted.into_iter().for_each(|(_, index, place)| self.set(index, Some(place)));
        }
    }

    /// Of a few points, the one with the most room around it.
    fn loose_spot(&mut self) -> [i32; 2] {
        let ([left, top, right, bottom], random) = (self.edges, &mut self.seeker.random);
        let spots: [_; 6] = std::array::from_fn(|_| [random.i32(left..=right), random.i32(top..=bottom)]);
        let step = (self.plan.size.area() / self.plan.bodies.len() as u64).isqrt().min(512) as i32 / 8;
        let taken = |[x, y]: &[i32; 2]| {
            (0..49).filter(|at| self.room.is_taken(x + (at % 7 - 3) * step, y + (at / 7 - 3) * step)).count()
        };
        spots.into_iter().min_by_key(taken).unwrap_or_default()
    }

    fn set(&mut self, index: usize, place: Option<NestPlace>) {
        let forms = &self.plan.bodies[index].forms;
        if let Some(old) = std::mem::replace(&mut self.plan.places[index], place) {
            self.room.lift(&forms[old.form], old.x, old.y);
            self.seeker.work += 4 * forms[old.form].runs.len() as u64;
        }
        place.into_iter().for_each(|new| self.room.put(&forms[new.form], new.x, new.y));
    }
}
