//! From files to pages, in three stages that are each cached by their own input: an image's measurements by
//! its digest, the layout by the shapes and duplicates, and a page by what is on it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use aigrette::texture::{Image, Item, Layout, Shape, Slot, Sprite, Trim, lay_out};
use aigrette::{Contents, Context, Digest, File, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::super::count;
use super::{Format, Packing};

/// Up to this many pixels wait in memory between measuring and drawing. The rest are decoded again.
const KEPT_PIXELS: u64 = 48 << 20;

/// A measured image.
pub struct Source {
    file: File,
    trim: Trim,
    measured: Measured,
    sprite: Mutex<Option<Sprite>>,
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

    fn take_sprite(&self) -> Result<Sprite> {
        let kept = self.sprite.lock().unwrap_or_else(PoisonError::into_inner).take();
        let decode = || Ok(Sprite::cut(&Image::decode(&self.file.contents().bytes()?)?, self.trim));
        kept.map_or_else(decode, Ok)
    }
}

pub fn measure(images: Vec<(File, Trim)>, cx: &Context) -> Vec<Result<Source>> {
    let kept = AtomicU64::new(0);
    let measure_one = |(file, trim): (File, Trim)| {
        let mut sprite = None;
        let measured = cx.cached(&("measure", file.contents(), trim), |_| {
            let bytes = file.contents().bytes()?;
            let cut = Sprite::cut(&Image::decode(&bytes)?, trim);
            let measured = Measured { shape: cut.shape(), pixels: cut.digest(), animated: Image::is_animated(&bytes) };
            let area = measured.shape.kept.size().area();
            sprite = (kept.fetch_add(area, Ordering::Relaxed) + area <= KEPT_PIXELS).then_some(cut);
            Ok(measured)
        })?;
        Ok(Source { file, trim, measured, sprite: Mutex::new(sprite) })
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

pub fn bake(sources: &[Source], packing: &Packing, cx: &Context) -> Result<Baked> {
    // Pixels count only as "the same as those of sprite N", so a repaint finds the same layout.
    let mut firsts = HashMap::new();
    let sprites = sources.iter().enumerate().map(|(index, source)| {
        let Measured { shape, pixels, .. } = source.measured;
        Item::new(shape, *firsts.entry(pixels).or_insert(index))
    });
    let (sprites, options): (Vec<Item>, _) = (sprites.collect(), packing.layout());
    let layout: Layout = cx.cached(&("layout", &sprites), |_| lay_out(&sprites, &options))?;

    let mut contents: Vec<Vec<(&Source, &Slot)>> = vec![Vec::new(); layout.pages.len()];
    for (source, slot) in sources.iter().zip(&layout.slots).filter(|(_, slot)| slot.drawn) {
        contents[slot.page].push((source, slot));
    }
    let pages = contents.par_iter().zip(&layout.pages).with_max_len(1).map(|(drawn, &size)| {
        let key: Vec<_> = drawn.iter().map(|(source, slot)| (source.measured, slot.rect)).collect();
        cx.cached(&("page", size, key), |_| {
            let mut page = Image::blank(size);
            for (source, slot) in drawn {
                let sprite = source.take_sprite().map_err(|error| error.file(source.file.path()))?;
                page.paste(&sprite, slot, &options);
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
