//! Reads each version of a file once, however often the graph is asked for.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::prelude::*;
use serde::Serialize;

use super::connect::Connector;
use super::graph::{Connections, Scanned, UnknownKey};
use super::link::{Document, Role};
use super::originals::Originals;
use super::resolve::Resolver;
use super::{Reader, References, Rules, readers};
use crate::File;
use crate::engines::egret::names::Names;
use crate::engines::egret::roots;
use crate::formats::FileFormat;
use crate::{Contents, Diagnostic, ProjectPath, Result};

/// Stands between the scanner and the reading of a file, to give what earlier runs have read.
pub(crate) trait ParseCache: Sync {
    /// `key` is what the reading depends on besides the contents.
    fn document(&self, file: &File, key: &impl Serialize, read: &dyn Fn() -> Result<Document>)
    -> Result<Arc<Document>>;

    /// `key` is all that the connections depend on. `files` is the number of files in the graph.
    fn connections(
        &self,
        key: &impl Serialize,
        files: usize,
        connect: impl FnOnce() -> Arc<Connections>,
    ) -> Arc<Connections>;
}

/// Remembers nothing.
struct NoCache;

impl ParseCache for NoCache {
    fn document(&self, _: &File, _: &impl Serialize, read: &dyn Fn() -> Result<Document>) -> Result<Arc<Document>> {
        read().map(Arc::new)
    }

    fn connections(
        &self,
        _: &impl Serialize,
        _: usize,
        connect: impl FnOnce() -> Arc<Connections>,
    ) -> Arc<Connections> {
        connect()
    }
}

impl References {
    fn new(
        files: &[File],
        scanned: BTreeMap<ProjectPath, Scanned>,
        scanner: &Scanner,
        cache: &impl ParseCache,
    ) -> Self {
        let (site, paths) = (&scanner.rules.site, Vec::from_iter(files.iter().map(File::path)));
        let documents = Vec::from_iter(scanned.iter().map(|(path, file)| {
            (
                path,
                &file.origin,
                file.is_generated,
                &file.contents,
                file.document.links.len(),
                file.document.errors.len(),
            )
        }));
        let state = (scanner.originals(files).digest(), scanner.known_roots().clone(), &site.root, &site.base_url);
        let connect = || Self::connect(files, scanned.clone(), scanner).connections;
        let connections = cache.connections(&(paths, documents, state), files.len(), connect);
        for path in connections.resolver.manifests() {
            let roots = || connections.resolver.resource_roots(path).to_vec();
            scanner.known_roots().entry(scanned[path].origin.clone()).or_insert_with(roots);
        }
        Self::with(scanned, connections, scanner)
    }

    fn with(scanned: BTreeMap<ProjectPath, Scanned>, connections: Arc<Connections>, scanner: &Scanner) -> Self {
        let documents = scanned.values().map(|file| file.document.clone()).collect();
        Self { scanned, documents, connections, users: OnceLock::new(), engine: scanner.rules.engine }
    }

    fn connect(files: &[File], scanned: BTreeMap<ProjectPath, Scanned>, scanner: &Scanner) -> Self {
        let pages = scanned.iter().filter(|(_, file)| file.document.format == FileFormat::Page);
        // Beside another's page they are parts that the game loads.
        let pages = pages.filter(|_| scanner.rules.site.base_url.is_none());
        let pages = pages.map(|(path, _)| path.folder().to_owned()).collect();
        let mut resolver = Resolver::new(files.iter().map(|file| file.path()), &scanner.rules.site, pages);
        resolver.set_resource_roots(scanner.resource_roots(files, &scanned, &resolver));
        let (all, incoming, unresolved, unknown_keys, views) = Default::default();
        let unconnected = Connections { resolver, all, incoming, unresolved, unknown_keys, views };
        let mut graph = Self::with(scanned, unconnected.into(), scanner);

        let (names, rules) = (graph.names(), &scanner.rules);
        let (originals, pages) = (scanner.originals(files), graph.pages_by_descriptor());
        let connector = Connector { graph: &graph, names: &names, originals, rules, pages: &pages };
        let ((mut all, unresolved), unknown_keys) =
            rayon::join(|| connector.connect(), || graph.find_unknown_keys(&names));
        graph.pin_ambiguous(&mut all, &names, &pages);
        let connections = Arc::get_mut(&mut graph.connections).expect("the connections are not shared yet");
        connections.incoming.reserve(all.len().min(files.len()));
        for (index, reference) in all.iter().enumerate() {
            connections.incoming.entry(reference.to().clone()).or_default().push(index);
        }
        (connections.all, connections.unresolved, connections.unknown_keys) = (all, unresolved, unknown_keys);
        graph
    }

    fn find_unknown_keys(&self, names: &Names) -> Vec<UnknownKey> {
        let mut found = Vec::new();
        for (path, manifest) in self.manifests() {
            for (index, group) in manifest.groups().iter().enumerate() {
                let unknown = group.keys().filter(|key| names.of_key(key).is_none());
                let entry = |key: &str| UnknownKey { manifest: path.clone(), group: index, key: key.trim().to_owned() };
                found.extend(unknown.map(entry));
            }
        }
        found
    }

    /// The graph of files that are in no chain.
    pub(crate) fn of<'a>(files: impl Iterator<Item = (&'a ProjectPath, &'a Contents)>, rules: Rules) -> Self {
        let files: Vec<_> = files.map(|(path, contents)| File::new(path.clone(), contents.clone())).collect();
        Scanner::new(Vec::new(), rules).graph(&files, &NoCache)
    }
}

