//! The JSON Schema of `aigrette.toml`, made from the types that read it.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::written::{Common, Written};
use crate::Registry;
use crate::formats::atlas::AtlasFormats;

/// That of one type, with no references in it.
pub(crate) fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    tidy(&mut schema);
    schema.as_object_mut().into_iter().for_each(|top| top.retain(|key, _| key != "$schema" && key != "title"));
    schema
}

pub(super) fn commands(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "array", "title": "a table for each", "items": { "$ref": "#/definitions/command" } })
}

pub(crate) fn whole(registry: &Registry) -> Value {
    let common = of::<Common>();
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
    (schema["$schema"], schema["title"]) = ("http://json-schema.org/draft-07/schema#".into(), super::NAME.into());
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

/// Makes a schema say what holds in TOML, which has no null, and of our reading, which passes over no key.
fn tidy(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else { return };
    drop_null(fields);
    fields.shift_remove("format");
    if let Some(Value::String(text)) = fields.get_mut("description") {
        *text = text.replace('\n', " ");
    }
    if fields.get("type").is_some_and(|kind| kind == "object" || kind == "null") {
        fields.entry("additionalProperties").or_insert(false.into());
    }
    for (key, inner) in fields {
        match (key.as_str(), inner) {
            ("properties", Value::Object(keys)) => keys.values_mut().for_each(tidy),
            ("items" | "oneOf" | "anyOf" | "allOf", Value::Array(all)) => all.iter_mut().for_each(tidy),
            ("items" | "additionalProperties", one) => tidy(one),
            _ => {}
        }
    }
}

fn drop_null(fields: &mut Map<String, Value>) {
    let is_null = |one: &Value| one.is_null() || one == "null" || one["type"] == "null";
    if let Some(Value::Array(choices)) = fields.get_mut("anyOf") {
        choices.retain(|one| !is_null(one));
        if let [Value::Object(only)] = &choices.clone()[..] {
            fields.shift_remove("anyOf");
            only.iter().for_each(|(key, value)| _ = fields.entry(key).or_insert_with(|| value.clone()));
        }
    }
    if let Some(Value::Array(values)) = fields.get_mut("enum") {
        values.retain(|one| !one.is_null());
    }
    if let Some(Value::Array(kinds)) = fields.get_mut("type") {
        kinds.retain(|one| !is_null(one));
        if let [only] = &kinds.clone()[..] {
            fields["type"] = only.clone();
        }
    }
    fields.retain(|key, value| key != "default" || !value.is_null());
}
