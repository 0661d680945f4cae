//! A file's bytes, read only on demand. Every read of one handle gives the same bytes or an error, so
//! nothing is ever cached or named under the digest of other bytes.

use std::borrow::Cow;
use std::fs;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use md5::{Digest as _, Md5};
use serde::{Serialize, Serializer};

use crate::files::stamp::Stamp;
use crate::{Bytes, Diagnostic, Digest, Result};

/// The largest file that is read into memory. A larger one can only be streamed.
const LARGEST_IN_MEMORY: u64 = 1 << 30;

/// The bytes that one read of a stream asks for.
const PIECE: usize = 1 << 15;

/// A cheap handle on bytes in memory or on disk. In a cache key it stands for its digest.
#[derive(Clone)]
pub struct Contents(Arc<Shared>);

struct Shared {
    place: Storage,
    digest: OnceLock<Digest>,
    /// Only of bytes in memory.
    md5: OnceLock<String>,
    /// Whether a read failed, or found other bytes than the digest says.
    failed: AtomicBool,
}

enum Storage {
    Memory(Vec<u8>),
    /// A file, and how it was when it was found.
    Disk(PathBuf, Stamp),
    /// A file with no name, and its size. The system deletes it however the process ends.
    Temporary(Mutex<fs::File>, u64),
}

impl Contents {
    /// A file that has this stamp, and its digest if that is known already.
    pub(crate) fn on_disk(path: PathBuf, stamp: Stamp, digest: Option<Digest>) -> Self {
        Self::new(Storage::Disk(path, stamp), digest)
    }

    /// Contents that may be too large for memory. `write` fills a temporary file.
    #[doc(hidden)]
    pub fn written_by(write: impl FnOnce(&mut fs::File) -> Result<()>) -> Result<Self> {
        let mut file = tempfile::tempfile().map_err(no_temporary)?;
        write(&mut file)?;
        let size = file.metadata().map_err(no_temporary)?.len();
        Ok(Self::new(Storage::Temporary(file.into(), size), None))
    }

    fn new(place: Storage, digest: Option<Digest>) -> Self {
        let digest = digest.map_or_else(OnceLock::new, OnceLock::from);
        Self(Arc::new(Shared { place, digest, md5: OnceLock::new(), failed: AtomicBool::new(false) }))
    }

