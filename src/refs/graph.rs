//! The references between one set of files. It is a snapshot: a change to the files calls for a new one.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::link::{Document, Link, Role};
use super::resolve::{Found, Resolver};
use super::symbols::Use;
use super::uses::Uses;
use crate::engines::EngineHint;
use crate::engines::egret::manifest::{Manifest, Resource};
use crate::engines::egret::names::Names;
use crate::formats::{FileFormat, url};
use crate::{Contents, Diagnostic, ProjectPath};

/// Who refers to whom, among the files of the chain.
pub struct References {
    pub(crate) scanned: BTreeMap<ProjectPath, Scanned>,
    /// The documents of `scanned` in their order, so that a reference finds its link with no search.
    pub(crate) documents: Vec<Arc<Document>>,
    pub(crate) connections: Arc<Connections>,
    pub(crate) users: OnceLock<Uses>,
    /// What the config says of the engine.
    pub(crate) engine: EngineHint,
}

/// Where the links lead. That follows from the paths and the documents alone, so a repaint in watch mode keeps it.
#[doc(hidden)]
pub struct Connections {
    pub(crate) resolver: Resolver,
    pub(crate) all: Vec<Reference>,
    /// For each target, its indices in `all`.
    pub(crate) incoming: HashMap<ProjectPath, Vec<usize>>,
    pub(crate) unresolved: Vec<Unresolved>,
    pub(crate) unknown_keys: Vec<UnknownKey>,
    /// See [`References::view`].
    pub(crate) views: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

#[doc(hidden)]
impl Deref for References {
    type Target = Connections;

    fn deref(&self) -> &Connections {
        &self.connections
    }
}

/// A strong link that leads to no file from where its format says.
pub(crate) struct Unresolved {
    pub from: ProjectPath,
    /// The index of the link in its document.
    pub link: usize,
    /// A file that it finds from another folder, and pins.
    pub elsewhere: Option<ProjectPath>,
}

/// A key of a group that names no resource and no frame.
pub(crate) struct UnknownKey {
    pub manifest: ProjectPath,
    /// The index of the group in its manifest.
    pub group: usize,
    pub key: String,
}

/// One file's reference to another.
#[derive(Clone, Debug)]
pub struct Reference {
    pub(crate) from: ProjectPath,
    pub(crate) found: Found,
    /// The index of its document in the graph, and that of the link in the document.
    pub(crate) document: usize,
    pub(crate) link: usize,
    pub(crate) effect: Effect,
    pub(crate) listing: bool,
    pub(crate) computed: bool,
    /// Why it pins, though it could be rewritten.
    pub(crate) doubt: Option<&'static str>,
}

/// What a reference means for a rename of its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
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

    /// Whether it is a path that code puts together, and that may or may not come to name this file.
    pub fn is_computed(&self) -> bool {
        self.computed
    }

    /// Whether a rename of its target rewrites it.
    #[doc(hidden)]
    pub fn follows(&self) -> bool {
        self.effect == Effect::Follows
    }
}

