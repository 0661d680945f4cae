//! One glob, from the text that a user typed to the parts that match the names of a path.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobMatcher};

use crate::files::path::composed;
use crate::{Diagnostic, Result};

/// The most patterns that the braces of one glob may stand for.
const MOST_ALTERNATIVES: usize = 1024;

/// How much of a file or a folder some patterns take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GlobReach {
    Nothing,
    /// If it is a folder, something inside it may match.
    Inside,
    All,
}

#[derive(Clone, Debug)]
pub struct GlobPattern {
    /// With `/` between folders, composed letters, and no `!`.
    pub text: String,
    pub is_negated: bool,
    /// What its braces stand for, each cut at its slashes.
    alternatives: Vec<Vec<GlobPart>>,
}

#[derive(Clone, Debug)]
struct GlobPart {
    text: String,
    matcher: OnceLock<Option<GlobMatcher>>,
}

/// Whether a part of a glob spells a name, with no wildcard.
pub fn is_literal(part: &str) -> bool {
    !part.contains(['*', '?'])
}

/// The glob for exactly this path.
pub fn escape(path: &str) -> String {
    let start = if path.starts_with('!') { "./" } else { "" };
    start.to_owned() + &globset::escape(path).replace('\\', "?")
}

impl GlobPattern {
    pub fn new(written: &str) -> Result<Self> {
        let (is_negated, rest) = written.strip_prefix('!').map_or((false, written), |rest| (true, rest));
        let refuse = |cause: &str| Diagnostic::error(format!("the glob `{written}` {cause}"));
        if is_negated && rest.is_empty() {
            return Err(refuse("has no pattern after its `!`"));
        }
        let text = with_slashes(&composed(rest));
        let too_many = || refuse(&format!("stands for over {MOST_ALTERNATIVES} patterns"));
        let mut alternatives = Vec::new();
        for alternative in expand(&text).ok_or_else(too_many)? {
            let has_drive = matches!(alternative.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
            if has_drive || alternative.starts_with('/') || alternative.split('/').any(|part| part == "..") {
                return Err(refuse("leaves the project's folder"));
            }
            let part = |text: &str| GlobPart { text: text.to_owned(), matcher: OnceLock::new() };
            alternatives.push(parts(&alternative).into_iter().map(part).collect());
        }
        Ok(Self { text: parts(&text).join("/"), is_negated, alternatives })
    }

    /// Two globs for each alternative: the alternative itself, and what lies inside a folder that it matches.
    pub fn globs(&self) -> impl Iterator<Item = Result<Glob>> {
        let whole =
            self.alternatives.iter().map(|parts| Vec::from_iter(parts.iter().map(|part| &*part.text)).join("/"));
        whole.flat_map(|glob| [compile(&glob), compile(&format!("{glob}/**"))])
    }

    /// See [`Globs::reach`](super::Globs::reach).
    pub fn reach(&self, path: &str, allows: &impl Fn(usize, &str, &str) -> bool) -> GlobReach {
        self.alternatives.iter().map(|parts| reach(parts, path, allows)).max().unwrap_or(GlobReach::Nothing)
    }
}

fn reach(parts: &[GlobPart], path: &str, allows: &impl Fn(usize, &str, &str) -> bool) -> GlobReach {
    // The end of a pattern acts as a `**`, since a folder means its contents.
    let is_deep = |index: usize| parts.get(index).is_none_or(|part| part.text == "**");
    let with_skips = |mut positions: Vec<bool>| {
        (0..parts.len()).filter(|&index| is_deep(index)).for_each(|index| positions[index + 1] |= positions[index]);
        positions
    };
    // For each part, whether the next name may be matched against it.
    let mut positions = with_skips((0..=parts.len()).map(|index| index == 0).collect());
    for (depth, name) in path.split('/').enumerate() {
        let mut next = vec![false; positions.len()];
        for index in (0..positions.len()).filter(|&index| positions[index]) {
            if is_deep(index) {
                next[index] |= allows(depth, name, "**");
            } else {
                next[index + 1] |= parts[index].matches(name) && allows(depth, name, &parts[index].text);
            }
        }
        positions = with_skips(next);
    }
    match (positions[parts.len()], positions.contains(&true)) {
        (true, _) => GlobReach::All,
        (false, true) => GlobReach::Inside,
        (false, false) => GlobReach::Nothing,
    }
}

impl GlobPart {
    fn matches(&self, name: &str) -> bool {
        if !self.text.contains(['*', '?', '[']) {
            return self.text == name;
        }
        let matcher = self.matcher.get_or_init(|| compile(&self.text).ok().map(|glob| glob.compile_matcher()));
        matcher.as_ref().is_some_and(|matcher| matcher.is_match(name))
    }
}

fn compile(glob: &str) -> Result<Glob> {
    Ok(GlobBuilder::new(glob).literal_separator(true).backslash_escape(false).build()?)
}

/// The parts between the slashes. The project's folder itself is `**`.
fn parts(glob: &str) -> Vec<&str> {
    let parts: Vec<&str> = glob.split('/').filter(|part| !["", "."].contains(part)).collect();
    if parts.is_empty() { vec!["**"] } else { parts }
}

/// A backslash separates folders, as on Windows. It is an escape only around a pair of brackets, as in `ui\{tps\}`.
fn with_slashes(glob: &str) -> String {
    let (squares, braces) = (glob.contains(r"\]"), glob.contains(r"\}"));
    let is_escaped = |c: &char| squares && "[]".contains(*c) || braces && "{}".contains(*c);
    let (mut text, mut chars) = (String::new(), glob.chars().peekable());
    while let Some(c) = chars.next() {
        match (c, chars.next_if(|next| c == '\\' && is_escaped(next))) {
            (_, Some(bracket)) => text.extend(['[', bracket, ']']),
            ('\\', None) => text.push('/'),
            (_, None) => text.push(c),
        }
    }
    text
}

/// The globs that the braces stand for, or `None` if there are too many.
fn expand(glob: &str) -> Option<Vec<String>> {
    let (mut done, mut open) = (Vec::new(), vec![glob.to_owned()]);
    while let Some(text) = open.pop() {
        let Some(marks) = first_braces(&text) else {
            done.push(text);
            continue;
        };
        let (head, tail) = (&text[..marks[0]], &text[marks[marks.len() - 1] + 1..]);
        open.extend(marks.windows(2).map(|pair| [head, &text[pair[0] + 1..pair[1]], tail].concat()));
        // Braces with no comma may be part of a name, as AssetPack's tags are.
        if let [start, end] = marks[..] {
            open.push([head, "[{]", &text[start + 1..end], "[}]", tail].concat());
        }
        if done.len() + open.len() > MOST_ALTERNATIVES {
            return None;
        }
    }
    Some(done)
}

/// The offsets of the first `{`, of the commas that belong to it, and of its `}`.
fn first_braces(glob: &str) -> Option<Vec<usize>> {
    let (mut marks, mut depth, mut class_start) = (Vec::new(), 0, None);
    for (at, c) in glob.char_indices() {
        match (c, class_start, depth) {
            // A class may start with `]`.
            (']', Some(start), _) if at > start + 1 => class_start = None,
            (_, Some(_), _) => {}
            ('[', ..) => class_start = Some(at),
            ('{', _, 0) => (marks, depth) = (vec![at], 1),
            ('{', ..) => depth += 1,
            (',', _, 1) => marks.push(at),
            ('}', _, 1) => return Some([marks, vec![at]].concat()),
            ('}', _, 2..) => depth -= 1,
            _ => {}
        }
    }
    None
}
