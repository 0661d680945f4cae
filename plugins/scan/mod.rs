//! `scan`: lists the files that lie under a res manifest's folder and that no manifest lists, so that nobody edits
//! JSON to add a picture. Only the manifest in the output changes, and nothing that it lists already.

mod kind;

use std::collections::BTreeMap;

use aigrette::formats::res::{Manifest, Resource};
use aigrette::refs::References;
use aigrette::{Command, Context, Diagnostic, File, ProjectPath, Result};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Deserialize;

use self::kind::Kind;
use super::count;

const DEFAULT_MANIFEST: &str = "resource/default.res.json";
const EMPTY_MANIFEST: &str = "{\n  \"groups\": [],\n  \"resources\": []\n}\n";

#[derive(Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Scan {
    /// How a path becomes a name.
    names: Naming,
    /// How many levels of folders are groups.
    group_depth: usize,
    /// A group that gets every file besides.
    group: Option<String>,
    /// The type of every file, instead of the one that its extension and content give.
    #[serde(rename = "type")]
    kind: Option<String>,
    /// The manifest to add to, instead of the nearest above each file. It is made if it is not there.
    manifest: Option<ProjectPath>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Naming {
    /// `ui/btn_close.png` is `ui.btn_close`, and so a frame of the atlas `ui`.
    Dotted,
    /// `ui/btn_close.png` is `btn_close_png`.
    Egret,
}

impl Default for Scan {
    fn default() -> Self {
        Self { names: Naming::Dotted, group_depth: 1, group: None, kind: None, manifest: None }
    }
}

/// A file to list.
struct Found<'a> {
    file: File,
    manifest: &'a ProjectPath,
    kind: Kind,
    name: String,
    /// The folders between the manifest's and the file.
    folders: Vec<String>,
}

impl Command for Scan {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let references = self.with_manifest(cx)?;
        let found = self.find(&references, cx)?;
        let clashes = clashes(&found, &references);
        if !clashes.is_empty() {
            clashes.into_iter().for_each(|clash| cx.report(clash));
            return Ok(());
        }
        for (path, manifest) in references.manifests() {
            let own: Vec<&Found> = found.iter().filter(|found| found.manifest == path).collect();
            if !own.is_empty() {
                cx.replace(path, self.list(&own, manifest.clone(), references.resource_root(path)).write())?;
                cx.report(Diagnostic::info(format!("{} added to {path}", count(own.len(), "resource"))));
            }
        }
        Ok(())
    }
}

