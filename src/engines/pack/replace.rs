//! Where a new asset meets an entry that a pack has. An atlas takes the place of the one that had its key, and keeps
//! all else that the entry said. Any other meeting would hide one of the two.

use serde_json::Value;

use super::{Entry, Pack};
use crate::catalog::{Asset, Kind};
use crate::refs::References;
use crate::{Context, Diagnostic, ProjectPath, Result};

/// The fields that say which files an atlas has.
const FILES: [&str; 10] = [
    "type",
    "url",
    "atlasURL",
    "textureURL",
    "atlasExtension",
    "textureExtension",
    "path",
    "baseURL",
    "src",
    "aigrette",
];

/// The places of the pack's atlases that have this atlas's key, the last first.
pub fn namesakes(pack: &Pack, asset: &Asset) -> Result<Vec<(usize, usize)>> {
    let (name, is_atlas, mut places) = (asset.key(), asset.kind == Kind::Atlas, Vec::new());
    for (number, section) in pack.sections().iter().enumerate().rev() {
        for (index, entry) in
            section.entries.iter().enumerate().rev().filter(|(_, one)| one.keys().any(|key| key == name))
        {
            let holds_frames = match entry.kind() {
                "" => entry.fields()["src"].to_string().contains(".json"),
                _ if !is_atlas && asset.type_name != "image" => continue,
                "atlas" | "atlasPCT" | "atlasXML" | "multiatlas" | "unityAtlas" => true,
                "image" | "spritesheet" | "svg" | "aseprite" | "bitmapFont" => false,
                // Phaser loads a descriptor as the JSON file of its key.
                "json" if is_atlas && asset.type_name != "pct" => false,
                _ => continue,
            };
            let refuse = |cause: String, remedy: &str| Err(entry.locate(Diagnostic::error(cause)).help(remedy));
            if !(is_atlas && holds_frames) {
                let cause = format!("this entry has the key `{name}`, and so would {}", asset.listing.url);
                return refuse(cause, "rename one, or list the files under the `exclude` of `scan`");
            }
            if !entry.fields()["normalMap"].is_null() || entry.fields()["textureURL"].is_array() {
                return refuse(
                    format!("the normal map of `{name}` would not fit its new layout"),
                    "keep that atlas as it is",
                );
            }
            places.push((number, index));
        }
    }
    Ok(places)
}

/// The old entry, with the files of the new.
pub fn successor(old: &Entry, new: &Entry) -> Entry {
    let mut fields = old.fields().as_object().cloned().unwrap_or_default();
    fields.retain(|key, _| !FILES.contains(&key.as_str()) || !new.fields()[key].is_null());
    fields.get_mut("data").and_then(Value::as_object_mut).map(|data| data.shift_remove("imageFilename"));
    let files = new.fields().as_object().into_iter().flatten().filter(|(key, _)| FILES.contains(&key.as_str()));
    fields.extend(files.map(|(key, value)| (key.clone(), value.clone())));
    Entry::new(fields.into())
}

/// A warning if the old descriptor is still there, and has a kind of setting that the new atlas lacks.
pub fn lost_settings(
    (pack, old): (&ProjectPath, &Entry),
    new: &Asset,
    references: &References,
    cx: &Context,
) -> Option<Diagnostic> {
    fn has(value: &Value, is_wanted: &dyn Fn(&str, &Value) -> bool) -> bool {
        match value {
            Value::Object(fields) => fields.iter().any(|(key, inner)| is_wanted(key, inner) || has(inner, is_wanted)),
            _ => value.as_array().into_iter().flatten().any(|inner| has(inner, is_wanted)),
        }
    }
    let file = references.of_entry(pack, old).iter().find(|to| to.to().has_extension(&["json"]))?.to();
    let descriptor: Value = serde_json::from_str(&cx.file(file)?.contents().text().ok()?).ok()?;
    // Phaser's origin is the centre, and Pixi's the top left.
    let usual = if old.kind().is_empty() { 0.0 } else { 0.5 };
    let is_moved = |point: &Value| ["x", "y"].iter().any(|axis| point[axis].as_f64().is_some_and(|part| part != usual));
    let pivots = has(&descriptor, &|key, point| (key == "anchor" || key == "pivot" && usual > 0.0) && is_moved(point));
    let borders =
        has(&descriptor, &|key, value| ["scale9Borders", "borders"].contains(&key) && value["frame"].is_null());
    let first = new.variants.first()?;
    let lost = [(pivots && first.pivots.is_empty(), "pivot"), (borders && first.scale9grids.is_empty(), "nine-slice")];
    let (_, key) = lost.into_iter().find(|&(is_lost, _)| is_lost)?;
    let warning =
        Diagnostic::warning(format!("its frames have a `{key}`, and those of the new atlas `{}` have none", new.key()));
    Some(warning.file(file).help("state them in `rules`, and then delete this file"))
}
