//! The options of `audio`.

use std::collections::BTreeMap;

use aigrette::{Globs, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::super::refusal::refuse;
use super::super::rule_globs::{one_or_more, one_or_more_globs};

/// Gives the sounds of manifests and of `url-map` a smaller variant. Each source stays as the fallback.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct AudioOptions {
    /// The format to write.
    encoding: AudioEncoding,
    /// For Opus, in kbit/s, from 6 to 510 [default: 64 for stereo, 48 for mono]
    bitrate: Option<u32>,
    /// 1 mixes the channels into mono, and 2 keeps stereo [default: mono if both channels are the same]
    channels: Option<usize>,
    /// Audio sprites by their keys, each with the globs of its sounds. They are for Phaser and Pixi.
    pub sprites: BTreeMap<String, Globs>,
    /// Options for some sounds or sprites. The last rule that matches wins.
    pub rules: Vec<AudioRule>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AudioEncoding {
    /// Lossy Opus, in an Ogg file.
    #[default]
    Opus,
    /// Lossless FLAC.
    Flac,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AudioRule {
    /// Globs for the paths of sounds, or for the keys of sprites.
    #[serde(rename = "match", deserialize_with = "one_or_more")]
    #[schemars(schema_with = "one_or_more_globs")]
    pub globs: Globs,
    /// As the options of these names.
    encoding: Option<AudioEncoding>,
    /// As the options of these names.
    bitrate: Option<u32>,
    /// As the options of these names.
    channels: Option<usize>,
}

/// What the options and the rules say of one sound.
#[derive(Clone, Copy, Serialize)]
pub struct SoundSettings {
    pub encoding: AudioEncoding,
    pub bitrate: Option<u32>,
    pub channels: Option<usize>,
}

impl AudioOptions {
    pub fn check(&self) -> Result<()> {
        let rules = self.rules.iter().map(|rule| (rule.encoding, rule.bitrate, rule.channels));
        let has_opus = self.encoding == AudioEncoding::Opus
            || self.rules.iter().any(|rule| rule.encoding == Some(AudioEncoding::Opus));
        for (encoding, bitrate, channels) in rules.chain([(None, self.bitrate, self.channels)]) {
            if bitrate.is_some_and(|kilobits| !(6..=510).contains(&kilobits)) {
                return refuse("`bitrate` is out of range", "give kbit/s from 6 to 510, such as 64");
            } else if bitrate.is_some() && (!has_opus || encoding == Some(AudioEncoding::Flac)) {
                return refuse("FLAC has no `bitrate`", "drop it, or choose the `encoding` `opus`");
            } else if channels.is_some_and(|channels| !(1..=2).contains(&channels)) {
                return refuse("`channels` is out of range", "choose 1 for mono, or 2 for stereo");
            }
        }
        match self.sprites.keys().find(|key| key.trim().is_empty() || key.contains([',', '#'])) {
            Some(key) => refuse(
                &format!("`{key}` cannot be the key of a sprite"),
                "choose one that is not empty, and has no `,` or `#`",
            ),
            None => Ok(()),
        }
    }

    /// The settings after these rules, which are given by their indices.
    pub fn settings(&self, rules: impl Iterator<Item = usize>) -> SoundSettings {
        let start = SoundSettings { encoding: self.encoding, bitrate: self.bitrate, channels: self.channels };
        rules.map(|rule| &self.rules[rule]).fold(start, |so_far, rule| SoundSettings {
            encoding: rule.encoding.unwrap_or(so_far.encoding),
            bitrate: rule.bitrate.or(so_far.bitrate),
            channels: rule.channels.or(so_far.channels),
        })
    }
}

impl AudioEncoding {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Opus => "opus",
            Self::Flac => "flac",
        }
    }
}
