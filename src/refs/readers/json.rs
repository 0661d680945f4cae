//! Tells JSON formats apart by their shape. The fields that a format defines as paths are strong links,
//! and every other string is a weak one.

use std::collections::HashSet;

use jsonc_parser::ast::ObjectPropName;

use crate::formats::json::{self, Object, StringLit, Value};
use crate::formats::res::Manifest;
use crate::formats::text;
use crate::refs::Source;
use crate::refs::link::{Base, Document, Hold, Link, Role, Strength, Syntax};
use crate::{ProjectPath, Result};

/// `None` when the file is no JSON. That is an error for one that is named as a manifest.
pub(super) fn read(file: &Source, root: &str, bytes: &[u8]) -> Result<Option<Document>> {
    let named_res = [file.origin, file.path].iter().any(|path| path.name().to_lowercase().ends_with(".res.json"));
    let named_scripts = file.origin.name() == "manifest.json" && ["", root].contains(&file.origin.folder());
    let fail = |error| if named_res || named_scripts { Err(error) } else { Ok(None) };
    let text = match text::decode(bytes) {
        Ok(text) => text,
        Err(error) => return fail(error),
    };
    let value = match json::parse(&text) {
        Ok(value) => value,
        Err(error) => return fail(error),
    };

    let has = |key| value.as_object().and_then(|top| json::field(top, key)).is_some();
    let manifest = match named_res {
        true => Some(Manifest::from_json(&text, &value)?),
        false => (has("resources") && has("groups")).then(|| Manifest::from_json(&text, &value).ok()).flatten(),
    };
    let mut found = Found::default();
    let role = match (value.as_object(), manifest) {
        (Some(top), Some(manifest)) => found.res_manifest(top, manifest),
        (Some(top), None) => found.other(top, file.path),
        (None, _) => Role::Other,
    };
    found.other_strings(&value);
    Ok(Some(Document { role, links: found.links }))
}

#[derive(Default)]
struct Found {
    links: Vec<Link>,
    /// The offsets of the strings whose meaning is known.
    understood: HashSet<usize>,
    /// The other strings are paths for certain, even one that is also a resource's name.
    others_are_paths: bool,
}

fn objects<'v, 'a>(parent: &'v Object<'a>, key: &str) -> impl Iterator<Item = &'v Object<'a>> {
    json::array(parent, key).into_iter().flat_map(|list| &list.elements).filter_map(Value::as_object)
}

/// A string, or the strings of a list.
fn strings<'v, 'a>(parent: &'v Object<'a>, key: &str) -> impl Iterator<Item = &'v StringLit<'a>> {
    let values = match json::field(parent, key) {
        Some(Value::Array(list)) => &list.elements[..],
        other => other.map_or(&[][..], std::slice::from_ref),
    };
    values.iter().filter_map(Value::as_string_lit)
}

impl Found {
    fn strong(&mut self, string: &StringLit, base: Base) -> &mut Link {
        self.understood.insert(string.range.start);
        self.links.push_mut(Link { base, ..Link::new(json::inside(string), string.value.as_ref(), Syntax::Json) })
    }

    /// Marks fields that hold names, which are no paths even when they look so.
    fn names(&mut self, parent: &Object, keys: &[&str]) {
        self.understood.extend(keys.iter().flat_map(|key| strings(parent, key)).map(|string| string.range.start));
    }

    fn res_manifest(&mut self, top: &Object, manifest: Manifest) -> Role {
        for resource in objects(top, "resources") {
            self.names(resource, &["name", "type", "subkeys"]);
            if let Some(url) = json::string(resource, "url") {
                self.strong(url, Base::Resources);
            }
        }
        objects(top, "groups").for_each(|group| self.names(group, &["name", "keys"]));
        Role::ResManifest(Box::new(manifest))
    }

