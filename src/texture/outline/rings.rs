//! Closed lines of vertices that can be edited, and that never come to cross or touch.

use super::super::spans::{Point, turn};

/// What a pixel of an outline's length costs, in pixels of area: its border, and the room that nothing else fits.
const LENGTH_COST: f64 = 8.0;

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub at: Point,
    pub previous: usize,
    pub next: usize,
}

/// What they enclose lies to the right of each edge, on a screen.
pub(super) struct Rings {
    pub vertices: Vec<Vertex>,
    /// The indices of those that are left, in order.
    pub alive: Vec<usize>,
    /// The corner opposite the origin. No vertex leaves the box between them.
    pub limit: Point,
}

/// What a line adds to the cost of its ring, in sixteenths of a pixel of area.
pub(super) fn cost(line: &[Point]) -> i64 {
    let edge = |pair: &[Point]| {
        let squared = i64::from(pair[1][0] - pair[0][0]).pow(2) + i64::from(pair[1][1] - pair[0][1]).pow(2);
        8 * turn([0, 0], pair[0], pair[1]) + (16.0 * LENGTH_COST * (squared as f64).sqrt()) as i64
    };
    line.windows(2).map(edge).sum()
}

impl Rings {
    pub fn new(rings: Vec<Vec<Point>>, limit: Point) -> Self {
        let mut vertices = Vec::new();
        for ring in rings {
            let (first, count) = (vertices.len(), ring.len());
            let vertex = |(index, at)| Vertex {
                at,
                previous: first + (index + count - 1) % count,
                next: first + (index + 1) % count,
            };
            vertices.extend(ring.into_iter().enumerate().map(vertex));
        }
        Self { alive: (0..vertices.len()).collect(), vertices, limit }
    }

    pub fn lists(&self) -> Vec<Vec<Point>> {
        let mut is_listed = vec![false; self.vertices.len()];
        let ring = |&first: &usize| {
            let round = std::iter::successors(Some(first), |&index| Some(self.vertices[index].next));
            let new = round.take_while(|&index| !std::mem::replace(&mut is_listed[index], true));
            Some(new.map(|index| self.vertices[index].at).collect::<Vec<_>>()).filter(|ring| !ring.is_empty())
        };
        self.alive.iter().filter_map(ring).collect()
    }

    pub fn cost(&self) -> i64 {
        self.alive.iter().map(|&index| cost(&self.points(self.line::<2>(index)))).sum()
    }

    /// This vertex and those that follow it.
    pub fn line<const N: usize>(&self, mut index: usize) -> [usize; N] {
        std::array::from_fn(|_| {
            let next = self.vertices[index].next;
            std::mem::replace(&mut index, next)
        })
    }

    pub fn points<const N: usize>(&self, line: [usize; N]) -> [Point; N] {
        line.map(|index| self.vertices[index].at)
    }

    pub fn holds(&self, point: Point) -> bool {
        (0..=self.limit[0]).contains(&point[0]) && (0..=self.limit[1]).contains(&point[1])
    }

    pub fn remove(&mut self, index: usize) {
        let Vertex { previous, next, .. } = self.vertices[index];
        (self.vertices[previous].next, self.vertices[next].previous) = (next, previous);
        self.alive.retain(|&other| other != index);
    }

    /// Whether a line can take another course between its ends, and neither meet nor pass over any other part.
    pub fn may_become(&self, old: &[usize], new: &[Point]) -> bool {
        let (first, last) = (old[0], old[old.len() - 1]);
        let inner = new[1..new.len() - 1].iter().rev().copied();
        let swept: Vec<Point> = old.iter().map(|&index| self.vertices[index].at).chain(inner).collect();
        let low = swept.iter().fold([i32::MAX; 2], |all, one| [all[0].min(one[0]), all[1].min(one[1])]);
        let high = swept.iter().fold([0; 2], |all, one| [all[0].max(one[0]), all[1].max(one[1])]);
        let is_in_the_way = |&index: &usize| {
            let Vertex { at: from, next, .. } = self.vertices[index];
            let to = self.vertices[next].at;
            let is_apart = |axis: usize| from[axis].max(to[axis]) < low[axis] || from[axis].min(to[axis]) > high[axis];
            if is_apart(0) || is_apart(1) || old[..old.len() - 1].contains(&index) {
                return false;
            }
            let meets = |(place, edge): (usize, &[Point])| {
                let (leads, follows) = (place == 0 && next == first, place + 2 == new.len() && index == last);
                match (leads, follows) {
                    (true, _) => doubles_back(from, to, edge[1]),
                    (_, true) => doubles_back(edge[0], from, to),
                    _ => meet([edge[0], edge[1]], [from, to]),
                }
            };
            new.windows(2).enumerate().any(meets) || index != last && winds_around(&swept, from)
        };
        !new.windows(3).any(|three| doubles_back(three[0], three[1], three[2])) && !self.alive.iter().any(is_in_the_way)
    }
}

fn doubles_back(a: Point, b: Point, c: Point) -> bool {
    let along = |axis: usize| i64::from(b[axis] - a[axis]) * i64::from(c[axis] - b[axis]);
    turn(a, b, c) == 0 && along(0) + along(1) <= 0
}

fn meet([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
    let overlap =
        |axis: usize| a[axis].max(b[axis]) >= c[axis].min(d[axis]) && c[axis].max(d[axis]) >= a[axis].min(b[axis]);
    let straddle = |a, b, c, d| turn(a, b, c).signum() * turn(a, b, d).signum() <= 0;
    overlap(0) && overlap(1) && straddle(a, b, c, d) && straddle(c, d, a, b)
}

fn winds_around(ring: &[Point], point: Point) -> bool {
    let crossing = |(&a, &b): (&Point, &Point)| match (a[1] <= point[1], b[1] <= point[1], turn(a, b, point).signum()) {
        (true, false, 1) => 1,
        (false, true, -1) => -1,
        _ => 0,
    };
    ring.iter().zip(ring.iter().cycle().skip(1)).map(crossing).sum::<i32>() != 0
}
