//! The one file that marks an output folder as ours, and lists the files there that we may replace or delete.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Digest, Part, ProjectPath, Result};

pub const NAME: &str = ".aigrette-output.json";
const VERSION: u32 = 1;

pub type Paths = BTreeSet<ProjectPath>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    /// Every file that we wrote, or were about to when a run was killed.
    pub files: Paths,
    /// Under `keep`, the files of the present release and of those before it, newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    releases: Vec<Paths>,
    /// The second outputs beside this folder, each of which has bookkeeping of its own.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub parts: BTreeSet<Part>,
    /// The files whose names stand for their bytes. Only those can stay after their release.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    hashed: Paths,
    /// What each file held when we wrote it. Bookkeeping from before this field has none.
    #[serde(default)]
    digests: BTreeMap<ProjectPath, ShortDigest>,
}

impl Default for Record {
    fn default() -> Self {
        let (files, releases, parts, hashed, digests) = Default::default();
        Self { version: VERSION, files, releases, parts, hashed, digests }
    }
}

/// Which earlier files stay in an output folder.
#[derive(Clone, Copy)]
pub struct Keep {
    /// How many releases before the present one.
    pub releases: usize,
    /// Whether the new files are no release, so that they push none out.
    pub is_preview: bool,
}

impl Record {
    /// The record of files that are known to be ours, in a folder that has lost its bookkeeping.
    pub fn recovered(files: Vec<(ProjectPath, Digest)>) -> Self {
        let mut record =
            Self { files: files.iter().map(|(path, _)| path.clone()).collect(), ..Self::default() }.migrated();
        record.set_digests(files);
        record
    }

    /// Bookkeeping with no digests does not say which files are hashed, so their names have to tell.
    fn migrated(mut self) -> Self {
        let is_hash =
            |part: &str| part.len() >= 4 && part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        let has_hash = |path: &&ProjectPath| path.name().split(['.', '@']).skip(1).any(is_hash);
        if self.digests.is_empty() {
            self.hashed.extend(self.files.iter().filter(has_hash).cloned());
        }
        self
    }

    pub fn set_digests(&mut self, files: impl IntoIterator<Item = (ProjectPath, Digest)>) {
        // Joining two sorted maps takes one pass.
        self.digests.append(&mut files.into_iter().map(|(path, digest)| (path, digest.into())).collect());
    }

    /// Whether we wrote these bytes to this path. `None` if the record does not say.
    pub fn wrote(&self, path: &ProjectPath, digest: Digest) -> Option<bool> {
        self.digests.get(path).map(|known| *known == digest.into())
    }

    /// The record of a folder in which only these of our files are left.
    pub fn only(mut self, files: Paths) -> Self {
        self.digests.retain(|path, _| files.contains(path));
        Self { files, digests: self.digests, ..Self::default() }
    }

    /// The record once `present` is in place, of which `hashed` are named by their bytes. It lacks their digests.
    /// Of the earlier releases only hashed files stay, and only those for which `may_stay` holds.
    pub fn after(
        &self,
        (present, hashed): (&Paths, &Paths),
        parts: BTreeSet<Part>,
        keep: Keep,
        may_stay: impl Fn(&ProjectPath) -> bool,
    ) -> Self {
        let may_stay = |path: &ProjectPath| self.hashed.contains(path) && may_stay(path);
        let mut releases = match keep {
            Keep { releases: 0, .. } => Vec::new(),
            Keep { is_preview: true, .. } => self.releases.clone(),
            Keep { is_preview: false, .. } => [present.clone()].into_iter().chain(self.earlier_than(present)).collect(),
        };
        releases.truncate(keep.releases.saturating_add(1));
        releases.iter_mut().for_each(|paths| paths.retain(|path| present.contains(path) || may_stay(path)));
        let mut files = present.clone();
        files.extend(releases.iter().flatten().cloned());
        let kept = || files.difference(present);
        let hashed = present.intersection(hashed).chain(kept()).cloned().collect();
        let digests = kept().filter_map(|path| Some((path.clone(), *self.digests.get(path)?))).collect();
        Self { version: VERSION, files, releases, parts, hashed, digests }
    }

