//! Sets of pixels as runs in rows, and the pixels that a triangle touches.

use std::ops::Range;

/// A corner between pixels.
pub(super) type Point = [i32; 2];

/// Twice the area of a triangle, which is positive if it turns clockwise on a screen.
pub(super) fn turn(a: Point, b: Point, c: Point) -> i64 {
    i64::from(b[0] - a[0]) * i64::from(c[1] - a[1]) - i64::from(b[1] - a[1]) * i64::from(c[0] - a[0])
}

/// The whole numbers at or below, and at or above, where an edge crosses a row's line.
fn crossing(from: Point, to: Point, y: i32) -> (i32, i32) {
    let (along, rise) = ((to[0] - from[0]) * (y - from[1]), to[1] - from[1]);
    let below = from[0] + along.div_euclid(rise);
    (below, below + i32::from(along.rem_euclid(rise) != 0))
}

/// Each row, with the pixels of which the triangle covers any part.
pub(super) fn touched(mut corners: [Point; 3]) -> impl Iterator<Item = (usize, Range<usize>)> {
    corners.sort_unstable_by_key(|corner| corner[1]);
    let [top, middle, bottom] = corners;
    let rows = if turn(top, middle, bottom) == 0 { 0..0 } else { top[1]..bottom[1] };
    rows.map(move |y| {
        let (from, to) = if y < middle[1] { (top, middle) } else { (middle, bottom) };
        let ends = [y, y + 1].map(|y| [crossing(top, bottom, y), crossing(from, to, y)]);
        let (left, right) =
            ends.as_flattened().iter().fold((i32::MAX, 0), |all, end| (all.0.min(end.0), all.1.max(end.1)));
        (y as usize, left as usize..right as usize)
    })
}

/// Each row, with the pixels whose centres are within `reach` of the triangle across and down. All is moved by that.
fn within(corners: [Point; 3], reach: u32) -> impl Iterator<Item = (usize, Range<usize>)> {
    // In halves of a pixel, centres are odd.
    let (mut corners, far) = (corners.map(|corner| corner.map(|value| value * 2)), reach as i32 * 4);
    corners.sort_unstable_by_key(|corner| corner[1]);
    let [top, middle, bottom] = corners;
    (top[1] / 2..(bottom[1] + far) / 2).map(move |row| {
        let (first, last) = (top[1].max(2 * row + 1 - far), bottom[1].min(2 * row + 1));
        let ends = [first, middle[1].clamp(first, last), last].map(|y| {
            let is_above = y < middle[1] || middle[1] == bottom[1];
            [crossing(top, bottom, y), if is_above { crossing(top, middle, y) } else { crossing(middle, bottom, y) }]
        });
        let (left, right) =
            ends.as_flattened().iter().fold((i32::MAX, 0), |all, end| (all.0.min(end.1), all.1.max(end.0)));
        (row as usize, left as usize / 2..(right + far + 1) as usize / 2)
    })
}

/// For each row its runs, from left to right and apart.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Spans(pub Vec<Vec<Range<u32>>>);

impl Spans {
    /// The pixels of a mesh and of its border, from the border's corner. They are all that a linear filter reads, or
    /// with no border all that the mesh touches.
    pub fn around(triangles: impl Iterator<Item = [Point; 3]>, height: u32, border: u32) -> Self {
        let mut rows = vec![Vec::new(); (height + 2 * border) as usize];
        let mut add = |(y, run): (usize, Range<usize>)| rows[y].push(run.start as u32..run.end as u32);
        for triangle in triangles.filter(|&[a, b, c]| turn(a, b, c) != 0) {
            if border == 0 { touched(triangle).for_each(&mut add) } else { within(triangle, border).for_each(&mut add) }
        }
        Self(rows.into_iter().map(joined).collect())
    }

    pub fn area(&self) -> u64 {
        self.0.iter().flatten().map(|run| run.len() as u64).sum()
    }
}

fn joined(mut runs: Vec<Range<u32>>) -> Vec<Range<u32>> {
    runs.sort_unstable_by_key(|run| run.start);
    runs.dedup_by(|next, last| {
        let meets = next.start <= last.end;
        last.end = if meets { last.end.max(next.end) } else { last.end };
        meets
    });
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_triangle_touches_no_pixel_that_it_only_borders() {
        let rows: Vec<_> = touched([[0, 0], [4, 0], [0, 2]]).collect();
        assert_eq!(rows, [(0, 0..4), (1, 0..2)]);
        let rows: Vec<_> = touched([[3, 1], [0, 3], [3, 3]]).collect();
        assert_eq!(rows, [(1, 1..3), (2, 0..3)]);
        assert_eq!(touched([[0, 0], [1, 1], [3, 3]]).count(), 0);
    }
}
