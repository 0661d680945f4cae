//! The options of `atlas`. Those that `pack` shares are its flags too.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use aigrette::catalog::{GpuEngine, Grouping};
use aigrette::formats::Pivot;
use aigrette::formats::atlas::{AtlasFormat, AtlasFormats};
use aigrette::texture::{Color, Effort, EncodeOptions, Encoding, LayoutOptions, Packer, Resampling, Shape};
use aigrette::{Globs, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::super::encodings::Fallback;
use super::super::scales;
use super::choices::{FormatName, FrameLayout, Keyed, Keys, MaxSize, NineSlice, Trim, Ungrouped, named};
use super::rules::{Rule, SpriteSettings, with_atlas_options};

const GROUP_GROWTH: u32 = 40;
const MAX_WASTE: u32 = 25;

// These comments are the help of the flags, and the reference.
/// Merges the images that manifests list into atlases.
#[derive(Clone, Deserialize, clap::Args, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct AtlasOptions {
    /// The format of the descriptors.
    #[arg(skip)]
    pub format: FormatName,
    /// The MiniJinja file that writes the descriptors of the format `template`
    #[arg(long, value_name = "FILE")]
    pub template: Option<PathBuf>,
    /// The formats that the program has.
    #[arg(skip)]
    #[serde(skip)]
    pub formats: AtlasFormats,
    /// What decides an image's atlas [default: `prefix` for Egret, for a game's own res manifest and for the format `egret`;
    /// otherwise `folder` after `scan`, and `group` in a game's own pack]
    #[arg(skip)]
    pub by: Option<Grouping>,
    /// What becomes of the images that no group has, under `by = "group"`.
    #[arg(skip)]
    pub ungrouped: Ungrouped,
    /// Atlases by their names, each with the globs of its images. They come before `by`.
    #[arg(skip)]
    pub atlases: Arc<BTreeMap<String, Globs>>,
    /// Whether each `.tmproject` file of Texture Merger defines an atlas. Those come after `atlases`, and before `by`.
    #[arg(skip = true)]
    pub texture_merger: bool,
    /// What becomes of images that have a `scale9grid`.
    #[arg(skip)]
    pub nine_slice: NineSlice,
    /// What frames are called [default: `short` after `scan` for engines other than Egret, or else `full`]
    #[arg(skip)]
    pub keys: Option<Keys>,
    /// What becomes of the images that a pack lists by keys of their own.
    #[arg(skip)]
    pub keyed: Keyed,
    /// Whether the atlas of a prefix is split where a group would otherwise download more than twice its loose bytes plus 50 kB.
    #[arg(skip = true)]
    pub split_by_group: bool,
    /// Whether pages may have more bytes than their loose images. Otherwise images with a palette get pages of their own, or stay loose.
    #[arg(skip)]
    pub may_grow: bool,
    /// Options for some images or atlases.
    #[arg(skip)]
    pub rules: Arc<Vec<Rule>>,

    /// The time to spend on layout and compression
    #[arg(long, default_value = "balanced", value_parser = named::<Effort>())]
    pub effort: Effort,

    /// The folder of the live release, whose pages are kept byte for byte; changed frames go on a new page. `pack` takes
    /// the folder of the earlier atlas
    #[arg(long, value_name = "DIR", help_heading = "Updates")]
    pub previous: Option<PathBuf>,
    /// The share of the page area that `previous` may waste, in percent. Beyond it the atlas is packed afresh [default: 25]
    #[arg(long, value_name = "PERCENT", help_heading = "Updates")]
    pub max_waste: Option<u32>,

    /// The shape of frames: rectangles, polygons that nest, or dice, which splits images into tiles and stores identical
    /// tiles once
    #[arg(long, default_value = "rect", value_parser = named::<FrameLayout>(), help_heading = "Layout")]
    pub layout: FrameLayout,
    /// The largest page, up to 16384 a side: 2048, or 2048x1024. Frames spill onto more
    #[schemars(extend("default" = 2048))]
    #[arg(long, value_name = "SIZE", default_value = "2048", help_heading = "Layout")]
    pub max_size: MaxSize,
    /// Give every page the whole size of `max-size`, even if its frames need less
    #[arg(long, help_heading = "Layout")]
    pub fixed_size: bool,
    /// Make each side of a page a power of two
    #[arg(long, help_heading = "Layout")]
    pub power_of_two: bool,
    /// Make pages square
    #[arg(long, help_heading = "Layout")]
    pub square: bool,
    /// Make each side of a page a multiple of this; compressed textures need 4
    #[arg(long, value_name = "PX", default_value_t = 1, help_heading = "Layout")]
    pub multiple_of: u32,
    /// The border around each frame, so that frames stand twice as far apart
    #[arg(long, value_name = "PX", default_value_t = 1, help_heading = "Layout")]
    pub padding: u32,
    /// Keep the padding at the page's edge too [default: true, unless an image fits the page only without it]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(help_heading = "Layout")]
    pub edge_padding: Option<bool>,
    /// What to cut off; `group` gives a numbered animation one box [default: tight; none for the images of a game's own
    /// manifest that no prefix or list puts into an atlas]
    #[arg(long, value_parser = named::<Trim>(), help_heading = "Layout")]
    pub trim: Option<Trim>,
    /// The transparent pixels to keep around a trimmed picture. With 0, a scaled frame loses its soft edge [default: 1]
    #[arg(long, value_name = "PX", help_heading = "Layout")]
    pub trim_margin: Option<u32>,
    /// The least alpha that trimming keeps, from 1 to 255. Rows and columns that are fainter are cut off [default: 1]
    #[arg(long, value_name = "ALPHA", help_heading = "Layout")]
    pub trim_threshold: Option<u8>,
    /// By how much one box may grow an animation's area, in percent, under the trim `group` [default: 40]
    #[arg(long, value_name = "PERCENT", help_heading = "Layout")]
    pub group_growth: Option<u32>,
    /// Keep each numbered animation on one page where it fits, even if that costs area
    #[arg(long, help_heading = "Layout")]
    pub keep_animations: bool,
    /// Let frames lie rotated, in the formats pixi, json, libgdx, starling and cocos
    #[arg(long, help_heading = "Layout")]
    pub rotate: bool,
    /// How to place frames: by a search, or in plain rows
    #[arg(long, default_value = "best", value_parser = named::<Packer>(), help_heading = "Layout")]
    pub packer: Packer,

    /// The most vertices of a polygon, from 4 to 256 [default: 40]
    #[arg(long, value_name = "N", help_heading = "Meshes")]
    pub max_vertices: Option<u32>,
    /// Let polygons lie mirrored, which their meshes undo [default: true, except in the formats tpsheet and cocos]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(help_heading = "Meshes")]
    pub mirror: Option<bool>,
    /// The side of a cell in dice, from 2 to 16384 [default: the best of several]
    #[arg(long, value_name = "PX", help_heading = "Meshes")]
    pub cell_size: Option<u32>,

    /// The format of the pages; only png and webp are lossless
    #[arg(long, default_value = "png", value_parser = named::<Encoding>(), help_heading = "Pixels")]
    pub encoding: Encoding,
    /// From 1 to 100, for webp-lossy, avif and jpeg [default: 85]
    #[arg(long, value_name = "N", help_heading = "Pixels")]
    pub quality: Option<u8>,
    /// The least PSNR of any one sprite under the encodings auto, astc, bc7 and gpu, from 20 to 60 dB [default: 33]
    #[arg(long, value_name = "DB", help_heading = "Pixels")]
    pub min_psnr: Option<f64>,
    /// The engine that loads the GPU textures [default: the game's engine, or that of the format]
    #[arg(long, value_name = "ENGINE", value_parser = named::<GpuEngine>(), help_heading = "Pixels")]
    pub gpu_engine: Option<GpuEngine>,
    /// Let png8 mix its colours to stand for those that it lacks
    #[arg(long, help_heading = "Pixels")]
    pub dither: bool,
    /// Give transparent pixels the nearest colour, so that straight alpha shows no dark fringe
    #[arg(long, help_heading = "Pixels")]
    pub bleed: bool,
    /// Multiply colours by their alpha
    #[arg(long, help_heading = "Pixels")]
    pub premultiply: bool,
    /// Whether to convert colours by gamma and profile, as browsers do, or to keep the samples as they are stored
    #[arg(long, default_value = "srgb", value_parser = named::<Color>(), help_heading = "Pixels")]
    pub color: Color,

    /// The scales to write, each from 0.05 to 16, such as 1,0.5 [default: that of the sources]
    #[arg(long, value_delimiter = ',', help_heading = "Variants")]
    pub scales: Vec<f64>,
    /// The scale at which the images were drawn
    #[arg(long, value_name = "SCALE", default_value_t = 1.0, help_heading = "Variants")]
    pub source_scale: f64,
    /// How to scale; pixel art needs `nearest`
    #[arg(long, default_value = "smooth", value_parser = named::<Resampling>(), help_heading = "Variants")]
    pub resample: Resampling,
    /// Write pages in this encoding too, for browsers that lack WebP, AVIF or a GPU format [default: png for the encodings
    /// auto, avif, astc, bc7 and gpu in a project; otherwise none]
    #[arg(long, value_parser = named::<Fallback>(), help_heading = "Variants")]
    pub fallback: Option<Fallback>,

    /// Leave an image's extension out of its frame's name; in a project, only for images that `scan` has named
    #[arg(long, help_heading = "Frames")]
    pub strip_extensions: bool,
    /// Pack `hero_n.png` as the normal map of `hero.png`, on a second page with the same layout [default: if its pixels are normals;
    /// in a project, only in the format phaser]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(help_heading = "Frames")]
    pub normal_maps: Option<bool>,
    /// The pivot of every frame, in parts of its size: 0.5,1 is the middle of the bottom edge
    #[arg(long, value_name = "X,Y", value_parser = pair, allow_hyphen_values = true, help_heading = "Frames")]
    pub pivot: Option<[f64; 2]>,
    /// Make animations of numbered frames [default: true for pixi and godot; in a project also for phaser, and after `scan` for
    /// engines other than Egret; false for the images of a game's own pack]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(help_heading = "Frames")]
    pub animations: Option<bool>,
    /// The frames that an animation shows in a second, in Phaser and Godot [default: 24]
    #[arg(long, value_name = "N", help_heading = "Frames")]
    pub frame_rate: Option<f64>,
    /// How often it plays again, or -1 for ever [default: -1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = "Frames")]
    pub repeat: Option<i32>,
}

