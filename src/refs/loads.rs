//! What a loader fetches when it is asked for a file or a group.

use std::collections::{BTreeMap, BTreeSet};

use super::link::Role;
use super::{Reference, References};
use crate::ProjectPath;
use crate::formats::pack::Entry;
use crate::formats::res::Resource;

impl References {
    /// The files that each group of a res manifest, section of a pack or bundle lists, with all their alternatives. Groups
    /// of one name are one.
    pub fn groups(&self) -> BTreeMap<&str, BTreeSet<&ProjectPath>> {
        let (names, mut groups) = (self.names(), BTreeMap::<_, BTreeSet<_>>::new());
        for group in self.manifests().flat_map(|(_, manifest)| manifest.groups()) {
            let resources = group.keys().filter_map(|key| names.of_key(key));
            groups.entry(group.name()).or_default().extend(resources.flat_map(|resource| self.choices(resource)));
        }
        for (path, section) in self.packs().flat_map(|(path, pack)| pack.sections().iter().map(move |one| (path, one)))
        {
            let files = section.entries.iter().flat_map(|entry| self.of_entry(path, entry)).map(Reference::to);
            groups.entry(section.name()).or_default().extend(files);
        }
        groups
    }

    /// The sets of files of which a game loads one: an asset in several scales, encodings or formats.
    pub fn alternatives(&self) -> Vec<Vec<&ProjectPath>> {
        let resources = self.manifests().flat_map(|(_, manifest)| &manifest.resources);
        let mut sets: Vec<Vec<_>> =
            resources.filter(|one| one.field("variants").is_some()).map(|one| self.choices(one).collect()).collect();
        for (path, pack) in self.packs() {
            let chooses =
                |one: &&Entry| ["", "audio", "video"].contains(&one.kind()) || !one.fields()["aigrette"].is_null();
            let files = |entry| self.of_entry(path, entry).iter().map(Reference::to).collect();
            sets.extend(pack.entries().filter(chooses).map(files));
        }
        sets.retain(|set| set.iter().any(|file| *file != set[0]));
        sets
    }

    fn choices<'a>(&'a self, resource: &Resource) -> impl Iterator<Item = &'a ProjectPath> {
        let urls = resource.variants().into_iter().map(|variant| variant.url).chain([resource.url().to_owned()]);
        let manifest = self.manifest_of(resource);
        let files = urls.filter_map(move |url| self.file_at(manifest?, &url));
        files.filter_map(|file| self.to(&file).next().map(Reference::to))
    }

    /// These files, and all that they have a loader fetch, such as the pages of an atlas.
    pub fn fetched_with<'a>(&'a self, files: impl IntoIterator<Item = &'a ProjectPath>) -> BTreeSet<&'a ProjectPath> {
        self.reach(files, |reference| self.link(reference).strength.is_field())
    }

    /// The descriptors that name this file as theirs: of an atlas, a font, a map or a particle system.
    pub fn descriptors_of(&self, file: &ProjectPath) -> impl Iterator<Item = &ProjectPath> {
        let fields = self.to(file).filter(|reference| self.link(reference).strength.is_field()).map(Reference::from);
        fields.filter(|from| self.is_descriptor(from))
    }

    pub(super) fn is_descriptor(&self, path: &ProjectPath) -> bool {
        matches!(self.role(path), Some(Role::Sheet | Role::Descriptor | Role::SpineAtlas))
    }
}
