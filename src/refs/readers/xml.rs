//! The paths in XML formats: Tiled's files, BMFont's fonts, and Starling's atlases and particles. Other values in them may
//! pin files.

use super::mention;
use crate::engines::egret::names;
use crate::formats::FileFormat;
use crate::formats::markup::{self, Attribute, Node, Tag};
use crate::refs::link::{Document, Link, Role, Strength};

/// The fields of a format that hold paths, each a tag and an attribute, and how far loaders rely on those.
type Format = (&'static [(&'static str, &'static str)], Strength);

/// `None` when the file is of none of these formats.
pub(crate) fn read(format: FileFormat, bytes: &[u8]) -> Option<Document> {
    let format: &Format = match format {
        FileFormat::TiledXml => {
            &(&[("image", "source"), ("tileset", "source"), ("object", "template")], Strength::Strong)
        }
        FileFormat::XmlFont => &(&[("page", "file")], Strength::Strong),
        FileFormat::StarlingAtlas => &(&[("textureatlas", "imagepath")], Strength::Advisory),
        FileFormat::XmlParticles => &(&[("texture", "name")], Strength::Advisory),
        _ => return None,
    };
    let mut pages = Vec::new();
    let mut links = Vec::new();
    markup::walk(bytes, false, |node| match node {
        // A font's pages count in the order of their ids.
        Node::Tag(tag) if tag.name == "page" => {
            let id = tag.value("id").and_then(|id| id.parse::<u32>().ok());
            pages.extend(
                tag.attributes.iter().flat_map(|attribute| links_of(format, tag, attribute)).map(|link| (id, link)),
            );
        }
        Node::Tag(tag) => tag.attributes.iter().for_each(|attribute| links.extend(links_of(format, tag, attribute))),
        Node::Text(_, span) => links.extend(mention::read(&bytes[span])),
        Node::Comment(text) if text.starts_with(b"[CDATA[") => links.extend(mention::read(text)),
        Node::Comment(_) => {}
    });
    pages.sort_by_key(|&(id, _)| id);
    links.extend(pages.into_iter().map(|(_, link)| link));
    Some(Document::new(Role::Descriptor, links))
}

fn links_of(&(fields, strength): &Format, tag: &Tag, attribute: &Attribute) -> Vec<Link> {
    let value = attribute.value.trim();
    if value.is_empty() || !fields.contains(&(&tag.name, &attribute.name)) {
        return mention::read(value.as_bytes());
    }
    let by_name = (strength == Strength::Advisory).then(|| Link::unplaced(names::derived(value), Strength::Companion));
    [Link { strength, ..Link::of_attribute(attribute) }].into_iter().chain(by_name).collect()
}
