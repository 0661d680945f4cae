//! The JSON hash that Phaser, Pixi and most other engines read: one page, and its frames by name.

use serde::{Serialize, Serializer};

use super::{Frame, Page, json};
use crate::Result;
use crate::texture::{Rect, Size};

#[derive(Serialize)]
struct Descriptor<'a> {
    #[serde(serialize_with = "by_name")]
    frames: &'a [Frame],
    meta: Meta<'a>,
}

#[derive(Serialize)]
struct Meta<'a> {
    image: &'a str,
    format: &'static str,
    size: Size,
    scale: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Fields {
    frame: Rect,
    rotated: bool,
    trimmed: bool,
    sprite_source_size: Rect,
    source_size: Size,
    /// The nine-slice centre, as Phaser reads it.
    #[serde(skip_serializing_if = "Option::is_none")]
    scale9_borders: Option<Rect>,
}

fn by_name<S: Serializer>(frames: &[Frame], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(frames.iter().map(|frame| {
        let fields = Fields {
            frame: Rect::at(frame.x, frame.y, frame.shape.kept.size()),
            rotated: frame.rotated,
            trimmed: frame.shape.is_trimmed(),
            sprite_source_size: frame.shape.kept,
            source_size: frame.shape.source,
            scale9_borders: frame.nine_slice,
        };
        (&frame.name, fields)
    }))
}

/// Writes the descriptor of one page.
pub fn write(page: &Page) -> Result<String> {
    let meta = Meta { image: &page.file, format: "RGBA8888", size: page.size, scale: "1" };
    Ok(serde_json::to_string(&Descriptor { frames: &page.frames, meta })?)
}

/// The file of the page, if the text is such a descriptor.
pub(crate) fn page_name(text: &str) -> Option<String> {
    let root = json::parse(text).ok()?;
    let top = root.as_object().filter(|top| json::object(top, "frames").is_some())?;
    Some(json::string(json::object(top, "meta")?, "image")?.value.to_string())
}
