//! The JSON hash, the JSON array and the multiatlas, with meshes or without.

use serde_json::Value;

use super::fields::{is_set, list, numbers, pair, size};
use super::{Cutouts, PageClues, broken, corners, quad, triangles};
use crate::Result;
use crate::texture::Cutting;

/// `None` for other JSON, which may well have `frames` too.
pub(super) fn read(top: &Value) -> Option<Cutouts> {
    let several = list(&top["textures"]).iter().map(|texture| (texture, &texture["frames"]));
    let (mut all, mut is_atlas) = (Cutouts::default(), false);
    for (meta, frames) in several.chain([(&top["meta"], &top["frames"])]).filter(|(_, frames)| !frames.is_null()) {
        let file = meta["image"].as_str().map(str::to_owned);
        let page = all.page(PageClues {
            file,
            size: pair(&meta["size"], ["w", "h"]).ok().and_then(size),
            ..PageClues::default()
        });
        let by_key = frames.as_object().into_iter().flatten().map(|(name, frame)| (name.clone(), frame));
        let in_order = list(frames).iter().enumerate().map(|(index, frame)| {
            (
                frame["filename"].as_str().or(frame["name"].as_str()).map_or_else(|| index.to_string(), str::to_owned),
                frame,
            )
        });
        is_atlas |= meta["image"].is_string();
        for (name, frame) in by_key.chain(in_order) {
            is_atlas |= frame["frame"].is_object();
            all.push(name, page, cutting(frame));
        }
    }
    all.linked =
        list(&top["meta"]["related_multi_packs"]).iter().filter_map(|name| Some(name.as_str()?.to_owned())).collect();
    is_atlas.then_some(all)
}

fn cutting(frame: &Value) -> Result<Cutting> {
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
    Ok(Cutting { size: if has_source { pair(&frame["sourceSize"], ["w", "h"])? } else { size }, triangles })
}
