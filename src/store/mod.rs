//! The disk. Sources are only read, and nothing is deleted or overwritten that we did not write.

mod bookkeeping;
pub(crate) mod cache;
pub(crate) mod index;
mod lock;
pub(crate) mod memory;
pub(crate) mod output;
pub(crate) mod source;
pub(crate) mod staging;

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
        if let (Component::Normal(_), Ok(resolved)) = (part, real.canonicalize()) {
            real = resolved;
        }
    }
    real
}
