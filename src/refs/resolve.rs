//! Finds the file that a URL means, as the most forgiving server would. Only files of the chain can be found.
//!
//! A computed path matches only the project's own files, because code that was written before the chain ran cannot mean
//! an atlas.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::Site;
use super::link::{Base, Link, Strength};
use crate::ProjectPath;
use crate::files::path::{fold, join, normalize, resolve, split_at_last};
use crate::formats::url;

/// Fewer files or folders than this are tried one by one, with no index.
const FEW: usize = 8;

/// A file, and the folder from which a URL led to it.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub path: ProjectPath,
    pub base: String,
    /// False when the letter case or the normal form differs, which only some servers forgive.
    pub exact: bool,
    /// Whether it was found by the end of its path alone.
    pub is_guess: bool,
}

impl Found {
    /// A file that may be meant, by a way that is not known.
    pub fn somewhere(path: &ProjectPath) -> Self {
        Self { path: path.clone(), base: path.folder().to_owned(), exact: true, is_guess: false }
    }

    pub fn guessed(path: &ProjectPath) -> Self {
        Self { is_guess: true, ..Self::somewhere(path) }
    }
}

/// Which folders to try for a URL.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// The file's own, that of its page, and the root.
    Near,
    /// Those of all pages and res manifests too.
    Anywhere,
}

pub(crate) struct Resolver {
    /// The files by their paths.
    files: HashSet<ProjectPath>,
    /// The files by their folded names: most strings are ruled out by one look at these.
    names: HashMap<String, Vec<ProjectPath>>,
    /// The files by their folded paths, for the few URLs that find none as they are written.
    folded: OnceLock<HashMap<String, ProjectPath>>,
    /// The files by the last two names of their folded paths, for names that many folders have.
    by_folder_and_name: OnceLock<HashMap<String, Vec<ProjectPath>>>,
    pub site: Site,
    page_folders: BTreeSet<String>,
    /// For each res manifest its root, or all that may be.
    roots_by_manifest: BTreeMap<ProjectPath, Vec<String>>,
    resource_roots: BTreeSet<String>,
}

