//! The folder against which a res manifest's URLs resolve. Game code states it, often in a variable, so we go by where
//! the files are: the manifest's own folder, unless another has more of them.

use std::collections::BTreeSet;

use super::originals::Originals;
use super::resolve::Resolver;
use super::scan::Scanned;
use crate::ProjectPath;
use crate::formats::res::Manifest;
use crate::formats::url;

/// The folders that strings name.
pub(super) fn named_folders<'a, 's>(
    scanned: impl Iterator<Item = &'s Scanned>,
    originals: &'a Originals,
) -> BTreeSet<&'a str> {
    let links = scanned.flat_map(|file| &file.document.links).filter(|link| link.strength.is_pattern());
    let texts: BTreeSet<&str> = links.map(|link| link.url.as_str()).filter(|text| text.ends_with('/')).collect();
    texts.into_iter().flat_map(|text| originals.folders(text)).collect()
}

/// One folder, or several if they fit equally well. Code may then choose among them as the game runs.
pub(super) fn of(path: &ProjectPath, manifest: &Manifest, named: &BTreeSet<&str>, resolver: &Resolver) -> Vec<String> {
    let local = || manifest.resources.iter().filter(|resource| !resource.is_external());
    let files = |root| local().map(move |resource| resolver.find(root, url::split(resource.url()).0).map(|f| f.path));
    let misses = |root, most: usize| files(root).filter(Option::is_none).take(most.saturating_add(1)).count();

    let own = path.folder();
    let (mut best, mut fewest) = (vec![own], misses(own, usize::MAX));
    let above: BTreeSet<&str> = [""].into_iter().chain(path.ancestors()).chain([resolver.page_folder(path)]).collect();
    for &root in named.iter().chain(above.difference(named)).filter(|&&root| root != own) {
        let count = misses(root, fewest);
        if count < fewest {
            (best, fewest) = (vec![root], count);
        } else if count == fewest && named.contains(root) && !files(root).eq(files(best[0])) {
            best.push(root);
        }
    }
    best.into_iter().map(str::to_owned).collect()
}
