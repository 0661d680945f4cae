//! From a file to the pixels that a page holds of it.

use std::sync::Arc;

use aigrette::texture::{Beyond, Color, Header, Image, Rect, Resampling, Shape, Size, Sprite};
use aigrette::{Context, Diagnostic, Digest, File, Result};
use serde::{Deserialize, Serialize};

use super::super::exact_pixels;

/// From this many pixels on an image is taken for a background, and an opaque one from half as many.
const BACKGROUND: u64 = 512 * 512;

/// How to make a sprite of an image.
#[derive(Clone, Copy, Serialize)]
pub struct Recipe {
    /// What lies beyond it, if it is drawn in nine slices or repeated. Trimming or rotating would spoil that.
    pub stretch: Option<Beyond>,
    pub is_trimmed: bool,
    /// Whether its name says that it has a border with marks.
    pub is_nine_patch: bool,
    pub color: Color,
    /// Whether to turn down an image that gains nothing from an atlas.
    pub is_choosy: bool,
    pub factor: f64,
    pub resample: Resampling,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Measured {
    /// The box around what shows, and the digest of that.
    pub shape: Shape,
    pub pixels: Digest,
    pub is_blank: bool,
    pub is_opaque: bool,
    pub is_animated: bool,
    /// Whether it has a colour key or premultiplied colours.
    pub has_exact_values: bool,
    /// Its size before it was scaled, and whether it was then stretched to whole pixels.
    pub unscaled: Size,
    pub is_fitted: bool,
    /// The centre that its border marked, before it was scaled.
    pub marked: Option<Rect>,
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

pub type Cut = Result<(Sprite, Measured), Unfit>;

/// The pixels of an image that is known to be fit.
pub struct Pixels(Arc<Cut>);

impl Pixels {
    pub fn of(file: &File, recipe: Recipe, cx: &Context) -> Result<Self> {
        let cut = cut(file, recipe, cx).map_err(|error| error.file(file.path()))?;
        match *cut {
            Ok(_) => Ok(Self(cut)),
            Err(unfit) => Err(Diagnostic::error(unfit.reason()).file(file.path())),
        }
    }

    pub fn sprite(&self) -> &Sprite {
        self.0.as_ref().as_ref().map(|(sprite, _)| sprite).ok().expect("an unfit image has no `Pixels`")
    }
}

/// The trimmed pixels. They wait in memory for the page, and for the next repaint.
pub fn cut(file: &File, recipe: Recipe, cx: &Context) -> Result<Arc<Cut>> {
    cx.kept(file.contents(), &recipe, |bytes| {
        let cut = decode(bytes, recipe)?;
        let size = cut.as_ref().map_or(0, |(sprite, _)| sprite.shape().kept.size().area() as usize * 4);
        Ok((cut, size))
    })
}

fn decode(bytes: &[u8], recipe: Recipe) -> Result<Cut> {
    let Recipe { is_trimmed, color, is_choosy, factor, .. } = recipe;
    let header = match Header::read(bytes)? {
        None => return Ok(Err(Unfit::Format)),
        Some(header) if is_choosy && header.is_lossy => return Ok(Err(Unfit::Lossy)),
        Some(header) if is_choosy && header.check_size().is_err() => return Ok(Err(Unfit::TooLarge)),
        Some(header) => header,
    };
    let stored = Image::decode(bytes)?;
    let patch = if recipe.is_nine_patch { stored.nine_patch()? } else { None };
    let (stored, marked) = patch.map_or((stored, None), |(inside, centre)| (inside, Some(centre)));
    let shown = if color == Color::Stored { None } else { stored.to_srgb(bytes) };
    let mut image = shown.unwrap_or(stored);
    let has_exact_values = exact_pixels::in_pixels(&image).is_some();
    let (unscaled, mut beyond) = (image.size(), Beyond::Edge);
    if factor != 1.0 {
        let is_sprite = marked.is_none() && !image.is_opaque();
        beyond = recipe.stretch.unwrap_or(if is_sprite { Beyond::Nothing } else { Beyond::Edge });
        image = image.resized(factor, exact_pixels::resampling(&image, recipe.resample), beyond)?;
    }
    let sprite = Sprite::cut(&image);
    let (shape, is_blank, is_opaque) = (sprite.shape(), sprite.is_blank(), sprite.is_opaque());
    let area = if is_trimmed { shape.kept.size() } else { shape.source }.area();
    if is_choosy && (area >= BACKGROUND || area >= BACKGROUND / 2 && is_opaque) {
        return Ok(Err(Unfit::Background));
    }
    let (pixels, is_animated, is_fitted) = (sprite.digest(), header.is_animated, beyond != Beyond::Nothing);
    let measured =
        Measured { shape, pixels, is_blank, is_opaque, is_animated, has_exact_values, unscaled, is_fitted, marked };
    Ok(Ok((sprite, measured)))
}
