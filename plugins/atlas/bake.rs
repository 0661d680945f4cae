//! From measured images to pages, in two stages that are each cached by their own input: the layout by the shapes and
//! duplicates, and a page by what is on it.

use std::borrow::Cow;

use aigrette::formats::Pivot;
use aigrette::texture::{Collage, EncodeOptions, Encoding, Layout, LayoutOptions, Rect, Shape, Size, Slot, lay_out};
use aigrette::{Contents, Context, Diagnostic, Result};
use rayon::prelude::*;

use super::super::count;
use super::animations::Sequence;
use super::cut::cut;
use super::items::items;
use super::measure::{Source, measure};
use super::options::{Format, Options, Trim};

/// An atlas that lacks only names.
pub struct Baked {
    pub format: Format,
    pub padding: u32,
    pub sources: Vec<Source>,
    pub animations: Vec<Sequence>,
    /// The first is the one that a loader gets when it does not choose.
    pub variants: Vec<Sheets>,
}

/// The pages at one scale and in one encoding.
pub struct Sheets {
    pub scale: f64,
    pub extension: &'static str,
    pub layout: Layout,
    /// The shape, the nine-slice centre and the pivot of each source, in their order, as the layout's slots are.
    pub frames: Vec<(Shape, Option<Rect>, Option<Pivot>)>,
    /// The image of each page, and its extension.
    pub pages: Vec<(Contents, &'static str)>,
    /// A warning for each page that is not in the encoding that was asked for.
    pub warnings: Vec<Diagnostic>,
}

/// A sprite to paste.
type Drawn<'a> = (&'a Source, Shape, Slot);

pub fn bake(
    name: &str,
    sources: Vec<Source>,
    animations: Vec<Sequence>,
    options: &Options,
    cx: &Context,
) -> Result<Baked> {
    let (format, mut limits) = (options.format, options.layout());
    limits.blocks = format == Format::Pct && sources.iter().any(|source| source.treatment.trim == Trim::Group);
    // Pixi looks for an animation's frames on the page that names it.
    limits.keep_animations |= matches!(format, Format::Pixi | Format::Json) && !animations.is_empty();
    let mut variants = Vec::new();
    for scale in options.scales()? {
        let sources = scaled(&sources, scale / options.source_scale, cx)?;
        let sprites = items(&sources, &animations, options);
        let layout: Layout = cx.cached(&("layout", &sprites, &limits), |work| {
            work.describe(format_args!("the layout of `{name}`"), sources.iter().map(|source| &source.file));
            lay_out(&sprites, &limits)
        })?;
        let mut contents: Vec<Vec<Drawn>> = vec![Vec::new(); layout.pages.len()];
        for ((source, sprite), &slot) in sources.iter().zip(&sprites).zip(&layout.slots).filter(|(_, slot)| slot.drawn)
        {
            contents[slot.page].push((source, sprite.shape, slot));
        }
        for encode in options.encodings()? {
            let (encodings, warnings): (Vec<_>, Vec<_>) =
                contents.iter().enumerate().map(|(index, drawn)| encoding_of(drawn, index, name, encode)).unzip();
            let pages = contents.par_iter().enumerate().with_max_len(1).map(|(index, drawn)| {
                let image = page((name, index), layout.pages[index], drawn, &limits, &encodings[index], cx)?;
                Ok((image, encodings[index].encoding.extension()))
            });
            let frames =
                sprites.iter().zip(sources.iter()).map(|(item, one)| (item.shape, one.nine_slice(), one.pivot()));
            variants.push(Sheets {
                scale,
                extension: encode.encoding.extension(),
                layout: layout.clone(),
                frames: frames.collect(),
                pages: pages.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?,
                warnings: warnings.into_iter().flatten().collect(),
            });
        }
    }
    Ok(Baked { format, padding: options.padding, sources, animations, variants })
}

/// The sources at this factor. Each is scaled whole and trimmed afterwards, so that frames stay in register.
fn scaled<'a>(sources: &'a [Source], factor: f64, cx: &Context) -> Result<Cow<'a, [Source]>> {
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
    let key = |&(Source { measured, .. }, shape, slot): &Drawn| {
        (measured.shape, measured.pixels, shape.kept, slot.rect, slot.rotated)
    };
    cx.cached(&("page", size, limits.padding, encode, drawn.iter().map(key).collect::<Vec<_>>()), |work| {
        work.describe(format_args!("page {} of `{name}`", index + 1), drawn.iter().map(|(source, ..)| &source.file));
        let sprites = drawn
            .par_iter()
            .map(|(source, ..)| cut(&source.file, source.recipe, cx).map_err(|error| error.file(source.file.path())));
        let sprites = sprites.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        let mut page = Collage::new(size, limits);
        for (cut, (_, shape, slot)) in sprites.iter().zip(drawn) {
            cut.iter().for_each(|(sprite, _)| page.paste(sprite, *shape, slot));
        }
        Ok(Contents::from(page.encode(encode)?))
    })
}

/// A page is a JPEG only if all on it is opaque.
fn encoding_of(
    drawn: &[Drawn],
    page: usize,
    name: &str,
    mut encode: EncodeOptions,
) -> (EncodeOptions, Option<Diagnostic>) {
    match drawn.iter().find(|(source, ..)| encode.encoding == Encoding::Jpeg && !source.measured.is_opaque) {
        None => (encode, None),
        Some((source, ..)) => {
            (encode.encoding, encode.quality) = (Encoding::Png, None);
            let cause = format!("the image has transparency, so page {} of `{name}` is a PNG and no JPEG", page + 1);
            let remedy = "give the opaque images an atlas of their own, or choose the encoding `webp-lossy`";
            (encode, Some(Diagnostic::warning(cause).file(source.file.path()).help(remedy)))
        }
    }
}

/// The share of these layouts' pages that frames cover.
pub fn permille<'a>(layouts: impl Iterator<Item = &'a Layout> + Clone) -> u64 {
    let area: u64 = layouts.clone().flat_map(|layout| &layout.pages).map(|page| page.area()).sum();
    layouts.map(Layout::used).sum::<u64>() * 1000 / area.max(1)
}

impl Baked {
    pub fn summary(&self) -> String {
        let Layout { pages, slots, .. } = &self.variants[0].layout;
        let area: u64 = pages.iter().map(|page| page.area()).sum();
        let sizes = if pages.len() > 4 {
            format!("{area} px")
        } else {
            pages.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        };
        let (frames, pages) = (count(slots.len(), "frame"), count(pages.len(), "page"));
        let filled = permille([&self.variants[0].layout].into_iter());
        let more = [(self.animations.len(), "animation", 1), (self.variants.len(), "variant", 2)];
        let more = more.into_iter().filter(|(number, _, least)| number >= least);
        let more: String = more.map(|(number, noun, _)| format!(", {}", count(number, noun))).collect();
        format!("{frames} on {pages} ({sizes}), {filled} permille filled{more}")
    }
}

/// Sorts `walk_2` before `walk_10`, so that the frames of an animation lie in their order.
pub fn natural_key(name: &str) -> (Vec<u8>, &str) {
    let mut key = Vec::with_capacity(name.len() + 4);
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend([b'0', run.len().min(255) as u8]);
        }
        key.extend(run);
    }
    (key, name)
}
