//! How a command reads files that are not in the chain, so that the cache and watch mode know of them.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::refs::{Document, Scanner, Uses};
use crate::store::bookkeeping;
use crate::store::selection::Purpose;
use crate::{Contents, Context, File, Globs, ProjectPath, Result};

/// The source files of a game whose page a bundler builds.
pub(in crate::pipeline) const BUNDLED_CODE: &str = "**/*.{js,jsx,mjs,ts,tsx,mts,vue,svelte,html}";

impl Context {
    /// A file that is no input, by its path from the project's folder or an absolute one. `None` if it is not there.
    ///
    /// Watch mode rebuilds when it changes, appears or goes. Put it into the key of any cached work that reads it.
    ///
    /// ```
    /// # use aigrette::{Chain, on_finish, testing::Test};
    /// let licence = on_finish(|cx| match cx.outside_file("LICENCE")? {
    ///     Some(text) => cx.create_file("licence.txt", text),
    ///     None => Ok(()),
    /// });
    /// let test = Test::new(Chain::new(aigrette::builtins()).command("licence", licence));
    /// assert_eq!(test.outside_file("LICENCE", "MIT").run().text("licence.txt")?, "MIT");
    /// # aigrette::Result::<()>::Ok(())
    /// ```
    pub fn outside_file(&self, path: impl AsRef<Path>) -> Result<Option<Contents>> {
        self.environment.outside.file(path.as_ref())
    }

    /// The files on disk that these globs match, in path order. They do not enter the chain. As in `input`, a wildcard
    /// matches no dotfile, and enters no `node_modules` or version-control folder.
    ///
    /// Watch mode rebuilds when one changes, appears or goes.
    pub fn outside_files(&self, globs: &Globs) -> Result<Vec<File>> {
        self.list_outside(globs, Purpose::Read)
    }

    /// Like [`outside_files`](Self::outside_files), but wildcards match dotfiles too. Use it for what another program reads.
    #[doc(hidden)]
    pub fn outside_files_with_dotfiles(&self, globs: &Globs) -> Result<Vec<File>> {
        self.list_outside(globs, Purpose::Program)
    }

    /// Like [`outside_files_with_dotfiles`](Self::outside_files_with_dotfiles), but watch mode does not rebuild when one
    /// changes. Use it for files that the program may also write.
    #[doc(hidden)]
    pub fn unwatched_files(&self, globs: &Globs) -> Result<Vec<File>> {
        self.list_outside(globs, Purpose::Snapshot)
    }

    /// The paths in the folder of an earlier release. Under `keep` those are the files of the newest release. There are none if the
    /// folder is missing.
    #[doc(hidden)]
    pub fn release_files(&self, folder: &Path) -> Result<Vec<ProjectPath>> {
        bookkeeping::newest_release(&self.project_dir().join(folder))
    }

    /// What the game's code does with its resources. Where a bundler builds the page, that code is not in the chain, and so
    /// the source files in the project's folder are read too.
    pub fn uses(&self) -> Result<Uses> {
        let (graph, code) = (self.references()?, self.outside_code()?);
        Ok(Uses::of(graph.documents().chain(code.iter().map(|(path, document)| (path, &**document)))))
    }

    /// The scripts and HTML pages of the game: those in the chain, and the source files that a bundler compiles. It leaves out
    /// service workers, which only store files.
    #[doc(hidden)]
    pub fn game_code(&self) -> Result<Vec<File>> {
        let graph = self.references()?;
        let is_code = |path: &ProjectPath| (path.is_script() || path.is_page()) && !graph.is_service_worker(path);
        let own = self.files().filter(|file| is_code(file.path()));
        Ok(own.cloned().chain(self.bundled_sources()?).collect())
    }

    /// What is known of each of the [`bundled_sources`](Self::bundled_sources).
    pub(in crate::pipeline) fn outside_code(&self) -> Result<Vec<(ProjectPath, Arc<Document>)>> {
        let files = self.bundled_sources()?;
        let read = |file: &File| self.with_documents(|documents| Scanner::read_code(file, documents));
        let code = files.par_iter().map(read).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        Ok(files.iter().map(|file| file.path().clone()).zip(code).collect())
    }

    /// The files of [`BUNDLED_CODE`] that are the game's own.
    fn bundled_sources(&self) -> Result<Vec<File>> {
        // A larger file is a library, or what a bundler made.
        const LARGEST: u64 = 1 << 20;
        let graph = self.references()?;
        let mut files =
            if graph.base_url().is_empty() { Vec::new() } else { self.list_beside_bundler(&[BUNDLED_CODE])? };
        files.retain(|file| file.contents().size().is_ok_and(|size| size <= LARGEST));
        Ok(files)
    }

    /// The files of these globs that a bundler may compile or deploy. It leaves out the folders that hold builds.
    pub(in crate::pipeline) fn list_beside_bundler(&self, globs: &[&str]) -> Result<Vec<File>> {
        const LEFT_OUT: [&str; 2] =
            ["!**/*.d.{ts,mts}", "!{aigrette,android,build,coverage,dist,docs,ios,out,src-tauri,target}"];
        self.list_outside(&Globs::new(globs.iter().chain(&LEFT_OUT))?, Purpose::Code)
    }

    /// Whether the project's folder has this file, input or not.
    pub(in crate::pipeline) fn is_on_disk(&self, path: &str) -> bool {
        self.environment.outside.is_file(path)
    }

    pub(in crate::pipeline) fn list_outside(&self, globs: &Globs, purpose: Purpose) -> Result<Vec<File>> {
        let found = self.environment.outside.files(globs, purpose)?;
        Ok(found.into_iter().map(|(path, contents)| File::new(path, contents)).collect())
    }
}
