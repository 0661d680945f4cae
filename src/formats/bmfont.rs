//! The glyphs of a BMFont file, as text or as XML.

use std::collections::BTreeMap;
use std::ops::Range;

use super::editable::{EditablePage, EditablePages, span_in};
use super::markup::{self, Node};
use crate::texture::Rect;

/// A line of the text form, or a tag of the XML form. Its name and its keys are in lower case.
struct FontRecord {
    name: String,
    fields: Vec<(String, Range<usize>)>,
}

impl FontRecord {
    fn span(&self, key: &str) -> Option<Range<usize>> {
        self.fields.iter().find(|(own, _)| own == key).map(|(_, span)| span.clone())
    }

    fn spans(&self, [first, second]: [&str; 2]) -> Option<[Range<usize>; 2]> {
        Some([self.span(first)?, self.span(second)?])
    }

    fn number(&self, key: &str, text: &str) -> Option<u32> {
        text.get(self.span(key)?)?.trim().parse().ok()
    }
}

pub fn editable(text: &str) -> EditablePages {
    let is_xml = text.trim_start_matches('\u{FEFF}').trim_start().starts_with('<');
    let records = if is_xml { tags(text) } else { text.lines().map(|line| record(text, line)).collect() };
    let named = |name: &'static str| records.iter().filter(move |record| record.name == name);
    let common = named("common").next();
    if named("distancefield").next().is_some() {
        return Err("it is a distance field font, which stays sharp at any size");
    } else if common.and_then(|common| common.number("packed", text)) == Some(1) {
        return Err("each colour channel of its pages holds other glyphs");
    }
    let mut pages = BTreeMap::new();
    for page in named("page") {
        let (file_span, written) =
            page.span("file").and_then(|span| Some((span.clone(), text.get(span)?))).ok_or("a page has no `file`")?;
        let file = if is_xml { markup::unescape(written) } else { written.to_owned() };
        let size_spans = common.filter(|_| pages.is_empty()).and_then(|common| common.spans(["scalew", "scaleh"]));
        let new = EditablePage { file, file_span, size_spans, ..EditablePage::default() };
        if pages.insert(page.number("id", text).unwrap_or_default(), new).is_some() {
            return Err("two of its pages have one `id`");
        }
    }
    for glyph in named("char") {
        let numbers = ["x", "y", "width", "height"].map(|key| glyph.number(key, text));
        let ([Some(x), Some(y), Some(w), Some(h)], Some(spans)) = (numbers, glyph.spans(["x", "y"])) else {
            return Err("the rectangle of a glyph is not four whole numbers");
        };
        if w > 0 && h > 0 {
            let page = pages.get_mut(&glyph.number("page", text).unwrap_or_default());
            let page = page.ok_or("a glyph is on a page that the font does not have")?;
            page.regions.push(Rect { x, y, w, h });
            page.corner_spans.push(spans);
        }
    }
    Ok(pages.into_values().collect())
}

fn tags(text: &str) -> Vec<FontRecord> {
    let mut records = Vec::new();
    markup::walk(text.as_bytes(), false, |node| {
        if let Node::Tag(tag) = node {
            let fields = tag.attributes.iter().map(|one| (one.name.clone(), one.span.clone())).collect();
            records.push(FontRecord { name: tag.name.clone(), fields });
        }
    });
    records
}

/// Reads a line of `text` such as `page id=0 file="a b.png"`.
fn record(text: &str, line: &str) -> FontRecord {
    let (name, mut rest) = line.trim().split_once(char::is_whitespace).unwrap_or_default();
    let mut fields = Vec::new();
    while let Some((before, after)) = rest.split_once('=') {
        let value;
        (value, rest) = match after.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None => after.split_once(char::is_whitespace).unwrap_or((after, "")),
        };
        // The glyph of the quotation mark may be written `letter="""`, which leaves a quote before the next key.
        let key = before.split_whitespace().next_back().unwrap_or_default();
        fields.push((key.to_lowercase(), span_in(text, value)));
    }
    FontRecord { name: name.to_lowercase(), fields }
}
