//! The second stage of an atlas: where each frame lies, and what each page is made of. Rectangles and polygons are cached
//! by their shapes, so a repaint moves nothing. Dice are cached by their pixels.

use std::collections::BTreeMap;
use std::hash::Hash;

use aigrette::texture::{
    DicedBlock, DicedSprite, Dicing, Item, Layout, LayoutOptions, Mesh, Outline, Shape, Size, Slot, dice, lay_out,
};
use aigrette::{Compact, Context, Diagnostic, ProjectPath, Result, count};
use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::animations::{Sequence, split_number};
use super::choices::{FrameLayout, Trim};
use super::measure::MeasuredImage;
use super::options::AtlasOptions;

#[derive(Clone)]
pub struct Placed {
    pub pages: Vec<Size>,
    /// One for each source, in their order.
    pub frames: Vec<Spot>,
    pub pastes: Vec<Paste>,
    /// Of meshes: the page area that rectangles take, and the side of a cell.
    as_rectangles: Option<u64>,
    cell_size: Option<u32>,
}

#[derive(Clone)]
pub struct Spot {
    pub shape: Shape,
    pub slot: Slot,
    pub mesh: Option<Mesh>,
}

/// A part of a source, by its index, on a page.
#[derive(Clone)]
pub struct Paste {
    pub source: usize,
    pub shape: Shape,
    pub slot: Slot,
    pub outline: Option<Outline>,
}

/// What is to be placed.
pub struct LayoutJob<'a> {
    pub name: &'a str,
    pub sources: &'a [MeasuredImage],
    pub items: Vec<Item>,
    pub limits: &'a LayoutOptions,
    pub options: &'a AtlasOptions,
}

