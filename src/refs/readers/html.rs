//! Finds what a page loads: the URLs in its attributes and styles, and the strings of its inline scripts.

use super::{css, mention, script};
use crate::formats::markup::{self, Attribute, Node, Tag};
use crate::refs::Use;
use crate::refs::link::{Constraint, Document, Link, Role, Syntax};

/// The values of `rel` under which a `<link>` loads a file, whose name then means nothing to anyone else.
const LOADING_RELS: &[&str] =
    &["stylesheet", "icon", "apple-touch-icon", "apple-touch-startup-image", "preload", "modulepreload", "prefetch"];

pub(crate) fn read(bytes: &[u8]) -> Document {
    let (mut page, mut base) = (Document::new(Role::Page, Vec::new()), None);
    markup::walk(bytes, true, |node| match node {
        Node::Tag(tag) if tag.name == "base" => base = base.take().or(tag.value("href").map(str::to_owned)),
        Node::Tag(tag) => {
            page.links.extend(tag.attributes.iter().flat_map(|attribute| links(tag, attribute, bytes)));
            let factor = tag
                .value("texture-scale-factor")
                .filter(|text| text.parse::<f64>().is_ok_and(|factor| factor > 0.0 && factor.is_finite()));
            page.uses.extend(factor.map(|factor| (Use::ScalesTextures, factor.to_owned())));
        }
        Node::Text(tag, span) => {
            let text = &bytes[span.clone()];
            let inner = match tag.name.as_str() {
                "script" if holds_code(tag) => script::read(text),
                "style" => css::read(text).into(),
                "script" | "noscript" | "textarea" | "xmp" => mention::read(text).into(),
                _ => return,
            };
            page.include(inner, |link| Some(link.shifted(span.start)));
        }
        // Old browsers load what conditional comments hold.
        Node::Comment(text) if text.starts_with(b"[if") => page.links.extend(mention::read(text)),
        Node::Comment(_) => {}
    });

    let base = base.unwrap_or_default();
    let prefix = &base[..base.rfind('/').map_or(0, |slash| slash + 1)];
    page.links.iter_mut().for_each(|link| prefix.clone_into(&mut link.prefix));
    page
}

/// The inline scripts, styles and event handlers of a page, of which a Content-Security-Policy may state the digests.
pub(crate) fn inline_code(bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut pieces = Vec::new();
    markup::walk(bytes, true, |node| match node {
        Node::Text(tag, span) if ["script", "style"].contains(&&*tag.name) => pieces.push(bytes[span].to_vec()),
        Node::Tag(tag) => {
            let code =
                tag.attributes.iter().filter(|attribute| attribute.name == "style" || attribute.name.starts_with("on"));
            pieces.extend(code.map(|attribute| attribute.value.clone().into_bytes()));
        }
        _ => {}
    });
    pieces
}

/// False for a `<script>` that holds a template or a shader.
fn holds_code(tag: &Tag) -> bool {
    let kind = tag.value("type").unwrap_or_default().to_lowercase();
    kind.is_empty() || ["script", "module", "json", "importmap"].iter().any(|word| kind.contains(word))
}

fn links(tag: &Tag, attribute @ Attribute { name, value, span }: &Attribute, bytes: &[u8]) -> Vec<Link> {
    let url = value.trim();
    let loads = match name.as_str() {
        "href" if tag.name == "link" => {
            let rel = tag.value("rel").unwrap_or_default().to_lowercase();
            rel.split_whitespace().any(|word| LOADING_RELS.contains(&word))
        }
        name => name == "src" || name == "poster" || name == "data" && tag.name == "object",
    };
    let inner = match name.as_str() {
        _ if loads && !url.is_empty() && !url.starts_with('#') => {
            return vec![Link { constraint: constraint(tag), ..Link::of_attribute(attribute) }];
        }
        "srcset" | "imagesrcset" => {
            candidates(value).into_iter().map(|link| Link { constraint: constraint(tag), ..link }).collect()
        }
        "style" => css::read(value.as_bytes()),
        _ if name.starts_with("on") && tag.name != "meta" => {
            script::read(value.as_bytes()).links.into_iter().map(Link::displaced).collect()
        }
        _ if name.starts_with("data-") && !value.contains(['"', '\'', '(', ',']) => {
            return Link::weak(span.clone(), url, Syntax::Markup).into_iter().collect();
        }
        _ => return mention::read(value.as_bytes()),
    };
    // Behind a character reference the offsets in the value are no longer those in the file.
    let is_plain = bytes[span.clone()] == *value.as_bytes();
    inner.into_iter().map(|link| if is_plain { link.shifted(span.start) } else { link.displaced() }).collect()
}

fn constraint(tag: &Tag) -> Constraint {
    if tag.value("integrity").is_some() {
        Constraint::Contents
    } else if tag.value("type").is_some()
        || tag
            .value("rel")
            .is_some_and(|rel| ["icon", "startup-image"].iter().any(|word| rel.to_lowercase().contains(word)))
    {
        Constraint::Format
    } else {
        Constraint::Nothing
    }
}

/// The URLs of a `srcset`. Each runs up to a space, and may hold commas but not end in one.
fn candidates(list: &str) -> Vec<Link> {
    let (mut links, mut rest) = (Vec::new(), list);
    loop {
        rest = rest.trim_start_matches(|c: char| c == ',' || c.is_ascii_whitespace());
        let Some(word) = rest.split_ascii_whitespace().next() else { return links };
        let (start, url) = (list.len() - rest.len(), word.trim_end_matches(','));
        links.push(Link::new(start..start + url.len(), url, Syntax::Bare));
        rest = rest[url.len()..].split_once(',').map_or("", |(_, next)| next);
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

    #[test]
    fn each_candidate_of_a_srcset_and_each_url_of_a_style_is_a_link() {
        let page = "<img srcset=' a.png 1x,b,c.png 2x , d.png,, data:image/png;base64,AA== 3x' style='x: url(e.png)'>\
                    <style>p { x: url( \"f.png\" ) }</style><p style='x: url(&quot;g.png&quot;)'>";
        let links = read(page.as_bytes()).links;
        let found = |strength| links.iter().filter(move |link| link.strength == strength);
        let strong: Vec<_> = found(Strength::Strong).map(|link| &page[link.span.clone()]).collect();
        assert_eq!(strong, ["a.png", "b,c.png", "d.png", "data:image/png;base64,AA==", "e.png", "f.png"]);
        assert!(found(Strength::Mention).any(|link| link.url == "g.png"));
    }
}
