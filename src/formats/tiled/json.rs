//! Reads and edits Tiled's JSON: `.tmj`, `.tsj`, `.tj` and `.json` files.

use serde_json::Map;

use super::model::{Edits, Grid, Regrid, TiledFile, Tileset, no_tileset};
use crate::formats::json::{self, Object, Value};
use crate::texture::Size;
use crate::{Diagnostic, Result};

type Fields = Map<String, serde_json::Value>;

/// Tiled writes `version` as a number or as a string.
fn number(object: &Object, key: &str) -> Option<f64> {
    match json::field(object, key)? {
        Value::NullKeyword(_) => None,
        Value::NumberLit(number) => Some(number.value.parse().unwrap_or(f64::NAN)),
        Value::StringLit(text) if key == "version" => text.value.parse().ok(),
        _ => Some(f64::NAN),
    }
}

fn text_field(object: &Object, key: &str) -> Option<String> {
    json::string(object, key).map(|text| text.value.to_string()).filter(|text| !text.is_empty())
}

/// The items of a map's `tilesets`, or the file itself if it is a tileset.
fn tilesets<'v, 'a>(top: &'v Value<'a>) -> Vec<&'v Object<'a>> {
    match top.as_object() {
        Some(map) if let Some(list) = json::array(map, "tilesets") => {
            list.elements.iter().filter_map(Value::as_object).collect()
        }
        other => Vec::from_iter(other.filter(|top| json::field(top, "layers").is_none())),
    }
}

fn cut_tilesets<'v, 'a>(top: &'v Value<'a>) -> impl Iterator<Item = &'v Object<'a>> {
    tilesets(top).into_iter().filter(|set| text_field(set, "image").is_some())
}

/// `cut` has the offsets of the tilesets whose `image` is not wanted.
fn other_paths(value: &Value, cut: &[usize], paths: &mut Vec<String>) {
    match value {
        Value::Array(list) => list.elements.iter().for_each(|item| other_paths(item, cut, paths)),
        Value::Object(object) => {
            paths.extend(text_field(object, "image").filter(|_| cut.binary_search(&object.range.start).is_err()));
            paths.extend(
                text_field(object, "value").filter(|_| text_field(object, "type").is_some_and(|own| own == "file")),
            );
            object.properties.iter().for_each(|property| other_paths(&property.value, cut, paths));
        }
        _ => {}
    }
}

pub(super) fn read(text: &str) -> Result<TiledFile> {
    let top = json::parse(text)?;
    let is_map = top.as_object().is_some_and(|top| json::field(top, "tilesets").is_some());
    let mut file = TiledFile { is_json: true, is_map, ..TiledFile::default() };
    for set in cut_tilesets(&top) {
        let grid = Grid::checked(["tilewidth", "tileheight", "margin", "spacing"].map(|key| (key, number(set, key))));
        let [w, h] = ["imagewidth", "imageheight"].map(|key| number(set, key));
        file.tilesets.push(Tileset {
            name: text_field(set, "name").unwrap_or_default(),
            image: text_field(set, "image").unwrap_or_default(),
            image_size: w.zip(h).map(|(w, h)| Size { w: w as u32, h: h as u32 }),
            grid: grid.map_err(|error| error.at(text, set.range.start))?,
            has_color_key: text_field(set, "transparentcolor").is_some(),
        });
    }
    file.external.extend(tilesets(&top).into_iter().filter(|_| is_map).filter_map(|set| text_field(set, "source")));
    let cut: Vec<usize> = cut_tilesets(&top).map(|set| set.range.start).collect();
    other_paths(&top, &cut, &mut file.other_paths);
    Ok(file)
}

pub(super) fn regrid(text: &str, changes: &[Option<Regrid>]) -> Result<Edits> {
    let (top, mut edits) = (json::parse(text)?, Edits::new());
    for (set, change) in cut_tilesets(&top).zip(changes) {
        let Some(Regrid { margin, spacing, image_size: Size { w, h } }) = *change else { continue };
        let values = [("imagewidth", w), ("imageheight", h), ("margin", margin), ("spacing", spacing)];
        edits.extend(values.map(|(key, value)| json::set_in_layout(text, set, key, &value.into())));
    }
    Ok(edits)
}

/// The fields of a tileset file.
pub(super) fn fields(text: &str) -> Result<Fields> {
    let fields: Fields = serde_json::from_str(&json::make_strict(text)?.0).map_err(|_| no_tileset())?;
    (fields.contains_key("tilewidth") && !fields.contains_key("layers")).then_some(fields).ok_or_else(no_tileset)
}

fn rebase_paths(fields: &mut Fields, rebase: &dyn Fn(&str) -> String) {
    let is_file = fields.get("type").is_some_and(|kind| kind == "file");
    for (key, value) in fields {
        match value {
            serde_json::Value::String(path) if key == "image" || key == "template" || is_file && key == "value" => {
                *path = rebase(path)
            }
            serde_json::Value::Array(list) => {
                list.iter_mut().filter_map(|item| item.as_object_mut()).for_each(|item| rebase_paths(item, rebase))
            }
            // The members of a class have the user's own names, and no types.
            serde_json::Value::Object(inner) if key != "value" => rebase_paths(inner, rebase),
            _ => {}
        }
    }
}

/// Tiled 1.2 changed how tiles and their properties are stored. Phaser goes by the version of the map, and would lose them.
fn check_versions(map: &Object, tileset: &Fields) -> Result<()> {
    let Some(is_map_new) = number(map, "version").map(|version| version > 1.0) else { return Ok(()) };
    let is_tileset_new = match tileset.get("tiles").or(tileset.get("tileproperties")) {
        Some(tiles) if tileset.contains_key("image") => tiles.is_array(),
        _ => is_map_new,
    };
    let older = if is_map_new { "tileset" } else { "map" };
    (is_map_new == is_tileset_new).then_some(()).ok_or_else(|| {
        Diagnostic::error(format!(
            "the {older} is in the format of Tiled 1.1, which stores tile properties in another way"
        ))
        .help(format!("save the {older} again with Tiled 1.2 or later"))
    })
}

pub(super) fn embed(map: &str, source: &str, mut tileset: Fields, rebase: &dyn Fn(&str) -> String) -> Result<Edits> {
    let (top, mut edits) = (json::parse(map)?, Edits::new());
    top.as_object().map_or(Ok(()), |map| check_versions(map, &tileset))?;
    // These describe a whole file.
    tileset.retain(|key, _| !["type", "version", "tiledversion", "editorsettings"].contains(&key.as_str()));
    rebase_paths(&mut tileset, rebase);
    for reference in tilesets(&top).into_iter().filter(|set| text_field(set, "source").as_deref() == Some(source)) {
        let Some(property) = reference.properties.iter().rfind(|one| one.name.as_str() == "source") else { continue };
        let (gap, colon) = json::layout_of(map, property);
        let written = |value: &serde_json::Value| match gap.contains('\n') {
            true => format!("{value:#}").replace('\n', gap),
            false => value.to_string(),
        };
        let fields = tileset.iter().filter(|(key, _)| json::field(reference, key).is_none());
        let fields: Vec<String> =
            fields.map(|(key, value)| [&json::quote(key), colon, &written(value)].concat()).collect();
        edits.extend((!fields.is_empty()).then(|| (json::span(property), fields.join(&format!(",{gap}")))));
    }
    Ok(edits)
}
