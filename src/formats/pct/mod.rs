//! The Phaser Compact Texture atlas, version 1.0, as Phaser's own decoder reads it.
//!
//! The format has no escaping. The writer finds a safe form for every name that has one, and refuses the rest.

mod name;
mod read;
mod write;

pub use name::check_name;
pub use read::read;
pub use write::write;

pub(crate) use read::page_names;

/// What `~1` to `~5` stand for at the end of a name.
const EXTENSIONS: [&str; 5] = [".png", ".webp", ".jpg", ".jpeg", ".gif"];

/// Whether the bytes start as an atlas of any version does.
pub fn is_atlas(bytes: &[u8]) -> bool {
    matches!(bytes, [b'P', b'C', b'T', b':', b'0'..=b'9', ..])
}

/// Splits `~1` to `~5` off the end of a name or a line, and gives the extension that it stands for.
fn split_index(text: &str) -> Option<(&str, &'static str)> {
    match text.as_bytes() {
        [.., b'~', digit @ b'1'..=b'5'] => Some((&text[..text.len() - 2], EXTENSIONS[usize::from(digit - b'1')])),
        _ => None,
    }
}

/// The number of digits to which a range that starts with this number pads its numbers.
fn range_width(start: &str) -> usize {
    if start.starts_with('0') { start.len() } else { 0 }
}
