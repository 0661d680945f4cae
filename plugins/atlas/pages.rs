//! Lays out and encodes some sprites of an atlas. A page is cached by what is on it, so a repaint encodes one page again.

use std::borrow::Cow;
use std::sync::Arc;

use aigrette::texture::{Effort, EncodeOptions, Encoding, Image, Item, LayoutOptions, Size, WorstSprite};
use aigrette::{Batch, Contents, Context, Diagnostic, ProjectPath, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;

use super::super::encodings::{self, Fallback, Tier};
use super::super::palette::Colors;
use super::animations::Sequence;
use super::canvas::{Canvas, Drawn, look};
use super::cells::CellHasher;
use super::choices::{FrameLayout, Trim};
use super::gpu::GpuSprites;
use super::layout::{LayoutJob, Placed, items, renumbered, units};
use super::measure::{MeasuredImage, Pixels, measure};
use super::options::AtlasOptions;
use super::packed::{PageImage, Part, VariantPages};
use super::{normal_maps, repaint};

const HEADER_BYTES: u64 = 500;

/// The sprites of one atlas, ready to be put on pages.
pub struct AtlasJob<'a> {
    pub name: &'a str,
    pub options: &'a AtlasOptions,
    pub limits: LayoutOptions,
    pub encode: EncodeOptions,
    pub tiers: Vec<Tier>,
    pub hasher: CellHasher,
    pub scales: Vec<ScaledSources<'a>>,
    /// Under `auto` and for GPU textures, whether each sprite has to stay lossless. Otherwise it is empty.
    pub lossless: Vec<bool>,
    pub gpu: Option<GpuSprites>,
    pub has_normal_maps: bool,
    pub cx: &'a Context,
}

/// All sources at one scale, and what the layout is told of each.
pub struct ScaledSources<'a> {
    pub scale: f64,
    pub sources: Cow<'a, [MeasuredImage]>,
    pub items: Vec<Item>,
}

impl<'a> AtlasJob<'a> {
    /// `is_listed` is whether a manifest lists the atlas, so that a loader can choose among its encodings.
    pub fn new(
        (name, options, is_listed): (&'a str, &'a AtlasOptions, bool),
        sources: &'a [MeasuredImage],
        animations: &[Sequence],
        cx: &'a Context,
    ) -> Result<Self> {
        let format = options.format();
        let mut limits = options.limits_for(sources.iter().map(|source| (source.shape(), source.may_rotate())));
        let has_normal_maps = sources.iter().any(|source| source.normal_map.is_some());
        limits.mirror &= !has_normal_maps;
        limits.blocks =
            format.loader().has_blocks && sources.iter().any(|source| source.settings.trim == Some(Trim::Group));
        // An engine looks for an animation's frames on the page that names it.
        limits.keep_animations |= format.capabilities().animations && !animations.is_empty();
        let at_scale = |scale: f64| {
            let sources = scaled(sources, scale / options.source_scale, cx)?;
            Ok(ScaledSources { scale, items: items(&sources, animations, options), sources })
        };
        let encode = encodings::for_this_run(options.encode_options(), cx);
        let fallback = if encode.encoding == options.encoding { options.fallback(is_listed) } else { Fallback::None };
        let (mut tiers, hasher) =
            (encodings::tiers(encode, fallback)?, CellHasher::new(encode, fallback, limits.padding));
        if !is_listed && encode.encoding == Encoding::Webp {
            // With no manifest the game's code may name the page, so its extension must not depend on its pixels.
            tiers.last_mut().into_iter().for_each(|tier| tier.candidates.retain(|one| one.encoding == Encoding::Webp));
        }
        let scales: Vec<_> = options.scales()?.into_iter().map(at_scale).collect::<Result<_>>()?;
        let compress = || {
            let all = Vec::from_iter(scales.iter().map(|all| (&*all.sources, &*all.items)));
            GpuSprites::new((&encode, options.gpu_engine()?, &limits), &all, &units(all[0].1, &limits), cx)
        };
        let gpu = encode.encoding.is_gpu().then(compress).transpose()?;
        let lossless = match &gpu {
            Some(gpu) => gpu.obstacles.iter().map(Option::is_some).collect(),
            None if encode.encoding == Encoding::Auto => lossless(sources, cx)?,
            None => Vec::new(),
        };
        if gpu.is_some() && !lossless.contains(&false) {
            // Every tier would have the same ordinary pages.
            tiers.truncate(1);
            tiers[0].extension = tiers[0].lossless()[0].encoding.extension();
        }
        Ok(Self { name, options, limits, encode, tiers, hasher, scales, lossless, gpu, has_normal_maps, cx })
    }

