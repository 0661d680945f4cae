//! The disk. Sources are only read, and nothing is deleted or overwritten that we did not write.

pub(crate) mod bookkeeping;
pub(crate) mod cache;
pub(crate) mod index;
mod lock;
pub(crate) mod memory;
pub(crate) mod output;
pub(crate) mod outside;
pub mod part;
pub(crate) mod private;
pub(crate) mod selection;
pub(crate) mod source;
pub(crate) mod staging;

use std::fs::Metadata;
use std::path::{Component, Path, PathBuf};

pub(crate) use bookkeeping::NAME as BOOKKEEPING;

/// The absolute path without symbolic links, of something that need not exist yet.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            _ => real.push(part),
        }
        if let Component::Normal(_) = part {
            real = real.canonicalize().unwrap_or_else(|error| missing_target(real.clone(), &error));
        }
    }
    real
}

/// Where a symbolic link would lead if its target were there. Any other path stays as it is.
fn missing_target(path: PathBuf, error: &std::io::Error) -> PathBuf {
    // Links that form a loop give another error, so this ends.
    let target = path.read_link().ok().filter(|_| error.kind() == std::io::ErrorKind::NotFound);
    target.map_or(path.clone(), |target| real_path(&path.with_file_name(target)))
}

/// That of the folder that holds a file.
pub(crate) fn real_folder(file: &Path) -> PathBuf {
    real_path(&file.with_file_name("."))
}

/// Where a file itself lies, even if it is a symbolic link.
fn real_place(file: &Path) -> Option<PathBuf> {
    Some(real_folder(file).join(file.file_name()?))
}

/// What tells one file from all others, whatever its names. `None` where the system does not say.
fn identity(found: &Metadata) -> Option<(u64, u64)> {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;
    #[cfg(unix)]
    return Some((found.dev(), found.ino()));
    #[cfg(not(unix))]
    return Some(found).and(None);
}
