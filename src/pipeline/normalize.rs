//! What happens to a game's files before the first command, so that files as people save them give the same output as
//! clean ones. Nothing here moves text to another line, so positions stay those of the source.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::Context;
use crate::File;
use crate::files::text;
use crate::formats::json;
use crate::refs::BrokenReference;
use crate::{Diagnostic, Result};

/// A pointer has a version, a digest and a size, on lines of any ending.
const LFS_POINTER_SIZES: RangeInclusive<u64> = 110..=145;

struct ManifestMistakes(Vec<Diagnostic>);

/// Gives the references that lead nowhere. They are reported at the end, unless a command has supplied their files.
pub(super) fn prepare(cx: &mut Context) -> Result<Vec<(BrokenReference, Diagnostic)>> {
    let (graph, pointers) = rayon::join(|| cx.graph(), || lfs_pointers(cx));
    // A pointer is no JSON either, but that is not the cause.
    let is_explained = |error: &Diagnostic| pointers.iter().any(|pointer| pointer.0.file == error.0.file);
    cx.record(graph.errors().filter(|error| !is_explained(error)));
    cx.record(pointers);
    cx.record(broken_packs(cx));
    make_manifests_strict(cx)?;

    let graph = cx.graph();
    let (mistakes, (misspellings, fixed)) = rayon::join(
        || graph.view(|| ManifestMistakes(graph.manifest_mistakes())),
        || (graph.misspellings(), graph.fix_urls()),
    );
    cx.record(mistakes.0.iter().cloned().chain(misspellings));
    cx.apply(fixed?)?;
    tidy_group_keys(cx)?;
    cx.graph().rebase_packs().into_iter().try_for_each(|(path, contents)| cx.replace(&path, contents))?;
    Ok(graph.dangling())
}

/// An error for each pack that is no JSON. Beside a bundler's page nothing refers to a pack, so there its name is enough.
fn broken_packs(cx: &Context) -> Vec<Diagnostic> {
    let graph = cx.graph();
    let is_named_so = |file: &&File| ["pack.json", "manifest.json"].iter().any(|end| file.path().name().ends_with(end));
    let is_unread = |file: &&File| !graph.base_url().is_empty() && is_named_so(file) && !graph.is_manifest(file.path());
    let unread = cx.files().filter(|file| {
        is_unread(file) || file.path().has_extension(&["json"]) && graph.is_broken_manifest(file.path())
    });
    unread
        .filter_map(|file| {
            Some(file.contents().text().and_then(|text| json::parse(&text).map(drop)).err()?.file(file.path()))
        })
        .collect()
}

/// An error for each file that stands in for one that was not downloaded.
fn lfs_pointers(cx: &Context) -> Vec<Diagnostic> {
    let has_the_size = |file: &&File| file.contents().size().is_ok_and(|size| LFS_POINTER_SIZES.contains(&size));
    let check = |file: &File| Some(Diagnostic::lfs_pointer(&file.contents().start(64).ok()?)?.file(file.path()));
    cx.files().filter(has_the_size).collect::<Vec<_>>().into_par_iter().filter_map(check).collect()
}

/// Turns each manifest into UTF-8 JSON with no byte order mark, carriage return, comment or trailing comma.
fn make_manifests_strict(cx: &mut Context) -> Result<()> {
    let graph = cx.graph();
    let is_ours = |file: &&File| graph.is_manifest(file.path()) && !graph.is_frozen(file.path());
    for file in cx.files().filter(is_ours).cloned().collect::<Vec<_>>() {
        let bytes = file.contents().bytes()?;
        let mut strict = text::decode(&bytes)?;
        if strict.contains('\r') {
            strict = strict.replace("\r\n", "\n").into();
        }
        if !json::is_strict(&strict) {
            let (made, first) = json::make_strict(&strict).map_err(|error| error.file(file.path()))?;
            let warning = Diagnostic::warning("the manifest has comments or trailing commas, which browsers reject");
            cx.report(warning.file(file.path()).at(&*strict, first).help("remove them; the output has none"));
            strict = made.into();
        }
        if strict.as_bytes() != &*bytes {
            cx.replace(file.path(), strict.into_owned())?;
        }
    }
    Ok(())
}

/// Takes empty items out of the groups, and the spaces around keys.
fn tidy_group_keys(cx: &mut Context) -> Result<()> {
    let graph = cx.graph();
    for (path, manifest) in graph.manifests().filter(|(path, _)| !graph.is_frozen(path)) {
        if manifest.groups().iter().all(|group| group.is_tidy()) {
            continue;
        }
        let (names, mut manifest) = (graph.names(), manifest.clone());
        for group in manifest.groups_mut() {
            let tidy = |key: &str| if names.lookup(key).is_some() { key.to_owned() } else { key.trim().to_owned() };
            group.set_keys(&group.keys().map(tidy).collect::<Vec<_>>());
        }
        cx.replace(path, manifest.write())?;
    }
    Ok(())
}
