//! Egret's res manifest, such as `default.res.json`. Writing one back keeps every byte of what was not
//! changed: unknown fields, key order, number spelling and layout.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::{Cursor, Position};
use crate::files::text::splice;
use crate::formats::json::{self, Object, Value};
use crate::formats::list::List;
use crate::formats::variant::Variant;
use crate::{Diagnostic, Result};

/// The resources of a game, and the groups in which it loads them.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// The resources. Add, remove and reorder them at will.
    pub resources: Vec<Resource>,
    groups: Vec<Group>,
    text: Arc<str>,
    resource_list: List,
    /// `None` when the manifest has no `groups`, which then go where the top object starts.
    group_list: Option<List>,
    top: usize,
}

/// A named file.
#[derive(Clone, Debug)]
pub struct Resource {
    /// Each key, with its value if that is a string, or else the value's JSON.
    fields: Vec<(Cow<'static, str>, String)>,
    json: String,
    pub(crate) position: Option<Position>,
}

/// A named list of keys, each of which names a resource or a frame.
#[derive(Clone, Debug)]
pub struct Group {
    name: String,
    keys: String,
    /// The string of keys with its quotes. `None` for a group that was added.
    span: Option<Range<usize>>,
    changed: bool,
    pub(crate) position: Option<Position>,
}

impl Manifest {
    /// Reads a manifest, and refuses one that Egret's loader cannot load.
    pub fn read(text: &str) -> Result<Self> {
        let (manifest, faults) = Self::from_json(text, &json::parse(text)?)?;
        faults.into_iter().next().map_or(Ok(manifest), Err)
    }

    /// The manifest without its malformed entries, and an error for each of those.
    pub(crate) fn from_json(text: &str, root: &Value) -> Result<(Self, Vec<Diagnostic>)> {
        let shape = ManifestShape { text, cursor: Cursor::new(text.as_bytes()).into() };
        let root = shape.object(root, "a res manifest")?;
        let Some(list) = json::field(root, "resources") else {
            return Err(shape.fault(root.range.start, "the manifest has no `resources`", "add `\"resources\": []`"));
        };
        let entries = shape.list(list, "resources")?;
        let group_list = json::field(root, "groups");
        let groups = group_list.map_or(Ok(&[][..]), |groups| shape.list(groups, "groups"))?;
        let mut faults = Vec::new();
        let mut note = |fault| faults.push(fault);
        let manifest = Self {
            resources: entries.iter().flat_map(|entry| shape.resource(entry).map_err(&mut note)).collect(),
            groups: groups.iter().flat_map(|group| shape.group(group).map_err(&mut note)).collect(),
            text: text.into(),
            resource_list: List::new(text, json::span(list), entries.iter().map(json::span)),
            group_list: group_list.map(|list| List::new(text, json::span(list), groups.iter().map(json::span))),
            top: root.range.start + 1,
        };
        Ok((manifest, faults))
    }

    /// The same manifest with other resources.
    pub fn with_resources(&self, resources: Vec<Resource>) -> Self {
        let (groups, text) = (self.groups.clone(), self.text.clone());
        let (resource_list, group_list) = (self.resource_list.clone(), self.group_list.clone());
        Self { resources, groups, text, resource_list, group_list, top: self.top }
    }

    /// The groups.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The groups, to change their keys.
    pub fn groups_mut(&mut self) -> &mut [Group] {
        &mut self.groups
    }

    /// The last group of this name, which is added if there is none.
    pub fn group_mut(&mut self, name: &str) -> &mut Group {
        match self.groups.iter().rposition(|group| group.name == name) {
            Some(index) => &mut self.groups[index],
            None => self.groups.push_mut(Group {
                name: name.to_owned(),
                keys: String::new(),
                span: None,
                changed: true,
                position: None,
            }),
        }
    }

    /// The text that was read, with the changes.
    pub fn write(&self) -> String {
        let resources: Vec<&str> = self.resources.iter().map(|resource| resource.json.as_str()).collect();
        let (mut edits, mut added) = (Vec::from_iter(self.resource_list.fill(&resources)), Vec::new());
        for Group { name, keys, span, .. } in self.groups.iter().filter(|group| group.changed) {
            match span {
                Some(span) => edits.push((span.clone(), json::quote(keys))),
                None => added.push(format!("{{\"name\": {}, \"keys\": {}}}", json::quote(name), json::quote(keys))),
            }
        }
        let added: Vec<&str> = added.iter().map(String::as_str).collect();
        edits.extend(match &self.group_list {
            _ if added.is_empty() => None,
            None => Some((self.top..self.top, format!("\"groups\": [{}], ", added.join(", ")))),
            Some(list) => list.append(&added),
        });
        String::from_utf8(splice(self.text.as_bytes(), edits)).expect("each edit replaces whole JSON values")
    }
}

/// The keys that every resource has need no memory of their own.
fn field_key(key: &str) -> Cow<'static, str> {
    ["name", "type", "url"].into_iter().find(|&usual| usual == key).map_or_else(|| key.to_owned().into(), Cow::from)
}

