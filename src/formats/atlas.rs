//! What every atlas descriptor says, whatever its format.

use serde::{Deserialize, Serialize};

use super::animation::Animation;
use crate::texture::{Mesh, Rect, Shape, Size};
use crate::{Diagnostic, Result};

/// The names that Phaser uses itself in a texture's table of frames.
pub(super) const PHASERS_NAMES: [&str; 3] = ["__proto__", "__BASE", "hasOwnProperty"];

/// Pages, and the frames on them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Atlas {
    /// The pages, in the order of their indices.
    pub pages: Vec<Page>,
}

/// One image of an atlas.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Page {
    /// The image's URL, from the descriptor's folder.
    pub file: String,
    /// The image's size.
    pub size: Size,
    /// The border around each frame.
    pub padding: u32,
    /// The frames. Duplicates have the same rectangle.
    pub frames: Vec<Frame>,
    /// Its pixels for each unit of the game. Only the JSON formats state it.
    pub scale: f64,
    /// The animations that lie on it whole. Only a JSON hash has them.
    pub animations: Vec<Animation>,
}

impl Page {
    /// A page with no frames yet.
    pub fn new(file: impl Into<String>, size: Size, padding: u32) -> Self {
        Self { file: file.into(), size, padding, frames: Vec::new(), scale: 1.0, animations: Vec::new() }
    }
}

/// The point around which a frame turns, in parts of its untrimmed size from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pivot {
    /// From 0 at the left edge to 1 at the right.
    pub x: f64,
    /// From 0 at the top to 1 at the bottom.
    pub y: f64,
}

/// A named picture on a page.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The key by which a game asks for it.
    pub name: String,
    /// The left edge on the page.
    pub x: u32,
    /// The top edge on the page.
    pub y: u32,
    /// The size of the source, and the part of it that the page holds.
    pub shape: Shape,
    /// The centre that stretches in a nine-slice image, within the source. PCT has no field for it.
    pub nine_slice: Option<Rect>,
    /// Only the JSON formats and a tpsheet have a field for it.
    pub pivot: Option<Pivot>,
    /// Whether it is stored a quarter turn clockwise. Only a JSON hash can say so.
    pub rotated: bool,
    /// The triangles that show it, since its rectangle may hold parts of others. PCT and Egret's sheets have none.
    pub mesh: Option<Mesh>,
}

impl Frame {
    /// A frame with its top-left corner at `x`, `y`.
    pub fn new(name: impl Into<String>, x: u32, y: u32, shape: Shape) -> Self {
        Self { name: name.into(), x, y, shape, nine_slice: None, pivot: None, rotated: false, mesh: None }
    }

    /// Where it lies on the page.
    pub fn rect(&self) -> Rect {
        let size = self.shape.kept.size();
        let plain = || Rect::at(self.x, self.y, if self.rotated { size.turned() } else { size });
        self.mesh.as_ref().map_or_else(plain, Mesh::bounds)
    }

    pub(super) fn check_rectangle(&self, format: &str) -> Result<()> {
        let error = || Diagnostic::error(format!("{format} cannot hold the mesh of {:?}", self.name));
        if self.mesh.is_some() {
            Err(error().help("write a JSON hash or a multiatlas"))
        } else {
            self.check_upright(format)
        }
    }

    pub(super) fn check_upright(&self, format: &str) -> Result<()> {
        let error = || Diagnostic::error(format!("{format} cannot hold the rotated frame {:?}", self.name));
        if self.rotated { Err(error().help("lay it out upright, or write a JSON hash")) } else { Ok(()) }
    }
}
