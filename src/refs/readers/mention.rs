//! Finds whatever looks like a file's path in text of any format. It errs towards too many: a false one
//! costs a file its hash, and a missed one breaks the game.

use std::collections::HashSet;

use crate::formats::url;
use crate::refs::{Link, Syntax};

/// Ways to cut a line into candidates. Names hold spaces, commas and brackets, so no one way finds them all.
const CUTS: [&[char]; 7] = [
    &[],
    &['"'],
    &['\''],
    &['(', ')'],
    &['<', '>'],
    &[',', ';', '|', '\t', '=', ':'],
    &[' ', '\t', ',', ';', '=', '"', '\'', '(', ')', '<', '>', '[', ']'],
];

/// Links that pin their targets. They have no spans, since nothing rewrites them.
pub(super) fn read(bytes: &[u8]) -> Vec<Link> {
    let text = String::from_utf8_lossy(bytes);
    let lines = text.lines().filter(|line| line.contains('.'));
    let pieces = lines.flat_map(|line| CUTS.iter().flat_map(|&cuts| line.split(cuts)));
    let mut seen = HashSet::new();
    let paths = pieces.map(str::trim).filter(|piece| looks_like_file(piece) && seen.insert(*piece));
    paths.map(|path| Link::new(0..0, path, Syntax::Plain).fixed()).collect()
}

fn looks_like_file(piece: &str) -> bool {
    let extension = || url::split(piece).0.rsplit_once('.').map_or("", |(_, extension)| extension);
    piece.len() <= 1024
        && extension().bytes().all(|byte| byte.is_ascii_alphanumeric())
        && extension().bytes().any(|byte| byte.is_ascii_alphabetic())
}
