//! `variants`: gives loose images other scales and a WebP, among which Pixi and the Phaser runtime choose. The image in its
//! own format, at the scale nearest to 1, is what any other loader gets.

use std::collections::BTreeMap;

use aigrette::catalog::Asset;
use aigrette::formats::variant::{Variant, scale_mark, split_scale};
use aigrette::refs::Use;
use aigrette::texture::{EdgeMode, Effort, EncodeOptions, Encoding, Header, Image, Resampling};
use aigrette::{Command, Contents, Context, Diagnostic, File, ProjectPath, Result, count};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{drawing, exact_pixels, scales};

/// Writes loose images in other scales and in WebP.
#[derive(Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Variants {
    /// The scales to write, each from 0.05 to 16 [default: that of the sources]
    scales: Vec<f64>,
    /// The scale at which the images were drawn.
    source_scale: f64,
    /// How to scale.
    resample: Resampling,
    /// A kind of WebP to write beside each.
    #[schemars(extend("enum" = ["webp", "webp-lossy"]))]
    encoding: Option<Encoding>,
    /// From 1 to 100, for lossy WebP and for scaled JPEGs [default: 85]
    quality: Option<u8>,
    /// The time to spend on compression.
    effort: Effort,
}

impl Default for Variants {
    fn default() -> Self {
        let (scales, resample, encoding, quality, effort) = Default::default();
        Self { scales, source_scale: 1.0, resample, encoding, quality, effort }
    }
}

/// The files that stand for one image.
type Made = Vec<(Variant, Contents)>;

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

    fn encode(&self, encoding: Encoding) -> EncodeOptions {
        let mut options = EncodeOptions::new(encoding, self.effort);
        options.quality = self.quality.filter(|_| !encoding.is_lossless());
        options
    }

    fn one(&self, file: &File, scale: f64, encoding: Encoding, cx: &Context) -> Result<Contents> {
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
    fn webp(&self, file: &File, is_exact: bool, cx: &Context) -> Result<Option<Encoding>> {
        let has_exact_values = || {
            cx.cached_by_key(&("exact", file.contents()), |work| {
                work.describe(format_args!("the colours of {}", file.path()), [file]);
                Ok(exact_pixels::in_pixels(&Image::decode(&file.contents().bytes()?)?).is_some())
            })
        };
        let must_be_lossless = self.encoding == Some(Encoding::WebpLossy) && (is_exact || has_exact_values()?);
        Ok(if must_be_lossless { Some(Encoding::Webp) } else { self.encoding })
    }

    fn make(&self, file: &File, is_exact: bool, cx: &Context) -> Result<Made> {
        let is_still: bool = cx.cached_by_key(file.contents(), |work| {
            work.describe(format_args!("the header of {}", file.path()), [file]);
            Ok(Header::read(&file.contents().bytes()?)?.is_some_and(|header| !header.is_animated))
        })?;
        let path = file.path();
        let own = if path.has_extension(&["jpg", "jpeg"]) { Encoding::Jpeg } else { Encoding::Png };
        let set = |encoding: Encoding, format: &str| {
            let made = self.scales.iter().filter(|_| is_still).map(|&scale| {
                let new = path.sibling(&format!("{}{}.{format}", split_scale(path.stem()).0, scale_mark(scale)))?;
                let is_itself = scale == self.source_scale && encoding == own;
                let contents = if is_itself { file.contents().clone() } else { self.one(file, scale, encoding, cx)? };
                Ok((Variant::new(new, scale, format), contents))
            });
            made.collect::<Result<Made>>()
        };
        let mut made = set(own, path.extension().unwrap_or_default())?;
        let bytes = |set: &Made| set.iter().map(|(_, contents)| contents.size()).sum::<Result<u64>>();
        // Pixi chooses the encoding before the scale, so each encoding has all scales or none.
        if is_still
            && let Some(webp) = self.webp(file, is_exact, cx)?.map(|encoding| set(encoding, "webp")).transpose()?
            && bytes(&webp)? < bytes(&made)?
        {
            made.extend(webp);
        }
        Ok(made)
    }
}

impl Command for Variants {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let catalog = cx.catalog()?;
        let (references, mut listings) = (&catalog.references, BTreeMap::<&ProjectPath, Vec<&Asset>>::new());
        let is_tileset = |name: &str| references.user(name, Use::Tiles).is_some();
        let is_plain =
            |image: &&Asset| image.is_plain_image() && image.nine_slice.is_none() && image.files().count() == 1;
        for image in
            catalog.assets().iter().filter(is_plain).filter(|image| !image.keys.iter().any(|key| is_tileset(key)))
        {
            listings.entry(&image.variants[0].file).or_default().push(image);
        }
        // Nothing else may lead to the file.
        listings.retain(|path, images| {
            path.has_extension(&["png", "jpg", "jpeg"]) && references.to(path).count() == images.len()
        });
        let files = listings.keys().filter_map(|path| cx.file(path)).filter(|file| !is_tileset(file.origin().stem()));
        let is_of_source_scale =
            |file: &File| split_scale(file.path().stem()).1.is_none_or(|own| own == self.source_scale);
        let (files, marked): (Vec<File>, Vec<File>) =
            files.filter(|file| cx.selects(file)).cloned().partition(is_of_source_scale);
        for file in marked {
            cx.report(
                Diagnostic::note("has no variants: its name has another scale than `source-scale`").file(file.path()),
            );
        }
        let is_lossy = self.encoding == Some(Encoding::WebpLossy);
        let exact = if is_lossy { exact_pixels::loose_images(&catalog, cx)? } else { Default::default() };
        let make = |file: &File| self.make(file, exact.contains_key(file.path()), cx);
        let outcomes: Vec<_> = files.par_iter().with_max_len(1).map(make).collect();

        let (mut edit, mut images, mut written) = (catalog.edit(), 0, 0);
        for (file, outcome) in files.iter().zip(outcomes) {
            let made = outcome.map_err(|error| error.file(file.path()))?;
            if made.len() <= 1 && made.iter().all(|(only, _)| only.scale == 1.0 && self.source_scale == 1.0) {
                continue;
            }
            for (Variant { file: path, .. }, contents) in &made {
                match cx.file(path) {
                    Some(_) if path == file.path() => cx.replace(path, contents.clone())?,
                    Some(_) => {
                        let error = Diagnostic::error(format!("its variant would be {path}, as is another file"));
                        return Err(error.file(file.path()).help("rename it, or list it under `exclude`"));
                    }
                    None => cx.create_file(path, contents.clone())?,
                }
            }
            for &image in &listings[file.path()] {
                let mut new = image.clone();
                new.variants = made.iter().map(|(variant, _)| variant.clone()).collect();
                new.variants.iter_mut().for_each(|variant| variant.pivots.clone_from(&image.variants[0].pivots));
                edit.replace(image, new);
            }
            (images, written) = (images + 1, written + made.len());
        }
        cx.report(Diagnostic::info(format!("{} in {}", count(images, "image"), count(written, "file"))));
        edit.apply(cx)
    }
}
