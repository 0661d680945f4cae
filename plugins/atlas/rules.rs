//! `rules`: options for some images or some atlases. Of the rules that state an option, the last that matches wins.

use aigrette::formats::Pivot;
use aigrette::texture::{Color, Effort, Encoding, Packer, Resampling};
use aigrette::{Diagnostic, File, Globs, ProjectPath, Result};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use super::super::refuse;
use super::max_size::MaxSize;
use super::meshes::Arrangement;
use super::options::{Format, Keyed, Keys, Options, Trim};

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

        impl Rule {
            /// Gives the first key that it set.
            fn set_for_atlas(&self, options: &mut Options) -> Option<String> {
                let mut first = None;
                $(if let Some(value) = self.$key.clone() {
                    options.$key = value.into();
                    first.get_or_insert(stringify!($key));
                })*
                first.map(|key| key.replace('_', "-"))
            }
        }
    };
}

rule! {
    format: Format, keys: Keys, strip_extensions: bool, effort: Effort, max_size: MaxSize, power_of_two: bool, square: bool, multiple_of: u32,
    padding: u32, group_growth: u32, keep_animations: bool, packer: Packer, encoding: Encoding, fallback: Encoding,
    quality: u8, dither: bool, bleed: bool, premultiply: bool, scales: Vec<f64>, source_scale: f64,
    layout: Arrangement, mirror: bool, cell_size: u32,
}

fn one_or_more_globs(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["string", "array"], "items": { "type": "string" }, "title": "a glob, or globs" })
}

fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Globs, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "`match` is a glob in quotes, or a list of globs")]
    enum Patterns {
        One(String),
        More(Vec<String>),
    }
    let globs = match Patterns::deserialize(deserializer)? {
        Patterns::One(pattern) => Globs::new([pattern]),
        Patterns::More(patterns) => Globs::new(patterns),
    };
    globs.map_err(serde::de::Error::custom)
}

/// What the options and the rules say of one image.
#[derive(Clone, Copy)]
pub struct Treatment {
    pub is_loose: bool,
    pub keyed: Keyed,
    pub pivot: Option<Pivot>,
    pub borders: Option<[u16; 4]>,
    /// The key of a rule that only a frame can honour.
    pub needs_frame: Option<&'static str>,
    pub is_tiled: bool,
    pub trim: Option<Trim>,
    trim_margin: Option<u32>,
    pub rotate: bool,
    pub max_vertices: Option<u32>,
    pub color: Color,
    pub resample: Resampling,
    pub animations: Option<bool>,
    pub frame_rate: Option<f64>,
    pub repeat: Option<i32>,
}

impl Rule {
    pub fn matches(&self, file: &File, atlas: &str) -> bool {
        let is_named = || ProjectPath::new(atlas).is_ok_and(|name| self.globs.matches(&name));
        self.globs.matches(file.path()) || self.globs.matches(file.origin()) || is_named()
    }

    /// The indices of the globs that match.
    pub fn matching(&self, file: &File, atlas: &str) -> Vec<usize> {
        let paths = [file.path().clone(), file.origin().clone()].into_iter().chain(ProjectPath::new(atlas));
        paths.flat_map(|path| self.globs.matching(&path)).collect()
    }

    /// The first of its keys that is for whole atlases.
    pub fn atlas_key(&self, options: &Options) -> Option<String> {
        self.set_for_atlas(&mut options.without_rules())
    }

    fn set_for_image(&self, to: &mut Treatment) {
        let stated = self.pivot.map(|_| "`pivot`").or(self.nine_slice.map(|_| "`nine-slice`"));
        let stated = stated.or((self.loose == Some(false)).then_some("`loose = false`"));
        *to = Treatment {
            is_loose: self.loose.unwrap_or(to.is_loose),
            keyed: self.keyed.unwrap_or(to.keyed),
            pivot: self.pivot.map(|[x, y]| Pivot { x, y }).or(to.pivot),
            borders: self.nine_slice.or(to.borders),
            // To be loose is itself a setting that wins over earlier ones.
            needs_frame: stated.or(to.needs_frame.filter(|_| self.loose != Some(true))),
            is_tiled: self.tiled.unwrap_or(to.is_tiled),
            trim: self.trim.or(to.trim),
            trim_margin: self.trim_margin.or(to.trim_margin),
            rotate: self.rotate.unwrap_or(to.rotate),
            max_vertices: self.max_vertices.or(to.max_vertices),
            color: self.color.unwrap_or(to.color),
            resample: self.resample.unwrap_or(to.resample),
            animations: self.animations.or(to.animations),
            frame_rate: self.frame_rate.or(to.frame_rate),
            repeat: self.repeat.or(to.repeat),
        };
    }

    /// An error if it cannot be honoured for what it alone matches.
    pub fn check(&self, options: &Options) -> Result<()> {
        let mut treatment = options.treatment();
        self.set_for_image(&mut treatment);
        // Options for atlases may need those of other rules, and are checked once each atlas is known.
        let is_for_images = self.atlas_key(options).is_none();
        let is_certain =
            is_for_images && options.rules.iter().all(|rule| rule.format.is_none() && rule.layout.is_none());
        let outcome =
            treatment.check_values().and_then(|()| if is_certain { treatment.check(options) } else { Ok(()) });
        outcome.map_err(|error| self.blame(error))
    }

