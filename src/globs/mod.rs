//! Every list of globs in a config has the same meaning, and a glob matches what its author would expect.

mod pattern;

use std::borrow::Cow;

use globset::{GlobSet, GlobSetBuilder};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use self::pattern::GlobPattern;
pub(crate) use self::pattern::{GlobReach, escape, is_literal};
use crate::files::path::composed;
use crate::{Diagnostic, ProjectPath, Result};

/// Patterns for paths from the project's folder. In a config it is a list of strings.
///
/// `*` stays within a folder, `**` crosses folders, and a pattern that matches a folder matches everything in it.
/// A pattern that starts with `!` takes its files out again.
///
/// ```
/// # use aigrette::{Globs, ProjectPath};
/// let globs = Globs::new(["art", "!art/unreleased"])?;
/// assert!(globs.matches(&ProjectPath::new("art/hero.png")?));
/// assert!(!globs.matches(&ProjectPath::new("art/unreleased/boss.png")?));
/// # aigrette::Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs {
    /// The text of each pattern that has no `!`.
    texts: Vec<String>,
    /// All patterns. A later one wins over an earlier one.
    patterns: Vec<GlobPattern>,
    set: GlobSet,
    /// For each glob of `set`, its index in `patterns`.
    owners: Vec<usize>,
}

impl Globs {
    /// Compiles the patterns.
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut patterns =
            patterns.into_iter().map(|text| GlobPattern::new(text.as_ref())).collect::<Result<Vec<_>>>()?;
        // A `!` at the start of the list has nothing before it to take files from, so it applies to the whole list.
        let leading = patterns.iter().take_while(|pattern| pattern.is_negated).count();
        if leading > 0 && leading == patterns.len() {
            patterns.push(GlobPattern::new("**")?);
        }
        patterns.rotate_left(leading);

        let (mut set, mut owners) = (GlobSetBuilder::new(), Vec::new());
        for (index, pattern) in patterns.iter().enumerate() {
            for glob in pattern.globs() {
                set.add(glob?);
                owners.push(index);
            }
        }
        let texts = patterns.iter().filter(|pattern| !pattern.is_negated).map(|pattern| pattern.text.clone()).collect();
        Ok(Self { texts, patterns, set: set.build()?, owners })
    }

    /// The patterns that have no `!`, in their order.
    #[doc(hidden)]
    pub fn patterns(&self) -> &[String] {
        &self.texts
    }

    /// Whether a pattern matches, and no later `!` pattern does.
    pub fn matches(&self, path: &ProjectPath) -> bool {
        self.matches_text(path.as_str())
    }

    /// The indices in [`patterns`](Self::patterns) of those that match, in rising order.
    #[doc(hidden)]
    pub fn matching(&self, path: &ProjectPath) -> Vec<usize> {
        let has_negated = self.texts.len() < self.patterns.len();
        let without_negated = |index: usize| {
            if has_negated { self.patterns[..index].iter().filter(|one| !one.is_negated).count() } else { index }
        };
        self.winners(path.as_str()).into_iter().map(without_negated).collect()
    }

    pub(crate) fn matches_text(&self, path: &str) -> bool {
        match self.texts.len() == self.patterns.len() {
            _ if self.patterns.is_empty() => false,
            true => self.set.is_match(&*composed(path)),
            false => !self.winners(path).is_empty(),
        }
    }

    /// The patterns that match, after the last `!` pattern that does.
    fn winners(&self, path: &str) -> Vec<usize> {
        let mut found: Vec<usize> = self.set.matches(&*composed(path)).iter().map(|&glob| self.owners[glob]).collect();
        found.dedup();
        let overruled = found.iter().rposition(|&index| self.patterns[index].is_negated).map_or(0, |last| last + 1);
        found.split_off(overruled)
    }

    /// Whether everything inside this folder matches.
    pub(crate) fn matches_all_in(&self, folder: &str) -> bool {
        let folder = composed(folder);
        self.patterns.iter().fold(false, |all, pattern| match pattern.reach(&folder, &|_, _, _| true) {
            GlobReach::Nothing => all,
            _ if pattern.is_negated => false,
            reach => all || reach == GlobReach::All,
        })
    }

    /// Tells two lists apart.
    pub(crate) fn identity(&self) -> Vec<(bool, String)> {
        self.patterns.iter().map(|pattern| (pattern.is_negated, pattern.text.clone())).collect()
    }

    /// Whether the patterns take this file or folder, or something inside it.
    ///
    /// `allows` gets the depth and the text of each name in the path, and the part of a pattern that matches the name.
    /// So a caller can say that `.env` needs a part that starts with a dot.
    pub(crate) fn reach(&self, path: &str, allows: impl Fn(usize, &str, &str) -> bool) -> GlobReach {
        let path = composed(path);
        self.patterns.iter().fold(GlobReach::Nothing, |reach, pattern| match pattern.is_negated {
            true if pattern.reach(&path, &|_, _, _| true) == GlobReach::All => GlobReach::Nothing,
            true => reach,
            false => reach.max(pattern.reach(&path, &allows)),
        })
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = Diagnostic;

    fn try_from(patterns: Vec<String>) -> Result<Self> {
        Self::new(patterns)
    }
}

