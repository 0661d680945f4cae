//! What every atlas descriptor says, whatever its format.

use serde::{Deserialize, Serialize};

use crate::formats::animation::Animation;
use crate::texture::{Mesh, Rect, Shape, Size};
use crate::{Diagnostic, Result};

/// The names that Phaser uses itself in a texture's table of frames.
pub(crate) const PHASERS_NAMES: [&str; 3] = ["__proto__", "__BASE", "hasOwnProperty"];

/// Pages, and the frames on them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Atlas {
    /// The atlas's name, such as `ui`.
    pub name: String,
    /// The pages, in the order of their indices.
    pub pages: Vec<Page>,
    #[doc(hidden)]
    pub placement: Placement,
}

/// Where a descriptor stands among the files of its atlas.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    /// The file names of all descriptors of the atlas, and the index of this one.
    pub descriptors: Vec<String>,
    pub index: usize,
    /// Whether a manifest may list each page.
    pub is_listed: bool,
    /// Egret's texture scale factor, if the game has one.
    pub texture_scale: Option<f64>,
}

/// One image of an atlas.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Page {
    /// The image's URL, from the descriptor's folder.
    pub file: String,
    /// The URL of the image that has the normal maps of its frames, in the same places.
    pub normal_map: Option<String>,
    /// The image's size.
    pub size: Size,
    /// The border around each frame.
    pub padding: u32,
    /// The frames. Duplicates have the same rectangle.
    pub frames: Vec<Frame>,
    /// The scale, such as 2 for `@2x`.
    pub scale: f64,
    /// The animations whose frames are all on this atlas page.
    pub animations: Vec<Animation>,
    /// Whether its colours are multiplied by their alpha, as the option `premultiply` asks.
    pub is_premultiplied: bool,
    /// Whether an engine should draw it with no smoothing, as `resample = "nearest"` asks.
    pub is_pixel_art: bool,
}

impl Page {
    #[doc(hidden)]
    pub fn new(file: impl Into<String>, size: Size, padding: u32) -> Self {
        Self {
            file: file.into(),
            normal_map: None,
            size,
            padding,
            frames: Vec::new(),
            scale: 1.0,
            animations: Vec::new(),
            is_premultiplied: false,
            is_pixel_art: false,
        }
    }
}

/// The point around which a frame turns, as a fraction of its untrimmed size, from the top left.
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
    /// The index of its page.
    pub page: usize,
    /// The left edge on the page.
    pub x: u32,
    /// The top edge on the page.
    pub y: u32,
    /// The original size, and the trimmed rectangle inside it.
    pub shape: Shape,
    /// The centre that stretches in a nine-slice image, within the source.
    pub nine_slice: Option<Rect>,
    /// The point around which it turns, if the atlas states one.
    pub pivot: Option<Pivot>,
    /// How long an animation shows it, in milliseconds, if the artist's file says so.
    pub duration: Option<u32>,
    /// Whether it is stored a quarter turn clockwise, unless its format asks for
    /// [`counter_clockwise`](super::Capabilities::counter_clockwise).
    pub rotated: bool,
    #[doc(hidden)]
    pub is_counter_clockwise: bool,
    /// The triangles that show it, if it is not a plain rectangle. Its rectangle may then hold parts of other frames.
    pub mesh: Option<Mesh>,
}

impl Frame {
    #[doc(hidden)]
    pub fn new(name: impl Into<String>, x: u32, y: u32, shape: Shape) -> Self {
        let (nine_slice, pivot, duration, rotated, is_counter_clockwise, mesh) = Default::default();
        Self {
            name: name.into(),
            page: 0,
            x,
            y,
            shape,
            nine_slice,
            pivot,
            duration,
            rotated,
            is_counter_clockwise,
            mesh,
        }
    }

    /// Where it lies on the page. The width and the height of a rotated frame are swapped.
    pub fn rect(&self) -> Rect {
        let size = self.shape.kept.size();
        let plain = || Rect::at(self.x, self.y, if self.rotated { size.turned() } else { size });
        self.mesh.as_ref().map_or_else(plain, Mesh::bounds)
    }

    pub(crate) fn check_rectangle(&self, format: &str) -> Result<()> {
        let error = || Diagnostic::error(format!("{format} cannot hold the mesh of {:?}", self.name));
        if self.mesh.is_some() {
            Err(error().help("write a JSON hash or a multiatlas"))
        } else {
            self.check_upright(format)
        }
    }

    pub(crate) fn check_upright(&self, format: &str) -> Result<()> {
        let error = || Diagnostic::error(format!("{format} cannot hold the rotated frame {:?}", self.name));
        if self.rotated { Err(error().help("lay it out upright, or write a JSON hash")) } else { Ok(()) }
    }
}
