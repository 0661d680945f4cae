//! `remove`: takes files out of the chain, and out of the manifests that list them. Any other reference to one is then
//! broken, which the runner reports.

use aigrette::formats::res::Resource;
use aigrette::refs::References;
use aigrette::{Command, Context, Diagnostic, ProjectPath, Result};
use foldhash::HashSet;
use schemars::JsonSchema;
use serde::Deserialize;

use super::count;

/// Takes the files under `include` out of the chain, and out of res manifests and packs.
#[derive(Deserialize, JsonSchema)]
pub struct Remove {}

impl Command for Remove {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let gone: HashSet<ProjectPath> =
            cx.files().filter(|file| cx.selects(file)).map(|file| file.path().clone()).collect();
        if gone.len() == cx.files().count() {
            return Err(
                Diagnostic::error("this would remove every file").help("list the files to remove under `include`")
            );
        }
        let references = cx.references()?;
        unlist_resources(&gone, &references, cx)?;
        unlist_entries(&gone, &references, cx)?;
        cx.report(Diagnostic::info(format!("{} removed", count(gone.len(), "file"))));
        gone.iter().try_for_each(|path| cx.remove(path).map(drop))
    }
}

fn unlist_resources(gone: &HashSet<ProjectPath>, references: &References, cx: &mut Context) -> Result<()> {
    let is_gone = |manifest: &ProjectPath, resource: &Resource| {
        gone.contains(manifest) || references.resource_file(manifest, resource).is_some_and(|file| gone.contains(&file))
    };
    let all = references.manifests().flat_map(|(path, manifest)| manifest.resources.iter().map(move |one| (path, one)));
    let staying: HashSet<&str> = all.filter(|(path, one)| !is_gone(path, one)).map(|(_, one)| one.name()).collect();
    let names = references.names();
    let stays = |key: &&str| names.lookup(key).is_none_or(|resource| staying.contains(resource.name()));
    for (path, before) in references.manifests() {
        let mut manifest = before.clone();
        manifest.resources.retain(|resource| !is_gone(path, resource));
        for group in manifest.groups_mut().iter_mut().filter(|group| !group.keys().all(|key| stays(&key))) {
            group.set_keys(&group.keys().filter(stays).map(str::to_owned).collect::<Vec<_>>());
        }
        if manifest.write() != before.write() {
            cx.replace(path, manifest.write())?;
        }
    }
    Ok(())
}

/// An entry goes once all its files have.
fn unlist_entries(gone: &HashSet<ProjectPath>, references: &References, cx: &mut Context) -> Result<()> {
    for (path, before) in references.packs() {
        let mut pack = before.clone();
        for section in pack.sections_mut() {
            section.entries.retain(|entry| {
                let files = references.of_entry(path, entry);
                files.is_empty() || !files.iter().all(|file| gone.contains(file.to()))
            });
        }
        if pack.entries().count() < before.entries().count() {
            cx.replace(path, pack.write())?;
        }
    }
    Ok(())
}
