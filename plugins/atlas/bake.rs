//! From measured images to pages, in two stages that are each cached by their own input: the layout by the shapes and
//! duplicates, and a page by what is on it.

use aigrette::texture::{Collage, Item, Layout, Shape, Slot, lay_out};
use aigrette::{Contents, Context, Result};
use foldhash::HashMap;
use rayon::prelude::*;

use super::super::count;
use super::Packing;
use super::measure::{Measured, Source};

/// An atlas that lacks only names.
pub struct Baked {
    pub layout: Layout,
    /// In the order of the sources, as the layout's slots are.
    pub shapes: Vec<Shape>,
    pub padding: u32,
    /// The PNG of each page.
    pub pages: Vec<Contents>,
}

pub fn bake(name: &str, sources: &[Source], packing: &Packing, cx: &Context) -> Result<Baked> {
    // Pixels count only as "the same as those of sprite N", so a repaint finds the same layout.
    let mut firsts = HashMap::default();
    let sprites = sources.iter().enumerate().map(|(index, source)| {
        let Measured { shape, pixels, .. } = source.measured;
        Item::new(shape, *firsts.entry(pixels).or_insert(index))
    });
    let (sprites, options): (Vec<Item>, _) = (sprites.collect(), packing.layout());
    let layout: Layout = cx.cached(&("layout", &sprites), |work| {
        work.describe(format_args!("the layout of `{name}`"), sources.iter().map(|source| &source.file));
        lay_out(&sprites, &options)
    })?;

    let mut contents: Vec<Vec<(&Source, &Slot)>> = vec![Vec::new(); layout.pages.len()];
    for (source, slot) in sources.iter().zip(&layout.slots).filter(|(_, slot)| slot.drawn) {
        contents[slot.page].push((source, slot));
    }
    let pages = contents.par_iter().zip(&layout.pages).enumerate().with_max_len(1).map(|(index, (drawn, &size))| {
        let key: Vec<_> =
            drawn.iter().map(|(source, slot)| (source.measured.shape, source.measured.pixels, slot.rect)).collect();
        cx.cached(&("page", size, key), |work| {
            work.describe(format_args!("page {} of `{name}`", index + 1), drawn.iter().map(|(source, _)| &source.file));
            let sprites =
                drawn.par_iter().map(|(source, _)| source.sprite(cx).map_err(|error| error.file(source.file.path())));
            let sprites = sprites.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
            let mut page = Collage::new(size, &options);
            for (cut, (_, slot)) in sprites.iter().zip(drawn) {
                cut.iter().for_each(|(sprite, _)| page.paste(sprite, slot));
            }
            Ok(Contents::from(page.encode_png(packing.effort)?))
        })
    });
    let pages = pages.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
    Ok(Baked { shapes: sprites.iter().map(|sprite| sprite.shape).collect(), layout, padding: packing.padding, pages })
}

impl Baked {
    pub fn summary(&self) -> String {
        let Layout { pages, slots, .. } = &self.layout;
        let used: u64 = slots.iter().filter(|slot| slot.drawn).map(|slot| slot.rect.size().area()).sum();
        let area: u64 = pages.iter().map(|page| page.area()).sum();
        let sizes = if pages.len() > 4 {
            format!("{area} px")
        } else {
            pages.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        };
        let (frames, pages) = (count(slots.len(), "frame"), count(pages.len(), "page"));
        format!("{frames} on {pages} ({sizes}), {} permille filled", used * 1000 / area.max(1))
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
