//! Two passes that take turns. One drops the cheapest vertices, and only ever adds area. The other pulls the vertices
//! that are left towards the pixels.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::super::spans::{Point, turn};
use super::mask::Mask;
use super::rings::{Rings, cost};

/// A way to do without a vertex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Simplification {
    /// It lies in a dent, which is filled.
    Fill,
    /// It and the next become one, where the edges before and after them meet.
    Merge(Point),
    /// It is one of the last three around a hole.
    Plug,
}

impl Rings {
    /// Drops vertices as far as it can, until at most `most` are left and each of them saves `worth`.
    pub fn reduce(&mut self, most: usize, worth: i64) {
        let entry = |rings: &Self, index: usize| rings.step(index).map(|(price, step)| Reverse((price, index, step)));
        // A step that something was in the way of gets another chance.
        let mut before = usize::MAX;
        while self.alive.len() < std::mem::replace(&mut before, self.alive.len()) {
            let mut steps: BinaryHeap<_> = self.alive.iter().filter_map(|&index| entry(self, index)).collect();
            while let Some(top @ Reverse((price, index, step))) = steps.pop() {
                if self.alive.len() <= most && price >= worth {
                    return;
                }
                let previous = self.vertices[index].previous;
                let is_current = self.alive.binary_search(&index).is_ok() && entry(self, index) == Some(top);
                if is_current && self.take(previous, step) && step != Simplification::Plug {
                    let near = self.line::<4>(self.vertices[previous].previous);
                    steps.extend(near.into_iter().filter_map(|index| entry(self, index)));
                }
            }
        }
    }

    fn step(&self, index: usize) -> Option<(i64, Simplification)> {
        let [a, b, c, d] = self.points(self.line(self.vertices[index].previous));
        if a == d {
            return (turn(a, b, c) < 0).then(|| (-cost(&[a, b, c, a]) / 3, Simplification::Plug));
        }
        if turn(a, b, c) <= 0 {
            return Some((cost(&[a, c]) - cost(&[a, b, c]), Simplification::Fill));
        }
        let spread = turn([0, 0], [b[0] - a[0], b[1] - a[1]], [d[0] - c[0], d[1] - c[1]]);
        if turn(b, c, d) <= 0 || spread <= 0 {
            return None;
        }
        let meeting =
            |axis: usize| i64::from(b[axis]) + (i64::from(b[axis] - a[axis]) * turn(b, c, d)).div_euclid(spread);
        let [x, y] = [0, 1].map(|axis| meeting(axis).clamp(-3, i64::from(self.limit[axis]) + 3) as i32);
        let near = (-1..=2).flat_map(|dy| (-1..=2).map(move |dx| [x + dx, y + dy]));
        let outside = near.filter(|&p| self.holds(p) && turn(a, b, p) <= 0 && turn(c, d, p) <= 0 && turn(b, c, p) < 0);
        let (least, point) = outside.map(|p| (cost(&[a, p, d]), p)).min()?;
        Some((least - cost(&[a, b, c, d]), Simplification::Merge(point)))
    }

    /// Takes a step at the vertex after this one, if nothing is in its way.
    fn take(&mut self, previous: usize, step: Simplification) -> bool {
        let line = self.line::<4>(previous);
        let [a, b, c, d] = self.points(line);
        let is_inside = |p: Point| turn(a, b, p) < 0 && turn(b, c, p) < 0 && turn(c, a, p) < 0;
        match step {
            Simplification::Fill if self.may_become(&line[..3], &[a, c]) => self.remove(line[1]),
            Simplification::Merge(point) if self.may_become(&line, &[a, point, d]) => {
                self.vertices[line[2]].at = point;
                self.remove(line[1]);
            }
            Simplification::Plug if !self.alive.iter().any(|&index| is_inside(self.vertices[index].at)) => {
                self.alive.retain(|index| !line.contains(index));
            }
            _ => return false,
        }
        true
    }

    /// Moves vertices by up to `stride` at a time, while that lowers the cost and uncovers nothing of the mask.
    pub fn tighten(&mut self, mask: &Mask, stride: i32) {
        let strides = || std::iter::successors(Some(stride), |stride| Some(stride / 2).filter(|&half| half > 2));
        let far =
            strides().flat_map(|far| [-far, 0, far].into_iter().flat_map(move |y| [-far, 0, far].map(|x| [x, y])));
        let near = (-2..=2).flat_map(|y| (-2..=2).map(move |x| [x, y]));
        let moves: Vec<Point> = far.filter(|[x, y]| x.abs().max(y.abs()) > 2).chain(near).collect();
        let mut due = self.alive.clone();
        while let Some(index) = due.pop() {
            let line = self.line::<3>(self.vertices[index].previous);
            let [a, b, c] = self.points(line);
            let (now, places) = (cost(&[a, b, c]), moves.iter().map(|[x, y]| [b[0] + x, b[1] + y]));
            let mut better: Vec<_> =
                places.filter(|&p| self.holds(p)).map(|p| (cost(&[a, p, c]), p)).filter(|one| one.0 < now).collect();
            better.sort_unstable();
            let is_safe =
                |&p: &Point| mask.is_clear([a, b, p]) && mask.is_clear([b, c, p]) && self.may_become(&line, &[a, p, c]);
            if let Some(point) = better.into_iter().map(|one| one.1).find(is_safe) {
                self.vertices[index].at = point;
                due.retain(|other| !line.contains(other));
                due.splice(0..0, line);
            }
        }
    }
}
