//! Source maps. When text is edited, the positions in its map move with it, and all else in the map stays.

use std::ops::Range;

use serde_json::Value;

use super::url;
use crate::ProjectPath;
use crate::files::text;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// A line and a column, from 0. Columns count UTF-16 units.
type Position = (i64, i64);

/// Whether the file is named as `main.js.map` is.
pub fn is_named_so(path: &ProjectPath) -> bool {
    [".js.map", ".mjs.map", ".cjs.map", ".css.map"].iter().any(|ending| path.as_str().ends_with(ending))
}

/// The URL in the `sourceMappingURL` comment at the end of a script or a style sheet.
pub(crate) fn url_span(bytes: &[u8]) -> Option<Range<usize>> {
    const KEY: &[u8] = b" sourceMappingURL=";
    // Other comments may follow it.
    let start = bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n').take(3).map(|line| line.len() + 1).sum::<usize>();
    let start = bytes.trim_ascii_end().len().saturating_sub(start);
    let is_comment = |window: &[u8]| matches!(window, [b'/', b'/' | b'*', b'#' | b'@', rest @ ..] if rest == KEY);
    let start = start + bytes[start..].windows(KEY.len() + 3).rposition(is_comment)? + KEY.len() + 3;
    let length =
        bytes[start..].iter().take_while(|byte| !byte.is_ascii_whitespace() && !b"*\"'`".contains(byte)).count();
    Some(start..start + length).filter(|span| length > 0 && !matches!(bytes.get(span.end), Some(b'"' | b'\'' | b'`')))
}

/// The map of `bytes` once they have these edits. `None` if it is no source map.
pub(crate) fn shift(map: &str, bytes: &[u8], edits: &[(Range<usize>, String)]) -> Option<String> {
    let mut map: Value = serde_json::from_str(map).ok()?;
    shift_section(&mut map, (0, 0), &Moves::new(bytes, edits))?;
    Some(map.to_string())
}

/// The bytes of the whole comment around `url_span`, and the URL in it.
pub fn comment(text: &str) -> Option<(Range<usize>, &str)> {
    let span = url_span(text.as_bytes())?;
    let start = span.start - "//# sourceMappingURL=".len();
    let end = if text[start..].starts_with("/*") { span.end + text[span.end..].find("*/")? + 2 } else { span.end };
    Some((start..end, &text[span]))
}

/// The source map of a file that is made of several. Each part has its own map as a section.
#[derive(Default)]
pub struct JoinedMap {
    sections: Vec<Value>,
    /// Where the next part starts.
    end: Position,
    has_map: bool,
}

impl JoinedMap {
    /// Adds a part, which ends with a line break. With its map comes the URL of that map's folder from the new map's folder.
    pub fn push(&mut self, text: &str, map: Option<(&str, &str)>) {
        let map = map.and_then(|(map, folder)| {
            Some((serde_json::from_str::<Value>(map).ok().filter(Value::is_object)?, folder))
        });
        self.has_map |= map.is_some();
        // Without a section of its own, the part would count to the one before it.
        let (map, folder) =
            map.unwrap_or((serde_json::json!({ "version": 3, "sources": [], "names": [], "mappings": "" }), ""));
        self.add(map, self.end, folder);
        self.end = after(self.end, text.as_bytes());
    }

    /// Not every tool reads sections inside sections, so they are all put on one level.
    fn add(&mut self, mut map: Value, start: Position, folder: &str) {
        if let Some(Value::Array(sections)) = map.get_mut("sections").map(Value::take) {
            for mut section in sections.into_iter().filter(|section| section["map"].is_object()) {
                let [line, column] = ["line", "column"]
                    .map(|key| section["offset"][key].as_u64().map_or(0, |number| i64::from(number as u32)));
                self.add(section["map"].take(), sum(start, (line, column)), folder);
            }
            return;
        }
        let root = map.as_object_mut().and_then(|fields| fields.shift_remove("sourceRoot"));
        let root = root.as_ref().and_then(Value::as_str).unwrap_or_default();
        let is_absolute = |url: &str| url.starts_with('/') || url::is_external(url);
        for source in map.get_mut("sources").and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(url) = source.as_str().filter(|url| !is_absolute(url)) {
                let url =
                    if root.is_empty() { url.to_owned() } else { format!("{}/{url}", root.trim_end_matches('/')) };
                *source = if is_absolute(&url) { url } else { format!("{folder}{url}") }.into();
            }
        }
        self.sections.push(serde_json::json!({ "offset": { "line": start.0, "column": start.1 }, "map": map }));
    }

    /// `None` if no part has a map.
    pub fn finish(self) -> Option<String> {
        self.has_map.then(|| serde_json::json!({ "version": 3, "sections": self.sections }).to_string())
    }
}

/// For each edit in their order: where it starts and ends in the old text, and in the new.
struct Moves(Vec<([Position; 2], [Position; 2])>);

impl Moves {
    fn new(bytes: &[u8], edits: &[(Range<usize>, String)]) -> Self {
        let mut edits: Vec<_> = edits.iter().collect();
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        let mut done = text::editable_from(bytes).unwrap_or_default();
        let (mut old, mut new, mut moves) = ((0, 0), (0, 0), Vec::new());
        for (span, text) in edits {
            if let (Some(kept), Some(gone)) = (bytes.get(done..span.start), bytes.get(span.clone())) {
                let starts = (after(old, kept), after(new, kept));
                (old, new, done) = (after(starts.0, gone), after(starts.1, text.as_bytes()), span.end);
                moves.push(([starts.0, old], [starts.1, new]));
            }
        }
        Self(moves)
    }

