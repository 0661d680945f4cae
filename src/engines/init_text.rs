//! What the `init` of every engine needs in order to write a config.

use std::fmt::Write;

use crate::ProjectPath;

/// Whether a file of this name is one that a new repository has before it has a game.
pub fn is_prose(name: &str) -> bool {
    let name = name.to_lowercase();
    name.ends_with(".md") || ["readme", "licen", "copying"].iter().any(|start| name.starts_with(start))
}

/// The first name of a path below `top`.
pub fn entry_of<'a>(path: &'a ProjectPath, top: &str) -> &'a str {
    path.as_str()[top.len()..].trim_start_matches('/').split('/').next().unwrap_or_default()
}

/// Names from the project stand only in TOML's strings, never in comments.
pub fn quote(text: &str) -> String {
    toml::Value::from(text).to_string()
}

pub fn list(items: &[String]) -> String {
    let lines = items.iter().fold(String::new(), |mut lines, item| {
        let _ = writeln!(lines, "  {},", quote(item));
        lines
    });
    format!("[\n{lines}]")
}

pub fn line(is_wanted: bool, text: String) -> String {
    if is_wanted { text + "\n" } else { String::new() }
}
