//! Questions about the paths that a program gets and makes.

use aigrette::{Diagnostic, ProjectPath, Result};
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

pub fn no_scratch(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write a temporary file: {error}"))
        .help("free some space in the system's temporary folder, or name another in TMPDIR or TMP")
}

pub fn is_folder(target: &str) -> bool {
    target.is_empty() || target.ends_with('/')
}

/// The files in a folder, each with its path from there and its place on disk.
pub fn files_in(folder: &Path, follows_links: bool) -> Result<Vec<(ProjectPath, PathBuf)>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(follows_links).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(folder)?.to_string_lossy().replace(MAIN_SEPARATOR, "/");
            files.push((ProjectPath::new(&path)?, entry.into_path()));
        }
    }
    Ok(files)
}

pub fn is_in_packages(path: &Path) -> bool {
    path.components().any(|part| part.as_os_str() == "node_modules")
}

/// Whether a relative path starts with `..`, or climbs later.
pub fn climbs(path: &str) -> bool {
    Path::new(path).components().any(|part| part == Component::ParentDir)
}
