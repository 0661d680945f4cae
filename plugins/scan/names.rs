//! The name that a path gives. All manifests share one namespace, in which nothing may hide anything.

use aigrette::catalog::{Asset, Catalog, Kind, Manifest, Naming};
use aigrette::formats::nine_patch::is_nine_patch;
use aigrette::{Context, Diagnostic, File, ProjectPath};
use foldhash::HashMap;

use super::unlisted::Unlisted;

/// Gives each asset its key. Where file names carry settings, the formats of one sound become one asset.
pub fn give(mut found: Vec<Unlisted>, naming: Option<Naming>, catalog: &Catalog, cx: &Context) -> Vec<Unlisted> {
    let key_of = |one: &Unlisted, with_extension| {
        let manifest = &catalog.manifests[one.manifest];
        name(&one.file, naming.unwrap_or(manifest.conventions.naming), with_extension, manifest, cx)
    };
    // A Spine atlas has the name of its skeleton.
    found.iter_mut().for_each(|one| one.asset.keys = vec![key_of(one, one.asset.type_name == "spineAtlas")]);
    // Editors save a tileset or a model under the name of a file that it names.
    let keys: HashMap<ProjectPath, String> =
        found.iter().map(|one| (one.file.path().clone(), one.asset.key().to_owned())).collect();
    for one in &mut found {
        if one.asset.companions.iter().any(|file| keys.get(file).is_some_and(|key| key == one.asset.key())) {
            one.asset.keys = vec![key_of(one, true)];
        }
    }
    let (mut joined, mut sounds) = (Vec::<Unlisted>::new(), HashMap::default());
    for one in found {
        let manifest = &catalog.manifests[one.manifest];
        let sound = (manifest.conventions.reads_file_names && one.asset.type_name == "sound").then(|| {
            let name = if manifest.has_aliases() {
                name(&one.file, Naming::Stem, false, manifest, cx)
            } else {
                one.asset.key().to_owned()
            };
            (one.file.path().folder().to_owned(), name)
        });
        match sound.map(|sound| *sounds.entry(sound).or_insert(joined.len())).and_then(|first| joined.get_mut(first)) {
            Some(Unlisted { asset: first, .. }) => {
                first.variants.extend(one.asset.variants);
                first.keys.extend(one.asset.keys);
                first.keys.dedup();
            }
            None => joined.push(one),
        }
    }
    joined
}

fn name(file: &File, naming: Naming, with_extension: bool, manifest: &Manifest, cx: &Context) -> String {
    let (path, reads_names) = (naming_path(file, &manifest.folder), manifest.conventions.reads_file_names);
    let is_marked = reads_names && is_nine_patch(path, |other| cx.file(other).is_some());
    let stem = path.stem().strip_suffix(".9").filter(|_| is_marked).unwrap_or(path.stem());
    let stem = key(&if reads_names { untagged(stem) } else { stem.to_owned() });
    let name = stem.clone() + &key(&path.name()[path.stem().len()..]);
    let mut parts = folders(path, &manifest.folder);
    parts.retain(|_| matches!(naming, Naming::Dotted | Naming::Path | Naming::FullPath));
    parts.push(match naming {
        Naming::Egret => name.replace('.', "_"),
        Naming::Dotted | Naming::Path | Naming::Stem if !with_extension => stem,
        _ => name,
    });
    parts.join(if matches!(naming, Naming::Dotted) { "." } else { "/" })
}

/// The path that the game's code knows a file by, whatever a command has made of it: that in the project, unless it was
/// brought in from outside the root.
pub fn naming_path<'a>(file: &'a File, root: &str) -> &'a ProjectPath {
    if file.origin().lies_under(root) { file.origin() } else { file.path() }
}

/// The folders between the root and the file, as parts of a name.
pub fn folders(path: &ProjectPath, root: &str) -> Vec<String> {
    let inside = path.folder().strip_prefix(root).unwrap_or(path.folder());
    inside.split('/').filter(|part| !part.is_empty()).map(|part| key(&untagged(part))).collect()
}

