//! The first stage of an atlas: what each image is like, cached by its digest.

use std::sync::Arc;

use aigrette::texture::{Color, Header, Image, Shape, Sprite};
use aigrette::{Context, Diagnostic, Digest, File, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::super::count;
use super::options::{Options, Trim};

/// From this many pixels on an image is taken for a background, and an opaque one from half as many.
const BACKGROUND: u64 = 512 * 512;

/// A colour that shifts by more than this, out of 255, is a change that people notice. The usual slip, of a plain gamma
/// of 2.2 for sRGB, comes to 9.
const NOTICEABLE: u8 = 10;

/// How to make a sprite of an image.
#[derive(Clone, Copy, Serialize)]
pub struct Recipe {
    /// Whether it is drawn in nine slices or repeated, which trimming or rotating would spoil.
    pub is_stretched: bool,
    is_trimmed: bool,
    /// `None` keeps the samples, and finds out whether that shows.
    color: Option<Color>,
    /// Whether to turn down an image that gains nothing from an atlas.
    is_choosy: bool,
}

impl Recipe {
    pub fn new(options: &Options, is_stretched: bool, is_choosy: bool) -> Self {
        Self { is_stretched, is_trimmed: options.trim != Trim::None && !is_stretched, color: options.color, is_choosy }
    }
}

/// A measured image.
pub struct Source {
    pub file: File,
    pub recipe: Recipe,
    pub measured: Measured,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Measured {
    /// The box around what shows, and the digest of that.
    pub shape: Shape,
    pub pixels: Digest,
    pub is_blank: bool,
    pub is_opaque: bool,
    pub is_animated: bool,
    /// By how much it looks different without its gamma or profile.
    shift: u8,
}

/// Why an image is no frame.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Unfit {
    Format,
    Lossy,
    TooLarge,
    Background,
}

impl Unfit {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Format => "only PNG, JPEG, GIF, WebP and BMP can be merged",
            Self::Lossy => "a JPEG or a lossy WebP grows several times on a lossless page",
            Self::TooLarge => "it is too large for a page",
            Self::Background => "it is as large as a background",
        }
    }
}

impl Source {
    /// The part that a page holds, unless its animation has one box.
    pub fn shape(&self, options: &Options) -> Shape {
        self.measured.shape.widened(if self.recipe.is_trimmed { options.trim_margin } else { u32::MAX })
    }

    pub fn may_rotate(&self, options: &Options) -> bool {
        options.rotate && !self.recipe.is_stretched
    }

    /// An error if it is too large for a page.
    pub fn check_size(&self, options: &Options) -> Result<()> {
        options.layout().check(&self.shape(options), self.may_rotate(options))
    }

    /// Itself, unless the format cannot hold its name, or it is too large for a page, for which `remedy` is.
    pub fn checked(self, name: &str, options: &Options, remedy: &str) -> Result<Self> {
        self.check_size(options).map_err(|error| error.help(remedy))?;
        options.format.check_name(name)?;
        Ok(self)
    }

    /// The trimmed pixels. They wait in memory for the page, and for the next repaint.
    pub fn sprite(&self, cx: &Context) -> Result<Arc<Cut>> {
        cut(&self.file, self.recipe, cx)
    }
}

pub type Cut = Result<(Sprite, Measured), Unfit>;

fn cut(file: &File, recipe: Recipe, cx: &Context) -> Result<Arc<Cut>> {
    cx.kept(file.contents(), &recipe, |bytes| {
        let cut = decode(bytes, recipe)?;
        let size = cut.as_ref().map_or(0, |(sprite, _)| sprite.shape().kept.size().area() as usize * 4);
        Ok((cut, size))
    })
}

fn decode(bytes: &[u8], Recipe { is_trimmed, color, is_choosy, .. }: Recipe) -> Result<Cut> {
    let header = match Header::read(bytes)? {
        None => return Ok(Err(Unfit::Format)),
        Some(header) if is_choosy && header.is_lossy => return Ok(Err(Unfit::Lossy)),
        Some(header) if is_choosy && header.check_size().is_err() => return Ok(Err(Unfit::TooLarge)),
        Some(header) => header,
    };
    let stored = Image::decode(bytes)?;
    let shown = if color == Some(Color::Stored) { None } else { stored.to_srgb(bytes) };
    let (image, shift) = match shown {
        Some(shown) if color.is_some() => (shown, 0),
        shown => {
            let shift = shown.map_or(0, |shown| stored.difference(&shown));
            (stored, shift)
        }
    };
    let sprite = Sprite::cut(&image);
    let (shape, is_blank, is_opaque) = (sprite.shape(), sprite.is_blank(), sprite.is_opaque());
    let area = if is_trimmed { shape.kept.size() } else { shape.source }.area();
    if is_choosy && (area >= BACKGROUND || area >= BACKGROUND / 2 && is_opaque) {
        return Ok(Err(Unfit::Background));
    }
    let measured =
        Measured { shape, pixels: sprite.digest(), is_blank, is_opaque, is_animated: header.is_animated, shift };
    Ok(Ok((sprite, measured)))
}

pub fn measure(images: Vec<(File, Recipe)>, cx: &Context) -> Vec<Result<Result<Source, Unfit>>> {
    let measure_one = |(file, recipe): (File, Recipe)| {
        let measured: Result<Measured, Unfit> = cx.cached(&("measure", file.contents(), recipe), |work| {
            work.describe(format_args!("the measurements of {}", file.path()), [&file]);
            Ok((*cut(&file, recipe, cx)?).as_ref().map(|(_, measured)| *measured).map_err(|unfit| *unfit))
        })?;
        Ok(measured.map(|measured| Source { file, recipe, measured }))
    };
    // Images differ so much in size that long runs of them would leave a core idle.
    images.into_par_iter().with_max_len(8).map(measure_one).collect()
}

/// One warning for all images that will not look as they do in a browser, and a note for each. `choose` spells the option.
pub fn color_shifts<'a>(sources: impl Iterator<Item = &'a Source>, choose: impl Fn(&str) -> String) -> Vec<Diagnostic> {
    let shifted = sources.filter(|source| source.measured.shift > NOTICEABLE);
    let mut shifted: Vec<_> = shifted.map(|source| (source.file.path().as_str(), source.measured.shift)).collect();
    shifted.sort_unstable();
    shifted.dedup();
    let note = |&(path, shift): &(&str, u8)| {
        Diagnostic::note(format!("its colours shift by up to {shift} of 255 without its gamma or profile")).file(path)
    };
    let mut list = shifted.iter().take(30).map(|(path, _)| *path).collect::<Vec<_>>().join(", ");
    list += if shifted.len() > 30 { ", and others that `--verbose` names" } else { "" };
    let images = count(shifted.len(), "image");
    let warning =
        Diagnostic::warning(format!("{images} will look different with no gamma or colour profile: {list}")).help(
            format!("use `{}` to convert them as browsers do, or `{}` to accept it", choose("srgb"), choose("stored")),
        );
    shifted.iter().map(note).chain((!shifted.is_empty()).then_some(warning)).collect()
}
