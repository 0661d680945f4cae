//! A folder that has lost its bookkeeping, as a half-deleted one has, is still ours if all that is left in it is.

use std::path::{MAIN_SEPARATOR, Path};

use walkdir::{DirEntry, WalkDir};

use super::STAGING;
use crate::files::stamp::Stamp;
use crate::store::bookkeeping::Record;
use crate::store::index::Stamps;
use crate::store::selection::is_litter;
use crate::{Contents, ProjectPath};

/// `None` if the folder has a file that the last run, of which `known` tells, did not write.
pub(super) fn record(folder: &Path, known: Option<&Stamps>) -> Option<Record> {
    let counts = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with(STAGING) && !is_litter(&name)
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(counts) {
        let entry = entry.ok()?;
        if !entry.file_type().is_dir() {
            let path = entry.path().strip_prefix(folder).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/");
            let (written, stamp) = (known?.get(&path)?.digest?, Stamp::of(&entry.path().symlink_metadata().ok()?));
            Contents::on_disk(entry.into_path(), stamp, None).digest().ok().filter(|found| *found == written)?;
            files.push((ProjectPath::new(&path).ok()?, written));
        }
    }
    Some(Record::recovered(files))
}
