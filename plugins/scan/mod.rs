//! `scan`: lists the files that lie under a res manifest's folder and that no manifest lists, so that nobody edits
//! JSON to add a picture. Only the manifest in the output changes, and nothing that it lists already.

mod names;
mod unlisted;

pub use names::{folders, naming_path, tagged_atlas};

use aigrette::catalog::{Catalog, Naming};
use aigrette::{Command, Context, Diagnostic, ProjectPath, Result, count};
use schemars::JsonSchema;
use serde::Deserialize;

use self::unlisted::Unlisted;
use super::import;

const EMPTY_MANIFEST: &str = "{\n  \"groups\": [],\n  \"resources\": []\n}\n";

/// Adds the files that no manifest lists to a res manifest.
#[derive(Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Scan {
    /// How a path becomes a name. A `,` or `#` becomes `_` [default: `dotted` for Egret, in a game's own res manifest, and in `resource/` without the
    /// key `engine`; otherwise `path`]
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
        let (catalog, only) = self.with_manifest(cx)?;
        let mut found =
            names::give(unlisted::find(&catalog, only, self.kind.as_deref(), cx)?, self.names, &catalog, cx);
        names::clashes(&found, &catalog).into_iter().for_each(|clash| cx.report(clash));
        found.sort_by_key(|one| one.manifest);
        let imported = found.iter_mut().filter(|one| one.file.imported().is_some() && one.asset.is_plain_image());
        import::describe(&mut imported.map(|one| (&mut one.asset, &one.file)).collect::<Vec<_>>(), true, cx);
        if cx.is_followed_by("import") && !cx.is_followed_by("scan") {
            let warning = Diagnostic::warning("`import` runs after `scan`, so no manifest gets its new images");
            cx.report(warning.file("aigrette.toml").help("put `import` before `scan`"));
        }
        let mut edit = catalog.edit();
        for own in found.chunk_by(|a, b| a.manifest == b.manifest) {
            let manifest = &catalog.manifests[own[0].manifest];
            let bundle = |one: &Unlisted| names::bundle(naming_path(&one.file, &manifest.folder));
            let has_bundles = manifest.conventions.reads_file_names && own.iter().any(|one| bundle(one).is_some());
            for one in own {
                let mut asset = one.asset.clone();
                let folders = folders(naming_path(&one.file, &manifest.folder), &manifest.folder);
                let levels = (1..=folders.len().min(self.group_depth)).map(|depth| folders[..depth].join("."));
                asset.groups = if has_bundles { Vec::from_iter(bundle(one)) } else { levels.collect() };
                asset.groups.extend(self.group.clone());
                edit.add_to(one.manifest, asset);
            }
            cx.report(Diagnostic::info(format!("{} added to {}", count(own.len(), "resource"), manifest.path)));
        }
        edit.apply(cx)
    }
}

impl Scan {
    pub fn checked(self) -> Result<Self> {
        match (&self.folder, &self.manifest) {
            (Some(_), Some(_)) => Err(Diagnostic::error("`manifest` says what `folder` does").help("drop one")),
            (Some(folder), None) => ProjectPath::new(&format!("./{folder}/_")).map(|_| self),
            (None, _) => Ok(self),
        }
    }

    /// The catalog, once there is a manifest to add to; and that manifest's index, unless all may be added to.
    fn with_manifest(&self, cx: &mut Context) -> Result<(Catalog, Option<usize>)> {
        let mut catalog = cx.catalog()?;
        let wanted = match (&self.manifest, &self.folder) {
            (Some(path), _) => path.clone(),
            (None, Some(folder)) => catalog.new_manifest_in(folder.trim_start_matches("./").trim_end_matches('/'))?,
            (None, None) if catalog.manifests.iter().any(|manifest| !manifest.is_pack) => return Ok((catalog, None)),
            (None, None) => catalog.new_manifest_in(&unlisted::guess_folder(&catalog, cx))?,
        };
        if cx.file(&wanted).is_none() {
            if !cx.files().any(|file| file.path().lies_under(wanted.folder())) {
                let error = Diagnostic::error("there is no such manifest, and no file in its folder to make it for");
                return Err(error
                    .file(wanted)
                    .help("set `manifest` to a path in the folder of the resources, and check `input`"));
            }
            cx.create_file(&wanted, EMPTY_MANIFEST)?;
            catalog = cx.catalog()?;
        }
        match catalog.manifests.iter().position(|manifest| manifest.path == wanted && !manifest.is_pack) {
            Some(index) => Ok((catalog, Some(index))),
            None => {
                Err(Diagnostic::error("this is no res manifest").file(wanted).help("name a `*.res.json` in `manifest`"))
            }
        }
    }
}
