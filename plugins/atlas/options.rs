//! The options of `atlas`. Those that `pack` shares are its flags too.

use std::collections::BTreeMap;

use aigrette::texture::{Color, Effort, EncodeOptions, Encoding, LayoutOptions, Packer};
use aigrette::{Diagnostic, Globs, Result};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};

use super::max_size::MaxSize;

const GROUP_GROWTH: u32 = 40;

// The comments of the flags are their help.
#[derive(Clone, Deserialize, clap::Args)]
#[serde(default, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct Options {
    /// The format of the descriptors.
    #[arg(skip)]
    pub format: Format,
    /// What decides an image's atlas.
    #[arg(skip)]
    pub by: By,
    /// What becomes of the images that no group has, under `by = "group"`.
    #[arg(skip)]
    pub ungrouped: Ungrouped,
    /// Atlases by their names, each with the globs of its images. They come before `by`.
    #[arg(skip)]
    pub atlases: BTreeMap<String, Globs>,
    /// What becomes of images that have a `scale9grid`.
    #[arg(skip)]
    pub nine_slice: NineSlice,
    /// What frames are called.
    #[arg(skip)]
    pub keys: Keys,

    /// The time to spend on layout and compression: fast, balanced or max
    #[arg(long, default_value = "balanced", value_parser = named::<Effort>)]
    pub effort: Effort,

    /// The largest page: a side such as 2048, or a size such as 2048x1024
    #[arg(long, value_name = "SIZE", default_value = "2048", help_heading = "Layout")]
    max_size: MaxSize,
    /// Make each side of a page a power of two
    #[arg(long, help_heading = "Layout")]
    power_of_two: bool,
    /// Make pages square
    #[arg(long, help_heading = "Layout")]
    square: bool,
    /// Make each side of a page a multiple of this
    #[arg(long, value_name = "PX", default_value_t = 1, help_heading = "Layout")]
    multiple_of: u32,
    /// The border around each frame, so that frames stand twice as far apart
    #[arg(long, value_name = "PX", default_value_t = 1, help_heading = "Layout")]
    pub padding: u32,
    /// What to cut off: tight, group (one box for a numbered animation) or none
    #[arg(long, default_value = "tight", value_parser = named::<Trim>, help_heading = "Layout")]
    pub trim: Trim,
    /// The transparent pixels to keep around a trimmed picture
    #[arg(long, value_name = "PX", default_value_t = 0, help_heading = "Layout")]
    pub trim_margin: u32,
    /// By how much one box may grow an animation's area, under `--trim group` [default: 40]
    #[arg(long, value_name = "PERCENT", help_heading = "Layout")]
    group_growth: Option<u32>,
    /// Keep each numbered animation on one page where it fits, even if that costs area
    #[arg(long, help_heading = "Layout")]
    keep_animations: bool,
    /// Let frames lie rotated, in the format json
    #[arg(long, help_heading = "Layout")]
    pub rotate: bool,
    /// How to place frames: best, or shelf for plain rows
    #[arg(long, default_value = "best", value_parser = named::<Packer>, help_heading = "Layout")]
    packer: Packer,

    /// The format of the pages: png or webp, or the lossy png8, webp-lossy or jpeg
    #[arg(long, default_value = "png", value_parser = named::<Encoding>, help_heading = "Pixels")]
    pub encoding: Encoding,
    /// From 1 to 100, for webp-lossy and jpeg [default: 85]
    #[arg(long, value_name = "N", help_heading = "Pixels")]
    quality: Option<u8>,
    /// Let png8 mix its colours to stand for those that it lacks
    #[arg(long, help_heading = "Pixels")]
    dither: bool,
    /// Give transparent pixels the nearest colour, so that straight alpha shows no dark fringe
    #[arg(long, help_heading = "Pixels")]
    bleed: bool,
    /// Multiply colours by their alpha
    #[arg(long, help_heading = "Pixels")]
    premultiply: bool,
    /// Whether to keep samples as they are stored, or to convert by gamma and profile: stored or srgb
    /// [default: stored, with a warning where that shows]
    #[arg(long, value_parser = named::<Color>, help_heading = "Pixels")]
    pub color: Option<Color>,
}

