//! The one file that marks an output folder as ours, and lists the files there that we may replace or delete.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, ProjectPath, Result};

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
}

impl Default for Record {
    fn default() -> Self {
        Self { version: VERSION, files: Paths::new(), releases: Vec::new() }
    }
}

impl Record {
    /// The record once `release` is the present one, with up to `keep` earlier ones. Of those only the files
    /// stay for which `may_stay` holds.
    pub fn after(&self, release: &Paths, keep: usize, may_stay: impl Fn(&ProjectPath) -> bool) -> Self {
        let mut earlier = if keep == 0 { Vec::new() } else { self.earlier_than(release) };
        earlier.truncate(keep);
        earlier.iter_mut().for_each(|paths| paths.retain(|path| release.contains(path) || may_stay(path)));
        let mut files = release.clone();
        files.extend(earlier.iter().flatten().cloned());
        let releases = if keep == 0 { Vec::new() } else { [release.clone()].into_iter().chain(earlier).collect() };
        Self { version: VERSION, files, releases }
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

    /// The record to write before anything moves: it also claims the files that are to come.
    pub fn claiming(&self, files: &Paths) -> Self {
        Self { files: self.files.union(files).cloned().collect(), ..self.clone() }
    }

    pub fn write(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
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
    if serde_json::from_slice::<Version>(&bytes).map_err(damaged)?.version > VERSION {
        return Err(Diagnostic::error("a newer version of Aigrette wrote this output")
            .file(path.display())
            .help("upgrade Aigrette, or delete the output folder"));
    }
    serde_json::from_slice(&bytes).map(Some).map_err(damaged)
}
