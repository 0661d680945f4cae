//! `optimize`: re-encodes loose images. An image stays as it is unless the result is smaller, and keeps its extension
//! unless every reference to it can follow. Under `auto` and `avif`, an image of a manifest stays as the fallback.

mod gpu;
mod job;

use std::collections::{BTreeMap, BTreeSet};

use aigrette::catalog::{Asset, Catalog, GpuEngine, Kind};
use aigrette::formats::atlas::read::frames_by_page;
use aigrette::refs::{Reliance, Use};
use aigrette::texture::{Effort, EncodeOptions, Encoding, Image, Rect};
use aigrette::{Batch, Bytes, Command, Context, Diagnostic, File, ProjectPath, Result, count};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use self::gpu::GpuTextures;
use self::job::{OptimizeJob, changes_pixels, target};
use super::alternatives::{self, FreeNames};
use super::encodings::{self, Fallback};
use super::refusal::refuse;
use super::{exact_pixels, format_chooser};

/// Re-encodes loose images.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct OptimizeOptions {
    /// The format to write.
    encoding: Encoding,
    /// The time to spend on compression.
    effort: Effort,
    /// From 1 to 100, for JPEG, AVIF and lossy WebP [default: 85]
    quality: Option<u8>,
    /// The least PSNR of any one image or frame under the encodings `auto`, `astc`, `bc7` and `gpu`, from 20 to 60 dB [default: 33]
    min_psnr: Option<f64>,
    /// The engine that loads the GPU textures [default: the game's engine]
    gpu_engine: Option<GpuEngine>,
    /// What a device gets that lacks the GPU format; `png` keeps each image in its own format [default: png]
    #[schemars(extend("enum" = ["png", "webp", "none"]))]
    fallback: Option<Fallback>,
    /// Whether PNG-8 mixes its colours.
    dither: bool,
    /// Whether transparent pixels take the colour of the nearest visible one.
    bleed: bool,
    /// Whether colours are multiplied by their alpha.
    premultiply: bool,
}

pub struct Optimize {
    /// For GPU textures, these are the options of the fallback.
    encode: EncodeOptions,
    gpu: Option<GpuTextures>,
}

/// The assets that list each image.
type Listings<'a> = BTreeMap<&'a ProjectPath, Vec<&'a Asset>>;

impl Optimize {
    pub fn new(options: OptimizeOptions) -> Result<Self> {
        let OptimizeOptions { encoding, effort, quality, min_psnr, gpu_engine, fallback, dither, bleed, premultiply } =
            options;
        let mut options = EncodeOptions::new(encoding, effort);
        (options.quality, options.min_psnr) = (quality, min_psnr);
        (options.dither, options.bleed, options.premultiply) = (dither, bleed, premultiply);
        if encoding.is_gpu() {
            let fallback = fallback.unwrap_or(Fallback::Png);
            let gpu = GpuTextures { encode: options, engine: gpu_engine, has_fallback: fallback != Fallback::None };
            Ok(Self { encode: encodings::tiers(options, fallback)?[0].lossless()[0], gpu: Some(gpu) })
        } else if gpu_engine.is_some() || fallback.is_some() {
            refuse(
                "`gpu-engine` and `fallback` are for GPU textures",
                "drop them, or choose the `encoding` `astc`, `bc7` or `gpu`",
            )
        } else {
            encodings::tiers(options, Fallback::None).map(|_| Self { encode: options, gpu: None })
        }
    }

    fn plan(&self, catalog: &Catalog, listings: &Listings, cx: &mut Context) -> Result<Vec<OptimizeJob>> {
        let (references, is_slow) = (&catalog.references, self.encode.encoding.is_slow());
        let is_loose = |file: &&File| file.path().has_extension(Image::EXTENSIONS) && !file.is_generated();
        let images: Vec<File> = cx.files().filter(is_loose).filter(|file| cx.selects(file)).cloned().collect();
        let (mut plan, alternatives) = (Vec::with_capacity(images.len()), catalog.alternatives());
        let alternatives: BTreeSet<&ProjectPath> = alternatives.flatten().collect();
        let mut exact =
            if changes_pixels(&self.encode) { exact_pixels::loose_images(catalog, cx)? } else { Default::default() };
        for file in images {
            let (reliance, assets) =
                (references.reliance(file.path()), listings.get(file.path()).map_or(&[][..], Vec::as_slice));
            let is_one_file = |asset: &&Asset| asset.files().count() == 1;
            // Whatever else uses the file would download it besides the variant.
            let is_only_listed =
                || references.to(file.path()).all(|to| references.is_manifest(to.from()) || to.is_computed());
            let is_mapped = || {
                let is_unlisted = assets.is_empty() && !alternatives.contains(file.path());
                let is_pinned = references.pin(file.path()).is_some();
                let is_helped = reliance.map_or(is_slow || is_pinned, |(kind, _)| kind == Reliance::Alpha && is_pinned);
                cx.is_followed_by("url-map") && is_unlisted && is_helped
            };
            let has_chooser =
                is_slow && !assets.is_empty() && assets.iter().all(is_one_file) && is_only_listed() || is_mapped();
            let reason = match reliance {
                Some((Reliance::Bytes, from)) => {
                    cx.report(
                        Diagnostic::note(format!("stays as it is: {from} relies on its bytes")).file(file.path()),
                    );
                    continue;
                }
                _ if has_chooser
                    || !is_slow && target(file.path(), self.encode.encoding.extension())? == *file.path() =>
                {
                    None
                }
                Some((Reliance::Format, from)) => Some(format!("{from} has it as an icon, or states its type")),
                _ if alternatives.contains(file.path()) => Some("a loader chooses among its variants by it".to_owned()),
                _ => references.pin(file.path()).map(|pin| pin.to_string()),
            };
            reason.iter().for_each(|reason| cx.report(keeps_format(&file, reason)));
            let shown_by = reliance.filter(|_| self.encode.premultiply).map(|(_, from)| from.clone());
            let frames =
                if self.encode.encoding == Encoding::Auto { frames(&file, assets, catalog, cx)? } else { None };
            let (exact, is_pinned) = (exact.remove(file.path()), reason.is_some());
            plan.push(OptimizeJob { file, is_pinned, has_chooser, shown_by, exact, frames });
        }
        Ok(plan)
    }
}

