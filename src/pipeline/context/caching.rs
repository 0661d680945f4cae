//! How a command avoids doing work twice.

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;

use crate::pipeline::memo::KeyScope;
use crate::{Cacheable, Contents, Context, Result, Work};

impl Context {
    /// Does costly work once for each key, in this run and later ones. It can be called from parallel code.
    ///
    /// The key must hold everything that the work depends on, except the command's code and options, the profile, and the
    /// `--set` values that the command has read. [`Contents`] in a key stand for their digest. The work's own reports are repeated
    /// on a hit. An error is not kept. `include` and `exclude` are no part of the key.
    ///
    /// ```
    /// # fn lines(file: &aigrette::File, cx: &aigrette::Context) -> aigrette::Result<usize> {
    /// cx.cached(&("lines", file.contents()), |_| Ok(file.contents().text()?.lines().count()))
    /// # }
    /// ```
    pub fn cached<T: Cacheable>(&self, key: &impl Serialize, work: impl FnOnce(&mut Work) -> Result<T>) -> Result<T> {
        self.run_cached(key, KeyScope::WithOptions, work)
    }

    /// Like [`cached`](Self::cached), but the key holds all that the work reads besides the code. So the result stays valid when
    /// the profile or an option changes that this work does not use.
    pub fn cached_by_key<T: Cacheable>(
        &self,
        key: &impl Serialize,
        work: impl FnOnce(&mut Work) -> Result<T>,
    ) -> Result<T> {
        self.run_cached(key, KeyScope::Complete, work)
    }

    fn run_cached<T: Cacheable>(
        &self,
        key: &impl Serialize,
        scope: KeyScope,
        work: impl FnOnce(&mut Work) -> Result<T>,
    ) -> Result<T> {
        let mut view = self.environment.work();
        let outcome = self.environment.memo.cached(&self.shelf, (key, scope), &mut view, work);
        if !view.diagnostics.is_empty() {
            self.record(view.diagnostics);
        }
        outcome
    }

    /// What [`leave_hint`](Self::leave_hint) last stored under this name, in any run. It may be from other input or other
    /// options. So work may use it only to reach the same result sooner.
    #[doc(hidden)]
    pub fn hint<T: Cacheable>(&self, name: &impl Serialize) -> Option<T> {
        self.shelf.hint(name)
    }

    /// Stores a value for the [`hint`](Self::hint) of later runs.
    #[doc(hidden)]
    pub fn leave_hint<T: Cacheable>(&self, name: &impl Serialize, value: impl FnOnce() -> Result<T>) -> Result<()> {
        self.shelf.leave_hint(name, value)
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

    /// Says how many more calls of [`cached`](Self::cached) are to come, so that progress can show how far they are.
    pub fn expect_work(&self, pieces: usize) {
        self.environment.memo.tally.expect(pieces);
    }
}
