//! One meaning for every list of globs in a config.

use std::borrow::Cow;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use crate::{Diagnostic, ProjectPath, Result};

/// Patterns for paths from the project's folder. `*` stays within a folder, `**` crosses folders, and a
/// pattern that matches a folder matches everything in it. In a config it is a list of strings.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs {
    patterns: Vec<String>,
    /// Two globs for each pattern: itself, and its contents.
    set: GlobSet,
}

impl Globs {
    /// Compiles the patterns.
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let (mut kept, mut set) = (Vec::new(), GlobSetBuilder::new());
        for written in patterns {
            let written = written.as_ref();
            if written.starts_with('/') || written.split('/').any(|part| part == "..") {
                return Err(Diagnostic::error(format!("the glob `{written}` leaves the project's folder")));
            }
            let pattern = match written.trim_start_matches("./").trim_end_matches('/') {
                "" | "." => "**",
                pattern => pattern,
            };
            for glob in [pattern, &format!("{pattern}/**")] {
                set.add(GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).build()?);
            }
            kept.push(pattern.to_owned());
        }
        Ok(Self { patterns: kept, set: set.build()? })
    }

    /// The patterns, in their order.
    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    /// Whether any pattern matches.
    pub fn matches(&self, path: &ProjectPath) -> bool {
        self.set.is_match(path.as_str())
    }

    /// The indices of the patterns that match, in rising order.
    pub fn matching(&self, path: &ProjectPath) -> Vec<usize> {
        let mut found: Vec<usize> = self.set.matches(path.as_str()).into_iter().map(|glob| glob / 2).collect();
        found.dedup();
        found
    }

    /// False only when nothing inside `folder` can match, so that a walk may skip it.
    pub(crate) fn may_match_inside(&self, folder: &str) -> bool {
        self.patterns.iter().any(|pattern| {
            let literal = pattern.split('/').take_while(|part| !part.contains(['*', '?', '[', '{', '\\']));
            literal.zip(folder.split('/')).all(|(wanted, part)| wanted == part)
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

    #[test]
    fn a_star_stays_in_its_folder_and_a_folder_means_its_contents() {
        let globs = Globs::new(["*.html", "./js/", "**/*.js"]).unwrap();
        let matching = |path| globs.matching(&ProjectPath::new(path).unwrap());
        assert_eq!(matching("index.html"), [0]);
        assert_eq!(matching("docs/index.html"), [0; 0]);
        assert_eq!(matching("js/lib/a.js"), [1, 2]);
    }

    #[test]
    fn only_folders_on_the_way_are_entered() {
        let globs = Globs::new(["resource/ui/*.png", "index.html"]).unwrap();
        assert!(globs.may_match_inside("resource") && globs.may_match_inside("resource/ui"));
        assert!(!globs.may_match_inside("resource/sound") && !globs.may_match_inside("src"));
    }
}