    /// All the bytes. The handle keeps no copy of what it reads from disk. It is an error if that is over 1 GiB.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        match &self.0.place {
            Storage::Memory(bytes) => Ok(Cow::Borrowed(bytes)),
            _ if self.size()? > LARGEST_IN_MEMORY => {
                let cause = format!(
                    "the file has {}, and the limit for a file that is read into memory is 1 GiB",
                    Bytes(self.size()?)
                );
                let error = Diagnostic::error(cause).help("list it under the command's `exclude`, or make it smaller");
                Err(if let Storage::Disk(path, _) = &self.0.place { error.file(path.display()) } else { error })
            }
            Storage::Temporary(file, size) => piece_of(file, 0, *size as usize).map(Cow::Owned),
            Storage::Disk(path, stamp) => {
                let unreadable = |error| self.unreadable(path, &error);
                let (file, mut bytes) = (fs::File::open(path).map_err(unreadable)?, Vec::new());
                bytes.try_reserve_exact(stamp.size as usize).map_err(|error| unreadable(error.into()))?;
                (&file).take(u64::MAX).read_to_end(&mut bytes).map_err(unreadable)?;
                self.confirm(&file, path, *stamp, Digest::of(&bytes))?;
                Ok(Cow::Owned(bytes))
            }
        }
    }

    /// The bytes as text: UTF-8, or UTF-16 with a byte order mark. The mark is dropped.
    pub fn text(&self) -> Result<String> {
        crate::files::text::decode(&self.bytes()?).map(Cow::into_owned)
    }

    /// Hands the bytes to `take` piece by piece, so that a file of any size needs little memory.
    pub fn stream(&self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (path, stamp) = match &self.0.place {
            Storage::Memory(bytes) => return take(bytes),
            Storage::Temporary(file, size) => {
                return (0..*size).step_by(PIECE).try_for_each(|at| take(&piece_of(file, at, PIECE)?));
            }
            Storage::Disk(path, stamp) => (path, *stamp),
        };
        let unreadable = |error| self.unreadable(path, &error);
        let mut file = fs::File::open(path).map_err(unreadable)?;
        let (mut buffer, mut hasher) = ([0; PIECE], blake3::Hasher::new());
        loop {
            match file.read(&mut buffer) {
                Ok(0) => return self.confirm(&file, path, stamp, Digest::finish(&hasher)),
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
            (Storage::Memory(bytes), None) => Ok(*self.0.digest.get_or_init(|| Digest::of(bytes))),
            (Storage::Temporary(..), None) => {
                let mut hasher = blake3::Hasher::new();
                self.stream(|bytes| {
                    hasher.update(bytes);
                    Ok(())
                })?;
                Ok(*self.0.digest.get_or_init(|| Digest::finish(&hasher)))
            }
            (Storage::Disk(..), None) => self.stream(|_| Ok(())).and_then(|()| self.digest()),
        }
    }

    /// The MD5 of the bytes, in hex.
    #[doc(hidden)]
    pub fn md5(&self) -> Result<String> {
        if let Storage::Memory(bytes) = &self.0.place {
            return Ok(self.0.md5.get_or_init(|| hex::encode(Md5::digest(bytes))).clone());
        }
        let mut hasher = Md5::new();
        self.stream(|bytes| {
            hasher.update(bytes);
            Ok(())
        })?;
        Ok(hex::encode(hasher.finalize()))
    }

    /// The number of bytes.
    pub fn size(&self) -> Result<u64> {
        match &self.0.place {
            Storage::Memory(bytes) => Ok(bytes.len() as u64),
            Storage::Disk(_, stamp) => Ok(stamp.size),
            Storage::Temporary(_, size) => Ok(*size),
        }
    }

    /// An error if the file on disk has been written since it was found. Cached work that has another program or a library
    /// read the file by its path calls this afterwards, so that no result is stored under the digest of other bytes.
    #[doc(hidden)]
    pub fn check_unchanged(&self) -> Result<()> {
        match &self.0.place {
            Storage::Disk(path, _) if self.is_outdated() => Err(self.changed(path)),
            _ => Ok(()),
        }
    }

    /// The first bytes, to tell what kind of file this is.
    #[doc(hidden)]
    pub fn start(&self, count: usize) -> Result<Vec<u8>> {
        match &self.0.place {
            Storage::Memory(bytes) => Ok(bytes[..count.min(bytes.len())].to_vec()),
            Storage::Temporary(file, _) => piece_of(file, 0, count),
            Storage::Disk(path, _) => {
                let mut start = Vec::with_capacity(count);
                let read = fs::File::open(path).and_then(|file| file.take(count as u64).read_to_end(&mut start));
                read.map(|_| start).map_err(|error| self.unreadable(path, &error))
            }
        }
    }

    /// Whether both are copies of one handle, which needs no reading to tell.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn differs(&self, other: &Self) -> bool {
        !self.is(other) && self.digest().ok() != other.digest().ok()
    }

    /// The digest, if it is known without reading and no read has belied it.
    pub(crate) fn known_digest(&self) -> Option<Digest> {
        self.0.digest.get().copied().filter(|_| !self.has_failed())
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.0.failed.load(Ordering::Relaxed)
    }

    /// Whether a read failed because the file changed.
    pub(crate) fn has_moved(&self) -> bool {
        self.has_failed() && self.is_outdated()
    }

    /// Whether the file on disk is no longer the one that was found.
    fn is_outdated(&self) -> bool {
        matches!(&self.0.place, Storage::Disk(path, stamp) if !path.metadata().is_ok_and(|now| Stamp::of(&now) == *stamp))
    }

    /// The first read must find the file as its stamp says, and every read the same bytes.
    fn confirm(&self, file: &fs::File, path: &Path, stamp: Stamp, found: Digest) -> Result<()> {
        let unchanged = || file.metadata().is_ok_and(|now| Stamp::of(&now) == stamp);
        if (self.0.digest.get().is_some() || unchanged()) && *self.0.digest.get_or_init(|| found) == found {
            return Ok(());
        }
        Err(self.changed(path))
    }

    fn changed(&self, path: &Path) -> Diagnostic {
        self.0.failed.store(true, Ordering::Relaxed);
        Diagnostic::error("the file changed during the run")
            .file(path.display())
            .help("run again, or leave it out of `input` if it is written all the time")
    }

    fn unreadable(&self, path: &Path, error: &std::io::Error) -> Diagnostic {
        self.0.failed.store(true, Ordering::Relaxed);
        Diagnostic::io("read the file", path, error)
    }
}

fn piece_of(file: &Mutex<fs::File>, start: u64, most: usize) -> Result<Vec<u8>> {
    let (mut file, mut piece) = (file.lock().unwrap_or_else(PoisonError::into_inner), Vec::with_capacity(most));
    file.seek(SeekFrom::Start(start))
        .and_then(|_| (&*file).take(most as u64).read_to_end(&mut piece))
        .map_err(no_temporary)?;
    Ok(piece)
}

fn no_temporary(error: io::Error) -> Diagnostic {
    Diagnostic::io("use a temporary file", &std::env::temp_dir(), &error)
}

impl From<Vec<u8>> for Contents {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(Storage::Memory(bytes), None)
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
            Storage::Memory(bytes) => write!(f, "Contents({} bytes)", bytes.len()),
            Storage::Disk(path, _) => write!(f, "Contents({})", path.display()),
            Storage::Temporary(_, size) => write!(f, "Contents({size} bytes)"),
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
        let listed = || Contents::on_disk(path.clone(), Stamp::of(&path.metadata().unwrap()), None);
        let (contents, unread) = (listed(), listed());
        assert_eq!(contents.digest().unwrap(), Digest::of(b"one"));
        fs::write(&path, "three").unwrap();
        assert_eq!(contents.bytes().unwrap_err().cause(), "the file changed during the run");
        assert!(contents.stream(|_| Ok(())).is_err() && unread.digest().is_err());
        assert_eq!(contents.known_digest(), None);
    }
}
