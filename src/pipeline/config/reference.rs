//! The reference of every key, as Markdown. It says only what the schema does, so the two cannot differ.

use serde_json::Value;

use super::options::COMMON_KEYS;
use super::schema;
use super::written::Common;
use crate::Registry;

pub(crate) fn write(registry: &Registry) -> String {
    let whole = schema::whole(registry);
    let mut text = format!(
        "# Reference\n\n`aigrette schema --markdown` writes this page from the types that read the config.\n\n\
         ## `aigrette.toml`\n\n{}\n{}\n## `[build]` and `[publish]`\n{}\n## Every command\n{}",
        words(&whole["description"]),
        table(&whole, &["build", "publish"]),
        table(&whole["properties"]["build"], &[]),
        table(&schema::of::<Common>(), &[]),
    );
    for command in list(&whole["definitions"]["command"]["oneOf"]) {
        let name = &command["properties"]["use"];
        text += &format!("\n## `{}`\n\n{}\n", words(&name["const"]), words(&name["description"]));
        text += &table(command, &COMMON_KEYS);
    }
    text
}

fn words(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A row for each key but these, and then the tables of those keys that have keys of their own.
fn table(schema: &Value, but: &[&str]) -> String {
    let keys = schema["properties"].as_object().into_iter().flatten().filter(|(key, _)| !but.contains(&key.as_str()));
    let (mut rows, mut inner) = (String::new(), Vec::<(Vec<String>, String)>::new());
    for (key, own) in keys {
        let (meaning, stated) = meaning(own);
        let default = match &own["default"] {
            _ if list(&schema["required"]).iter().any(|one| one == key) => "required".to_owned(),
            _ if !stated.is_empty() => stated.to_owned(),
            Value::String(text) => format!("`{text}`"),
            plain @ (Value::Bool(_) | Value::Number(_)) => plain.to_string(),
            Value::Array(items) if !items.is_empty() => format!("`{}`", own["default"]),
            _ => "none".to_owned(),
        };
        let cells = [format!("`{key}`"), values(own), default, meaning].map(|cell| cell.replace('|', "\\|"));
        rows += &format!("| {} |\n", cells.join(" | "));
        let nested = [own, &own["items"], &own["additionalProperties"]].map(|one| table(one, &[])).concat();
        match inner.iter_mut().find(|(_, known)| *known == nested) {
            Some((keys, _)) => keys.push(format!("`{key}`")),
            None => inner.extend((!nested.is_empty()).then(|| (vec![format!("`{key}`")], nested))),
        }
    }
    let inner: String = inner.iter().map(|(keys, table)| format!("\nIn {}:\n{table}", keys.join(" and "))).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n| Key | Values | Default | Meaning |\n|---|---|---|---|\n{rows}{inner}")
    }
}

/// The description with those of the choices, and the default that it states as a flag's help does.
fn meaning(schema: &Value) -> (String, &str) {
    let text = words(&schema["description"]);
    let (text, default) = text.strip_suffix(']').and_then(|text| text.split_once(" [default: ")).unwrap_or((text, ""));
    let stop = if text.is_empty() || text.ends_with('.') { "" } else { "." };
    let choices = list(&schema["oneOf"]).iter().filter(|one| one["description"].is_string());
    let choices: String =
        choices.map(|one| format!("<br>`{}`: {}", words(&one["const"]), words(&one["description"]))).collect();
    (format!("{text}{stop}{choices}"), default)
}

fn values(schema: &Value) -> String {
    let choices = list(&schema["oneOf"]).iter().flat_map(|one| list(&one["enum"]).iter().chain([&one["const"]]));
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
