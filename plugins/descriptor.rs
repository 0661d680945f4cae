//! The frames and animations that a descriptor names.

use std::collections::BTreeSet;

use aigrette::formats::pct;
use aigrette::{Context, File, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Default, Serialize, Deserialize)]
pub struct Names {
    /// `None` if it is no atlas that we can read.
    pub frames: Option<BTreeSet<String>>,
    pub animations: BTreeSet<String>,
}

impl Names {
    pub fn add(&mut self, other: Self) {
        other.frames.into_iter().for_each(|frames| self.frames.get_or_insert_default().extend(frames));
        self.animations.extend(other.animations);
    }

    pub fn in_file(file: &File, cx: &Context) -> Result<Self> {
        cx.cached(file.contents(), |work| {
            work.describe(format_args!("the names in {}", file.path()), [file]);
            let text = file.contents().text().unwrap_or_default();
            Ok(match pct::read(&text) {
                Ok(atlas) => {
                    let frames = atlas.pages.into_iter().flat_map(|page| page.frames).map(|frame| frame.name);
                    Self { frames: Some(frames.collect()), ..Self::default() }
                }
                Err(_) => Self::in_json(&serde_json::from_str(&text).unwrap_or_default()),
            })
        })
    }

    pub fn in_json(top: &Value) -> Self {
        let names = |all: &Value, key: &str| -> Vec<String> {
            match all {
                Value::Object(table) => table.keys().cloned().collect(),
                _ => {
                    all.as_array().into_iter().flatten().filter_map(|one| Some(one[key].as_str()?.to_owned())).collect()
                }
            }
        };
        let frames = frames_of(top);
        let of_atlas = [names(&top["animations"], "name"), names(&top["meta"]["frameTags"], "name")];
        let animations = of_atlas.into_iter().filter(|_| frames.is_some()).flatten().chain(names(&top["anims"], "key"));
        Self { animations: animations.collect(), frames: frames.map(BTreeSet::from_iter) }
    }
}

/// The names of the frames, if this is a JSON hash, a JSON array or a multiatlas.
pub fn frames_of(top: &Value) -> Option<Vec<String>> {
    let pages = top["textures"].as_array().map_or(std::slice::from_ref(top), Vec::as_slice);
    let names = |page: &Value| match &page["frames"] {
        Value::Object(frames) => {
            frames.values().all(|one| one["frame"].is_object()).then(|| frames.keys().cloned().collect())
        }
        frames => frames.as_array()?.iter().map(|frame| Some(frame["filename"].as_str()?.to_owned())).collect(),
    };
    let frames: Vec<Vec<String>> = pages.iter().map(names).collect::<Option<_>>()?;
    Some(frames.concat()).filter(|frames| !frames.is_empty())
}