fn keeps_format(file: &File, reason: &str) -> Diagnostic {
    Diagnostic::note(format!("keeps its format: {reason}")).file(file.path())
}

/// `None` for a single picture. The list is empty for a sheet whose frames we cannot tell, such as a tileset or a font's page.
fn frames(image: &File, assets: &[&Asset], catalog: &Catalog, cx: &Context) -> Result<Option<Vec<Rect>>> {
    let is_cut =
        |asset: &&Asset| asset.kind == Kind::Spritesheet || catalog.references.user(asset.key(), Use::Tiles).is_some();
    let mut frames = assets.iter().any(is_cut).then(Vec::new);
    for descriptor in catalog.references.descriptors_of(image.path()).filter_map(|path| cx.file(path)) {
        let pages: Vec<(String, Vec<Rect>)> = cx.cached_by_key(&("frames", descriptor.contents()), |work| {
            work.describe(format_args!("the frames of {}", descriptor.path()), [descriptor]);
            Ok(frames_by_page(&descriptor.contents().bytes()?).ok().flatten().unwrap_or_default())
        })?;
        let is_own = |name: &str| pages.len() == 1 || name.rsplit('/').next() == Some(image.path().name());
        frames
            .get_or_insert_default()
            .extend(pages.iter().filter(|(name, _)| is_own(name)).flat_map(|(_, rects)| rects));
    }
    Ok(frames)
}

impl Command for Optimize {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let Some(gpu) = self.gpu.take() else {
            self.encode = encodings::for_this_run(self.encode, cx);
            return self.reencode(cx);
        };
        if cx.is_edit_loop() {
            self.encode = encodings::for_this_run(gpu.encode, cx);
            return self.reencode(cx);
        }
        // The fallback may get another extension, which `include` would not match.
        let selected = cx.files().filter(|file| cx.selects(file)).map(|file| file.origin().clone()).collect();
        self.reencode(cx).and_then(|()| gpu.add(&selected, cx))
    }
}

impl Optimize {
    fn reencode(&self, cx: &mut Context) -> Result<()> {
        let (catalog, mut listings) = (cx.catalog()?, Listings::new());
        for asset in catalog.assets().iter().filter(|asset| asset.is_plain_image() || asset.kind == Kind::Spritesheet) {
            asset.file().into_iter().for_each(|file| listings.entry(file).or_default().push(asset));
        }
        let plan = self.plan(&catalog, &listings, cx)?;
        cx.expect_work(plan.len());
        let outcomes: Vec<Result<Batch>> =
            plan.par_iter().with_max_len(1).map(|job| job.run(self.encode, cx)).collect();

        let (mut names, mut edit, mut moves) = (FreeNames::new(cx), catalog.edit(), Vec::new());
        let (mut changed, mut has_variants, mut before, mut after) = (0, false, 0, 0);
        for (job @ OptimizeJob { file, .. }, mut outcome) in plan.iter().zip(outcomes) {
            if let Ok(Batch(files)) = &outcome
                && files[0].0 != *file.path()
                && !names.take(&files[0].0)
            {
                cx.report(keeps_format(file, &format!("{} is taken", files[0].0)));
                outcome = OptimizeJob { is_pinned: true, ..job.clone() }.run(self.encode, cx);
            }
            let Batch(mut files) = outcome.unwrap_or_else(|error| {
                let warning = Diagnostic::warning(format!("stays as it is: {}", error.cause()));
                cx.report(warning.file(file.path()).help("fix it, or list it under `exclude`"));
                Batch(vec![(file.path().clone(), file.contents().clone())])
            });
            (before, after) = (before + file.contents().size()?, after + files[files.len() - 1].1.size()?);
            let (path, contents) = files.remove(0);
            let is_new = contents.digest()? != file.contents().digest()?;
            (changed, has_variants) =
                (changed + usize::from(is_new || !files.is_empty()), has_variants || !files.is_empty());
            if is_new {
                cx.replace(file.path(), contents)?;
                moves.push((file.path().clone(), path));
            }
            let files =
                files.into_iter().map(|(path, contents)| (path.extension().unwrap_or_default().to_owned(), contents));
            let assets = listings.get(file.path()).map_or(&[][..], Vec::as_slice);
            alternatives::add((file.path(), assets), files.collect(), (&mut names, &mut edit), cx)?;
        }
        let images = count(plan.len(), "image");
        cx.report(Diagnostic::info(format!("{changed} of {images} re-encoded, {} to {}", Bytes(before), Bytes(after))));
        if has_variants {
            edit.apply(cx).and_then(|()| format_chooser::add(cx))?;
        }
        cx.rename(moves)
    }
}
