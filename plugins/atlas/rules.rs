//! `rules`: options for some images or some atlases. Of the rules that state an option, the last that matches wins.

use aigrette::formats::Pivot;
use aigrette::texture::{Color, Effort, Encoding, Packer, Resampling};
use aigrette::{Diagnostic, Globs};
use schemars::JsonSchema;
use serde::Deserialize;

use super::super::encodings::Fallback;
use super::super::rule_globs::{one_or_more, one_or_more_globs};
use super::choices::{FormatName, FrameLayout, Keyed, Keys, MaxSize, Trim};

/// Declares the rule, with the keys that replace an option of a whole atlas.
macro_rules! rule {
    ($($key:ident: $kind:ty),* $(,)?) => {
        #[derive(Clone, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        pub struct Rule {
            /// Globs for the paths of images, or for the names of atlases.
            #[serde(rename = "match", deserialize_with = "one_or_more")]
            #[schemars(schema_with = "one_or_more_globs")]
            pub globs: Globs,
            /// With true an image is not merged. With false it is an error if it stays loose.
            loose: Option<bool>,
            /// The left, top, right and bottom borders, in the file's pixels. It is neither trimmed nor rotated.
            nine_slice: Option<[u16; 4]>,
            /// With true it is neither trimmed nor rotated, and is scaled so that its copies meet.
            tiled: Option<bool>,
            /// As the options of these names, for each image.
            keyed: Option<Keyed>,
            /// As the options of these names, for each image.
            pivot: Option<[f64; 2]>,
            /// As the options of these names, for each image.
            pub trim: Option<Trim>,
            /// As the options of these names, for each image.
            trim_margin: Option<u32>,
            /// As the options of these names, for each image.
            trim_threshold: Option<u8>,
            /// As the options of these names, for each image.
            rotate: Option<bool>,
            /// As the options of these names, for each image.
            max_vertices: Option<u32>,
            /// As the options of these names, for each image.
            color: Option<Color>,
            /// As the options of these names, for each image.
            resample: Option<Resampling>,
            /// As the options of these names, for each image.
            animations: Option<bool>,
            /// As the options of these names, for each image.
            frame_rate: Option<f64>,
            /// As the options of these names, for each image.
            repeat: Option<i32>,
            $(
                /// As the options of these names, for a whole atlas.
                pub $key: Option<$kind>,
            )*
        }
    };
}

/// Hands a macro the options that a rule can set for a whole atlas.
macro_rules! with_atlas_options {
    ($declare:ident) => {
        $declare! {
            format: FormatName, keys: Keys, strip_extensions: bool, effort: Effort, max_size: MaxSize, power_of_two: bool,
            fixed_size: bool, edge_padding: bool, normal_maps: bool,
            square: bool, multiple_of: u32, padding: u32, group_growth: u32, keep_animations: bool, packer: Packer,
            encoding: Encoding, fallback: Fallback, quality: u8, min_psnr: f64, dither: bool, bleed: bool, premultiply: bool,
            scales: Vec<f64>, source_scale: f64, layout: FrameLayout, mirror: bool, cell_size: u32,
            split_by_group: bool, may_grow: bool,
        }
    };
}
pub(super) use with_atlas_options;

with_atlas_options!(rule);

/// What the options and the rules say of one image.
#[derive(Clone, Copy)]
pub struct SpriteSettings {
    pub is_loose: bool,
    pub keyed: Keyed,
    pub pivot: Option<Pivot>,
    pub borders: Option<[u16; 4]>,
    /// The key of a rule that only a frame can honour.
    pub needs_frame: Option<&'static str>,
    pub is_tiled: bool,
    pub trim: Option<Trim>,
    pub trim_margin: Option<u32>,
    pub trim_threshold: Option<u8>,
    pub rotate: bool,
    pub max_vertices: Option<u32>,
    pub color: Color,
    pub resample: Resampling,
    pub animations: Option<bool>,
    pub frame_rate: Option<f64>,
    pub repeat: Option<i32>,
}

impl Rule {
    pub fn set_for_image(&self, to: &mut SpriteSettings) {
        let stated = self.pivot.map(|_| "`pivot`").or(self.nine_slice.map(|_| "`nine-slice`"));
        let stated = stated.or((self.loose == Some(false)).then_some("`loose = false`"));
        *to = SpriteSettings {
            is_loose: self.loose.unwrap_or(to.is_loose),
            keyed: self.keyed.unwrap_or(to.keyed),
            pivot: self.pivot.map(|[x, y]| Pivot { x, y }).or(to.pivot),
            borders: self.nine_slice.or(to.borders),
            // To be loose is itself a setting that wins over earlier ones.
            needs_frame: stated.or(to.needs_frame.filter(|_| self.loose != Some(true))),
            is_tiled: self.tiled.unwrap_or(to.is_tiled),
            trim: self.trim.or(to.trim),
            trim_margin: self.trim_margin.or(to.trim_margin),
            trim_threshold: self.trim_threshold.or(to.trim_threshold),
            rotate: self.rotate.unwrap_or(to.rotate),
            max_vertices: self.max_vertices.or(to.max_vertices),
            color: self.color.unwrap_or(to.color),
            resample: self.resample.unwrap_or(to.resample),
            animations: self.animations.or(to.animations),
            frame_rate: self.frame_rate.or(to.frame_rate),
            repeat: self.repeat.or(to.repeat),
        };
    }

    pub fn blame(&self, error: Diagnostic) -> Diagnostic {
        error.introduced(&format!("{self}:"))
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the rule for `{}`", self.globs.patterns().join("`, `"))
    }
}

impl SpriteSettings {
    pub fn asks_for_trim(&self) -> bool {
        self.trim.is_some() || self.trim_margin.is_some() || self.trim_threshold.is_some()
    }

    /// A scaled image fades out over the first transparent pixel around it, so a frame keeps that pixel by default.
    pub fn trim_margin(&self) -> u32 {
        self.trim_margin.unwrap_or(1)
    }

    pub fn max_vertices(&self) -> u32 {
        self.max_vertices.unwrap_or(40)
    }

    pub fn has_pace(&self) -> bool {
        self.frame_rate.is_some() || self.repeat.is_some()
    }

    /// Whether it may be a frame of an animation. To give a pace is to ask for that.
    pub fn is_animated(&self, by_default: bool) -> bool {
        self.animations.unwrap_or(by_default || self.has_pace())
    }
}
