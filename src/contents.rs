//! A file's bytes, read only on demand. Every read of one handle gives the same bytes or an error, so
//! nothing is ever cached or named under the digest of other bytes.

use std::borrow::Cow;
use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Serialize, Serializer};
use sha2::{Digest as _, Sha256};

use crate::{Diagnostic, Digest, Result};

/// A cheap handle on bytes in memory or on disk. In a cache key it stands for its digest.
#[derive(Clone)]
pub struct Contents(Arc<Shared>);

struct Shared {
    place: Place,
    digest: OnceLock<Digest>,
}

enum Place {
    Memory(Vec<u8>),
    Disk(PathBuf),
}

impl Contents {
    pub(crate) fn on_disk(path: PathBuf) -> Self {
        Self::new(Place::Disk(path))
    }

    fn new(place: Place) -> Self {
        Self(Arc::new(Shared { place, digest: OnceLock::new() }))
    }

    /// All the bytes. The handle keeps no copy of what it reads from disk.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        match &self.0.place {
            Place::Memory(bytes) => Ok(Cow::Borrowed(bytes)),
            Place::Disk(path) => {
                let bytes = fs::read(path).map_err(|error| Diagnostic::io("read the file", path, &error))?;
                self.confirm(path, Digest::of(&bytes))?;
                Ok(Cow::Owned(bytes))
            }
        }
    }

    /// The bytes as text: UTF-8, or UTF-16 with a byte order mark. The mark is dropped.
    pub fn text(&self) -> Result<String> {
        crate::formats::text::decode(&self.bytes()?).map(Cow::into_owned)
    }

    /// Hands the bytes to `take` piece by piece, so that a file of any size needs little memory.
    pub fn stream(&self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let path = match &self.0.place {
            Place::Memory(bytes) => return take(bytes),
            Place::Disk(path) => path,
        };
        let unreadable = |error| Diagnostic::io("read the file", path, &error);
        let mut file = fs::File::open(path).map_err(unreadable)?;
        let (mut buffer, mut hasher) = ([0; 1 << 15], Sha256::new());
        loop {
            match file.read(&mut buffer) {
                Ok(0) => return self.confirm(path, Digest::finish(hasher)),
                Ok(count) => {
                    hasher.update(&buffer[..count]);
                    take(&buffer[..count])?;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(unreadable(error)),
            }
        }
    }

    /// The digest of the bytes, which is computed once.
    pub fn digest(&self) -> Result<Digest> {
        match (&self.0.place, self.0.digest.get()) {
            (_, Some(digest)) => Ok(*digest),
            (Place::Memory(bytes), None) => Ok(*self.0.digest.get_or_init(|| Digest::of(bytes))),
            (Place::Disk(_), None) => self.stream(|_| Ok(())).and_then(|()| self.digest()),
        }
    }

    /// The number of bytes.
    pub fn size(&self) -> Result<u64> {
        match &self.0.place {
            Place::Memory(bytes) => Ok(bytes.len() as u64),
            Place::Disk(path) => {
                fs::metadata(path).map(|found| found.len()).map_err(|e| Diagnostic::io("read the file", path, &e))
            }
        }
    }

    /// The first bytes, to tell what kind of file this is.
    pub(crate) fn start(&self, count: usize) -> Result<Vec<u8>> {
        match &self.0.place {
            Place::Memory(bytes) => Ok(bytes[..count.min(bytes.len())].to_vec()),
            Place::Disk(path) => {
                let mut start = Vec::with_capacity(count);
                let read = fs::File::open(path).and_then(|file| file.take(count as u64).read_to_end(&mut start));
                read.map(|_| start).map_err(|error| Diagnostic::io("read the file", path, &error))
            }
        }
    }

    /// Whether both are copies of one handle, which needs no reading to tell.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn confirm(&self, path: &Path, found: Digest) -> Result<()> {
        if *self.0.digest.get_or_init(|| found) == found {
            return Ok(());
        }
        Err(Diagnostic::error("the file changed during the run").file(path.display()).help("run again"))
    }
}

impl From<Vec<u8>> for Contents {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(Place::Memory(bytes))
    }
}

impl From<String> for Contents {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl From<&str> for Contents {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Serialize for Contents {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.digest().map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl std::fmt::Debug for Contents {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0.place {
            Place::Memory(bytes) => write!(f, "Contents({} bytes)", bytes.len()),
            Place::Disk(path) => write!(f, "Contents({})", path.display()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changes_after_its_digest_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        fs::write(&path, "one").unwrap();
        let contents = Contents::on_disk(path.clone());
        assert_eq!(contents.digest().unwrap(), Digest::of(b"one"));
        fs::write(&path, "two").unwrap();
        assert_eq!(contents.bytes().unwrap_err().cause(), "the file changed during the run");
        assert!(contents.stream(|_| Ok(())).is_err());
    }
}
