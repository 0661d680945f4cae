//! A frame as triangles.

use serde::{Deserialize, Serialize};

use super::{Rect, Size};

/// Triangles that show parts of a page at places in a source. Vertices are corners of pixels, with y pointing down,
/// and one pixel of the page shows as one pixel of the source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mesh {
    /// Where each vertex lies in the untrimmed source.
    pub vertices: Vec<[u32; 2]>,
    /// Where each lies on the page.
    pub uvs: Vec<[u32; 2]>,
    /// Three indices for each triangle, clockwise in the source.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// The box around its vertices on the page.
    pub fn bounds(&self) -> Rect {
        Rect::around(&self.uvs)
    }

    /// Adds a quad that shows this part of the source from this corner of the page.
    pub(super) fn push_quad(&mut self, part: Rect, x: u32, y: u32) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners(part.size()).map(|[u, v]| [part.x + u, part.y + v]));
        self.uvs.extend(corners(part.size()).map(|[u, v]| [x + u, y + v]));
        self.triangles.extend(QUAD.map(|triangle| triangle.map(|index| first + index)));
    }
}

/// The triangles between [`corners`].
pub(super) const QUAD: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

pub(super) fn corners(Size { w, h }: Size) -> [[u32; 2]; 4] {
    [[0, 0], [w, 0], [w, h], [0, h]]
}
