//! The options of `atlas`. Those that `pack` shares are its flags too.

use std::collections::BTreeMap;

use aigrette::texture::{Color, Effort, LayoutOptions, Size, Trim};
use aigrette::{Diagnostic, Globs, Result};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};

#[derive(Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// The format of the descriptors.
    pub format: Format,
    /// What decides an image's atlas.
    pub by: By,
    /// What becomes of the images that no group has, under `by = "group"`.
    pub ungrouped: Ungrouped,
    /// Atlases by their names, each with the globs of its images. They come before `by`.
    pub atlases: BTreeMap<String, Globs>,
    /// What becomes of images that have a `scale9grid`.
    pub nine_slice: NineSlice,
    /// What frames are called.
    pub keys: Keys,
    // Those of `Packing`. With `#[serde(flatten)]` their errors would lose their keys and lines.
    max_size: u32,
    padding: u32,
    trim: Trim,
    color: Option<Color>,
    effort: Effort,
}

impl Default for Options {
    fn default() -> Self {
        let Packing { max_size, padding, trim, color, effort } = Packing::DEFAULT;
        let (format, by, ungrouped) = (Format::Pct, By::Prefix, Ungrouped::Loose);
        let (atlases, nine_slice, keys) = (BTreeMap::new(), NineSlice::Merge, Keys::Full);
        Self { format, by, ungrouped, atlases, nine_slice, keys, max_size, padding, trim, color, effort }
    }
}

impl Options {
    pub fn packing(&self) -> Packing {
        let Self { max_size, padding, trim, color, effort, .. } = *self;
        Packing { max_size, padding, trim, color, effort }
    }

    pub fn check(&self) -> Result<()> {
        match self.atlases.keys().find(|name| name.trim().is_empty() || name.contains([',', '#'])) {
            Some(name) => Err(Diagnostic::error(format!("`{name}` cannot be the name of an atlas"))
                .help("choose one that is not empty, and has no `,` or `#`")),
            None => self.packing().check(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// Phaser's compact text format: one descriptor for all pages.
    Pct,
    /// Egret's sheets: a descriptor for each page.
    Egret,
    /// The JSON hash that most engines read: a descriptor for each page.
    Json,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum By {
    /// What stands before the first dot of the resource's name.
    Prefix,
    /// The file's folder, and the groups that load it.
    Folder,
    /// The groups that load it.
    Group,
    /// Only the lists under `atlases`.
    List,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ungrouped {
    /// They stay loose, and the game loads each when it needs it.
    Loose,
    /// Those of one folder share an atlas.
    Folder,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NineSlice {
    /// They are merged untrimmed, and keep their grids.
    Merge,
    /// For Egret 5.1, whose loader drops the grids of a sheet's frames.
    Loose,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Keys {
    /// `ui.btn_close`, so that game code needs no change.
    Full,
    /// `btn_close`.
    Short,
}

/// How images become pages.
#[derive(Clone, Copy, clap::Args)]
pub struct Packing {
    /// The longest side of a page, in pixels
    #[arg(long, value_name = "PX", default_value_t = Self::DEFAULT.max_size)]
    pub max_size: u32,
    /// The border around each frame, so that frames stand twice as far apart
    #[arg(long, value_name = "PX", default_value_t = Self::DEFAULT.padding)]
    pub padding: u32,
    /// Whether to cut off transparent margins: tight or none
    #[arg(long, default_value = "tight", value_parser = named::<Trim>)]
    pub trim: Trim,
    /// Whether to keep samples as they are stored, or to convert by gamma and profile: stored or srgb
    /// [default: stored, with a warning where that shows]
    #[arg(long, value_parser = named::<Color>)]
    pub color: Option<Color>,
    /// The time to spend on layout and compression, always losslessly: fast, balanced or max
    #[arg(long, default_value = "balanced", value_parser = named::<Effort>)]
    pub effort: Effort,
}

/// Reads a flag's value by the name that it has in a config.
fn named<T: DeserializeOwned>(name: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(name.into_deserializer())
}

impl Packing {
    const DEFAULT: Self = Self { max_size: 2048, padding: 1, trim: Trim::Tight, color: None, effort: Effort::Balanced };

    pub fn check(&self) -> Result<()> {
        let Self { max_size, padding, .. } = *self;
        if !(1..=16384).contains(&max_size) {
            return Err(Diagnostic::error(format!("`max-size` is {max_size}")).help("choose from 1 to 16384 pixels"));
        }
        if padding > (max_size - 1) / 2 {
            return Err(Diagnostic::error(format!(
                "a `padding` of {padding} leaves no room on a page of {max_size} pixels"
            ))
            .help("lower `padding`, or raise `max-size`"));
        }
        Ok(())
    }

    pub fn layout(&self) -> LayoutOptions {
        LayoutOptions::new(Size { w: self.max_size, h: self.max_size }, self.padding, self.effort)
    }
}
