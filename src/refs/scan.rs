//! Reads each version of a file once, however often the graph is asked for.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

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

    /// The graph of these files, or an error for each that cannot be read.
    pub fn graph(&self, files: &[Source]) -> Result<References, Vec<Diagnostic>> {
        let readable =
            files.par_iter().filter(|file| readers::accepts(file.path) || self.reader_of(file).next().is_some());
        let outcomes: Vec<_> = readable.map(|file| (file.path, self.scan(file))).collect();
        let (mut scanned, mut errors) = (BTreeMap::new(), Vec::new());
        for (path, outcome) in outcomes {
            match outcome {
                Ok(found) => drop(scanned.insert(path.clone(), found)),
                Err(error) => errors.push(error.file(path)),
            }
        }
        if errors.is_empty() { Ok(References::new(files, scanned, self)) } else { Err(errors) }
    }

    fn reader_of<'a>(&'a self, file: &'a Source) -> impl Iterator<Item = &'a Arc<dyn Reader>> {
        let same_kind = file.origin.extension() == file.path.extension();
        self.custom
            .iter()
            .rev()
            .filter(move |reader| reader.accepts(file.path) || same_kind && reader.accepts(file.origin))
    }

    fn scan(&self, file: &Source) -> Result<Scanned> {
        let key = (file.origin.clone(), file.path.extension().unwrap_or_default().to_owned());
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known().get(&key).filter(|found| found.contents.is(file.contents)) {
            return Ok(found.clone());
        }
        let bytes = file.contents.bytes()?;
        let document = match self.reader_of(file).find_map(|reader| reader.read(&bytes).transpose()).transpose()? {
            Some(links) if links.iter().any(|link| bytes.get(link.span.clone()).is_none()) => {
                return Err(Diagnostic::error("a custom reader gave a link that lies outside the file")
                    .help("correct the spans that the reader gives"));
            }
            Some(links) => links.into(),
            None => readers::read(file, &self.root, &bytes)?,
        };
        let found = Scanned { contents: file.contents.clone(), document: Arc::new(document) };
        known().insert(key, found.clone());
        Ok(found)
    }
}
