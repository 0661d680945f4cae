//! The name that a path gives. All manifests share one namespace, in which nothing may hide anything.

use aigrette::formats::res::Resource;
use aigrette::refs::References;
use aigrette::{Context, Diagnostic, File, ProjectPath};
use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::super::nine_patch::is_nine_patch;
use super::find::{Found, lies_under};

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Naming {
    /// `ui/btn_close.png` is `ui.btn_close`, and so a frame of the atlas `ui`.
    Dotted,
    /// `ui/btn_close.png` is `btn_close_png`.
    Egret,
    /// `ui/btn_close`.
    Path,
    /// `ui/btn_close.png`.
    FullPath,
    /// `btn_close`.
    Stem,
    /// `btn_close.png`.
    FileName,
}

impl Naming {
    fn name(self, found: &Found, cx: &Context) -> String {
        let path = naming_path(&found.file, found.root);
        let mut parts = folders(path, found.root);
        let is_marked = found.is_draft && is_nine_patch(path, |other| cx.file(other).is_some());
        let stem = path.stem().strip_suffix(".9").filter(|_| is_marked).unwrap_or(path.stem());
        let stem = key(&if found.is_draft { untagged(stem) } else { stem.to_owned() });
        let name = stem.clone() + &key(&path.name()[path.stem().len()..]);
        parts.retain(|_| matches!(self, Self::Dotted | Self::Path | Self::FullPath));
        parts.push(match self {
            Self::Egret => name.replace('.', "_"),
            // It has the name of its skeleton.
            _ if found.kind.name == "spineAtlas" => name,
            Self::FullPath | Self::FileName => name,
            Self::Dotted | Self::Path | Self::Stem => stem,
        });
        parts.join(if matches!(self, Self::Dotted) { "." } else { "/" })
    }
}

/// Each file with its name. In a draft, sounds that differ only in their formats are one resource.
pub fn give<'a>(found: Vec<Found<'a>>, naming: Option<Naming>, cx: &Context) -> Vec<(String, Found<'a>)> {
    let (mut named, mut sounds) = (Vec::<(String, Found)>::new(), HashMap::default());
    for found in found {
        let name = naming.unwrap_or(if found.is_draft { Naming::Path } else { Naming::Dotted }).name(&found, cx);
        let sound = (found.is_draft && found.kind.name == "sound")
            .then(|| (found.file.path().folder().to_owned(), name.clone()));
        match sound.map(|sound| *sounds.entry(sound).or_insert(named.len())).and_then(|first| named.get_mut(first)) {
            Some((_, first)) => first.others.push(found.file),
            None => named.push((name, found)),
        }
    }
    named
}

/// The path that the game's code knows a file by, whatever a command has made of it: that in the project, unless it was
/// brought in from outside the root.
pub fn naming_path<'a>(file: &'a File, root: &str) -> &'a ProjectPath {
    if lies_under(file.origin(), root) { file.origin() } else { file.path() }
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
pub fn clashes(named: &[(String, Found)], references: &References) -> Vec<Diagnostic> {
    let (names, mut taken, mut errors) = (references.names(), HashMap::default(), Vec::new());
    let mut clash = |cause: String, file: &File| {
        let remedy =
            "rename one, list one by hand under another name, put one under `exclude`, or try the other `names`";
        errors.push(Diagnostic::error(cause).file(file.path()).help(remedy));
    };
    for (name, Found { file, .. }) in named {
        match (names.lookup(name), *taken.entry(name.as_str()).or_insert(file.path())) {
            (Some(other), _) if other.name() == name => {
                clash(format!("its name would be `{name}`, under which {} is listed", other.url()), file)
            }
            (Some(other), _) => {
                clash(format!("its name would be `{name}`, which a frame of {} has", other.url()), file)
            }
            (None, other) if other != file.path() => {
                clash(format!("its name would be `{name}`, and so would that of {other}"), file)
            }
            _ => {}
        }
    }
    // Frames share that namespace only in Egret.
    let named = named.iter().filter(|(_, found)| !found.is_draft);
    for (name, Found { file, kind, .. }) in named.clone() {
        for frame in kind.frames.iter().flat_map(|frame| [frame.clone(), format!("{name}.{frame}")]) {
            let listed = names.resources(&frame).first().map(|other| other.url());
            if let Some(other) = listed.or_else(|| taken.get(frame.as_str()).map(|path| path.as_str())) {
                clash(format!("its frame `{frame}` would have the name of the resource for {other}"), file);
            }
        }
    }
    let mut holders = HashMap::default();
    for (name, Found { file, kind, .. }) in named {
        let mut shared = None;
        for frame in &kind.frames {
            let other = holders.insert(frame, name.as_str()).or_else(|| names.holder(frame).map(Resource::name));
            shared = shared.or(other.filter(|other| other != name).map(|other| (frame, other)));
        }
        errors.extend(shared.map(|(frame, other)| {
            Diagnostic::warning(format!("its frame `{frame}` hides that of the atlas `{other}`"))
                .file(file.path())
                .help(format!("ask for them as `{name}.{frame}` and `{other}.{frame}`, or rename one"))
        }));
    }
    errors
}