    fn earlier_than(&self, release: &Paths) -> Vec<Paths> {
        let mut releases = self.releases.clone();
        if releases.first() == Some(release) {
            return releases.split_off(1);
        }
        // Files of no release are those of a run without `keep`, or of a killed one that players may have seen.
        let strays = self.files.iter().filter(|path| {
            !self.releases.iter().any(|paths| paths.contains(*path))
                && (self.releases.is_empty() || !release.contains(*path))
        });
        releases.resize_with(releases.len().max(1), Paths::new);
        releases[0].extend(strays.cloned());
        releases.retain(|paths| paths != release && !paths.is_empty());
        releases
    }

    /// The record to write before anything moves: it also claims the files and the parts that are to come.
    pub fn claiming(&self, after: &Self) -> Self {
        let mut journal = Self { parts: &self.parts | &after.parts, ..self.clone() };
        for path in after.files.difference(&self.files) {
            journal.files.insert(path.clone());
            journal.hashed.extend(after.hashed.get(path).cloned());
            journal.digests.extend(after.digests.get(path).map(|digest| (path.clone(), *digest)));
        }
        journal
    }

    pub fn write(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}

/// The start of a digest, written as 16 hex digits. 64 bits are enough to notice an edit.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct ShortDigest([u8; 8]);

impl TryFrom<String> for ShortDigest {
    type Error = hex::FromHexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

impl From<ShortDigest> for String {
    fn from(digest: ShortDigest) -> Self {
        format!("{:016x}", u64::from_be_bytes(digest.0))
    }
}

impl From<Digest> for ShortDigest {
    fn from(digest: Digest) -> Self {
        Self(digest.start())
    }
}

/// The record of this folder, or `None` if it has no bookkeeping.
pub fn read(folder: &Path) -> Result<Option<Record>> {
    #[derive(Deserialize)]
    struct Version {
        version: u32,
    }
    let path = folder.join(NAME);
    let bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        outcome => outcome.map_err(|error| Diagnostic::io("read the output's bookkeeping", &path, &error))?,
    };
    let damaged = |error| {
        Diagnostic::error(format!("the output's bookkeeping is damaged: {error}"))
            .file(path.display())
            .help("delete the output folder, and run again")
    };
    // A newer version may have other fields.
    let record = serde_json::from_slice::<Record>(&bytes);
    let version_alone = |_| serde_json::from_slice::<Version>(&bytes).map(|only| only.version);
    if record.as_ref().map(|record| record.version).or_else(version_alone).map_err(damaged)? > VERSION {
        return Err(Diagnostic::error("a newer version of Aigrette wrote this output")
            .file(path.display())
            .help("upgrade Aigrette, or delete the output folder"));
    }
    record.map(Record::migrated).map(Some).map_err(damaged)
}

/// The files of the newest release in a copy of an output folder. Without bookkeeping those are all files in it.
pub fn newest_release(folder: &Path) -> Result<Vec<ProjectPath>> {
    if folder.is_file() {
        return Err(Diagnostic::error("this is no folder").file(folder.display()).help("name the folder of a release"));
    }
    if let Some(Record { files, releases, .. }) = read(folder)? {
        return Ok(releases.into_iter().next().unwrap_or(files).into_iter().collect());
    }
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter(|_| folder.exists()) {
        let entry = entry.map_err(|error| Diagnostic::io("list the release", folder, &error.into()))?;
        let path =
            entry.path().strip_prefix(folder).ok().and_then(Path::to_str).filter(|_| !entry.file_type().is_dir());
        files.extend(path.and_then(|path| ProjectPath::new(&path.replace(std::path::MAIN_SEPARATOR, "/")).ok()));
    }
    Ok(files)
}