    fn other(&mut self, top: &Object, path: &ProjectPath) -> Role {
        let has = |key| json::field(top, key).is_some();
        let page = json::string(top, "file").or_else(|| json::string(json::object(top, "meta")?, "image"));
        let sections = || top.properties.iter().filter_map(|section| section.value.as_object()).chain([top]);
        let is_entry = |entry: &Object| json::string(entry, "key").is_some() && json::string(entry, "type").is_some();

        if let (Some(page), Some(frames)) = (page, json::field(top, "frames")) {
            // An Egret sheet or bitmap font, or a JSON atlas.
            self.strong(page, Base::File);
            self.frame_names(frames);
        } else if json::array(top, "initial").is_some() && json::array(top, "game").is_some()
            || path.stem().starts_with("manifest") && (has("initial") || has("game"))
        {
            for script in strings(top, "initial").chain(strings(top, "game")) {
                self.strong(script, Base::Page);
            }
            return Role::FileList;
        } else if sections().any(|section| objects(section, "files").any(is_entry)) {
            sections().for_each(|section| self.pack_section(section));
            return Role::FileList;
        } else if has("mc") && has("res") || has("maxParticles") || has("SubTexture") {
            // A movieclip, a particle system or a DragonBones atlas.
            let beside = ["png", "jpg", "webp"].map(|extension| format!("{}.{extension}", path.stem()));
            let named = json::string(top, "texture").map(|name| name.value.to_string());
            let companion = |url| Link { strength: Strength::Companion, ..Link::new(0..0, url, Syntax::Plain) };
            self.links.extend(beside.into_iter().chain(named).map(companion));
            self.others_are_paths = has("SubTexture");
        } else {
            // Tiled's maps and tilesets, multiatlases, and web app manifests.
            self.others_are_paths = has("tilewidth") || has("textures") || has("icons");
        }
        Role::Other
    }

    fn frame_names(&mut self, frames: &Value) {
        match frames {
            Value::Object(frames) => self.understood.extend(frames.properties.iter().map(|frame| frame.range.start)),
            Value::Array(frames) => {
                frames.elements.iter().filter_map(Value::as_object).for_each(|f| self.names(f, &["filename"]))
            }
            _ => {}
        }
    }

    /// A section of a Phaser asset pack.
    fn pack_section(&mut self, section: &Object) {
        let text = |key| json::string(section, key).map_or("", |string| &string.value);
        let parts: Vec<&str> = [text("baseURL"), text("path")].into_iter().filter(|part| !part.is_empty()).collect();
        let prefix = parts.join("/");
        for entry in objects(section, "files") {
            self.names(entry, &["key", "type"]);
            if let Some(frames) = json::object(entry, "atlasURL").and_then(|inline| json::field(inline, "frames")) {
                self.frame_names(frames);
            }
            // An entry's own `path` is the folder of its pages, and would not follow the descriptor.
            let hold = if json::field(entry, "path").is_some() { Hold::Folder } else { Hold::Nothing };
            for url in ["url", "atlasURL", "textureURL", "fontDataURL"].into_iter().flat_map(|key| strings(entry, key))
            {
                let link = self.strong(url, Base::Page);
                (link.prefix, link.hold) = (prefix.clone(), hold);
            }
        }
    }

    fn other_strings(&mut self, value: &Value) {
        match value {
            Value::StringLit(string) => self.other_string(string),
            Value::Array(list) => list.elements.iter().for_each(|element| self.other_strings(element)),
            Value::Object(object) => {
                for property in &object.properties {
                    if let ObjectPropName::String(key) = &property.name {
                        self.other_string(key);
                    }
                    self.other_strings(&property.value);
                }
            }
            _ => {}
        }
    }

    fn other_string(&mut self, string: &StringLit) {
        let link = Link::weak(json::inside(string), &string.value, Syntax::Json);
        if let Some(link) = link.filter(|_| !self.understood.contains(&string.range.start)) {
            self.links.push(if self.others_are_paths { link.fixed() } else { link });
        }
    }
}
