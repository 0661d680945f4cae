//! The JSON hash that Phaser, Pixi and most other engines read: one page, and its frames by name.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Page;
use super::json_frame::Fields;
use crate::Result;
use crate::texture::Size;

#[derive(Serialize)]
struct Descriptor<'a> {
    #[serde(serialize_with = "by_name")]
    frames: &'a Page,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    animations: BTreeMap<&'a str, &'a [String]>,
    meta: Meta<'a>,
}

#[derive(Serialize)]
struct Meta<'a> {
    image: &'a str,
    format: &'static str,
    size: Size,
    scale: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related_multi_packs: Vec<Value>,
}

fn by_name<S: Serializer>(page: &Page, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(page.frames.iter().map(|frame| (&frame.name, Fields::of(frame, page.scale))))
}

/// Writes the descriptor of one page. Pixi loads the descriptors at the URLs in `others` with it.
pub fn write(page: &Page, others: &[String]) -> Result<String> {
    write_with(page, others.iter().map(|url| json!(url)).collect())
}

/// Writes the descriptor called `name` of a page after the first, in an atlas of so many `pages`.
///
/// When a Pixi manifest lists such a page, Pixi takes a cache key for each of the other pages from `related_multi_packs`,
/// and throws without that field. Real URLs would make a cycle, which cannot be hashed. So each key stands in a list of
/// its own, which Pixi does not try to load.
pub fn write_later_page(page: &Page, name: &str, pages: usize) -> Result<String> {
    write_with(page, (1..pages).map(|other| json!([format!("{name}:{other}")])).collect())
}

fn write_with(page: &Page, others: Vec<Value>) -> Result<String> {
    let (image, size, scale) = (&*page.file, page.size, page.scale.to_string());
    let meta = Meta { image, format: "RGBA8888", size, scale, related_multi_packs: others };
    let animations = page.animations.iter().map(|animation| (&*animation.name, &*animation.frames)).collect();
    Ok(serde_json::to_string(&Descriptor { frames: page, animations, meta })?)
}
