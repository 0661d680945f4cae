//! Texture Merger's `.tmproject` files. Each lists the images of one atlas, and is not published. Its own options are not
//! read, because those of `atlas` take their place.

use std::collections::{BTreeMap, BTreeSet};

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
    let listed =
        catalog.assets().iter().filter(|asset| asset.is_plain_image()).filter_map(|image| cx.file(image.file()?));
    let images: BTreeSet<ProjectPath> = listed.map(|file| file.origin().clone()).collect();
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
            let listed = |path: &String| {
                file.origin().sibling(&path.replace('\\', "/")).ok().filter(|image| images.contains(image))
            };
            members.extend(
                project
                    .files
                    .iter()
                    .filter_map(listed)
                    .filter(|image| !members.contains_key(image))
                    .map(|image| (image, name.clone()))
                    .collect::<Vec<_>>(),
            );
            if let [first, others @ ..] =
                &Vec::from_iter(project.files.iter().filter(|path| listed(path).is_none()))[..]
            {
                let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
                let warning =
                    Diagnostic::warning(format!("no manifest lists `{first}`{others}, so the atlas lacks that"));
                cx.report(
                    warning
                        .file(file.path())
                        .help("add the image to the project and to a manifest, or remove it from this file"),
                );
            }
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
