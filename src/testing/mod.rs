//! Tests for commands, on files in memory.
//!
//! ```
//! use aigrette::testing::Test;
//! use aigrette::{Chain, on_file};
//!
//! let shout = on_file(|file, cx| {
//!     let text: String = cx.cached(file.contents(), |_| Ok(file.contents().text()?.to_uppercase()))?;
//!     Ok(Some(file.with_contents(text)))
//! });
//! let mut test = Test::new(Chain::new(aigrette::builtins()).command("shout", shout)).file("a.txt", "hi");
//! assert_eq!(test.check()?.text("a.txt")?, "HI");
//!
//! // Runs share a cache, as the rebuilds of watch mode do.
//! assert_eq!(test.run().work_done(), 1);
//! assert_eq!(test.file("b.txt", "ho").run().work_done(), 1);
//! # aigrette::Result::<()>::Ok(())
//! ```

mod checks;
mod edits;
mod files;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
mod rig;

use self::files::{TestFiles, TestSide};
use self::rig::Rig;
use crate::texture::{Effort, EncodeOptions, Encoding, Image, Size};
use crate::{Chain, Profile, Result, Run};

/// A chain and the files to run it on. Only the cache and the outside files are on disk, in a temporary folder.
#[must_use]
pub struct Test {
    chain: Chain,
    profile: Profile,
    files: TestFiles,
    /// That of [`run`](Self::run).
    rig: Option<Rig>,
}

impl Test {
    /// One with no files, in the profile `publish`.
    pub fn new(chain: Chain) -> Self {
        Self { chain, profile: Profile::Publish, files: TestFiles::new(), rig: None }
    }

    /// Chooses the profile.
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// Adds a file to the input, or changes one.
    pub fn file(mut self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.files.insert((TestSide::Input, path.to_owned()), bytes.as_ref().to_vec());
        self
    }

    /// Adds an opaque PNG of this size, whose colour depends on its path.
    pub fn image(self, path: &str, width: u32, height: u32) -> Self {
        let [r, g, b, _] = crc32fast::hash(path.as_bytes()).to_le_bytes();
        let image = Image::filled(Size { w: width, h: height }, [r, g, b, 255]);
        self.file(path, image.encode(&EncodeOptions::new(Encoding::Png, Effort::Fast)).unwrap_or_default())
    }

    /// Adds or changes a file of the project that is no input, for [`Context::outside_file`](crate::Context::outside_file).
    pub fn outside_file(mut self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.files.insert((TestSide::Outside, path.to_owned()), bytes.as_ref().to_vec());
        self
    }

    /// Takes out a file of either kind.
    pub fn without(mut self, path: &str) -> Self {
        self.files.retain(|(_, own), _| own != path);
        self
    }

    /// Runs the chain, with what the earlier calls have cached.
    pub fn run(&mut self) -> Run {
        let mut rig = match self.rig.take().map_or_else(|| Rig::new(true), Ok) {
            Ok(rig) => rig,
            Err(error) => return Run::failed(error),
        };
        let run = rig.run(&self.chain, self.profile, &self.files, 0);
        self.rig = Some(rig);
        run.unwrap_or_else(Run::failed)
    }

    /// Makes both checks below, and gives a clean run. If that fails, it gives its first error; for a chain that is
    /// meant to fail, call the two by themselves.
    pub fn check(&self) -> Result<Run> {
        self.check_deterministic()?;
        self.check_incremental()?;
        let run = Rig::new(false)?.run(&self.chain, self.profile, &self.files, 0)?;
        run.error().map_or(Ok(run), Err)
    }
}
