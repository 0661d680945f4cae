//! What is wrong with the links. Each fault has its file and its line.

use std::collections::HashMap;

use super::References;
use super::broken::BrokenReference;
use super::graph::{UnknownKey, Unresolved};
use super::link::{Link, Role, Strength};
use crate::diagnostic::Cursor;
use crate::files::path::{fold, join, normalize};
use crate::formats::{FileFormat, url};
use crate::{Diagnostic, ProjectPath};

/// Points diagnostics at links, and reads each file once for that.
pub(crate) struct Locator<'a> {
    graph: &'a References,
    texts: HashMap<&'a ProjectPath, Cursor<'a>>,
}

impl<'a> Locator<'a> {
    pub fn new(graph: &'a References) -> Self {
        Self { graph, texts: HashMap::new() }
    }

    pub fn locate(&mut self, fault: Diagnostic, from: &'a ProjectPath, link: &Link) -> Diagnostic {
        let file = &self.graph.scanned[from];
        let read = || Cursor::new(file.contents.bytes().unwrap_or_default());
        let position = (link.span.end > 0).then(|| self.texts.entry(from).or_insert_with(read).seek(link.span.start));
        fault.file(&file.origin).position(position)
    }
}

impl References {
    /// The URLs that lead to no file of the project, each with the file that has it.
    pub(crate) fn missing(&self) -> impl Iterator<Item = (&ProjectPath, &str)> {
        let links = self.unresolved.iter().map(|to| (&to.from, &self.scanned[&to.from].document.links[to.link]));
        links.filter(|(_, link)| !link.is_external()).map(|(from, link)| (from, link.url.as_str()))
    }

    /// Whether the game loads this file, and it was meant to be a manifest but is no JSON.
    pub(crate) fn is_broken_manifest(&self, path: &ProjectPath) -> bool {
        matches!(self.role(path), Some(Role::BrokenManifest))
            && (!self.base_url().is_empty() || self.to(path).any(|to| !to.computed))
    }

    /// The links that lead to no file, and the group keys that name nothing. A command may yet supply those.
    pub(crate) fn dangling(&self) -> Vec<(BrokenReference, Diagnostic)> {
        let (mut faults, mut locator) = (Vec::new(), Locator::new(self));
        // A release that has its skins compiled still has the theme that listed them.
        let has_skins = self.scanned.keys().any(|path| path.has_extension(&["exml"]));
        for Unresolved { from, link, elsewhere } in &self.unresolved {
            let (file, roots) = (&self.scanned[from], self.resolver.resource_roots(from));
            let link = &file.document.links[*link];
            let is_stale = !has_skins && matches!(file.document.role, Role::Theme);
            // Some loaders name each resource by its path from the root.
            let is_known = (roots.len() > 1 || link.strength == Strength::NameOrPath) && elsewhere.is_some();
            // The game inserts a part of an HTML page into its own page, and the URLs then resolve against that one.
            let is_inserted = || {
                file.document.format == FileFormat::HtmlPart
                    && !self.resolver.resolve(from, &link.clone().against_page()).is_empty()
            };
            let fault = if link.is_external() || link.is_bare_name() || is_stale || is_known || is_inserted() {
                continue;
            } else if self.is_manifest(from) && self.resolver.escapes(from, link) {
                Diagnostic::error(format!("`{}` leaves the output folder", link.url))
                    .help("move the file into the project, and correct the URL")
            } else if link.has_invalid_bytes() {
                Diagnostic::warning(format!("`{}` is not UTF-8; it may be in an encoding such as GBK", link.url))
                    .help("save the file as UTF-8; until then the files that it may mean keep their names")
            } else if link.url.is_empty() {
                Diagnostic::warning("the URL is empty").help("name a file, or remove the entry")
            } else if let Some(other) = elsewhere {
                Diagnostic::warning(format!("`{}` is not where this file says, so {other} is left as it is", link.url))
                    .help("if that file is meant, correct the URL")
            } else {
                Diagnostic::warning(format!("`{}` is missing", link.url))
                    .help("restore the file, add it to `input`, or remove the reference")
            };
            faults.push((BrokenReference::of_link(file, link), locator.locate(fault, from, link)));
        }
        faults.extend(self.unknown_keys.iter().map(|unknown| {
            let cause = |group| format!("the group `{group}` has the key `{}`, which names no resource", unknown.key);
            let fault = self.of_key(unknown, |group| Diagnostic::warning(cause(group.to_owned())));
            (BrokenReference::of_key(self, unknown), fault.help("correct the key, or remove it"))
        }));
        faults
    }

