//! The last stage of an atlas: its pages. A page is cached by what is on it, so a repaint encodes one page again.

use std::borrow::Cow;
use std::sync::Arc;

use aigrette::formats::Pivot;
use aigrette::texture::{Collage, EncodeOptions, Encoding, LayoutOptions, Rect, Size};
use aigrette::{Contents, Context, Diagnostic, Result, count};
use rayon::prelude::*;

use super::animations::Sequence;
use super::choices::Trim;
use super::layout::{LayoutJob, Paste, Placed, items};
use super::measure::{MeasuredImage, measure};
use super::options::AtlasOptions;

/// An atlas that lacks only names.
pub struct PackedAtlas {
    pub options: AtlasOptions,
    pub sources: Vec<MeasuredImage>,
    pub animations: Vec<Sequence>,
    /// The first is the one that a loader gets when it does not choose.
    pub variants: Vec<VariantPages>,
}

/// The pages at one scale and in one encoding.
pub struct VariantPages {
    pub scale: f64,
    pub extension: &'static str,
    pub placed: Arc<Placed>,
    /// The nine-slice centre and the pivot of each source, in their order.
    pub frames: Vec<(Option<Rect>, Option<Pivot>)>,
    /// The image of each page, and its extension.
    pub pages: Vec<(Contents, &'static str)>,
    /// A message for each page that is not in the encoding that was asked for.
    pub warnings: Vec<Diagnostic>,
}

impl VariantPages {
    pub fn page_of(&self, frame: usize) -> usize {
        self.placed.frames[frame].slot.page
    }
}

/// A sprite to paste.
type Drawn<'a> = (&'a MeasuredImage, &'a Paste);

pub fn pack(
    name: &str,
    sources: Vec<MeasuredImage>,
    animations: Vec<Sequence>,
    options: &AtlasOptions,
    cx: &Context,
) -> Result<PackedAtlas> {
    let (format, mut limits) = (options.format(), options.limits());
    limits.blocks =
        format.loader().has_blocks && sources.iter().any(|source| source.settings.trim == Some(Trim::Group));
    // An engine looks for an animation's frames on the page that names it.
    limits.keep_animations |= format.capabilities().animations && !animations.is_empty();
    let mut variants = Vec::new();
    for scale in options.scales()? {
        let sources = scaled(&sources, scale / options.source_scale, cx)?;
        let items = items(&sources, &animations, options);
        let placed = Arc::new(LayoutJob { name, sources: &sources, items, limits: &limits, options }.place(cx)?);
        let mut contents: Vec<Vec<Drawn>> = vec![Vec::new(); placed.pages.len()];
        placed.pastes.iter().for_each(|paste| contents[paste.slot.page].push((&sources[paste.source], paste)));
        for encode in options.encodings()? {
            let (encodings, warnings): (Vec<_>, Vec<_>) =
                contents.iter().enumerate().map(|(index, drawn)| encoding_of(drawn, index, name, encode)).unzip();
            let pages = contents.par_iter().enumerate().with_max_len(1).map(|(index, drawn)| {
                let image = page((name, index), placed.pages[index], drawn, &limits, &encodings[index], cx)?;
                Ok((image, encodings[index].encoding.extension()))
            });
            let frames = sources.iter().map(|one| (one.nine_slice(), one.pivot()));
            variants.push(VariantPages {
                scale,
                extension: encode.encoding.extension(),
                placed: placed.clone(),
                frames: frames.collect(),
                pages: pages.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?,
                warnings: warnings.into_iter().flatten().collect(),
            });
        }
    }
    Ok(PackedAtlas { options: options.clone(), sources, animations, variants })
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

fn page(
    (name, index): (&str, usize),
    size: Size,
    drawn: &[Drawn],
    limits: &LayoutOptions,
    encode: &EncodeOptions,
    cx: &Context,
) -> Result<Contents> {
    let keys = drawn.iter().map(|(MeasuredImage { measured, .. }, Paste { shape, slot, outline, .. })| {
        (measured.shape, measured.pixels, shape.kept, slot.rect, slot.rotated, slot.mirrored, outline)
    });
    cx.cached_by_key(&("page", size, limits.padding, encode, keys.collect::<Vec<_>>()), |work| {
        let runs: Vec<&[Drawn]> = drawn.chunk_by(|a, b| a.1.source == b.1.source).collect();
        work.describe(format_args!("page {} of `{name}`", index + 1), runs.iter().map(|run| &run[0].0.file));
        let pixels: Vec<_> = runs.par_iter().map(|run| run[0].0.pixels(cx)).collect();
        let (pixels, mut page) = (pixels.into_iter().collect::<Result<Vec<_>>>()?, Collage::new(size, limits));
        for (pixels, run) in pixels.iter().zip(runs) {
            run.iter().for_each(|(_, Paste { shape, slot, outline, .. })| match outline {
                Some(outline) => page.paste_within(outline, pixels.sprite(), *shape, slot),
                None => page.paste(pixels.sprite(), *shape, slot),
            });
        }
        Ok(Contents::from(page.encode(encode)?))
    })
}

/// A page is lossy only if no frame on it needs its exact pixels, and a JPEG only if every frame on it is opaque.
fn encoding_of(
    drawn: &[Drawn],
    page: usize,
    name: &str,
    mut encode: EncodeOptions,
) -> (EncodeOptions, Option<Diagnostic>) {
    let first =
        |is_it: fn(&MeasuredImage) -> bool| drawn.iter().map(|(source, _)| *source).find(|source| is_it(source));
    let (asked, page) = (encode.encoding, format!("page {} of `{name}`", page + 1));
    let (source, reason) = if asked == Encoding::Jpeg
        && let Some(source) = first(|source| !source.measured.is_opaque)
    {
        let warning = Diagnostic::warning(format!("the image has transparency, so {page} is a PNG and no JPEG"));
        (source, warning.help("give the opaque images an atlas of their own, or choose the encoding `webp-lossy`"))
    } else if let Some(source) = first(MeasuredImage::needs_exact_pixels).filter(|_| !asked.is_lossless()) {
        let info = Diagnostic::info(format!("the image needs its exact pixels, so {page} is lossless"));
        (source, info.help("give such images an atlas of their own, and the other frames can be lossy"))
    } else {
        return (encode, None);
    };
    encode.encoding = if asked == Encoding::WebpLossy { Encoding::Webp } else { Encoding::Png };
    (encode.quality, encode.dither) = (None, false);
    (encode, Some(reason.file(source.file.path())))
}

impl PackedAtlas {
    /// What Pixi cannot do with the rotated frames, if there are any. We leave an image upright where we see code do that.
    pub fn rotation_notice(&self) -> Option<Diagnostic> {
        let rotated = self.variants[0].placed.frames.iter().filter(|spot| spot.slot.rotated).count();
        let cause =
            format!("{} rotated: Pixi draws those right in a Sprite, but not in Graphics", count(rotated, "frame"));
        (rotated > 0 && self.options.format().loader().links_pages).then(|| Diagnostic::info(cause))
    }

    pub fn summary(&self) -> String {
        let more = [(self.animations.len(), "animation", 1), (self.variants.len(), "variant", 2)];
        let more = more.into_iter().filter(|(number, _, least)| number >= least);
        let more: String = more.map(|(number, noun, _)| format!(", {}", count(number, noun))).collect();
        self.variants[0].placed.summary(self.options.layout) + &more
    }
}
