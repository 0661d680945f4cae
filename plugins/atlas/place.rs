//! The second stage of an atlas: where each frame lies, and what each page is made of. Rectangles and polygons are cached
//! by their shapes, and dice by their pixels.

use aigrette::texture::{
    DicedBlock, DicedSprite, Dicing, Item, Layout, LayoutOptions, Mesh, Outline, Shape, Size, Slot, dice, lay_out,
};
use aigrette::{Context, Diagnostic, Result};
use rayon::prelude::*;

use super::super::count;
use super::measure::Source;
use super::meshes::Arrangement;
use super::options::Options;

pub struct Placed {
    pub pages: Vec<Size>,
    /// One for each source, in their order.
    pub frames: Vec<Spot>,
    pub pastes: Vec<Paste>,
    /// Of meshes: the page area that rectangles take, and the side of a cell.
    as_rectangles: Option<u64>,
    cell_size: Option<u32>,
}

pub struct Spot {
    pub shape: Shape,
    pub slot: Slot,
    pub mesh: Option<Mesh>,
}

/// A part of a source, by its index, on a page.
pub struct Paste {
    pub source: usize,
    pub shape: Shape,
    pub slot: Slot,
    pub outline: Option<Outline>,
}

/// What is to be placed.
pub struct Job<'a> {
    pub name: &'a str,
    pub sources: &'a [Source],
    pub items: Vec<Item>,
    pub limits: &'a LayoutOptions,
    pub options: &'a Options,
}

impl Job<'_> {
    pub fn place(mut self, cx: &Context) -> Result<Placed> {
        Ok(match self.options.layout {
            Arrangement::Rect => {
                let boxes = self.layout("the layout", cx)?;
                self.placed(boxes)
            }
            Arrangement::Dice => {
                let diced = self.diced(cx)?;
                // Where no page holds an image whole, its box stands for what rectangles would take.
                let fits = self.items.iter().all(|item| self.limits.check(&item.shape, false).is_ok());
                let own = self.items.iter().map(|item| item.shape.kept.size().area()).sum();
                Placed {
                    as_rectangles: Some(if fits { area(&self.layout("the layout", cx)?.pages) } else { own }),
                    ..diced
                }
            }
            Arrangement::Polygon => {
                let boxes = self.layout("the layout", cx)?;
                let as_rectangles = Some(area(&boxes.pages));
                let outlines: Vec<_> =
                    self.sources.par_iter().with_max_len(8).map(|one| self.outline(one, cx)).collect();
                for (item, outline) in self.items.iter_mut().zip(outlines) {
                    item.outline = outline?;
                }
                // The search for boxes does better with sprites that are nearly boxes.
                let both = [boxes, self.layout("the nesting", cx)?];
                let best = both.into_iter().min_by_key(|layout| (layout.pages.len(), area(&layout.pages)));
                Placed { as_rectangles, ..self.placed(best.expect("there are two")) }
            }
        })
    }

    fn layout(&self, what: &str, cx: &Context) -> Result<Layout> {
        cx.cached(&("layout", &self.items, self.limits), |work| {
            work.describe(format_args!("{what} of `{}`", self.name), self.sources.iter().map(|source| &source.file));
            lay_out(&self.items, self.limits)
        })
    }

    fn outline(&self, source: &Source, cx: &Context) -> Result<Option<Outline>> {
        let (margin, most) = (source.treatment.trim_margin(), source.treatment.max_vertices());
        let key = ("outline", source.measured.shape, source.measured.pixels, margin, most);
        let traced = || {
            cx.cached(&key, |work| {
                work.describe(format_args!("the outline of {}", source.file.path()), [&source.file]);
                Ok(Outline::of(source.pixels(cx)?.sprite(), margin, most))
            })
        };
        source.is_trimmed().then(traced).transpose()
    }

    fn placed(self, Layout { pages, slots, .. }: Layout) -> Placed {
        let (mut frames, mut pastes) = (Vec::with_capacity(slots.len()), Vec::new());
        for (source, (Item { shape, outline, .. }, slot)) in self.items.into_iter().zip(slots).enumerate() {
            frames.push(Spot { shape, slot, mesh: outline.as_ref().map(|outline| outline.mesh(shape, &slot)) });
            pastes.extend(slot.drawn.then_some(Paste { source, shape, slot, outline }));
        }
        Placed { pages, frames, pastes, as_rectangles: None, cell_size: None }
    }

    fn diced(&self, cx: &Context) -> Result<Placed> {
        let Self { name, sources, items, limits, options } = self;
        let margins = sources.iter().map(|source| source.is_trimmed().then_some(source.treatment.trim_margin()));
        let looks = Vec::from_iter(sources.iter().map(|one| (one.measured.shape, one.measured.pixels)).zip(margins));
        let dicing: Dicing = cx.cached(&("dice", items, &looks, options.cell_size, limits), |work| {
            work.describe(format_args!("the cells of `{name}`"), sources.iter().map(|source| &source.file));
            let pixels: Vec<_> = sources.par_iter().map(|source| source.pixels(cx)).collect();
            let pixels = pixels.into_iter().collect::<Result<Vec<_>>>()?;
            let sprites = pixels.iter().zip(*sources).map(|(pixels, one)| one.is_trimmed().then(|| pixels.sprite()));
            let blame = |error: Diagnostic, index: usize| {
                let error = Diagnostic::error(format!("{}, which is too little for its cells too", error.cause()));
                error.file(sources[index].file.path()).help("raise `max-size`, or leave the image out")
            };
            dice(&Vec::from_iter(items.iter().cloned().zip(sprites)), options.cell_size, limits, blame)
        })?;
        let spot = |(DicedSprite { page, mesh, .. }, (item, source)): (_, (&Item, &Source))| {
            let mut slot = Slot::default();
            (slot.page, slot.rect) = (page, mesh.bounds());
            Spot { shape: item.shape, slot, mesh: source.is_trimmed().then_some(mesh) }
        };
        let frames = dicing.sprites.into_iter().zip(items.iter().zip(*sources)).map(spot).collect();
        let pastes = dicing.blocks.into_iter().map(|DicedBlock { sprite, shape, slot, .. }| Paste {
            source: sprite,
            shape,
            slot,
            outline: None,
        });
        Ok(Placed {
            pages: dicing.pages,
            frames,
            pastes: pastes.collect(),
            as_rectangles: None,
            cell_size: dicing.cell_size,
        })
    }
}

