//! The JSON hash that Phaser, Pixi and most other engines read: one page, and its frames by name.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::atlas::fields::{is_set, list, numbers, pair, size};
use super::atlas::json_frame::Fields;
use super::atlas::regions::{PageHint, Regions, broken, corners, quad, triangles};
use super::atlas::{Atlas, AtlasFormat, Capabilities, Loader};
use super::{Page, Pivot};
use crate::Result;
use crate::engines::gpu::GpuEngine;
use crate::texture::{FrameGeometry, Size};

/// The format `json`.
pub(super) struct JsonHash;

impl AtlasFormat for JsonHash {
    fn extension(&self) -> &str {
        "json"
    }

    fn write(&self, atlas: &Atlas) -> Result<String> {
        write(&atlas.pages[0], Vec::new())
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            rotation: true,
            outlines: true,
            meshes: true,
            pivots: true,
            nine_slices: true,
            animations: true,
            ..Default::default()
        }
    }

    fn loader(&self) -> Loader {
        Loader {
            description: "The JSON hash that most engines read: a descriptor for each page.",
            resource_type: "atlas",
            has_animation_file: true,
            gpu_engines: &[GpuEngine::Phaser3, GpuEngine::Phaser4, GpuEngine::Pixi, GpuEngine::PixiPremultiplied],
            ..Loader::PLAIN
        }
    }
}

#[derive(Serialize)]
struct JsonHashFile<'a> {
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
    /// How often each imported animation plays again, unless it loops.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    repeats: BTreeMap<&'a str, i32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related_multi_packs: Vec<Value>,
}

fn by_name<S: Serializer>(page: &Page, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(page.frames.iter().map(|frame| (&frame.name, Fields::of(frame, page.scale))))
}

/// Writes the descriptor of one page. `others` is its `related_multi_packs`.
pub(crate) fn write(page: &Page, others: Vec<Value>) -> Result<String> {
    let (image, size, scale) = (&*page.file, page.size, page.scale.to_string());
    let ending = page.animations.iter().filter(|animation| animation.repeat >= 0 && !animation.durations.is_empty());
    let repeats = ending.map(|animation| (&*animation.name, animation.repeat)).collect();
    let meta = Meta { image, format: "RGBA8888", size, scale, repeats, related_multi_packs: others };
    let animations = page.animations.iter().map(|animation| (&*animation.name, &*animation.frames)).collect();
    Ok(serde_json::to_string(&JsonHashFile { frames: page, animations, meta })?)
}

/// Reads a JSON hash, a JSON array or a multiatlas, with meshes or without.
pub(super) fn regions(top: &Value) -> Regions {
    let several = list(&top["textures"]).iter().map(|texture| (texture, &texture["frames"]));
    let mut all = Regions::default();
    for (meta, frames) in several.chain([(&top["meta"], &top["frames"])]).filter(|(_, frames)| !frames.is_null()) {
        let file = meta["image"].as_str().map(str::to_owned);
        let page = all.page(PageHint {
            file,
            size: pair(&meta["size"], ["w", "h"]).ok().and_then(size),
            ..PageHint::default()
        });
        let by_key = frames.as_object().into_iter().flatten().map(|(name, frame)| (name.clone(), frame));
        let in_order = list(frames).iter().enumerate().map(|(index, frame)| {
            (
                frame["filename"].as_str().or(frame["name"].as_str()).map_or_else(|| index.to_string(), str::to_owned),
                frame,
            )
        });

        for (name, frame) in by_key.chain(in_order) {
            let region = all.push(name, page, geometry(frame));
            region.pivot = ["anchor", "pivot"].iter().find_map(|key| Pivot::deserialize(&frame[key]).ok());
            region.nine_slice = Deserialize::deserialize(&frame["scale9Borders"]).ok();
        }
    }
    all.linked =
        list(&top["meta"]["related_multi_packs"]).iter().filter_map(|name| Some(name.as_str()?.to_owned())).collect();
    let tags = list(&top["meta"]["frameTags"]).iter().filter_map(|tag| tag["name"].as_str());
    let animations = top["animations"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
    all.animations = animations.chain(tags).map(str::to_owned).collect();
    all
}

fn geometry(frame: &Value) -> Result<FrameGeometry> {
    let (from, size) = (pair(&frame["frame"], ["x", "y"])?, pair(&frame["frame"], ["w", "h"])?);
    let has_mesh = !list(&frame["triangles"]).is_empty();
    if !has_mesh && !list(&frame["verticesUV"]).is_empty() {
        return Err(broken("its mesh has no `triangles`"));
    }
    // Phaser goes by `trimmed`, and Pixi takes a frame that does not say for a trimmed one.
    let is_trimmed = frame["spriteSourceSize"].is_object() && (frame["trimmed"].is_null() || is_set(&frame["trimmed"]));
    let at = if is_trimmed { pair(&frame["spriteSourceSize"], ["x", "y"])? } else { [0.0; 2] };
    let has_source = (is_trimmed || has_mesh) && !frame["sourceSize"].is_null();
    let triangles = match has_mesh {
        true => triangles(
            &corners(&numbers(frame, "vertices")?, &numbers(frame, "verticesUV")?)?,
            &numbers(frame, "triangles")?,
        )?,
        false => quad(at.map(f64::round), size, from, is_set(&frame["rotated"]).into()).into(),
    };
    Ok(FrameGeometry { size: if has_source { pair(&frame["sourceSize"], ["w", "h"])? } else { size }, triangles })
}
