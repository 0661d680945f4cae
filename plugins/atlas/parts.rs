//! Decides which sprites of an atlas share pages, and joins those parts. Most atlases are one part.

use aigrette::texture::{Effort, Encoding};
use aigrette::{Context, Diagnostic, Result, count};
use rayon::prelude::*;

use super::animations::Sequence;
use super::checks::is_one_asset;
use super::choices::FrameLayout;
use super::growth::without_growth;
use super::layout::units;
use super::live::LivePage;
use super::measure::MeasuredImage;
use super::options::AtlasOptions;
use super::packed::{PackedAtlas, Part};
use super::pages::AtlasJob;
use super::previous;

/// An atlas to pack.
pub struct AtlasOrder<'a> {
    pub name: &'a str,
    pub options: &'a AtlasOptions,
    pub sources: Vec<MeasuredImage>,
    pub animations: Vec<Sequence>,
    /// Whether a manifest lists the atlas.
    pub is_listed: bool,
    /// Whether the game finds a frame by its name alone, on whichever page it lies.
    pub has_global_frames: bool,
    /// For each source, whether the game works with it loose. With `None` the atlas may be larger than its images.
    pub may_leave: Option<Vec<bool>>,
    /// Its pages in the live release. It is `None` without `previous`, and for a first release.
    pub live: Option<Vec<LivePage>>,
}

impl AtlasOrder<'_> {
    /// The atlas, unless every source stays loose, and the indices of the sources that it has.
    pub fn pack(self, cx: &Context) -> Result<(Option<PackedAtlas>, Vec<usize>)> {
        let Self { name, options, is_listed, .. } = self;
        let job = AtlasJob::new((name, options, is_listed), &self.sources, &self.animations, cx)?;
        let (parts, remarks) = self.parts(&job)?;
        let Some(mut all) = Part::joined(parts) else { return Ok((None, Vec::new())) };
        if job.encode.encoding == Encoding::Auto {
            all.settle_tiers(job.tiers.len());
        }
        let (Part { members, variants }, Self { mut sources, mut animations, .. }) = (all, self);
        if members.len() < sources.len() {
            sources = members.iter().map(|&source| sources[source].clone()).collect();
            let frames = animations.iter_mut().flat_map(|animation| &mut animation.frames);
            frames.for_each(|frame| *frame = members.partition_point(|source| source < frame));
        }
        Ok((Some(PackedAtlas { options: options.clone(), sources, animations, variants, remarks }), members))
    }

    fn parts(&self, job: &AtlasJob) -> Result<(Vec<Part>, Vec<Diagnostic>)> {
        let (units, name) = (std::cell::LazyCell::new(|| units(&job.scales[0].items, &job.limits)), self.name);
        let (mut parts, mut remarks, mut rest) = (Vec::new(), Vec::new(), Vec::from_iter(0..self.sources.len()));
        match self.live.as_ref().map(|live| previous::keep(job, live, &units)).transpose()? {
            None => {}
            Some(Err(reason)) => remarks.push(Diagnostic::info(format!("`{name}` is packed afresh: {reason}"))),
            Some(Ok(kept)) => {
                rest.retain(|source| kept.members.binary_search(source).is_err());
                let pages = count(kept.variants[0].pages.len(), "page");
                let new = if rest.is_empty() {
                    String::new()
                } else {
                    format!(", and packs {} anew", count(rest.len(), "frame"))
                };
                remarks.push(Diagnostic::info(format!("`{name}` keeps {pages} of the live release{new}")));
                parts.push(kept);
            }
        }
        // In a format with a descriptor for each page, the game may load only the descriptors that it knows of.
        let area = || job.scales[0].items.iter().map(|item| item.shape.kept.size().area()).sum::<u64>();
        let may_add_pages = is_one_asset(self.options.format()) || self.has_global_frames;
        let mut sets = vec![rest];
        if !job.lossless.is_empty() && (may_add_pages || job.gpu.is_some() || area() > job.limits.max_size.area()) {
            let mut is_lossless = vec![false; self.sources.len()];
            let lossless = units.iter().filter(|unit| unit.iter().any(|&source| job.lossless[source]));
            lossless.flatten().for_each(|&source| is_lossless[source] = true);
            sets = <[_; 2]>::from(sets[0].iter().partition(|&&source| !is_lossless[source])).into();
        }
        let new: Vec<_> = sets.into_par_iter().filter(|set| !set.is_empty()).map(|set| job.part(set)).collect();

        if let Some(gpu) = &job.gpu {
            remarks.extend(gpu.remarks(name, &self.sources));
            let is_mixed = new.len() > 1 || job.has_normal_maps && job.lossless.contains(&false);
            if is_mixed
                && !self.is_listed
                && self.options.format().capabilities().several_pages
                && !gpu.engine.loads_mixed_atlases()
            {
                let cause =
                    format!("`{name}` has both GPU textures and ordinary images, which `load.texture` cannot load");
                remarks.push(
                    Diagnostic::warning(cause).help("call the runtime's `installPhaser`, and use `load.multiatlas`"),
                );
            }
        }

        // A quick page is larger than the release's will be, and `bleed` and GPU textures are meant to cost bytes.
        let may_cost_bytes = job.encode.bleed || job.gpu.is_some();
        let is_final = job.encode.effort != Effort::Fast && !may_cost_bytes && self.options.layout == FrameLayout::Rect;
        for part in new {
            match self.may_leave.as_ref().filter(|_| is_final && may_add_pages) {
                Some(may_leave) => parts.extend(without_growth(job, part?, || &units, may_leave)?),
                None => parts.push(part?),
            }
        }
        Ok((parts, remarks))
    }
}
