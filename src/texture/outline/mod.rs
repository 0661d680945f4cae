//! A few vertices around all that shows of a sprite. Each is a corner of pixels, and all sums are exact, so no part of a
//! visible pixel is ever outside.
//!
//! An outline starts exact. It then only grows, or is checked against the pixels. An outline's length has a price,
//! because no other sprite fits into a thin slit.

mod islands;
mod mask;
mod rings;
mod simplify;
mod trace;

use i_triangle::i_overlay::i_float::int::point::IntPoint;
use i_triangle::int::triangulatable::IntTriangulatable;
use serde::{Deserialize, Serialize};

use self::mask::Mask;
use super::mesh::{QUAD, corners};
use super::spans::{Point, Spans, turn};
use super::{Mesh, Shape, Size, Slot, Sprite};

/// Islands and holes within the kept part of a sprite, as triangles.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    size: Size,
    vertices: Vec<[u32; 2]>,
    triangles: Vec<[u32; 3]>,
}

impl Outline {
    /// All of a box.
    pub(super) fn quad(size: Size) -> Self {
        Self { size, vertices: corners(size).into(), triangles: QUAD.into() }
    }

    /// The outline of a sprite whose shape is [widened](Shape::widened) by `margin`, which it keeps all around. It has
    /// at most `max_vertices`, and is a quad where more gain next to nothing.
    pub fn of(sprite: &Sprite, margin: u32, max_vertices: u32) -> Self {
        let kept = sprite.shape().widened(margin).kept;
        if max_vertices <= 4 || sprite.is_blank() {
            return Self::quad(kept.size());
        }
        let cells = sprite.window(kept, 0).pixels().iter().map(|pixel| pixel[3] > 0).collect();
        let mask = Mask { w: kept.w as usize, h: kept.h as usize, cells }.grown(margin as usize);
        let Some(rings) = trace::trace(&mask, max_vertices as usize) else { return Self::quad(kept.size()) };
        let points = |ring: Vec<Point>| ring.into_iter().map(|[x, y]| IntPoint::new(x, y)).collect::<Vec<_>>();
        let shape: Vec<_> = rings.into_iter().map(points).collect();
        let found = shape.triangulate().into_delaunay().into_triangulation::<u32>();
        let vertices = found.points.iter().map(|point| [point.x as u32, point.y as u32]).collect();
        Self { size: kept.size(), vertices, triangles: found.indices.as_chunks().0.to_vec() }
    }

    /// Whether it is all of its box.
    pub(super) fn is_quad(&self) -> bool {
        self.area() == self.size.area()
    }

    /// The pixels that it covers.
    pub fn area(&self) -> u64 {
        self.corners(&Slot::default()).map(|[a, b, c]| turn(a, b, c).unsigned_abs()).sum::<u64>() / 2
    }

    /// The mesh of a sprite of this shape in this slot.
    pub fn mesh(&self, shape: Shape, slot: &Slot) -> Mesh {
        let on_page = self.vertices.iter().map(|&vertex| self.lying(vertex, slot));
        Mesh {
            vertices: self.vertices.iter().map(|[x, y]| [shape.kept.x + x, shape.kept.y + y]).collect(),
            uvs: on_page.map(|[x, y]| [slot.rect.x + x, slot.rect.y + y]).collect(),
            triangles: self.triangles.clone(),
        }
    }

    pub(super) fn size(&self) -> Size {
        self.size
    }

    /// Its triangles as they lie in a slot, from that slot's corner.
    pub(super) fn corners(&self, slot: &Slot) -> impl Iterator<Item = [Point; 3]> {
        let corner = |index: u32| self.lying(self.vertices[index as usize], slot).map(|value| value as i32);
        self.triangles.iter().map(move |triangle| triangle.map(corner))
    }

    /// The pixels that it needs for itself in a slot, from the corner of the border.
    pub(super) fn footprint(&self, slot: &Slot, border: u32) -> Spans {
        Spans::around(self.corners(slot), if slot.rotated { self.size.w } else { self.size.h }, border)
    }

    fn lying(&self, [x, y]: [u32; 2], slot: &Slot) -> [u32; 2] {
        let (Size { w, h }, [across, down]) = (self.size, slot.mirrored);
        let [x, y] = [if across { w - x } else { x }, if down { h - y } else { y }];
        if slot.rotated { [h - y, x] } else { [x, y] }
    }
}
