//! Reads and edits `.tmx`, `.tsx` and `.tx` files.

use std::ops::Range;

use super::element::Element;
use super::model::{Edits, Grid, Regrid, TiledFile, Tileset, no_tileset};
use crate::Result;
use crate::files::text::splice;
use crate::formats::markup::Attribute;
use crate::texture::Size;

/// Each tileset that is cut from one image, with its `<image>`.
fn cut_tilesets(root: &Element) -> impl Iterator<Item = (&Element, &Element)> {
    let all = [root].into_iter().chain(&root.children).filter(|element| element.name == "tileset");
    all.filter_map(|set| Some((set, set.children_named("image").find(|image| image.value("source").is_some())?)))
}

/// The attribute of this element that holds the path of an image, a template or another file.
fn path_in(element: &Element) -> Option<&Attribute> {
    match element.name.as_str() {
        "image" => element.attribute("source"),
        "object" => element.attribute("template"),
        "property" | "item" if element.value("type") == Some("file") => element.attribute("value"),
        _ => None,
    }
}

pub(super) fn read(text: &str) -> Result<TiledFile> {
    let root = Element::parse(text)?;
    let mut file = TiledFile { is_map: root.name == "map", ..TiledFile::default() };
    for (set, image) in cut_tilesets(&root) {
        let stated = |name: &str| set.attributes.iter().find(|attribute| attribute.name == name);
        let field = |name| (name, stated(name).map(|attribute| attribute.value.trim().parse().unwrap_or(f64::NAN)));
        let grid = Grid::checked(["tilewidth", "tileheight", "margin", "spacing"].map(field));
        let [w, h] = ["width", "height"].map(|name| image.value(name)?.parse().ok());
        file.tilesets.push(Tileset {
            name: set.value("name").unwrap_or_default().to_owned(),
            image: image.value("source").unwrap_or_default().to_owned(),
            image_size: w.zip(h).map(|(w, h)| Size { w, h }),
            grid: grid.map_err(|error| error.at(text, set.span.start))?,
            has_color_key: image.value("trans").is_some(),
        });
    }
    file.external.extend(root.children_named("tileset").filter_map(|set| set.value("source")).map(str::to_owned));
    let cut: Vec<usize> = cut_tilesets(&root).map(|(_, image)| image.span.start).collect();
    root.walk(&mut |element| {
        let path = path_in(element).filter(|_| cut.binary_search(&element.span.start).is_err());
        file.other_paths.extend(path.map(|path| path.value.clone()));
    });
    Ok(file)
}

fn set(element: &Element, name: &str, value: u32) -> (Range<usize>, String) {
    match element.attribute(name) {
        Some(attribute) => (attribute.span.clone(), value.to_string()),
        None => (element.attributes_end..element.attributes_end, format!(" {name}=\"{value}\"")),
    }
}

pub(super) fn regrid(text: &str, changes: &[Option<Regrid>]) -> Result<Edits> {
    let (root, mut edits) = (Element::parse(text)?, Edits::new());
    for ((tileset, image), change) in cut_tilesets(&root).zip(changes) {
        let Some(Regrid { margin, spacing, image_size }) = *change else { continue };
        edits.extend([set(tileset, "spacing", spacing), set(tileset, "margin", margin)]);
        edits.extend([set(image, "width", image_size.w), set(image, "height", image_size.h)]);
    }
    Ok(edits)
}

fn escape(value: &str) -> String {
    value.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\'', "&apos;")
}

pub(super) fn embed(map: &str, source: &str, tileset: &str, rebase: &dyn Fn(&str) -> String) -> Result<Edits> {
    let (outer, inner) = (Element::parse(map)?, Element::parse(tileset)?);
    (inner.name == "tileset").then_some(()).ok_or_else(no_tileset)?;
    let mut edits = vec![(inner.span.end..tileset.len(), String::new())];
    inner.walk(&mut |element| {
        edits.extend(path_in(element).map(|path| (path.span.clone(), escape(&rebase(&path.value)))))
    });

    let embedded = |reference: &Element| {
        // A version belongs to a whole file, and an embedded tileset has none.
        let own = inner.attributes.iter().filter(|one| !["version", "tiledversion", "firstgid"].contains(&&*one.name));
        let kept = reference.attributes.iter().filter(|one| one.name != "source" && inner.value(&one.name).is_none());
        let tag: String = kept.chain(own).map(|one| format!(" {}=\"{}\"", one.name, escape(&one.value))).collect();
        let start_tag = (0..inner.attributes_end, format!("<tileset{tag}"));
        let text = splice(tileset.as_bytes(), edits.iter().cloned().chain([start_tag]).collect());
        (reference.span.clone(), String::from_utf8_lossy(&text).into_owned())
    };
    Ok(outer.children_named("tileset").filter(|set| set.value("source") == Some(source)).map(embedded).collect())
}