    /// A warning for each name in a skin that no resource has. Code may add such a resource as the game runs.
    pub(crate) fn unknown_sources(&self) -> Vec<Diagnostic> {
        let mut locator = Locator::new(self);
        let links = self.unresolved.iter().map(|to| (&to.from, &self.scanned[&to.from].document.links[to.link]));
        let unknown = links.filter(|(_, link)| link.is_bare_name()).map(|(from, link)| {
            let warning = Diagnostic::warning(format!("the skin shows `{}`, which names no resource", link.url));
            locator.locate(warning.help("correct the name, or list the resource"), from, link)
        });
        unknown.collect()
    }

    /// A warning for each string in a page that names a file which is no input. `exists` tells of a path in the project.
    pub(crate) fn left_out(&self, exists: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
        let (mut locator, mut faults) = (Locator::new(self), Vec::new());
        let pages = self.scanned.iter().filter(|(_, file)| matches!(file.document.role, Role::Page));
        for (page, file) in pages.filter(|_| self.base_url().is_empty()) {
            for (index, link) in file.document.links.iter().enumerate() {
                let is_astray = link.strength == Strength::Weak && self.from(page).all(|to| to.link != index);
                let path = normalize(&join(page.folder(), &url::decode(url::split(&link.url).0)));
                if let Some(path) = path.filter(|path| is_astray && !link.is_external() && exists(path)) {
                    let warning = Diagnostic::warning(format!("the page names {path}, which is not published"));
                    faults.push(locator.locate(warning.help("add it to `input`, if the page loads it"), page, link));
                }
            }
        }
        faults
    }

    /// Points what `fault` makes of the group's name at the group.
    pub(crate) fn of_key(&self, unknown: &UnknownKey, fault: impl Fn(&str) -> Diagnostic) -> Diagnostic {
        let file = &self.scanned[&unknown.manifest];
        let Role::ResManifest(manifest) = &file.document.role else { return fault("") };
        let group = &manifest.groups()[unknown.group];
        group.locate(fault(group.name()).file(&file.origin))
    }

    /// A warning for each link that finds its file only on a forgiving disk.
    pub(crate) fn misspellings(&self) -> Vec<Diagnostic> {
        let mut locator = Locator::new(self);
        let inexact = self.all.iter().filter(|reference| !reference.found.exact).filter_map(|reference| {
            let (link, file) = (self.link(reference), reference.to());
            let is_path = link.strength != Strength::Companion && link.url.contains('/') || reference.follows();
            if !link.strength.is_field() && !is_path {
                return None;
            }
            let outcome =
                if self.can_fix(reference) { "the output has the right path" } else { "it cannot be rewritten" };
            if reference.found.is_guess {
                let fault =
                    Diagnostic::warning(format!("`{}` is a path on a disk, so {file} is taken for it", link.url));
                return Some(locator.locate(
                    fault.help(format!("export it with a relative path; {outcome}")),
                    reference.from(),
                    link,
                ));
            }
            let written = url::decode(url::split(&link.url).0).to_lowercase();
            let is_case = (fold(&written) == written) == (fold(file.as_str()) == file.as_str().to_lowercase());
            let what = if is_case { "letter case" } else { "Unicode normal form" };

            let fault = Diagnostic::warning(format!("`{}` differs in {what} from the file {file}", link.url))
                .help(format!("make them agree, since most servers tell them apart; {outcome}"));
            Some(locator.locate(fault, reference.from(), link))
        });
        inexact.collect()
    }
}
