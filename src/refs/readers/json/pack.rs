//! The URLs of Phaser's packs and Pixi's manifests. Both resolve against the page.

use super::shapes::{Found, strings};
use crate::formats::json::{self, Object, StringLit, Value};
use crate::formats::pack::{Engine, Entry, Pack, Section, URL_KEYS};
use crate::formats::url;
use crate::refs::link::{Base, Hold, Link, Role, Strength};

/// A pattern such as `a.{webp,png}` is followed into this many URLs.
const MOST_SPELLINGS: usize = 256;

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

fn urls_of_entry<'v, 'a>(entry: &'v Value<'a>) -> Vec<&'v StringLit<'a>> {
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

/// What Pixi makes of a URL that has lists in braces.
fn spellings(pattern: &str) -> Vec<String> {
    let (mut whole, mut open) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(text) = open.pop().filter(|_| whole.len() + open.len() < MOST_SPELLINGS) {
        match text.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?))) {
            Some((head, (list, tail))) => open.extend(list.split(',').map(|item| [head, item, tail].concat())),
            None => whole.push(text),
        }
    }
    // A pattern with too many spellings stands for all that starts as it does.
    if whole.len() + open.len() >= MOST_SPELLINGS { Vec::new() } else { whole }
}

impl Found {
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
            let (way, mount) = (section.way(None, None), section.mounted_at().to_owned());
            for (entry, value) in section.entries.iter_mut().zip(values) {
                let start = self.document.links.len();
                match engine {
                    Engine::Phaser => self.phaser_entry(entry, value, &way),
                    Engine::Pixi => self.pixi_entry(entry, value, &mount, text),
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

    fn phaser_entry(&mut self, entry: &Entry, value: &Value, way: &str) {
        let Some(object) = value.as_object() else { return };
        self.names(object, &["key", "type", "path", "baseURL", "extension"]);
        // Descriptors and animations may stand in the place of their URLs.
        let inline = ["atlasURL", "aigrette"].into_iter().chain((entry.kind() == "animation").then_some("url"));
        inline.filter_map(|key| json::field(object, key)).for_each(|names| self.all_names(names));
        let hold = match entry.kind() {
            // Their pages are looked for in a folder that would not follow them.
            _ if entry.names_pages() => Hold::Folder,
            "binary" => Hold::Encoding,
            _ if entry.is_of_known_kind() => Hold::Nothing,
            _ => Hold::Siblings,
        };
        // An image's list of two URLs is its picture and its normal map.
        let pairs =
            ["url", "textureURL"].into_iter().filter(|_| !matches!(entry.kind(), "audio" | "video" | "scripts"));
        let normals = pairs.filter_map(|key| strings(object, key).nth(1)).chain(strings(object, "normalMap"));
        let normals: Vec<usize> = normals.map(|url| url.range.start).collect();
        for url in urls_of_entry(value) {
            let link = self.strong(url, Base::Page);
            (link.prefix, link.hold) =
                (way.to_owned(), if normals.contains(&url.range.start) { Hold::Pixels } else { hold });
            if !way.is_empty() && link.url.starts_with('/') && !link.is_external() {
                // Phaser puts the one before the other all the same.
                link.url.remove(0);
            }
        }
        for (_, url) in entry.implied_urls() {
            let link = Link { prefix: way.to_owned(), ..Link::unplaced(url, Strength::Mention) };
            self.document.links.push(link);
        }
    }

    fn pixi_entry(&mut self, entry: &Entry, value: &Value, mount: &str, text: &str) {
        value.as_object().into_iter().for_each(|object| self.names(object, &["alias", "name"]));
        for string in urls_of_entry(value) {
            let link = self.strong(string, Base::Page);
            if link.url.starts_with(mount) && text[link.span.clone()].starts_with(mount) {
                (link.span.start, link.url) = (link.span.start + mount.len(), link.url[mount.len()..].to_owned());
            }
            let extension = url::split(&link.url).0.rsplit('.').next().unwrap_or_default().to_lowercase();
            // Pixi names a font after its file.
            if ["ttf", "otf", "woff", "woff2"].contains(&&*extension) && entry.fields()["data"]["family"].is_null() {
                link.strength = Strength::Mention;
            }
            if link.url.contains('{') {
                let spelt = spellings(&link.url).into_iter().map(|url| Link::unplaced(url, Strength::Mention));
                let mut spelt: Vec<Link> = spelt.collect();
                let start = link.url.split('{').next().unwrap_or_default();
                spelt.extend(spelt.is_empty().then(|| Link::unplaced(format!("{start}*"), Strength::Computed)));
                self.document.links.pop();
                self.document.links.extend(spelt);
            }
        }
    }
}
