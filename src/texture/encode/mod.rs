//! From pixels to a file, with no colour chunks and no timestamps.

#[cfg(feature = "encoders")]
mod codecs;
mod filter;
mod huffman;
mod png;
mod quick;
#[cfg(feature = "encoders")]
mod recompress;
mod samples;
mod splice;

#[cfg(feature = "encoders")]
pub use recompress::recompress_png;

use std::borrow::Cow;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::image::Pixel;
use super::{Effort, Image, Size};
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

/// What can be encoded.
pub(super) trait Picture: Sync {
    fn size(&self) -> Size;

    /// The samples of these rows, of which there is at least one.
    fn strip(&self, rows: Range<u32>) -> Cow<'_, [u8]>;

    /// Lists that have every colour of the picture between them.
    fn colors(&self) -> Vec<&[Pixel]>;
}

impl Picture for Image {
    fn size(&self) -> Size {
        self.size()
    }

    fn strip(&self, rows: Range<u32>) -> Cow<'_, [u8]> {
        let width = self.size().w as usize;
        Cow::Borrowed(self.pixels()[rows.start as usize * width..rows.end as usize * width].as_flattened())
    }

    fn colors(&self) -> Vec<&[Pixel]> {
        vec![self.pixels()]
    }
}

impl Image {
    /// Encodes the image. It is an error to ask for a JPEG of one that is not opaque.
    pub fn encode(&self, options: &EncodeOptions) -> Result<Vec<u8>> {
        if !options.bleed && !options.premultiply {
            return encode(self, options);
        }
        let mut changed = self.clone();
        changed.treat_alpha(options);
        encode(&changed, options)
    }

    /// Encodes the image as a lossless PNG.
    pub fn encode_png(&self, effort: Effort) -> Result<Vec<u8>> {
        self.encode(&EncodeOptions::new(Encoding::Png, effort))
    }
}

/// The picture is as `bleed` and `premultiply` want it already.
pub(super) fn encode(picture: &dyn Picture, options: &EncodeOptions) -> Result<Vec<u8>> {
    options.check()?;
    let (size, longest) = (picture.size(), options.encoding.longest_side());
    if size.w.max(size.h) > longest {
        let cause = format!("the image is {size}, and its format holds {longest} pixels a side");
        return Err(Diagnostic::error(cause).help("choose another `encoding`"));
    }
    #[cfg(feature = "encoders")]
    if options.encoding != Encoding::Png {
        return codecs::encode(picture.strip(0..size.h).as_chunks().0, size, options);
    }
    png::encode(picture, options.effort, false)
}
