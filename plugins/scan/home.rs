//! Where `scan` puts a manifest if the project has none.

use std::collections::BTreeSet;

use aigrette::refs::References;
use aigrette::{Context, File, ProjectPath, Result};

use super::find::{is_listed, lies_under};
use super::kind::is_resource;

/// Whether a res manifest is one that `scan` made for another engine than Egret. No game knows its names yet.
pub fn is_draft(manifest: &File) -> bool {
    manifest.is_generated() && !lies_under(manifest.origin(), "resource")
}

pub fn in_folder(folder: &str) -> Result<ProjectPath> {
    ProjectPath::new(&format!(
        "./{folder}/{}",
        if folder == "resource" { "default.res.json" } else { "assets.res.json" }
    ))
}

/// `resource/`, or `assets/`, or the one folder that has resources, or else the folder that holds those.
pub fn guess(references: &References, cx: &Context) -> Result<ProjectPath> {
    let (root, mut tops) = (references.root(), BTreeSet::new());
    let files =
        cx.files().filter(|file| cx.selects(file) && is_resource(file.path()) && !is_listed(file.path(), references));
    for path in files.map(File::path) {
        let start = if !root.is_empty() && lies_under(path, root) { root.len() + 1 } else { 0 };
        tops.extend(path.as_str()[start..].find('/').map(|slash| &path.as_str()[..start + slash]));
    }
    let usual =
        ["resource", "assets"].iter().find_map(|name| tops.iter().find(|top| top.rsplit('/').next() == Some(name)));
    in_folder(
        match (usual.or(tops.first().filter(|_| tops.len() == 1)), tops.iter().all(|top| top.starts_with(root))) {
            (Some(top), _) => top,
            (None, true) => root,
            (None, false) => "",
        },
    )
}
