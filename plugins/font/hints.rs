//! After a font has become a WOFF2, makes `format("truetype")` in CSS and `type="font/ttf"` in HTML say so too.

use std::ops::Range;

/// The edits for a style sheet or an HTML page.
pub fn edits(bytes: &[u8]) -> Vec<(Range<usize>, String)> {
    let text = bytes.to_ascii_lowercase();
    let find = |within: Range<usize>, word: &str| {
        let at = text[within.clone()].windows(word.len()).position(|window| window == word.as_bytes())?;
        Some(within.start + at..within.start + at + word.len())
    };
    let (mut edits, mut from) = (Vec::new(), 0);
    while let Some(name) = find(from..text.len(), ".woff2") {
        from = name.end;
        // A source of a `src` ends at a comma. A hint of a tag may stand before its URL.
        let end =
            text[from..].iter().position(|byte| b",;}<>".contains(byte)).map_or(text.len(), |length| from + length);
        let format = find(from..end, "format(")
            .and_then(|format| ["truetype", "opentype"].into_iter().find_map(|old| find(format.end..end, old)));
        edits.extend(format.map(|old| (old, "woff2".to_owned())));
        let tag = text[..from]
            .iter()
            .rposition(|byte| b"<>{".contains(byte))
            .filter(|&start| text[start..].starts_with(b"<link"));
        let types = [
            "application/x-font-ttf",
            "application/x-font-otf",
            "application/font-sfnt",
            "font/ttf",
            "font/otf",
            "font/sfnt",
            "font/truetype",
            "font/opentype",
        ];
        let stated = tag.and_then(|start| {
            types.into_iter().find_map(|old| {
                find(start..end, old).filter(|found| text.get(found.end).is_none_or(|next| b"\"' >".contains(next)))
            })
        });
        edits.extend(stated.map(|old| (old, "font/woff2".to_owned())));
    }
    edits
}
