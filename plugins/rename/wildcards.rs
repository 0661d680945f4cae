//! A glob that tells what its stars matched. The glob library alone decides what matches.

use aigrette::{Globs, Result};
use globset::{GlobBuilder, GlobMatcher};

use super::super::refusal::refuse;

pub struct Wildcards {
    whole: GlobMatcher,
    /// Each run of stars or of other things, with the glob of all that follows it.
    runs: Vec<(Wildcard, GlobMatcher)>,
}

enum Wildcard {
    /// `*`, or `**` that is no whole part of the path.
    Star,
    /// `**/`, or `**` at the end.
    Folders,
    Other(GlobMatcher),
}

fn compile(glob: &str) -> Result<GlobMatcher> {
    Ok(GlobBuilder::new(glob)
        .literal_separator(true)
        .backslash_escape(false)
        .empty_alternates(true)
        .build()?
        .compile_matcher())
}

impl Wildcards {
    pub fn new(written: &str) -> Result<Self> {
        if written.starts_with('!') {
            return refuse("`from` cannot start with `!`", "list the files that must not move under `exclude`");
        }
        let checked = Globs::new([written]).map_err(|error| error.help("correct the glob in `from`"))?;
        let (glob, mut runs, mut start) = (checked.patterns()[0].as_str(), Vec::new(), 0);
        while start < glob.len() {
            let rest = &glob[start..];
            let stars = rest.len() - rest.trim_start_matches('*').len();
            let is_part = stars == 2 && (start == 0 || glob[..start].ends_with('/'));
            let (run, length) = match rest[stars..].chars().next() {
                Some('/') if is_part => (Wildcard::Folders, 3),
                None if is_part => (Wildcard::Folders, 2),
                _ if stars > 0 => (Wildcard::Star, stars),
                _ => (Wildcard::Other(compile(&rest[..before_star(rest)])?), before_star(rest)),
            };
            start += length;
            runs.push((run, compile(&glob[start..])?));
        }
        Ok(Self { whole: compile(glob)?, runs })
    }

    pub fn count(&self) -> usize {
        self.runs.iter().filter(|(run, _)| !matches!(run, Wildcard::Other(_))).count()
    }

    /// What each `*` and `**` matched. Earlier ones take as much as they can.
    pub fn captures<'p>(&self, mut path: &'p str) -> Option<Vec<&'p str>> {
        let mut captures = self.whole.is_match(path).then(Vec::new)?;
        for (run, after) in &self.runs {
            let takes = |&(own, rest): &(&str, &str)| {
                let fits = match run {
                    Wildcard::Star => !own.contains('/'),
                    Wildcard::Folders => own.is_empty() || own.ends_with('/') || rest.is_empty(),
                    Wildcard::Other(glob) => glob.is_match(own),
                };
                fits && after.is_match(rest)
            };
            let (own, rest) = (0..=path.len()).rev().filter_map(|end| path.split_at_checked(end)).find(takes)?;
            captures.extend((!matches!(run, Wildcard::Other(_))).then(|| own.trim_end_matches('/')));
            path = rest;
        }
        Some(captures)
    }
}

/// The length of what comes before the first star that is in no brackets or braces.
fn before_star(glob: &str) -> usize {
    let (mut depth, mut in_class) = (0, false);
    for (at, c) in glob.char_indices() {
        match c {
            ']' if in_class => in_class = glob[..at].ends_with('['),
            _ if in_class => {}

            '[' => in_class = true,
            '{' => depth += 1,
            '}' => depth -= 1,
            '*' if depth == 0 => return at,
            _ => {}
        }
    }
    glob.len()
}
