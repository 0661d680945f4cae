//! The reference of every key, as Markdown. It says only what the schema does, so the two cannot differ.

use serde_json::Value;

use super::options::COMMON_KEYS;
use super::schema;
use super::written::CommonKeys;
use crate::Registry;

pub(crate) fn write(registry: &Registry) -> String {
    let whole = schema::whole(registry);
    let mut text = format!(
        "# Reference\n\n`aigrette schema --markdown` writes this page from the types that read the config.\n\n\
         ## `aigrette.toml`\n\n{}\n{}\n## `[build]` and `[publish]`\n{}\n## `[targets.NAME]`\n{}\n## Every command\n{}",
        words(&whole["description"]),
        table(&whole, &["build", "publish", "targets"]),
        table(&whole["properties"]["build"], &[]),
        table(&whole["properties"]["targets"]["additionalProperties"], &[]),
        table(&super::type_schema::of::<CommonKeys>(), &[]),
    );
    for command in list(&whole["definitions"]["command"]["oneOf"]) {
        let name = &command["properties"]["use"];
        text += &format!("\n## `{}`\n\n{}\n", words(&name["const"]), words(&name["description"]));
        text += &table(command, &[&COMMON_KEYS[..], &["targets"]].concat());
    }
    text
}

fn words(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A row for each key but these, and then the tables of those keys that have keys of their own. Neighbours with one
/// description share a row.
fn table(schema: &Value, but: &[&str]) -> String {
    let keys = schema["properties"].as_object().into_iter().flatten().filter(|(key, _)| !but.contains(&key.as_str()));
    let keys: Vec<(&String, &Value)> = keys.collect();
    let rows = keys.chunk_by(|(_, one), (_, next)| one["description"] == next["description"]).map(|alike| {
        let cells = match *alike {
            [(key, own)] => cells(key, own, list(&schema["required"]).iter().any(|one| one == key)),
            _ => [names(alike), "as there".into(), "as there".into(), words(&alike[0].1["description"]).into()],
        };
        format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
    });
    let rows: String = rows.collect();
    let nested = |own: &Value| [own, &own["items"], &own["additionalProperties"]].map(|one| table(one, &[])).concat();
    let inner = keys.chunk_by(|(_, one), (_, next)| nested(one) == nested(next));
    let inner = inner.map(|alike| (names(alike), nested(alike[0].1))).filter(|(_, table)| !table.is_empty());
    let inner: String = inner.map(|(names, table)| format!("\nIn {names}:\n{table}")).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n| Key | Values | Default | Meaning |\n|---|---|---|---|\n{rows}{inner}")
    }
}

fn names(keys: &[(&String, &Value)]) -> String {
    keys.iter().map(|(key, _)| format!("`{key}`")).collect::<Vec<_>>().join(", ")
}

/// A description may state its default as a flag's help does.
fn cells(key: &str, schema: &Value, is_required: bool) -> [String; 4] {
    let text = words(&schema["description"]);
    let (text, stated) = text.strip_suffix(']').and_then(|text| text.split_once(" [default: ")).unwrap_or((text, ""));
    let default = match &schema["default"] {
        _ if is_required => "required".to_owned(),
        _ if !stated.is_empty() => stated.to_owned(),
        Value::String(text) => format!("`{text}`"),
        plain @ (Value::Bool(_) | Value::Number(_)) => plain.to_string(),
        Value::Array(items) if !items.is_empty() => format!("`{}`", schema["default"]),
        _ => "none".to_owned(),
    };
    let stop = if text.is_empty() || text.ends_with('.') { "" } else { "." };
    let described = choices(schema).iter().filter(|one| one["description"].is_string());
    let described: String =
        described.map(|one| format!("<br>`{}`: {}", words(&one["const"]), words(&one["description"]))).collect();
    [format!("`{key}`"), values(schema), default, format!("{text}{stop}{described}")]
}

/// Those of its type, unless a list of the key's own narrows them.
fn choices(schema: &Value) -> &[Value] {
    if schema["enum"].is_array() { &[] } else { list(&schema["oneOf"]) }
}

fn values(schema: &Value) -> String {
    let choices = choices(schema).iter().flat_map(|one| list(&one["enum"]).iter().chain([&one["const"]]));
    let choices = choices.chain(list(&schema["enum"])).filter_map(Value::as_str);
    let choices: Vec<String> = choices.map(|word| format!("`{word}`")).collect();
    match words(&schema["type"]) {
        _ if schema["title"].is_string() => words(&schema["title"]).to_owned(),
        _ if !choices.is_empty() => choices.join(", "),
        "boolean" => "true, false".to_owned(),
        "integer" => "a whole number".to_owned(),
        "number" => "a number".to_owned(),
        "string" => "text".to_owned(),
        "array" => format!("a list, each {}", values(&schema["items"])),
        "object" => "a table".to_owned(),
        _ => "anything".to_owned(),
    }
}
