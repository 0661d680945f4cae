//! The name that a path gives. All manifests share one namespace, in which nothing may hide anything.

use aigrette::formats::res::Resource;
use aigrette::refs::References;
use aigrette::{Diagnostic, File};
use foldhash::HashMap;
use serde::Deserialize;

use super::find::Found;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Naming {
    /// `ui/btn_close.png` is `ui.btn_close`, and so a frame of the atlas `ui`.
    Dotted,
    /// `ui/btn_close.png` is `btn_close_png`.
    Egret,
}

impl Naming {
    pub fn name(self, found: &Found) -> String {
        let path = found.file.path();
        match self {
            Self::Dotted => found.folders().chain([key(path.stem())]).collect::<Vec<_>>().join("."),
            Self::Egret => key(path.name()).replace('.', "_"),
        }
    }
}

/// Lists of keys have no escape for these.
pub fn key(part: &str) -> String {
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
    for (name, Found { file, kind, .. }) in named {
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