impl JsonSchema for Globs {
    fn schema_name() -> Cow<'static, str> {
        "Globs".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "array", "items": { "type": "string" }, "title": "globs" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(patterns: &[&str], path: &str) -> bool {
        let globs = Globs::new(patterns).unwrap();
        assert_eq!(
            globs.matches_text(path),
            globs.reach(path, |_, _, _| true) == GlobReach::All,
            "{patterns:?} {path}"
        );
        globs.matches_text(path)
    }

    #[test]
    fn a_star_stays_in_its_folder_and_a_folder_means_its_contents() {
        let globs = Globs::new(["*.html", "!x", "./js/", "**/*.js"]).unwrap();
        let matching = |path| globs.matching(&ProjectPath::new(path).unwrap());
        assert_eq!(matching("index.html"), [0]);
        assert_eq!(matching("docs/index.html"), [0; 0]);
        assert_eq!(matching("js/lib/a.js"), [1, 2]);
    }

    #[test]
    fn only_folders_on_the_way_are_entered() {
        let globs = Globs::new(["resource/{ui,fx/big}/*.png", "*.html", "art", "!art/old"]).unwrap();
        let enters = |folder| globs.reach(folder, |_, _, _| true) != GlobReach::Nothing;
        assert!(["resource", "resource/ui", "resource/fx/big", "art/new"].into_iter().all(enters));
        assert!(!["resource/sound", "resource/ui/old", "src", "art/old"].into_iter().any(enters));
    }

    #[test]
    fn a_negation_takes_files_out_until_a_later_pattern_names_them() {
        for list in [&["art/**", "!art/new/**"][..], &["!art/new", "art"], &["!art/new"]] {
            assert!(matches(list, "art/a.png") && !matches(list, "art/new/boss.png"), "{list:?}");
        }
        assert!(matches(&["art", "!art/new", "art/new/teaser.png"], "art/new/teaser.png"));
        assert!(matches(&["./!important"], "!important/a.png"));
    }

    #[test]
    fn patterns_mean_what_people_type() {
        let cases = [
            (r"art\new\**", "art/new/a.png"),
            (r".\art\*.png", "art/a.png"),
            (r"art\{a,b}.png", "art/b.png"),
            (r"raw\ui\{tps\}\*.png", "raw/ui{tps}/a.png"),
            (r"art/\[old\]/*", "art/[old]/a.png"),
            ("raw/ui{tps}/*.png", "raw/ui{tps}/a.png"),
            ("game{,.min}.js", "game.js"),
            ("{a,b{c,}}/[{]x", "b/{x"),
            ("caf\u{e9}/*", "cafe\u{301}/a.png"),
            ("cafe\u{301}/*", "caf\u{e9}/a.png"),
        ];
        for (pattern, path) in cases {
            assert!(matches(&[pattern], path), "{pattern}");
        }
        for name in ["!a", "a[1]/{b,c}*.png", r"a\b"] {
            assert!(matches(&[&escape(name)], name), "{name}");
        }
    }

    #[test]
    fn patterns_that_cannot_work_are_refused() {
        for pattern in [r"..\art", r"C:\art", r"\art", "{..,a}/b", "a{b", "a[b", "!", &"{a,b}".repeat(40)] {
            assert!(Globs::new([pattern]).is_err(), "{pattern}");
        }
    }
}
