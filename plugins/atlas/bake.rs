//! From measured images to pages, in two stages that are each cached by their own input: the layout by the shapes and
//! duplicates, and a page by what is on it.

use aigrette::texture::{Collage, EncodeOptions, Encoding, Layout, Shape, Slot, lay_out};
use aigrette::{Contents, Context, Diagnostic, Result};
use rayon::prelude::*;

use super::super::count;
use super::Options;
use super::items::items;
use super::measure::Source;

/// An atlas that lacks only names.
pub struct Baked {
    pub layout: Layout,
    /// In the order of the sources, as the layout's slots are.
    pub shapes: Vec<Shape>,
    pub padding: u32,
    /// The image of each page, and its extension.
    pub pages: Vec<(Contents, &'static str)>,
    /// A warning for each page that is not in the encoding that was asked for.
    pub warnings: Vec<Diagnostic>,
}

/// A sprite to paste.
type Drawn<'a> = (&'a Source, Shape, Slot);

pub fn bake(name: &str, sources: &[Source], options: &Options, cx: &Context) -> Result<Baked> {
    let (sprites, limits) = (items(sources, options), options.layout());
    let layout: Layout = cx.cached(&("layout", &sprites), |work| {
        work.describe(format_args!("the layout of `{name}`"), sources.iter().map(|source| &source.file));
        lay_out(&sprites, &limits)
    })?;

    let mut contents: Vec<Vec<Drawn>> = vec![Vec::new(); layout.pages.len()];
    for ((source, sprite), &slot) in sources.iter().zip(&sprites).zip(&layout.slots).filter(|(_, slot)| slot.drawn) {
        contents[slot.page].push((source, sprite.shape, slot));
    }
    let (encodings, warnings): (Vec<_>, Vec<_>) =
        contents.iter().enumerate().map(|(index, drawn)| encoding_of(drawn, index, name, options)).unzip();
    let pages = contents.par_iter().zip(&layout.pages).enumerate().with_max_len(1).map(|(index, (drawn, &size))| {
        let key = |&(Source { measured, .. }, shape, slot): &Drawn| {
            (measured.shape, measured.pixels, shape.kept, slot.rect, slot.rotated)
        };
        let image = cx.cached(&("page", size, drawn.iter().map(key).collect::<Vec<_>>()), |work| {
            work.describe(
                format_args!("page {} of `{name}`", index + 1),
                drawn.iter().map(|(source, ..)| &source.file),
            );
            let sprites =
                drawn.par_iter().map(|(source, ..)| source.sprite(cx).map_err(|error| error.file(source.file.path())));
            let sprites = sprites.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
            let mut page = Collage::new(size, &limits);
            for (cut, (_, shape, slot)) in sprites.iter().zip(drawn) {
                cut.iter().for_each(|(sprite, _)| page.paste(sprite, *shape, slot));
            }
            Ok(Contents::from(page.encode(&encodings[index])?))
        })?;
        Ok((image, encodings[index].encoding.extension()))
    });
    let pages = pages.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
    let (shapes, warnings) =
        (sprites.iter().map(|sprite| sprite.shape).collect(), warnings.into_iter().flatten().collect());
    Ok(Baked { shapes, layout, padding: options.padding, pages, warnings })
}

/// A page is a JPEG only if all on it is opaque.
fn encoding_of(drawn: &[Drawn], page: usize, name: &str, options: &Options) -> (EncodeOptions, Option<Diagnostic>) {
    let mut encode = options.encode();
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
        let Layout { pages, slots, .. } = &self.layout;
        let area: u64 = pages.iter().map(|page| page.area()).sum();
        let sizes = if pages.len() > 4 {
            format!("{area} px")
        } else {
            pages.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        };
        let (frames, pages) = (count(slots.len(), "frame"), count(pages.len(), "page"));
        format!("{frames} on {pages} ({sizes}), {} permille filled", permille([&self.layout].into_iter()))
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
