//! The characters that a game shows, for a subset. A missing one is drawn in another font, so when in doubt a character counts.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use aigrette::formats::tokens;
use aigrette::{Diagnostic, File, Result};

/// `U+4E00-9FFF` or `U+20AC`, as in CSS.
pub fn range(text: &str) -> Result<RangeInclusive<u32>> {
    let code = |digits: &str| u32::from_str_radix(digits.trim().trim_start_matches(['U', 'u', '+']), 16).ok();
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = code(first).zip(code(last)).filter(|&(first, last)| first <= last && last <= char::MAX.into());
    range.filter(|_| text.trim_start().starts_with(['U', 'u'])).map(|(first, last)| first..=last).ok_or_else(|| {
        Diagnostic::error(format!("`{text}` is no range of characters"))
            .help("write it as \"U+4E00-9FFF\" or \"U+20AC\"")
    })
}

/// The characters of a text file. An escape such as `\u9e6d` or `&eacute;` counts as its character.
pub fn in_file(file: &File) -> Result<BTreeSet<u32>> {
    let text = file.contents().text().map_err(|error| error.file(file.path()))?;
    let mut found: BTreeSet<char> = text.chars().collect();
    if text.contains('&') {
        found.extend(tokens::text_of(&text.replace('<', " ")).chars());
    }
    // The halves of a surrogate pair follow each other here too.
    let mut units = Vec::new();
    for escape in text.split('\\').skip(1) {
        let hex = |digits: Option<&str>| u32::from_str_radix(digits?, 16).ok();
        let code = match escape.as_bytes() {
            [b'u', b'{', ..] => hex(escape[2..].split('}').next()),
            [b'u', ..] => hex(escape.get(1..5)),
            [b'U', ..] => hex(escape.get(1..9)),
            [b'x', ..] => hex(escape.get(1..3)),
            // As in CSS.
            _ => hex(escape.get(..escape.bytes().take(6).take_while(u8::is_ascii_hexdigit).count())),
        };
        found.extend(code.and_then(char::from_u32));
        units.extend(code.and_then(|code| u16::try_from(code).ok()));
    }
    found.extend(char::decode_utf16(units).flatten());
    // Code and CSS may change the letter case of a text.
    let cased = found.iter().flat_map(|c| c.to_uppercase().chain(c.to_lowercase()).chain([*c]));
    Ok(cased.map(u32::from).collect())
}