impl Default for Options {
    /// Those of the flags, so that the two cannot differ.
    fn default() -> Self {
        let flags = <Self as clap::Args>::augment_args(clap::Command::new("atlas")).get_matches_from(["atlas"]);
        clap::FromArgMatches::from_arg_matches(&flags).expect("every flag has a default")
    }
}

impl Options {
    /// An error for options that cannot all be honoured.
    pub fn check(&self) -> Result<()> {
        let refuse = |cause: &str, remedy: &str| Err(Diagnostic::error(cause).help(remedy));
        let (page, longest) = (self.layout().largest_page()?, self.encoding.longest_side());
        self.encode().check()?;
        if let Some(name) = self.atlases.keys().find(|name| name.trim().is_empty() || name.contains([',', '#'])) {
            refuse(
                &format!("`{name}` cannot be the name of an atlas"),
                "choose one that is not empty, and has no `,` or `#`",
            )
        } else if page.w.max(page.h) > longest {
            refuse(
                &format!("this `encoding` holds {longest} pixels a side, and a page may be {page}"),
                "lower `max-size`",
            )
        } else if self.rotate && self.format != Format::Json {
            let engine = if self.format == Format::Pct { "Phaser" } else { "Egret" };
            refuse(
                &format!("{engine} cannot draw the rotated frames of this format"),
                "drop `rotate`, or choose the format `json`",
            )
        } else if self.rotate && self.packer == Packer::Shelf {
            refuse("the packer `shelf` does not `rotate`", "drop one of the two")
        } else if self.trim_margin > 0 && self.trim == Trim::None {
            refuse("there is no `trim-margin` where nothing is trimmed", "drop it, or choose another `trim`")
        } else if self.group_growth.is_some() && self.trim != Trim::Group {
            refuse("`group-growth` limits the `trim` called `group`", "drop it, or choose that `trim`")
        } else {
            Ok(())
        }
    }

    pub fn group_growth(&self) -> u32 {
        self.group_growth.unwrap_or(GROUP_GROWTH)
    }

    pub fn layout(&self) -> LayoutOptions {
        let mut layout = LayoutOptions::new(self.max_size.0, self.padding, self.effort);
        (layout.power_of_two, layout.square, layout.multiple_of) = (self.power_of_two, self.square, self.multiple_of);
        (layout.packer, layout.keep_animations) = (self.packer, self.keep_animations);
        layout.blocks = self.trim == Trim::Group && self.format == Format::Pct;
        layout
    }

    pub fn encode(&self) -> EncodeOptions {
        let mut encode = EncodeOptions::new(self.encoding, self.effort);
        (encode.quality, encode.dither) = (self.quality, self.dither);
        (encode.bleed, encode.premultiply) = (self.bleed, self.premultiply);
        encode
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trim {
    /// Every fully transparent row and column around the picture.
    Tight,
    /// Those that all frames of a numbered animation have.
    Group,
    /// Nothing.
    None,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// Phaser's compact text format: one descriptor for all pages.
    #[default]
    Pct,
    /// Egret's sheets: a descriptor for each page.
    Egret,
    /// The JSON hash that most engines read: a descriptor for each page.
    Json,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum By {
    /// What stands before the first dot of the resource's name.
    #[default]
    Prefix,
    /// The file's folder, and the groups that load it.
    Folder,
    /// The groups that load it.
    Group,
    /// Only the lists under `atlases`.
    List,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ungrouped {
    /// They stay loose, and the game loads each when it needs it.
    #[default]
    Loose,
    /// Those of one folder share an atlas.
    Folder,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NineSlice {
    /// They are merged untrimmed, and keep their grids.
    #[default]
    Merge,
    /// For Egret 5.1, whose loader drops the grids of a sheet's frames.
    Loose,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Keys {
    /// `ui.btn_close`, so that game code needs no change.
    #[default]
    Full,
    /// `btn_close`.
    Short,
}

/// Reads a flag's value by the name that it has in a config.
fn named<T: DeserializeOwned>(name: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(name.into_deserializer())
}
