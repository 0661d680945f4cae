//! Between URLs and file paths, in both directions.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::ProjectPath;
use crate::files::path::has_byte;

/// Whether the URL has a scheme or a host, and so names nothing in the project.
pub fn is_external(url: &str) -> bool {
    let is_scheme = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    url.starts_with("//") || has_byte(url, [b':']) && url.split_once(':').is_some_and(|(word, _)| is_scheme(word))
}

/// The path, and the query and fragment that follow it.
pub fn split(url: &str) -> (&str, &str) {
    let end = has_byte(url, *b"?#").then(|| url.find(['?', '#'])).flatten();
    url.split_at(end.unwrap_or(url.len()))
}

/// Whether the path ends in a dot and a word with a letter.
pub fn has_extension(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && extension.bytes().any(|byte| byte.is_ascii_alphabetic())
}

/// The file path that a server makes of a URL's path.
pub fn decode(path: &str) -> Cow<'_, str> {
    if !has_byte(path, *b"%\\") {
        return Cow::Borrowed(path);
    }
    // Browsers turn a backslash into a slash, but `%5C` stays a part of a name.
    let path = path.replace('\\', "/");
    percent_decode_str(&path).decode_utf8().map(Cow::into_owned).unwrap_or(path).into()
}

/// Encodes only what a URL would misread. Spaces and other scripts stay, since browsers encode those
/// themselves and native loaders want them plain.
pub fn encode(path: &str) -> String {
    let mut url = String::with_capacity(path.len());
    for c in path.chars() {
        if c.is_ascii_control() || "%?#\\:".contains(c) {
            url.push_str(percent_encoding::percent_encode_byte(c as u8));
        } else {
            url.push(c);
        }
    }
    url
}

/// Encodes spaces, brackets and letters that are not ASCII too. The result is safe even in an unquoted CSS `url()`.
pub fn encode_fully(path: &str) -> String {
    const SPECIAL: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b'@');
    utf8_percent_encode(path, SPECIAL).to_string()
}

/// Encodes all that is not ASCII, for a text in an encoding that we do not know.
pub fn encode_other_scripts(url: &str) -> String {
    utf8_percent_encode(url, CONTROLS).to_string()
}

impl ProjectPath {
    /// The relative URL of this file, for a document whose URLs resolve against `folder`.
    pub fn url_from(&self, folder: &str) -> String {
        encode(&self.relative_to(folder))
    }
}
