//! The fields of a frame that all JSON atlases share.

use serde::Serialize;

use super::{Frame, Pivot};
use crate::texture::{Rect, Size};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Fields<'a> {
    frame: Rect,
    rotated: bool,
    trimmed: bool,
    sprite_source_size: Rect,
    source_size: Size,
    /// Phaser and Pixi both read it under this name.
    #[serde(skip_serializing_if = "Option::is_none")]
    anchor: Option<Pivot>,
    /// In milliseconds, as in the JSON that Aseprite exports.
    #[serde(skip_serializing_if = "Option::is_none")]
    duration: Option<u32>,
    /// The nine-slice centre, as Phaser reads it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale9_borders: Option<Rect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub borders: Option<Borders>,
    #[serde(flatten)]
    mesh: Option<Triangles<'a>>,
}

#[derive(Serialize)]
struct Triangles<'a> {
    vertices: &'a [[u32; 2]],
    #[serde(rename = "verticesUV")]
    uvs: &'a [[u32; 2]],
    triangles: &'a [[u32; 3]],
}

/// Pixi's nine-slice borders. It takes them in the game's units, unlike all else.
#[derive(Serialize)]
pub(crate) struct Borders {
    left: serde_json::Number,
    top: serde_json::Number,
    right: serde_json::Number,
    bottom: serde_json::Number,
}

impl<'a> Fields<'a> {
    /// `scale` is the page's.
    pub fn of(frame: &'a Frame, scale: f64) -> Self {
        let borders = frame.nine_slice.map(|centre| {
            let sides = centre.margins_in(frame.shape.source);
            let [left, top, right, bottom] = sides.map(|side| crate::formats::json::number(f64::from(side) / scale));
            Borders { left, top, right, bottom }
        });
        let (rect, mesh) = (frame.rect(), frame.mesh.as_ref());
        let size = if frame.rotated { rect.size().turned() } else { rect.size() };
        Self {
            frame: Rect::at(rect.x, rect.y, size),
            rotated: frame.rotated,
            // Engines take the size of any other frame for that of its source.
            trimmed: frame.shape.is_trimmed() || size != frame.shape.source,
            sprite_source_size: frame.shape.kept,
            source_size: frame.shape.source,
            anchor: frame.pivot,
            duration: frame.duration,
            scale9_borders: frame.nine_slice,
            borders,
            mesh: mesh.map(|mesh| Triangles { vertices: &mesh.vertices, uvs: &mesh.uvs, triangles: &mesh.triangles }),
        }
    }
}
