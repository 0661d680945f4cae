//! How a template spells names, so that they stay text. The template writes the quotes around them.

use serde::Deserialize;

use crate::Result;
use crate::formats::atlas::names::{check_printable, unfit};
use crate::formats::{css, json, markup};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Escape {
    Json,
    Xml,
    /// A backslash before each quote and backslash, as in Lua, C and Python.
    Backslash,
    Csv,
    Css,
    /// For a format that we do not know: a name that might need an escape is an error.
    Strict,
    None,
}

impl Escape {
    pub fn for_extension(extension: &str) -> Self {
        match extension.rsplit('.').next().unwrap_or_default().to_lowercase().as_str() {
            "json" | "js" | "mjs" | "cjs" | "ts" | "toml" | "yaml" | "yml" => Self::Json,
            "xml" | "html" | "plist" | "svg" => Self::Xml,
            "lua" | "c" | "h" | "cpp" | "hpp" | "cs" | "gd" | "py" | "rs" => Self::Backslash,
            "csv" => Self::Csv,
            "css" => Self::Css,
            _ => Self::Strict,
        }
    }

    /// An error for a name that this kind of escape cannot make safe.
    pub fn check(self, name: &str) -> Result<()> {
        const FORMAT: &str = "this template";
        let is_plain = |c: &char| c.is_alphanumeric() || "_-./@+".contains(*c);
        match (self, name.chars().find(|c| !is_plain(c))) {
            (Self::Json | Self::None, _) => Ok(()),
            (Self::Strict, Some(odd)) => Err(unfit(FORMAT, name, &format!("no `escape` is set for {odd:?}"))
                .help("rename it, or choose an `escape` in the settings of the template")),
            _ => check_printable(FORMAT, name),
        }
    }

    pub fn apply(self, text: &str) -> String {
        match self {
            Self::Json => {
                let quoted = json::quote(text);
                quoted[1..quoted.len() - 1].replace('\'', "\\u0027")
            }
            Self::Xml => markup::escape(text),
            Self::Backslash => text.replace('\\', "\\\\").replace('"', "\\\"").replace('\'', "\\'"),
            Self::Csv => text.replace('"', "\"\""),
            Self::Css => css::escape(text),
            Self::Strict | Self::None => text.to_owned(),
        }
    }
}
