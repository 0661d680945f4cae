//! All that a command can see and do. The built-in commands have no other way in.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::Serialize;

use super::chain::fails;
use super::files::{Files, Passing};
use super::memo::{Memo, Shelf};
use super::recall::Documents;
use super::settings::Settings;
use super::{File, Work};
use crate::refs::{References, Scanner, Source};
use crate::store::cache::Cacheable;
use crate::store::index::Scope;
use crate::{Contents, Diagnostic, Digest, ProjectPath, Result};

/// Which of a project's chains is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Profile {
    /// The development chain.
    Build,
    /// The release chain.
    Publish,
}

/// What stands for a file's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Seal {
    /// Its name, so that it can be cached for ever.
    Name,
    /// A digest in another file, such as a list of versions.
    Digest,
}

/// What stays the same for a whole run.
pub(crate) struct Environment {
    pub profile: Profile,
    pub project: PathBuf,
    pub values: BTreeMap<String, String>,
    pub memo: Memo,
    pub scanner: Scanner,
    /// Whether to go on after errors, and to look for waste too.
    pub is_check: bool,
}

impl Environment {
    pub(super) fn work(&self) -> Work<'_> {
        Work { profile: self.profile, values: &self.values, diagnostics: Vec::new(), task: None }
    }
}

/// A command's view of the run: the files, the references between them, the cache and the diagnostics.
pub struct Context {
    environment: Environment,
    /// Those of the running command.
    pub(super) settings: Settings,
    shelf: Shelf,
    /// That of the reference graph.
    documents: Shelf,
    files: Files,
    /// The graph of `files`, until they change.
    pub(super) graph: OnceLock<Arc<References>>,
    /// During `on_file` the files that have passed or were created; `files` stays as the command found it.
    pub(super) passing: Option<Passing>,
    /// Files as they were when something came to stand for their bytes.
    sealed: BTreeMap<ProjectPath, (File, Seal)>,
    diagnostics: Mutex<Vec<Diagnostic>>,
}

impl Context {
    /// Which chain is running.
    pub fn profile(&self) -> Profile {
        self.environment.profile
    }

    /// The folder that holds `aigrette.toml`.
    pub fn project_dir(&self) -> &Path {
        &self.environment.project
    }

