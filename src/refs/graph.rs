//! The references between one set of files. It is a snapshot: a change to the files calls for a new one.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::link::{Link, Role};
use super::resolve::{Found, Resolver};
use super::scan::{Scanned, Scanner, Source};
use crate::ProjectPath;
use crate::formats::res::{Manifest, Names, Resource};
use crate::formats::url;

/// Who refers to whom, among the files of the chain.
pub struct References {
    pub(super) scanned: BTreeMap<ProjectPath, Scanned>,
    pub(super) resolver: Resolver,
    pub(super) all: Vec<Reference>,
    /// For each target, its indices in `all`.
    incoming: HashMap<ProjectPath, Vec<usize>>,
    pub(super) unresolved: Vec<Unresolved>,
}

/// A strong link that leads to no file from where its format says.
pub(super) struct Unresolved {
    pub from: ProjectPath,
    /// The index of the link in its document.
    pub link: usize,
    /// A file that it finds from another folder, and pins.
    pub elsewhere: Option<ProjectPath>,
}

/// One file's reference to another.
#[derive(Clone, Debug)]
pub struct Reference {
    pub(super) from: ProjectPath,
    pub(super) found: Found,
    /// The index of the link in its document.
    pub(super) link: usize,
    pub(super) effect: Effect,
    pub(super) listing: bool,
}

/// What a reference means for a rename of its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Follows,
    Pins,
    Ignores,
}

impl Reference {
    /// The file that refers.
    pub fn from(&self) -> &ProjectPath {
        &self.from
    }

    /// The file that is referred to.
    pub fn to(&self) -> &ProjectPath {
        &self.found.path
    }

    /// Whether it is the `url` of a resource in a res manifest.
    pub fn is_listing(&self) -> bool {
        self.listing
    }
}

impl References {
    pub(super) fn new(files: &[Source], scanned: BTreeMap<ProjectPath, Scanned>, scanner: &Scanner) -> Self {
        let folders_of = |wanted: fn(&Role) -> bool| {
            let found = scanned.iter().filter(|(_, file)| wanted(&file.document.role));
            found.map(|(path, _)| path.folder().to_owned()).collect()
        };
        let pages = folders_of(|role| matches!(role, Role::Page));
        let roots = folders_of(|role| matches!(role, Role::ResManifest(_)));
        let resolver = Resolver::new(files.iter().map(|file| file.path), &scanner.root, pages, roots);
        let mut graph =
            Self { scanned, resolver, all: Vec::new(), incoming: HashMap::default(), unresolved: Vec::new() };
        (graph.all, graph.unresolved) = graph.connect(&scanner.rewrite_strings);
        for (index, reference) in graph.all.iter().enumerate() {
            graph.incoming.entry(reference.to().clone()).or_default().push(index);
        }
        graph
    }

    pub(super) fn link(&self, reference: &Reference) -> &Link {
        &self.scanned[&reference.from].document.links[reference.link]
    }

    pub(super) fn role(&self, path: &ProjectPath) -> Option<&Role> {
        self.scanned.get(path).map(|file| &file.document.role)
    }

    /// Whether the file is a res manifest, a script manifest or a Phaser pack.
    pub(crate) fn is_manifest(&self, path: &ProjectPath) -> bool {
        self.scanned.get(path).is_some_and(|file| file.document.is_manifest())
    }

    /// The res manifests, in path order.
    pub fn manifests(&self) -> impl Iterator<Item = (&ProjectPath, &Manifest)> {
        self.scanned.iter().filter_map(|(path, file)| match &file.document.role {
            Role::ResManifest(manifest) => Some((path, &**manifest)),
            _ => None,
        })
    }

    /// The names of the resources and frames of all res manifests.
    pub fn names(&self) -> Names<'_> {
        Names::new(self.manifests().map(|(_, manifest)| manifest))
    }

    /// The folder that the URLs of this res manifest resolve against.
    pub fn resource_root<'a>(&'a self, manifest: &'a ProjectPath) -> &'a str {
        manifest.folder()
    }

    /// The file of a resource of this res manifest. `None` when it is missing, or on another host.
    pub fn resource_file(&self, manifest: &ProjectPath, resource: &Resource) -> Option<ProjectPath> {
        let path = (!resource.is_external()).then(|| url::split(resource.url()).0)?;
        self.resolver.find(self.resource_root(manifest), path).map(|found| found.path)
    }

    /// The folder that URLs resolve against in the page that loads this file.
    pub fn page_folder(&self, file: &ProjectPath) -> &str {
        self.resolver.page_folder(file)
    }

    /// The references to a file.
    pub fn to(&self, path: &ProjectPath) -> impl Iterator<Item = &Reference> {
        self.incoming.get(path).into_iter().flatten().map(|&index| &self.all[index])
    }

    /// The references in a file, in their order there.
    pub fn from(&self, path: &ProjectPath) -> impl Iterator<Item = &Reference> {
        let start = self.all.partition_point(|reference| reference.from < *path);
        self.all[start..].iter().take_while(move |reference| reference.from == *path)
    }
}
