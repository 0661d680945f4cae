//! From files to pages, in three stages that are each cached by their own input: an image's measurements by
//! its digest, the layout by the shapes and duplicates, and a page by what is on it.

use std::sync::Arc;

use aigrette::texture::{Collage, Image, Item, Layout, Shape, Slot, Sprite, Trim, lay_out};
use aigrette::{Contents, Context, Digest, File, Result};
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::super::count;
use super::{Format, Packing};

/// A measured image.
pub struct Source {
    file: File,
    trim: Trim,
    measured: Measured,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Measured {
    shape: Shape,
    pixels: Digest,
    animated: bool,
}

impl Source {
    pub fn is_animated(&self) -> bool {
        self.measured.animated
    }

    /// Itself, unless the format cannot hold its name, or it is too large for a page, for which `remedy` is.
    pub fn checked(self, name: &str, format: Format, packing: &Packing, remedy: &str) -> Result<Self> {
        packing.layout().check(&self.measured.shape).map_err(|error| error.help(remedy))?;
        format.check_name(name)?;
        Ok(self)
    }
}

/// An image's trimmed pixels, and whether it is animated. They wait in memory for the page, and for the next repaint.
fn decode(file: &File, trim: Trim, cx: &Context) -> Result<Arc<(Sprite, bool)>> {
    cx.kept(file.contents(), &trim, |bytes| {
        let sprite = Sprite::cut(&Image::decode(bytes)?, trim);
        let size = sprite.shape().kept.size().area() as usize * 4;
        Ok(((sprite, Image::is_animated(bytes)), size))
    })
}

pub fn measure(images: Vec<(File, Trim)>, cx: &Context) -> Vec<Result<Source>> {
    let measure_one = |(file, trim): (File, Trim)| {
        let measured = cx.cached(&("measure", file.contents(), trim), |work| {
            work.describe(format_args!("the measurements of {}", file.path()), [&file]);
            let (sprite, animated) = &*decode(&file, trim, cx)?;
            Ok(Measured { shape: sprite.shape(), pixels: sprite.digest(), animated: *animated })
        })?;
        Ok(Source { file, trim, measured })
    };
    // Images differ so much in size that long runs of them would leave a core idle.
    images.into_par_iter().with_max_len(8).map(measure_one).collect()
}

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
        let key: Vec<_> = drawn.iter().map(|(source, slot)| (source.measured, slot.rect)).collect();
        cx.cached(&("page", size, key), |work| {
            work.describe(format_args!("page {} of `{name}`", index + 1), drawn.iter().map(|(source, _)| &source.file));
            let sprites = drawn
                .par_iter()
                .map(|(Source { file, trim, .. }, _)| decode(file, *trim, cx).map_err(|error| error.file(file.path())));
            let sprites = sprites.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
            let mut page = Collage::new(size, &options);
            sprites.iter().zip(drawn).for_each(|(decoded, (_, slot))| page.paste(&decoded.0, slot));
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
