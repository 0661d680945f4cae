//! Keeps the pages of the live release byte for byte, so that a returning player downloads only what changed.
//!
//! A sprite stays where it is if a live page shows exactly its cell, at every scale and in every encoding. Names do not
//! matter, so a renamed sprite stays too.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use aigrette::texture::{Encoding, Item, Rect, Size, Slot};
use aigrette::{Digest, Result, count};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::super::encodings::Tier;
use super::cells::{self, Fingerprint};
use super::layout::Placed;
use super::live::{LiveFile, LivePage};
use super::measure::MeasuredImage;
use super::packed::{PageImage, Part, VariantPages};
use super::pages::{AtlasJob, ScaledSources};

/// Each release may add a page, and each page costs a request and a texture.
const MOST_EXTRA_PAGES: usize = 8;

/// A PNG of up to this many bytes may be the smallest of its candidates. A larger one is from before the `encoding` changed.
const SMALL_PNG: u64 = 20_000;

/// The live pages that one scale can keep.
struct KeptPages<'a> {
    /// Each page, with its file for each tier.
    pages: Vec<(&'a LivePage, Vec<&'a LiveFile>)>,
    /// The pages and the corners at which the first tier has each fingerprint.
    places: HashMap<Fingerprint, Vec<(usize, [u32; 2])>>,
    /// The cells of all tiers, by the indices of the page and of the tier.
    cells: HashSet<(usize, usize, [u32; 2], Fingerprint)>,
}

/// The part that stays, or why the atlas is packed afresh. The sources of each of `units` must share a page.
pub fn keep(job: &AtlasJob, live: &[LivePage], units: &[Vec<usize>]) -> Result<Result<Part, String>> {
    if job.has_normal_maps {
        return Ok(Err("it has normal maps".to_owned()));
    }
    let scales: Vec<KeptPages> = job.scales.iter().map(|all| KeptPages::new(job, live, all.scale)).collect();
    let mut slots = Vec::new();
    for (all, pages) in job.scales.iter().zip(&scales) {
        let found: Vec<_> = units.par_iter().map(|unit| pages.find(job, all, unit)).collect();
        slots.push(found.into_iter().collect::<Result<Vec<_>>>()?);
    }
    let mut kept = BTreeMap::<usize, Vec<Slot>>::new();
    for (index, unit) in units.iter().enumerate().filter(|(index, _)| slots.iter().all(|all| all[*index].is_some())) {
        for found in slots.iter().filter_map(|all| all[index].as_ref()) {
            unit.iter().zip(found).for_each(|(&source, &slot)| kept.entry(source).or_default().push(slot));
        }
    }
    if kept.is_empty() {
        return Ok(Err("the live release has no page that it can keep".to_owned()));
    }
    let mut variants = Vec::new();
    for (index, (all, pages)) in job.scales.iter().zip(&scales).enumerate() {
        variants.extend(pages.variants(job, all, kept.iter().map(|(&source, slots)| (source, slots[index])).collect()));
    }
    let part = Part { members: kept.into_keys().collect(), variants };
    Ok(too_wasteful(job, &part)?.map_or(Ok(part), Err))
}

/// Compares the kept and the new pages with those of a fresh layout.
fn too_wasteful(job: &AtlasJob, kept: &Part) -> Result<Option<String>> {
    let (all, everything) = (&job.scales[0], Vec::from_iter(0..job.scales[0].sources.len()));
    let changed: Vec<usize> =
        everything.iter().copied().filter(|source| kept.members.binary_search(source).is_err()).collect();
    let mut pages = kept.variants[0].placed.pages.clone();
    if !changed.is_empty() {
        pages.extend(job.place(all, &changed)?.0.pages);
    }
    let (fresh, most) = (job.place(all, &everything)?.0.pages, job.options.max_waste());
    let [area, needed] = [&pages, &fresh].map(|pages| pages.iter().map(|page| page.area()).sum::<u64>());
    let waste = area.saturating_sub(needed) * 100;
    Ok(if waste > area * u64::from(most) {
        Some(format!("the live pages would waste {}% of the area, and `max-waste` is {most}", waste.div_ceil(area)))
    } else {
        let is_scattered = !changed.is_empty() && pages.len() > fresh.len() + MOST_EXTRA_PAGES;
        is_scattered.then(|| format!("it would have {} where {} will do", count(pages.len(), "page"), fresh.len()))
    })
}

impl<'a> KeptPages<'a> {
    fn new(job: &AtlasJob, live: &'a [LivePage], scale: f64) -> Self {
        // With one scale, a file's name may not say which.
        let of_scale =
            live.iter().filter(|page| page.scale == scale || page.scale == 1.0 && scale == job.scales[0].scale);
        let usable = of_scale.filter_map(|page| {
            let files: Vec<_> = job.tiers.iter().map(|tier| file_for(tier, page, job)).collect::<Option<_>>()?;
            files
                .iter()
                .all(|file| file.page.size == files[0].page.size && is_allowed(job, file.page.size))
                .then_some((page, files))
        });
        let mut kept = Self { pages: usable.collect(), places: HashMap::default(), cells: HashSet::default() };
        for (page, (_, files)) in kept.pages.iter().enumerate() {
            for (tier, cell) in
                files.iter().enumerate().flat_map(|(tier, file)| file.page.cells.iter().map(move |cell| (tier, cell)))
            {
                if kept.cells.insert((page, tier, cell.corner, cell.fingerprint)) && tier == 0 {
                    kept.places.entry(cell.fingerprint).or_default().push((page, cell.corner));
                }
            }
        }
        kept
    }

