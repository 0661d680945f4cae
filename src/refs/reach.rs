//! What a game loads, starting from its pages.

use std::collections::BTreeSet;

use super::link::Strength;
use super::originals::without_lead;
use super::{Reference, References};
use crate::ProjectPath;
use crate::files::path::{fold, join, normalize};
use crate::formats::{source_map, url};

impl References {
    /// These files, and all that they lead to by references that `counts` accepts.
    pub(crate) fn reach<'a>(
        &'a self,
        from: impl IntoIterator<Item = &'a ProjectPath>,
        counts: impl Fn(&Reference) -> bool,
    ) -> BTreeSet<&'a ProjectPath> {
        let (mut reached, mut next) = (BTreeSet::new(), Vec::from_iter(from));
        while let Some(path) = next.pop() {
            if reached.insert(path) {
                next.extend(self.from(path).filter(|reference| counts(reference)).map(Reference::to));
            }
        }
        reached
    }

    /// The private files that the game refers to. `is_secret` is `None` for a file that is not private.
    ///
    /// A string counts only in a file that a page or a manifest leads to, since a development server's script names its
    /// key too. For a secret, every step of that way must be a whole path.
    pub(crate) fn asked_for(&self, is_secret: impl Fn(&ProjectPath) -> Option<bool>) -> BTreeSet<ProjectPath> {
        let starts = || {
            self.scanned
                .keys()
                .filter(|path| self.is_page(path) || self.is_manifest(path) || self.is_mini_game_entry(path))
        };
        let may_load = self.reach(starts(), |_| true);
        let loads = self.reach(starts(), |to| !to.computed && self.is_direct(to));
        let counts = |to: &&Reference| {
            let (Some(is_secret), None) = (is_secret(to.to()), is_secret(to.from())) else { return false };
            let is_in_game =
                if is_secret { loads.contains(to.from()) && self.is_direct(to) } else { may_load.contains(to.from()) };
            match self.link(to).strength {
                Strength::Strong | Strength::NameOrPath => is_in_game || !is_secret,
                Strength::Weak => is_in_game,
                Strength::Mention => is_in_game && self.is_page(to.from()),
                Strength::Computed | Strength::Extension => is_in_game && self.spells_kind(to),
                _ => false,
            }
        };
        self.all.iter().filter(counts).map(|to| to.to().clone()).collect()
    }

    /// The paths inside these folders that the game names, whether or not they are in the chain. Each folder ends in `/`, and so
    /// does a path that stands for a whole folder.
    pub(crate) fn wanted_in(&self, folders: &[String]) -> BTreeSet<String> {
        let is_inside = |path: &str| folders.iter().any(|folder| path.len() > folder.len() && path.starts_with(folder));
        let starts = self
            .scanned
            .keys()
            .filter(|path| self.is_page(path) || self.is_manifest(path) || self.is_mini_game_entry(path));
        let mut wanted = BTreeSet::new();
        for from in self.reach(starts, |to| !to.computed) {
            let (is_page, is_packaged) = (self.is_page(from), is_inside(from.as_str()));
            for link in self.scanned.get(from).into_iter().flat_map(|file| &file.document.links) {
                let path = url::decode(url::split(&link.url).0);
                // A bundle is full of strings that name the files which it was made from.
                let counts = match link.strength {
                    Strength::Strong => true,
                    Strength::Start => is_page && path.ends_with('/'),
                    Strength::Weak | Strength::Mention => (is_page || is_packaged) && url::has_extension(&path),
                    _ => false,
                };
                if counts && !link.is_external() && (is_packaged || link.url.contains("node_modules")) {
                    let end = if path.ends_with('/') { "/" } else { "" };
                    let paths =
                        self.resolver.bases(from, link).into_iter().filter_map(|base| normalize(&join(&base, &path)));
                    wanted.extend(paths.map(|path| path + end).filter(|path| is_inside(path)));
                }
            }
        }
        wanted
    }

    /// Whether the text leads to the file from the page, a resource root or its own folder. Any other is enough to pin a
    /// file, but no reason to publish one.
    pub(crate) fn is_direct(&self, reference: &Reference) -> bool {
        let (link, found, from) = (self.link(reference), &reference.found, reference.from());
        let roots = self.manifests().map(|(manifest, _)| self.resource_root(manifest));
        let mut bases = [self.page_folder(from), from.folder()].into_iter().chain(roots);
        match link.strength {
            Strength::Weak | Strength::Mention => !found.is_guess && bases.any(|base| base == found.base),
            Strength::Computed | Strength::Start => {
                let head = without_lead(&link.url).0.split('*').next().unwrap_or_default();
                head.contains('/') && bases.any(|base| fold(found.path.as_str()).starts_with(&fold(&join(base, head))))
            }
            Strength::Companion if source_map::is_named_so(reference.to()) => false,
            _ => !found.is_guess,
        }
    }

    /// Whether the text has the file's extension, and so does not match it just for lying in a folder.
    #[doc(hidden)]
    pub fn spells_kind(&self, reference: &Reference) -> bool {
        if reference.computed { url::has_extension(&self.link(reference).url) } else { self.is_direct(reference) }
    }

    /// How the paths in a file start, as far as it spells them, whether or not they lead anywhere; and whether more follows.
    pub(crate) fn heads(&self, from: &ProjectPath) -> impl Iterator<Item = (&str, bool)> {
        let links = self.scanned.get(from).into_iter().flat_map(|file| &file.document.links);
        let links = links.filter(|link| !matches!(link.strength, Strength::Hosted | Strength::Tail));
        links.filter_map(|link| Some((without_lead(&link.url).0.split('*').next()?, link.strength.is_pattern())))
    }
}
