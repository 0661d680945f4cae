//! The entries that a game loads together, and what stands before their URLs and keys.

use std::ops::Range;

use super::Entry;
use crate::diagnostic::Cursor;
use crate::engines::Engine;
use crate::formats::json::{self, Object, Value};
use crate::formats::list::List;

/// Our field: the part of the URLs, or of Phaser's `path`, that only says where the output is served.
const MOUNT: &str = "aigretteBase";

const FIELDS: [&str; 5] = ["baseURL", "path", "prefix", "defaultType", MOUNT];

/// A section of a Phaser pack, or a bundle of a Pixi manifest.
#[derive(Clone, Debug)]
pub struct Section {
    /// The entries. Add, remove and reorder them at will.
    pub entries: Vec<Entry>,
    engine: Engine,
    name: String,
    fields: Vec<Field>,
    /// `None` for a section that was added.
    place: Option<Place>,
}

#[derive(Clone, Debug)]
struct Field {
    key: &'static str,
    text: String,
    /// Of the value, if it was read.
    span: Option<Range<usize>>,
    changed: bool,
}

#[derive(Clone, Debug)]
struct Place {
    /// Where fields are added.
    start: usize,
    list: List,
    /// Whether the entries are a table from aliases.
    is_table: bool,
}

impl Section {
    pub(super) fn new(engine: Engine, name: &str, base_url: &str) -> Self {
        let mut section = Self { entries: Vec::new(), engine, name: name.to_owned(), fields: Vec::new(), place: None };
        if !base_url.is_empty() {
            section.mount(base_url, "");
        }
        section
    }

    pub(super) fn read(engine: Engine, name: &str, text: &str, object: &Object, cursor: &mut Cursor) -> Self {
        let field = |key| {
            let value = json::string(object, key)?;
            Some(Field { key, text: value.value.to_string(), span: Some(json::span(value)), changed: false })
        };
        let mut section =
            Self { fields: FIELDS.into_iter().filter_map(field).collect(), ..Self::new(engine, name, "") };
        let Some(list) = Self::list(engine, object) else { return section };
        let (spans, is_table): (Vec<_>, _) = match list {
            Value::Object(table) => (table.properties.iter().map(json::span).collect(), true),
            _ => (list.as_array().iter().flat_map(|list| &list.elements).map(json::span).collect(), false),
        };
        let read = if is_table { Entry::read_property } else { Entry::read };
        for span in &spans {
            let mut entry = read(&text[span.clone()], cursor.seek(span.start));
            entry.default_kind = section.field("defaultType").to_owned();
            section.entries.push(entry);
        }
        let list = List::new(text, json::span(list), spans);
        Self { place: Some(Place { start: object.range.start + 1, list, is_table }), ..section }
    }

    /// What holds the entries of a section in the text.
    pub(crate) fn list<'v, 'a>(engine: Engine, object: &'v Object<'a>) -> Option<&'v Value<'a>> {
        json::field(object, if engine == Engine::Phaser { "files" } else { "assets" })
    }

    /// The name by which a game loads it. It is empty for a pack that is one section.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What Phaser puts before each key.
    pub fn key_prefix(&self) -> &str {
        self.field("prefix")
    }

    /// Whether its files are on another host.
    pub fn is_elsewhere(&self) -> bool {
        [self.url_prefix(Some(""), None), self.url_prefix(None, None)]
            .iter()
            .any(|prefix| crate::formats::url::is_external(prefix))
    }

    fn field(&self, key: &str) -> &str {
        self.fields.iter().find(|field| field.key == key).map_or("", |field| &field.text)
    }

    fn set(&mut self, key: &'static str, text: &str) {
        match self.fields.iter_mut().find(|field| field.key == key) {
            Some(field) => (field.text, field.changed) = (text.to_owned(), true),
            None => self.fields.push(Field { key, text: text.to_owned(), span: None, changed: true }),
        }
    }

    /// Has its URLs lead to a folder of the output. In Pixi each must be made to start so. In Phaser `path` does it,
    /// since version 3 forgets a section's `baseURL` before it loads the files.
    pub(crate) fn mount(&mut self, base_url: &str, folder: &str) {
        if self.engine == Engine::Phaser {
            self.set("path", &[base_url, folder].concat());
            (!self.field("baseURL").is_empty()).then(|| self.set("baseURL", ""));
        }
        self.set(MOUNT, base_url);
    }

    /// What each of its URLs starts with.
    pub(crate) fn url_start(&self) -> &str {
        if self.engine == Engine::Pixi { self.mounted_at() } else { "" }
    }

    pub(crate) fn mounted_at(&self) -> &str {
        self.field(MOUNT)
    }

    /// The relative path from the page to what a `baseURL` and a `path` of Phaser's name, each by default the section's.
    pub(crate) fn url_prefix(&self, base_url: Option<&str>, path: Option<&str>) -> String {
        let path = path.unwrap_or(self.field("path"));
        let parts = [base_url.unwrap_or(self.field("baseURL")), path.strip_prefix(self.mounted_at()).unwrap_or(path)];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
    }

    /// Its text, if it was added.
    pub(super) fn as_new(&self) -> Option<String> {
        let (name, fields) = (json::quote(&self.name), self.added_fields());
        let entries = self.entries.iter().map(|entry| entry.json.as_str()).collect::<Vec<_>>().join(",");
        self.place.is_none().then(|| match self.engine {
            Engine::Pixi => format!("{{\"name\": {name}, {fields}\"assets\": [{entries}]}}"),
            _ => format!("{name}: {{{fields}\"files\": [{entries}]}}"),
        })
    }

    fn added_fields(&self) -> String {
        let added = self.fields.iter().filter(|field| field.span.is_none());
        added.map(|field| format!("\"{}\": {}, ", field.key, json::quote(&field.text))).collect()
    }

    /// What its changes mean for the text from which it was read.
    pub(super) fn edits(&self) -> Vec<(Range<usize>, String)> {
        let Some(Place { start, list, is_table }) = &self.place else { return Vec::new() };
        let text = |entry: &Entry| match entry.keys().next().filter(|_| *is_table && !entry.is_property) {
            Some(alias) => format!("{}: {}", json::quote(alias), entry.json),
            None => entry.json.clone(),
        };
        let entries: Vec<String> = self.entries.iter().map(text).collect();
        let changed = self.fields.iter().filter(|field| field.changed);
        let changed = changed.filter_map(|field| Some((field.span.clone()?, json::quote(&field.text))));
        let filled = list.fill(&entries.iter().map(String::as_str).collect::<Vec<_>>());
        changed.chain([(*start..*start, self.added_fields())]).chain(filled).collect()
    }
}
