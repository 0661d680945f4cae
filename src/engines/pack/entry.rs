//! One thing that a pack loads, and what Phaser's types mean for its URLs.

use std::ops::Range;

use serde_json::{Value, json};

use crate::Diagnostic;
use crate::diagnostic::Position;
use crate::files::text::splice;
use crate::formats::json;

/// The keys that hold a URL, a list of them, or a list of objects that have these keys in turn.
pub(crate) const URL_KEYS: [&str; 9] =
    ["url", "atlasURL", "multiAtlasURL", "textureURL", "fontDataURL", "jsonURL", "audioURL", "normalMap", "src"];

/// A key that Phaser fills with the entry's own key and an extension, the key that states this, and its default.
type Implied = (&'static str, &'static str, &'static str);

const TEXTURE: Implied = ("textureURL", "textureExtension", "png");

/// Phaser's types, and those of its Spine plugins.
const TYPES: [(&str, &[Implied]); 20] = [
    ("image spritesheet", &[("url", "extension", "png")]),
    ("json animation pack tilemapTiledJSON tilemapImpact", &[("url", "extension", "json")]),
    ("atlas aseprite", &[TEXTURE, ("atlasURL", "atlasExtension", "json")]),
    ("atlasXML", &[TEXTURE, ("atlasURL", "atlasExtension", "xml")]),
    ("unityAtlas", &[TEXTURE, ("atlasURL", "atlasExtension", "txt")]),
    ("bitmapFont", &[TEXTURE, ("fontDataURL", "fontDataExtension", "xml")]),
    ("multiatlas", &[("atlasURL", "atlasExtension", "json")]),
    ("atlasPCT", &[("atlasURL", "", "pct")]),
    ("script plugin scenePlugin sceneFile", &[("url", "extension", "js")]),
    ("html htmlTexture", &[("url", "extension", "html")]),
    ("binary", &[("url", "extension", "bin")]),
    ("css", &[("url", "extension", "css")]),
    ("font", &[("url", "extension", "ttf")]),
    ("glsl", &[("url", "extension", "glsl")]),
    ("svg", &[("url", "extension", "svg")]),
    ("text", &[("url", "extension", "txt")]),
    ("tilemapCSV", &[("url", "extension", "csv")]),
    ("xml", &[("url", "extension", "xml")]),
    ("audioSprite", &[("jsonURL", "", "json")]),
    ("audio texture video scripts spineAtlas spineBinary spineJson spineSkeleton", &[]),
];

fn implied_by(kind: &str) -> Option<&'static [Implied]> {
    TYPES.iter().find(|(kinds, _)| kinds.split(' ').any(|known| known == kind)).map(|&(_, implied)| implied)
}

/// For each URL that this type of Phaser's can make of a key: its field, the field that states its extension, and the
/// default of that.
pub(crate) fn implied_extensions(kind: &str) -> impl Iterator<Item = &'static Implied> + use<> {
    implied_by(kind).unwrap_or_default().iter()
}

pub(super) fn is_known(kind: &str) -> bool {
    implied_by(kind).is_some()
}

/// An entry of a Phaser section, or an asset of a Pixi bundle.
#[derive(Clone, Debug)]
pub struct Entry {
    value: Value,
    pub(super) json: String,
    /// The type of an entry that states none.
    pub(super) default_kind: String,
    /// Whether `json` is `"alias": …`, as in a bundle that is a table.
    pub(super) is_property: bool,
    pub(crate) position: Option<Position>,
    /// The indices of its URLs among the links of its file.
    pub(crate) links: Range<usize>,
}

impl Entry {
    /// An entry with the fields of this object.
    pub fn new(value: Value) -> Self {
        let json = value.to_string();
        Self { value, json, default_kind: String::new(), is_property: false, position: None, links: 0..0 }
    }

    pub(super) fn read(text: &str, position: Position) -> Self {
        let strict = || serde_json::from_str(&json::make_strict(text).ok()?.0).ok();
        let value = serde_json::from_str(text).ok().or_else(strict).unwrap_or_default();
        Self { json: text.to_owned(), position: Some(position), ..Self::new(Value::Null) }.with_value(value)
    }

    /// `text` is `"alias": src` or `"alias": {…}`.
    pub(super) fn read_property(text: &str, position: Position) -> Self {
        let outer = Self::read(&format!("{{{text}}}"), position);
        let Some((alias, inner)) = outer.value.as_object().and_then(|table| table.iter().next()) else { return outer };
        let mut value = json!({ "alias": alias });
        match inner {
            Value::Object(fields) => fields.iter().for_each(|(key, field)| value[key] = field.clone()),
            src => value["src"] = src.clone(),
        }
        Self { json: text.to_owned(), is_property: true, ..outer.with_value(value) }
    }

