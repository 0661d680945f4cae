//! Finds what a page loads: the URLs in its attributes, and the strings of its inline scripts.

use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

use super::{mention, script};
use crate::refs::link::{Document, Hold, Link, Role, Syntax};

/// The values of `rel` under which a `<link>` loads a file, whose name then means nothing to anyone else.
const LOADING_RELS: &[&str] = &["stylesheet", "icon", "apple-touch-icon", "preload", "modulepreload", "prefetch"];

#[derive(Default)]
struct Page {
    /// The last start tag, until an end tag follows.
    tag: String,
    attributes: Vec<Attribute>,
    base: Option<String>,
    links: Vec<Link>,
}

struct Attribute {
    name: String,
    value: String,
    span: Range<usize>,
}

pub(super) fn read(bytes: &[u8]) -> Document {
    let mut page = Page::default();
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span<usize>| -> Option<()> {
        page.event(&event, span.start..span.end, bytes);
        None
    });
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(bytes, emitter).for_each(drop);

    let base = page.base.unwrap_or_default();
    let prefix = &base[..base.rfind('/').map_or(0, |slash| slash + 1)];
    page.links.iter_mut().for_each(|link| prefix.clone_into(&mut link.prefix));
    Document { role: Role::Page, links: page.links }
}

impl Page {
    fn event(&mut self, event: &CallbackEvent, span: Range<usize>, bytes: &[u8]) {
        let lossy = |text: &[u8]| String::from_utf8_lossy(text).into_owned();
        match *event {
            CallbackEvent::OpenStartTag { name } => (self.tag, self.attributes) = (lossy(name), Vec::new()),
            CallbackEvent::AttributeName { name } => {
                self.attributes.push(Attribute { name: lossy(name), value: String::new(), span });
            }
            CallbackEvent::AttributeValue { value } => {
                if let Some(attribute) = self.attributes.last_mut() {
                    (attribute.value, attribute.span) = (lossy(value), span);
                }
            }
            CallbackEvent::CloseStartTag { .. } => self.start_tag(bytes),
            CallbackEvent::EndTag { .. } => self.tag.clear(),
            CallbackEvent::String { value } => match (self.tag.as_str(), bytes.get(span.clone())) {
                ("script", Some(code)) if self.holds_code() => {
                    self.links.extend(script::read(code).into_iter().map(|link| link.shifted(span.start)))
                }
                ("script" | "style" | "noscript", _) => self.links.extend(mention::read(value)),
                _ => {}
            },
            // Old browsers load what conditional comments hold.
            CallbackEvent::Comment { value } if value.starts_with(b"[if") => self.links.extend(mention::read(value)),
            _ => {}
        }
    }

    /// False for a `<script>` that holds a template or a shader.
    fn holds_code(&self) -> bool {
        let kind = self.value_of("type").unwrap_or_default().to_lowercase();
        kind.is_empty() || ["script", "module", "json", "importmap"].iter().any(|word| kind.contains(word))
    }

    fn value_of(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.value.as_str())
    }

    fn start_tag(&mut self, bytes: &[u8]) {
        let rel = self.value_of("rel").unwrap_or_default().to_lowercase();
        let loading_link = self.tag == "link" && rel.split_whitespace().any(|word| LOADING_RELS.contains(&word));
        let hold = if self.value_of("integrity").is_some() { Hold::Contents } else { Hold::Nothing };
        for Attribute { name, value, span } in &self.attributes {
            let url = value.trim();
            let loads = name == "src"
                || name == "poster"
                || name == "href" && loading_link
                || name == "data" && self.tag == "object";
            if self.tag == "base" && name == "href" {
                self.base.get_or_insert_with(|| url.to_owned());
            } else if loads && !url.is_empty() && !url.starts_with('#') && bytes.get(span.clone()).is_some() {
                self.links.push(Link { hold, ..Link::new(span.clone(), url, Syntax::Markup) });
            } else if name.starts_with("data-") && !value.contains(['"', '\'', '(', ',']) {
                self.links.extend(Link::weak(span.clone(), url, Syntax::Markup));
            } else {
                self.links.extend(mention::read(value.as_bytes()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::refs::link::Strength;

    #[test]
    fn spans_cover_exactly_the_written_url() {
        let page = "<!doctype html>\r\n<!-- <img src=x.png> -->\r\n<title>鹭 <img src=y.png></title>\
                    <IMG alt SRC = 'a.png'><img src=b.png><img src=c.png alt=x><img src=\"&#100;&amp;.png?a&amp;\">\
                    <link href=\"e.css\" rel=stylesheet><script>\r\nif (a<b) f('<p>', \"g.json\")\r\n</script>";
        let links = read(page.as_bytes()).links;
        let rewritable = links.iter().filter(|link| link.strength != Strength::Mention);
        let found: Vec<_> = rewritable.map(|link| (&page[link.span.clone()], link.url.as_str())).collect();
        let same = |url| (url, url);
        let escaped = ("&#100;&amp;.png?a&amp;", "d&.png?a&");
        assert_eq!(found, [same("a.png"), same("b.png"), same("c.png"), escaped, same("e.css"), same("g.json")]);
    }
}
