//! The files of a cache. All lie in one folder that is named for the format's version, so another version's are a
//! miss, and nothing else in the place that the user named is ever touched.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::stamp::Stamp;
use crate::{Contents, Diagnostic, Digest, Result};

const PREFIX: &str = "aigrette-cache-v";
const VERSION: u32 = 1;
const IGNORE: (&str, &str) = (".gitignore", "# Aigrette's cache\n*\n");
/// Tells backup programs to pass the folder by.
const TAG: (&str, &str) = ("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
const LOCK: &str = "lock";
/// Only the holder of the lock writes, so one name will do, and killed runs leave no more than one such file.
const UNFINISHED: &str = "unfinished";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CacheFileKind {
    /// Bytes, named by their digest.
    Blob,
    /// A stat index, named by its checkout and profile.
    Index,
    /// Results by their keys, named by their scope.
    Table,
}

impl CacheFileKind {
    pub const ALL: [Self; 3] = [Self::Blob, Self::Index, Self::Table];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Blob => "blob",
            Self::Index => "index",
            Self::Table => "table",
        }
    }
}

#[derive(Clone)]
pub(super) struct Folder(Arc<Path>);

/// Whether this is the name of a cache's folder, of any version.
pub fn is_folder_name(name: &OsStr) -> bool {
    name.to_str().and_then(|name| name.strip_prefix(PREFIX)).is_some_and(|version| version.parse::<u32>().is_ok())
}

impl Folder {
    pub fn new(place: &Path) -> Self {
        Self(place.join(format!("{PREFIX}{VERSION}")).into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn file(&self, name: Digest, kind: CacheFileKind) -> PathBuf {
        self.0.join(format!("{name}.{}", kind.extension()))
    }

    /// A record, unless it is missing or damaged.
    pub fn read<T: DeserializeOwned>(&self, name: Digest, kind: CacheFileKind) -> Option<T> {
        decode(name, &fs::read(self.file(name, kind)).ok()?)
    }

    /// A handle on stored bytes, which are checked only when they are read.
    pub fn blob(&self, digest: Digest, size: u64) -> Option<Contents> {
        let path = self.file(digest, CacheFileKind::Blob);
        let stamp = Stamp::of(&path.metadata().ok()?);
        (stamp.size == size).then(|| Contents::on_disk(path, stamp, Some(digest)))
    }

    /// Makes the folder if need be, and waits for other writers.
    pub fn lock(&self) -> Result<CacheWriter<'_>> {
        let prepare = || {
            let place = self.0.parent().unwrap_or(&self.0);
            let is_ours_alone = !place.exists();
            fs::create_dir_all(&self.0)?;
            let lock = File::options().read(true).write(true).create(true).truncate(false).open(self.0.join(LOCK))?;
            lock.lock()?;
            let marks =
                [(&*self.0, IGNORE), (&self.0, TAG)].into_iter().chain(is_ours_alone.then_some((place, IGNORE)));
            for (folder, (name, text)) in marks {
                if !holds(&folder.join(name), text) {
                    fs::write(folder.join(name), text)?;
                }
            }
            Ok(lock)
        };
        let (mut lock, mut bytes) = (prepare().map_err(|error| unwritable(&self.0, &error))?, Vec::new());
        let size = lock.read_to_end(&mut bytes).ok().and_then(|_| decode(Digest::of(LOCK.as_bytes()), &bytes));
        // Until the writer has finished the size is unknown, so that after a killed run it is counted again.
        lock.set_len(0).map_err(|error| unwritable(&self.0, &error))?;
        Ok(CacheWriter { folder: self, lock, size, blobs: HashSet::default() })
    }
}

/// The right to write to a cache.
pub(super) struct CacheWriter<'a> {
    pub folder: &'a Folder,
    /// It also holds `size`, between writers.
    lock: File,
    /// No less than the bytes that the files take, if that is known.
    pub size: Option<u64>,
    /// The blobs that it has written. Several rows may name one.
    blobs: HashSet<Digest>,
}

