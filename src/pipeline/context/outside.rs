//! How a command reads files that are not in the chain, so that the cache and watch mode know of them.

use std::path::Path;

use crate::store::selection::Purpose;
use crate::{Contents, Context, File, Globs, Result};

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
    pub fn outside_files_with_dotfiles(&self, globs: &Globs) -> Result<Vec<File>> {
        self.list_outside(globs, Purpose::Program)
    }

    fn list_outside(&self, globs: &Globs, purpose: Purpose) -> Result<Vec<File>> {
        let found = self.environment.outside.files(globs, purpose)?;
        Ok(found.into_iter().map(|(path, contents)| File::new(path, contents)).collect())
    }
}