/// It serves one run, and takes the files of its first graph for the project's own.
pub(crate) struct Scanner {
    custom: Vec<Arc<dyn Reader>>,
    pub(crate) rules: Rules,
    /// What was last read for each origin, and under which extension.
    known: Mutex<BTreeMap<(ProjectPath, String), Scanned>>,
    originals: OnceLock<Originals>,
    /// By the origins of the res manifests. Game code states a root, so no command changes one.
    roots: Mutex<BTreeMap<ProjectPath, Vec<String>>>,
}

impl Scanner {
    pub fn new(custom: Vec<Arc<dyn Reader>>, rules: Rules) -> Self {
        let roots = rules.resource_roots.iter().map(|(manifest, root)| (manifest.clone(), vec![root.clone()]));
        let roots = Mutex::new(roots.collect());
        Self { custom, rules, known: Mutex::default(), originals: OnceLock::new(), roots }
    }

    pub fn has_custom_readers(&self) -> bool {
        !self.custom.is_empty()
    }

    /// The graph of these files. Those that cannot be read are among its errors.
    pub fn graph(&self, files: &[File], cache: &impl ParseCache) -> References {
        let (mut next, mut unknown): (Vec<&File>, Vec<&File>) =
            files.iter().filter(|file| !file.is_index).partition(|file| self.is_known(file));
        unknown.retain(|file| readers::may_name_files(file.path()));
        let mut scanned = self.scan_all(&next, cache);
        loop {
            let mut graph = References::new(files, scanned, self, cache);
            // Text of an unknown format counts once the game is seen to load it.
            next = unknown.extract_if(.., |file| graph.to(file.path()).next().is_some()).collect();
            let mut more = self.scan_all(&next, cache);
            more.retain(|_, Scanned { document, .. }| {
                !document.links.is_empty() || !document.errors.is_empty() || document.is_manifest()
            });
            if more.is_empty() {
                return graph;
            }
            scanned = std::mem::take(&mut graph.scanned);
            scanned.extend(more);
        }
    }

    /// Makes computed paths match these files too, as if the project had them.
    pub(crate) fn add_originals(&mut self, paths: Vec<ProjectPath>) {
        if let Some(originals) = self.originals.take() {
            self.originals = originals.with(paths).into();
        }
    }

    pub(crate) fn originals(&self, files: &[File]) -> &Originals {
        self.originals.get_or_init(|| Originals::new(files.iter().map(|file| file.origin.clone()).collect()))
    }

    fn known_roots(&self) -> MutexGuard<'_, BTreeMap<ProjectPath, Vec<String>>> {
        self.roots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn resource_roots(
        &self,
        files: &[File],
        scanned: &BTreeMap<ProjectPath, Scanned>,
        resolver: &Resolver,
    ) -> BTreeMap<ProjectPath, Vec<String>> {
        let named = std::cell::LazyCell::new(|| roots::named_folders(scanned.values(), self.originals(files)));
        let mut known = self.known_roots();
        let of_manifests = scanned.iter().filter_map(|(path, file)| {
            let Role::ResManifest(manifest) = &file.document.role else { return None };
            let roots = known.entry(file.origin.clone()).or_insert_with(|| roots::of(path, manifest, &named, resolver));
            Some((path.clone(), roots.clone()))
        });
        of_manifests.collect()
    }

    fn scan_all(&self, files: &[&File], cache: &impl ParseCache) -> BTreeMap<ProjectPath, Scanned> {
        files.par_iter().map(|file| (file.path().clone(), self.scan(file, cache))).collect()
    }

    fn is_known(&self, file: &File) -> bool {
        readers::is_known(file) || self.reader_of(file).next().is_some()
    }

    fn reader_of<'a>(&'a self, file: &'a File) -> impl Iterator<Item = &'a Arc<dyn Reader>> {
        let same_kind = file.origin.extension() == file.path().extension();
        self.custom
            .iter()
            .rev()
            .filter(move |reader| reader.accepts(file.path()) || same_kind && reader.accepts(file.origin()))
    }

    fn scan(&self, file: &File, cache: &impl ParseCache) -> Scanned {
        let key = (file.origin.clone(), file.path().extension().unwrap_or_default().to_owned());
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known().get(&key).filter(|found| found.contents.is(file.contents())) {
            return found.clone();
        }
        let read = || cache.document(file, &(file.path(), file.origin(), &self.rules.site.root), &|| self.read(file));
        let document = read().unwrap_or_else(|error| Arc::new(Document { errors: vec![error], ..Document::default() }));
        let found = Scanned {
            origin: file.origin.clone(),
            is_generated: file.is_generated(),
            contents: file.contents().clone(),
            document,
        };
        known().insert(key, found.clone());
        found
    }

    /// What a source file of the game does with the resources.
    pub fn read_code(file: &File, cache: &impl ParseCache) -> Result<Arc<Document>> {
        cache.document(file, &("code", file.path()), &|| Ok(readers::read_code(file.path(), &file.contents().bytes()?)))
    }

    fn read(&self, file: &File) -> Result<Document> {
        let bytes = self.reader_of(file).next().map(|_| file.contents().bytes()).transpose()?.unwrap_or_default();
        match self.reader_of(file).find_map(|reader| reader.read(file.path(), &bytes).transpose()) {
            None => readers::read(file, &self.rules.site.root),
            Some(Err(error)) => Err(error.command("reader")),
            Some(Ok(links)) if links.iter().all(|link| bytes.get(link.span.clone()).is_some()) => {
                Ok(Document { format: FileFormat::of(file.path(), &bytes), ..links.into() })
            }
            Some(Ok(_)) => Err(Diagnostic::error("a custom reader gave a link that lies outside the file")
                .help("correct the spans that the reader gives")),
        }
    }
}