fn area(pages: &[Size]) -> u64 {
    pages.iter().map(|page| page.area()).sum()
}

/// The share of these pages that frames cover.
pub fn permille<'a>(all: impl Iterator<Item = &'a Placed> + Clone) -> u64 {
    let covered = |paste: &Paste| paste.outline.as_ref().map_or(paste.slot.rect.size().area(), Outline::area);
    let used: u64 = all.clone().flat_map(|placed| &placed.pastes).map(covered).sum();
    used * 1000 / all.map(|placed| area(&placed.pages)).sum::<u64>().max(1)
}

impl Placed {
    pub fn summary(&self, arrangement: Arrangement) -> String {
        let (area, filled) = (area(&self.pages), permille([self].into_iter()));
        let sizes = match &self.pages[..] {
            [_, _, _, _, _, ..] => format!("{area} px"),
            few => few.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
        };
        let (frames, pages) = (count(self.frames.len(), "frame"), count(self.pages.len(), "page"));
        let plain = format!("{frames} on {pages} ({sizes}), {filled} permille filled");
        let Some(boxes) = self.as_rectangles else { return plain };
        let vertices: usize = self.frames.iter().flat_map(|spot| &spot.mesh).map(|mesh| mesh.vertices.len()).sum();
        let cost = match (arrangement, self.cell_size) {
            (Arrangement::Polygon, _) => format!("{vertices} vertices"),
            (_, Some(side)) => format!("{} of {side} px cells", count(vertices / 4, "quad")),
            (_, None) => count(vertices / 4, "quad"),
        };
        let percent = (area.abs_diff(boxes) * 100 + boxes / 2) / boxes.max(1);
        let percent = if area > boxes { percent } else { percent.min(99) };
        format!("{plain}, {cost}, {percent}% {} area than rectangles", if area > boxes { "more" } else { "less" })
    }
}
