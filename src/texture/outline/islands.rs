//! The shortest bridges that make one island of many.

use std::collections::VecDeque;

use petgraph::unionfind::UnionFind;

use super::mask::Mask;

const NONE: u32 = u32::MAX;

/// The cells of each bridge of a minimum spanning tree, from the shortest bridge to the longest.
pub(super) fn bridges(mask: &Mask) -> Vec<Vec<usize>> {
    let (w, count) = (mask.w, mask.cells.len());
    let neighbours = |at: usize| {
        let sides =
            [(!at.is_multiple_of(w), at.wrapping_sub(1)), (at % w + 1 < w, at + 1), (at >= w, at.wrapping_sub(w))];
        sides.into_iter().chain([(at + w < count, at + w)]).filter(|side| side.0).map(|side| side.1)
    };
    let mut islands = UnionFind::<u32>::new(count);
    let inside = || (0..count).filter(|&at| mask.cells[at]);
    let meeting = inside().flat_map(|at| neighbours(at).filter(move |&other| other < at).map(move |other| (at, other)));
    let joins = meeting.filter(|&(at, other)| mask.cells[other] && islands.union(other as u32, at as u32)).count();
    if joins + 1 >= inside().count() {
        return Vec::new();
    }

    // Every shore grows until it meets another.
    let (mut shore, mut queue, mut meetings) = (vec![NONE; count], VecDeque::from_iter(inside()), Vec::new());
    inside().for_each(|at| shore[at] = at as u32);
    let place = |at: u32| [at as usize % w, at as usize / w].map(|value| value as i64);
    while let Some(at) = queue.pop_front() {
        for other in neighbours(at) {
            if shore[other] == NONE {
                shore[other] = shore[at];
                queue.push_back(other);
            } else if shore[other] != shore[at] && !islands.equiv(shore[at], shore[other]) {
                let ([x, y], [u, v]) = (place(shore[at]), place(shore[other]));
                meetings.push(((x - u).pow(2) + (y - v).pow(2), shore[at], shore[other]));
            }
        }
    }
    meetings.sort_unstable();
    meetings.retain(|&(_, from, to)| islands.union(from, to));
    let line = |(_, from, to): (i64, u32, u32)| {
        let ([x, y], [u, v]) = (place(from), place(to));
        let (across, steps) = ((u - x).abs(), (u - x).abs() + (v - y).abs());
        let cell = |step: i64| {
            let gone = (step * across + steps / 2) / steps;
            (y + (step - gone) * (v - y).signum()) as usize * w + (x + gone * (u - x).signum()) as usize
        };
        (1..steps).map(cell).collect()
    };
    meetings.into_iter().map(line).collect()
}