    /// The slots of these sources, on the first page that has them all.
    fn find(&self, job: &AtlasJob, all: &ScaledSources, unit: &[usize]) -> Result<Option<Vec<Slot>>> {
        let slots = unit.iter().map(|&source| self.slots(job, &all.sources[source], &all.items[source]));
        let slots = slots.collect::<Result<Vec<_>>>()?;
        let on_page =
            |page: usize| slots.iter().map(|own| own.iter().find(|slot| slot.page == page).copied()).collect();
        Ok(slots[0].iter().find_map(|first| on_page(first.page)))
    }

    /// Every place that shows this sprite in all tiers.
    fn slots(&self, job: &AtlasJob, source: &MeasuredImage, item: &Item) -> Result<Vec<Slot>> {
        let (mut slots, kept @ Rect { w, h, .. }) = (Vec::new(), item.shape.kept);
        for rotated in
            [false, true].into_iter().filter(|&rotated| !self.pages.is_empty() && (!rotated || item.may_rotate))
        {
            let turned = Slot::unplaced(rotated, job.options.format().capabilities().counter_clockwise);
            let key = ("cell", source.measured.shape, source.measured.pixels, kept, turned, &job.hasher);
            let pixels: Digest = job.cx.cached_by_key(&key, |work| {
                work.describe(format_args!("the cell of {}", source.file.path()), [&source.file]);
                Ok(job.hasher.pixels(source.pixels(job.cx)?.sprite(), kept, &turned))
            })?;
            let (plain, listed) = (cells::fingerprint(pixels), job.hasher.listed(source, pixels));
            for &(page, corner @ [x, y]) in [plain, listed].iter().filter_map(|one| self.places.get(one)).flatten() {
                let wanted = |file: &LiveFile| if file.page.is_listed { listed } else { plain };
                let mut files = self.pages[page].1.iter().enumerate();
                if files.all(|(tier, file)| self.cells.contains(&(page, tier, corner, wanted(file)))) {
                    let slot = slots.push_mut(turned);
                    let rect = if rotated { Rect { x, y, w: h, h: w } } else { Rect { x, y, w, h } };
                    (slot.page, slot.rect) = (page, rect);
                }
            }
        }
        Ok(slots)
    }

    /// The pages that these sources use, in each tier.
    fn variants(&self, job: &AtlasJob, all: &ScaledSources, mut slots: Vec<(usize, Slot)>) -> Vec<VariantPages> {
        let used = Vec::from_iter(slots.iter().map(|(_, slot)| slot.page).collect::<BTreeSet<_>>());
        let mut taken = HashSet::default();
        for (_, slot) in &mut slots {
            slot.page = used.partition_point(|&page| page < slot.page);
            slot.drawn = taken.insert((slot.page, slot.rect));
        }
        let sizes = used.iter().map(|&page| self.pages[page].1[0].page.size).collect();
        let placed =
            Arc::new(Placed::of_slots(sizes, slots.iter().map(|&(source, slot)| (all.items[source].clone(), slot))));
        let variant = |(index, tier): (usize, &Tier)| {
            let image = |&page: &usize| {
                let (LiveFile { extension, contents, .. }, number) =
                    (self.pages[page].1[index], self.pages[page].0.number);
                PageImage { contents: contents.clone(), extension, number: Some(number), worst: None, normals: None }
            };
            let sources = slots.iter().map(|&(source, _)| &all.sources[source]);
            VariantPages {
                scale: all.scale,
                extension: tier.extension,
                placed: placed.clone(),
                frames: sources.map(|one| (one.nine_slice(), one.pivot())).collect(),
                pages: used.iter().map(image).collect(),
                warnings: Vec::new(),
            }
        };
        job.tiers.iter().enumerate().map(variant).collect()
    }
}

/// The smallest of the page's files that the tier's browsers show.
fn file_for<'a>(tier: &Tier, page: &'a LivePage, job: &AtlasJob) -> Option<&'a LiveFile> {
    let size = |file: &&LiveFile| job.cost(file.extension, &file.contents);
    let encodings = Vec::from_iter(tier.candidates.iter().copied().chain(tier.lossless()).map(|one| one.encoding));
    let is_usable = |file: &&LiveFile| match file.page.is_listed {
        true => encodings.iter().any(|&one| one != Encoding::Png && one.extension() == file.extension),
        false if file.extension == "webp" => job.encode.encoding == Encoding::Webp && tier.extension == "webp",
        false if file.extension != "png" || !encodings.contains(&Encoding::Png) => false,
        false => {
            tier.candidates.iter().all(|one| matches!(one.encoding, Encoding::Png | Encoding::Jpeg))
                || size(file) <= SMALL_PNG
        }
    };
    page.files.iter().filter(is_usable).min_by_key(size)
}

/// Whether the options allow a page of this size.
fn is_allowed(job: &AtlasJob, Size { w, h }: Size) -> bool {
    let limits = &job.limits;
    let fits = |side: u32, most: u32| {
        side <= most && side.is_multiple_of(limits.multiple_of) && (!limits.power_of_two || side.is_power_of_two())
    };
    let has_fixed_size = !job.options.fixed_size || limits.largest_page().is_ok_and(|page| page == Size { w, h });
    has_fixed_size && fits(w, limits.max_size.w) && fits(h, limits.max_size.h) && (!limits.square || w == h)
}
