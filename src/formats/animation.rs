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
    /// The milliseconds for each of `frames`, if the artist's file has them. `frame_rate` is then their average.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub durations: Vec<u32>,
}

impl Animation {
    /// One that loops at 24 frames a second, which is Phaser's rate too.
    pub fn new(name: impl Into<String>, frames: Vec<String>) -> Self {
        Self { name: name.into(), frames, frame_rate: 24.0, repeat: -1, durations: Vec::new() }
    }
}

/// What Phaser's `load.animation` reads, for the frames of this texture.
pub fn write(texture: &str, animations: &[Animation]) -> String {
    write_with(|frame| json!({ "key": texture, "frame": frame }), animations)
}

/// Likewise, for frames that are loose images. `prefix` is what their section puts before each key.
pub(crate) fn write_loose(prefix: &str, animations: &[Animation]) -> String {
    write_with(|image| json!({ "key": format!("{prefix}{image}") }), animations)
}

fn write_with(address: impl Fn(&str) -> Value, animations: &[Animation]) -> String {
    let one = |Animation { name, frames, frame_rate, repeat, durations }: &Animation| {
        let mut frames: Vec<Value> = frames.iter().map(|frame| address(frame)).collect();
        // Older versions of Phaser 3 add a frame's duration to the time that the rate gives, so an even pace has only the rate.
        if durations.iter().any(|duration| *duration != durations[0]) {
            frames.iter_mut().zip(durations).for_each(|(frame, duration)| frame["duration"] = json!(duration));
        }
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
