//! The URLs of Phaser's packs and Pixi's manifests. Both resolve against the page.

use super::{Pack, Section, URL_KEYS};
use crate::engines::Engine;
use crate::formats::json::{self, Object, StringLit, Value};
use crate::refs::link::Role;
use crate::refs::readers::json::shapes::{JsonLinks, strings};

/// The strings of a URL field: one, a list, or a list of objects.
fn urls<'v, 'a>(value: &'v Value<'a>) -> Vec<&'v StringLit<'a>> {
    let of_item = |item: &'v Value<'a>| match item {
        Value::Object(item) => strings(item, "url").chain(strings(item, "src")).collect(),
        other => urls(other),
    };
    match value {
        Value::StringLit(string) => vec![string],
        Value::Array(list) => list.elements.iter().flat_map(of_item).collect(),
        _ => Vec::new(),
    }
}

pub(crate) fn urls_of_entry<'v, 'a>(entry: &'v Value<'a>) -> Vec<&'v StringLit<'a>> {
    let Value::Object(entry) = entry else { return urls(entry) };
    let variants = json::object(entry, "aigrette").and_then(|ours| json::field(ours, "variants"));
    // A `texture` has a URL, or an object with URLs, for each format of compression.
    let is_texture = json::string(entry, "type").is_some_and(|kind| kind.value == "texture");
    let formats = json::object(entry, "url").filter(|_| is_texture).into_iter().flat_map(|all| &all.properties);
    let formats = formats.flat_map(|format| match &format.value {
        Value::Object(inner) => URL_KEYS.iter().filter_map(|key| json::field(inner, key)).collect(),
        url => vec![url],
    });
    URL_KEYS.iter().filter_map(|key| json::field(entry, key)).chain(variants).chain(formats).flat_map(urls).collect()
}

impl JsonLinks {
    #[doc(hidden)]
    pub fn pack(&mut self, text: &str, top: &Object) -> Option<Role> {
        let (mut pack, (engine, objects)) = (Pack::from_json(text, top)?, Pack::objects(top)?);
        for (section, (_, object)) in pack.sections_mut().iter_mut().zip(objects) {
            self.own_names(object);
            let values: Vec<&Value> = match Section::list(engine, object) {
                Some(Value::Object(table)) => {
                    self.understood.extend(table.properties.iter().map(|alias| alias.range.start + 1));
                    table.properties.iter().map(|alias| &alias.value).collect()
                }
                list => list.and_then(Value::as_array).into_iter().flat_map(|list| &list.elements).collect(),
            };
            let (url_prefix, mount) = (section.url_prefix(None, None), section.mounted_at().to_owned());
            for (entry, value) in section.entries.iter_mut().zip(values) {
                let start = self.document.links.len();
                match engine {
                    Engine::Pixi => self.pixi_entry(entry, value, &mount, text),
                    _ => self.phaser_entry(entry, value, &url_prefix),
                }
                entry.links = start..self.document.links.len();
            }
        }
        Some(Role::Pack(Box::new(pack)))
    }

    /// Marks the fields that hold strings.
    fn own_names(&mut self, object: &Object) {
        let strings = object.properties.iter().filter_map(|field| field.value.as_string_lit());
        self.understood.extend(strings.map(|string| json::inside(string).start));
    }
}
