//! The one file that marks an output folder as ours, and lists the files there that we may replace or delete.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Part, ProjectPath, Result};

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
}

impl Default for Record {
    fn default() -> Self {
        Self { version: VERSION, files: Paths::new(), releases: Vec::new(), parts: BTreeSet::new() }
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
    /// The record once `present` is in place. Of the earlier releases only the files stay for which `may_stay` holds.
    pub fn after(
        &self,
        present: &Paths,
        parts: BTreeSet<Part>,
        keep: Keep,
        may_stay: impl Fn(&ProjectPath) -> bool,
    ) -> Self {
        let mut releases = match keep {
            Keep { releases: 0, .. } => Vec::new(),
            Keep { is_preview: true, .. } => self.releases.clone(),
            Keep { is_preview: false, .. } => [present.clone()].into_iter().chain(self.earlier_than(present)).collect(),
        };
        releases.truncate(keep.releases.saturating_add(1));
        releases.iter_mut().for_each(|paths| paths.retain(|path| present.contains(path) || may_stay(path)));
        let mut files = present.clone();
        files.extend(releases.iter().flatten().cloned());
        Self { version: VERSION, files, releases, parts }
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
        Self { files: &self.files | &after.files, parts: &self.parts | &after.parts, ..self.clone() }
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
