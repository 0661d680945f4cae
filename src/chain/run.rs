//! What a program learns of a run that it started.

use crate::pipeline::Report;
use crate::{Diagnostic, File, ProjectPath, Result, Severity};

/// What [`Chain::run`](crate::Chain::run) or a [`Test`](crate::testing::Test) made.
#[derive(Debug)]
#[must_use]
pub struct Run {
    /// `None` after a failure.
    pub(crate) files: Option<Vec<File>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) work_done: usize,
}

impl Run {
    /// Whether it had no error.
    pub fn is_success(&self) -> bool {
        self.files.is_some()
    }

    /// The files that the chain ended with, in path order. After a failure there are none.
    pub fn files(&self) -> &[File] {
        self.files.as_deref().unwrap_or_default()
    }

    /// Their paths.
    pub fn paths(&self) -> Vec<&str> {
        self.files().iter().map(|file| file.path().as_str()).collect()
    }

    /// The file that has this path, or else had it when it entered the chain. After a failure it gives the first error.
    pub fn file(&self, path: &str) -> Result<&File> {
        let find = |name: fn(&File) -> &ProjectPath| self.files().iter().find(|file| name(file).as_str() == path);
        find(File::path).or_else(|| find(File::origin)).ok_or_else(|| {
            self.error().unwrap_or_else(|| Diagnostic::error(format!("there is no {path} among {:?}", self.paths())))
        })
    }

    /// The text of that file.
    pub fn text(&self, path: &str) -> Result<String> {
        self.file(path)?.contents().text()
    }

    /// All that was reported.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The warnings and errors, each as its place and its cause.
    pub fn problems(&self) -> Vec<String> {
        self.diagnostics.iter().filter(|one| one.severity() >= Severity::Warning).map(ToString::to_string).collect()
    }

    /// How many pieces of [cached](crate::Context::cached) work were done, since the cache did not have them.
    pub fn work_done(&self) -> usize {
        self.work_done
    }

    pub(crate) fn error(&self) -> Option<Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.severity() == Severity::Error).cloned()
    }

    pub(crate) fn failed(error: Diagnostic) -> Self {
        Self { files: None, diagnostics: vec![error], work_done: 0 }
    }

    pub(crate) fn of(report: Report) -> Self {
        let (_, work_done) = report.hits_and_misses();
        Self { files: report.release.map(|release| release.files), diagnostics: report.diagnostics, work_done }
    }
}
