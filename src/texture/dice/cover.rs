//! Covers the cells of a grid that have one label with few rectangles.

use std::cmp::Reverse;

use super::super::Rect;

/// Rectangles of cells, each with the label that all its cells have.
pub(super) fn cover<T: Copy + PartialEq>(mut labels: Vec<Option<T>>, columns: usize) -> Vec<(T, Rect)> {
    let mut found = Vec::new();
    // Each pass takes the largest rectangles that do not overlap, and leaves slivers for the next.
    while labels.iter().any(Option::is_some) {
        let mut all = largest(&labels, columns);
        all.sort_by_key(|rect| Reverse(rect.size().area()));
        let least = all[0].size().area().div_ceil(2);
        for rect in all.into_iter().take_while(|rect| rect.size().area() >= least) {
            let label = labels[rect.y as usize * columns + rect.x as usize];
            if let Some(label) = label.filter(|_| cells(rect, columns).all(|index| labels[index].is_some())) {
                cells(rect, columns).for_each(|index| labels[index] = None);
                found.push((label, rect));
            }
        }
    }
    found
}

/// The indices of the cells in a rectangle.
pub(super) fn cells(rect: Rect, columns: usize) -> impl Iterator<Item = usize> {
    (rect.y..rect.bottom()).flat_map(move |y| (rect.x..rect.right()).map(move |x| y as usize * columns + x as usize))
}

/// The rectangles of one label that can grow neither up nor sideways.
fn largest<T: Copy + PartialEq>(labels: &[Option<T>], columns: usize) -> Vec<Rect> {
    let (mut all, mut heights) = (Vec::new(), vec![0; columns]);
    for (y, row) in labels.chunks(columns).enumerate() {
        for (x, label) in row.iter().enumerate() {
            let goes_on = y > 0 && labels[(y - 1) * columns + x] == *label;
            heights[x] = if label.is_none() { 0 } else { heights[x] * u32::from(goes_on) + 1 };
        }
        // The left edges and heights of those that reach this far.
        let mut open: Vec<(usize, u32)> = Vec::new();
        for x in 0..=columns {
            let goes_on = x > 0 && x < columns && row[x] == row[x - 1];
            let (height, mut left) = (heights.get(x).copied().unwrap_or(0), x);
            while let Some((start, h)) = open.pop_if(|last| !goes_on || last.1 > height) {
                all.push(Rect { x: start as u32, y: y as u32 + 1 - h, w: (x - start) as u32, h });
                left = if goes_on { start } else { x };
            }
            if height > open.last().map_or(0, |last| last.1) {
                open.push((left, height));
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_rectangle_comes_first_and_labels_stay_apart() {
        let labels =
            ["aab..", "aaaab", "aaaab"].concat().chars().map(|label| (label != '.').then_some(label)).collect();
        let found = cover(labels, 5).into_iter().map(|(label, Rect { x, y, w, h })| (label, [x, y, w, h]));
        assert_eq!(
            Vec::from_iter(found),
            [('a', [0, 1, 4, 2]), ('a', [0, 0, 2, 1]), ('b', [4, 1, 1, 2]), ('b', [2, 0, 1, 1])]
        );
    }
}
