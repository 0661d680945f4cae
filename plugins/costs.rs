//! What files cost a player. Of an asset's alternatives the largest counts, since a player gets only one of them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use aigrette::catalog::Catalog;
use aigrette::texture::{Header, Image};
use aigrette::{File, ProjectPath, Result};
use foldhash::HashMap;
use rayon::prelude::*;

use super::compress;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// The bytes in the output, of every alternative and sibling.
    Size,
    /// The bytes of a file, or of its smallest compressed sibling.
    Download,
    /// 4 bytes for each pixel of an ordinary image, and the blocks of a GPU texture.
    GpuMemory,
    /// The same, on a device that loads the GPU textures instead of their fallbacks.
    CompressedGpuMemory,
    /// The images that descriptors name.
    Pages,
    Requests,
}

pub struct Costs<'a> {
    catalog: &'a Catalog,
    /// In the order of the measures.
    files: HashMap<&'a ProjectPath, [u64; 6]>,
    /// Each set of alternatives, each of those with all that it loads.
    choices: Vec<Vec<BTreeSet<&'a ProjectPath>>>,
}

/// The GPU memory of an image, or 0 if its format is unknown or it is broken.
pub fn gpu_bytes(file: &File) -> Result<u64> {
    Ok(Header::gpu_bytes(&file.contents().bytes()?).unwrap_or(0))
}

impl<'a> Costs<'a> {
    /// Files other than these cost nothing.
    pub fn new(
        files: &[&'a File],
        catalog: &'a Catalog,
        gpu_bytes: impl Fn(&File) -> Result<u64> + Sync,
    ) -> Result<Self> {
        let references = &catalog.references;
        let weigh = |&file: &&'a File| {
            let (size, is_image) = (
                file.contents().size()?,
                file.path().has_extension(Image::EXTENSIONS) || file.path().has_extension(&["avif", "ktx"]),
            );
            let is_page = is_image && references.descriptors_of(file.path()).next().is_some();
            let memory = if is_image { gpu_bytes(file)? } else { 0 };
            Ok((file.path(), [size, size, memory, memory, is_page.into(), 1]))
        };
        let mut costs =
            files.par_iter().map(weigh).collect::<Vec<_>>().into_iter().collect::<Result<HashMap<_, _>>>()?;
        let by_path: HashMap<&str, &File> = files.iter().map(|&file| (file.path().as_str(), file)).collect();
        for file in files {
            if let Some((original, _)) = compress::original(file, |path| by_path.get(path).copied()) {
                let size = file.contents().size()?;
                costs.insert(file.path(), [size, 0, 0, 0, 0, 0]);
                costs.entry(original.path()).and_modify(|[_, download, ..]| *download = size.min(*download));
            }
        }
        let whole = |set: Vec<_>| set.into_iter().map(|file| references.fetched_with([file])).collect();
        Ok(Self { catalog, files: costs, choices: catalog.alternatives().map(whole).collect() })
    }

    /// Each group with all that it loads.
    pub fn groups(&self) -> Vec<(&'a str, BTreeSet<&'a ProjectPath>)> {
        self.catalog
            .files_by_group()
            .into_iter()
            .map(|(name, files)| (name, self.catalog.references.fetched_with(files)))
            .collect()
    }

    /// Those of these files that count, each with its cost, the largest first.
    pub fn shares(&self, files: &BTreeSet<&'a ProjectPath>, measure: Measure) -> Vec<(&'a ProjectPath, u64)> {
        let cost = |path: &ProjectPath| self.files.get(path).map_or(0, |costs| costs[measure as usize]);
        let (mut spare, mut chosen) = (BTreeSet::<&ProjectPath>::new(), BTreeSet::<&ProjectPath>::new());
        for set in self.choices.iter().filter(|_| measure != Measure::Size) {
            let offered = || set.iter().filter(|choice| choice.is_subset(files));
            spare.extend(offered().flatten());
            let rank = |choice: &&BTreeSet<&ProjectPath>| {
                let is_preferred =
                    measure == Measure::CompressedGpuMemory && choice.iter().any(|path| path.has_extension(&["ktx"]));
                (is_preferred, choice.iter().map(|path| cost(path)).sum::<u64>())
            };
            chosen.extend(offered().max_by_key(rank).into_iter().flatten());
        }
        let counted = files.iter().filter(|&path| chosen.contains(path) || !spare.contains(path));
        let mut shares: Vec<_> = counted.map(|&path| (path, cost(path))).filter(|&(_, cost)| cost > 0).collect();
        shares.sort_by_key(|&(path, cost)| (Reverse(cost), path));
        shares
    }

    pub fn total(&self, files: &BTreeSet<&'a ProjectPath>, measure: Measure) -> u64 {
        self.shares(files, measure).iter().fold(0, |sum, (_, cost)| sum.saturating_add(*cost))
    }
}
