//! Compares the graphs before and after a command, to tell which references it broke. A later command may fix them,
//! so they count only if they are still broken at the end.
//!
//! The next command usually needs the new graph anyway. A comparison names the command at fault, with no knowledge of
//! what an atlas or a rename does.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::broken::{BrokenReference, Referent};
use super::faults::Locator;
use super::graph::Effect;
use super::link::{Role, Strength};
use super::{Reference, References, uses};
use crate::formats::url;
use crate::refs::Use;
use crate::{Diagnostic, ProjectPath};

impl References {
    /// What resolved in the graph `before`, and may not in this one.
    pub(crate) fn suspects(&self, before: &Self) -> Vec<BrokenReference> {
        let known: HashSet<BrokenReference> = before.broken_references().map(|(broken, _)| broken).collect();
        // A page may get a tag for a file that only its server has. It has lost nothing by that.
        let is_addition = |from: &ProjectPath, broken: &BrokenReference| {
            let urls = |graph: &Self| graph.from(from).filter(|to| graph.link(to).strength.is_field()).count();
            matches!(self.role(from), Some(Role::Page)) && broken.kind == Referent::Path && urls(self) >= urls(before)
        };
        let new =
            self.broken_references().filter(|(broken, from)| !known.contains(broken) && !is_addition(from, broken));
        let mut suspects: Vec<BrokenReference> = new.map(|(broken, _)| broken).collect();

        let lost = before.all.iter().filter(|to| to.found.exact && !to.listing && !self.resolver.has(to.to()));
        let lost: Vec<_> = lost.filter(|to| to.effect != Effect::Ignores).collect();
        let gap_of = |to: &Reference| BrokenReference::of_link(&before.scanned[to.from()], before.link(to));
        suspects.extend(lost.iter().map(|to| match to.computed {
            true => BrokenReference {
                kind: Referent::Computed(to.to().clone()),
                text: before.link(to).url.clone(),
                ..gap_of(to)
            },
            false => gap_of(to),
        }));
        suspects.extend(self.stray_strings(before, &lost));
        let had = before.presence();
        suspects.extend(self.unknown_names().filter(|broken| had(broken)));
        suspects
    }

    /// Whether it is a computed path that has lost one version of a file, and still matches the file that stands for that.
    pub(crate) fn has_stand_in(
        &self,
        broken: &BrokenReference,
        stand_ins: &BTreeMap<ProjectPath, ProjectPath>,
    ) -> bool {
        let Referent::Computed(lost) = &broken.kind else { return false };
        stand_ins.get(lost).is_some_and(|file| self.to(file).any(|to| to.computed && self.link(to).url == broken.text))
    }

    /// The resources and groups that scripts ask for by name, and that no manifest has.
    fn unknown_names(&self) -> impl Iterator<Item = BrokenReference> {
        let asked = uses::resolved(self.documents(), |how| matches!(how, Use::Gets | Use::Loads));
        let asked = asked.into_iter().map(|(path, how, name)| {
            let kind = if how == Use::Gets { Referent::Resource } else { Referent::Group };
            BrokenReference { origin: self.scanned[path].origin.clone(), kind, text: name.to_owned() }
        });
        let has = self.presence();
        asked.filter(move |broken| !has(broken))
    }

    /// A warning for each resource among those, if the game goes by res manifests.
    pub(crate) fn unknown_resources(&self) -> Vec<Diagnostic> {
        let unknown = self
            .unknown_names()
            .filter(|broken| broken.kind == Referent::Resource && self.manifests().next().is_some());
        let warn = |broken: BrokenReference| {
            Diagnostic::warning(format!("the script asks for `{}`, which names no resource", broken.text))
                .file(broken.origin)
                .help("restore its file, list it, or correct the name")
        };
        unknown.map(warn).collect()
    }

    /// Tells whether the manifests have the resource or the group that a script names.
    fn presence(&self) -> impl Fn(&BrokenReference) -> bool {
        let names = LazyCell::new(|| self.names());
        move |broken| match broken.kind {
            Referent::Group => {
                self.manifests().flat_map(|(_, all)| all.groups()).any(|group| group.name() == broken.text)
            }
            _ => names.is_known(&broken.text),
        }
    }

    /// The strings that are new in their files, and stand for one that led somewhere: a copy of one whose file is `lost`,
    /// as a bundler makes, or a wrong rewrite of one that named a manifest.
    fn stray_strings(&self, before: &Self, lost: &[&Reference]) -> Vec<BrokenReference> {
        let is_string = |to: &&Reference| before.link(to).strength == Strength::Weak;
        let lost: HashSet<&str> =
            lost.iter().copied().filter(is_string).map(|to| before.link(to).url.as_str()).collect();
        let olds: HashMap<_, _> = before.scanned.iter().map(|(path, file)| (&file.origin, (path, file))).collect();
        let mut broken_references = Vec::new();
        for (path, file) in &self.scanned {
            let old = olds.get(&file.origin);
            if old.is_some_and(|(_, old)| old.contents.is(&file.contents)) {
                continue;
            }
            let followed = |graph: &Self, path| {
                graph.from(path).filter(|to| to.follows() && graph.link(to).strength == Strength::Weak).count()
            };
            let has_lost_one = old.is_some_and(|(old, _)| followed(self, path) < followed(before, old));
            let known = LazyCell::new(|| {
                old.iter().flat_map(|(_, old)| &old.document.links).map(|link| &link.url).collect::<HashSet<_>>()
            });
            let strays = file.document.links.iter().filter(|link| {
                link.strength == Strength::Weak
                    && (lost.contains(link.url.as_str()) || has_lost_one && url::split(&link.url).0.ends_with(".json"))
                    && !known.contains(&link.url)
            });
            broken_references.extend(strays.map(|link| BrokenReference::of_link(file, link)));
        }
        broken_references
    }

