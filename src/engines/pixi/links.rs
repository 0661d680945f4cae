//! The URLs in an entry of a Pixi manifest.

use crate::engines::pack::Entry;
use crate::engines::pack::links::urls_of_entry;
use crate::formats::json::Value;
use crate::formats::{FileFormat, url};
use crate::refs::link::{Base, Link, Strength};
use crate::refs::readers::json::shapes::JsonLinks;

/// A pattern such as `a.{webp,png}` is followed into this many URLs.
const MOST_SPELLINGS: usize = 256;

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

impl JsonLinks {
    pub(crate) fn pixi_entry(&mut self, entry: &Entry, value: &Value, mount: &str, text: &str) {
        value.as_object().into_iter().for_each(|object| self.names(object, &["alias", "name"]));
        for string in urls_of_entry(value) {
            let link = self.strong(string, Base::Page);
            if link.url.starts_with(mount) && text[link.span.clone()].starts_with(mount) {
                (link.span.start, link.url) = (link.span.start + mount.len(), link.url[mount.len()..].to_owned());
            }
            let extension = url::split(&link.url).0.rsplit('.').next().unwrap_or_default();
            // Pixi names a font after its file.
            if FileFormat::Font.has_extension(extension) && entry.fields()["data"]["family"].is_null() {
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
