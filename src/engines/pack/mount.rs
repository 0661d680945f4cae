//! Rebases the URLs in asset packs onto the output folder, where a bundler builds the page. Each section records the start
//! of its URLs in a field of its own, so a reader needs no config to tell that part from the source's path.

use super::{Entry, Section};
use crate::engines::Engine;
use crate::files::path::{join, normalize};
use crate::formats::url;
use crate::refs::References;
use crate::refs::link::Role;
use crate::refs::site::within;
use crate::{Contents, Diagnostic, ProjectPath};

impl References {
    /// The new contents of the packs that leave URLs for Phaser to make up, or that have to lead to the output folder.
    pub(crate) fn rebase_packs(&self) -> Vec<(ProjectPath, Contents)> {
        let mut changed = Vec::new();
        for (path, original) in self.packs().filter(|(path, _)| !self.is_frozen(path)) {
            let mut pack = original.clone();
            for section in pack.sections_mut() {
                for entry in section.entries.iter_mut().filter(|entry| !self.of_entry(path, entry).is_empty()) {
                    entry.implied_urls().into_iter().for_each(|(field, url)| entry.set(field, url.into()));
                }
                let is_due = !self.base_url().is_empty() && section.mounted_at().is_empty();
                match original.engine() {
                    Engine::Phaser if is_due => self.mount_section(path, section),
                    Engine::Pixi if is_due => self.mount_bundle(path, section),
                    _ => {}
                }
            }
            let text = pack.write();
            changed.extend((text != original.write()).then(|| (path.clone(), text.into())));
        }
        changed
    }

    /// URLs that start at the host serve pages in any folder, and must go on doing so.
    fn base_for(&self, path: &ProjectPath, section: &Section) -> String {
        let mut links = section.entries.iter().flat_map(|entry| self.of_entry(path, entry)).map(|to| self.link(to));
        let is_rooted =
            links.next().is_some_and(|link| [&link.prefix, &link.url].iter().any(|part| part.starts_with('/')));
        if is_rooted { within("/", self.base_url()) } else { self.base_url().to_owned() }
    }

    fn mount_section(&self, path: &ProjectPath, section: &mut Section) {
        if section.is_elsewhere() {
            return;
        }
        let (before, folder) = (section.clone(), self.folder_of(path, section));
        let base = self.base_for(path, section);
        section.mount(&base, &self.url_of_folder(&folder));
        for entry in &mut section.entries {
            // Two slashes in a row are another file to some hosts.
            entry.change_urls(&|url| url.strip_prefix('/').filter(|_| !url::is_external(url)).map(str::to_owned));
            let [base_url, own] = ["baseURL", "path"].map(|key| entry.fields()[key].as_str());
            let (prefix, has_base_url) = (before.url_prefix(base_url, own), base_url.is_some());
            let mut formats = entry.fields()["url"].clone();
            for (format, fields) in entry.multi_atlases() {
                let prefix = before.url_prefix(fields["multiBaseURL"].as_str(), fields["multiPath"].as_str());
                if !url::is_external(&prefix) {
                    formats[format]["multiPath"] =
                        format!("{base}{}", self.url_of_folder(&self.beyond_page(path, &prefix))).into();
                    formats[format].as_object_mut().map(|fields| fields.shift_remove("multiBaseURL"));
                }
            }

            if entry.names_pages() && (has_base_url || own.is_some()) && !url::is_external(&prefix) {
                let page = self.of_entry(path, entry).iter().find_map(|descriptor| self.from(descriptor.to()).next());
                let folder = page.map_or_else(|| self.beyond_page(path, &prefix), |page| page.found.base.clone());
                entry.set("path", format!("{base}{}", self.url_of_folder(&folder)).into());
                has_base_url.then(|| entry.set("baseURL", "".into()));
            }
            (formats != entry.fields()["url"]).then(|| entry.set("url", formats));
        }
    }

    fn mount_bundle(&self, path: &ProjectPath, bundle: &mut Section) {
        let base = self.base_for(path, bundle);
        bundle.mount(&base, "");
        for entry in &mut bundle.entries {
            let Some(first) = self.of_entry(path, entry).first() else { continue };
            let start = format!("{base}{}", self.url_of_folder(&first.found.base));
            let moved = |url: &str| format!("{start}{}", url.trim_start_matches("./").trim_start_matches('/'));
            entry.change_urls(&|url| (!url::is_external(url)).then(|| moved(url)));
        }
    }

    /// What Phaser found beside the page, and will not find in the output folder. `exists` tells of a path in the project.
    pub(crate) fn left_behind(&self, exists: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
        let is_phasers = |path| matches!(self.role(path), Some(Role::Pack(pack)) if pack.engine() == Engine::Phaser);
        let unresolved = self.unresolved.iter().filter(|to| !self.base_url().is_empty() && is_phasers(&to.from));
        let outside = unresolved.filter_map(|to| {
            let (file, link) = (&self.scanned[&to.from], &self.scanned[&to.from].document.links[to.link]);
            let paths = self.resolver.bases(&to.from, link).into_iter();
            let mut paths = paths.filter_map(|base| normalize(&join(&base, &url::decode(url::split(&link.url).0))));
            let path = paths.find(|path| !link.is_external() && !link.url.is_empty() && exists(path))?;
            let error = Diagnostic::error(format!("{path} is no input, so the published pack would not find it"));
            Some(error.file(&file.origin).help("add it to `input`, or remove its entry"))
        });
        let is_adrift = |entry: &&Entry| entry.kind() == "audioSprite" && entry.fields()["audioURL"].is_null();
        let sprites = self.packs().filter(|_| !self.base_url().is_empty()).flat_map(|(path, pack)| {
            pack.entries().filter(is_adrift).map(|entry| {
                let warning =
                    Diagnostic::warning("this audio sprite loads its sounds from the sources, not the output");
                entry.locate(warning.file(&self.scanned[path].origin).help("list them under `audioURL`"))
            })
        });
        outside.chain(sprites).collect()
    }
}
