//! The globs of `rules` and of named lists, such as `atlases` and `sprites`.

use std::collections::BTreeSet;

use aigrette::{File, Globs, ProjectPath, Result};
use schemars::{Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

pub fn one_or_more_globs(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["string", "array"], "items": { "type": "string" }, "title": "a glob, or globs" })
}

pub fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Globs, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "`match` is a glob in quotes, or a list of globs")]
    enum Patterns {
        One(String),
        More(Vec<String>),
    }
    let globs = match Patterns::deserialize(deserializer)? {
        Patterns::One(pattern) => Globs::new([pattern]),
        Patterns::More(patterns) => Globs::new(patterns),
    };
    globs.map_err(serde::de::Error::custom)
}

/// Finds the lists of globs that match a file, in a time that does not grow with the number of lists.
pub struct GlobIndex<'a> {
    lists: Vec<&'a Globs>,
    all: Globs,
    /// For each pattern of `all`, the index of its list and its index there.
    owners: Vec<(usize, usize)>,
}

impl<'a> GlobIndex<'a> {
    pub fn new(lists: impl Iterator<Item = &'a Globs>) -> Result<Self> {
        let lists: Vec<_> = lists.collect();
        let owners =
            lists.iter().enumerate().flat_map(|(list, globs)| (0..globs.patterns().len()).map(move |at| (list, at)));
        let patterns = lists.iter().flat_map(|globs| globs.patterns()).map(|pattern| format!("./{pattern}"));
        Ok(Self { all: Globs::new(patterns)?, owners: owners.collect(), lists })
    }

    /// The patterns that match one of the file's known paths, or the name of its atlas.
    pub fn matching(&self, file: &File, atlas: &str) -> BTreeSet<(usize, usize)> {
        let (mut found, paths) = (BTreeSet::new(), file.known_paths());
        let atlas = (!self.lists.is_empty() && !atlas.is_empty()).then(|| ProjectPath::new(atlas).ok()).flatten();
        for path in paths.chain(&atlas).filter(|_| !self.lists.is_empty()) {
            let candidates = self.all.matching(path).into_iter().map(|index| self.owners[index]);
            // A list may take the file out again with a `!`.
            found.extend(candidates.filter(|&(list, _)| self.lists[list].matches(path)));
        }
        found
    }

    /// Every pattern, as the index of its list and its index there.
    pub fn patterns(&self) -> BTreeSet<(usize, usize)> {
        self.owners.iter().copied().collect()
    }
}
