//! What a file's extension says of its bytes.

use aigrette::ProjectPath;

/// Whether its format is compressed already, so that it holds no text and would not shrink.
pub fn is_compressed(path: &ProjectPath) -> bool {
    const IMAGES: &[&str] = &["png", "jpg", "jpeg", "gif", "webp", "avif", "basis"];
    const SOUNDS: &[&str] = &["mp3", "ogg", "oga", "opus", "m4a", "aac", "flac"];
    const OTHERS: &[&str] = &["mp4", "m4v", "mov", "webm", "ogv", "woff", "woff2", "zip", "gz", "br", "zst", "7z"];
    [IMAGES, SOUNDS, OTHERS].iter().any(|extensions| path.has_extension(extensions))
}
