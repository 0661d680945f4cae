//! The list of the files that `pack` wrote with a template. A template's output can look like anything, so only this list
//! tells a later `pack` which files it may replace. For `ui.lua` it is the hidden file `.ui.lua.aigrette`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::formats::atlas::read::LARGEST;
use crate::{Digest, File, ProjectPath, Result};

const ENDING: &str = ".aigrette";

/// The record of the atlas whose first descriptor has this name.
pub fn of(descriptor: &ProjectPath, files: &[File]) -> Result<File> {
    let entry = |file: &File| Ok((file.path().to_string(), Digest::of(&file.contents().bytes()?).to_string()));
    let digests = files.iter().map(entry).collect::<Result<BTreeMap<_, _>>>()?;
    let text = serde_json::to_string_pretty(&digests)? + "\n";
    Ok(File::generated(ProjectPath::new(&format!(".{descriptor}{ENDING}"))?, text.into()))
}

pub fn is_named_so(name: &str) -> bool {
    name.starts_with('.') && name.ends_with(ENDING)
}

/// The files beside the record that are still as `pack` wrote them.
pub fn unchanged_files(record: &Path, text: &str) -> Option<Vec<PathBuf>> {
    let digests: BTreeMap<String, String> = serde_json::from_str(text).ok()?;
    let unchanged = |(name, digest): (String, String)| {
        let name = ProjectPath::new(&name).ok().filter(|name| name.folder().is_empty())?;
        let path = record.with_file_name(name.as_str());
        // A page can be larger than a descriptor.
        path.metadata().ok().filter(|found| found.is_file() && found.len() <= 16 * LARGEST)?;
        (Digest::of(&fs::read(&path).ok()?).to_string() == digest).then_some(path)
    };
    Some(digests.into_iter().filter_map(unchanged).collect())
}
