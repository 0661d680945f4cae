//! What a host should say of a file.

use aigrette::{Diagnostic, ProjectPath, Result};

/// An error if the value of this option could not stand in a header, or could end it.
pub fn check(key: &str, value: &str) -> Result<()> {
    let error =
        || Diagnostic::error(format!("`{key}` is no value for a header")).help("write one line, such as \"no-cache\"");
    if !value.is_empty() && value.bytes().all(|byte| (b' '..=b'~').contains(&byte)) { Ok(()) } else { Err(error()) }
}

/// It has no charset, since a game's text may be in any.
pub fn content_type(path: &ProjectPath) -> &'static str {
    // The usual tables lack these, or take them for something else, as a PCT for a Macintosh picture.
    match &*path.extension().unwrap_or_default().to_lowercase() {
        "atlas" | "fnt" | "frag" | "glsl" | "pct" | "vert" | "wgsl" => "text/plain",
        "exml" | "pex" | "plist" | "tmx" | "tsx" | "tx" => "text/xml",
        "ldtk" | "tmj" | "tsj" => "application/json",
        "cjs" | "js" | "mjs" => "text/javascript",
        "m4a" => "audio/mp4",
        "otf" => "font/otf",
        "woff" => "font/woff",
        other => mime_guess::from_ext(other).first_raw().unwrap_or("application/octet-stream"),
    }
}
