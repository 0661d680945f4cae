//! What a file's name says of its bytes.

use aigrette::{File, ProjectPath};

/// Whether its format is compressed already, so that it holds no text and would not shrink.
pub fn is_compressed(path: &ProjectPath) -> bool {
    const IMAGES: &[&str] = &["png", "jpg", "jpeg", "gif", "webp", "avif", "basis"];
    const SOUNDS: &[&str] = &["mp3", "ogg", "oga", "opus", "m4a", "aac", "flac"];
    const OTHERS: &[&str] = &["mp4", "m4v", "mov", "webm", "ogv", "woff", "woff2", "zip", "gz", "br", "zst", "7z"];
    [IMAGES, SOUNDS, OTHERS].iter().any(|extensions| path.has_extension(extensions))
}

/// False for what `types` wrote, which is for the game's compiler.
pub fn is_served(file: &File) -> bool {
    !(file.is_generated() && file.path().name().ends_with(".d.ts"))
}

/// It has no charset, since a game's text may be in any.
pub fn content_type(path: &ProjectPath) -> &'static str {
    // The usual tables lack these, or take them for something else, as a PCT for a Macintosh picture.
    match &*path.extension().unwrap_or_default().to_lowercase() {
        "atlas" | "fnt" | "frag" | "glsl" | "pct" | "vert" | "wgsl" => "text/plain",
        "exml" | "pex" | "plist" | "tmx" | "tsx" | "tx" => "application/xml",
        "ldtk" | "map" | "tmj" | "tsj" => "application/json",
        "cjs" | "js" | "mjs" => "text/javascript",
        "m4a" => "audio/mp4",
        "otf" => "font/otf",
        "woff" => "font/woff",
        other => mime_guess::from_ext(other).first_raw().unwrap_or("application/octet-stream"),
    }
}
