//! `scan`: lists the files that lie under a res manifest's folder and that no manifest lists, so that nobody edits
//! JSON to add a picture. Only the manifest in the output changes, and nothing that it lists already.

mod find;
mod home;
mod kind;
mod names;

pub use home::is_draft;
pub use kind::{SOUNDS, is_resource};
pub use names::{folders, naming_path};

use std::collections::BTreeMap;
use std::sync::Arc;

use aigrette::formats::res::{Manifest, Resource};
use aigrette::formats::variant::Variant;
use aigrette::refs::References;
use aigrette::{Command, Context, Diagnostic, File, ProjectPath, Result};
use foldhash::HashSet;
use schemars::JsonSchema;
use serde::Deserialize;

use self::find::Found;
use self::names::Naming;
use super::count;

const EMPTY_MANIFEST: &str = "{\n  \"groups\": [],\n  \"resources\": []\n}\n";

/// Adds the files that no manifest lists to a res manifest.
#[derive(Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Scan {
    /// How a path becomes a name. A `,` or `#` becomes `_` [default: `dotted`; `path` in a draft]
    names: Option<Naming>,
    /// How many levels of folders are groups. With 2, `ui/icons/a.png` is in `ui` and in `ui.icons`; with 0, in neither.
    group_depth: usize,
    /// A group that gets every added file besides.
    group: Option<String>,
    /// The type of every added file. Use it with `include`, in a `scan` before the general one [default: by the file]
    #[serde(rename = "type")]
    kind: Option<String>,
    /// The one manifest to add to. It is made if it is missing [default: the nearest above each file]
    manifest: Option<ProjectPath>,
    /// The folder to make a manifest for, at which names start [default: guessed]
    folder: Option<String>,
}

impl Default for Scan {
    fn default() -> Self {
        Self { names: None, group_depth: 1, group: None, kind: None, manifest: None, folder: None }
    }
}

impl Command for Scan {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let references = self.with_manifest(cx)?;
        let found = find::unlisted(self, &references, cx)?;
        let named = names::give(found, self.names, cx);
        names::clashes(&named, &references).into_iter().for_each(|clash| cx.report(clash));
        for (path, manifest) in references.manifests() {
            let own: Vec<_> = named.iter().filter(|(_, found)| found.manifest == path).collect();
            if !own.is_empty() {
                cx.replace(path, self.list(&own, manifest.clone()).write())?;
                cx.report(Diagnostic::info(format!("{} added to {path}", count(own.len(), "resource"))));
            }
        }
        Ok(())
    }
}

impl Scan {
    pub fn checked(mut self) -> Result<Self> {
        match (&self.folder, &self.manifest) {
            (Some(_), Some(_)) => return Err(Diagnostic::error("`manifest` says what `folder` does").help("drop one")),
            (Some(folder), None) => self.manifest = Some(home::in_folder(folder.trim_end_matches('/'))?),
            (None, _) => {}
        }
        Ok(self)
    }

    /// The graph, once there is a manifest to add to.
    fn with_manifest(&self, cx: &mut Context) -> Result<Arc<References>> {
        let references = cx.references()?;
        let wanted = match &self.manifest {
            Some(path) => path.clone(),
            None if references.manifests().next().is_none() => home::guess(&references, cx)?,
            None => return Ok(references),
        };
        if cx.file(&wanted).is_none() {
            if !cx.files().any(|file| find::lies_under(file.path(), references.resource_root(&wanted))) {
                let error = Diagnostic::error("there is no such manifest, and no file in its folder to make it for");
                return Err(error
                    .file(wanted)
                    .help("set `manifest` to a path in the folder of the resources, and check `input`"));
            }
            cx.create_file(&wanted, EMPTY_MANIFEST)?;
        }
        let references = cx.references()?;
        if !references.manifests().any(|(path, _)| *path == wanted) {
            return Err(Diagnostic::error("this is no res manifest")
                .file(wanted)
                .help("name a `*.res.json` in `manifest`"));
        }
        Ok(references)
    }

    fn list(&self, named: &[&(String, Found)], mut manifest: Manifest) -> Manifest {
        let mut groups: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        let is_tagged = named
            .iter()
            .any(|(_, found)| found.is_draft && names::bundle(naming_path(&found.file, found.root)).is_some());
        for (name, Found { file, root, kind, others, .. }) in named {
            let resource = Resource::new(name, &kind.name, &file.path().url_from(root));
            let variant = |file: &File| {
                Variant::new(
                    file.path().url_from(root),
                    1.0,
                    &file.path().extension().unwrap_or_default().to_lowercase(),
                )
            };
            let variants: Vec<_> = [file].into_iter().chain(others).map(variant).collect();
            let resource =
                if others.is_empty() { resource } else { resource.with("variants", serde_json::json!(variants)) };
            let has_frames = !kind.frames.is_empty();
            manifest.resources.push(if has_frames {
                resource.with("subkeys", kind.frames.join(","))
            } else {
                resource
            });
            let known = naming_path(file, root);
            let folders: Vec<String> = folders(known, root).into_iter().take(self.group_depth).collect();
            let levels = (1..=folders.len()).map(|depth| folders[..depth].join("."));
            let levels: Vec<String> = if is_tagged { Vec::from_iter(names::bundle(known)) } else { levels.collect() };
            for group in levels.into_iter().chain(self.group.clone()) {
                groups.entry(group).or_default().push(name);
            }
        }
        for (name, keys) in groups {
            let group = manifest.group_mut(&name);
            let mut seen = HashSet::default();
            let all: Vec<String> =
                group.keys().chain(keys).filter(|key| seen.insert(key.trim())).map(str::to_owned).collect();
            group.set_keys(&all);
        }
        manifest
    }
}
