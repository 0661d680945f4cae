//! The folder against which a res manifest's URLs resolve. Game code states it, often in a variable, so we go by where
//! the files are: the manifest's own folder, unless another has more of them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::ProjectPath;
use crate::engines::egret::manifest::Manifest;
use crate::formats::url;
use crate::refs::graph::Scanned;
use crate::refs::link::Strength;
use crate::refs::originals::Originals;
use crate::refs::resolve::Resolver;

/// The folders that strings name.
pub(crate) fn named_folders<'a, 's>(
    scanned: impl Iterator<Item = &'s Scanned>,
    originals: &'a Originals,
) -> BTreeSet<&'a str> {
    let links = scanned
        .flat_map(|file| &file.document.links)
        .filter(|link| matches!(link.strength, Strength::Computed | Strength::Start));
    let texts: BTreeSet<&str> = links.map(|link| link.url.trim_end_matches('*')).collect();
    texts.into_iter().flat_map(|text| originals.folders(text)).collect()
}

/// One folder, or several if each has most of the files. Code may then choose among them as the game runs.
pub(crate) fn of(path: &ProjectPath, manifest: &Manifest, named: &BTreeSet<&str>, resolver: &Resolver) -> Vec<String> {
    let files = |root, step| {
        let local = manifest.resources.iter().step_by(step).filter(|one| !one.is_external());
        local.map(move |one| resolver.find(root, url::split(one.url()).0).map(|found| found.path))
    };
    let count = |root| files(root, 1).flatten().count();
    // A sample rules out most folders.
    let is_likely = |root| files(root, manifest.resources.len() / 64 + 1).flatten().next().is_some();

    let own = path.folder();
    let above = [""].into_iter().chain(path.ancestors()).chain([resolver.page_folder(path)]);
    let others = named.iter().copied().chain(above).filter(|&root| root != own && is_likely(root));
    let mut counts: Vec<(&str, usize)> = others.map(|root| (root, count(root))).collect();
    if counts.is_empty() {
        return vec![own.to_owned()];
    }
    counts.insert(0, (own, count(own)));
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let (best, most) = counts[0];
    let differs = |root| files(root, 1).zip(files(best, 1)).any(|(a, b)| a.is_some() && a != b);
    let is_rival = |&&(root, count): &&(&str, usize)| (root == own || named.contains(root)) && count * 2 > most;
    let mut roots = vec![best];
    for &(root, _) in counts.iter().filter(is_rival) {
        roots.extend((!roots.contains(&root) && differs(root)).then_some(root));
    }
    roots.into_iter().map(str::to_owned).collect()
}
