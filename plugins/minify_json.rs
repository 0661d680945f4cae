//! `minify-json`: drops the white space between tokens and nothing else, so numbers, escapes and the order of keys stay.

use aigrette::{Diagnostic, File, ProjectPath, Result, Transform, Work};
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

/// Takes the white space out of JSON.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MinifyJson {
    /// The extensions of the files to work on.
    extensions: Vec<String>,
}

impl Default for MinifyJson {
    fn default() -> Self {
        Self { extensions: ["json", "tmj", "tsj", "ldtk", "gltf", "webmanifest"].map(str::to_owned).into() }
    }
}

impl Transform for MinifyJson {
    fn accepts(&self, path: &ProjectPath) -> bool {
        self.extensions.iter().any(|extension| path.has_extension(&[extension.trim_start_matches('.')]))
    }

    fn transform(&self, file: File, work: &mut Work) -> Result<File> {
        let checked = file.contents().text().and_then(|text| Ok(serde_json::from_str(&text).map(|IgnoredAny| text)?));
        match checked {
            Ok(text) => Ok(file.with_contents(minified(&text))),
            Err(error) => {
                let warning =
                    Diagnostic::warning(format!("stays as it is, since it is no strict JSON: {}", error.cause()));
                work.report(warning.help("fix it, or list it under `exclude`"));
                Ok(file)
            }
        }
    }
}

fn minified(json: &str) -> Vec<u8> {
    let (mut in_string, mut is_escaped) = (false, false);
    let stays = |&byte: &u8| {
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        in_string || !byte.is_ascii_whitespace()
    };
    json.bytes().filter(stays).collect()
}