/// The name of the nearest folder that has AssetPack's tag for a bundle.
pub fn bundle(path: &ProjectPath) -> Option<String> {
    path.folder().rsplit('/').find(|folder| folder.contains("{m}")).map(|folder| key(&untagged(folder)))
}

/// The path of the first folder below the root that has AssetPack's tag for an atlas.
pub fn tagged_atlas(path: &ProjectPath, root: &str) -> Option<String> {
    let inside = path.folder().strip_prefix(root).unwrap_or(path.folder());
    let depth = inside.split('/').filter(|part| !part.is_empty()).position(|folder| folder.contains("{tps}"))?;
    Some(folders(path, root)[..=depth].join("/"))
}

/// Without the tags that AssetPack has at the end of a name, as in `hero{tps}{fix}`.
fn untagged(mut part: &str) -> String {
    while let Some((rest, _)) =
        part.strip_suffix('}').and_then(|part| part.rsplit_once('{')).filter(|(rest, _)| !rest.is_empty())
    {
        part = rest;
    }
    part.to_owned()
}

/// Lists of keys have no escape for these.
fn key(part: &str) -> String {
    part.replace([',', '#'], "_")
}

/// An error for each file whose name, or the name of one of whose frames, would hide a resource or be hidden. Frames
/// of one name in two atlases get a warning, since `atlas.frame` still tells them apart.
pub fn clashes(found: &[Unlisted], catalog: &Catalog) -> Vec<Diagnostic> {
    let (names, mut taken, mut errors) = (catalog.names(), HashMap::default(), Vec::new());
    let mut clash = |cause: String, file: &File| {
        let remedy =
            "rename one, list one by hand under another name, put one under `exclude`, or try the other `names`";
        errors.push(Diagnostic::error(cause).file(file.path()).help(remedy));
    };
    for (name, file) in found.iter().flat_map(|one| one.asset.keys.iter().map(|key| (key, &one.file))) {
        match (names.lookup(name), *taken.entry(name.as_str()).or_insert(file.path())) {
            (Some(other), _) if other.key() == name => {
                clash(format!("its name would be `{name}`, under which {} is listed", other.listing.url), file)
            }
            (Some(other), _) => {
                clash(format!("its name would be `{name}`, which a frame of {} has", other.listing.url), file)
            }
            (None, other) if other != file.path() => {
                clash(format!("its name would be `{name}`, and so would that of {other}"), file)
            }
            _ => {}
        }
    }
    let atlases = found
        .iter()
        .filter(|one| one.asset.kind == Kind::Atlas && catalog.manifests[one.manifest].conventions.frames_are_global);
    let atlases = atlases.map(|one| (one.asset.key(), &one.file, &one.asset.frames));
    for (name, file, frames) in atlases.clone() {
        for frame in frames.iter().flat_map(|frame| [frame.clone(), format!("{name}.{frame}")]) {
            let listed = names.resources(&frame).first().map(|other| &*other.listing.url);
            if let Some(other) = listed.or_else(|| taken.get(frame.as_str()).map(|path| path.as_str())) {
                clash(format!("its frame `{frame}` would have the name of the resource for {other}"), file);
            }
        }
    }
    let mut holders = HashMap::default();
    for (name, file, frames) in atlases {
        let mut shared = None;
        for frame in frames {
            let other = holders.insert(frame, name).or_else(|| names.holder(frame).map(Asset::key));
            shared = shared.or(other.filter(|other| *other != name).map(|other| (frame, other)));
        }
        errors.extend(shared.map(|(frame, other)| {
            Diagnostic::warning(format!("its frame `{frame}` hides that of the atlas `{other}`"))
                .file(file.path())
                .help(format!("ask for them as `{name}.{frame}` and `{other}.{frame}`, or rename one"))
        }));
    }
    errors
}