    fn with_value(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// Its fields. One that it lacks is null.
    pub fn fields(&self) -> &Value {
        &self.value
    }

    /// Phaser's type for it. It is empty in Pixi.
    pub fn kind(&self) -> &str {
        self.value["type"].as_str().unwrap_or(&self.default_kind)
    }

    /// Phaser's key without the section's prefix, or Pixi's aliases.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let names = if self.value["key"].is_null() { &self.value["alias"] } else { &self.value["key"] };
        names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice).iter().filter_map(Value::as_str)
    }

    /// Gives a field this value, in its place or after the others.
    pub fn set(&mut self, key: &str, value: Value) {
        let Some(fields) = self.value.as_object_mut() else { return };
        let parsed = json::parse(&self.json).ok().filter(|_| !self.is_property);
        let edit = parsed.as_ref().and_then(|parsed| parsed.as_object()).map(|object| json::set(object, key, &value));
        fields.insert(key.to_owned(), value);
        (self.json, self.is_property) = match edit {
            Some(edit) => (String::from_utf8_lossy(&splice(self.json.as_bytes(), vec![edit])).into_owned(), false),
            None => (self.value.to_string(), false),
        };
    }

    /// Gives a field of the object under `outer` this value. The object keeps its layout.
    pub fn set_within(&mut self, outer: &str, key: &str, value: Value) {
        let edit = json::parse(&self.json).ok().and_then(|parsed| {
            Some(json::set_in_layout(&self.json, json::object(parsed.as_object()?, outer)?, key, &value))
        });
        let Some((edit, fields)) = edit.zip(self.value.get_mut(outer).and_then(Value::as_object_mut)) else { return };
        fields.insert(key.to_owned(), value);
        self.json = String::from_utf8_lossy(&splice(self.json.as_bytes(), vec![edit])).into_owned();
    }

    /// Points a diagnostic at this entry, in the text from which it was read.
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.position(self.position)
    }

    /// Whether Phaser has a loader of this type.
    pub(crate) fn is_of_known_kind(&self) -> bool {
        is_known(self.kind())
    }

    /// The type of Phaser's that it has in another letter case, or with other signs.
    pub(crate) fn meant_kind(&self) -> Option<&'static str> {
        let plain = |kind: &str| kind.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let mut kinds = TYPES.iter().flat_map(|(kinds, _)| kinds.split(' ')).filter(|_| !self.is_of_known_kind());
        kinds.find(|known| plain(known) == plain(self.kind()))
    }

    /// Whether Phaser takes its pages from its descriptor, and looks for them under its `path`.
    pub(crate) fn names_pages(&self) -> bool {
        ["multiatlas", "atlasPCT"].contains(&self.kind())
    }

    /// The formats of a `texture` that are multiatlases: the name of each, and its fields.
    pub(crate) fn multi_atlases(&self) -> impl Iterator<Item = (&String, &Value)> {
        let formats = self.value["url"].as_object().filter(|_| self.kind() == "texture").into_iter().flatten();
        formats.filter(|(_, fields)| fields["multiAtlasURL"].is_string())
    }

    /// The URLs that it leaves out and that Phaser makes of its key, each with its field.
    pub(crate) fn implied_urls(&self) -> Vec<(&'static str, String)> {
        let is_stated = |field: &str| !self.value[field].is_null();
        let implied = implied_extensions(self.kind());
        let missing = implied.filter(|(field, ..)| !(is_stated(field) || self.names_pages() && is_stated("url")));
        let url = |&(field, extension, default): &Implied| {
            Some((field, format!("{}.{}", self.keys().next()?, self.value[extension].as_str().unwrap_or(default))))
        };
        missing.filter_map(url).collect()
    }

    /// Replaces each URL for which `change` has another.
    pub(crate) fn change_urls(&mut self, change: &dyn Fn(&str) -> Option<String>) {
        fn within(value: &mut Value, change: &dyn Fn(&str) -> Option<String>) {
            match value {
                Value::String(url) => *url = change(url).unwrap_or_else(|| url.clone()),
                Value::Array(list) => list.iter_mut().for_each(|item| {
                    let key = ["url", "src"].into_iter().find(|key| item[key].is_string());
                    match key {
                        Some(key) => within(&mut item[key], change),
                        None => within(item, change),
                    }
                }),
                _ => {}
            }
        }
        for key in URL_KEYS {
            let mut value = self.value[key].clone();
            within(&mut value, change);
            if value != self.value[key] {
                self.set(key, value);
            }
        }
    }
}
