//! An atlas whose pages are encoded. It may be joined from several parts: pages that the live release has, pages for pixel art, and so on.

use std::collections::BTreeSet;
use std::sync::Arc;

use aigrette::formats::Pivot;
use aigrette::texture::Rect;
use aigrette::{Bytes, Contents, Diagnostic, Result, count};

use super::animations::Sequence;
use super::layout::Placed;
use super::measure::MeasuredImage;
use super::options::AtlasOptions;

/// An atlas that lacks only names.
pub struct PackedAtlas {
    pub options: AtlasOptions,
    pub sources: Vec<MeasuredImage>,
    pub animations: Vec<Sequence>,
    /// The first is the one that a loader gets when it does not choose.
    pub variants: Vec<VariantPages>,
    /// What the summary says of how it was packed.
    pub remarks: Vec<Diagnostic>,
}

/// Some sprites of an atlas, on pages of their own.
pub struct Part {
    /// The indices of its sources, in the order of its frames.
    pub members: Vec<usize>,
    /// Each tier at the first scale, then each at the second, and so on.
    pub variants: Vec<VariantPages>,
}

/// The pages at one scale and in one encoding.
pub struct VariantPages {
    pub scale: f64,
    pub extension: &'static str,
    pub placed: Arc<Placed>,
    /// The nine-slice centre and the pivot of each frame.
    pub frames: Vec<(Option<Rect>, Option<Pivot>)>,
    pub pages: Vec<PageImage>,
    /// A message for each page that is not in the encoding that was asked for.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone)]
pub struct PageImage {
    pub contents: Contents,
    pub extension: &'static str,
    /// The number in its file's name. A page of the live release keeps its own.
    pub number: Option<usize>,
    /// For a lossy page, what the report shows of its worst sprite.
    pub worst: Option<Contents>,
    /// The page with the normal maps. Either all pages of an atlas have one, or none: Phaser pairs them by their order.
    pub normals: Option<Contents>,
}

impl VariantPages {
    pub fn page_of(&self, frame: usize) -> usize {
        self.placed.frames[frame].slot.page
    }

    pub fn bytes(&self) -> Result<u64> {
        self.pages.iter().map(|page| page.contents.size()).sum()
    }

    /// Adds the pages and the frames of another part.
    fn append(&mut self, other: Self) {
        Arc::make_mut(&mut self.placed).append(Arc::unwrap_or_clone(other.placed));
        self.frames.extend(other.frames);
        self.pages.extend(other.pages);
        self.warnings.extend(other.warnings);
    }
}

impl Part {
    /// One part with all pages, each with a number, and with the frames in the order of their sources.
    pub fn joined(parts: Vec<Self>) -> Option<Self> {
        let mut all = parts.into_iter().reduce(|mut all, next| {
            all.members.extend(next.members);
            all.variants.iter_mut().zip(next.variants).for_each(|(own, other)| own.append(other));
            all
        })?;
        if !all.members.is_sorted() {
            let mut order = Vec::from_iter(0..all.members.len());
            order.sort_unstable_by_key(|&frame| all.members[frame]);
            for VariantPages { placed, frames, .. } in &mut all.variants {
                let placed = Arc::make_mut(placed);
                (placed.frames, *frames) = order.iter().map(|&at| (placed.frames[at].clone(), frames[at])).unzip();
            }
            all.members.sort_unstable();
        }
        for variant in &mut all.variants {
            let taken: BTreeSet<usize> = variant.pages.iter().filter_map(|page| page.number).collect();
            let mut free = (0..).filter(|number| !taken.contains(number));
            variant.pages.iter_mut().for_each(|page| page.number = page.number.or_else(|| free.next()));
        }
        Some(all)
    }

    /// Under `auto`, names each tier after the newest format that one of its pages has, and drops a tier that gains nothing.
    pub fn settle_tiers(&mut self, tiers: usize) {
        let newest = |tier: usize| {
            let pages = || self.variants.iter().skip(tier).step_by(tiers).flat_map(|variant| &variant.pages);
            ["avif", "webp"].into_iter().find(|&newer| pages().any(|page| page.extension == newer))
        };
        let (names, mut tier) = (Vec::from_iter((0..tiers).map(newest)), (0..tiers).cycle());
        self.variants.retain_mut(|variant| {
            let tier = tier.next().unwrap_or_default();
            let first = if tiers > 1 && tier == 0 { variant.extension } else { "png" };
            variant.extension = names[tier].unwrap_or(first);
            tier == 0 || names[tier] != names[tier - 1]
        });
    }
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
        let normal_maps = self.sources.iter().filter(|source| source.normal_map.is_some()).count();
        let more = [
            (self.animations.len(), "animation", 1),
            (normal_maps, "normal map", 1),
            (self.variants.len(), "variant", 2),
        ];
        let more = more.into_iter().filter(|(number, _, least)| number >= least);
        let more: String = more.map(|(number, noun, _)| format!(", {}", count(number, noun))).collect();
        let sized = self.variants.iter().filter(|one| one.scale == self.variants[0].scale);
        let sizes = sized.filter(|_| self.options.encoding.is_slow());
        let sizes = sizes.filter_map(|one| Some(format!(", {} as {}", Bytes(one.bytes().ok()?), one.extension)));
        self.variants[0].placed.summary(self.options.layout) + &more + &sizes.collect::<String>() + &self.gpu_memory()
    }

    /// What the GPU textures save at the first scale, if there are any. Both formats have one byte for each pixel.
    fn gpu_memory(&self) -> String {
        let is_texture = |page: &PageImage| page.extension.ends_with("ktx");
        let Some(variant) = self.variants.iter().find(|one| one.pages.iter().any(is_texture)) else {
            return String::new();
        };
        let bytes = |of_texture: u64| {
            let of_pixel = |page: &PageImage| {
                4 * u64::from(page.normals.is_some()) + if is_texture(page) { of_texture } else { 4 }
            };
            Bytes(
                variant.pages.iter().zip(&variant.placed.pages).map(|(page, size)| size.area() * of_pixel(page)).sum(),
            )
        };
        format!(", {} of GPU memory instead of {}", bytes(1), bytes(4))
    }
}