impl Resource {
    /// A resource with these three fields.
    pub fn new(name: &str, kind: &str, url: &str) -> Self {
        let empty = Self { fields: Vec::new(), json: "{}".to_owned(), position: None };
        empty.with("name", name).with("type", kind).with("url", url)
    }

    /// Gives a field this value, in its place or after the others.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<serde_json::Value>) -> Self {
        let (value, comma) = (value.into(), if self.fields.is_empty() { "" } else { ", " });
        let old = self.fields.extract_if(.., |(own, _)| own == key).last().and_then(|_| json::parse(&self.json).ok());
        let end = self.json[..self.json.len() - 1].trim_end().len();
        let (span, text) = match old.as_ref().and_then(Value::as_object) {
            Some(object) => json::set(object, key, &value),
            None => (end..end, format!("{comma}{}: {value}", json::quote(key))),
        };
        drop(old);
        self.json.replace_range(span, &text);
        self.fields.push((field_key(key), value.as_str().map_or_else(|| value.to_string(), str::to_owned)));
        self
    }

    /// The name by which a game asks for it.
    pub fn name(&self) -> &str {
        self.field("name").unwrap_or_default()
    }

    /// Its `type`, such as `image`, `sound` or `sheet`.
    pub fn kind(&self) -> &str {
        self.field("type").unwrap_or_default()
    }

    /// Its URL, from the resource root.
    pub fn url(&self) -> &str {
        self.field("url").unwrap_or_default()
    }

    /// Whether its URL has a scheme or a host, and so names no file of the project.
    pub fn is_external(&self) -> bool {
        crate::formats::url::is_external(self.url())
    }

    /// The names of the frames that it holds.
    pub fn subkeys(&self) -> impl Iterator<Item = &str> {
        self.field("subkeys").unwrap_or_default().split(',').filter(|key| !key.is_empty())
    }

    /// The value of a field: a string as it is, and anything else as JSON. Null and `""` count as absent.
    pub fn field(&self, key: &str) -> Option<&str> {
        self.fields.iter().rfind(|(own, _)| own == key).map(|(_, value)| value.as_str()).filter(|v| !v.is_empty())
    }

    /// The value of a field that is a list or an object, if it is of this type.
    pub fn parsed<T: serde::de::DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.field(key)?).ok()
    }

    /// The files among which a loader may choose. It is empty if there is only that of its `url`.
    pub fn variants(&self) -> Vec<Variant<String>> {
        self.parsed("variants").unwrap_or_default()
    }

    /// Points a diagnostic at this resource, in the text from which it was read.
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.position(self.position)
    }

    /// The keys of the fields that have a value.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(|(_, value)| !value.is_empty()).map(|(key, _)| &**key)
    }
}

impl Group {
    /// The name by which a game loads it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The keys as they are written, without the empty ones.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.split(',').filter(|key| !key.trim().is_empty())
    }

    /// Whether no key is empty or has spaces around it.
    pub(crate) fn is_tidy(&self) -> bool {
        self.keys.is_empty() || self.keys.split(',').all(|key| !key.is_empty() && key.trim().len() == key.len())
    }

    /// Points a diagnostic at this group, in the text from which it was read.
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.position(self.position)
    }

    /// Replaces the keys.
    pub fn set_keys(&mut self, keys: &[impl AsRef<str>]) {
        let keys = keys.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(",");
        self.changed |= keys != self.keys;
        self.keys = keys;
    }
}

/// Checks that each part of a manifest has the shape that loaders need.
struct ManifestShape<'t> {
    text: &'t str,
    cursor: RefCell<Cursor<'t>>,
}

