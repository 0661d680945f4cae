//! The JSON Schema of `aigrette.toml`, made from the types that read it.

use serde_json::{Value, json};

use super::type_schema::of;
use super::written::{CommonKeys, Written};
use crate::Registry;
use crate::formats::atlas::AtlasFormats;

pub(crate) fn whole(registry: &Registry) -> Value {
    let common = of::<CommonKeys>();
    let command = |name: &str| {
        // One that was not described may have any keys.
        let mut schema = registry.schemas.get(name).map_or_else(|| json!({}), |schema| schema());
        add_formats(&mut schema, registry);
        let mut keys = common["properties"].clone();
        keys["use"] = json!({ "const": name, "description": schema["description"].as_str().unwrap_or("The command.") });
        let own = schema["properties"].as_object().into_iter().flatten();
        own.for_each(|(key, value)| keys[key] = value.clone());
        (schema["type"], schema["properties"]) = ("object".into(), keys);
        schema
    };
    let mut schema = of::<Written>();
    (schema["$schema"], schema["title"]) =
        ("http://json-schema.org/draft-07/schema#".into(), super::written::NAME.into());
    let commands: Vec<Value> = registry.names().map(command).collect();
    schema["definitions"] = json!({ "command": { "required": ["use"], "oneOf": commands } });
    schema
}

/// Puts the program's own atlas formats among the choices of the option `format`.
fn add_formats(schema: &mut Value, registry: &Registry) {
    match schema {
        Value::Array(choices) if *choices == AtlasFormats::default().schema() => {
            *choices = registry.atlas_formats().schema()
        }
        Value::Object(fields) => fields.values_mut().for_each(|inner| add_formats(inner, registry)),
        _ => {}
    }
}
