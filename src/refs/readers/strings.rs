//! The links in a string of a script or of JSON, which may be a path or only look like one.

use super::mention;
use crate::formats::url;
use crate::refs::link::{Link, Syntax};

/// The links of a string in a script or in JSON: itself, and the paths inside it if it is a list, markup or a style.
pub(super) fn string_links(span: std::ops::Range<usize>, text: &str, syntax: Syntax) -> impl Iterator<Item = Link> {
    let is_spaced = || text.contains([' ', '\t', '=']) && text.contains('/');
    let compound =
        (text.contains(['"', '\'', '(', '<', ',', ';', '|', '\n']) || is_spaced()) && !text.starts_with("data:");
    let inner = if compound { mention::read(text.as_bytes()) } else { Vec::new() };
    // A cut in the query, as in `a.json?v=1`, leaves the string's own path.
    let is_other = move |link: &Link| url::split(&link.url).0 != url::split(text).0 && !link.strength.is_pattern();
    Link::weak(span, text, syntax).into_iter().chain(inner.into_iter().filter(is_other))
}
