//! The options of `variants`, and how they scale and encode one image.

use aigrette::texture::{EdgeMode, Effort, EncodeOptions, Encoding, Image, Resampling};
use aigrette::{Contents, Context, Diagnostic, File, ProjectPath, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::super::{drawing, exact_pixels, scales};

/// Writes loose images, bitmap fonts and Spine atlases in other scales and in WebP.
#[derive(Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Variants {
    /// The scales to write, each from 0.05 to 16 [default: that of the sources]
    pub scales: Vec<f64>,
    /// The scale at which the images were drawn.
    pub source_scale: f64,
    /// How to scale.
    pub resample: Resampling,
    /// A kind of WebP to write beside each.
    #[schemars(extend("enum" = ["webp", "webp-lossy"]))]
    pub encoding: Option<Encoding>,
    /// From 1 to 100, for lossy WebP and for scaled JPEGs [default: 85]
    quality: Option<u8>,
    /// The time to spend on compression.
    pub effort: Effort,
}

impl Default for Variants {
    fn default() -> Self {
        let (scales, resample, encoding, quality, effort) = Default::default();
        Self { scales, source_scale: 1.0, resample, encoding, quality, effort }
    }
}

impl Variants {
    pub fn checked(mut self) -> Result<Self> {
        self.scales = scales::scales(&self.scales, self.source_scale)?;
        self.encode(Encoding::Jpeg).check()?;
        match self.encoding {
            Some(Encoding::Webp | Encoding::WebpLossy) => Ok(self),
            None if self.scales != [1.0] || self.source_scale != 1.0 => Ok(self),
            _ => Err(Diagnostic::error("there is no variant to write")
                .help("give `scales`, or the `encoding` `webp` or `webp-lossy`; `optimize` is for other encodings")),
        }
    }

    pub fn encode(&self, encoding: Encoding) -> EncodeOptions {
        let mut options = EncodeOptions::new(encoding, self.effort);
        options.quality = self.quality.filter(|_| !encoding.is_lossless());
        options
    }

    /// The whole image at a scale.
    pub fn image(&self, file: &File, scale: f64, encoding: Encoding, cx: &Context) -> Result<Contents> {
        let (factor, svg) = (scale / self.source_scale, drawing::of(file));
        cx.cached_by_key(&(file.contents(), svg, factor, self.encode(encoding), self.resample), |work| {
            work.describe(format_args!("{} at {scale}", file.path()), [file]);
            if let Some(svg) = svg {
                return Ok(drawing::draw(svg, factor, EdgeMode::Edge)?.encode(&self.encode(encoding))?.into());
            }
            let bytes = file.contents().bytes()?;
            let stored = Image::decode(&bytes)?;
            // The new file has no gamma or profile, so its samples have to be those that a browser shows.
            let mut image = stored.to_srgb(&bytes).unwrap_or(stored);
            if scale != self.source_scale {
                // It may be tiled or fill the screen, so its edges must not fade.
                let resample = exact_pixels::resampling(&image, self.resample);
                image = image.resized(factor, resample, EdgeMode::Edge)?;
            }
            Ok(Contents::from(image.encode(&self.encode(encoding))?))
        })
    }

    /// The kind of WebP for this image: a lossless one if it needs its exact pixels.
    pub fn webp(&self, file: &File, is_exact: bool, cx: &Context) -> Result<Option<Encoding>> {
        let has_exact_values = || {
            cx.cached_by_key(&("exact", file.contents()), |work| {
                work.describe(format_args!("the colours of {}", file.path()), [file]);
                Ok(exact_pixels::in_pixels(&Image::decode(&file.contents().bytes()?)?).is_some())
            })
        };
        let must_be_lossless = self.encoding == Some(Encoding::WebpLossy) && (is_exact || has_exact_values()?);
        Ok(if must_be_lossless { Some(Encoding::Webp) } else { self.encoding })
    }

    /// The encoding that keeps an image's format.
    pub fn encoding_of(path: &ProjectPath) -> Encoding {
        if path.has_extension(&["jpg", "jpeg"]) { Encoding::Jpeg } else { Encoding::Png }
    }

    pub fn name_clash(source: &ProjectPath, variant: &ProjectPath) -> Diagnostic {
        let error = Diagnostic::error(format!("its variant would be {variant}, as is another file"));
        error.file(source).help("rename it, or list it under `exclude`")
    }
}
