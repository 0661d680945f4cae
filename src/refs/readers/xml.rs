//! Tells XML formats apart by their first tag: Tiled's files, BMFont's fonts, Starling's atlases and particles, and
//! Egret's skins. Other values in them may pin files.

use super::markup::{self, Attribute, Node, Tag};
use super::{mention, skin};
use crate::formats::names;
use crate::refs::link::{Document, Link, Role, Strength};

/// The first tags of a format, and its fields that hold paths: each a tag and an attribute.
type Format = (&'static [&'static str], &'static [(&'static str, &'static str)], Strength);

const FORMATS: [Format; 4] = [
    (
        &["map", "tileset", "template"],
        &[("image", "source"), ("tileset", "source"), ("object", "template")],
        Strength::Strong,
    ),
    (&["font"], &[("page", "file")], Strength::Strong),
    (&["textureatlas"], &[("textureatlas", "imagepath")], Strength::Advisory),
    (&["particleemitterconfig"], &[("texture", "name")], Strength::Advisory),
];

/// `None` when the file is of none of these formats.
pub(super) fn read(bytes: &[u8]) -> Option<Document> {
    let mut first = None;
    // The first tag comes early, unless a long comment stands before it.
    for start in [&bytes[..bytes.len().min(4096)], bytes] {
        if first.is_none() {
            markup::walk(start, false, |node| {
                if let (Node::Tag(tag), None) = (node, &first) {
                    first = Some((tag.name.clone(), skin::is_root(tag)));
                }
            });
        }
    }
    let (root, is_skin) = first?;
    if is_skin {
        return Some(skin::read(bytes));
    }
    let format = FORMATS.iter().find(|(roots, ..)| roots.contains(&root.as_str()))?;
    let mut links = Vec::new();
    markup::walk(bytes, false, |node| match node {
        Node::Tag(tag) => tag.attributes.iter().for_each(|attribute| links.extend(links_of(format, tag, attribute))),
        Node::Text(_, span) => links.extend(mention::read(&bytes[span])),
        Node::Comment(text) if text.starts_with(b"[CDATA[") => links.extend(mention::read(text)),
        Node::Comment(_) => {}
    });
    Some(Document::new(Role::Descriptor, links))
}

fn links_of(&(_, fields, strength): &Format, tag: &Tag, attribute: &Attribute) -> Vec<Link> {
    let value = attribute.value.trim();
    if value.is_empty() || !fields.contains(&(&tag.name, &attribute.name)) {
        return mention::read(value.as_bytes());
    }
    let by_name = (strength == Strength::Advisory).then(|| Link::unplaced(names::derived(value), Strength::Companion));
    [Link { strength, ..attribute.link() }].into_iter().chain(by_name).collect()
}
