//! The JSON Schema of one type of options, as it is written in TOML.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

/// The schema has no `$ref` in it.
pub(crate) fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    tidy(&mut schema);
    schema.as_object_mut().into_iter().for_each(|top| top.retain(|key, _| key != "$schema" && key != "title"));
    schema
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
