//! All that a command can see and do. The built-in commands have no other way in.

mod caching;
mod edits;
mod imports;
mod outside;
mod rename;
mod stages;
mod substitute;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

pub(super) use self::outside::BUNDLED_CODE;
use super::config::Settings;
use super::files::{Files, Passing};
use super::memo::CommandCache;
use super::{Environment, Profile};
use crate::formats::atlas::AtlasFormats;
use crate::refs::References;
use crate::{Contents, Diagnostic, File, Part, ProjectPath, Result};

/// What stands for a file's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Seal {
    /// Its name, so that it can be cached for ever.
    Name,
    /// A digest or a copy in another file, such as a list of versions or an archive.
    Digest,
}

/// A command's view of the run: the files, the references between them, the cache and the diagnostics.
///
/// ```
/// # use aigrette::{Chain, on_finish, testing::Test};
/// let lower_case = on_finish(|cx| {
///     let references = cx.references()?;
///     let movable = cx.files().map(|file| file.path()).filter(|path| references.pin(path).is_none());
///     let moves = movable.map(|path| Ok((path.clone(), path.sibling(&path.name().to_lowercase())?)));
///     cx.rename(moves.collect::<aigrette::Result<Vec<_>>>()?)
/// });
/// let test = Test::new(Chain::new(aigrette::builtins()).command("lower-case", lower_case));
/// let run = test.file("index.html", "<img src=Logo.png>").file("Logo.png", "").run();
/// assert_eq!(run.text("index.html")?, "<img src=logo.png>");
/// # aigrette::Result::<()>::Ok(())
/// ```
pub struct Context {
    environment: Environment,
    /// Those of the running command.
    pub(super) settings: Settings,
    shelf: CommandCache,
    /// That of the reference graph.
    documents: CommandCache,
    files: Files,
    /// The graph of `files`, until they change.
    graph: OnceLock<Arc<References>>,
    /// During `on_file` the files that have passed or were created; `files` stays as the command found it.
    pub(super) passing: Option<Passing>,
    /// Files as they were when something came to stand for their bytes.
    sealed: BTreeMap<ProjectPath, (File, Seal)>,
    /// The second outputs that files go to, by their origins.
    parts: BTreeMap<ProjectPath, Part>,
    /// For each file that is gone because it was one version of another, or was imported, the path of the file in its place.
    pub(super) stand_ins: BTreeMap<ProjectPath, ProjectPath>,
    /// The images that were made from artists' files, as they entered the chain.
    imported: Vec<File>,
    /// The names of the commands that are still to run.
    pub(super) later: Vec<String>,
    diagnostics: Mutex<Vec<Diagnostic>>,
}

impl Context {
    /// Which chain is running.
    pub fn profile(&self) -> Profile {
        self.environment.profile
    }

    /// Whether someone is waiting to see an edit, as under `build` and `watch`. Slow encoders are then left out.
    #[doc(hidden)]
    pub fn is_edit_loop(&self) -> bool {
        self.environment.is_preview || self.profile() == Profile::Build
    }

    /// Whether a later command of the chain has this name.
    #[doc(hidden)]
    pub fn is_followed_by(&self, command: &str) -> bool {
        self.later.iter().any(|name| name == command)
    }

    /// The folder that holds `aigrette.toml`.
    pub fn project_dir(&self) -> &Path {
        self.environment.outside.project()
    }

    /// The value given with `--set NAME=VALUE`. The command's [`cached`](Self::cached) work then depends on that value.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.shelf.note_value(name);
        self.environment.values.ask(name)
    }

    #[doc(hidden)]
    pub fn atlas_formats(&self) -> &AtlasFormats {
        &self.environment.atlas_formats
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

    /// Adds a file for the commands that follow. It fails if the file exists already.
    pub fn create_file(&mut self, path: impl AsRef<str>, contents: impl Into<Contents>) -> Result<()> {
        self.insert(File::generated(ProjectPath::new(path.as_ref())?, contents.into()))
    }

    /// Adds a file that describes the release for other tools, such as a table of old and new names. The paths in it are
    /// no references: they are neither checked nor rewritten.
    pub fn create_index(&mut self, path: impl AsRef<str>, contents: impl Into<Contents>) -> Result<()> {
        let mut file = File::generated(ProjectPath::new(path.as_ref())?, contents.into());
        file.is_index = true;
        self.insert(file)
    }

    /// Adds a file as it is, such as a copy of another with the same origin.
    #[doc(hidden)]
    pub fn insert(&mut self, file: File) -> Result<()> {
        match &mut self.passing {
            Some(passing) => passing.files(&self.files)?.insert(file),
            None => self.files_mut()?.insert(file),
        }
    }

    /// Gives a file new contents. For `on_finish` only.
    pub fn replace(&mut self, path: &ProjectPath, contents: impl Into<Contents>) -> Result<()> {
        self.files_mut()?.replace(path, contents.into())
    }

    /// Gives a file the smaller forms that `url-map` can serve in its place, the smallest last. For `on_finish` only.
    #[doc(hidden)]
    pub fn offer(&mut self, path: &ProjectPath, forms: Vec<File>) -> Result<()> {
        let mut file = self.remove(path)?;
        file.offers = forms;
        self.insert(file)
    }

    /// Takes a file out of the chain. For `on_finish` only.
    pub fn remove(&mut self, path: &ProjectPath) -> Result<File> {
        self.files_mut()?.remove(path)
    }

    /// Marks the file as hashed, by its name or in a list. A later command that
    /// changes them under that name gets a warning. A seal by its name is not replaced by one by its digest.
    pub fn seal(&mut self, path: &ProjectPath, by: Seal) {
        let file = self.files.get(path.as_str()).filter(|_| self.sealed(path) != Some(Seal::Name));
        self.sealed.extend(file.map(|file| (path.clone(), (file.clone(), by))));
    }

    /// What stands for this file's present bytes, if a command has [sealed](Self::seal) it.
    pub fn sealed(&self, path: &ProjectPath) -> Option<Seal> {
        self.sealed.get(path).map(|&(_, by)| by)
    }

    /// Sends the file to a second output, or with `None` to the main one, under whatever path it has at the end. It stays in the chain.
    pub fn set_part(&mut self, path: &ProjectPath, part: Option<Part>) {
        let origin = self.files.get(path.as_str()).map_or(path, File::origin);
        match part {
            Some(part) => self.parts.insert(origin.clone(), part),
            None => self.parts.remove(origin),
        };
    }

    /// The second output that the file goes to, or `None` for the main one.
    pub fn part(&self, file: &File) -> Option<&Part> {
        self.parts.get(file.origin())
    }

    /// Who refers to whom, among the files as they are now.
    pub fn references(&self) -> Result<Arc<References>> {
        let graph = self.graph();
        // `check` has reported those, and goes on with what can be read.
        let error = graph.errors().next().filter(|_| !self.is_check());
        error.map_or(Ok(graph), Err)
    }

    /// Reports something and goes on. An error fails the run once the command has finished.
    // It takes `&mut self` so that cached work cannot call it: a hit would not repeat what that reported.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.record([diagnostic]);
    }
}
