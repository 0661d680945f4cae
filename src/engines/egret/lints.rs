//! What is wrong in manifests besides their URLs: mostly names that hide others in the game's one namespace.

use std::collections::BTreeMap;

use crate::engines::egret::manifest::{Group, Resource};
use crate::engines::egret::names::Names;
use crate::refs::References;
use crate::refs::link::Role;
use crate::{Diagnostic, ProjectPath};

impl References {
    /// What makes a game load something else than its manifests seem to say.
    pub(crate) fn manifest_mistakes(&self) -> Vec<Diagnostic> {
        let (names, mut faults) = (self.names(), Vec::new());
        for (path, manifest) in self.manifests() {
            let of_resources = manifest.resources.iter().flat_map(|resource| {
                let found = [self.duplicate(resource, &names), hiding_subkeys(resource, &names)];
                found.into_iter().flatten().map(|fault| resource.locate(fault))
            });
            let of_groups = manifest.groups().iter().filter_map(|group| Some(group.locate(spaces(group, &names)?)));
            faults.extend(of_resources.chain(of_groups).chain(self.several_roots(path)).map(|fault| fault.file(path)));
        }
        for (path, pack) in self.packs() {
            faults.extend(pack.entries().filter_map(|entry| {
                let remedy = format!("did you mean `{}`?", entry.meant_kind()?);
                let warning =
                    Diagnostic::warning(format!("Phaser passes over an entry of the type `{}`", entry.kind()));
                Some(entry.locate(warning.file(path).help(remedy)))
            }));
        }
        faults.extend(self.broken_atlases().map(|(_, fault)| fault));
        faults
    }

    /// The resources that are listed as atlases but are none, by their names.
    pub(crate) fn broken_atlases(&self) -> impl Iterator<Item = (&str, Diagnostic)> {
        let resources = self.manifests().flat_map(|(path, all)| all.resources.iter().map(move |one| (path, one)));
        resources.filter_map(|(path, one)| Some((one.name(), one.locate(self.no_atlas(path, one)?.file(path)))))
    }

    /// A warning for each pair of sheets that have subkeys in common. Games that write `sheet.key` are not harmed.
    pub(crate) fn shared_subkeys(&self) -> Vec<Diagnostic> {
        let (names, mut faults) = (self.names(), Vec::new());
        for (path, manifest) in self.manifests() {
            for sheet in &manifest.resources {
                let mut hidden = BTreeMap::<&str, Vec<&str>>::new();
                for (key, other) in sheet.subkeys().filter_map(|key| Some((key, names.holder(key)?.name()))) {
                    hidden.entry(other).or_default().extend((other != sheet.name()).then_some(key));
                }
                for (other, keys) in hidden.into_iter().filter(|(_, keys)| !keys.is_empty()) {
                    let (name, first) = (sheet.name(), keys[0]);
                    let cause = format!("`{other}` hides subkeys of `{name}` by having them too: {}", listed(&keys));
                    let remedy = format!("rename the frames, or ask for them as `{name}.{first}`");
                    faults.push(sheet.locate(Diagnostic::warning(cause).file(path).help(remedy)));
                }
            }
        }
        faults
    }

    fn duplicate(&self, resource: &Resource, names: &Names) -> Option<Diagnostic> {
        let first = *names.resources(resource.name()).first().filter(|first| !std::ptr::eq(**first, resource))?;
        let place = first.locate(Diagnostic::note("").file(self.manifest_of(first)?)).place();
        let cause = format!("`{}` is also the name of the {} {} at {place}", first.name(), first.kind(), first.url());
        Some(Diagnostic::warning(cause).help("rename or remove one, since loaders differ on which counts"))
    }

    fn no_atlas(&self, manifest: &ProjectPath, resource: &Resource) -> Option<Diagnostic> {
        let (name, kind) = (resource.name(), Some(resource.kind()).filter(|kind| ["sheet", "pct"].contains(kind))?);
        let file =
            self.resource_file(manifest, resource).filter(|file| !matches!(self.role(file), Some(Role::Sheet)))?;
        let cause = format!("`{name}` has the type `{kind}`, but {file} is broken or of another format");
        Some(Diagnostic::warning(cause).help("export it again, or correct the type"))
    }

    fn several_roots(&self, manifest: &ProjectPath) -> Option<Diagnostic> {
        let roots = Some(self.resolver.resource_roots(manifest)).filter(|roots| roots.len() > 1)?;
        let cause = format!("its files are in each of {}, so they are neither merged nor renamed", listed(roots));
        Some(Diagnostic::warning(cause).help("if the game uses only one of those, name it under `resource-roots`"))
    }
}

fn hiding_subkeys(sheet: &Resource, names: &Names) -> Option<Diagnostic> {
    let keys: Vec<&str> = sheet.subkeys().filter(|key| !names.resources(key).is_empty()).collect();
    let cause = || format!("subkeys of `{}` hide the resources of their names: {}", sheet.name(), listed(&keys));
    (!keys.is_empty()).then(|| Diagnostic::warning(cause()).help("rename the frames or the resources"))
}

fn spaces(group: &Group, names: &Names) -> Option<Diagnostic> {
    let key = group.keys().find(|key| key.trim() != *key && names.lookup(key).is_none())?;
    let cause = format!("the group `{}` has spaces around keys such as `{}`", group.name(), key.trim());
    Some(Diagnostic::warning(cause).help("remove them, since Egret 5 passes over such keys; the output has none"))
}

fn listed(words: &[impl AsRef<str>]) -> String {
    let shown: Vec<_> = words.iter().take(8).map(|word| format!("`{}`", word.as_ref())).collect();
    shown.join(", ") + &if words.len() > 8 { format!(" and {} more", words.len() - 8) } else { String::new() }
}
