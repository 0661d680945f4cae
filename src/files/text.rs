//! Text as editors save it. An encoding that has no mark is never guessed.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};

use crate::{Diagnostic, Result};

/// Decodes UTF-8, or the encoding that a byte order mark names.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, ..) => {
            Err(Diagnostic::error("the text is not UTF-8; it may be in an encoding such as GBK or Windows-1252")
                .at(&*text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default())
                .help("save the file as UTF-8"))
        }
    }
}

/// Like [`decode`], with U+FFFD for each invalid byte. Use it to look at a file, never to write the file back.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// The offset at which the text starts, if it can be edited in place. UTF-16 cannot.
pub fn editable_from(bytes: &[u8]) -> Option<usize> {
    Encoding::for_bom(bytes).map_or(Some(0), |(encoding, length)| (encoding == UTF_8).then_some(length))
}

/// Whether a file with these first bytes can be text.
pub fn may_start(start: &[u8]) -> bool {
    !lossy(&start[..start.len().min(1024)]).contains('\0')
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
