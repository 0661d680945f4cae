//! What a loader fetches when it is asked for a file.

use std::collections::BTreeSet;

use super::link::Role;
use super::{Reference, References};
use crate::ProjectPath;

impl References {
    /// These files, and all that they have a loader fetch, such as the pages of an atlas.
    #[doc(hidden)]
    pub fn fetched_with<'a>(&'a self, files: impl IntoIterator<Item = &'a ProjectPath>) -> BTreeSet<&'a ProjectPath> {
        self.reach(files, |reference| self.link(reference).strength.is_field())
    }

    /// The files that a descriptor has a loader fetch, such as the pages of an atlas, in their order.
    #[doc(hidden)]
    pub fn companions(&self, descriptor: &ProjectPath) -> Vec<ProjectPath> {
        if !self.is_descriptor(descriptor) {
            return Vec::new();
        }
        let (mut found, mut done) = (vec![descriptor.clone()], 0);
        let mut seen = BTreeSet::from([descriptor]);
        while let Some(next) = found.get(done).cloned() {
            let named = self.from(&next).filter(|to| self.is_descriptor(&next) && self.link(to).strength.is_field());
            found.extend(named.map(Reference::to).filter(|file| seen.insert(file)).cloned());
            done += 1;
        }
        found.split_off(1)
    }

    /// The descriptors that name this file as theirs: of an atlas, a font, a map or a particle system.
    #[doc(hidden)]
    pub fn descriptors_of(&self, file: &ProjectPath) -> impl Iterator<Item = &ProjectPath> {
        let fields = self.to(file).filter(|reference| self.link(reference).strength.is_field()).map(Reference::from);
        fields.filter(|from| self.is_descriptor(from))
    }

    /// Whether the file is an atlas, a font, a map or another file that is loaded with the files that it names.
    #[doc(hidden)]
    pub fn is_descriptor(&self, path: &ProjectPath) -> bool {
        matches!(self.role(path), Some(Role::Sheet | Role::Descriptor | Role::SpineAtlas))
    }
}
