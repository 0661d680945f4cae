//! A frame back from its page. Each pixel is a copy of the one that its centre maps to: none is ever mixed or blended.

use super::decode::checked_size;
use super::image::Pixel;
use super::{Image, Size};
use crate::{Diagnostic, Result};

/// A centre this near to an edge is inside.
const SLACK: f64 = 1e-6;

/// A point of a picture, and the point of the page that it shows. Both are in pixels, with y pointing down.
#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub at: [f64; 2],
    pub uv: [f64; 2],
}

/// A picture as triangles of a page.
#[derive(Clone, Debug)]
pub struct FrameGeometry {
    pub size: [f64; 2],
    pub triangles: Vec<[Corner; 3]>,
}

/// How many times the triangles of a frame may cover it. Those of a real mesh do not overlap at all.
const MOST_OVERDRAW: u64 = 16;

impl FrameGeometry {
    /// Triangles that reach beyond the picture make it larger, so that nothing is lost.
    pub fn restore(&self, page: &Image) -> Result<Image> {
        let (Size { w, h }, corners) = (page.size(), self.triangles.as_flattened());
        let is_on_page = |&Corner { uv: [u, v], .. }: &Corner| {
            (-0.5..f64::from(w) + 0.5).contains(&u) && (-0.5..f64::from(h) + 0.5).contains(&v)
        };
        if !corners.iter().all(is_on_page) {
            let error = Diagnostic::error(format!("it reaches beyond its page of {}", page.size()));
            return Err(error.help("put the page beside the descriptor that was exported with it"));
        }
        let along = |axis: usize| corners.iter().map(move |corner| corner.at[axis].round());
        let start = [0, 1].map(|axis| along(axis).fold(0.0, f64::min));
        let [w, h] = [0, 1].map(|axis| (along(axis).fold(self.size[axis].round(), f64::max) - start[axis]) as u32);
        let size = checked_size(w, h).map_err(|error| error.help("export the descriptor again"))?;
        if self.triangles.iter().map(cost).sum::<f64>() > (size.area() * MOST_OVERDRAW + (1 << 24)) as f64 {
            let cause = format!("its triangles cover it over {MOST_OVERDRAW} times");
            return Err(Diagnostic::error(cause).help("export the descriptor again"));
        }
        let mut picture = Image::blank(size);
        for triangle in &self.triangles {
            let moved = triangle.map(|Corner { at, uv }| Corner { at: [at[0] - start[0], at[1] - start[1]], uv });
            copy(moved, page, &mut picture);
        }
        Ok(picture)
    }
}

/// The pixels and the rows that `copy` visits.
fn cost(triangle: &[Corner; 3]) -> f64 {
    let [a, b, c] = triangle.map(|corner| corner.at);
    let area = ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs() / 2.0;
    area + a[1].max(b[1]).max(c[1]) - a[1].min(b[1]).min(c[1])
}

fn copy([a, b, c]: [Corner; 3], page: &Image, picture: &mut Image) {
    let ([bx, by], [cx, cy]) = ([b.at[0] - a.at[0], b.at[1] - a.at[1]], [c.at[0] - a.at[0], c.at[1] - a.at[1]]);
    let area = bx * cy - by * cx;
    if !area.is_normal() {
        return;
    }
    let across = [0, 1].map(|axis| ((b.uv[axis] - a.uv[axis]) * cy - (c.uv[axis] - a.uv[axis]) * by) / area);
    let down = [0, 1].map(|axis| ((c.uv[axis] - a.uv[axis]) * bx - (b.uv[axis] - a.uv[axis]) * cx) / area);
    let centres =
        |low: f64, high: f64, most: u32| (low - 0.5 - SLACK).ceil() as u32..most.min((high + 0.5 + SLACK) as u32);
    let (size, limits) = (picture.size(), [page.size().w - 1, page.size().h - 1]);
    for row in centres(a.at[1].min(b.at[1]).min(c.at[1]), a.at[1].max(b.at[1]).max(c.at[1]), size.h) {
        let y = f64::from(row) + 0.5;
        let crossings = [(a.at, b.at), (b.at, c.at), (c.at, a.at)].into_iter().filter_map(|(from, to)| {
            let part = (y - from[1]) / (to[1] - from[1]);
            (-SLACK..=1.0 + SLACK).contains(&part).then(|| from[0] + part * (to[0] - from[0]))
        });
        let (left, right) = crossings.fold((f64::MAX, f64::MIN), |all, x| (all.0.min(x), all.1.max(x)));
        let run = centres(left, right, size.w);
        if run.is_empty() {
            continue;
        }
        let texel = |column: u32| {
            let (dx, dy) = (f64::from(column) + 0.5 - a.at[0], y - a.at[1]);
            [0, 1].map(|axis| ((a.uv[axis] + dx * across[axis] + dy * down[axis] + SLACK) as u32).min(limits[axis]))
        };
        let (first, last) = (texel(run.start), texel(run.end - 1));
        let to = &mut picture.row_mut(row)[run.start as usize..run.end as usize];
        if last == [first[0] + run.len() as u32 - 1, first[1]] {
            to.copy_from_slice(&page.row(first[1])[first[0] as usize..=last[0] as usize]);
        } else {
            to.iter_mut().zip(run.map(texel)).for_each(|(pixel, [u, v])| *pixel = page.row(v)[u as usize]);
        }
    }
}

impl Image {
    /// Divides colours by their alpha.
    #[doc(hidden)]
    pub fn unpremultiply(&mut self) {
        let is_translucent = |pixel: &&mut Pixel| (1..255).contains(&pixel[3]);
        for [r, g, b, a] in self.pixels_mut().iter_mut().filter(is_translucent) {
            let alpha = u32::from(*a);
            [*r, *g, *b] = [*r, *g, *b].map(|sample| ((u32::from(sample) * 255 + alpha / 2) / alpha).min(255) as u8);
        }
    }
}
