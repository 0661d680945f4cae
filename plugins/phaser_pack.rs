//! `phaser-pack`: writes the res manifests as one Phaser asset pack, with a section for each group. Phaser
//! skips an entry of an unknown type in silence, so a resource that it cannot load gets a warning here.

use std::collections::{BTreeMap, HashMap, HashSet};

use aigrette::formats::res::Resource;
use aigrette::formats::{json_hash, sheet};
use aigrette::refs::References;
use aigrette::{Command, Context, Diagnostic, ProjectPath, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// The section of the resources that no group has.
const UNGROUPED: &str = "ungrouped";

#[derive(Deserialize)]
pub struct PhaserPack {
    /// Where to write the pack. By default it is `pack.json` beside the first res manifest.
    file: Option<String>,
}

impl Command for PhaserPack {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let references = cx.references()?;
        let selected = |path: &ProjectPath| cx.file(path).is_some_and(|file| cx.selects(file));
        let manifests: Vec<_> = references.manifests().filter(|(path, _)| selected(path)).collect();
        let Some((first, _)) = manifests.first() else {
            return Err(Diagnostic::error("there is no res manifest to make a pack from")
                .help("add a `*.res.json` to `input`, or remove the command"));
        };
        let path = self.file.as_deref().map_or_else(|| first.sibling("pack.json"), ProjectPath::new)?;
        let writer = Entries { references: &references, folder: references.page_folder(&path) };

        // Phaser has a cache for each type, so a sound and an image can share a name.
        let (mut entries, mut order) = (HashMap::<&str, BTreeMap<&str, Value>>::new(), Vec::new());
        for &(manifest_path, manifest) in &manifests {
            for resource in &manifest.resources {
                match writer.entry(manifest_path, resource, cx) {
                    Ok(entry) => {
                        entries.entry(resource.name()).or_default().extend(entry.map(|entry| (resource.kind(), entry)))
                    }
                    Err(problem) => cx.report(problem.file(manifest_path)),
                }
                order.push(resource.name());
            }
        }

        let names = references.names();
        let mut sections: Vec<(&str, Vec<&str>)> = Vec::new();
        for &(manifest_path, manifest) in &manifests {
            for group in manifest.groups() {
                if group.name() == "files" {
                    let error = Diagnostic::error("Phaser cannot load a pack that has a section named `files`");
                    return Err(group.locate(error).file(manifest_path).help("rename the group"));
                }
                let members = group.keys().filter_map(|key| names.lookup(key).or_else(|| names.lookup(key.trim())));
                section(&mut sections, group.name()).extend(members.map(Resource::name));
            }
        }
        let grouped: HashSet<&str> = sections.iter().flat_map(|(_, members)| members).copied().collect();
        order.retain(|name| !grouped.contains(name) && entries.get(name).is_some_and(|kinds| !kinds.is_empty()));
        if !order.is_empty() {
            section(&mut sections, UNGROUPED).extend(order);
        }

        let sections = sections.into_iter().map(|(name, members)| {
            let mut seen = HashSet::new();
            let members = members.into_iter().filter(|name| seen.insert(*name)).filter_map(|name| entries.get(name));
            (name.to_owned(), json!({ "files": members.flat_map(BTreeMap::values).collect::<Vec<_>>() }))
        });
        cx.create_file(path, Value::Object(sections.collect::<Map<_, _>>()).to_string())
    }
}

/// The members of a section. Groups of one name share it.
fn section<'s, 'a>(sections: &'s mut Vec<(&'a str, Vec<&'a str>)>, name: &'a str) -> &'s mut Vec<&'a str> {
    match sections.iter().position(|(other, _)| *other == name) {
        Some(index) => &mut sections[index].1,
        None => &mut sections.push_mut((name, Vec::new())).1,
    }
}

struct Entries<'a> {
    references: &'a References,
    /// The folder of the page, against which Phaser resolves every URL.
    folder: &'a str,
}

impl Entries<'_> {
    /// `None` for a resource whose file is missing, which the runner reports.
    fn entry(&self, manifest: &ProjectPath, resource: &Resource, cx: &Context) -> Result<Option<Value>> {
        let (key, file) = (resource.name(), self.references.resource_file(manifest, resource));
        let url = match (&file, resource.url()) {
            (Some(file), written) => {
                file.url_from(self.folder) + written.find('?').map_or("", |query| &written[query..])
            }
            (None, written) if resource.is_external() => written.to_owned(),
            (None, _) => return Ok(None),
        };
        let plain = |kind| json!({ "type": kind, "key": key, "url": url });
        let page = file
            .as_ref()
            .and_then(|file| self.references.from(file).next())
            .map(|page| page.to().url_from(self.folder));
        Ok(Some(match (resource.kind(), page, file.as_ref().and_then(|file| cx.file(file))) {
            (kind @ ("image" | "json" | "text" | "xml"), ..) => plain(kind),
            ("sound", ..) => plain("audio"),
            ("bin", ..) => plain("binary"),
            ("ttf", ..) => plain("font"),
            ("pct", ..) => {
                // Phaser looks for pages under `path`, not beside the descriptor.
                let path = url.split('?').next().and_then(|url| url.rfind('/')).map_or("", |slash| &url[..=slash]);
                json!({ "type": "atlasPCT", "key": key, "atlasURL": url, "path": path })
            }
            ("atlas", _, Some(file))
                if file.is_generated() && file.contents().text()?.contains(r#""rotated":true"#) =>
            {
                return Err(Diagnostic::error(format!(
                    "the atlas `{key}` has rotated frames, which Phaser draws wrongly"
                ))
                .help("drop `rotate` from `atlas`"));
            }
            ("atlas", Some(page), _) => json!({ "type": "atlas", "key": key, "textureURL": page, "atlasURL": url }),
            ("sheet", Some(page), Some(file)) => {
                // Phaser cannot read Egret's sheets, but it takes an atlas's data in place of its URL.
                let sheet = file
                    .contents()
                    .text()
                    .and_then(|text| sheet::read(&text))
                    .map_err(|error| error.file(file.path()))?;
                let hash: Value = serde_json::from_str(&json_hash::write(&sheet)?)?;
                json!({ "type": "atlas", "key": key, "textureURL": page, "atlasURL": { "frames": hash["frames"] } })
            }
            (kind, ..) => {
                return Err(Diagnostic::warning(format!(
                    "Phaser has no way to load the {kind} `{key}`, so the pack leaves it out"
                ))
                .help("load it in the game's code, or give it the type `bin` or `text`"));
            }
        }))
    }
}
