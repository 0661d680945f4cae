//! Finds what a style sheet loads: `url()`, `@import` and `image-set()`. Any other string may pin a file.

use std::ops::Range;

use super::mention;
use crate::formats::css::unescape;
use crate::refs::{Link, Syntax};

pub(crate) fn read(bytes: &[u8]) -> Vec<Link> {
    let (mut links, mut at) = (Vec::new(), 0);
    // For each open bracket, whether the strings in it are URLs.
    let mut brackets = Vec::new();
    while let Some(rest @ [byte, ..]) = bytes.get(at..) {
        let follows = |word: &str| {
            let before = bytes[..at].trim_ascii_end();
            before
                .len()
                .checked_sub(word.len())
                .is_some_and(|start| before[start..].eq_ignore_ascii_case(word.as_bytes()))
        };
        at = match byte {
            b'\\' => at + 2,
            b'/' if rest.starts_with(b"/*") => {
                rest[2..].windows(2).position(|pair| pair == b"*/").map_or(bytes.len(), |end| at + end + 4)
            }
            b'"' | b'\'' => {
                let span = until(bytes, at + 1, |next| next == *byte || next == b'\n');
                match brackets.last() == Some(&true) || follows("@import") {
                    true => links.extend(link(bytes, span.clone())),
                    false => links.extend(mention::read(&bytes[span.clone()])),
                }
                span.end + 1
            }
            b'(' if follows("url") && !matches!(rest[1..].trim_ascii_start(), [b'"' | b'\'', ..]) => {
                let span = until(bytes, bytes.len() - rest[1..].trim_ascii_start().len(), |next| next == b')');
                links.extend(link(bytes, span.start..span.start + bytes[span.clone()].trim_ascii_end().len()));
                span.end + 1
            }
            b'(' => {
                brackets.push(follows("url") || follows("image-set"));
                at + 1
            }
            b')' => {
                brackets.pop();
                at + 1
            }
            _ => at + 1,
        };
    }
    links
}

/// From `start` up to the first unescaped byte that `ends` accepts.
fn until(bytes: &[u8], start: usize, ends: impl Fn(u8) -> bool) -> Range<usize> {
    let mut at = start;
    while let Some(&byte) = bytes.get(at).filter(|&&byte| !ends(byte)) {
        at += 1 + usize::from(byte == b'\\');
    }
    start..at.min(bytes.len())
}

fn link(bytes: &[u8], span: Range<usize>) -> Option<Link> {
    let written = &bytes[span.clone()];
    let names_a_file = !written.is_empty() && !written.starts_with(b"#") && !written.starts_with(b"data:");
    names_a_file.then(|| Link::new(span, unescape(&String::from_utf8_lossy(written)), Syntax::Bare))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::refs::link::Strength;

    #[test]
    fn only_urls_are_strong() {
        let sheet = r#"@import "a.css"; /* url(x.png) */ p { b: URL( b.png?v=1 ), url('c (1).png'), url(d\ \9e6d .png);
                       c: url(#mask) url("data:,)") -webkit-image-set("e.png" 1x, url(f.png) 2x type("image/png"));
                       content: "url(g.png)" }"#;
        let strong = read(sheet.as_bytes()).into_iter().filter(|link| link.strength == Strength::Strong);
        let found: Vec<_> = strong.map(|link| (&sheet[link.span], link.url)).collect();
        let same = |url: &'static str| (url, url.to_owned());
        let escaped = (r"d\ \9e6d .png", "d 鹭.png".to_owned());
        assert_eq!(found, [same("a.css"), same("b.png?v=1"), same("c (1).png"), escaped, same("e.png"), same("f.png")]);
    }
}
