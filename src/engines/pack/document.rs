//! Phaser's asset packs and Pixi's manifests. Both are named sections of entries, and both are called packs here.
//! Writing one back keeps every byte of what was not changed.

use super::entry::{self, URL_KEYS};
use super::{Entry, Section};
use crate::diagnostic::Cursor;
use crate::engines::Engine;
use crate::files::text::splice;
use crate::formats::json::{self, Object, Value};
use crate::formats::list::List;

/// What a Phaser or a Pixi game loads.
#[derive(Clone, Debug)]
pub struct Pack {
    engine: Engine,
    sections: Vec<Section>,
    text: String,
    /// Where sections are added.
    list: List,
}

impl Pack {
    /// A pack with no sections.
    pub fn new(engine: Engine) -> Self {
        let (text, list) = if engine == Engine::Phaser { ("{}", 0..2) } else { ("{\"bundles\": []}", 12..14) };
        Self { engine, sections: Vec::new(), text: text.to_owned(), list: List::new(text, list, []) }
    }

    /// `None` for JSON of another shape.
    pub(crate) fn from_json(text: &str, top: &Object) -> Option<Self> {
        let (engine, objects) = Self::objects(top)?;
        let mut cursor = Cursor::new(text.as_bytes());
        let sections = objects.iter().map(|(name, object)| Section::read(engine, name, text, object, &mut cursor));
        let list = match json::array(top, "bundles").filter(|_| engine == Engine::Pixi) {
            Some(list) => List::new(text, json::span(list), list.elements.iter().map(json::span)),
            None => List::new(text, json::span(top), top.properties.iter().map(json::span)),
        };
        Some(Self { engine, sections: sections.collect(), text: text.to_owned(), list })
    }

    /// The sections as they stand in the text, each with its name.
    pub(crate) fn objects<'v, 'a>(top: &'v Object<'a>) -> Option<(Engine, Vec<(String, &'v Object<'a>)>)> {
        let bundles = json::array(top, "bundles").into_iter().flat_map(|list| &list.elements);
        let bundles = bundles.filter_map(Value::as_object).filter_map(|bundle| {
            json::field(bundle, "assets").filter(|assets| matches!(assets, Value::Array(_) | Value::Object(_)))?;
            Some((json::string(bundle, "name")?.value.to_string(), bundle))
        });
        let bundles: Vec<_> = bundles.collect();
        if !bundles.is_empty() {
            return Some((Engine::Pixi, bundles));
        }
        let mut sections = Vec::new();
        find_sections(String::new(), top, &mut sections);
        let has_entry = |section: &Object| {
            let files = json::array(section, "files").into_iter().flat_map(|list| &list.elements);
            files.filter_map(Value::as_object).any(|entry| {
                let kind = json::string(entry, "type").or(json::string(section, "defaultType"));
                let has_url = URL_KEYS.iter().any(|key| json::field(entry, key).is_some());
                json::field(entry, "key").is_some() && kind.is_some_and(|kind| has_url || entry::is_known(&kind.value))
            })
        };
        // Phaser Editor makes its packs empty.
        let kind = json::object(top, "meta").and_then(|meta| json::string(meta, "contentType"));
        let is_editors = kind.is_some_and(|kind| kind.value.ends_with("AssetContentType"));
        (is_editors || sections.iter().any(|(_, section)| has_entry(section))).then_some((Engine::Phaser, sections))
    }

    /// Whose format it has.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Phaser's sections, or Pixi's bundles.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// The entries of all sections.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.sections.iter().flat_map(|section| &section.entries)
    }

    /// The sections, to change their entries.
    pub fn sections_mut(&mut self) -> &mut [Section] {
        &mut self.sections
    }

    /// The index of the last section of this name. If there is none, one is added whose URLs follow `base_url`.
    pub fn section_index(&mut self, name: &str, base_url: &str) -> usize {
        self.sections.iter().rposition(|section| section.name() == name).unwrap_or_else(|| {
            self.sections.push(Section::new(self.engine, name, base_url));
            self.sections.len() - 1
        })
    }

    /// The text that was read, with the changes.
    pub fn write(&self) -> String {
        let added: Vec<String> = self.sections.iter().filter_map(Section::as_new).collect();
        let added = self.list.append(&added.iter().map(String::as_str).collect::<Vec<_>>());
        let edits = self.sections.iter().flat_map(Section::edits).chain(added);
        String::from_utf8_lossy(&splice(self.text.as_bytes(), edits.collect())).into_owned()
    }
}

/// Phaser's sections may lie inside other objects, and a game then asks for one as `level1.foreground`.
fn find_sections<'v, 'a>(name: String, object: &'v Object<'a>, found: &mut Vec<(String, &'v Object<'a>)>) {
    let has_files = json::array(object, "files").is_some();
    for property in object.properties.iter().filter(|_| !has_files || name.is_empty()) {
        if let Some(inner) = property.value.as_object() {
            find_sections(
                [name.as_str(), if name.is_empty() { "" } else { "." }, property.name.as_str()].concat(),
                inner,
                found,
            );
        }
    }
    found.extend(has_files.then_some((name, object)));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Pack {
        Pack::from_json(text, json::parse(text).unwrap().as_object().unwrap()).unwrap()
    }

    #[test]
    fn a_change_touches_nothing_else() {
        let text = r#"{"a": {"n": 1.10, "files": [ 7,
  {"key": "\u0061", "type": "image", "x": 1e3} ]}, "meta": {}}"#;
        let mut pack = read(text);
        assert_eq!(pack.write(), text);
        pack.sections_mut()[0].entries[1].set("url", "a.png".into());
        let added = pack.section_index("b", "");
        pack.sections_mut()[added].entries.push(Entry::new(json!({ "key": "b" })));
        let wanted = text.replace("1e3}", r#"1e3, "url": "a.png"}"#);
        assert_eq!(pack.write(), wanted.replace("{}}", r#"{}, "b": {"files": [{"key":"b"}]}}"#));
    }

    #[test]
    fn a_bundle_may_be_a_table_of_aliases() {
        let mut pack = read(r#"{"bundles": [{"name": "a", "assets": {"x": "x.png", "y": {"src": ["y.png"]}}}]}"#);
        let entries = &mut pack.sections_mut()[0].entries;
        assert_eq!(entries.iter().flat_map(Entry::keys).collect::<Vec<_>>(), ["x", "y"]);
        entries[0].set("src", "z.png".into());
        entries[1] = Entry::new(json!({ "alias": "w", "src": "w.png" }));
        let wanted = json!({ "x": { "alias": "x", "src": "z.png" }, "w": { "alias": "w", "src": "w.png" } });
        assert_eq!(serde_json::from_str::<serde_json::Value>(&pack.write()).unwrap()["bundles"][0]["assets"], wanted);
    }
}
