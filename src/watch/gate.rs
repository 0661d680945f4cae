//! Keeps a half-written file out of the running game. A chain passes on what no command reads, broken or not, so
//! watch mode looks at each new image, sound and JSON file itself.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::formats::truncation;
use crate::store::source::{Listing, Source};
use crate::{Diagnostic, Digest, ProjectPath};

/// Lets through what the input had at the start or at the last good build, and checks the rest.
#[derive(Default)]
pub struct Gate(Option<HashMap<ProjectPath, Option<Digest>>>);

impl Gate {
    pub fn accept(&mut self, listing: &Listing) {
        self.0 = Some(listing.files.iter().map(|file| (file.path.clone(), file.contents.known_digest())).collect());
    }

    /// An error for each new or changed file that is cut short or broken.
    pub fn check(&mut self, listing: &Listing) -> Vec<Diagnostic> {
        let Some(accepted) = &self.0 else {
            self.accept(listing);
            return Vec::new();
        };
        let gone = LazyCell::new(|| {
            let gone = accepted.iter().filter(|(path, _)| listing.file(path.as_str()).is_none());
            gone.map(|(_, digest)| *digest).collect::<HashSet<_>>()
        });
        let is_new = |file: &&Source| match accepted.get(&file.path) {
            Some(digest) => *digest != file.contents.known_digest(),
            // An editor's "New file" is no half of anything.
            None if file.stamp.size == 0 && file.path.has_extension(&["json"]) => false,
            // Unless it has only moved.
            None => !gone.contains(&file.contents.known_digest()),
        };
        let new: Vec<&Source> = listing.files.iter().filter(is_new).collect();
        new.into_par_iter()
            .filter_map(|file| Some(truncation::check(&file.path, &file.contents).err()?.file(&file.path)))
            .collect()
    }
}