    /// The value given with `--set NAME=VALUE`.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.environment.values.get(name).map(String::as_str)
    }

    /// Every file in the chain, in path order. During `on_file` they are as the command found them.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.files.iter()
    }

    /// The file at this path.
    pub fn file(&self, path: impl AsRef<str>) -> Option<&File> {
        self.files.get(path.as_ref())
    }

    /// Whether the command's `include` and `exclude` let it work on this file, by its path or by its origin.
    pub fn selects(&self, file: &File) -> bool {
        self.settings.selects(file)
    }

    /// Whether the command's `exclude` names this file. Ask this of a file that the command changes on behalf of
    /// others, such as a manifest, which `include` need not name.
    pub fn excludes(&self, file: &File) -> bool {
        self.settings.excludes(file)
    }

    /// Adds a file for the commands that follow. It is an error to take a path that a file has.
    pub fn create_file(&mut self, path: impl AsRef<str>, contents: impl Into<Contents>) -> Result<()> {
        let file = File::generated(ProjectPath::new(path.as_ref())?, contents.into());
        match &mut self.passing {
            Some(passing) => passing.files(&self.files)?.insert(file),
            None => self.files_mut()?.insert(file),
        }
    }

    /// Gives a file new contents. For `on_finish` only.
    pub fn replace(&mut self, path: &ProjectPath, contents: impl Into<Contents>) -> Result<()> {
        self.files_mut()?.replace(path, contents.into())
    }

    /// Takes a file out of the chain. For `on_finish` only.
    pub fn remove(&mut self, path: &ProjectPath) -> Result<File> {
        self.files_mut()?.remove(path)
    }

    /// Moves files from old paths to new ones, and rewrites what points at them. For `on_finish` only.
    ///
    /// It is an error to move a file that has a [`Pin`](crate::refs::Pin) other than `Unreferenced`, and then none moves.
    pub fn rename(&mut self, moves: impl IntoIterator<Item = (ProjectPath, ProjectPath)>) -> Result<()> {
        let moves: BTreeMap<_, _> = moves.into_iter().filter(|(old, new)| old != new).collect();
        if moves.is_empty() {
            return Ok(());
        }
        let rewritten = self.references()?.rewrite(&moves)?;
        let files = self.files_mut()?;
        files.move_all(&moves)?;
        rewritten
            .into_iter()
            .try_for_each(|(path, contents)| files.replace(moves.get(&path).unwrap_or(&path), contents))
    }

    /// Says that something now stands for the file's present bytes, as a hashed name does. A later command that
    /// changes them under that name gets a warning.
    pub fn seal(&mut self, path: &ProjectPath, by: Seal) {
        self.sealed.extend(self.files.get(path.as_str()).map(|file| (path.clone(), (file.clone(), by))));
    }

    /// What stands for this file's present bytes, if a command has [sealed](Self::seal) it.
    pub fn sealed(&self, path: &ProjectPath) -> Option<Seal> {
        self.sealed.get(path).map(|&(_, by)| by)
    }

    /// Who refers to whom, among the files as they are now.
    pub fn references(&self) -> Result<Arc<References>> {
        let graph = self.graph();
        // `check` has reported those, and goes on with what can be read.
        let error = graph.errors().next().filter(|_| !self.is_check());
        error.map_or(Ok(graph), Err)
    }

    /// Does costly work once for each key, in this run and later ones. It can be called from parallel code.
    ///
    /// The key must hold everything that the work depends on, except the command's code and options, the profile
    /// and the `--set` values, which are added to it. [`Contents`] in a key stand for their digest. The
    /// work's own reports are repeated on a hit. An error is not kept. `include` and `exclude` are no part of the key.
    ///
    /// ```
    /// # fn lines(file: &aigrette::File, cx: &aigrette::Context) -> aigrette::Result<usize> {
    /// cx.cached(&("lines", file.contents()), |_| Ok(file.contents().text()?.lines().count()))
    /// # }
    /// ```
    pub fn cached<T: Cacheable>(&self, key: &impl Serialize, work: impl FnOnce(&mut Work) -> Result<T>) -> Result<T> {
        let mut view = self.environment.work();
        let outcome = self.environment.memo.cached(&self.shelf, key, &mut view, work);
        if !view.diagnostics.is_empty() {
            self.record(view.diagnostics);
        }
        outcome
    }

    /// Keeps what `make` builds from a file's bytes in memory, for this run and for the rebuilds of watch mode. It is
    /// for values that are too large for [`cached`](Self::cached), such as decoded pixels, and its key is of the same
    /// kind. `make` also gives the bytes that the value takes, since this memory is bounded.
    ///
    /// ```
    /// # use aigrette::texture::Image;
    /// # fn pixels(file: &aigrette::File, cx: &aigrette::Context) -> aigrette::Result<std::sync::Arc<Image>> {
    /// cx.kept(file.contents(), &"pixels", |bytes| {
    ///     let image = Image::decode(bytes)?;
    ///     let size = image.rgba().len();
    ///     Ok((image, size))
    /// })
    /// # }
    /// ```
    pub fn kept<T: Any + Send + Sync>(
        &self,
        contents: &Contents,
        key: &impl Serialize,
        make: impl FnOnce(&[u8]) -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        self.environment.memo.kept(&self.shelf, contents, key, || make(&contents.bytes()?))
    }

    /// Reports something and goes on. An error fails the run once the command has finished.
    // It takes `&mut self` so that cached work cannot call it: a hit would not repeat what that reported.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.record([diagnostic]);
    }

    pub(super) fn new(environment: Environment) -> Self {
        let (settings, shelf, files, graph, diagnostics) = Default::default();
        let nothing = Digest::of(b"");
        let documents =
            environment.memo.shelf("references", !environment.scanner.has_custom_readers(), nothing, nothing);
        Self {
            environment,
            settings,
            shelf,
            documents,
            files,
            graph,
            passing: None,
            sealed: BTreeMap::new(),
            diagnostics,
        }
    }

    pub(super) fn is_check(&self) -> bool {
        self.environment.is_check
    }

    /// The graph, even if some files cannot be read.
    pub(super) fn graph(&self) -> Arc<References> {
        if let Some(graph) = self.graph.get() {
            return graph.clone();
        }
        let sources =
            self.files().map(|file| Source { path: file.path(), origin: file.origin(), contents: file.contents() });
        let report = |work: Work| self.record(work.diagnostics);
        let documents = Documents { environment: &self.environment, shelf: &self.documents, report: &report };
        let graph = self.environment.scanner.graph(&sources.collect::<Vec<_>>(), &documents);
        self.graph.get_or_init(|| Arc::new(graph)).clone()
    }

    /// Begins a command, and gives the scope of its cached work.
    pub(super) fn enter(&mut self, command: &str, settings: Settings) -> Option<Scope> {
        let Environment { memo, profile, values, .. } = &self.environment;
        let digests = [&settings.options, &format!("{profile:?}{values:?}")].map(|text| Digest::of(text.as_bytes()));
        self.shelf = memo.shelf(command, settings.built_in, digests[0], digests[1]);
        self.shelf.prefetch();
        self.settings = settings;
        self.shelf.scope.as_ref().map(|(scope, _)| scope.clone())
    }

    /// The scope of the reference graph's cached work.
    pub(super) fn own_scope(&self) -> Option<Scope> {
        self.documents.scope.as_ref().map(|(scope, _)| scope.clone())
    }

    pub(super) fn files_mut(&mut self) -> Result<&mut Files> {
        if self.passing.is_some() {
            return Err(Diagnostic::error("a command can replace, rename or remove other files only in `on_finish`")
                .help("return the changed file from `on_file`, or collect the changes for `on_finish`"));
        }
        self.graph.take();
        Ok(&mut self.files)
    }

    /// Notes what `on_file` made of a file.
    pub(super) fn pass(&mut self, file: &File, kept: Option<File>) -> Result<()> {
        self.passing.get_or_insert_default().pass(file, kept, &self.files)
    }

    /// Makes these the files of the chain.
    pub(super) fn adopt(&mut self, files: Files) {
        self.graph.take();
        self.files = files;
    }

    pub(super) fn record(&self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner).extend(diagnostics);
    }

    pub(super) fn failed(&mut self) -> bool {
        fails(self.diagnostics.get_mut().unwrap_or_else(PoisonError::into_inner), false)
    }

    /// Reports what no stage may leave behind: a file in a folder's place, or new bytes under a sealed name.
    pub(super) fn audit(&mut self) {
        let changed = |_: &ProjectPath, (old, _): &mut (File, Seal)| {
            self.files.get(old.path().as_str()).is_some_and(|new| old.contents().differs(new.contents()))
        };
        let mut problems = self.files.folder_clashes();
        problems.extend(self.sealed.extract_if(.., changed).map(|(_, (file, by))| {
            let (what, commands) = match by {
                Seal::Name => ("it was named by its hash", "`version`"),
                Seal::Digest => ("its digest was listed", "`version` and `deploy-manifest`"),
            };
            Diagnostic::warning(format!("the file changed after {what}, so players may keep an old copy"))
                .file(file.path())
                .help(format!("put this command before {commands}"))
        }));
        self.record(problems);
    }

    /// Ends a stage: gives what it reported, in an order that does not depend on threads.
    pub(super) fn drain(&mut self) -> Vec<Diagnostic> {
        let mut diagnostics = std::mem::take(self.diagnostics.get_mut().unwrap_or_else(PoisonError::into_inner));
        diagnostics.sort();
        diagnostics.dedup();
        diagnostics
    }
}