impl Default for AtlasOptions {
    /// Those of the flags, so that the two cannot differ.
    fn default() -> Self {
        let flags = <Self as clap::Args>::augment_args(clap::Command::new("atlas")).get_matches_from(["atlas"]);
        clap::FromArgMatches::from_arg_matches(&flags).expect("every flag has a default")
    }
}

macro_rules! apply_rule {
    ($($key:ident: $kind:ty),* $(,)?) => {
        /// Sets the options that the rule has for a whole atlas, and gives the first of those keys.
        pub fn apply(&mut self, rule: &Rule) -> Option<String> {
            let mut first = None;
            $(if let Some(value) = rule.$key.clone() {
                self.$key = value.into();
                first.get_or_insert(stringify!($key));
            })*
            first.map(|key| key.replace('_', "-"))
        }
    };
}

impl AtlasOptions {
    with_atlas_options!(apply_rule);

    /// The first key of this rule that is for whole atlases.
    pub fn atlas_key(&self, rule: &Rule) -> Option<String> {
        self.clone().apply(rule)
    }

    pub fn format(&self) -> &dyn AtlasFormat {
        self.formats.get(&self.format.0).expect("`check` has found the format")
    }

    /// The settings of an image that no rule matches.
    pub fn settings(&self) -> SpriteSettings {
        let Self { keyed, trim, trim_margin, rotate, color, resample, animations, frame_rate, repeat, .. } = *self;
        SpriteSettings {
            is_loose: false,
            keyed,
            pivot: self.pivot.map(|[x, y]| Pivot { x, y }),
            borders: None,
            needs_frame: None,
            is_tiled: false,
            trim,
            trim_margin,
            trim_threshold: self.trim_threshold,
            rotate,
            max_vertices: self.max_vertices,
            color,
            resample,
            animations,
            frame_rate,
            repeat,
        }
    }

