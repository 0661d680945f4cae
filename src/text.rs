//! Text as editors save it. An encoding that has no mark is never guessed.

use std::borrow::Cow;
use std::ops::Range;

use crate::{Diagnostic, Result};

pub const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

pub fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF")
}

/// Whether a file that starts so can be text.
pub fn may_start(start: &[u8]) -> bool {
    is_utf16(start) || !start.contains(&0)
}

/// Decodes UTF-8, or UTF-16 with a byte order mark, and drops the mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let remedy = "save the file as UTF-8";
    if is_utf16(bytes) {
        let unit = if bytes[0] == 0xFF { u16::from_le_bytes } else { u16::from_be_bytes };
        let units = bytes[2..].as_chunks().0.iter().map(|&pair| unit(pair));
        let text: Result<String, _> = char::decode_utf16(units).collect();
        return text.map(Cow::Owned).map_err(|_| Diagnostic::error("the UTF-16 text is damaged").help(remedy));
    }
    let bytes = bytes.strip_prefix(UTF8_BOM).unwrap_or(bytes);
    str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| {
        Diagnostic::error("the text is not UTF-8; it may be in an encoding such as GBK or Windows-1252")
            .at(bytes, error.valid_up_to())
            .help(remedy)
    })
}

/// Replaces spans of `bytes`. A span that overlaps an earlier one, or lies outside the bytes, is left out.
pub fn splice(bytes: &[u8], mut edits: Vec<(Range<usize>, String)>) -> Vec<u8> {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut result, mut done) = (Vec::with_capacity(bytes.len() + 16 * edits.len()), 0);
    for (span, text) in edits {
        if done <= span.start && bytes.get(span.clone()).is_some() {
            result.extend_from_slice(&bytes[done..span.start]);
            result.extend_from_slice(text.as_bytes());
            done = span.end;
        }
    }
    result.extend_from_slice(&bytes[done..]);
    result
}
