//! Tells from a string with gaps which paths code may make of it. One that names no folder and no part of a file's
//! name, such as `*.png`, says nothing, since engines are full of those.

use crate::formats::url;
use crate::refs::link::{Link, Strength};

const LONGEST: usize = 2048;

/// `text` has `*` for each unknown part. `is_cut` is whether the last name in it comes from several strings.
pub(super) fn read(text: &str, is_cut: bool) -> Vec<Link> {
    if text.len() > LONGEST || !Link::may_be_in(text) {
        return Vec::new();
    }
    let text = with_gaps(text);
    if text.contains('*') {
        let parts = text.split(['"', '\'', '<', '>', '\n']).flat_map(|part| part.split("url("));
        let paths =
            parts.filter_map(|part| path_of(if text.contains("url(") { part.split(')').next()? } else { part }));
        return paths.filter(|path| tells(path)).map(|path| Link::unplaced(path, Strength::Computed)).collect();
    }
    let link = path_of(&text).and_then(|path| match has_extension(path) {
        // One string that names a file is a link of its own.
        true => is_cut.then(|| Link::unplaced(path, Strength::Mention)),
        false => (path.contains('/') && has_word(path)).then(|| Link::unplaced(path, Strength::Start)),
    });
    link.into_iter().collect()
}

/// Makes gaps of placeholders, such as `{0}`, `${name}` and `%02d`.
fn with_gaps(text: &str) -> String {
    let (mut result, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find(['{', '%']) {
        let (plain, from) = rest.split_at(at);
        let name = from.bytes().skip(1).take_while(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte)).count();
        let length = match from.as_bytes() {
            [b'%', b's' | b'd', next, ..] if !next.is_ascii_hexdigit() => 2,
            [b'%', b's' | b'd'] => 2,
            [b'%', b'0', b'1'..=b'9', b'd', ..] => 4,
            [b'{', inside @ ..] if inside.get(name) == Some(&b'}') => name + 2,
            _ => 0,
        };
        result.extend(if length == 0 { [plain, &from[..1]] } else { [plain.trim_end_matches('$'), "*"] });
        rest = &from[length.max(1)..];
    }
    result + rest
}

/// The path of a URL, unless its host is known and so another's.
fn path_of(text: &str) -> Option<&str> {
    let text = url::split(text.trim()).0;
    match text.split_once("//").filter(|(scheme, _)| !scheme.contains('/')) {
        Some((_, rest)) => Some(&rest[rest.split('/').next()?.rfind('*')?..]),
        None => Some(text).filter(|text| !url::is_external(text)),
    }
}

fn tells(pattern: &str) -> bool {
    let known = pattern.trim_start_matches('*');
    match pattern.rsplit_once('/') {
        // `base + "art/a.png"` ends in a string that is a link of its own.
        _ if !pattern.contains('*') || !known.contains('*') && known.contains('/') && has_extension(known) => false,
        Some((folders, _)) if has_word(folders) => true,
        _ => has_extension(pattern) && pattern.rsplit_once('.').is_some_and(|(stem, _)| has_word(stem)),
    }
}

fn has_word(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

pub(super) fn has_extension(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && extension.bytes().any(|byte| byte.is_ascii_alphabetic())
}