    /// The strong links that no strict server resolves, and the unknown keys; each with the file that has it.
    fn broken_references(&self) -> impl Iterator<Item = (BrokenReference, &ProjectPath)> {
        let inexact = self.all.iter().filter(|to| !to.found.exact && self.link(to).strength.is_field());
        let places = self.unresolved.iter().map(|to| (&to.from, to.link)).chain(inexact.map(|to| (&to.from, to.link)));
        let links = places.filter_map(|(from, index)| {
            let (file, link) = (&self.scanned[from], &self.scanned[from].document.links[index]);
            (!link.is_external()).then(|| (BrokenReference::of_link(file, link), from))
        });
        links.chain(self.unknown_keys.iter().map(|unknown| (BrokenReference::of_key(self, unknown), &unknown.manifest)))
    }

    /// What to say of each suspect that is broken in this graph, under the name of the command that broke it.
    pub(crate) fn breaches(&self, suspects: &BTreeMap<BrokenReference, String>) -> Vec<Diagnostic> {
        let (mut found, mut locator) = (Vec::new(), Locator::new(self));
        let broken = |what: String| {
            Diagnostic::error(format!("{what} leads nowhere after this command")).help(
                "put the command before `version`, or list what it moves or removes under its `exclude`; in Rust, use `Context::rename`",
            )
        };
        let origins: HashSet<&ProjectPath> = suspects.keys().map(|broken| &broken.origin).collect();
        let names = LazyCell::new(|| self.names());
        for (from, file) in self.scanned.iter().filter(|(_, file)| origins.contains(&file.origin)) {
            let links = &file.document.links;
            // A strong link that only pins has found its file from another folder than its own.
            let astray: HashSet<_> = self.unresolved.iter().filter(|to| to.from == *from).map(|to| to.link).collect();
            let sound = self.from(from).filter(|to| to.found.exact && !astray.contains(&to.link));
            let sound: HashSet<_> = sound.map(|to| to.link).collect();
            for (index, link) in links
                .iter()
                .enumerate()
                .filter(|(_, link)| !matches!(link.strength, Strength::Companion | Strength::Hosted))
            {
                let command = suspects.get(&BrokenReference::of_link(file, link)).filter(|_| !sound.contains(&index));
                // A string can have become the name of a resource.
                let command = command.filter(|_| link.strength == Strength::Strong || !names.is_known(&link.url));
                found.extend(
                    command.map(|name| locator.locate(broken(format!("`{}`", link.url)), from, link).command(name)),
                );
            }
            let first = BrokenReference { origin: file.origin.clone(), kind: Referent::Path, text: String::new() };
            for (BrokenReference { kind, text, .. }, command) in
                suspects.range(first..).take_while(|(broken, _)| broken.origin == file.origin)
            {
                if let Referent::Computed(path) = kind
                    && !self.resolver.has(path)
                    && links.iter().any(|link| link.url == *text)
                {
                    let fault =
                        Diagnostic::warning(format!("{path} is gone after this command, and `{text}` may name it"))
                            .help("list it under the command's `exclude`, or under `never-computed`");
                    found.push(fault.file(&file.origin).command(command));
                }
            }
        }
        let is_any_lost = suspects.keys().any(|broken| matches!(broken.kind, Referent::Resource | Referent::Group));
        for broken in is_any_lost.then(|| self.unknown_names()).into_iter().flatten().collect::<BTreeSet<_>>() {
            // A later command may have bundled the script that was there when the name was lost.
            let lost = suspects.iter().find(|(lost, _)| (&lost.kind, &lost.text) == (&broken.kind, &broken.text));
            let what = if broken.kind == Referent::Group { "group" } else { "resource" };
            let fault = Diagnostic::error(format!("the {what} `{}` is gone after this command", broken.text))
                .help("keep it in a manifest, or take the call that names it out of the script");
            found.extend(lost.map(|(_, command)| fault.file(&broken.origin).command(command)));
        }
        for unknown in &self.unknown_keys {
            let fault = |group: &str| broken(format!("the key `{}` of the group `{group}`", unknown.key));
            let command = suspects.get(&BrokenReference::of_key(self, unknown));
            found.extend(command.map(|command| self.of_key(unknown, fault).command(command)));
        }
        found
    }
}
