//! Texture Merger's `.tmproject` files. Each lists the images of one atlas, and is not published. Its own options are not
//! read, because those of `atlas` take their place.

use std::collections::BTreeMap;

use aigrette::catalog::Asset;
use aigrette::{Context, Diagnostic, File, ProjectPath, Result};
use serde::Deserialize;

#[derive(Deserialize)]
struct Project {
    files: Vec<String>,
}

/// The name of each image's atlas, by the image's path in the project.
pub type Members = BTreeMap<ProjectPath, String>;

/// Reads the projects, and takes them out of the chain.
pub fn take(cx: &mut Context) -> Result<Members> {
    let is_project = |file: &&File| file.path().has_extension(&["tmproject"]) && !cx.excludes(file);
    let projects: Vec<File> = cx.files().filter(is_project).cloned().collect();
    if projects.is_empty() {
        return Ok(Members::new());
    }
    let (catalog, mut members, mut unused) = (cx.catalog()?, Members::new(), Vec::new());
    for file in projects {
        let broken = |error| Diagnostic::error(format!("this is not a project of Texture Merger: {error}"));
        let project: Project = serde_json::from_str(&file.contents().text()?)
            .map_err(|error| broken(error).file(file.path()).help("save it again, or list it under `exclude`"))?;
        // As Egret names the sheet of `ui.tmproject`.
        let name = format!("{}_json", file.origin().stem().replace([',', '#'], "_"));
        let is_exported = cx.file(file.path().sibling(&format!("{}.json", file.path().stem()))?).is_some();
        if is_exported || catalog.get(&name).is_some() {
            cx.report(Diagnostic::note("makes no atlas: the game already has its sheet").file(file.path()));
        } else {
            // Its paths have the separators of the artist's system, and may lead out of the project.
            let images = project.files.iter().filter_map(|path| file.origin().sibling(&path.replace('\\', "/")).ok());
            images.for_each(|image| _ = members.entry(image).or_insert_with(|| name.clone()));
        }
        unused.extend(catalog.references.to(file.path()).all(|to| to.is_listing()).then(|| file.path().clone()));
    }
    if !unused.is_empty() {
        let mut edit = catalog.edit();
        let is_project = |asset: &&Asset| asset.file().is_some_and(|file| unused.contains(file));
        catalog.assets().iter().filter(is_project).for_each(|asset| edit.unlist(asset));
        edit.apply(cx)?;
        unused.iter().try_for_each(|path| cx.remove(path).map(drop))?;
    }
    Ok(members)
}
