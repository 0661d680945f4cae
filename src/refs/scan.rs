//! Reads each version of a file once, however often the graph is asked for.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use serde::Serialize;

use super::link::Document;
use super::{Reader, References, readers};
use crate::{Contents, Diagnostic, Globs, ProjectPath, Result};

/// A file as the graph sees it.
pub(crate) struct Source<'a> {
    pub path: &'a ProjectPath,
    /// Its first name, which still tells its format after a hash was put into the name.
    pub origin: &'a ProjectPath,
    pub contents: &'a Contents,
}

/// A file that a reader understood.
#[derive(Clone)]
pub(super) struct Scanned {
    pub contents: Contents,
    pub document: Arc<Document>,
}

/// Stands between the scanner and the reading of a file, to give what earlier runs have read.
pub(crate) trait Recall: Sync {
    /// `key` is what the reading depends on besides the contents.
    fn document(
        &self,
        file: &Source,
        key: &impl Serialize,
        read: &dyn Fn(&[u8]) -> Result<Document>,
    ) -> Result<Arc<Document>>;
}

pub(crate) struct Scanner {
    custom: Vec<Arc<dyn Reader>>,
    /// The folder that the page's URLs resolve against.
    pub(super) root: String,
    /// The files that the user allows to be renamed inside strings, as manifests are.
    pub(super) rewrite_strings: Globs,
    /// What was last read for each origin, and under which extension.
    known: Mutex<BTreeMap<(ProjectPath, String), Scanned>>,
}

impl Scanner {
    pub fn new(custom: Vec<Arc<dyn Reader>>, root: String, rewrite_strings: Globs) -> Self {
        Self { custom, root, rewrite_strings, known: Mutex::default() }
    }

    pub fn has_custom_readers(&self) -> bool {
        !self.custom.is_empty()
    }

    /// The graph of these files, or an error for each that cannot be read.
    pub fn graph(&self, files: &[Source], recall: &impl Recall) -> Result<References, Vec<Diagnostic>> {
        let (mut next, mut unknown): (Vec<&Source>, Vec<&Source>) = files.iter().partition(|file| self.is_known(file));
        unknown.retain(|file| readers::may_be_text(file.path));
        let mut scanned = self.scan_all(&next, recall)?;
        loop {
            let mut graph = References::new(files, scanned, self);
            // Text of an unknown format counts once the game is seen to load it.
            next = unknown.extract_if(.., |file| graph.to(file.path).next().is_some()).collect();
            let mut more = self.scan_all(&next, recall)?;
            more.retain(|_, file| !file.document.links.is_empty() || file.document.is_manifest());
            if more.is_empty() {
                return Ok(graph);
            }
            scanned = std::mem::take(&mut graph.scanned);
            scanned.extend(more);
        }
    }

    fn scan_all(
        &self,
        files: &[&Source],
        recall: &impl Recall,
    ) -> Result<BTreeMap<ProjectPath, Scanned>, Vec<Diagnostic>> {
        let outcomes: Vec<_> = files.par_iter().map(|file| self.scan(file, recall)).collect();
        let (mut scanned, mut errors) = (BTreeMap::new(), Vec::new());
        for (file, outcome) in files.iter().zip(outcomes) {
            match outcome {
                Ok(found) => drop(scanned.insert(file.path.clone(), found)),
                Err(error) => errors.push(error.file(file.path)),
            }
        }
        if errors.is_empty() { Ok(scanned) } else { Err(errors) }
    }

    fn is_known(&self, file: &Source) -> bool {
        readers::is_known(file) || self.reader_of(file).next().is_some()
    }

    fn reader_of<'a>(&'a self, file: &'a Source) -> impl Iterator<Item = &'a Arc<dyn Reader>> {
        let same_kind = file.origin.extension() == file.path.extension();
        self.custom
            .iter()
            .rev()
            .filter(move |reader| reader.accepts(file.path) || same_kind && reader.accepts(file.origin))
    }

    fn scan(&self, file: &Source, recall: &impl Recall) -> Result<Scanned> {
        let key = (file.origin.clone(), file.path.extension().unwrap_or_default().to_owned());
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known().get(&key).filter(|found| found.contents.is(file.contents)) {
            return Ok(found.clone());
        }
        let document = if self.is_known(file) || readers::is_searchable(file)? {
            recall.document(file, &(file.path, file.origin, &self.root), &|bytes| self.read(file, bytes))?
        } else {
            Arc::default()
        };
        let found = Scanned { contents: file.contents.clone(), document };
        known().insert(key, found.clone());
        Ok(found)
    }

    fn read(&self, file: &Source, bytes: &[u8]) -> Result<Document> {
        match self.reader_of(file).find_map(|reader| reader.read(file.path, bytes).transpose()) {
            None => readers::read(file, &self.root, bytes),
            Some(Err(error)) => Err(error.command("reader")),
            Some(Ok(links)) if links.iter().all(|link| bytes.get(link.span.clone()).is_some()) => Ok(links.into()),
            Some(Ok(_)) => Err(Diagnostic::error("a custom reader gave a link that lies outside the file")
                .help("correct the spans that the reader gives")),
        }
    }
}
