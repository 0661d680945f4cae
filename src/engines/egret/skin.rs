//! Egret's `.exml` skins. They name the images that they show, and say which of them stretch or repeat.

use crate::formats::markup::{self, Attribute, Node, Tag};
use crate::refs::Use;
use crate::refs::link::{Document, Link, Strength};
use crate::refs::readers::{mention, script};
use crate::refs::symbols::SymbolValue;

pub(crate) fn read(bytes: &[u8]) -> Document {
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
    for attribute in &tag.attributes {
        let (value, property) = (attribute.value.trim(), property(attribute));
        let is_skin = property == "skinname" && value.to_lowercase().ends_with(".exml");
        if let Some(binding) = value.strip_prefix('{') {
            skin.embed(script::read(binding.as_bytes()));
        } else if is_skin || ["source", "icon", "font"].contains(&property) && !value.is_empty() {
            skin.uses.extend(stretches.then(|| (Use::Stretches, value.to_owned())));
            // Code knows the image by the `id` of its part, and may give it a grid.
            skin.symbols.held.extend(tag.value("id").map(|id| (id.to_owned(), SymbolValue::Text(value.to_owned()))));
            skin.links.push(Link { strength: Strength::NameOrPath, ..Link::of_attribute(attribute).against_page() });
        } else {
            skin.links.extend(mention::read(value.as_bytes()));
        }
    }
}

/// The name without its state, as in `source.down`.
fn property(attribute: &Attribute) -> &str {
    attribute.name.split('.').next().unwrap_or_default()
}
