//! Compares the graphs before and after a command, to tell which references it broke. A later command may mend them,
//! so they count only if they are still broken at the end.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::References;
use super::faults::Locator;
use super::graph::UnknownKey;
use super::link::{Link, Role, Strength, Use};
use super::scan::Scanned;
use crate::formats::url;
use crate::{Diagnostic, ProjectPath};

/// A reference that leads nowhere, told by what stays the same when its file is renamed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Gap {
    origin: ProjectPath,
    kind: Kind,
    text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    /// The path of a URL.
    Path,
    /// A pattern, and a file that it matched.
    Computed(ProjectPath),
    GroupKey,
    /// The name of a resource that a skin shows.
    Shown,
}

impl Gap {
    pub(super) fn of_link(file: &Scanned, link: &Link) -> Self {
        Self { origin: file.origin.clone(), kind: Kind::Path, text: url::split(&link.url).0.to_owned() }
    }

    pub(super) fn of_key(graph: &References, unknown: &UnknownKey) -> Self {
        Self {
            origin: graph.scanned[&unknown.manifest].origin.clone(),
            kind: Kind::GroupKey,
            text: unknown.key.clone(),
        }
    }
}

impl References {
    /// What resolved in the graph `before`, and may not in this one.
    pub(crate) fn suspects(&self, before: &Self) -> Vec<Gap> {
        let known: HashSet<Gap> = before.gaps().map(|(gap, _)| gap).collect();
        // A page may get a tag for a file that only its server has. It has lost nothing by that.
        let is_addition = |from: &ProjectPath, gap: &Gap| {
            let urls = |graph: &Self| graph.from(from).filter(|to| graph.link(to).strength.is_field()).count();
            matches!(self.role(from), Some(Role::Page)) && gap.kind == Kind::Path && urls(self) >= urls(before)
        };
        let new = self.gaps().filter(|(gap, from)| !known.contains(gap) && !is_addition(from, gap));
        let mut suspects: Vec<Gap> = new.map(|(gap, _)| gap).collect();

        for reference in before.all.iter().filter(|to| to.found.exact && !to.listing && !self.resolver.has(to.to())) {
            let (file, link) = (&before.scanned[reference.from()], before.link(reference));
            let kind = if reference.computed { Kind::Computed(reference.to().clone()) } else { Kind::Path };
            suspects.extend((link.strength != Strength::Companion).then(|| Gap { kind, ..Gap::of_link(file, link) }));
        }

        let names = std::cell::LazyCell::new(|| (before.names(), self.names()));
        for file in before.scanned.values() {
            let shown = file.document.uses.iter().filter(|(how, _)| *how == Use::Shows).map(|(_, name)| name);
            let lost = shown.filter(|name| names.0.lookup(name).is_some() && names.1.lookup(name).is_none());
            suspects.extend(lost.map(|name| Gap {
                origin: file.origin.clone(),
                kind: Kind::Shown,
                text: name.clone(),
            }));
        }
        suspects
    }

    /// The strong links that no strict server resolves, and the unknown keys; each with the file that has it.
    fn gaps(&self) -> impl Iterator<Item = (Gap, &ProjectPath)> {
        let inexact = self.all.iter().filter(|to| !to.found.exact && self.link(to).strength.is_field());
        let places = self.unresolved.iter().map(|to| (&to.from, to.link)).chain(inexact.map(|to| (&to.from, to.link)));
        let links = places.filter_map(|(from, index)| {
            let (file, link) = (&self.scanned[from], &self.scanned[from].document.links[index]);
            (!link.is_external()).then(|| (Gap::of_link(file, link), from))
        });
        links.chain(self.unknown_keys.iter().map(|unknown| (Gap::of_key(self, unknown), &unknown.manifest)))
    }

    /// What to say of each suspect that is broken in this graph, under the name of the command that broke it.
    pub(crate) fn breaches(&self, suspects: &BTreeMap<Gap, String>) -> Vec<Diagnostic> {
        let (mut found, mut locator) = (Vec::new(), Locator::new(self));
        let broken = |what: String| {
            Diagnostic::error(format!("{what} leads nowhere after this command"))
                .help("have the command use `Context::rename`, or list what it moves or removes under its `exclude`")
        };
        let origins: HashSet<&ProjectPath> = suspects.keys().map(|gap| &gap.origin).collect();
        let names = std::cell::LazyCell::new(|| self.names());
        for (from, file) in self.scanned.iter().filter(|(_, file)| origins.contains(&file.origin)) {
            let links = &file.document.links;
            // A strong link that only pins has found its file from another folder than its own.
            let astray: HashSet<_> = self.unresolved.iter().filter(|to| to.from == *from).map(|to| to.link).collect();
            let sound = self.from(from).filter(|to| to.found.exact && !astray.contains(&to.link));
            let sound: HashSet<_> = sound.map(|to| to.link).collect();
            for (index, link) in links.iter().enumerate().filter(|(_, link)| link.strength != Strength::Companion) {
                let command = suspects.get(&Gap::of_link(file, link)).filter(|_| !sound.contains(&index));
                // A string can have become the name of a resource.
                let command =
                    command.filter(|_| link.strength == Strength::Strong || names.lookup(&link.url).is_none());
                found.extend(
                    command.map(|name| locator.locate(broken(format!("`{}`", link.url)), from, link).command(name)),
                );
            }
            for (Gap { kind, text, .. }, command) in suspects.iter().filter(|(gap, _)| gap.origin == file.origin) {
                let fault = match kind {
                    Kind::Computed(path) if !self.resolver.has(path) && links.iter().any(|link| link.url == *text) => {
                        Diagnostic::warning(format!("{path} is gone after this command, and `{text}` may name it"))
                            .help("list it under the command's `exclude`, or leave it out of the input if it is not needed")
                    }
                    Kind::Shown if names.lookup(text).is_none() && self.user(text, Use::Shows).is_some() => {
                        broken(format!("the source `{text}`"))
                    }
                    _ => continue,
                };
                found.push(fault.file(&file.origin).command(command));
            }
        }
        for unknown in &self.unknown_keys {
            let fault = |group: &str| broken(format!("the key `{}` of the group `{group}`", unknown.key));
            let command = suspects.get(&Gap::of_key(self, unknown));
            found.extend(command.map(|command| self.of_key(unknown, fault).command(command)));
        }
        found
    }
}
