//! The encodings of images, and which of their options go together.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::texture::Effort;
use crate::{Diagnostic, Result};

/// A format of image files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Encoding {
    /// Lossless PNG, with a palette, in grey or with no alpha where the pixels allow.
    #[default]
    Png,
    /// Lossless WebP.
    Webp,
    /// PNG of up to 256 colours.
    Png8,
    /// Lossy WebP, with lossless alpha.
    WebpLossy,
    /// JPEG, for opaque pictures.
    Jpeg,
}

impl Encoding {
    /// The extension of such files, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Png | Self::Png8 => "png",
            Self::Webp | Self::WebpLossy => "webp",
            Self::Jpeg => "jpg",
        }
    }

    /// Whether every pixel stays as it is.
    pub fn is_lossless(self) -> bool {
        matches!(self, Self::Png | Self::Webp)
    }

    /// The longest side that such a file can have.
    pub fn longest_side(self) -> u32 {
        if self.extension() == "webp" { 16383 } else { 65535 }
    }
}

/// How to write pixels. The fields are the options of the same names.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct EncodeOptions {
    /// The format.
    pub encoding: Encoding,
    /// The time to spend on compression.
    pub effort: Effort,
    /// From 1 to 100, for JPEG and lossy WebP. 85 unless it is given.
    pub quality: Option<u8>,
    /// Whether PNG-8 mixes its colours to stand for those that it lacks.
    pub dither: bool,
    /// Whether transparent pixels take the colour of the nearest visible one.
    pub bleed: bool,
    /// Whether colours are multiplied by their alpha.
    pub premultiply: bool,
}

impl EncodeOptions {
    /// A format and an effort, with nothing else changed.
    pub fn new(encoding: Encoding, effort: Effort) -> Self {
        Self { encoding, effort, ..Self::default() }
    }

    /// An error for options that cannot all be honoured.
    pub fn check(&self) -> Result<()> {
        if cfg!(not(feature = "encoders")) && self.encoding != Encoding::Png {
            return Err(Diagnostic::missing_feature("any `encoding` but `png`", "encoders"));
        }
        let has_quality = matches!(self.encoding, Encoding::Jpeg | Encoding::WebpLossy);
        let (cause, remedy) = match *self {
            Self { quality: Some(0 | 101..), .. } => ("`quality` is out of range", "choose from 1 to 100"),
            Self { quality: Some(_), .. } if !has_quality => {
                ("this `encoding` has no `quality`", "drop it, or choose `webp-lossy` or `jpeg`")
            }
            Self { dither: true, .. } if self.encoding != Encoding::Png8 => {
                ("only `png8` can `dither`", "drop it, or choose that `encoding`")
            }
            Self { bleed: true, premultiply: true, .. } => (
                "`premultiply` would blacken the pixels that `bleed` fills",
                "drop `bleed`: premultiplied colours have no fringe",
            ),
            Self { bleed: true, encoding: Encoding::Png8, .. } => (
                "`png8` has one transparent colour, so it cannot hold a `bleed`",
                "use `premultiply`, or another `encoding`",
            ),
            Self { premultiply: true, encoding: Encoding::WebpLossy, .. } => (
                "`webp-lossy` can make a colour brighter than its alpha, which is haze under `premultiply`",
                "use `bleed`, or another `encoding`",
            ),
            _ => return Ok(()),
        };
        Err(Diagnostic::error(cause).help(remedy))
    }
}
