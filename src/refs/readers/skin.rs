//! Egret's `.exml` skins. They name the images that they show, and say which of them stretch or repeat.

use super::markup::{self, Attribute, Node, Tag};
use super::{mention, pattern};
use crate::refs::link::{Document, Link, Strength, Use};

pub(super) fn is_root(tag: &Tag) -> bool {
    tag.attributes.iter().any(|attribute| attribute.value.contains("ns.egret.com"))
}

pub(super) fn read(bytes: &[u8]) -> Document {
    let mut skin = Document::default();
    markup::walk(bytes, false, |node| match node {
        Node::Tag(tag) => read_tag(tag, &mut skin),
        Node::Text(_, span) => skin.links.extend(mention::read(&bytes[span])),
        Node::Comment(_) => {}
    });
    skin
}

fn read_tag(tag: &Tag, skin: &mut Document) {
    let stretches = tag.attributes.iter().any(|attribute| match property(attribute) {
        "scale9grid" => true,
        "fillmode" => attribute.value != "scale",
        _ => false,
    });
    // A value in braces is bound to data.
    for attribute in tag.attributes.iter().filter(|attribute| !attribute.value.starts_with('{')) {
        let value = attribute.value.trim();
        if !["source", "icon", "font"].contains(&property(attribute)) || value.is_empty() {
            skin.links.extend(mention::read(value.as_bytes()));
            continue;
        }
        let ways = [Use::Shows].into_iter().chain(stretches.then_some(Use::Stretches));
        skin.uses.extend(ways.map(|how| (how, value.to_owned())));
        if value.contains(['/', '\\']) || pattern::has_extension(value) {
            skin.links.push(Link { strength: Strength::NameOrPath, ..attribute.link().against_page() });
        }
    }
}

/// The name without its state, as in `source.down`.
fn property(attribute: &Attribute) -> &str {
    attribute.name.split('.').next().unwrap_or_default()
}
