//! Which files no manifest lists, and which manifest gets each.

use std::collections::BTreeSet;

use aigrette::catalog::{Asset, Catalog, Kind};
use aigrette::formats::FileFormat;
use aigrette::formats::compressed::Compression;
use aigrette::refs::References;
use aigrette::{Context, Diagnostic, File, ProjectPath, Result};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

/// A file to add, as an asset that has no key yet.
pub struct Unlisted {
    pub file: File,
    /// The index of its manifest in the catalog.
    pub manifest: usize,
    pub asset: Asset,
}

/// `only` is the one manifest to add to, and `type_name` the type that the config gives.
pub fn find(
    catalog: &Catalog,
    only: Option<usize>,
    type_name: Option<&str>,
    cx: &mut Context,
) -> Result<Vec<Unlisted>> {
    let references = &*catalog.references;
    let (placed, others): (Vec<_>, Vec<_>) = place(catalog, only, cx)
        .into_iter()
        .partition(|(file, _)| type_name.is_some() || Asset::is_possible(file.path()));
    others.iter().for_each(|(file, _)| cx.report(left_out("games do not load such files as resources", file)));
    let describe = |(file, manifest): (File, usize)| {
        let mut asset = Asset::new("", file.path());
        asset.type_name = type_name.unwrap_or_default().to_owned();
        asset.describe(catalog.manifests[manifest].engine, references, cx).map_err(|error| error.file(file.path()))?;
        Ok(Unlisted { file, manifest, asset })
    };
    let mut found = placed.into_par_iter().map(describe).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;

    let assets = || catalog.assets().iter().chain(found.iter().map(|one| &one.asset));
    let holders: HashMap<ProjectPath, Kind> = assets()
        .filter(|asset| asset.loads_companions())
        .filter_map(|asset| Some((asset.file()?.clone(), asset.kind)))
        .collect();
    let mut followers = HashSet::default();
    found.retain(|Unlisted { file, manifest, asset }| {
        let is_holder = |from: &&ProjectPath| match (asset.kind, holders.get(*from)) {
            (Kind::Image, Some(_)) | (Kind::Sound, Some(Kind::Sound)) => true,
            // Of sheets that name each other, the first is listed.
            (Kind::Atlas, Some(_)) => {
                let is_mutual =
                    asset.companions.contains(from) && cx.file(from).is_some() && !is_listed(from, references);
                catalog.manifests[*manifest].loads_linked_sheets()
                    && (!is_mutual || *from < file.path())
                    && !followers.contains(*from)
            }
            (Kind::Binary, None) => references.format(from) == Some(FileFormat::Gltf),
            _ => false,
        };
        let Some(holder) = references.to(file.path()).map(|to| to.from()).find(is_holder) else { return true };
        followers.extend(asset.companions.contains(holder).then(|| file.path().clone()));
        cx.report(left_out(
            &format!("it is {} of {holder}", if asset.kind == Kind::Image { "a page" } else { "a part" }),
            file,
        ));
        false
    });
    Ok(found)
}

fn left_out(reason: &str, file: &File) -> Diagnostic {
    Diagnostic::note(format!("is not listed: {reason}")).file(file.path())
}

/// Each file that no manifest lists, with the nearest res manifest above it.
fn place(catalog: &Catalog, only: Option<usize>, cx: &Context) -> Vec<(File, usize)> {
    let mut by_folder = HashMap::<&str, usize>::default();
    let candidates = catalog
        .manifests
        .iter()
        .enumerate()
        .filter(|&(index, one)| !one.is_pack && only.is_none_or(|only| only == index));
    for (index, manifest) in candidates {
        let chosen = by_folder.entry(&manifest.folder).or_insert(index);
        *chosen = if manifest.path.name() == "default.res.json" { index } else { *chosen };
    }
    let nearest = |file: &File| {
        let folders = file.path().as_str().rmatch_indices('/').map(|(slash, _)| &file.path().as_str()[..slash]);
        let index = *folders.chain([""]).find_map(|folder| by_folder.get(folder))?;
        cx.file(&catalog.manifests[index].path).is_some_and(|manifest| !cx.excludes(manifest)).then_some(index)
    };
    let is_sibling =
        |file: &File| Compression::of(file.path().as_str()).is_some_and(|(original, _)| cx.file(original).is_some());
    // An imported SVG stays if code may compute its path. The key is for its image.
    let is_imported = |file: &File| {
        let image = || cx.file(file.path().sibling(&format!("{}.png", file.path().stem())).ok()?)?.imported();
        file.path().has_extension(&["svg"]) && image().is_some_and(|image| image.source == *file.origin())
    };
    let unlisted =
        cx.files().filter(|file| cx.selects(file) && !is_listed(file.path(), &catalog.references) && !is_sibling(file));
    unlisted.filter(|file| !is_imported(file)).filter_map(|file| Some((file.clone(), nearest(file)?))).collect()
}

/// Whether it is a manifest, or a manifest lists it, or it is a page of what a pack lists.
fn is_listed(path: &ProjectPath, references: &References) -> bool {
    let is_in_pack = |path| references.to(path).any(|to| references.format(to.from()) == Some(FileFormat::Pack));
    references.is_manifest(path)
        || is_in_pack(path)
        || references.to(path).any(|to| to.is_listing() || to.follows() && is_in_pack(to.from()))
}

/// The folder for a new manifest: `resource/`, or `assets/`, or the one folder that has assets, or else the folder above those.
pub fn guess_folder(catalog: &Catalog, cx: &Context) -> String {
    let references = &*catalog.references;
    let (root, mut tops) = (references.root(), BTreeSet::new());
    let files = cx.files().filter(|file| cx.selects(file)).map(File::path);
    for path in files.filter(|path| Asset::is_possible(path) && !is_listed(path, references)) {
        let start = if !root.is_empty() && path.lies_under(root) { root.len() + 1 } else { 0 };
        tops.extend(path.as_str()[start..].find('/').map(|slash| &path.as_str()[..start + slash]));
    }
    let usual =
        ["resource", "assets"].iter().find_map(|name| tops.iter().find(|top| top.rsplit('/').next() == Some(name)));
    let above = match catalog.manifests.first() {
        // The game's own pack lists every file already.
        Some(pack) if tops.is_empty() && !cx.files().any(|file| file.path().lies_under(root)) => &pack.folder,
        _ if tops.iter().all(|top| top.starts_with(root)) => root,
        _ => "",
    };
    usual.or(tops.first().filter(|_| tops.len() == 1)).unwrap_or(&above).to_string()
}
