//! The files of a chain after each of its commands. They are handles, so a trace holds no bytes that a run would not.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use crate::File;
use crate::ProjectPath;
use crate::refs::{Pin, References};

pub(crate) struct Trace {
    /// As the project has them.
    pub sources: Vec<File>,
    /// Before the first command.
    pub start: Snapshot,
    /// Each command that ran, and what it left.
    pub steps: Vec<(String, Snapshot)>,
}

pub(crate) struct Snapshot {
    /// In path order.
    pub files: Vec<File>,
    pub graph: Arc<References>,
}

impl Snapshot {
    pub fn file(&self, path: &ProjectPath) -> Option<&File> {
        self.files.binary_search_by(|file| file.path().cmp(path)).ok().map(|index| &self.files[index])
    }

    /// The origins of the files that the game loads.
    fn loaded(&self) -> impl Iterator<Item = &ProjectPath> {
        let is_entry = |path: &&ProjectPath| {
            let is_hidden = path.as_str().split('/').any(|part| part.starts_with('.'));
            let by_convention = self.graph.pin(path) == Some(Pin::Convention) && path.has_extension(&["json"]);
            let is_known = path.is_page() || self.graph.is_manifest(path) || self.graph.is_well_known(path);
            is_known || self.graph.is_mini_game_entry(path) || by_convention || is_hidden
        };
        let reached = self.graph.reach(self.files.iter().map(File::path).filter(is_entry), |_| true);
        reached.into_iter().filter_map(|path| self.file(path)).map(File::origin)
    }
}

impl Trace {
    pub fn end(&self) -> &Snapshot {
        self.steps.last().map_or(&self.start, |(_, snapshot)| snapshot)
    }

    /// Each command with the snapshots before and after it.
    pub fn transitions(&self) -> impl Iterator<Item = (&str, &Snapshot, &Snapshot)> {
        self.steps.iter().zip(self.snapshots()).map(|((command, after), before)| (command.as_str(), before, after))
    }

    fn snapshots(&self) -> impl Iterator<Item = &Snapshot> {
        [&self.start].into_iter().chain(self.steps.iter().map(|(_, snapshot)| snapshot))
    }

    /// False when a file could not be read, so that some references are unknown.
    pub fn is_complete(&self) -> bool {
        self.start.graph.errors().next().is_none()
    }

    /// The origins of the files that the game was seen to load at any point. A command may list a file, and the next
    /// one merge it.
    pub fn used(&self) -> BTreeSet<&ProjectPath> {
        self.snapshots().flat_map(Snapshot::loaded).collect()
    }

    fn published(&self) -> BTreeSet<&ProjectPath> {
        self.end().files.iter().map(File::origin).collect()
    }

    /// Those of these sources that are published, and certainly not used.
    pub fn unused<'a>(&self, sources: &[&'a File]) -> Vec<&'a File> {
        let (used, published) = (self.used(), self.published());
        let is_idle = |file: &&File| published.contains(file.path()) && !used.contains(file.path());
        if self.is_complete() { sources.iter().copied().filter(is_idle).collect() } else { Vec::new() }
    }

    /// Each of these sources that has the bytes of an earlier one, with that one. The merged frames of one animation
    /// do not count: it shows a picture again, and an atlas stores it once.
    pub fn copies<'a>(&self, sources: &[&'a File]) -> Vec<(&'a File, &'a ProjectPath)> {
        let published = self.published();
        let animations = animations(sources.iter().map(|file| file.path()).filter(|path| !published.contains(path)));
        let files = sources.par_iter().filter(|file| file.contents().size().is_ok_and(|size| size > 0));
        let digests: Vec<_> = files.filter_map(|&file| Some((file.contents().digest().ok()?, file))).collect();
        let mut firsts = BTreeMap::new();
        let copies = digests.into_iter().map(|(digest, file)| (file, *firsts.entry(digest).or_insert(file.path())));
        let are_apart = |one, other| animations.get(one).is_none_or(|own| animations.get(other) != Some(own));
        copies.filter(|&(file, first)| first != file.path() && are_apart(first, file.path())).collect()
    }
}

/// For each file of three or more that differ only in a final number, what they have in common.
fn animations<'a>(files: impl Iterator<Item = &'a ProjectPath>) -> BTreeMap<&'a ProjectPath, (&'a str, &'a str)> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for path in files {
        all.entry((path.folder(), path.stem().trim_end_matches(|c: char| c.is_ascii_digit()))).or_default().push(path);
    }
    let long = all.into_iter().filter(|(_, frames)| frames.len() > 2);
    long.flat_map(|(start, frames)| frames.into_iter().map(move |path| (path, start))).collect()
}
