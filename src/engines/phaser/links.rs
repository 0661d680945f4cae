//! The URLs in an entry of a Phaser pack, and what Phaser relies on in each.

use crate::engines::pack::Entry;
use crate::engines::pack::links::urls_of_entry;
use crate::formats::json::{self, Value};
use crate::refs::link::{Base, Constraint, Link, Strength};
use crate::refs::readers::json::shapes::{JsonLinks, strings};

impl JsonLinks {
    pub(crate) fn phaser_entry(&mut self, entry: &Entry, value: &Value, url_prefix: &str) {
        let Some(object) = value.as_object() else { return };
        self.names(object, &["key", "type", "path", "baseURL", "extension"]);
        // Descriptors and animations may stand in the place of their URLs.
        let inline = ["atlasURL", "aigrette"].into_iter().chain((entry.kind() == "animation").then_some("url"));
        inline.filter_map(|key| json::field(object, key)).for_each(|names| self.all_names(names));
        let formats = json::object(object, "url").filter(|_| entry.kind() == "texture");
        for format in formats.into_iter().flat_map(|all| &all.properties).filter_map(|format| format.value.as_object())
        {
            self.names(format, &["type", "multiPath", "multiBaseURL"]);
        }
        let constraint = match entry.kind() {
            // Their pages are looked for in a folder that would not follow them.
            _ if entry.names_pages() || entry.multi_atlases().next().is_some() => Constraint::Folder,
            "binary" => Constraint::Encoding,
            _ if entry.is_of_known_kind() => Constraint::Nothing,
            _ => Constraint::Siblings,
        };
        // An image's list of two URLs is its picture and its normal map.
        let pairs =
            ["url", "textureURL"].into_iter().filter(|_| !matches!(entry.kind(), "audio" | "video" | "scripts"));
        let normals = pairs.filter_map(|key| strings(object, key).nth(1)).chain(strings(object, "normalMap"));
        let normals: Vec<usize> = normals.map(|url| url.range.start).collect();
        for url in urls_of_entry(value) {
            let link = self.strong(url, Base::Page);
            (link.prefix, link.constraint) = (
                url_prefix.to_owned(),
                if normals.contains(&url.range.start) { Constraint::Pixels } else { constraint },
            );
            if !url_prefix.is_empty() && link.url.starts_with('/') && !link.is_external() {
                // Phaser puts the one before the other all the same.
                link.url.remove(0);
            }
        }
        for (_, url) in entry.implied_urls() {
            let link = Link { prefix: url_prefix.to_owned(), ..Link::unplaced(url, Strength::Mention) };
            self.document.links.push(link);
        }
    }
}
