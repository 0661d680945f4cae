//! Finds whatever looks like a file's path in text of any format. It errs towards too many: a false one
//! costs a file its hash, and a missed one breaks the game.

use std::collections::HashSet;

use crate::formats::url;
use crate::refs::link::{Link, Strength};

/// Ways to cut a line into candidates. Names hold spaces, commas and brackets, so no one way finds them all.
const CUTS: [&[char]; 7] = [
    &[],
    &['"'],
    &['\''],
    &['(', ')'],
    &['<', '>'],
    &[',', ';', '|', '\t', '=', ':', '\0'],
    &[' ', '\t', ',', ';', '=', '"', '\'', '(', ')', '<', '>', '[', ']'],
];

/// Links that pin their targets. They have no spans, since nothing rewrites them.
pub(crate) fn read(bytes: &[u8]) -> Vec<Link> {
    let text = String::from_utf8_lossy(bytes);
    let lines = text.lines().filter(|line| line.contains('.'));
    let pieces = lines.flat_map(|line| CUTS.iter().flat_map(|&cuts| line.split(cuts)));
    let mut seen = HashSet::new();
    let paths = pieces.map(str::trim).filter(|piece| looks_like_file(piece) && seen.insert(*piece));
    let patterns =
        |path: &str| if path.contains(['{', '%', '$']) { super::pattern::read(path, false) } else { Vec::new() };
    paths.flat_map(|path| patterns(path).into_iter().chain([Link::unplaced(path, Strength::Mention)])).collect()
}

fn looks_like_file(piece: &str) -> bool {
    let path = url::split(piece).0;
    path.len() <= super::pattern::LONGEST && url::has_extension(path)
}
