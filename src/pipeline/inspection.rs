//! What only `check` reports: waste, and faults that take the reading of every file to find.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::{Context, File};
use crate::formats::whole;
use crate::refs::Pin;
use crate::{Diagnostic, ProjectPath, Severity};

/// Browsers, crawlers and hosts ask for these by their names.
const WELL_KNOWN: [&str; 7] =
    ["favicon.ico", "apple-touch-icon.png", "robots.txt", "sitemap.xml", "CNAME", "_headers", "_redirects"];

pub(super) struct Inspection {
    sources: Vec<File>,
    /// The origins of the files that the game was seen to load at any point of the chain.
    used: BTreeSet<ProjectPath>,
    faults: Vec<Diagnostic>,
    /// False when a file could not be read, so that references are unknown.
    is_complete: bool,
}

impl Inspection {
    pub fn new(sources: Vec<File>, cx: &Context) -> Self {
        let graph = cx.graph();
        let (faults, is_complete) = (graph.shared_subkeys(), graph.errors().next().is_none());
        let mut inspection = Self { sources, used: BTreeSet::new(), faults, is_complete };
        inspection.look(cx);
        inspection
    }

    /// Notes what the game loads now. A command may list a file, and the next one merge it.
    pub fn look(&mut self, cx: &Context) {
        let graph = cx.graph();
        let is_entry = |path: &&ProjectPath| {
            let is_hidden = path.as_str().split('/').any(|part| part.starts_with('.'));
            let by_convention = graph.pin(path) == Some(Pin::Convention) && path.has_extension(&["json"]);
            path.is_page() || graph.is_manifest(path) || by_convention || is_hidden || WELL_KNOWN.contains(&path.name())
        };
        let reached = graph.reach(cx.files().map(File::path).filter(is_entry), |_| true);
        self.used.extend(reached.into_iter().filter_map(|path| cx.file(path)).map(|file| file.origin().clone()));
    }

    /// `known` is what the run has reported. A file that has an error there gets no second.
    pub fn finish(mut self, known: &[Diagnostic], cx: &Context) -> Vec<Diagnostic> {
        let errors = known.iter().filter(|fault| fault.severity() == Severity::Error);
        let failed: BTreeSet<&str> = errors.filter_map(|error| error.0.file.as_deref()).collect();
        let sound: Vec<&File> = self.sources.iter().filter(|file| !failed.contains(file.path().as_str())).collect();
        let (used, idle): (Vec<&File>, Vec<_>) = sound.iter().partition(|file| self.used.contains(file.path()));

        let published: BTreeSet<&ProjectPath> = cx.files().map(File::origin).collect();
        let unused = idle.iter().filter(|file| self.is_complete && published.contains(file.path()));
        self.faults.extend(unused.map(|file| {
            Diagnostic::warning("the file is unused: nothing that the game loads refers to it")
                .file(file.path())
                .help("delete it or list it under `exclude`, unless code finds it in a way that cannot be seen")
        }));
        let broken = used.par_iter().filter_map(|file| {
            let fault = whole::check(file.path(), file.contents()).err()?;
            Some(fault.file(file.path()).with_severity(Severity::Warning))
        });
        self.faults.extend(broken.collect::<Vec<_>>());
        // An animation shows a picture again, and an atlas stores it once.
        let merged = sound.iter().map(|file| file.path()).filter(|path| !published.contains(path));
        self.faults.extend(copies(&sound, &animations(merged)));
        self.faults.extend(cx.graph().unknown_sources().into_iter().filter(|_| self.is_complete));
        self.faults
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

/// A warning for each file that has the bytes of an earlier one, unless both are of one animation.
fn copies(files: &[&File], animations: &BTreeMap<&ProjectPath, (&str, &str)>) -> Vec<Diagnostic> {
    let files = files.par_iter().filter(|file| file.contents().size().is_ok_and(|size| size > 0));
    let digests: Vec<_> = files.filter_map(|file| Some((file.contents().digest().ok()?, file.path()))).collect();
    let mut firsts = BTreeMap::new();
    let copies = digests.into_iter().filter_map(|(digest, path)| {
        let first = Some(*firsts.entry(digest).or_insert(path)).filter(|first| *first != path)?;
        if animations.get(first).is_some_and(|own| animations.get(path) == Some(own)) {
            return None;
        }
        let warning = Diagnostic::warning(format!("the file is identical to {first}")).file(path);
        Some(warning.help("keep one, and have both names or references lead to it"))
    });
    copies.collect()
}