    /// The layout of these sources, with those sources.
    pub fn place<'s>(&self, all: &'s ScaledSources, members: &[usize]) -> Result<(Placed, Cow<'s, [MeasuredImage]>)> {
        let (sources, items) = match members.len() == all.sources.len() {
            true => (Cow::Borrowed(&*all.sources), all.items.clone()),
            false => (members.iter().map(|&at| all.sources[at].clone()).collect(), renumbered(&all.items, members)),
        };
        let limits = self.gpu.as_ref().filter(|_| !self.lossless[members[0]]).map_or(&self.limits, |gpu| &gpu.limits);
        let job = LayoutJob { name: self.name, sources: &sources, items, limits, options: self.options };
        Ok((job.place(self.cx)?, sources))
    }

    /// Puts these sources, which are in ascending order, on pages of their own.
    pub fn part(&self, members: Vec<usize>) -> Result<Part> {
        let mut variants = Vec::new();
        for all in &self.scales {
            let (placed, sources) = self.place(all, &members)?;
            let (mut contents, placed) = (vec![Vec::<Drawn>::new(); placed.pages.len()], Arc::new(placed));
            placed.pastes.iter().for_each(|paste| contents[paste.slot.page].push((&sources[paste.source], paste)));
            let pages = contents.par_iter().enumerate().with_max_len(1);
            let pages = pages.map(|(index, drawn)| self.page_in_each_tier(index, placed.pages[index], drawn, &members));
            let pages = pages.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
            for (index, tier) in self.tiers.iter().enumerate() {
                variants.push(VariantPages {
                    scale: all.scale,
                    extension: tier.extension,
                    placed: placed.clone(),
                    frames: sources.iter().map(|one| (one.nine_slice(), one.pivot())).collect(),
                    pages: pages.iter().map(|tiers| tiers[index].0.clone()).collect(),
                    warnings: pages.iter().filter_map(|tiers| tiers[index].1.clone()).collect(),
                });
            }
        }
        Ok(Part { members, variants })
    }

    /// Tiers share candidates, and each candidate is encoded once.
    fn page_in_each_tier(
        &self,
        index: usize,
        size: Size,
        drawn: &[Drawn],
        members: &[usize],
    ) -> Result<Vec<(PageImage, Option<Diagnostic>)>> {
        let tiers: Vec<_> = self.tiers.iter().map(|tier| self.candidates(tier, index, drawn, members)).collect();
        let mut distinct = Vec::new();
        for one in tiers.iter().flat_map(|(candidates, _)| candidates) {
            distinct.extend((!distinct.contains(one)).then_some(*one));
        }
        // The slowest come last among the candidates, and should start first.
        distinct.reverse();
        let images: Vec<_> =
            distinct.par_iter().with_max_len(1).map(|one| self.page(index, size, drawn, one)).collect();
        let images = images.into_iter().collect::<Result<Vec<_>>>()?;
        let canvas = Canvas { atlas: self.name, index, size, limits: &self.limits, drawn, cx: self.cx };
        let normals = self.has_normal_maps.then(|| normal_maps::page(&canvas, self.encode.effort)).transpose()?;
        let smallest = |(candidates, warning): (Vec<EncodeOptions>, _)| {
            let own =
                candidates.iter().filter_map(|one| images[distinct.iter().position(|other| other == one)?].clone());
            let page = own.min_by_key(|page| self.cost(page.extension, &page.contents));
            let page = page.expect("only a tier that has a lossless candidate has a `min-psnr`");
            (PageImage { normals: normals.clone(), ..page }, warning)
        };
        Ok(tiers.into_iter().map(smallest).collect())
    }

    /// Of the files for one page, that with the least cost wins. A page that was asked for as WebP does not change its
    /// extension for the few bytes by which headers differ.
    pub fn cost(&self, extension: &str, contents: &Contents) -> u64 {
        let is_substitute = self.encode.encoding == Encoding::Webp && extension != "webp";
        contents.size().map_or(u64::MAX, |size| size + if is_substitute { HEADER_BYTES } else { 0 })
    }

    /// A page is lossy only if no frame on it needs its exact pixels, and a JPEG only if every frame on it is opaque.
    fn candidates(
        &self,
        tier: &Tier,
        page: usize,
        drawn: &[Drawn],
        members: &[usize],
    ) -> (Vec<EncodeOptions>, Option<Diagnostic>) {
        let is_lossless = |(source, paste): &&Drawn| {
            self.lossless.get(members[paste.source]).copied().unwrap_or_else(|| source.needs_exact_pixels())
        };
        let page = format!("page {} of `{}`", page + 1, self.name);
        let reason = if tier.candidates[0].encoding == Encoding::Jpeg
            && let Some((source, _)) = drawn.iter().find(|(source, _)| !source.measured.is_opaque)
        {
            let warning = Diagnostic::warning(format!("the image has transparency, so {page} is a PNG and no JPEG"));
            let remedy = "give the opaque images an atlas of their own, or choose the encoding `webp-lossy`";
            Some(warning.file(source.file.path()).help(remedy))
        } else if tier.candidates.iter().any(|one| !one.encoding.is_lossless())
            && let Some((source, _)) = drawn.iter().find(is_lossless)
        {
            let why = if source.needs_exact_pixels() { "needs its exact pixels" } else { "is pixel art" };
            let info = Diagnostic::info(format!("the image {why}, so {page} is lossless")).file(source.file.path());
            let is_expected = !self.lossless.is_empty() && drawn.iter().all(|one| is_lossless(&one));
            (!is_expected)
                .then(|| info.help("give such images an atlas of their own, and the other frames can be lossy"))
        } else {
            return (tier.candidates.clone(), None);
        };
        (tier.lossless(), reason)
    }

    /// `None` if the encoding cannot keep `min-psnr`.
    fn page(&self, index: usize, size: Size, drawn: &[Drawn], encode: &EncodeOptions) -> Result<Option<PageImage>> {
        // `previous` reads the cells of a plain lossless page from its pixels. Any other page has to list them.
        let is_plain = self.gpu.is_some()
            || encode.encoding == Encoding::Png
            || encode.encoding.is_lossless() && self.encode.encoding.is_lossless();
        let hasher = (!is_plain && self.options.layout == FrameLayout::Rect).then_some(&self.hasher);
        let gpu = self.gpu.as_ref().zip(encode.encoding.gpu_formats().first());
        let engine = gpu.map(|(sprites, _)| sprites.engine);
        let key = ("page", size, self.limits.padding, encode, hasher, engine, Vec::from_iter(drawn.iter().map(look)));
        let Batch(files) = self.cx.cached_by_key(&key, |work| {
            let canvas = Canvas { atlas: self.name, index, size, limits: &self.limits, drawn, cx: self.cx };
            canvas.describe("", work);
            let (bytes, worst) = match (encode.encoding, gpu) {
                (_, Some((sprites, &format))) => {
                    sprites.page(&canvas, format).map(|file| (file.bytes.into(), file.worst))?
                }
                (Encoding::Png, _) => (repaint::png(&canvas, encode, work)?, None),
                _ => match canvas.encode(encode, hasher)? {
                    Some(file) => (file.bytes.into(), file.worst),
                    None => return Ok(Batch::default()),
                },
            };
            let mut files = vec![(ProjectPath::new("page")?, bytes)];
            if let Some((sprite, source)) = worst {
                files.push((ProjectPath::new("worst")?, for_report(sprite, &source)?));
            }
            Ok(Batch(files))
        })?;
        let mut files = files.into_iter().map(|(_, contents)| contents);
        let extension = encode.encoding.extension();
        Ok(files.next().map(|contents| PageImage {
            contents,
            extension,
            number: None,
            worst: files.next(),
            normals: None,
        }))
    }
}

