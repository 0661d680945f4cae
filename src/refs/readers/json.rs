//! Tells JSON formats apart by their shape. The fields that a format defines as paths are strong links,
//! and every other string is a weak one.

use foldhash::HashSet;

use crate::formats::json::{self, Object, StringLit, Value};
use crate::formats::res::Manifest;
use crate::formats::text;
use crate::refs::Source;
use crate::refs::link::{Base, Document, Hold, Link, Role, Strength, Syntax};
use crate::{ProjectPath, Result};

/// The keys at the top that may belong to a format of ours. Only a file that has one is parsed.
const TELLING_KEYS: [&str; 7] = ["resources", "frames", "initial", "game", "mc", "maxParticles", "SubTexture"];

/// The keys at the top of DragonBones atlases, Tiled's files, multiatlases and web app manifests. Their strings
/// are paths for certain, even one that is also a resource's name.
const KEYS_OF_PATHS: [&str; 4] = ["SubTexture", "tilewidth", "textures", "icons"];

/// `None` when the file is no JSON. That is an error for one that is named as a manifest.
pub(super) fn read(file: &Source, root: &str, bytes: &[u8]) -> Result<Option<Document>> {
    let named_res = [file.origin, file.path].iter().any(|path| path.name().to_lowercase().ends_with(".res.json"));
    let named = named_res || file.origin.name() == "manifest.json" && ["", root].contains(&file.origin.folder());
    let text = match text::decode(bytes) {
        Err(error) if named => return Err(error),
        Ok(text) if named || text.trim_start().starts_with(['{', '[', '/']) => text,
        _ => return Ok(None),
    };

    let (mut others, mut telling, mut are_paths) = (Vec::new(), named, false);
    let skim = || {
        json::each_string(&text, |span, string, key_depth| {
            telling |= key_depth == Some(1) && TELLING_KEYS.contains(&&*string)
                || matches!(key_depth, Some(1 | 2)) && string == "files";
            are_paths |= key_depth == Some(1) && KEYS_OF_PATHS.contains(&&*string);
            others.extend(Link::may_be_in(&string).then_some((span, string)));
        })
    };
    let (is_json, parsed) = rayon::join(skim, || named.then(|| json::parse(&text)));
    let value = match parsed.or_else(|| telling.then(|| json::parse(&text))).transpose() {
        Err(error) if named => return Err(error),
        Ok(value) if is_json => value,
        _ => return Ok(None),
    };

    let manifest = match &value {
        Some(value) if named_res => Some(Manifest::from_json(&text, value)?),
        Some(value @ Value::Object(top)) if json::field(top, "groups").is_some() => {
            Manifest::from_json(&text, value).ok()
        }
        _ => None,
    };
    let mut found = Found::default();
    let role = match (value.as_ref().and_then(Value::as_object), manifest) {
        (Some(top), Some(manifest)) => found.res_manifest(top, manifest),
        (Some(top), None) => found.other(top, file.path),
        (None, _) => Role::Other,
    };
    for (span, string) in others.into_iter().filter(|(span, _)| !found.understood.contains(&(span.start - 1))) {
        let links = super::string_links(span, &string, Syntax::Json);
        found.links.extend(links.map(|link| if are_paths { link.fixed() } else { link }));
    }
    Ok(Some(Document { role, links: found.links }))
}

#[derive(Default)]
struct Found {
    links: Vec<Link>,
    /// The offsets of the strings whose meaning is known.
    understood: HashSet<usize>,
}

/// The keys of a Phaser pack's entry that hold URLs.
const PACK_URLS: [&str; 4] = ["url", "atlasURL", "textureURL", "fontDataURL"];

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
        let sheet = json::string(top, "file").map(|page| (page, Role::Sheet));
        let atlas = sheet.or_else(|| Some((json::string(json::object(top, "meta")?, "image")?, Role::JsonAtlas)));
        let scripts = || strings(top, "initial").chain(strings(top, "game"));
        let sections = || top.properties.iter().filter_map(|section| section.value.as_object()).chain([top]);
        let is_entry = |entry: &Object| {
            let has = |key| json::field(entry, key).is_some();
            has("key") && has("type") && PACK_URLS.into_iter().any(has)
        };

        if let (Some((page, role)), Some(frames)) = (atlas, json::field(top, "frames")) {
            self.strong(page, Base::File);
            self.frame_names(frames);
            role
        } else if (has("initial") || has("game")) && path.stem().starts_with("manifest")
            || has("initial") && has("game") && scripts().any(|script| script.value.contains(".js"))
        {
            for script in scripts() {
                self.strong(script, Base::Page);
            }
            Role::FileList
        } else if sections().any(|section| objects(section, "files").any(is_entry)) {
            sections().for_each(|section| self.pack_section(section));
            Role::FileList
        } else {
            if has("mc") && has("res") || has("maxParticles") || has("SubTexture") {
                // A movieclip, a particle system or a DragonBones atlas.
                let beside = ["png", "jpg", "webp"].map(|extension| format!("{}.{extension}", path.stem()));
                let named = json::string(top, "texture").map(|name| name.value.to_string());
                let companion = |url| Link { strength: Strength::Companion, ..Link::new(0..0, url, Syntax::Plain) };
                self.links.extend(beside.into_iter().chain(named).map(companion));
            }
            Role::Other
        }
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
            for url in PACK_URLS.into_iter().flat_map(|key| strings(entry, key)) {
                let link = self.strong(url, Base::Page);
                (link.prefix, link.hold) = (prefix.clone(), hold);
            }
        }
    }
}
