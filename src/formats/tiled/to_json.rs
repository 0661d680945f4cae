//! Converts a `.tsx` tileset to the fields that Tiled's JSON export gives it. An element that has no known JSON form is an
//! error, so that nothing is lost in silence.

use serde_json::{Map, Value, json};

use super::element::Element;
use super::model::no_tileset;
use crate::formats::json::number;
use crate::{Diagnostic, Result};

type Fields = Map<String, Value>;

const NUMBERS: &str = "tilewidth tileheight spacing margin tilecount columns id gid x y width height rotation opacity \
    probability tile tileid duration offsetx offsety parallaxx parallaxy pixelsize";
const FLAGS: &str =
    "visible locked hflip vflip rotate preferuntransformed wrap bold italic underline strikeout kerning";

pub(super) fn tileset(root: &Element) -> Result<Fields> {
    (root.name == "tileset").then(|| fields_of(root)).ok_or_else(no_tileset)?
}

fn numeric(text: &str) -> Value {
    text.trim()
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
        .map_or_else(|| text.into(), |value| number(value).into())
}

/// What XML leaves out and JSON states. An object that comes from a template states only what it overrides.
fn defaults(element: &Element) -> Value {
    match element.name.as_str() {
        "tileset" => json!({ "margin": 0, "spacing": 0 }),
        "objectgroup" => {
            json!({ "type": "objectgroup", "name": "", "opacity": 1, "visible": true, "x": 0, "y": 0, "objects": [] })
        }
        "object" if element.value("template").is_none() => {
            json!({ "name": "", "type": "", "x": 0, "y": 0, "width": 0, "height": 0, "rotation": 0, "visible": true })
        }
        "wangset" => json!({ "colors": [], "wangtiles": [] }),
        _ => Value::Null,
    }
}

fn fields_of(element: &Element) -> Result<Fields> {
    let mut fields = Fields::new();
    for attribute in &element.attributes {
        let (name, text) = (attribute.name.as_str(), attribute.value.as_str());
        let value = match name {
            // A corner that has no terrain is empty in XML.
            "terrain" | "wangid" => text.split(',').map(|id| numeric(if id.is_empty() { "-1" } else { id })).collect(),
            _ if NUMBERS.split(' ').any(|known| known == name) => numeric(text),
            _ if FLAGS.split(' ').any(|known| known == name) => (text == "1" || text == "true").into(),
            _ => text.into(),
        };
        fields.insert(name.to_owned(), value);
    }
    element.children.iter().try_for_each(|child| add_child(&mut fields, child))?;
    for (key, value) in defaults(element).as_object().into_iter().flatten() {
        fields.entry(key).or_insert_with(|| value.clone());
    }
    Ok(fields)
}

fn add_child(fields: &mut Fields, child: &Element) -> Result<()> {
    let items = || child.children.iter().map(fields_of).collect::<Result<Value>>();
    let (key, value) = match child.name.as_str() {
        "image" if child.value("source").is_some() => {
            fields.extend(child.value("source").map(|path| ("image".to_owned(), path.into())));
            for side in ["width", "height"] {
                fields.extend(child.value(side).map(|pixels| (format!("image{side}"), numeric(pixels))));
            }
            let color = child.value("trans").map(|color| format!("#{}", color.trim_start_matches('#')));
            fields.extend(color.map(|color| ("transparentcolor".to_owned(), color.into())));
            return Ok(());
        }
        "tile" | "object" | "wangtile" | "wangcolor" => {
            let key = if child.name == "wangcolor" { "colors".to_owned() } else { format!("{}s", child.name) };
            let (item, list) = (fields_of(child)?, fields.entry(key).or_insert_with(|| json!([])));
            list.as_array_mut().into_iter().for_each(|list| list.push(item.clone().into()));
            return Ok(());
        }
        "editorsettings" => return Ok(()),
        name @ ("tileoffset" | "grid" | "transformations" | "objectgroup") => (name, fields_of(child)?.into()),
        name @ ("animation" | "wangsets") => (name, items()?),
        "terraintypes" => ("terrains", items()?),
        "properties" => ("properties", child.children.iter().map(property).collect()),
        name @ ("ellipse" | "point" | "capsule") => (name, true.into()),
        name @ ("polygon" | "polyline") => {
            let points =
                child.value("points").unwrap_or_default().split_whitespace().filter_map(|at| at.split_once(','));
            (name, points.map(|(x, y)| json!({ "x": numeric(x), "y": numeric(y) })).collect())
        }
        "text" => {
            ("text", fields_of(child)?.into_iter().chain([("text".to_owned(), child.text.as_str().into())]).collect())
        }
        other => {
            return Err(Diagnostic::error(format!("Aigrette cannot convert this tileset's <{other}> to JSON"))
                .help("export the tileset as JSON from Tiled, or embed it there"));
        }
    };
    fields.insert(key.to_owned(), value);
    Ok(())
}

/// A custom property, or an item of a list.
fn property(element: &Element) -> Value {
    let kind = element.value("type").unwrap_or("string");
    let mut fields = Fields::new();
    fields.extend(
        ["name", "propertytype"].into_iter().filter_map(|key| Some((key.to_owned(), element.value(key)?.into()))),
    );
    // A string of several lines is the element's text.
    let text = element.value("value").unwrap_or(&element.text);
    let value = match kind {
        "int" | "float" | "object" => numeric(text),
        "bool" => (text == "true").into(),
        "list" => element.children.iter().map(property).collect(),
        "class" => {
            let members = element.children_named("properties").flat_map(|all| &all.children);
            members.map(|member| (member.value("name").unwrap_or_default(), property(member)["value"].take())).collect()
        }
        _ => text.into(),
    };
    fields.extend([("type".to_owned(), kind.into()), ("value".to_owned(), value)]);
    fields.into()
}
