//! The runner's side of a context: how a run and each of its stages begin and end.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError};

use super::{Context, Seal};
use crate::diagnostic::fails;
use crate::pipeline::config::Settings;
use crate::pipeline::files::Files;
use crate::pipeline::parse_cache::Documents;
use crate::pipeline::progress::Stopwatch;
use crate::pipeline::values::Values;
use crate::pipeline::{Environment, Release, Snapshot, Work};
use crate::refs::References;
use crate::store::index::Scope;
use crate::{Contents, Diagnostic, Digest, File, ProjectPath, Result};

impl Context {
    pub(in crate::pipeline) fn new(environment: Environment) -> Self {
        let (settings, shelf, files, graph, diagnostics) = Default::default();
        let nothing = Digest::of(b"");
        let documents = environment.memo.shelf("references", !environment.scanner.has_custom_readers(), nothing);
        Self {
            environment,
            settings,
            shelf,
            documents,
            files,
            graph,
            passing: None,
            sealed: BTreeMap::new(),
            parts: BTreeMap::new(),
            stand_ins: BTreeMap::new(),
            imported: Vec::new(),
            later: Vec::new(),
            diagnostics,
        }
    }

    pub(in crate::pipeline) fn is_traced(&self) -> bool {
        self.environment.is_traced || self.is_check()
    }

    pub(in crate::pipeline) fn values(&self) -> &Values {
        &self.environment.values
    }

    pub(in crate::pipeline) fn shallow_globs(&self) -> Vec<Diagnostic> {
        self.settings.shallow_globs(&self.files)
    }

    pub(in crate::pipeline) fn snapshot(&self) -> Snapshot {
        Snapshot { files: self.files().cloned().collect(), graph: self.graph() }
    }

    pub(in crate::pipeline) fn release(&self, scopes: Vec<Scope>) -> Release {
        let (files, references) = (self.files().cloned().collect(), self.graph.get().cloned());
        let hashed =
            self.sealed.iter().filter(|(_, (_, by))| *by == Seal::Name).map(|(path, _)| path.clone()).collect();
        Release {
            files,
            parts: self.parts.clone(),
            hashed,
            references,
            scopes,
            imported: self.imported.clone(),
            outside: self.environment.outside.clone(),
        }
    }

    /// Counts work under this name from now on.
    pub(in crate::pipeline) fn begin(&mut self, stage: &str) -> Stopwatch {
        let stopwatch = self.environment.progress.begin(stage);
        self.environment.memo.tally = stopwatch.tally.clone();
        stopwatch
    }

    /// The graph, even if some files cannot be read.
    pub(in crate::pipeline) fn graph(&self) -> Arc<References> {
        if let Some(graph) = self.graph.get() {
            return graph.clone();
        }
        let sources: Vec<_> = self.files().cloned().collect();
        let graph = self.with_documents(|documents| self.environment.scanner.graph(&sources, documents));
        self.graph.get_or_init(|| Arc::new(graph)).clone()
    }

    pub(in crate::pipeline) fn with_documents<T>(&self, read: impl FnOnce(&Documents) -> T) -> T {
        let report = |work: Work| self.record(work.diagnostics);
        read(&Documents { environment: &self.environment, shelf: &self.documents, report: &report })
    }

    /// Begins a command, and gives the scope of its cached work.
    pub(in crate::pipeline) fn enter(&mut self, command: &str, settings: Settings) -> Option<Scope> {
        let Environment { memo, profile, .. } = &self.environment;
        self.shelf =
            memo.shelf(command, settings.built_in, Digest::of(format!("{profile:?}{}", settings.options).as_bytes()));
        self.shelf.prefetch();
        self.settings = settings;
        self.shelf.scope.as_ref().map(|(scope, _)| scope.clone())
    }

    /// The scope of the reference graph's cached work.
    pub(in crate::pipeline) fn own_scope(&self) -> Option<Scope> {
        self.documents.scope.as_ref().map(|(scope, _)| scope.clone())
    }

    pub(in crate::pipeline) fn files_mut(&mut self) -> Result<&mut Files> {
        if self.passing.is_some() {
            return Err(Diagnostic::error("a command can replace, rename or remove other files only in `on_finish`")
                .help("return the changed file from `on_file`, or collect the changes for `on_finish`"));
        }
        self.graph.take();
        Ok(&mut self.files)
    }

    /// Gives a derived file new contents. The warning about a late change is for the file that it is derived from.
    pub(in crate::pipeline) fn refresh(&mut self, path: &ProjectPath, contents: Contents) -> Result<()> {
        self.sealed.remove(path);
        self.replace(path, contents)
    }

    /// Notes what `on_file` made of a file.
    pub(in crate::pipeline) fn pass(&mut self, file: &File, kept: Option<File>) -> Result<()> {
        self.passing.get_or_insert_default().pass(file, kept, &self.files)
    }

    /// Makes these the files of the chain.
    pub(in crate::pipeline) fn adopt(&mut self, files: Files) {
        self.graph.take();
        self.files = files;
    }

    pub(in crate::pipeline) fn record(&self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner).extend(diagnostics);
    }

    pub(in crate::pipeline) fn failed(&mut self) -> bool {
        fails(self.diagnostics.get_mut().unwrap_or_else(PoisonError::into_inner), false)
    }

    /// Reports what no stage may leave behind: a file in a folder's place, or new bytes under a sealed name.
    pub(in crate::pipeline) fn audit(&mut self) {
        let changed = |_: &ProjectPath, (old, _): &mut (File, Seal)| {
            self.files.get(old.path().as_str()).is_some_and(|new| old.contents().differs(new.contents()))
        };
        let mut problems = self.files.folder_clashes();
        problems.extend(self.sealed.extract_if(.., changed).map(|(_, (file, by))| {
            let (what, commands) = match by {
                Seal::Name => ("it was named by its hash", "`version`"),
                Seal::Digest => ("it was listed or copied", "`version`, `compress`, `zip` and `deploy-manifest`"),
            };
            Diagnostic::warning(format!("the file changed after {what}, so players may keep an old copy"))
                .file(file.path())
                .help(format!("put this command before {commands}"))
        }));
        self.record(problems);
    }

    /// Ends a stage: gives what it reported, in an order that does not depend on threads.
    pub(in crate::pipeline) fn drain(&mut self) -> Vec<Diagnostic> {
        let mut diagnostics = std::mem::take(self.diagnostics.get_mut().unwrap_or_else(PoisonError::into_inner));
        diagnostics.sort();
        diagnostics.dedup();
        diagnostics
    }
}
