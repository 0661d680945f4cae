//! Lists a project's input without reading it. Output never becomes input, wherever it was written.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::bookkeeping;
use crate::{Contents, Diagnostic, Globs, ProjectPath, Result};

/// Which files of a folder to take.
pub struct Selection<'a> {
    /// `None` takes everything but the folders of tools.
    pub input: Option<&'a Globs>,
    /// Files that are taken only when a pattern names them outright, as dotfiles and litter are.
    pub shy: &'a [&'a str],
    /// Folders that are never entered, as canonical paths.
    pub outputs: &'a [PathBuf],
}

/// The selected files of `folder` in no particular order. What cannot be listed goes to `problems`.
pub fn list(folder: &Path, selection: &Selection, problems: &mut Vec<Diagnostic>) -> Vec<(ProjectPath, Contents)> {
    let mut files = Vec::new();
    let walk = WalkDir::new(folder).follow_links(true).into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || selection.takes(entry, folder)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => match project_path(entry.path(), folder) {
                Ok(path) => files.push((path, Contents::on_disk(entry.into_path()))),
                Err(error) => problems.push(error),
            },
            Ok(_) => {}
            Err(error) => problems.extend(selection.problem(&error, folder)),
        }
    }
    files
}

/// The path from `folder`, with any bytes that are not Unicode replaced.
fn relative(path: &Path, folder: &Path) -> String {
    let inside = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
    inside.replace(std::path::MAIN_SEPARATOR, "/")
}

fn project_path(path: &Path, folder: &Path) -> Result<ProjectPath> {
    let text = relative(path, folder);
    if path.strip_prefix(folder).is_ok_and(|inside| inside.to_str().is_none()) {
        return Err(Diagnostic::error("the file's name is not Unicode, so no URL can name it")
            .file(text)
            .help("rename it"));
    }
    ProjectPath::new(&text)
}

impl Selection<'_> {
    fn takes(&self, entry: &DirEntry, folder: &Path) -> bool {
        let path = relative(entry.path(), folder);
        if !entry.file_type().is_dir() {
            return self.takes_file(&path);
        }
        self.enters(&path)
            && !entry.path().join(bookkeeping::NAME).exists()
            && !entry.path().canonicalize().is_ok_and(|real| self.outputs.iter().any(|out| real.starts_with(out)))
    }

    fn takes_file(&self, path: &str) -> bool {
        let matches = |globs: &Globs| ProjectPath::new(path).is_ok_and(|path| globs.matches(&path));
        !self.hides(path) && self.input.is_none_or(matches)
    }

    fn enters(&self, path: &str) -> bool {
        let of_a_tool = path == "target" || path.rsplit('/').next() == Some("node_modules");
        !self.hides(path) && self.input.map_or(!of_a_tool, |globs| globs.may_match_inside(path))
    }

    /// As in a shell, a wildcard does not match a dotfile; nor does it match litter.
    fn hides(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        let named = || {
            let parts = self.input.into_iter().flat_map(Globs::patterns).flat_map(|pattern| pattern.split('/'));
            parts.into_iter().any(|part| part == name || part.starts_with(".*") && name.starts_with('.'))
        };
        (name.starts_with('.') || is_litter(name) || self.shy.contains(&path)) && !named()
    }

    fn problem(&self, error: &walkdir::Error, folder: &Path) -> Option<Diagnostic> {
        let place = error.path().unwrap_or(folder);
        let path = relative(place, folder);
        if !path.is_empty() && !self.takes_file(&path) && !self.enters(&path) {
            return None;
        }
        Some(match error.io_error() {
            None => Diagnostic::error("this symbolic link leads to a folder that holds it")
                .file(path)
                .help("remove the link, or leave it out of `input`"),
            Some(_) if place.is_symlink() && !place.exists() => Diagnostic::warning("this symbolic link leads nowhere")
                .file(path)
                .help("restore its target, or remove it"),
            Some(error) => Diagnostic::io("list the folder", place, error),
        })
    }
}

/// What operating systems and editors leave beside the files that people save.
fn is_litter(name: &str) -> bool {
    ["Thumbs.db", "ehthumbs.db", "desktop.ini", "__MACOSX"].iter().any(|litter| name.eq_ignore_ascii_case(litter))
        || ["~", ".swp", ".swo", ".tmp", ".crdownload"].iter().any(|ending| name.ends_with(ending))
        || name.starts_with("~$")
        || name.starts_with('#') && name.ends_with('#')
}
