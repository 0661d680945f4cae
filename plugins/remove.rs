//! `remove`: takes files out of the chain, and out of the manifests that list them. Any other reference to one is then
//! broken, which the runner reports.

use aigrette::formats::pack::Entry;
use aigrette::formats::res::Resource;
use aigrette::refs::References;
use aigrette::{Command, Context, Diagnostic, ProjectPath, Result};
use foldhash::HashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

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
        if gone.is_empty() {
            let warning = Diagnostic::warning("there is no file to remove");
            cx.report(warning.help("correct the globs of `include`; to remove images, put this before `atlas`"));
        }
        let references = cx.references()?;
        unlist_resources(&gone, &references, cx)?;
        unlist_entries(&gone, &references, cx)?;
        cx.report(Diagnostic::info(format!("{} removed", count(gone.len(), "file"))));
        gone.iter().try_for_each(|path| cx.remove(path).map(drop))
    }
}

fn unlist_resources(gone: &HashSet<ProjectPath>, references: &References, cx: &mut Context) -> Result<()> {
    let rest = |manifest: &ProjectPath, resource: &Resource| {
        let is_gone = |url: &str| references.file_at(manifest, url).is_some_and(|file| gone.contains(&file));
        rest_of(resource, is_gone).filter(|_| !gone.contains(manifest))
    };
    let all = references.manifests().flat_map(|(path, manifest)| manifest.resources.iter().map(move |one| (path, one)));
    let staying: HashSet<&str> =
        all.filter(|(path, one)| rest(path, one).is_some()).map(|(_, one)| one.name()).collect();
    let names = references.names();
    let stays = |key: &&str| names.lookup(key).is_none_or(|resource| staying.contains(resource.name()));
    for (path, before) in references.manifests() {
        let mut manifest = before.clone();
        manifest.resources = before.resources.iter().filter_map(|resource| rest(path, resource)).collect();
        for group in manifest.groups_mut().iter_mut().filter(|group| !group.keys().all(|key| stays(&key))) {
            group.set_keys(&group.keys().filter(stays).map(str::to_owned).collect::<Vec<_>>());
        }
        if manifest.write() != before.write() {
            cx.replace(path, manifest.write())?;
        }
    }
    Ok(())
}

/// The resource with those of its formats that stay.
fn rest_of(resource: &Resource, is_gone: impl Fn(&str) -> bool) -> Option<Resource> {
    let (all, mut variants) = (resource.variants(), resource.variants());
    variants.retain(|variant| !is_gone(&variant.url));
    if variants.len() == all.len() {
        return (!is_gone(resource.url())).then(|| resource.clone());
    }
    // A loader that knows no variants takes the first, and expects its scale.
    variants.sort_by_key(|variant| variant.scale != all[0].scale);
    let first = variants.first().filter(|first| first.scale == all[0].scale)?;
    Some(resource.clone().with("url", &*first.url).with("variants", json!(variants)))
}

/// An entry goes once all its files have.
fn unlist_entries(gone: &HashSet<ProjectPath>, references: &References, cx: &mut Context) -> Result<()> {
    for (path, before) in references.packs() {
        let mut pack = before.clone();
        for section in pack.sections_mut() {
            section.entries.retain_mut(|entry| {
                let files = references.of_entry(path, entry).iter().map(|file| file.to());
                let (lost, left): (Vec<_>, Vec<_>) = files.partition(|file| gone.contains(*file));
                drop_formats(entry, &lost, &left);
                lost.is_empty() || !left.is_empty()
            });
        }
        if pack.write() != before.write() {
            cx.replace(path, pack.write())?;
        }
    }
    Ok(())
}

/// Takes these files out of a list from which the engine chooses one.
fn drop_formats(entry: &mut Entry, lost: &[&ProjectPath], left: &[&ProjectPath]) {
    let is_lost = |item: &Value| {
        let url = [item, &item["url"], &item["src"]].into_iter().find_map(Value::as_str).unwrap_or_default();
        let path = url.split(['?', '#']).next().unwrap_or_default();
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        // Each URL leads to one of the entry's files: the one whose path ends as the URL does for longest.
        let shared_end = |file: &&ProjectPath| {
            path.rsplit('/').zip(file.as_str().rsplit('/')).take_while(|(written, own)| written == own).count()
        };
        lost.iter().map(shared_end).max() > left.iter().map(shared_end).max().max(Some(0))
    };
    let key = match entry.kind() {
        "" => "src",
        "audio" | "video" => "url",
        "audioSprite" => "audioURL",
        _ => return,
    };
    if let Some(list) = entry.fields()[key].as_array().filter(|list| list.iter().any(is_lost)) {
        entry.set(key, list.iter().filter(|item| !is_lost(item)).cloned().collect());
    }
}