impl CacheWriter<'_> {
    pub fn write(&mut self, name: Digest, kind: CacheFileKind, record: &impl Serialize) -> Result<()> {
        self.write_contents(name, kind, &encode(name, record)?.into())
    }

    /// Gives the name of the blob.
    pub fn write_blob(&mut self, contents: &Contents) -> Result<Digest> {
        let digest = contents.digest()?;
        if !self.blobs.contains(&digest) {
            self.write_contents(digest, CacheFileKind::Blob, contents)?;
            self.blobs.insert(digest);
        }
        Ok(digest)
    }

    fn write_contents(&mut self, name: Digest, kind: CacheFileKind, contents: &Contents) -> Result<()> {
        let (unfinished, target) = (self.folder.0.join(UNFINISHED), self.folder.file(name, kind));
        let failed = |error| unwritable(&self.folder.0, &error);
        let mut file = File::create(&unfinished).map_err(failed)?;
        let outcome = contents.stream(|bytes| file.write_all(bytes).map_err(failed));
        drop(file);
        let outcome = outcome.and_then(|()| fs::rename(&unfinished, &target).map_err(failed));
        if outcome.is_err() {
            let _ = fs::remove_file(&unfinished);
        }
        self.size = self.size.zip(contents.size().ok()).map(|(size, more)| size.saturating_add(on_disk(more)));
        outcome
    }

    /// Leaves the size of the files for the next writer.
    pub fn finish(&mut self, size: u64) -> Result<()> {
        let bytes = encode(Digest::of(LOCK.as_bytes()), &size)?;
        self.lock
            .rewind()
            .and_then(|()| self.lock.write_all(&bytes))
            .map_err(|error| unwritable(&self.folder.0, &error))
    }
}

/// The space that a file of this size takes.
pub(super) fn on_disk(size: u64) -> u64 {
    size.next_multiple_of(4096)
}

/// Deletes the caches of all versions in this place, and the place if that leaves it empty. Tells if there was one.
pub fn clear(place: &Path) -> Result<bool> {
    let entries = || fs::read_dir(place).into_iter().flatten().flatten();
    let caches: Vec<PathBuf> = entries().filter(|entry| is_folder_name(&entry.file_name())).map(|e| e.path()).collect();
    for cache in &caches {
        // Another project may be writing to it.
        let lock = File::open(cache.join(LOCK)).and_then(|lock| lock.lock().map(|()| lock));
        let remove = || if cache.is_dir() { fs::remove_dir_all(cache) } else { fs::remove_file(cache) };
        let outcome = remove();
        // On Windows an open file may keep its folder.
        drop(lock);
        match outcome.or_else(|_| remove()) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(Diagnostic::io("delete the cache", cache, &error));
            }
            _ => {}
        }
    }
    let ignore = place.join(IGNORE.0);
    if entries().count() == 1 && holds(&ignore, IGNORE.1) {
        let _ = fs::remove_file(ignore).and_then(|()| fs::remove_dir(place));
    }
    Ok(!caches.is_empty())
}

fn holds(path: &Path, text: &str) -> bool {
    fs::read(path).is_ok_and(|found| found == text.as_bytes())
}

fn unwritable(folder: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::io("write to the cache", folder, error)
}

/// A record is followed by a checksum of itself and its name.
fn encode(name: Digest, record: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = rmp_serde::to_vec(record)?;
    bytes.extend(checksum(name, &bytes));
    Ok(bytes)
}

fn decode<T: DeserializeOwned>(name: Digest, bytes: &[u8]) -> Option<T> {
    let (record, sum) = bytes.split_last_chunk()?;
    (checksum(name, record) == *sum).then(|| rmp_serde::from_slice(record).ok())?
}

fn checksum(name: Digest, record: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(name.to_string().as_bytes());
    hasher.update(record);
    hasher.finalize().to_le_bytes()
}