    fn blame(&self, error: Diagnostic) -> Diagnostic {
        error.introduced(&format!("{self}:"))
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the rule for `{}`", self.globs.patterns().join("`, `"))
    }
}

impl Treatment {
    pub fn asks_for_trim(&self) -> bool {
        self.trim.is_some() || self.trim_margin.is_some()
    }

    /// A scaled image fades out over the first transparent pixel around it, so a frame keeps that pixel by default.
    pub fn trim_margin(&self) -> u32 {
        self.trim_margin.unwrap_or(1)
    }

    pub fn has_pace(&self) -> bool {
        self.frame_rate.is_some() || self.repeat.is_some()
    }

    /// Whether it may be a frame of an animation. To give a pace is to ask for that.
    pub fn is_animated(&self, by_default: bool) -> bool {
        self.animations.unwrap_or(by_default || self.has_pace())
    }

    pub fn check_values(&self) -> Result<()> {
        let (cause, remedy) = if self.pivot.is_some_and(|Pivot { x, y }| !(x.abs() <= 16.0 && y.abs() <= 16.0)) {
            ("`pivot` is in parts of the image's size", "write [0.5, 1] for the middle of the bottom edge")
        } else if self.frame_rate.is_some_and(|rate| !(rate > 0.0 && rate <= 1000.0)) {
            ("`frame-rate` is out of range", "choose more than 0, and up to 1000")
        } else if self.max_vertices.is_some_and(|most| !(4..=256).contains(&most)) {
            ("`max-vertices` is out of range", "choose from 4 to 256")
        } else if self.repeat.is_some_and(|repeat| repeat < -1) {
            ("`repeat` is out of range", "choose 0 or more, or -1 for ever")
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(cause).help(remedy))
    }

    /// An error if an atlas with these options cannot honour it.
    pub fn check(&self, options: &Options) -> Result<()> {
        let engine = match options.format {
            Format::Egret => "Egret",
            Format::Tpsheet => "Unity",
            _ => "Phaser",
        };
        self.check_for_meshes(options)?;
        if self.rotate && ![Format::Json, Format::Pixi].contains(&options.format) {
            let cause = format!("{engine} cannot draw the rotated frames of this format");
            refuse(&cause, "drop `rotate`, or choose the format `pixi` or `json`")
        } else if self.rotate && options.packer == Packer::Shelf {
            refuse("the packer `shelf` does not `rotate`", "drop one of the two")
        } else if self.pivot.is_some() && options.format == Format::Egret {
            refuse("Egret's sheets have no `pivot`", "drop it and set the anchor in code, or choose another format")
        } else if self.has_pace() && options.format == Format::Pixi {
            refuse(
                "Pixi's sheets have no `frame-rate` or `repeat`",
                "drop those, and set `animationSpeed` and `loop` in code",
            )
        } else if self.is_animated(false) && matches!(options.format, Format::Egret | Format::Tpsheet) {
            refuse(&format!("{engine}'s sheets have no `animations`"), "drop that, or choose another format")
        } else {
            Ok(())
        }
    }
}

impl Options {
    fn without_rules(&self) -> Self {
        Self { rules: Vec::new(), ..self.clone() }
    }

    /// That of an image that no rule matches.
    pub fn treatment(&self) -> Treatment {
        let Self { keyed, trim, trim_margin, rotate, color, resample, animations, frame_rate, repeat, .. } = *self;
        Treatment {
            is_loose: false,
            keyed,
            pivot: self.pivot.map(|[x, y]| Pivot { x, y }),
            borders: None,
            needs_frame: None,
            is_tiled: false,
            trim,
            trim_margin,
            rotate,
            max_vertices: self.max_vertices,
            color,
            resample,
            animations,
            frame_rate,
            repeat,
        }
    }

    /// `atlas` is the name of the one that it would go into, or else empty.
    pub fn for_image(&self, file: &File, atlas: &str) -> Treatment {
        let mut treatment = self.treatment();
        self.rules.iter().filter(|rule| rule.matches(file, atlas)).for_each(|rule| rule.set_for_image(&mut treatment));
        treatment
    }

    /// A rule counts for an atlas if it matches its name, or all of its images.
    pub fn for_atlas<'a>(&self, name: &str, images: impl Iterator<Item = &'a File> + Clone) -> Result<Self> {
        let mut options = self.without_rules();
        for rule in self.rules.iter().filter(|rule| images.clone().any(|file| rule.matches(file, name))) {
            let other = images.clone().find(|file| !rule.matches(file, name));
            if let Some((key, other)) = rule.set_for_atlas(&mut options).zip(other) {
                let cause = format!("`{key}` is for whole atlases, and `{name}` also has {}", other.path());
                let remedy = "match the atlas's name, or give these images a list of their own under `atlases`";
                return Err(rule.blame(Diagnostic::error(cause).help(remedy)));
            }
        }
        options.check_pages().map_err(|error| error.introduced(&format!("under the rules for the atlas `{name}`,")))?;
        Ok(options)
    }
}
