//! Decides what each link refers to. Where that is in doubt it pins every file that it may mean.

use super::graph::{Effect, Reference, References, Unresolved};
use super::link::{Base, Hold, Link, Strength};
use super::originals::Originals;
use super::resolve::Found;
use super::scan::Rules;
use crate::ProjectPath;
use crate::formats::res::Names;
use crate::formats::url;
use crate::path::{join, normalize};

pub(super) struct Connector<'a> {
    pub graph: &'a References,
    pub names: &'a Names<'a>,
    pub originals: &'a Originals,
    pub rules: &'a Rules,
}

impl Connector<'_> {
    /// All references in the order of their files and links, and the strong links that lead nowhere.
    pub fn connect(&self) -> (Vec<Reference>, Vec<Unresolved>) {
        let (mut all, mut unresolved) = (Vec::new(), Vec::new());
        for (from, file) in &self.graph.scanned {
            for (index, link) in file.document.links.iter().enumerate() {
                if link.strength == Strength::NameOrPath && self.names.lookup(&link.url).is_some() {
                    continue;
                }
                let (effect, mut targets) = self.targets(from, link);
                if link.strength.is_field() && effect == Effect::Pins && link.strength != Strength::Advisory {
                    let elsewhere = targets.first().map(|other| other.path.clone());
                    unresolved.push(Unresolved { from: from.clone(), link: index, elsewhere });
                }
                if link.is_garbled() && targets.is_empty() {
                    targets = self.present(&self.originals.like_garbled(&link.url));
                }
                if link.strength.is_pattern() {
                    targets.retain(|found| !self.rules.never_computed.matches(&found.path));
                }
                let siblings = targets.first().filter(|_| link.hold == Hold::Siblings).map(|own| self.siblings(own));
                let listing = link.base == Base::Resources && effect == Effect::Follows;
                let reference = |found, effect, listing| {
                    let computed = link.strength.is_pattern();
                    Reference { from: from.clone(), found, link: index, effect, listing, computed }
                };
                all.extend(targets.into_iter().map(|found| reference(found, effect, listing)));
                all.extend(siblings.into_iter().flatten().map(|found| reference(found, Effect::Pins, false)));
            }
        }
        (all, unresolved)
    }

    fn targets(&self, from: &ProjectPath, link: &Link) -> (Effect, Vec<Found>) {
        let resolver = &self.graph.resolver;
        let found = || resolver.resolve(from, link);
        match link.strength {
            Strength::Strong | Strength::Advisory | Strength::NameOrPath => match found() {
                found if !found.is_empty() => (Effect::Follows, found),
                // It may resolve against a folder that only the game's code knows.
                _ if link.base == Base::Resources => (Effect::Pins, self.anywhere(from, link)),
                _ => (Effect::Pins, resolver.resolve(from, &link.clone().fixed())),
            },
            Strength::Weak => self.weigh(from, link, found()),
            Strength::Mention => (Effect::Pins, found()),
            Strength::Companion => (Effect::Ignores, found().into_iter().chain(self.file_named(&link.url)).collect()),
            Strength::Computed => (Effect::Pins, self.present(&self.originals.matching(&link.url))),
            Strength::Start if self.names.lookup(&link.url).is_some() => (Effect::Pins, Vec::new()),
            Strength::Start => (Effect::Pins, self.starting_so(from, link)),
        }
    }

    /// What a string means, given the files to which it resolves.
    fn weigh(&self, from: &ProjectPath, link: &Link, mut found: Vec<Found>) -> (Effect, Vec<Found>) {
        let (graph, path) = (self.graph, url::split(&link.url).0);
        if found.is_empty() {
            // Code may put a folder before it, as Phaser's `setPath` does.
            found = graph.resolver.ending_in(&link.url);
            found.retain(|_| self.names.lookup(&link.url).is_none());
        } else if self.names.lookup(&link.url).is_some() {
            // A resource can be named by the very URL under which the page finds it.
            let page = graph.page_folder(from);
            found.retain(|found| path.contains('/') && found.base == page && !graph.resolver.is_resource_root(page));
        } else if let [only] = &found[..]
            && (graph.is_manifest(&only.path) || self.rules.rewrite_strings.matches(&only.path))
        {
            // Code may put a word before it, as in `(hd ? "hd_" : "") + "default.res.json"`.
            let longer = graph.manifests().map(|(manifest, _)| manifest);
            let longer = longer.filter(|other| other.name().len() > path.len() && other.name().ends_with(path));
            found.extend(longer.map(Found::somewhere));
            return (if found.len() == 1 { Effect::Follows } else { Effect::Pins }, found);
        }
        (Effect::Pins, found)
    }

    fn anywhere(&self, from: &ProjectPath, link: &Link) -> Vec<Found> {
        let resolver = &self.graph.resolver;
        let mut found = resolver.resolve(from, &link.clone().fixed());
        found.extend(resolver.ending_in(&link.url));
        found
    }

    fn starting_so(&self, from: &ProjectPath, link: &Link) -> Vec<Found> {
        let (resolver, start) = (&self.graph.resolver, url::decode(&link.url));
        let starts = resolver.bases(from, link).into_iter().filter_map(|base| normalize(&join(&base, &start)));
        // Every game names its resource root, to hand it to the loader.
        let starts = starts.filter(|start| !resolver.is_base(start));
        let end = if start.ends_with('/') { "/" } else { "" };
        let mut files: Vec<_> =
            starts.flat_map(|start| self.originals.starting_with(&(start + end))).cloned().collect();
        files.sort();
        files.dedup();
        self.present(&files)
    }

    /// A file and those that share its name, such as `hero_ske.bin` and `hero_tex.png`. None if it is alone.
    fn siblings(&self, own: &Found) -> Vec<Found> {
        fn core(path: &ProjectPath) -> &str {
            let stem = path.name().split('.').next().unwrap_or_default();
            ["_ske", "_tex", "_mc"].iter().find_map(|part| stem.strip_suffix(part)).unwrap_or(stem)
        }
        let near = self.originals.starting_with(&join(own.path.folder(), core(&own.path)));
        let family = near.filter(|other| other.folder() == own.path.folder() && core(other) == core(&own.path));
        let family: Vec<_> = family.filter(|other| !other.is_working_file()).cloned().collect();
        if family.len() > 1 { self.present(&family) } else { Vec::new() }
    }

    fn present(&self, files: &[ProjectPath]) -> Vec<Found> {
        files.iter().filter(|file| self.graph.resolver.has(file)).map(Found::somewhere).collect()
    }

    fn file_named(&self, name: &str) -> Option<Found> {
        self.graph.file_of(self.names.resources(name).last()?).as_ref().map(Found::somewhere)
    }
}
