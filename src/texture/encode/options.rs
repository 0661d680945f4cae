//! The encodings of images, and which of their options go together.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::texture::{Effort, GpuFormat, Size};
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
    /// Lossy AVIF.
    Avif,
    /// The smallest of PNG, lossless WebP, lossy WebP and AVIF in which every sprite keeps `min-psnr`.
    Auto,
    /// A GPU texture in ASTC 4×4, which phones and tablets have.
    Astc,
    /// A GPU texture in BC7, which desktop computers have.
    Bc7,
    /// Both `astc` and `bc7`, of which the game loads one.
    Gpu,
}

impl Encoding {
    /// The extension of such files, without its dot. For `auto` and `gpu` it is that of the fallback.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Png | Self::Png8 | Self::Auto | Self::Gpu => "png",
            Self::Astc => GpuFormat::Astc.extension(),
            Self::Bc7 => GpuFormat::Bc7.extension(),
            Self::Avif => "avif",
            Self::Webp | Self::WebpLossy => "webp",
            Self::Jpeg => "jpg",
        }
    }

    /// Whether every pixel stays as it is.
    pub fn is_lossless(self) -> bool {
        matches!(self, Self::Png | Self::Webp)
    }

    /// Whether it takes so long that only a release uses it.
    pub fn is_slow(self) -> bool {
        matches!(self, Self::Avif | Self::Auto) || self.is_gpu()
    }

    /// The GPU formats that it stands for.
    pub fn gpu_formats(self) -> &'static [GpuFormat] {
        match self {
            Self::Astc => &[GpuFormat::Astc],
            Self::Bc7 => &[GpuFormat::Bc7],
            Self::Gpu => &[GpuFormat::Astc, GpuFormat::Bc7],
            _ => &[],
        }
    }

    /// Whether it writes GPU textures.
    pub fn is_gpu(self) -> bool {
        !self.gpu_formats().is_empty()
    }

    /// The longest side that such a file can have.
    pub fn longest_side(self) -> u32 {
        if self.extension() == "webp" { 16383 } else { 65535 }
    }
}

impl From<GpuFormat> for Encoding {
    fn from(format: GpuFormat) -> Self {
        match format {
            GpuFormat::Astc => Self::Astc,
            GpuFormat::Bc7 => Self::Bc7,
        }
    }
}

/// How to write pixels. The fields are the options of the same names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EncodeOptions {
    /// The format.
    pub encoding: Encoding,
    /// The time to spend on compression.
    pub effort: Effort,
    /// From 1 to 100, for JPEG, AVIF and lossy WebP. 85 unless it is given.
    pub quality: Option<u8>,
    /// Instead of a quality, the least PSNR of any one sprite, in decibels.
    pub min_psnr: Option<f64>,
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

    /// An error if a picture of this size cannot be written so.
    pub(in crate::texture) fn check_for(&self, size: Size) -> Result<()> {
        self.check()?;
        let longest = self.encoding.longest_side();
        if size.w.max(size.h) > longest {
            let cause = format!("the image is {size}, and its format holds {longest} pixels a side");
            return Err(Diagnostic::error(cause).help("choose another `encoding`"));
        }
        Ok(())
    }

    /// An error for options that cannot all be honoured.
    pub fn check(&self) -> Result<()> {
        if cfg!(not(feature = "gpu")) && self.encoding.is_gpu() {
            return Err(Diagnostic::missing_gpu_feature("the `encoding` `astc`, `bc7` or `gpu`"));
        }
        if cfg!(not(feature = "encoders")) && self.encoding != Encoding::Png {
            return Err(Diagnostic::missing_feature("any `encoding` but `png`", "encoders"));
        }
        if cfg!(not(feature = "avif")) && matches!(self.encoding, Encoding::Avif | Encoding::Auto) {
            return Err(Diagnostic::missing_feature("the `encoding` `avif` or `auto`", "avif"));
        }
        let has_quality = matches!(self.encoding, Encoding::Jpeg | Encoding::WebpLossy | Encoding::Avif);
        let (cause, remedy) = match *self {
            Self { quality: Some(0 | 101..), .. } => ("`quality` is out of range", "choose from 1 to 100"),
            Self { min_psnr: Some(least), .. } if !(20.0..=60.0).contains(&least) => (
                "`min-psnr` is out of range",
                "choose from 20 to 60; 33 is the default, and 40 is hard to tell from the source",
            ),
            Self { quality: Some(_), encoding: Encoding::Auto, .. } => {
                ("the `encoding` `auto` finds the `quality` itself", "set `min-psnr` instead")
            }
            Self { quality: Some(_), .. } if self.encoding.is_gpu() => {
                ("a GPU texture has a fixed size, and so no `quality`", "set `min-psnr` or `effort` instead")
            }
            Self { premultiply: true, .. } if self.encoding.is_gpu() => {
                ("the engine decides whether a GPU texture is premultiplied", "drop `premultiply`")
            }
            Self { quality: Some(_), .. } if !has_quality => {
                ("this `encoding` has no `quality`", "drop it, or choose `webp-lossy`, `avif` or `jpeg`")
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
            Self { premultiply: true, encoding: Encoding::WebpLossy | Encoding::Avif, .. } => (
                "this `encoding` can make a colour brighter than its alpha, which is haze under `premultiply`",
                "use `bleed`, or another `encoding`",
            ),
            _ => return Ok(()),
        };
        Err(Diagnostic::error(cause).help(remedy))
    }
}
