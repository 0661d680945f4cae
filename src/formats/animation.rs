//! Frames in the order in which they play, and Phaser's JSON for them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Named frames of one atlas, in their order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Animation {
    /// The name by which a game asks for it.
    pub name: String,
    /// The names of the frames.
    pub frames: Vec<String>,
    /// The frames in a second.
    pub frame_rate: f64,
    /// How often it plays again, or -1 for ever.
    pub repeat: i32,
}

impl Animation {
    /// One that loops at 24 frames a second, which is Phaser's rate too.
    pub fn new(name: impl Into<String>, frames: Vec<String>) -> Self {
        Self { name: name.into(), frames, frame_rate: 24.0, repeat: -1 }
    }
}

/// What Phaser's `load.animation` reads, for the frames of this texture.
pub fn write(texture: &str, animations: &[Animation]) -> String {
    let one = |Animation { name, frames, frame_rate, repeat }: &Animation| {
        let frames: Vec<Value> = frames.iter().map(|frame| json!({ "key": texture, "frame": frame })).collect();
        let frame_rate = super::json::number(*frame_rate);
        json!({ "key": name, "type": "frame", "frames": frames, "frameRate": frame_rate, "repeat": repeat })
    };
    json!({ "anims": animations.iter().map(one).collect::<Vec<_>>() }).to_string()
}

/// The keys of the animations in such a file.
pub(crate) fn keys(text: &str) -> Vec<String> {
    let top: Value = serde_json::from_str(text).unwrap_or_default();
    top["anims"].as_array().into_iter().flatten().filter_map(|one| Some(one["key"].as_str()?.to_owned())).collect()
}
