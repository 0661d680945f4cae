//! Pixi's entry for a resource. Pixi chooses among the files of an entry by their names.

use aigrette::formats::res::Manifest;
use aigrette::formats::variant::split_ending;
use aigrette::{Context, Diagnostic, ProjectPath, Result};
use foldhash::HashMap;
use serde_json::{Value, json};

use super::writer::{Locate, Placed, Writer};

pub fn entry(placed @ Placed { resource, file, .. }: &Placed, cx: &mut Context) -> Result<Value> {
    let (name, kind) = (resource.name(), resource.kind());
    let mut entry = json!({ "alias": name, "src": placed.urls() });
    let is_named = |extensions| file.as_ref().is_none_or(|file| file.has_extension(extensions));
    match kind {
        "pct" | "sheet" | "multiatlas" | "tpsheet" => {
            let cause = format!("Pixi cannot load the atlas `{name}`, which has the type `{kind}`");
            return Err(Diagnostic::error(cause).help("give `atlas` the format `pixi`"));
        }
        // Pixi would otherwise name it after its file, hash and all.
        "ttf" => entry["data"] = json!({ "family": family(name, file.as_ref()) }),
        // It goes by extensions, and knows few.
        "json" | "tilemap" | "animation" if !is_named(&["json"]) => entry["parser"] = json!("json"),
        "text" | "xml" if !is_named(&["txt", "atlas"]) => entry["parser"] = json!("text"),
        "image" if !is_named(&["png", "jpg", "jpeg", "webp", "avif", "svg", "gif"]) => {
            entry["parser"] = json!("texture")
        }
        _ => {}
    }
    if let Some(file) = file.as_ref().filter(|_| resource.field("scale9grid").is_some()) {
        let warning = Diagnostic::warning(format!(
            "Pixi has no borders for the loose image `{name}`, so its `scale9grid` is lost"
        ));
        cx.report(warning.file(file).help("have `atlas` merge it"));
    }
    if placed.is_keyed {
        entry["aigrette"] = json!({ "images": true });
    }
    Ok(entry)
}

/// An entry for each page of an atlas after the first. Pixi loads those pages with the first, but `unloadBundle` frees only
/// what the bundle lists.
pub fn later_pages(writer: &Writer, placed: &Placed, locate: Locate, cx: &mut Context) -> Result<Vec<Value>> {
    let Placed { resource, .. } = placed;
    if resource.kind() != "pixi" {
        return Ok(Vec::new());
    }
    let mut firsts: Vec<ProjectPath> = resource.variants().iter().filter_map(|one| locate(&one.url)).collect();
    firsts.extend(placed.file.clone().filter(|_| firsts.is_empty()));
    let related = |descriptor: &ProjectPath| -> Option<Vec<Value>> {
        let mut top: Value = serde_json::from_str(&cx.file(descriptor)?.contents().text().ok()?).ok()?;
        serde_json::from_value(top.pointer_mut("/meta/related_multi_packs")?.take()).ok()
    };
    let pages_after = |first: &ProjectPath| {
        let urls = related(first).unwrap_or_default();
        urls.iter().filter_map(|url| first.sibling(url.as_str()?).ok()).collect::<Vec<_>>()
    };
    let variants: Vec<Vec<ProjectPath>> = firsts.iter().map(pages_after).collect();
    // Pixi throws when it is asked for a later page that lacks the field.
    if variants.iter().flatten().any(|page| related(page).is_none()) {
        return Ok(Vec::new());
    }
    let mut entries = Vec::new();
    for index in 0..variants.iter().map(Vec::len).max().unwrap_or_default() {
        let (mut urls, number) = (Vec::new(), index + 2);
        for (first, pages) in firsts.iter().zip(&variants) {
            urls.push(writer.url(&pages.get(index).cloned().map_or_else(|| empty_page(first, number, cx), Ok)?));
        }
        entries.push(json!({
            "alias": format!("{}#{number}", resource.name()),
            "src": if let [only] = &urls[..] { json!(only) } else { json!(urls) },
            "data": { "ignoreMultiPack": true },
            "aigrette": { "page": number },
        }));
    }
    Ok(entries)
}

/// Stands for a page that a small scale does not need. Without it Pixi would load that page of a larger scale.
fn empty_page(first: &ProjectPath, number: usize, cx: &mut Context) -> Result<ProjectPath> {
    let (stem, ending) = split_ending(first.name());
    let path = first.sibling(&format!("{stem}-empty{number}{ending}"))?;
    if cx.file(&path).is_none() {
        cx.create_file(&path, "{}")?;
    }
    Ok(path)
}

/// The name of a font, without folders or an extension.
fn family<'a>(name: &'a str, file: Option<&ProjectPath>) -> &'a str {
    let name = name.rsplit('/').next().unwrap_or(name);
    file.and_then(|file| name.strip_suffix(file.extension()?)?.strip_suffix('.')).unwrap_or(name)
}

/// A warning for each atlas with a frame whose name something else has, since Pixi has one cache for all.
pub fn hidden_names(manifests: &[(&ProjectPath, &Manifest)]) -> Vec<Diagnostic> {
    let resources = || manifests.iter().flat_map(|(_, manifest)| &manifest.resources);
    let mut owners: HashMap<&str, Option<&str>> = resources().map(|resource| (resource.name(), None)).collect();
    let warnings = resources().filter_map(|atlas| {
        let shared = atlas.subkeys().filter_map(|key| Some((key, owners.insert(key, Some(atlas.name()))?)));
        let (key, other) = *shared.collect::<Vec<_>>().first()?;
        let other = other.map_or("an asset".to_owned(), |other| format!("a frame of `{other}`"));
        let cause = format!("the frame `{key}` of `{}` and {other} have one name in Pixi's cache", atlas.name());
        Some(Diagnostic::warning(cause).help("give `atlas` the option `keys = \"full\"`, or rename one"))
    });
    warnings.collect()
}
