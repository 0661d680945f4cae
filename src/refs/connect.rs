//! Decides what each link refers to, and whether it can follow a rename. Where that is in doubt it pins every
//! file that it may mean.

use foldhash::HashSet;

use super::graph::{Effect, Reference, References, Unresolved};
use super::link::{Base, Hold, Link, Role, Strength};
use super::resolve::Found;
use crate::formats::res::Names;
use crate::formats::url;
use crate::{Globs, ProjectPath};

impl References {
    /// All references in the order of their files and links, and the strong links that lead nowhere.
    pub(super) fn connect(&self, rewrite_strings: &Globs) -> (Vec<Reference>, Vec<Unresolved>) {
        let names = self.names();
        let (mut all, mut unresolved) = (Vec::new(), Vec::new());
        for (from, file) in &self.scanned {
            for (index, link) in file.document.links.iter().enumerate() {
                let found = self.resolver.resolve(from, link);
                let (effect, targets) = match link.strength {
                    Strength::Strong if found.is_empty() => {
                        // It may resolve against a folder that only the game's code knows.
                        let others = self.resolver.resolve(from, &link.clone().fixed());
                        let elsewhere = others.first().map(|other| other.path.clone());
                        unresolved.push(Unresolved { from: from.clone(), link: index, elsewhere });
                        (Effect::Pins, others)
                    }
                    Strength::Strong => (Effect::Follows, found),
                    Strength::Weak => self.weigh(from, link, found, &names, rewrite_strings),
                    Strength::Mention => (Effect::Pins, found),
                    Strength::Companion => {
                        (Effect::Ignores, found.into_iter().chain(self.file_named(&link.url, &names)).collect())
                    }
                };
                let listing = link.base == Base::Resources && effect == Effect::Follows;
                all.extend(targets.into_iter().map(|found| Reference {
                    from: from.clone(),
                    found,
                    link: index,
                    effect,
                    listing,
                }));
            }
        }

        let mut frozen = HashSet::default();
        let mut declared = HashSet::default();
        for reference in &all {
            let link = self.link(reference);
            frozen.extend((link.hold == Hold::Contents).then(|| reference.to().clone()));
            declared.extend((link.strength == Strength::Strong).then(|| reference.to().clone()));
        }
        for reference in all.iter_mut().filter(|reference| reference.effect == Effect::Follows) {
            // Phaser ignores the page that a JSON atlas names. Code that loads the atlas names the page itself.
            let by_code =
                matches!(self.role(&reference.from), Some(Role::JsonAtlas)) && !declared.contains(&reference.from);
            if by_code || frozen.contains(&reference.from) {
                reference.effect = Effect::Pins;
            }
        }
        (all, unresolved)
    }

    /// What a string means, given the files to which it resolves.
    fn weigh(
        &self,
        from: &ProjectPath,
        link: &Link,
        mut found: Vec<Found>,
        names: &Names,
        allowed: &Globs,
    ) -> (Effect, Vec<Found>) {
        let path = url::split(&link.url).0;
        if found.is_empty() {
            // Code may put a folder before it, as Phaser's `setPath` does.
            found = self.resolver.ending_in(&link.url);
            found.retain(|_| names.lookup(&link.url).is_none());
        } else if names.lookup(&link.url).is_some() {
            // A resource can be named by the very URL under which the page finds it.
            let page = self.page_folder(from);
            found.retain(|found| path.contains('/') && found.base == page && !self.resolver.is_resource_root(page));
        } else if let [only] = &found[..]
            && (self.is_manifest(&only.path) || allowed.matches(&only.path))
        {
            // Code may put a word before it, as in `(hd ? "hd_" : "") + "default.res.json"`.
            let longer = self.manifests().map(|(manifest, _)| manifest);
            let longer = longer.filter(|other| other.name().len() > path.len() && other.name().ends_with(path));
            found.extend(longer.map(Found::somewhere));
            return (if found.len() == 1 { Effect::Follows } else { Effect::Pins }, found);
        }
        (Effect::Pins, found)
    }

    fn file_named(&self, name: &str, names: &Names) -> Option<Found> {
        let resource = names.resources(name).last()?;
        self.manifests().find_map(|(path, _)| self.resource_file(path, resource)).as_ref().map(Found::somewhere)
    }
}
