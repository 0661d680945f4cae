//! Tells from a string with broken_references which paths code may make of it. Engines are full of patterns such as `*.png`, so one that
//! has no folder and no part of a name matches only the names that the script spells.

use crate::formats::url::{self, has_extension};
use crate::refs::link::{Link, Strength};

pub(crate) const LONGEST: usize = 2048;

/// `text` has `*` for each unknown part. `is_cut` is whether the last name in it comes from several strings.
pub(crate) fn read(text: &str, is_cut: bool) -> Vec<Link> {
    let text = if text.len() > LONGEST { url::split(text).0 } else { text };
    if text.len() > LONGEST || !Link::may_be_in(text) {
        return Vec::new();
    }
    if text == ".min.js" {
        // A page may put this in the place of the ending of each script that it loads.
        return vec![Link::unplaced("*.js", Strength::Computed)];
    }
    let text = with_gaps(text);
    if !text.contains('*') {
        return link(&text, is_cut).into_iter().collect();
    }
    let (parts, is_style) = (text.split(['"', '\'', '<', '>', '\n']), text.contains("url("));
    let parts = parts.flat_map(|part| part.split("url(")).filter(|part| part.contains('*'));
    parts.filter_map(|part| link(if is_style { part.split(')').next()? } else { part }, is_cut)).collect()
}

fn link(text: &str, is_cut: bool) -> Option<Link> {
    let path = path_of(text)?;
    let (known, has_folder) =
        (path.trim_start_matches('*'), path.rsplit_once('/').is_some_and(|(above, _)| has_word(above)));
    let (pattern, strength) = match (has_extension(path), known.contains('*')) {
        // The path is not whole, so more will follow.
        (false, false) if known.contains('/') && has_word(known) => (known.to_owned(), Strength::Start),
        (false, true) if has_folder => (format!("{}*", path.trim_end_matches('*')), Strength::Computed),
        (false, _) => return None,
        (true, false) if is_cut && (has_folder || path == known) => (known.to_owned(), Strength::Mention),
        // One string that ends in a file's whole name is a link of its own.
        (true, false) if path == known || known.contains('/') => return None,
        (true, _) if has_folder || has_word(path.rsplit_once('.')?.0) => (path.to_owned(), Strength::Computed),
        (true, _) if path.contains("*/*") => (path.to_owned(), Strength::Computed),
        (true, _) if known.starts_with('.') => (known.to_owned(), Strength::Extension),
        (true, _) => return None,
    };
    Some(Link::unplaced(pattern, strength))
}

/// Makes broken_references of placeholders, such as `{0}`, `${name}`, `$name`, `%02d` and `##`.
fn with_gaps(text: &str) -> String {
    let (mut result, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find(['{', '%', '$', '#']) {
        let (plain, from) = rest.split_at(at);
        let word =
            |also: u8| from.bytes().skip(1).take_while(|&byte| byte.is_ascii_alphanumeric() || byte == also).count();
        let length = match from.as_bytes() {
            [b'%', b's' | b'd', next, ..] if !next.is_ascii_hexdigit() => 2,
            [b'%', b's' | b'd'] => 2,
            [b'%', b'0', b'1'..=b'9', b'd', ..] => 4,
            [b'{', ..] => from.bytes().take(40).position(|byte| byte == b'}').map_or(0, |end| end + 1),
            [b'$', ..] => word(b'$') + 1,
            // Anywhere else it starts a fragment.
            [b'#', ..] if !has_extension(plain) && has_extension(from) => word(b'#') + 1,
            _ => 0,
        };
        result.push_str(plain);
        result.push_str(if length == 0 {
            &from[..1]
        } else if result.ends_with('*') {
            ""
        } else {
            "*"
        });
        rest = &from[length.max(1)..];
    }
    result + rest
}

/// The path of a URL. Its host may be the game's own.
fn path_of(text: &str) -> Option<&str> {
    let text = url::split(text.trim()).0;
    match text.split_once("//").filter(|(scheme, _)| !scheme.contains('/')) {
        Some((_, rest)) if rest.contains('*') => Some(&rest[rest.find('/')?..]),
        Some(_) => None,
        None => Some(text).filter(|text| !url::is_external(text)),
    }
}

fn has_word(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}
