//! The stat index: what the last run knew of each file, so that one whose stamp is the same need not be read.
//! It belongs to one checkout and one profile, and losing it costs only the reading.

use std::collections::BTreeMap;
use std::time::SystemTime;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::files::stamp::Stamp;
use crate::{Contents, Digest};

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    pub sources: Stamps,
    /// What commands read besides.
    pub outside: Stamps,
    /// By the names of the parts. That of the main output is empty.
    pub outputs: BTreeMap<String, Stamps>,
    /// The running program, when it has commands of its own.
    pub program: Stamps,
    /// What the commands of the last run were keyed by, to explain a miss.
    pub scopes: Vec<Scope>,
    /// The key of an earlier run's input, and what that run gave.
    last_run: Option<(Digest, ByteBuf)>,
    #[serde(skip)]
    dirty: bool,
}

/// All that a command's cached work depends on besides its own keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub command: String,
    pub code: Digest,
    /// The digest of the profile and the options.
    pub options: Digest,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stamps {
    files: HashMap<Box<str>, Seen>,
    /// Whether these differ from the ones on disk.
    #[serde(skip)]
    dirty: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub stamp: Stamp,
    /// Whether the stamp vouches for the digest: the file could not have been written again under that stamp.
    pub settled: bool,
    pub digest: Option<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileChange {
    Added,
    Changed,
    Removed,
    /// It has a new stamp, and the same bytes.
    Touched,
}

pub type FileChanges = BTreeMap<String, FileChange>;

/// A file on disk, and its path.
pub type IndexEntry<'a> = (&'a str, Stamp, &'a Contents);

impl FileChange {
    /// Makes `changes` say what they and the `later` ones come to together.
    pub fn add_up(changes: &mut FileChanges, later: &FileChanges) {
        for (path, &second) in later {
            let sum = match (changes.remove(path), second) {
                (Some(Self::Added), Self::Removed) => continue,
                (Some(Self::Removed), _) => Self::Changed,
                (Some(first @ Self::Added), _) | (Some(first), Self::Touched) => first,
                _ => second,
            };
            changes.insert(path.clone(), sum);
        }
    }
}

impl Index {
    /// Whether it has changed since the last call, or since it was read.
    pub fn take_dirty(&mut self) -> bool {
        let stamps =
            [&mut self.sources, &mut self.outside, &mut self.program].into_iter().chain(self.outputs.values_mut());
        stamps.fold(std::mem::take(&mut self.dirty), |dirty, stamps| dirty | std::mem::take(&mut stamps.dirty))
    }

    pub fn last_run<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        rmp_serde::from_slice(&self.last_run.as_ref().filter(|(own, _)| *own == key)?.1).ok()
    }

    pub fn set_last_run(&mut self, key: Digest, run: &impl Serialize) {
        (self.last_run, self.dirty) = (rmp_serde::to_vec(run).ok().map(|bytes| (key, bytes.into())), true);
    }

    pub fn set_scopes(&mut self, scopes: &[Scope]) {
        self.dirty |= self.scopes != scopes;
        self.scopes = scopes.to_vec();
    }
}

impl Stamps {
    /// The same stamps, for an index that does not have them on disk.
    pub fn marked_unsaved(self) -> Self {
        Self { dirty: !self.files.is_empty(), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The digest of the file that has this path and this stamp, if that is certain.
    pub fn digest(&self, path: &str, stamp: Stamp) -> Option<Digest> {
        self.files.get(path).filter(|seen| seen.settled && seen.stamp == stamp)?.digest
    }

    pub fn get(&self, path: &str) -> Option<Seen> {
        self.files.get(path).copied()
    }

    /// Makes these the only files.
    pub fn replace(&mut self, files: Vec<(&str, Seen)>) {
        for &(path, seen) in &files {
            match self.files.get_mut(path) {
                Some(old) if *old == seen => continue,
                Some(old) => *old = seen,
                None => drop(self.files.insert(path.into(), seen)),
            }
            self.dirty = true;
        }
        if self.files.len() > files.len() {
            let present: foldhash::HashSet<&str> = files.iter().map(|&(path, _)| path).collect();
            self.files.retain(|path, _| present.contains(&**path));
            self.dirty = true;
        }
    }

    /// Takes over what a run has learnt of these files, which it looked at after `time`.
    pub fn learn(&mut self, files: &[IndexEntry], time: SystemTime) {
        let files = files.iter().map(|&(path, stamp, contents)| {
            (path, Seen { stamp, settled: stamp.is_settled(time), digest: contents.known_digest() })
        });
        self.replace(files.collect());
    }

    /// How the files, in path order, differ from these. It reads those whose digests are not known yet.
    pub fn changes(&self, files: &[IndexEntry]) -> FileChanges {
        let changed = files.par_iter().filter_map(|&(path, stamp, contents)| {
            let digest = contents.digest().ok();
            let change = match self.files.get(path) {
                None => FileChange::Added,
                Some(old) if old.digest != digest => FileChange::Changed,
                Some(old) if old.stamp != stamp => FileChange::Touched,
                Some(_) => return None,
            };
            Some((path.to_owned(), change))
        });
        let mut changes: FileChanges = changed.collect();
        let added = changes.values().filter(|change| **change == FileChange::Added).count();
        if self.files.len() + added > files.len() {
            let gone = self.files.keys().filter(|&path| files.binary_search_by(|file| file.0.cmp(path)).is_err());
            changes.extend(gone.map(|path| (path.to_string(), FileChange::Removed)));
        }
        changes
    }
}
