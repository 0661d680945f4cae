//! A path that could be rewritten is not, where the game may depend on it in another way. It then pins its target.

use foldhash::{HashMap, HashSet};

use super::graph::{Effect, Reference, References};
use super::link::{Constraint, Role, Strength};
use crate::ProjectPath;
use crate::engines::egret::names::{self, Names};
use crate::engines::pack::references::Pages;
use crate::formats::FileFormat;

impl References {
    pub(crate) fn pin_ambiguous(&self, all: &mut [Reference], names: &Names, pages: &HashMap<ProjectPath, Pages>) {
        let with_links: HashSet<_> =
            self.documents().filter(|(_, document)| !document.links.is_empty()).map(|(path, _)| path).collect();
        let targets = |all: &[Reference], wanted: &dyn Fn(&Reference) -> bool| -> HashSet<ProjectPath> {
            all.iter().filter(|to| wanted(to) && with_links.contains(to.to())).map(|to| to.to().clone()).collect()
        };
        let frozen = targets(all, &|reference| self.link(reference).constraint == Constraint::Contents);
        let listed = std::cell::LazyCell::new(|| {
            let manifests = self.manifests();
            let files = manifests.flat_map(|(path, all)| all.resources.iter().map(move |one| (path, one)));
            files.filter_map(|(path, resource)| self.resource_file(path, resource)).collect::<HashSet<_>>()
        });
        for references in all.chunk_by_mut(|a, b| a.from == b.from) {
            let document = &self.scanned[&references[0].from].document;
            let (is_frozen, is_phasers) =
                (frozen.contains(&references[0].from), pages.contains_key(&references[0].from));
            for reference in references.iter_mut().filter(|reference| reference.effect == Effect::Follows) {
                let link = &document.links[reference.link];
                reference.doubt = match document.role {
                    _ if is_frozen => Some("a page states the digest of that file"),
                    _ if link.has_invalid_bytes() => Some("a part of it is not UTF-8"),
                    _ if document.format == FileFormat::Ldtk => Some("code may take that for a texture's key"),
                    _ if is_phasers => {
                        (link.constraint == Constraint::Key).then_some("Phaser takes that for a texture's key")
                    }
                    Role::SpineAtlas => {
                        listed.contains(reference.to()).then_some("code hands over a listed page under that name")
                    }
                    _ if link.strength == Strength::Advisory && !listed.contains(reference.to()) => {
                        Some("loaders ignore that field, so code finds the image in a way of its own")
                    }
                    Role::Sheet | Role::Descriptor
                        if names.lookup(&link.url).is_some() || self.is_looked_up(reference, names) =>
                    {
                        Some("Egret makes a resource's name of it")
                    }
                    _ => None,
                };
                if reference.doubt.is_some() {
                    reference.effect = Effect::Pins;
                }
            }
        }

        // Code that loads a descriptor by a way of its own may find its images so too. Phaser always does.
        let is_declared = |reference: &Reference| {
            reference.effect == Effect::Follows
                && (self.link(reference).strength.is_field() || matches!(self.role(reference.to()), Some(Role::Sheet)))
        };
        let mut goes_on = true;
        while std::mem::take(&mut goes_on) {
            let declared = targets(all, &is_declared);
            for references in all.chunk_by_mut(|a, b| a.from == b.from) {
                let from = references[0].from.clone();
                let is_adrift = self.is_descriptor(&from);
                for reference in references.iter_mut().filter(|_| is_adrift && !declared.contains(&from)) {
                    if reference.effect == Effect::Follows {
                        (reference.effect, goes_on) = (Effect::Pins, true);
                        reference.doubt = Some("code that loads that file by itself may find this one so too");
                    }
                }
            }
        }
    }

    /// The files whose digests a page or a script states, so that their bytes must not change.
    pub(crate) fn frozen(&self) -> impl Iterator<Item = &ProjectPath> {
        let holders = self.scanned.keys().filter(|path| path.is_page() || path.is_script());
        holders
            .flat_map(|path| self.from(path))
            .filter(|to| self.link(to).constraint == Constraint::Contents)
            .map(Reference::to)
    }

    /// The page that states this file's digest.
    pub(crate) fn frozen_by(&self, path: &ProjectPath) -> Option<&ProjectPath> {
        self.to(path).find(|reference| self.link(reference).constraint == Constraint::Contents).map(Reference::from)
    }

    pub(crate) fn is_frozen(&self, path: &ProjectPath) -> bool {
        self.frozen_by(path).is_some()
    }

    /// Whether Egret finds a resource under the name of this page: for `ui.png` it first tries `ui_png`.
    fn is_looked_up(&self, reference: &Reference, names: &Names) -> bool {
        let (from, page) = (reference.from(), reference.to());
        let is_egrets = from.has_extension(&["fnt"])
            || matches!(self.role(from), Some(Role::Sheet)) && !from.has_extension(&["pct"]);
        let namesake = names.resources(&names::derived(page.name())).last();
        namesake.is_some_and(|resource| self.file_of(resource).is_some_and(|file| is_egrets || file != *page))
    }
}
