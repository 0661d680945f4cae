//! The one file that marks an output folder as ours, and lists the files there that we may replace or delete.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, ProjectPath, Result};

pub const NAME: &str = ".aigrette-output.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Record<Files> {
    version: u32,
    files: Files,
}

/// Our files in this folder, or `None` if it has no bookkeeping.
pub fn read(folder: &Path) -> Result<Option<BTreeSet<ProjectPath>>> {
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
    Ok(Some(serde_json::from_slice::<Record<_>>(&bytes).map_err(damaged)?.files))
}

pub fn write(files: &BTreeSet<ProjectPath>) -> Result<String> {
    Ok(serde_json::to_string_pretty(&Record { version: VERSION, files })? + "\n")
}