impl Scan {
    /// The graph, once there is a manifest to add to.
    fn with_manifest(&self, cx: &mut Context) -> Result<std::sync::Arc<References>> {
        let references = cx.references()?;
        let wanted = match &self.manifest {
            Some(path) => path.clone(),
            None if references.manifests().next().is_none() => ProjectPath::new(DEFAULT_MANIFEST)?,
            None => return Ok(references),
        };
        if cx.file(&wanted).is_none() {
            if !cx.files().any(|file| inside(file.path(), references.resource_root(&wanted)).is_some()) {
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

    fn find<'a>(&self, references: &'a References, cx: &mut Context) -> Result<Vec<Found<'a>>> {
        let is_open = |path: &&ProjectPath| match &self.manifest {
            Some(only) => only == *path,
            None => cx.file(path).is_some_and(|file| !cx.excludes(file)),
        };
        // The deepest folder first, and in one folder the default manifest.
        let mut manifests: Vec<&ProjectPath> = references.manifests().map(|(path, _)| path).collect();
        manifests.retain(|path| self.manifest.is_none() || is_open(path));
        manifests
            .sort_by_key(|path| (usize::MAX - references.resource_root(path).len(), path.name() != "default.res.json"));
        let all_manifests: HashSet<&ProjectPath> = references.manifests().map(|(path, _)| path).collect();

        let unlisted = cx.files().filter(|file| {
            let path = file.path();
            cx.selects(file) && !all_manifests.contains(path) && !references.to(path).any(|to| to.is_listing())
        });
        let placed = unlisted.filter_map(|file| {
            let under = |manifest: &&'a ProjectPath| {
                Some((*manifest, inside(file.path(), references.resource_root(manifest))?))
            };
            manifests
                .iter()
                .find_map(under)
                .filter(|(manifest, _)| is_open(manifest))
                .map(|(manifest, rest)| (file, manifest, rest))
        });
        let judge = |(file, manifest, rest): (&File, &'a ProjectPath, &str)| {
            let kind = kind::of(file, self.kind.as_deref(), cx).map_err(|error| error.file(file.path()))?;
            // Lists of keys have no escape for these.
            let mut folders: Vec<String> = rest.split('/').map(|part| part.replace([',', '#'], "_")).collect();
            let name = folders.pop().unwrap_or_default();
            let name = match self.names {
                Naming::Egret => name.replace('.', "_"),
                Naming::Dotted => [&folders[..], &[name[..file.path().stem().len()].to_owned()]].concat().join("."),
            };
            Ok(kind
                .map(|kind| Found { file: file.clone(), manifest, kind, name, folders })
                .ok_or_else(|| file.path().clone()))
        };
        let judged: Vec<Result<_>> = placed.collect::<Vec<_>>().into_par_iter().map(judge).collect();
        let mut found = Vec::new();
        for outcome in judged {
            match outcome? {
                Ok(file) => found.push(file),
                Err(path) => {
                    cx.report(Diagnostic::note("is not listed: games do not load such files as resources").file(path))
                }
            }
        }

        // An atlas or a font loads its pages itself.
        let listed = references.manifests().flat_map(|(path, manifest)| {
            let with_pages = manifest.resources.iter().filter(|resource| kind::has_pages(resource.kind()));
            with_pages.filter_map(|resource| references.resource_file(path, resource))
        });
        let scanned =
            found.iter().filter(|found| kind::has_pages(&found.kind.name)).map(|found| found.file.path().clone());
        let holders: HashSet<ProjectPath> = listed.chain(scanned).collect();
        found.retain(|Found { file, kind, .. }| {
            let holder = references.to(file.path()).find(|to| kind.name == "image" && holders.contains(to.from()));
            let note = |holder| Diagnostic::note(format!("is not listed: it is a page of {holder}")).file(file.path());
            holder.map(|holder| cx.report(note(holder.from()))).is_none()
        });
        Ok(found)
    }

    fn list(&self, found: &[&Found], mut manifest: Manifest, root: &str) -> Manifest {
        let mut groups: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for Found { file, kind, name, folders, .. } in found {
            let resource = Resource::new(name, &kind.name, &file.path().url_from(root));
            let has_frames = !kind.frames.is_empty();
            manifest.resources.push(if has_frames {
                resource.with("subkeys", kind.frames.join(","))
            } else {
                resource
            });
            let levels = (1..=self.group_depth.min(folders.len())).map(|depth| folders[..depth].join("."));
            for group in levels.chain(self.group.clone()) {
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

/// The rest of the path, if the file lies under this folder.
fn inside<'p>(path: &'p ProjectPath, folder: &str) -> Option<&'p str> {
    if folder.is_empty() { Some(path.as_str()) } else { path.as_str().strip_prefix(folder)?.strip_prefix('/') }
}

/// An error for each file whose name, or the name of one of whose frames, would hide a resource or be hidden.
fn clashes(found: &[Found], references: &References) -> Vec<Diagnostic> {
    let (names, mut taken, mut errors) = (references.names(), HashMap::default(), Vec::new());
    let remedy = "rename one, list one in the manifest under another name, or put one under `exclude`";
    let mut clash = |cause: String, file: &File| errors.push(Diagnostic::error(cause).file(file.path()).help(remedy));
    for Found { file, name, .. } in found {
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
    for Found { file, kind, name, .. } in found {
        for frame in kind.frames.iter().flat_map(|frame| [frame.clone(), format!("{name}.{frame}")]) {
            let listed = names.resources(&frame).first().map(|other| other.url());
            if let Some(other) = listed.or_else(|| taken.get(frame.as_str()).map(|path| path.as_str())) {
                clash(format!("its frame `{frame}` would have the name of the resource for {other}"), file);
            }
        }
    }
    errors
}
