//! What the entries of packs lead to, and the URLs under which a page finds files.

use foldhash::HashMap;

use super::{Entry, Pack, Section};
use crate::ProjectPath;
use crate::files::path::{join, normalize, relative_path};
use crate::formats::{FileFormat, url};
use crate::refs::link::{Base, Link, Role, Strength};
use crate::refs::{Reference, References};

/// How Phaser finds the images of a descriptor that a pack lists.
pub(crate) enum Pages {
    /// By the names in it, in the first of these folders that has them.
    In(Vec<String>),
    /// By the pack alone. What the descriptor says is passed over, and often stale.
    Listed,
}

impl References {
    /// Phaser's packs and Pixi's manifests, in path order.
    #[doc(hidden)]
    pub fn packs(&self) -> impl Iterator<Item = (&ProjectPath, &Pack)> {
        self.scanned.keys().filter_map(|path| Some((path, self.pack(path)?)))
    }

    /// The file at this path, if it is a pack.
    #[doc(hidden)]
    pub fn pack(&self, path: &ProjectPath) -> Option<&Pack> {
        match self.role(path)? {
            Role::Pack(pack) => Some(pack),
            _ => None,
        }
    }

    /// The references of an entry of this pack, in the order of its URLs.
    #[doc(hidden)]
    pub fn of_entry(&self, pack: &ProjectPath, entry: &Entry) -> &[Reference] {
        let before = |link: usize| self.all.partition_point(|to| (&to.from, to.link) < (pack, link));
        &self.all[before(entry.links.start)..before(entry.links.end)]
    }

    /// The URL under which an entry in this section of a pack finds a file.
    #[doc(hidden)]
    pub fn url_in(&self, pack: &ProjectPath, section: &Section, file: &ProjectPath) -> String {
        let folder = self.folder_of(pack, section);
        section.url_start().to_owned() + &self.url_between(&folder, file.as_str())
    }

    /// The `path` under which an entry in this section of a Phaser pack finds the pages beside this descriptor.
    #[doc(hidden)]
    pub fn pages_path(&self, pack: &ProjectPath, section: &Section, descriptor: &ProjectPath) -> String {
        let mut url =
            self.url_between(&self.beyond_page(pack, &section.url_prefix(None, Some(""))), descriptor.as_str());
        url.truncate(url.rfind('/').map_or(0, |slash| slash + 1));
        section.mounted_at().to_owned() + &url
    }

    /// Where a section's URLs start. The loader may have a path of its own, which only the section's files show.
    pub(crate) fn folder_of(&self, pack: &ProjectPath, section: &Section) -> String {
        // A new section starts where the others do.
        let others = self.pack(pack).into_iter().flat_map(|pack| pack.sections());
        let alike = others.filter(|other| other.url_prefix(None, None) == section.url_prefix(None, None));
        let entries = [section].into_iter().chain(alike).flat_map(|section| &section.entries);
        let shown = entries.flat_map(|entry| self.of_entry(pack, entry)).find(|to| to.follows());
        shown.map_or_else(|| self.beyond_page(pack, &section.url_prefix(None, None)), |to| to.found.base.clone())
    }

    pub(crate) fn beyond_page(&self, pack: &ProjectPath, relative: &str) -> String {
        normalize(&join(self.page_folder(pack), &url::decode(relative))).unwrap_or_default()
    }

    /// The URL of a folder from that of the output, with its final `/` unless it is empty.
    pub(crate) fn url_of_folder(&self, folder: &str) -> String {
        let mut url = self.url_between("", &join(folder, "_"));
        url.pop();
        url
    }

    /// Pixi reads braces as a list.
    fn url_between(&self, folder: &str, path: &str) -> String {
        let relative = relative_path(self.output_path(path), self.output_path(folder));
        // Both engines put a font's URL into an unquoted CSS `url()`, and Pixi encodes it again unless it is fully encoded.
        let is_font = ProjectPath::new(path).is_ok_and(|path| FileFormat::of_name(&path) == Some(FileFormat::Font));
        if is_font {
            url::encode_fully(&relative)
        } else {
            url::encode(&relative).replace('{', "%7B").replace('}', "%7D")
        }
    }

    /// The descriptors that Phaser's packs list.
    pub(crate) fn pages_by_descriptor(&self) -> HashMap<ProjectPath, Pages> {
        const APART: [&str; 7] =
            ["atlas", "aseprite", "atlasXML", "bitmapFont", "tilemapTiledJSON", "unityAtlas", "texture"];
        let mut all = HashMap::default();
        for (path, section) in self.packs().flat_map(|(path, pack)| pack.sections().iter().map(move |one| (path, one)))
        {
            for entry in &section.entries {
                let (kind, fields) = (entry.kind(), entry.fields());
                let multi =
                    entry.multi_atlases().next().map(|(_, fields)| [&fields["multiBaseURL"], &fields["multiPath"]]);
                let names_pages = entry.names_pages() || multi.is_some();
                let is_apart = APART.contains(&kind) || kind == "audioSprite" && !fields["audioURL"].is_null();
                let [base_url, own] =
                    multi.unwrap_or([&fields["baseURL"], &fields["path"]]).map(|field| field.as_str());
                let links = &self.scanned[path].document.links[entry.links.clone()];
                let links = links.iter().filter(|_| names_pages || is_apart);
                for found in links.flat_map(|link| self.resolver.resolve(path, link)) {
                    let pages = match (base_url, own) {
                        _ if !names_pages => Pages::Listed,
                        (None, None) => Pages::In(vec![found.base]),
                        (base_url, own) => {
                            let link = Link::unplaced("", Strength::Strong);
                            let link = Link { base: Base::Page, prefix: section.url_prefix(base_url, own), ..link };
                            Pages::In(self.resolver.bases(path, &link))
                        }
                    };
                    all.entry(found.path).or_insert(pages);
                }
            }
        }
        all
    }
}