    fn apply(&self, position: Position) -> Position {
        match self.0[..self.0.partition_point(|([start, _], _)| *start < position)].last() {
            None => position,
            Some(&([_, end], [start, _])) if position < end => start,
            Some(&([_, end], [_, new])) => sum(new, difference(position, end)),
        }
    }
}

fn after((mut line, mut column): Position, bytes: &[u8]) -> Position {
    let mut last = ' ';
    for c in String::from_utf8_lossy(bytes).chars() {
        match (std::mem::replace(&mut last, c), c) {
            ('\r', '\n') => {}
            (_, '\n' | '\r' | '\u{2028}' | '\u{2029}') => (line, column) = (line + 1, 0),
            _ => column += c.len_utf16() as i64,
        }
    }
    (line, column)
}

/// The position that lies `distance` after `start`.
fn sum(start: Position, distance: Position) -> Position {
    (start.0 + distance.0, if distance.0 == 0 { start.1 + distance.1 } else { distance.1 })
}

fn difference(position: Position, start: Position) -> Position {
    (position.0 - start.0, if position.0 == start.0 { position.1 - start.1 } else { position.1 })
}

/// `start` is where this map begins in the old text. A map may be made of others, each with an offset.
fn shift_section(map: &mut Value, start: Position, moves: &Moves) -> Option<()> {
    let moved = |distance: Position| difference(moves.apply(sum(start, distance)), moves.apply(start));
    if let Some(sections) = map.get_mut("sections").and_then(Value::as_array_mut) {
        return sections.iter_mut().try_for_each(|section| {
            let number =
                |key| section["offset"][key].as_u64().and_then(|number| u32::try_from(number).ok()).map(i64::from);
            let offset = (number("line")?, number("column")?);
            section["offset"] = serde_json::json!({ "line": moved(offset).0, "column": moved(offset).1 });
            shift_section(section.get_mut("map")?, sum(start, offset), moves)
        });
    }

    // Only the first number of a segment is a position in this text. The others count on from segment to segment.
    let (mut mappings, mut last) = (String::new(), None);
    for (segments, line) in map.get("mappings")?.as_str()?.split(';').zip(0..) {
        let mut column = 0;
        for segment in segments.split(',').filter(|segment| !segment.is_empty()) {
            let (step, rest) = read_number(segment)?;
            column += step;
            let position = moved((line, column));
            match last.replace(position) {
                Some((line, column)) if line == position.0 => write_number(position.1 - column, ",", &mut mappings),
                before => {
                    let lines = usize::try_from(position.0 - before.unwrap_or_default().0).ok()?;
                    write_number(position.1, &";".repeat(lines), &mut mappings);
                }
            }
            mappings.push_str(rest);
        }
    }
    map["mappings"] = mappings.into();
    Some(())
}

/// The first number of a segment, and the rest. Each digit has five bits, and a sixth that says that another follows.
fn read_number(segment: &str) -> Option<(i64, &str)> {
    let mut bits = 0;
    for (index, letter) in segment.bytes().enumerate().take(7) {
        let digit = DIGITS.iter().position(|&known| known == letter)? as i64;
        bits |= (digit & 31) << (5 * index);
        if digit < 32 {
            return Some((if bits & 1 == 1 { -(bits >> 1) } else { bits >> 1 }, &segment[index + 1..]));
        }
    }
    None
}

fn write_number(number: i64, separator: &str, mappings: &mut String) {
    mappings.push_str(separator);
    let mut bits = number.abs() << 1 | i64::from(number < 0);
    while bits >= 32 {
        mappings.push(DIGITS[(bits & 31 | 32) as usize].into());
        bits >>= 5;
    }
    mappings.push(DIGITS[bits as usize].into());
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shifted(map: Value, text: &str, old: &str, new: &str) -> Value {
        let at = text.find(old).unwrap();
        let map = shift(&map.to_string(), text.as_bytes(), &[(at..at + old.len(), new.to_owned())]);
        serde_json::from_str(&map.unwrap()).unwrap()
    }

    #[test]
    fn positions_after_an_edit_move_with_their_text() {
        // The columns 0, 2 and 8, and the column 1 of the next line.
        let (map, text) = (json!({ "mappings": "AAAA,EACA,MACA;CACA", "x": 1 }), "f('🐦');g()\r\n h()");
        assert_eq!(
            shifted(map.clone(), text, "🐦", "a.0123456789abcdef"),
            json!({ "mappings": "AAAA,EACA,sBACA;CACA", "x": 1 })
        );
        assert_eq!(shifted(map, text, "🐦", "a\nb")["mappings"], "AAAA,EACA;IACA;CACA");
    }

    #[test]
    fn a_map_of_sections_moves_its_offsets() {
        let section = |column: u32, mappings| json!({ "offset": { "line": 0, "column": column }, "map": { "mappings": mappings } });
        let map = json!({ "sections": [section(0, "AAAA,IACA"), section(6, "AAAA,EACA")] });
        assert_eq!(
            shifted(map, "f(a);;g()", "a", "abc"),
            json!({ "sections": [section(0, "AAAA,MACA"), section(8, "AAAA,EACA")] })
        );
    }

    #[test]
    fn only_a_comment_names_a_map() {
        let url = |text: &'static str| url_span(text.as_bytes()).map(|span| &text[span]);
        assert_eq!(url("f()\n//# sourceMappingURL=a.js.map\r\n//# debugId=1\n"), Some("a.js.map"));
        assert_eq!(url("p{}/*# sourceMappingURL=a.css.map*/"), Some("a.css.map"));
        assert_eq!(url("f('//# sourceMappingURL=a.js.map')"), None);
    }
}
