//! `types`: writes TypeScript declarations of what the manifests have. Names stand only in string literals.

mod catalogue;

use std::collections::BTreeSet;
use std::fmt::Write;

use aigrette::{Command, Context, Diagnostic, ProjectPath, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use self::catalogue::{Catalogue, KINDS};
use super::count;

/// Writes TypeScript types for the keys, frames, groups and animations.
#[derive(Deserialize, JsonSchema)]
pub struct Types {
    /// Where in the output to write [default: `assets.d.ts`]
    file: Option<String>,
}

impl Command for Types {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let catalogue = Catalogue::of(&*cx.references()?, cx)?;
        let keys = count(catalogue.keys.values().map(BTreeSet::len).sum(), "key");
        let frames = count(catalogue.frames.values().flatten().map(BTreeSet::len).sum(), "frame");
        let (groups, animations) =
            (count(catalogue.groups.len(), "group"), count(catalogue.animations.len(), "animation"));
        cx.report(Diagnostic::info(format!("{keys}, {frames}, {groups}, {animations}")));
        let path = ProjectPath::new(self.file.as_deref().unwrap_or("assets.d.ts"));
        let path =
            path.map_err(|error| error.help("give a path within the output, and import the types from there"))?;
        cx.create_file(path, write(&catalogue)?)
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

fn write(Catalogue { keys, frames, groups, animations }: &Catalogue) -> Result<String> {
    let mut text = "// Aigrette writes this file from the manifests.\n\n/** The keys of the assets, by their kinds. */\nexport interface Keys {\n".to_owned();
    for kind in KINDS {
        writeln!(text, "  {kind}:{};", union(keys.get(kind).into_iter().flatten()))?;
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
