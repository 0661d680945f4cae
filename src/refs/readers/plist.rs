//! The page of a cocos2d atlas that Aigrette wrote.

use crate::formats::markup::{self, Node};
use crate::refs::link::{Document, Link, Role, Syntax};

pub(crate) fn read(bytes: &[u8]) -> Document {
    let (mut links, mut key) = (Vec::new(), &bytes[..0]);
    markup::walk(bytes, false, |node| match node {
        Node::Text(tag, span) if tag.name == "key" => key = &bytes[span],
        Node::Text(tag, span) if tag.name == "string" && key == b"textureFileName" => {
            let name = markup::unescape(&String::from_utf8_lossy(&bytes[span.clone()]));
            links.push(Link::new(span, name, Syntax::Markup));
            key = &[];
        }
        _ => {}
    });
    Document::new(Role::Descriptor, links)
}
