//! Tiled's maps, tilesets and templates, as JSON and as XML. An edit changes only the bytes of the values that it sets.

mod element;
mod json;
mod model;
mod to_json;
mod xml;

use std::borrow::Cow;

use self::element::Element;
pub use self::model::{Grid, Regrid, TiledFile, Tileset};
use crate::files::text;
use crate::{Diagnostic, Result};

/// The text, with spaces in the place of a byte order mark. Offsets in the text are then offsets in the file too.
fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let start = text::editable_from(bytes)
        .ok_or_else(|| Diagnostic::error("the file is UTF-16, and cannot be edited").help("save the file as UTF-8"))?;
    let decoded = text::decode(bytes)?;
    Ok(if start == 0 { decoded } else { Cow::Owned(" ".repeat(start) + &decoded) })
}

fn is_xml(text: &str) -> bool {
    text.trim_start().starts_with('<')
}

/// Reads a map, a tileset or a template.
pub fn read(bytes: &[u8]) -> Result<TiledFile> {
    let text = text_of(bytes)?;
    if is_xml(&text) { xml::read(&text) } else { json::read(&text) }
}

/// The file with new layouts for its tilesets. `changes` has an item for each of [`TiledFile::tilesets`].
pub fn regrid(bytes: &[u8], changes: &[Option<Regrid>]) -> Result<Vec<u8>> {
    let text = text_of(bytes)?;
    let edits = if is_xml(&text) { xml::regrid(&text, changes)? } else { json::regrid(&text, changes)? };
    Ok(text::splice(bytes, edits))
}

/// The map with the `tileset` in the place of its reference `source`. The paths in the tileset are rebased onto the map's folder.
pub fn embed(map: &[u8], source: &str, tileset: &[u8]) -> Result<Vec<u8>> {
    let (outer, inner) = (text_of(map)?, text_of(tileset)?);
    let rebase = |path: &str| rebased(path, source);
    let edits = match (is_xml(&outer), is_xml(&inner)) {
        (true, true) => xml::embed(&outer, source, &inner, &rebase)?,
        (false, true) => json::embed(&outer, source, to_json::tileset(&Element::parse(&inner)?)?, &rebase)?,
        (false, false) => json::embed(&outer, source, json::fields(&inner)?, &rebase)?,
        (true, false) => {
            return Err(Diagnostic::error("the map is XML, and the tileset is JSON")
                .help("save the tileset as a .tsx file, or the map as JSON"));
        }
    };
    Ok(text::splice(map, edits))
}

/// A path in the tileset file `source`, as a path from the folder of the map that names that file.
fn rebased(path: &str, source: &str) -> String {
    if path.is_empty() || path.starts_with('/') || super::url::is_external(path) {
        return path.to_owned();
    }
    let folder = source.rfind(['/', '\\']).map_or("", |slash| &source[..slash]);
    let mut parts = Vec::new();
    for part in folder.split(['/', '\\']).chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
