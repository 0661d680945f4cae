//! `types`: writes TypeScript declarations of what the manifests have. Names stand only in string literals.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use aigrette::catalog::{Catalog, Kind};
use aigrette::{Command, Context, Diagnostic, ProjectPath, Result, count};
use schemars::JsonSchema;
use serde::Deserialize;

/// Writes TypeScript types for the keys, frames, groups and animations.
#[derive(Deserialize, JsonSchema)]
pub struct Types {
    /// Where in the output to write [default: `assets.d.ts`]
    file: Option<String>,
}

const KINDS: [Kind; 11] = {
    use Kind::*;
    [Image, Spritesheet, Atlas, Sound, Font, Tilemap, Json, Text, Binary, Video, Other]
};

/// Every name by which a game can ask for something.
#[derive(Default)]
struct KeyLists {
    keys: BTreeMap<Kind, BTreeSet<String>>,
    /// `None` for an atlas whose frames cannot be read.
    frames: BTreeMap<String, Option<BTreeSet<String>>>,
    groups: BTreeSet<String>,
    animations: BTreeSet<String>,
}

impl KeyLists {
    fn of(catalog: &Catalog, cx: &Context) -> Self {
        let is_selected = |path| cx.file(path).is_some_and(|file| cx.selects(file));
        // A game that has packs loads by those, so the res manifests count only if it has none.
        let has_packs = catalog.manifests.iter().any(|manifest| manifest.is_pack && is_selected(&manifest.path));
        let counts: Vec<bool> =
            catalog.manifests.iter().map(|one| one.is_pack == has_packs && is_selected(&one.path)).collect();
        let groups = catalog.groups.iter().filter(|group| counts[group.manifest] && !group.name.is_empty());
        let mut all = Self { groups: groups.map(|group| group.name.clone()).collect(), ..Self::default() };
        for asset in
            catalog.assets().iter().filter(|asset| counts[asset.listing.manifest] && !asset.listing.is_later_page)
        {
            let inside = if matches!(asset.kind, Kind::Atlas | Kind::Animations) {
                cx.names_in(asset)
            } else {
                Default::default()
            };
            all.animations.extend(inside.animations);
            all.animations
                .extend(asset.animations.iter().filter(|_| asset.is_plain_image()).map(|one| one.name.clone()));
            if asset.listing.frames_are_keys || !has_packs {
                let prefix = &asset.key()[..asset.listing.key_prefix];
                all.keys
                    .entry(Kind::Image)
                    .or_default()
                    .extend(inside.frames.iter().flatten().map(|key| [prefix, key].concat()));
            }
            if !asset.listing.frames_are_keys && asset.kind != Kind::Animations {
                all.keys.entry(asset.kind).or_default().extend(asset.keys.clone());
                let atlases = asset.keys.iter().filter(|_| asset.kind == Kind::Atlas);
                all.frames.extend(atlases.map(|key| (key.clone(), inside.frames.clone().map(BTreeSet::from_iter))));
            }
        }
        all
    }
}

impl Command for Types {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let names = KeyLists::of(&cx.catalog()?, cx);
        let keys = count(names.keys.values().map(BTreeSet::len).sum(), "key");
        let frames = count(names.frames.values().flatten().map(BTreeSet::len).sum(), "frame");
        let (groups, animations) = (count(names.groups.len(), "group"), count(names.animations.len(), "animation"));
        cx.report(Diagnostic::info(format!("{keys}, {frames}, {groups}, {animations}")));
        let path = ProjectPath::new(self.file.as_deref().unwrap_or("assets.d.ts"));
        let path =
            path.map_err(|error| error.help("give a path within the output, and import the types from there"))?;
        cx.create_file(path, write(&names)?)
    }
}

/// To TypeScript the last two end a line, and so a string.
fn literal(name: &str) -> String {
    serde_json::Value::from(name).to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

fn union<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let lines: String = names.into_iter().flat_map(|name| ["\n    | ".to_owned(), literal(name)]).collect();
    if lines.is_empty() { " never".to_owned() } else { lines }
}

fn write(KeyLists { keys, frames, groups, animations }: &KeyLists) -> Result<String> {
    let mut text = "// Aigrette writes this file from the manifests.\n\n/** The keys of the assets, by their kinds. */\nexport interface Keys {\n".to_owned();
    for kind in KINDS {
        writeln!(text, "  {}:{};", format!("{kind:?}").to_lowercase(), union(keys.get(&kind).into_iter().flatten()))?;
    }
    text += "}\n\n/** The frames of each atlas. */\nexport interface Frames {\n";
    for (atlas, frames) in frames {
        writeln!(text, "  {}:{};", literal(atlas), frames.as_ref().map_or_else(|| " string".to_owned(), union))?;
    }
    write!(
        text,
        "}}

/** The key of an asset of this kind, or of any. */
export type Key<Kind extends keyof Keys = keyof Keys> = Keys[Kind];

export type Atlas = keyof Frames;

/** A frame of this atlas, or of any. */
export type Frame<Of extends Atlas = Atlas> = Frames[Of];

/** A group, a section of a pack, or a bundle. */
export type Group ={};

export type Animation ={};
",
        union(groups),
        union(animations)
    )?;
    Ok(text)
}
