//! An outline in one of the ways that it may lie, prepared for the search.

use super::super::super::spans::{Point, Spans, turn};
use super::super::super::{Outline, Slot};

/// How far from the outline each ray looks, in units that grow slowly with the sprite.
const DISTANCES: [f64; 6] = [0.4, 1.2, 2.4, 4.0, 6.5, 10.0];
const MOST_RAYS: f64 = 64.0;
/// No ray reaches further from its form than this.
pub(super) const REACH: i32 = 256;

/// The pixels of a row from `start` up to `end`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PixelRun {
    pub y: i32,
    pub start: i32,
    pub end: i32,
}

pub(super) type Ray = [[i16; 2]; DISTANCES.len()];

/// All of it includes the border.
pub(super) struct Form {
    /// How it is turned.
    pub slot: Slot,
    pub w: i32,
    pub h: i32,
    pub area: u64,
    /// The longest comes first, and then others in an order that rules out a place soon.
    pub runs: Vec<PixelRun>,
    /// This many of them give a good idea of it.
    pub sketch: usize,
    /// Points that lead away from evenly spaced places on the outline. Each quarter of them goes all around it.
    pub rays: Vec<Ray>,
}

impl Form {
    pub fn new(outline: &Outline, slot: Slot, border: u32) -> Self {
        let (spans, size) = (outline.footprint(&slot, border), outline.size().padded(border));
        let size = if slot.rotated { size.turned() } else { size };
        let (w, h, area) = (size.w as i32, size.h as i32, spans.area());
        let rows = spans.0.iter().zip(0..);
        let run = |y, run: &std::ops::Range<u32>| PixelRun { y, start: run.start as i32, end: run.end as i32 };
        let mut runs: Vec<PixelRun> = rows.flat_map(|(row, y)| row.iter().map(move |each| run(y, each))).collect();
        let longest = runs.iter().copied().max_by_key(|run| run.end - run.start);
        let is_in_sketch = |run: &PixelRun| Some(*run) == longest || run.y == h - 1 || run.y % (h / 16).max(1) == 0;
        runs.sort_by_key(|run| (Some(*run) != longest, !is_in_sketch(run), run.y.cast_unsigned().reverse_bits()));
        let (sketch, rays) = (runs.partition_point(is_in_sketch), rays(&edges(outline, &slot), &spans, border));
        Self { slot, w, h, area, runs, sketch, rays }
    }
}

/// The edges that only one triangle has, with the inside to their right.
fn edges(outline: &Outline, slot: &Slot) -> Vec<[Point; 2]> {
    let clockwise = outline.corners(slot).map(|[a, b, c]| if turn(a, b, c) > 0 { [a, b, c] } else { [a, c, b] });
    let mut all: Vec<_> = clockwise.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    all.sort_unstable();
    all.iter().copied().filter(|&[from, to]| all.binary_search(&[to, from]).is_err()).collect()
}

/// It takes only sums, products and roots, which every machine rounds alike.
fn rays(edges: &[[Point; 2]], spans: &Spans, border: u32) -> Vec<Ray> {
    let vector = |[from, to]: &[Point; 2]| [0, 1].map(|axis| f64::from(to[axis] - from[axis]));
    let length = |[x, y]: [f64; 2]| (x * x + y * y).sqrt();
    let gap = (edges.iter().map(vector).map(length).sum::<f64>() / MOST_RAYS).max(6.0);
    let (unit, border) = ((0.4 * (spans.area() as f64).sqrt().sqrt()).min(24.0), f64::from(border));
    let is_own =
        |&[x, y]: &[i16; 2]| spans.0.get(y as usize).is_some_and(|row| row.iter().any(|run| run.contains(&(x as u32))));
    let (mut rays, mut along) = (Vec::new(), 1.0);
    for edge in edges {
        let whole = length(vector(edge));
        let ([x, y], [dx, dy]) =
            (edge[0].map(|value| f64::from(value) + border), vector(edge).map(|part| part / whole));
        while along < whole {
            let point =
                |far: f64| [x + dx * along + dy * far, y + dy * along - dx * far].map(|value| value.floor() as i16);
            let ray = DISTANCES.map(|distance| point(border + 0.5 + distance * unit));
            // In a narrow dent there is nothing to meet.
            rays.extend((!ray[..3].iter().any(is_own)).then_some(ray));
            along += gap;
        }
        along -= whole;
    }
    let mut order = Vec::from_iter(0..rays.len());
    order.sort_unstable_by_key(|index| (index % 4, *index));
    order.into_iter().map(|index| rays[index]).collect()
}