impl LayoutJob<'_> {
    pub fn place(self, cx: &Context) -> Result<Placed> {
        let fixed = self.options.fixed_size.then(|| self.limits.largest_page()).transpose()?;
        let mut placed = self.place_tightly(cx)?;
        fixed.into_iter().for_each(|size| placed.pages.fill(size));
        Ok(placed)
    }

    fn place_tightly(mut self, cx: &Context) -> Result<Placed> {
        Ok(match self.options.layout {
            FrameLayout::Rect => {
                let boxes = self.layout("the layout", cx)?;
                self.placed(boxes)
            }
            FrameLayout::Dice => {
                let diced = self.diced(cx)?;
                // Where no page holds an image whole, its box stands for what rectangles would take.
                let fits = self.items.iter().all(|item| self.limits.check(&item.shape, false).is_ok());
                let own = self.items.iter().map(|item| item.shape.kept.size().area()).sum();
                Placed {
                    as_rectangles: Some(if fits { area(&self.layout("the layout", cx)?.pages) } else { own }),
                    ..diced
                }
            }
            FrameLayout::Polygon => {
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
        let Compact(layout) = cx.cached_by_key(&("layout", &self.items, self.limits), |work| {
            work.describe(format_args!("{what} of `{}`", self.name), self.sources.iter().map(|source| &source.file));
            lay_out(&self.items, self.limits).map(Compact)
        })?;
        Ok(layout)
    }

    fn outline(&self, source: &MeasuredImage, cx: &Context) -> Result<Option<Outline>> {
        let (margin, most) = (source.settings.trim_margin(), source.settings.max_vertices());
        let key = ("outline", source.measured.shape, source.measured.pixels, margin, most);
        let traced = || {
            cx.cached_by_key(&key, |work| {
                work.describe(format_args!("the outline of {}", source.file.path()), [&source.file]);
                Ok(Outline::of(source.pixels(cx)?.sprite(), margin, most))
            })
        };
        source.is_trimmed().then(traced).transpose()
    }

    fn placed(self, Layout { pages, mut slots, .. }: Layout) -> Placed {
        if self.options.format().capabilities().counter_clockwise {
            slots.iter_mut().for_each(Slot::reverse_rotation);
        }
        Placed::of_slots(pages, self.items.into_iter().zip(slots))
    }

    fn diced(&self, cx: &Context) -> Result<Placed> {
        let Self { name, sources, items, limits, options } = self;
        let margins = sources.iter().map(|source| source.is_trimmed().then_some(source.settings.trim_margin()));
        let looks = Vec::from_iter(sources.iter().map(|one| (one.measured.shape, one.measured.pixels)).zip(margins));
        let dicing: Dicing = cx.cached_by_key(&("dice", items, &looks, options.cell_size, limits), |work| {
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
        let spot = |(DicedSprite { page, mesh, .. }, (item, source)): (_, (&Item, &MeasuredImage))| {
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

/// The share of these pages that frames cover, as "94.0% full". It is rounded down.
pub fn fullness<'a>(all: impl Iterator<Item = &'a Placed> + Clone) -> String {
    let covered = |paste: &Paste| paste.outline.as_ref().map_or(paste.slot.rect.size().area(), Outline::area);
    let used: u64 = all.clone().flat_map(|placed| &placed.pastes).map(covered).sum();
    let permille = used * 1000 / all.map(|placed| area(&placed.pages)).sum::<u64>().max(1);
    format!("{}.{}% full", permille / 10, permille % 10)
}

impl Placed {
    pub fn of_slots(pages: Vec<Size>, slots: impl Iterator<Item = (Item, Slot)>) -> Self {
        let (mut frames, mut pastes) = (Vec::new(), Vec::new());
        for (source, (Item { shape, outline, .. }, slot)) in slots.enumerate() {
            frames.push(Spot { shape, slot, mesh: outline.as_ref().map(|outline| outline.mesh(shape, &slot)) });
            pastes.extend(slot.drawn.then_some(Paste { source, shape, slot, outline }));
        }
        Self { pages, frames, pastes, as_rectangles: None, cell_size: None }
    }

    /// Adds the pages of another layout after its own. The pastes then serve only to tell how full the pages are.
    pub fn append(&mut self, mut other: Self) {
        other.frames.iter_mut().for_each(|spot| spot.slot.page += self.pages.len());
        self.as_rectangles = self.as_rectangles.zip(other.as_rectangles).map(|(own, other)| own + other);
        self.pages.extend(other.pages);
        self.frames.extend(other.frames);
        self.pastes.extend(other.pastes);
    }

    pub fn summary(&self, arrangement: FrameLayout) -> String {
        let (area, filled) = (area(&self.pages), fullness([self].into_iter()));
        let sizes = match &self.pages[..] {
            [_, _, _, _, _, ..] => format!("{area} px"),
            few => few.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
        };
        let (frames, pages) = (count(self.frames.len(), "frame"), count(self.pages.len(), "page"));
        let plain = format!("{frames} on {pages} ({sizes}), {filled}");
        let Some(boxes) = self.as_rectangles else { return plain };
        let vertices: usize = self.frames.iter().flat_map(|spot| &spot.mesh).map(|mesh| mesh.vertices.len()).sum();
        let cost = match (arrangement, self.cell_size) {
            (FrameLayout::Polygon, _) => format!("{vertices} vertices"),
            (_, Some(side)) => format!("{} of {side} px cells", count(vertices / 4, "quad")),
            (_, None) => count(vertices / 4, "quad"),
        };
        let percent = (area.abs_diff(boxes) * 100 + boxes / 2) / boxes.max(1);
        let percent = if area > boxes { percent } else { percent.min(99) };
        format!("{plain}, {cost}, {percent}% {} area than rectangles", if area > boxes { "more" } else { "less" })
    }
}

/// What the layout is told of each image: the box that it keeps, and its duplicates, neighbours and animation.
/// `declared` are the animations that the game is told of. They count instead of those that the files' names suggest.
pub fn items(sources: &[MeasuredImage], declared: &[Sequence], options: &AtlasOptions) -> Vec<Item> {
    let names = Vec::from_iter(sources.iter().map(|source| animation_of(source.file.origin())));
    let numbers = names.iter().zip(numbered(names.iter()));
    let mut animations: Vec<_> = numbers.map(|(name, number)| name.as_ref().map(|_| number)).collect();
    for (sequence, number) in declared.iter().zip(sources.len()..) {
        // Tags can share frames. Such tags count as one animation, so that one page holds each of them whole.
        let shared = sequence.frames.iter().filter_map(|&frame| animations[frame].filter(|&own| own >= sources.len()));
        for earlier in std::collections::BTreeSet::from_iter(shared) {
            animations.iter_mut().filter(|own| **own == Some(earlier)).for_each(|own| *own = Some(number));
        }
        sequence.frames.iter().for_each(|&frame| animations[frame] = Some(number));
    }
    let mut shapes: Vec<Shape> = sources.iter().map(MeasuredImage::shape).collect();
    share_boxes(sources, &animations, &mut shapes, options);
    // Pixels count only as "the same as those of sprite N", so a repaint finds the same layout.
    let pictures = numbered(sources.iter().zip(&shapes).map(|(source @ MeasuredImage { measured, .. }, shape)| {
        let own = measured.shape.kept;
        let normals = source.normal_map.as_ref().map(|map| (map.contents().digest().ok(), own));
        (!measured.is_blank).then(|| (measured.pixels, own.size(), own.x - shape.kept.x, own.y - shape.kept.y, normals))
    }));
    let folders = numbered(sources.iter().map(|source| source.file.origin().folder()));
    let item = |(index, source): (usize, &MeasuredImage)| {
        let mut item = Item::new(shapes[index], pictures[index]);
        (item.folder, item.animation, item.may_rotate) = (folders[index], animations[index], source.may_rotate());
        item
    };
    sources.iter().enumerate().map(item).collect()
}

/// The sets of sources that must share a page: each animation if it is kept together, and each other source alone.
pub fn units(items: &[Item], limits: &LayoutOptions) -> Vec<Vec<usize>> {
    let mut units = BTreeMap::<_, Vec<usize>>::new();
    for (source, item) in items.iter().enumerate() {
        units.entry(item.animation.filter(|_| limits.keep_animations).ok_or(source)).or_default().push(source);
    }
    units.into_values().collect()
}

/// Some of the items, with numbers that do not depend on the others, so that their layout stays cached.
pub fn renumbered(items: &[Item], members: &[usize]) -> Vec<Item> {
    let mut items: Vec<Item> = members.iter().map(|&member| items[member].clone()).collect();
    let [pictures, folders, animations] =
        [|one: &Item| Some(one.picture), |one: &Item| Some(one.folder), |one: &Item| one.animation]
            .map(|number| numbered(items.iter().map(number)));
    for (index, item) in items.iter_mut().enumerate() {
        (item.picture, item.folder) = (pictures[index], folders[index]);
        item.animation = item.animation.map(|_| animations[index]);
    }
    items
}

/// For each key, the index of the first that equals it.
fn numbered<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut firsts = HashMap::with_capacity(keys.size_hint().0);
    keys.enumerate().map(|(index, key)| *firsts.entry(key).or_insert(index)).collect()
}

/// What the frames of a numbered animation share: their folder, and their names but for the number.
fn animation_of(path: &ProjectPath) -> Option<(&str, String)> {
    Some((path.folder(), split_number(path.name())?.0))
}

/// Gives the frames of an animation and a source size one box, unless that grows them too much, or beyond a page.
fn share_boxes(sources: &[MeasuredImage], animations: &[Option<usize>], shapes: &mut [Shape], options: &AtlasOptions) {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, animation) in animations.iter().enumerate() {
        let shares = sources[index].settings.trim == Some(Trim::Group) && !sources[index].is_stretched();
        if let Some(animation) = animation.filter(|_| shares) {
            groups.entry((animation, shapes[index].source)).or_default().push(index);
        }
    }
    for frames in groups.values() {
        let shown = frames.iter().filter(|&&frame| !sources[frame].measured.is_blank);
        let Some(shared) = shown.map(|&frame| shapes[frame]).reduce(Shape::joined) else { continue };
        let own: u64 = frames.iter().map(|&frame| shapes[frame].kept.size().area()).sum();
        let growth = shared.kept.size().area() * frames.len() as u64 - own;
        let is_cheap = u128::from(growth) * 100 <= u128::from(own) * u128::from(options.group_growth());
        let may_rotate = frames.iter().all(|&frame| sources[frame].may_rotate());
        if is_cheap && options.limits_for(std::iter::empty()).check(&shared, may_rotate).is_ok() {
            frames.iter().for_each(|&frame| shapes[frame] = shared);
        }
    }
}