impl Resolver {
    pub fn new<'a>(files: impl Iterator<Item = &'a ProjectPath>, site: &Site, page_folders: BTreeSet<String>) -> Self {
        let count = files.size_hint().0;
        let (mut all, mut names) = (HashSet::with_capacity(count), HashMap::<_, Vec<_>>::with_capacity(count));
        for path in files {
            all.insert(path.clone());
            names.entry(fold(path.name())).or_default().push(path.clone());
        }
        let (folded, by_folder_and_name, roots_by_manifest, resource_roots) = Default::default();
        Self {
            files: all,
            names,
            folded,
            by_folder_and_name,
            site: site.clone(),
            page_folders,
            roots_by_manifest,
            resource_roots,
        }
    }

    pub fn set_resource_roots(&mut self, roots: BTreeMap<ProjectPath, Vec<String>>) {
        self.resource_roots = roots.values().flatten().cloned().collect();
        self.roots_by_manifest = roots;
    }

    /// Empty for a file that is no res manifest.
    pub fn resource_roots(&self, manifest: &ProjectPath) -> &[String] {
        self.roots_by_manifest.get(manifest).map_or(&[], Vec::as_slice)
    }

    #[doc(hidden)]
    pub fn manifests(&self) -> impl Iterator<Item = &ProjectPath> {
        self.roots_by_manifest.keys()
    }

    pub fn has(&self, path: &ProjectPath) -> bool {
        self.files.contains(path)
    }

    /// Whether URLs resolve against this folder.
    pub fn is_base(&self, folder: &str) -> bool {
        folder.is_empty()
            || folder == self.site.root
            || self.page_folders.contains(folder)
            || self.is_resource_root(folder)
    }

    /// The files of this name, in any letter case.
    fn namesakes(&self, name: &str) -> &[ProjectPath] {
        self.names.get(&fold(name)).map_or(&[], Vec::as_slice)
    }

    /// The files that have the last name in this URL.
    pub fn named_as(&self, url: &str) -> &[ProjectPath] {
        self.namesakes(url::decode(url::split(url).0).rsplit('/').next().unwrap_or_default())
    }

    pub fn is_resource_root(&self, folder: &str) -> bool {
        self.resource_roots.contains(folder)
    }

    /// Files that have this path's name. All whose paths end in this one are among them.
    fn with_same_end(&self, path: &str) -> &[ProjectPath] {
        let last_two = |path: &str| fold(&path[path.rmatch_indices('/').nth(1).map_or(0, |(slash, _)| slash + 1)..]);
        let namesakes = self.namesakes(path.rsplit('/').next().unwrap_or(path));
        if namesakes.len() < FEW || path.rsplit('/').nth(1).is_none_or(|folder| ["", ".", ".."].contains(&folder)) {
            return namesakes;
        }
        let index = self.by_folder_and_name.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::new();
            self.names
                .values()
                .flatten()
                .for_each(|file| index.entry(last_two(file.as_str())).or_default().push(file.clone()));
            index
        });
        index.get(&last_two(path)).map_or(&[], Vec::as_slice)
    }

    /// Those of these folders from which the link may lead to a file. Trying each of a thousand would take quadratic time.
    fn promising<'a>(&'a self, folders: &'a BTreeSet<String>, link: &Link) -> Vec<&'a str> {
        let path = url::decode(url::split(&link.url).0);
        if folders.len() < FEW || link.strength.is_pattern() || path.contains("..") || link.prefix.contains("..") {
            return folders.iter().map(String::as_str).collect();
        }
        let above = self.with_same_end(&path).iter().flat_map(|file| [""].into_iter().chain(file.ancestors()));
        Vec::from_iter(above.filter_map(|folder| folders.get(folder)).map(String::as_str).collect::<BTreeSet<_>>())
    }

    /// The files whose paths end in this URL's, in whatever folder.
    pub fn ending_in(&self, url: &str) -> Vec<Found> {
        let path = url::decode(url::split(url).0);
        let tail = path.trim_start_matches("./").trim_start_matches('/');
        let namesakes = self.with_same_end(tail);
        let ends_so =
            |file: &&ProjectPath| fold(file.as_str()).strip_suffix(&fold(tail)).is_some_and(|rest| rest.ends_with('/'));
        namesakes.iter().filter(ends_so).map(Found::guessed).collect()
    }

    /// The files that a URL names if the game is hosted in some folder of it. A URL from the top of our own host is passed
    /// over if it names a file as it stands.
    pub fn hosted_at(&self, from: &ProjectPath, url: &str) -> Vec<Found> {
        let namesakes = self.named_as(url);
        let is_sound =
            || !url::is_external(url) && !self.resolve(from, &Link::unplaced(url, Strength::Strong)).is_empty();
        let Some(path) =
            (!namesakes.is_empty() && !is_sound()).then(|| normalize(&url::decode(url::split(url).0))).flatten()
        else {
            return Vec::new();
        };
        let path = fold(&format!("/{path}"));
        let is_named = |file: &&ProjectPath| {
            let served = [
                self.site.below_root(file.as_str()),
                file.as_str().strip_prefix(self.page_folder(file)).unwrap_or(file.as_str()),
            ];
            served.iter().any(|served| path.ends_with(&fold(&format!("/{}", served.trim_start_matches('/')))))
        };
        namesakes.iter().filter(is_named).map(Found::guessed).collect()
    }

    /// The files whose names this text ends with.
    pub fn named_at_end_of(&self, text: &str) -> Vec<Found> {
        let text = url::decode(text);
        text.char_indices().flat_map(|(at, _)| self.namesakes(&text[at..])).map(Found::guessed).collect()
    }

    /// The folder of the page that is likeliest to load this file: the nearest above it, or else the root.
    #[doc(hidden)]
    pub fn page_folder<'a>(&'a self, file: &ProjectPath) -> &'a str {
        let above = [""].into_iter().chain(file.ancestors()).filter(|folder| folder.len() >= self.site.root.len());
        above.filter_map(|folder| self.page_folders.get(folder)).last().unwrap_or(&self.site.root)
    }

    /// The one file that a strong link names, or all the files that another link may name.
    pub fn resolve(&self, from: &ProjectPath, link: &Link) -> Vec<Found> {
        let path = url::split(&link.url).0;
        if link.is_external()
            || link.strength.is_field() && link.base == Base::Resources && self.resource_roots(from).len() > 1
        {
            return Vec::new();
        }
        // Most links of a large game are of this kind.
        if link.strength.is_field() && link.base == Base::Resources && link.prefix.is_empty() {
            let root = self.resource_roots(from).first().and_then(|root| normalize(root));
            return Vec::from_iter(root.and_then(|root| self.find(&root, path)));
        }
        if link.strength.is_field() {
            let first =
                |reach| self.bases_within(reach, from, link).into_iter().find_map(|base| self.find(&base, path));
            let near = (self.page_folders.len() >= FEW).then(|| first(Reach::Near)).flatten();
            return Vec::from_iter(near.or_else(|| first(Reach::Anywhere)));
        }
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        if [&url::decode(name), name].iter().all(|name| self.namesakes(name).is_empty()) {
            return Vec::new();
        }
        self.resolve_within(Reach::Anywhere, from, link)
    }

    /// All the files that a link may name from these folders.
    pub fn resolve_within(&self, reach: Reach, from: &ProjectPath, link: &Link) -> Vec<Found> {
        let bases = self.bases_within(reach, from, link).into_iter().filter(|_| !link.is_external());
        let mut all: Vec<Found> = bases.filter_map(|base| self.find(&base, url::split(&link.url).0)).collect();
        all.sort_by(|a, b| a.path.cmp(&b.path));
        all.dedup_by(|a, b| a.path == b.path);
        all
    }

    /// Whether the link climbs out of the project from every folder that it may resolve against.
    pub fn escapes(&self, from: &ProjectPath, link: &Link) -> bool {
        let path = url::decode(url::split(&link.url).0);
        self.bases(from, link).iter().all(|base| normalize(&join(base, &path)).is_none())
    }

    /// The folders to try, the likeliest first.
    pub fn bases(&self, from: &ProjectPath, link: &Link) -> Vec<String> {
        self.bases_within(Reach::Anywhere, from, link)
    }

    fn bases_within(&self, reach: Reach, from: &ProjectPath, link: &Link) -> Vec<String> {
        let far = |folders| if reach == Reach::Anywhere { self.promising(folders, link) } else { Vec::new() };
        let pages = || [self.page_folder(from)].into_iter().chain(far(&self.page_folders));
        let (own, root) = (from.folder(), self.site.root.as_str());
        // Sources may lie outside a bundler's public folder, so that it does not copy them.
        let project = self.site.base_url.as_ref().map(|_| "");
        let (rooted, prefix) = match link.url.starts_with('/') && link.base != Base::Resources {
            true => (true, ""),
            false => (link.prefix.starts_with('/'), link.prefix.as_str()),
        };
        let folders: Vec<&str> = match (link.strength.is_field(), link.base) {
            (true, _) if rooted => [root].into_iter().chain(pages()).chain(project).collect(),
            (true, Base::Page) => pages().chain([root]).chain(project).chain([own]).collect(),
            (true, Base::Resources) => self.resource_roots(from).iter().map(String::as_str).collect(),
            (true, Base::File) => vec![own],
            _ if link.strength == Strength::Companion => vec![own],
            _ => pages().chain([root, own]).chain(project).chain(far(&self.resource_roots)).collect(),
        };
        folders.into_iter().filter_map(|folder| normalize(&join(folder, &url::decode(prefix)))).collect()
    }

    /// Tries the path decoded, and then as it is written, which is how native loaders take it.
    pub fn find(&self, base: &str, path: &str) -> Option<Found> {
        let with_folded = |file: &ProjectPath| (fold(file.as_str()), file.clone());
        [&url::decode(path), path].into_iter().find_map(|path| {
            let name = split_at_last(path, b'/').map_or(path, |(_, name)| name);
            let wanted = resolve(base, path).filter(|_| !matches!(name, "" | "." | ".."))?;
            let in_any_case = || {
                let namesakes = self.namesakes(name);
                if namesakes.len() < FEW {
                    return namesakes.iter().find(|file| fold(file.as_str()) == fold(&wanted));
                }
                self.folded.get_or_init(|| self.names.values().flatten().map(with_folded).collect()).get(&fold(&wanted))
            };
            let found = self.files.get(wanted.as_str()).or_else(in_any_case)?;
            Some(Found { path: found.clone(), base: base.to_owned(), exact: found.as_str() == wanted, is_guess: false })
        })
    }
}
