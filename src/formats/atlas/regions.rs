//! What the reader of any atlas format gives: for each frame, the triangles that cut it from its page. Rectangles, rotated
//! rectangles, polygons and dice all come to that.

use foldhash::HashMap;

use super::{Atlas, Frame, Page, Pivot};
use crate::texture::{Corner, FrameGeometry, Mesh, Rect, Shape, Size};
use crate::{Diagnostic, Result};

/// What a descriptor says.
#[derive(Default)]
pub struct Regions {
    pub pages: Vec<PageHint>,
    pub frames: Vec<Region>,
    /// Other descriptors of the same atlas.
    pub linked: Vec<String>,
    /// The names of its animations.
    pub animations: Vec<String>,
}

/// How to find a page, and what it is like.
#[derive(Clone, Default, PartialEq)]
pub struct PageHint {
    /// Its path from the descriptor.
    pub file: Option<String>,
    /// In a Unity export, its PathID is one of these.
    pub path_ids: Vec<i64>,
    pub size: Option<Size>,
    pub is_premultiplied: bool,
}

/// It takes the size of the page, by which some formats count.
pub type Cut = Box<dyn Fn(Size) -> Result<FrameGeometry> + Send + Sync>;

pub struct Region {
    pub name: String,
    /// The index of its page and how to cut it, or what is wrong with this frame alone.
    pub cut: Result<(usize, Cut)>,
    pub pivot: Option<Pivot>,
    pub nine_slice: Option<Rect>,
}

impl Regions {
    pub(crate) fn push(
        &mut self,
        name: impl Into<String>,
        page: usize,
        geometry: Result<FrameGeometry>,
    ) -> &mut Region {
        let cut = geometry.map(|geometry| (page, Box::new(move |_| Ok(geometry.clone())) as Cut));
        self.push_cut(name.into(), cut)
    }

    pub(crate) fn push_cut(&mut self, name: String, cut: Result<(usize, Cut)>) -> &mut Region {
        self.frames.push_mut(Region { name, cut, pivot: None, nine_slice: None })
    }

    /// The index of this page, which is added if it is new.
    pub(crate) fn page(&mut self, hint: PageHint) -> usize {
        self.pages.iter().position(|page| *page == hint).unwrap_or_else(|| {
            self.pages.push(hint);
            self.pages.len() - 1
        })
    }
}

pub(crate) fn broken(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the descriptor is broken: {cause}")).help("export it again")
}

/// The triangles of a box of this size in a picture. On the page it starts at `from`, after so many quarter turns
/// clockwise.
pub(crate) fn quad(at: [f64; 2], [w, h]: [f64; 2], from: [f64; 2], turns: u32) -> [[Corner; 3]; 2] {
    let [a, b, c, d] = [[0.0, 0.0], [w, 0.0], [w, h], [0.0, h]].map(|[x, y]| {
        let [u, v] = [[x, y], [h - y, x], [w - x, h - y], [y, w - x]][turns as usize % 4];
        Corner { at: [at[0] + x, at[1] + y], uv: [from[0] + u, from[1] + v] }
    });
    [[a, b, c], [a, c, d]]
}

/// The triangles between corners, by three indices for each.
pub(crate) fn triangles(corners: &[Corner], indices: &[f64]) -> Result<Vec<[Corner; 3]>> {
    let corner = |index: f64| corners.get(index as usize).filter(|_| index >= 0.0 && index.fract() == 0.0).copied();
    let (whole, rest) = indices.as_chunks::<3>();
    let all: Option<Vec<_>> = whole.iter().map(|&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?])).collect();
    all.filter(|_| rest.is_empty()).ok_or_else(|| broken("a triangle has a vertex that the mesh lacks"))
}

/// Pairs up the numbers of a mesh's points in its picture and on its page.
pub(crate) fn corners(points: &[f64], uvs: &[f64]) -> Result<Vec<Corner>> {
    if points.len() != uvs.len() || !points.len().is_multiple_of(2) {
        return Err(broken("the vertices and the UVs of a mesh differ in number"));
    }
    Ok(points.as_chunks().0.iter().zip(uvs.as_chunks().0).map(|(&at, &uv)| Corner { at, uv }).collect())
}

impl From<&Atlas> for Regions {
    fn from(atlas: &Atlas) -> Self {
        let mut all = Self::default();
        for (index, Page { file, size, frames, animations, is_premultiplied, .. }) in atlas.pages.iter().enumerate() {
            let size = (size.area() > 0).then_some(*size);
            all.pages.push(PageHint {
                file: Some(file.clone()),
                size,
                is_premultiplied: *is_premultiplied,
                ..PageHint::default()
            });
            all.animations.extend(animations.iter().map(|animation| animation.name.clone()));
            for frame in frames {
                let region = all.push(&frame.name, index, Ok(frame.geometry()));
                (region.pivot, region.nine_slice) = (frame.pivot, frame.nine_slice);
            }
        }
        all
    }
}

impl Frame {
    /// The frame that these triangles show. It has a mesh, unless they are a rectangle that is upright or turned clockwise.
    pub(crate) fn from_geometry(name: &str, geometry: &FrameGeometry) -> Self {
        let whole = |point: [f64; 2]| point.map(|number| number.round() as u32);
        let (mut mesh, mut indices) = (Mesh::default(), HashMap::default());
        for triangle in &geometry.triangles {
            let triangle = triangle.map(|Corner { at, uv }| {
                *indices.entry((whole(at), whole(uv))).or_insert_with(|| {
                    mesh.vertices.push(whole(at));
                    mesh.uvs.push(whole(uv));
                    mesh.uvs.len() as u32 - 1
                })
            });
            mesh.triangles.push(triangle);
        }
        let ([w, h], Rect { x, y, .. }) = (whole(geometry.size), mesh.bounds());
        let mut frame = Self::new(name, x, y, Shape { source: Size { w, h }, kept: Rect::around(&mesh.vertices) });
        let corners = |geometry: &FrameGeometry| {
            Vec::from_iter(geometry.triangles.as_flattened().iter().map(|corner| (whole(corner.at), whole(corner.uv))))
        };
        for is_rotated in [false, true] {
            frame.rotated = is_rotated;
            if corners(&frame.geometry()) == corners(geometry) {
                return frame;
            }
        }
        Self { rotated: false, mesh: Some(mesh), ..frame }
    }

    pub(crate) fn geometry(&self) -> FrameGeometry {
        let (Shape { source, kept }, exact) = (self.shape, |pair: [u32; 2]| pair.map(f64::from));
        let triangles = match &self.mesh {
            Some(Mesh { vertices, uvs, triangles }) => {
                let corner =
                    |index: u32| Corner { at: exact(vertices[index as usize]), uv: exact(uvs[index as usize]) };
                triangles.iter().map(|triangle| triangle.map(corner)).collect()
            }
            None => {
                let turns = u32::from(self.rotated) * if self.is_counter_clockwise { 3 } else { 1 };
                quad(exact([kept.x, kept.y]), exact([kept.w, kept.h]), exact([self.x, self.y]), turns).into()
            }
        };
        FrameGeometry { size: exact([source.w, source.h]), triangles }
    }
}