    pub fn group_growth(&self) -> u32 {
        self.group_growth.unwrap_or(GROUP_GROWTH)
    }

    /// The widest limits that an atlas can have.
    pub fn limits(&self) -> LayoutOptions {
        let mut layout = LayoutOptions::new(self.max_size.0, self.padding, self.effort);
        layout.edge_padding = self.edge_padding.unwrap_or(self.layout != FrameLayout::Rect);
        (layout.power_of_two, layout.square, layout.multiple_of) = (self.power_of_two, self.square, self.multiple_of);
        (layout.packer, layout.keep_animations) = (self.packer, self.keep_animations);
        layout.mirror =
            self.layout == FrameLayout::Polygon && self.mirror.unwrap_or(self.format().capabilities().meshes);
        layout
    }

    /// The limits of an atlas that has these shapes, each with whether it may rotate.
    pub fn limits_for(&self, mut shapes: impl Iterator<Item = (Shape, bool)>) -> LayoutOptions {
        let mut padded = self.limits();
        padded.edge_padding = self.edge_padding.unwrap_or(true);
        if shapes.all(|(shape, may_rotate)| padded.check(&shape, may_rotate).is_ok()) { padded } else { self.limits() }
    }

    pub fn scales(&self) -> Result<Vec<f64>> {
        scales::scales(&self.scales, self.source_scale)
    }

    /// By how much the sources are scaled at most.
    pub fn largest_factor(&self) -> f64 {
        self.scales.iter().copied().reduce(f64::max).map_or(1.0, |largest| largest / self.source_scale)
    }

    pub fn encode_options(&self) -> EncodeOptions {
        let mut encode = EncodeOptions::new(self.encoding, self.effort);
        (encode.quality, encode.min_psnr, encode.dither) = (self.quality, self.min_psnr, self.dither);
        (encode.bleed, encode.premultiply) = (self.bleed, self.premultiply);
        encode
    }

    /// `is_listed` is whether a manifest lists the atlas. Without one, no loader would know of a fallback.
    pub fn fallback(&self, is_listed: bool) -> Fallback {
        self.fallback.unwrap_or(if is_listed && self.encoding.is_slow() { Fallback::Png } else { Fallback::None })
    }

    pub fn max_waste(&self) -> u32 {
        self.max_waste.unwrap_or(MAX_WASTE)
    }
}

fn pair(text: &str) -> Result<[f64; 2], &'static str> {
    let numbers = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    numbers.ok_or("write two numbers, such as 0.5,1")
}