impl ManifestShape<'_> {
    fn position(&self, offset: usize) -> Option<Position> {
        Some(self.cursor.borrow_mut().seek(offset))
    }

    fn fault(&self, offset: usize, cause: &str, remedy: &str) -> Diagnostic {
        Diagnostic::error(cause).position(self.position(offset)).help(remedy)
    }

    fn object<'v, 'a>(&self, value: &'v Value<'a>, what: &str) -> Result<&'v Object<'a>> {
        let fault = || self.fault(json::span(value).start, &format!("{what} must be an object"), "write it as `{…}`");
        value.as_object().ok_or_else(fault)
    }

    fn list<'v, 'a>(&self, value: &'v Value<'a>, key: &str) -> Result<&'v [Value<'a>]> {
        let fault = || self.fault(json::span(value).start, &format!("`{key}` must be a list"), "write it as `[…]`");
        value.as_array().map(|array| &array.elements[..]).ok_or_else(fault)
    }

    fn string<'v, 'a>(&self, object: &'v Object<'a>, key: &str) -> Result<&'v json::StringLit<'a>> {
        let Some(value) = json::field(object, key) else {
            return Err(self.fault(
                object.range.start,
                &format!("this entry has no `{key}`"),
                "add it, or delete the entry",
            ));
        };
        let remedy = if key.ends_with("keys") { "write one string, such as \"a,b,c\"" } else { "put it in quotes" };
        value
            .as_string_lit()
            .ok_or_else(|| self.fault(json::span(value).start, &format!("`{key}` must be a string"), remedy))
    }

    fn resource(&self, entry: &Value) -> Result<Resource> {
        let object = self.object(entry, "a resource")?;
        let has_subkeys = json::field(object, "subkeys").is_some_and(|value| value.as_null_keyword().is_none());
        for key in ["name", "type", "url"].into_iter().chain(has_subkeys.then_some("subkeys")) {
            self.string(object, key)?;
        }
        let fields = object.properties.iter().map(|property| {
            let value = match &property.value {
                Value::StringLit(string) => &string.value,
                Value::NullKeyword(_) => "",
                other => &self.text[json::span(other)],
            };
            (field_key(property.name.as_str()), value.to_owned())
        });
        Ok(Resource {
            fields: fields.collect(),
            json: self.text[json::span(object)].to_owned(),
            position: self.position(object.range.start),
        })
    }

    fn group(&self, entry: &Value) -> Result<Group> {
        let object = self.object(entry, "a group")?;
        let (name, keys) = (self.string(object, "name")?, self.string(object, "keys")?);
        Ok(Group {
            name: name.value.to_string(),
            keys: keys.value.to_string(),
            span: Some(json::span(keys)),
            changed: false,
            position: self.position(object.range.start),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r#"{"v": 1.10, "resources": [
  {"url": "a.png", "x": [1e3], "type": "image", "name": "\u0061"},
  {"name": "b", "type": "sheet", "url": "b.json", "subkeys": "c"}
], "groups": [{"keys": "a,c", "name": "g"}]}"#;

    #[test]
    fn an_unchanged_manifest_keeps_its_bytes() {
        assert_eq!(Manifest::read(TEXT).unwrap().write(), TEXT);
    }

    #[test]
    fn a_change_touches_nothing_else() {
        let mut manifest = Manifest::read(TEXT).unwrap();
        manifest.resources[1] = Resource::new("q\"", "text", "q.txt").with("n", 2);
        manifest.groups_mut()[0].set_keys(&["q\""]);
        let wanted = TEXT
            .replace(
                r#""b", "type": "sheet", "url": "b.json", "subkeys": "c""#,
                r#""q\"", "type": "text", "url": "q.txt", "n": 2"#,
            )
            .replace("a,c", r#"q\""#);
        assert_eq!(manifest.write(), wanted);
    }

    #[test]
    fn a_group_can_be_added_to_any_manifest() {
        for (text, before) in [(TEXT, 1), (r#"{"resources": []}"#, 0), (r#"{"resources": [ ], "groups": [ ]}"#, 0)] {
            let mut manifest = Manifest::read(text).unwrap();
            manifest.resources.push(Resource::new("x", "text", "x.txt"));
            ["new", "\"other\"", "new"].into_iter().for_each(|name| manifest.group_mut(name).set_keys(&["x"]));
            assert!(json::is_strict(&manifest.write()));
            let read = Manifest::read(&manifest.write()).unwrap();
            let groups: Vec<_> = read.groups()[before..].iter().map(|group| (group.name(), &*group.keys)).collect();
            assert_eq!((groups, read.resources.len()), (vec![("new", "x"), ("\"other\"", "x")], 2 * before + 1));
        }
    }

    #[test]
    fn keys_resolve_as_in_egret() {
        let manifest = Manifest::read(TEXT).unwrap();
        let names = super::super::names::Names::new(manifest.resources.iter());
        let found = ["a", "c", "b.c", "b#c", "b.a"].map(|key| names.lookup(key).map(Resource::name));
        assert_eq!(found, [Some("a"), Some("b"), Some("b"), Some("b"), None]);
    }
}