impl References {
    /// The value of this type that `make` derives from the graph alone. It is made once, and lasts as long as the connections.
    pub(crate) fn view<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let views = || self.views.lock().unwrap_or_else(PoisonError::into_inner);
        let known = views().get(&TypeId::of::<T>()).cloned().and_then(|view| view.downcast().ok());
        // `make` may wait for other threads, so it runs without the lock.
        known.unwrap_or_else(|| {
            let view = Arc::new(make());
            views().insert(TypeId::of::<T>(), view.clone());
            view
        })
    }

    pub(crate) fn link(&self, reference: &Reference) -> &Link {
        &self.documents[reference.document].links[reference.link]
    }

    pub(crate) fn role(&self, path: &ProjectPath) -> Option<&Role> {
        self.scanned.get(path).map(|file| &file.document.role)
    }

    /// The format of a file that the graph has read.
    #[doc(hidden)]
    pub fn format(&self, path: &ProjectPath) -> Option<FileFormat> {
        self.scanned.get(path).map(|file| file.document.format)
    }

    pub(crate) fn is_service_worker(&self, path: &ProjectPath) -> bool {
        matches!(self.role(path), Some(Role::ServiceWorker))
    }

    pub(crate) fn is_page(&self, path: &ProjectPath) -> bool {
        matches!(self.role(path), Some(Role::Page))
    }

    /// Whether the file is a res manifest, a script manifest or a pack.
    #[doc(hidden)]
    pub fn is_manifest(&self, path: &ProjectPath) -> bool {
        self.scanned.get(path).is_some_and(|file| file.document.is_manifest())
    }

    /// Why files, or parts of them, cannot be read. The graph lacks their references.
    pub(crate) fn errors(&self) -> impl Iterator<Item = Diagnostic> {
        self.scanned.iter().flat_map(|(path, file)| file.document.errors.iter().map(move |e| e.clone().file(path)))
    }

    /// The res manifests, in path order.
    #[doc(hidden)]
    pub fn manifests(&self) -> impl Iterator<Item = (&ProjectPath, &Manifest)> {
        self.scanned.iter().filter_map(|(path, file)| match &file.document.role {
            Role::ResManifest(manifest) => Some((path, &**manifest)),
            _ => None,
        })
    }

    /// The names of the resources and frames of all res manifests.
    #[doc(hidden)]
    pub fn names(&self) -> Names<'_> {
        Names::new(self.manifests().flat_map(|(_, manifest)| &manifest.resources))
    }

    /// The folder that the URLs of this res manifest resolve against.
    #[doc(hidden)]
    pub fn resource_root<'a>(&'a self, manifest: &'a ProjectPath) -> &'a str {
        self.resolver.resource_roots(manifest).first().map_or(manifest.folder(), String::as_str)
    }

    /// The file of a resource of this res manifest. `None` when it is missing, on another host, or one of several.
    #[doc(hidden)]
    pub fn resource_file(&self, manifest: &ProjectPath, resource: &Resource) -> Option<ProjectPath> {
        self.file_at(manifest, resource.url())
    }

    /// The file of a URL in this res manifest, such as that of a variant.
    #[doc(hidden)]
    pub fn file_at(&self, manifest: &ProjectPath, url: &str) -> Option<ProjectPath> {
        let is_one = !url::is_external(url) && self.resolver.resource_roots(manifest).len() <= 1;
        let path = is_one.then(|| url::split(url).0)?;
        self.resolver.find(self.resource_root(manifest), path).map(|found| found.path)
    }

    /// The res manifest of a resource that [`names`](Self::names) gave.
    pub(crate) fn manifest_of(&self, resource: &Resource) -> Option<&ProjectPath> {
        let holds = |manifest: &Manifest| manifest.resources.as_ptr_range().contains(&std::ptr::from_ref(resource));
        let mut manifests = self.resolver.manifests();
        manifests.find(|path| matches!(self.role(path), Some(Role::ResManifest(manifest)) if holds(manifest)))
    }

    pub(crate) fn file_of(&self, resource: &Resource) -> Option<ProjectPath> {
        self.resource_file(self.manifest_of(resource)?, resource)
    }

    /// The first file that does this with the resource or the group of this name.
    pub fn user(&self, name: &str, how: Use) -> Option<&ProjectPath> {
        self.users.get_or_init(|| Uses::of(self.documents())).user(name, how)
    }

    pub(crate) fn documents(&self) -> impl Iterator<Item = (&ProjectPath, &Document)> + Clone {
        self.scanned.iter().map(|(path, file)| (path, &*file.document))
    }

    /// By how much Egret enlarges each loose image. It is the file that leaves this in doubt, if a script sets the factor
    /// or pages disagree.
    #[doc(hidden)]
    pub fn texture_scale(&self) -> Result<f64, &ProjectPath> {
        let mut factor = None;
        for (path, file) in self.documents() {
            for (_, text) in file.uses.iter().filter(|(how, _)| *how == Use::ScalesTextures) {
                let own = text.parse::<f64>().map_err(|_| path)?;
                (*factor.get_or_insert(own) == own).then_some(()).ok_or(path)?;
            }
        }
        Ok(factor.unwrap_or(1.0))
    }

    /// The URL of the output folder, with its final `/`, in a project whose page is not ours. Otherwise it is empty.
    #[doc(hidden)]
    pub fn base_url(&self) -> &str {
        self.resolver.site.base_url.as_deref().unwrap_or_default()
    }

    /// The path that a file or a folder of the chain gets in the output.
    #[doc(hidden)]
    pub fn output_path<'p>(&self, path: &'p str) -> &'p str {
        self.resolver.site.output_path(path)
    }

    /// The folder that `root` names in the config.
    #[doc(hidden)]
    pub fn root(&self) -> &str {
        &self.resolver.site.root
    }

    /// The folder that URLs resolve against in the page that loads this file.
    #[doc(hidden)]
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

/// A file that a reader understood.
#[derive(Clone)]
pub(crate) struct Scanned {
    pub origin: ProjectPath,
    pub is_generated: bool,
    pub contents: Contents,
    pub document: Arc<Document>,
}
