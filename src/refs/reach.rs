//! What a game loads, starting from its pages.

use std::collections::BTreeSet;

use super::link::Strength;
use super::originals::without_lead;
use super::{Reference, References};
use crate::ProjectPath;
use crate::formats::url;
use crate::path::{fold, join};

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
            _ => !found.is_guess,
        }
    }

    /// Whether the text has the file's extension, and so does not match it just for lying in a folder.
    pub(crate) fn spells_kind(&self, reference: &Reference) -> bool {
        if reference.computed { url::has_extension(&self.link(reference).url) } else { self.is_direct(reference) }
    }

    /// How the paths in a file start, as far as it spells them, whether or not they lead anywhere; and whether more follows.
    pub(crate) fn heads(&self, from: &ProjectPath) -> impl Iterator<Item = (&str, bool)> {
        let links = self.scanned.get(from).into_iter().flat_map(|file| &file.document.links);
        links.filter_map(|link| Some((without_lead(&link.url).0.split('*').next()?, link.strength.is_pattern())))
    }
}
