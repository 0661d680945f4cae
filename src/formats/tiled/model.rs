//! What Aigrette needs to know of a Tiled file, in the same terms for JSON and XML.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::texture::Size;
use crate::{Diagnostic, Result};

/// Spans of a text, each with what takes its place.
pub(super) type Edits = Vec<(Range<usize>, String)>;

/// How an image is cut into tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Grid {
    pub tile: Size,
    /// The pixels between the image's edge and the first tile.
    pub margin: u32,
    /// The pixels between two tiles.
    pub spacing: u32,
}

impl Grid {
    /// A grid from the values of these fields: a tile's width and height, the margin and the spacing. `None` is a missing field,
    /// and a value that is no number is NaN.
    pub fn checked(fields: [(&str, Option<f64>); 4]) -> Result<Self> {
        const LARGEST: f64 = 65536.0;
        let mut numbers = [0; 4];
        for (index, (name, value)) in fields.into_iter().enumerate() {
            let (value, least) = (value.unwrap_or(0.0), if index < 2 { 1.0 } else { 0.0 });
            if !(least..=LARGEST).contains(&value) || value.fract() != 0.0 {
                return Err(Diagnostic::error(format!("`{name}` must be a whole number from {least} to {LARGEST}"))
                    .help("correct the value, or list this file under `exclude`"));
            }
            numbers[index] = value as u32;
        }
        let [w, h, margin, spacing] = numbers;
        Ok(Self { tile: Size { w, h }, margin, spacing })
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} tiles with margin {} and spacing {}", self.tile, self.margin, self.spacing)
    }
}

/// A tileset that is cut from one image. A collection of images is none.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tileset {
    pub name: String,
    /// The path of its image, as the file has it.
    pub image: String,
    /// The size that the image had when the file was saved.
    pub image_size: Option<Size>,
    pub grid: Grid,
    /// Whether one colour of the image stands for transparency.
    pub has_color_key: bool,
}

/// A map, a tileset file or a template.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TiledFile {
    pub is_json: bool,
    pub is_map: bool,
    pub tilesets: Vec<Tileset>,
    /// The paths of a map's external tilesets.
    pub external: Vec<String>,
    /// The paths in image layers, in collections of images and in properties.
    pub other_paths: Vec<String>,
}

/// The new layout of a tileset's image. Every tile keeps its column and its row, so tile ids, `columns` and `tilecount` stay true.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Regrid {
    pub margin: u32,
    pub spacing: u32,
    pub image_size: Size,
}

pub(super) fn no_tileset() -> Diagnostic {
    Diagnostic::error("that file is no tileset").help("open the map in Tiled, and choose the tileset's file again")
}
