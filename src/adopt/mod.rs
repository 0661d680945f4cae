//! Writes the config for a game that was not made for us. It only reads the game, and prefers a release that is surely
//! right to one that is smaller.

pub mod egret;
pub mod web;

use std::fmt::Write;

use crate::ProjectPath;

/// Whether a file of this name is one that a new repository has before it has a game.
pub fn is_prose(name: &str) -> bool {
    let name = name.to_lowercase();
    name.ends_with(".md") || ["readme", "licen", "copying"].iter().any(|start| name.starts_with(start))
}

fn is_in(path: &ProjectPath, folder: &str) -> bool {
    folder.is_empty() || path.ancestors().any(|above| above == folder)
}

/// The first name of a path below `top`.
fn entry_of<'a>(path: &'a ProjectPath, top: &str) -> &'a str {
    path.as_str()[top.len()..].trim_start_matches('/').split('/').next().unwrap_or_default()
}

/// Names from the project stand only in TOML's strings, never in comments.
fn quote(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn list(items: &[String]) -> String {
    let lines = items.iter().fold(String::new(), |mut lines, item| {
        let _ = writeln!(lines, "  {},", quote(item));
        lines
    });
    format!("[\n{lines}]")
}

fn line(is_wanted: bool, text: String) -> String {
    if is_wanted { text + "\n" } else { String::new() }
}