fn for_report(sprite: WorstSprite, source: &Image) -> Result<Contents> {
    let source = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(source.encode_png(Effort::Fast)?));
    Ok(serde_json::json!({ "rect": sprite.rect, "psnr": sprite.psnr(), "source": source }).to_string().into())
}

/// The sources at this factor. Each is scaled whole and trimmed afterwards, so that frames stay in register.
fn scaled<'a>(sources: &'a [MeasuredImage], factor: f64, cx: &Context) -> Result<Cow<'a, [MeasuredImage]>> {
    if sources.iter().all(|source| source.recipe.factor == factor) {
        return Ok(Cow::Borrowed(sources));
    }
    let outcomes = measure(sources.iter().map(|source| source.at(factor)).collect(), cx).into_iter();
    let outcomes = outcomes.map(|outcome| outcome?.map_err(|unfit| Diagnostic::error(unfit.reason())));
    outcomes.zip(sources).map(|(outcome, source)| outcome.map_err(|error| error.file(source.file.path()))).collect()
}

/// The colours of each source, before any scaling.
pub fn colors(sources: &[&MeasuredImage], cx: &Context) -> Result<Vec<Colors>> {
    let of_one = |source: &&MeasuredImage| {
        let unscaled = source.at(1.0);
        cx.cached_by_key(&("colors", source.file.contents(), unscaled.recipe), |work| {
            work.describe(format_args!("the colours of {}", source.file.path()), [&source.file]);
            let recipe = if source.recipe.factor == 1.0 { source.recipe } else { unscaled.recipe };
            Ok(Colors::of(Pixels::of(&source.file, recipe, cx)?.sprite().image()))
        })
    };
    sources.par_iter().map(of_one).collect::<Vec<_>>().into_iter().collect()
}

/// Whether each sprite is pixel art, or needs its exact pixels. Where most of an atlas is pixel art, all of it is taken for
/// that: a few smeared frames would stand out.
fn lossless(sources: &[MeasuredImage], cx: &Context) -> Result<Vec<bool>> {
    let colors = colors(&sources.iter().collect::<Vec<_>>(), cx)?;
    let area = |is_pixel_art: bool| -> u64 {
        let alike = sources.iter().zip(&colors).filter(|(_, colors)| colors.is_pixel_art == is_pixel_art);
        alike.map(|(source, _)| source.measured.shape.kept.size().area()).sum()
    };
    let is_mostly = area(true) > area(false);
    let is_lossless = |(source, colors): (&MeasuredImage, &Colors)| {
        is_mostly || colors.is_pixel_art && !source.measured.is_blank || source.needs_exact_pixels()
    };
    Ok(sources.iter().zip(&colors).map(is_lossless).collect())
}
