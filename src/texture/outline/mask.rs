//! Which pixels an outline must hold, and the exact outline of those.

use super::super::spans::{Point, touched};

/// A grid of cells, each of which is in or out.
#[derive(Clone)]
pub(super) struct Mask {
    pub w: usize,
    pub h: usize,
    pub cells: Vec<bool>,
}

impl Mask {
    fn at(&self, x: i32, y: i32) -> bool {
        (x as usize) < self.w && (y as usize) < self.h && self.cells[y as usize * self.w + x as usize]
    }

    /// With every cell that is within `reach` of one that is in, across, down or both.
    pub fn grown(mut self, reach: usize) -> Self {
        let Self { w, h, .. } = self;
        for (lines, length, across, along) in [(h, w, w, 1), (w, h, 1, w)].into_iter().filter(|_| reach > 0) {
            for line in 0..lines {
                let place = |index: usize| line * across + index * along;
                let (inside, mut done) = (Vec::from_iter((0..length).filter(|&index| self.cells[place(index)])), 0);
                for index in inside {
                    let end = length.min(index.saturating_add(reach).saturating_add(1));
                    (done.max(index.saturating_sub(reach))..end).for_each(|near| self.cells[place(near)] = true);
                    done = end;
                }
            }
        }
        self
    }

    /// With one cell for each two by two.
    pub fn halved(&self) -> Self {
        let (w, h) = (self.w.div_ceil(2), self.h.div_ceil(2));
        let mut cells = vec![false; w * h];
        for (y, row) in self.cells.chunks(self.w).enumerate() {
            let pairs = cells[y / 2 * w..].iter_mut().zip(row.chunks(2));
            pairs.for_each(|(cell, pair)| *cell |= pair[0] | pair[pair.len() - 1]);
        }
        Self { w, h, cells }
    }

    /// The corners that its exact outline has, but for those on its edge.
    pub fn corners(&self) -> usize {
        let rows = self.cells.chunks(self.w).zip(self.cells.chunks(self.w).skip(1));
        let is_corner = |(above, below): &(&[bool], &[bool])| (above[0] ^ above[1]) != (below[0] ^ below[1]);
        rows.map(|(above, below)| above.windows(2).zip(below.windows(2)).filter(is_corner).count()).sum()
    }

    /// Adds cells until no two meet at a corner alone, so that no outline touches itself or another.
    pub fn close_corners(&mut self) {
        let (w, mut is_closed) = (self.w, false);
        while !std::mem::replace(&mut is_closed, true) {
            for at in (1..self.h).flat_map(|y| (1..w).map(move |x| y * w + x)) {
                let [a, b, c, d] = [at - w - 1, at - w, at - 1, at].map(|at| self.cells[at]);
                if a == d && b == c && a != b {
                    self.cells[if a { at - 1 } else { at }] = true;
                    is_closed = false;
                }
            }
        }
    }

    /// The corners of each island, clockwise on a screen, and those of each hole the other way.
    pub fn rings(&self) -> Vec<Vec<Point>> {
        let (mut rings, mut has_top) = (Vec::new(), vec![false; self.cells.len()]);
        for (x, y) in (0..self.h as i32).flat_map(|y| (0..self.w as i32).map(move |x| (x, y))) {
            if !self.at(x, y) || self.at(x, y - 1) || has_top[y as usize * self.w + x as usize] {
                continue;
            }
            let (mut ring, mut point, mut direction) = (Vec::new(), [x, y], [1, 0]);
            while ring.is_empty() || (point, direction) != ([x, y], [1, 0]) {
                if direction == [1, 0] {
                    has_top[point[1] as usize * self.w + point[0] as usize] = true;
                }
                point = [point[0] + direction[0], point[1] + direction[1]];
                let (right, left) = ([-direction[1], direction[0]], [direction[1], -direction[0]]);
                let is_in = |side: Point| {
                    self.at(point[0] + (direction[0] + side[0] - 1) / 2, point[1] + (direction[1] + side[1] - 1) / 2)
                };
                if is_in(left) || !is_in(right) {
                    direction = if is_in(left) { left } else { right };
                    ring.push(point);
                }
            }
            rings.push(ring);
        }
        rings
    }

    /// Whether the triangle covers no part of a cell that is in.
    pub fn is_clear(&self, triangle: [Point; 3]) -> bool {
        touched(triangle).all(|(y, run)| !self.cells[y * self.w..][run].contains(&true))
    }
}
