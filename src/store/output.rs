//! Brings an output folder up to date so that it is loadable at every moment.
//!
//! Files are staged in full before anything moves. Then the bookkeeping claims the new paths, new names
//! appear, replaced files follow, entry pages come last, and only then is anything deleted. So a hashed
//! release is always the old one or the new one, and otherwise each file is whole.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;

use super::bookkeeping;
use super::staging::{PREFIX as STAGING, Staging};
use crate::{Contents, Diagnostic, ProjectPath, Result};

/// What a sync did.
#[derive(Debug, Default)]
pub struct Synced {
    pub files: usize,
    pub bytes: u64,
    pub written: usize,
    pub removed: usize,
}

/// A folder that is empty, absent or ours.
pub struct Output {
    folder: PathBuf,
    ours: BTreeSet<ProjectPath>,
}

/// The order in which files are moved into place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    New,
    Replaced,
    Page,
}

impl Output {
    /// Refuses a folder that holds the project, or anything of anyone else's without our bookkeeping.
    pub fn open(folder: &Path, project: &Path) -> Result<Self> {
        let refuse = |cause, remedy| Err(Diagnostic::error(cause).file(folder.display()).help(remedy));
        let real = real_path(folder);
        if real_path(project).starts_with(&real) {
            return refuse("the output folder is, or contains, the project", "choose another, such as `dist/publish`");
        }
        if real.exists() && !real.is_dir() {
            return refuse("the output folder is a file", "choose another path, or move the file");
        }
        match bookkeeping::read(&real)? {
            None if entries(&real)?.iter().any(|name| !name.starts_with(STAGING)) => {
                refuse("the output folder is not empty, and Aigrette did not write it", "empty it, or choose another")
            }
            ours => Ok(Self { folder: real, ours: ours.unwrap_or_default() }),
        }
    }

    /// Makes these the files of ours in the folder. One that is already right is not touched.
    pub fn sync(&self, files: &BTreeMap<&ProjectPath, &Contents>) -> Result<Synced> {
        let wanted: BTreeSet<ProjectPath> = files.keys().copied().cloned().collect();
        let stale: BTreeSet<&ProjectPath> = self.ours.difference(&wanted).collect();
        let in_the_way = in_the_way(&stale, &wanted);
        let planned: Vec<Result<_>> = files
            .par_iter()
            .map(|(&path, &contents)| Ok(self.turn(path, contents, &in_the_way)?.map(|turn| (turn, path, contents))))
            .collect();
        let mut changes: Vec<_> = planned.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
        changes.sort_by_key(|&(turn, path, _)| (turn, path));
        let bytes = files.values().map(|contents| contents.size()).sum::<Result<u64>>()?;

        for leftover in entries(&self.folder)?.iter().filter(|name| name.starts_with(STAGING)) {
            // A run was killed. What cannot be removed now does no harm, and the next run tries again.
            let _ = fs::remove_dir_all(self.folder.join(leftover));
        }
        if !changes.is_empty() || !stale.is_empty() || !self.folder.join(bookkeeping::NAME).exists() {
            let staging =
                Staging::new(&self.folder, changes.iter().map(|&(_, path, contents)| (path, contents)).collect())?;
            staging.record(&self.ours.union(&wanted).cloned().collect())?;
            in_the_way.iter().try_for_each(|path| self.remove(path))?;
            staging.commit()?;
            stale.difference(&in_the_way).try_for_each(|path| self.remove(path))?;
            staging.record(&wanted)?;
        }
        Ok(Synced { files: files.len(), bytes, written: changes.len(), removed: stale.len() })
    }

    /// When to write this file, or `None` if it is there already.
    fn turn(&self, path: &ProjectPath, contents: &Contents, leaving: &BTreeSet<&ProjectPath>) -> Result<Option<Turn>> {
        let target = path.under(&self.folder);
        let taken = |place: &Path| {
            Diagnostic::error(format!("{path} belongs here, but Aigrette did not write what is in its way"))
                .file(place.display())
                .help("move it out of the output folder")
        };
        if path.as_str() == bookkeeping::NAME || path.as_str().starts_with(STAGING) {
            return Err(Diagnostic::error("Aigrette keeps this name for its bookkeeping")
                .file(path)
                .help("rename the file"));
        }
        if path.as_str().split('/').any(|part| part.len() > 255) {
            return Err(Diagnostic::error("the name is longer than file systems allow").file(path).help("shorten it"));
        }
        if let Some(folder) = self.obstacle(path).filter(|folder| !leaving.iter().any(|old| old.as_str() == *folder)) {
            return Err(taken(&self.folder.join(folder)));
        }
        let is_page = path.has_extension(&["html", "htm"]);
        let turn = match fs::symlink_metadata(&target) {
            Err(_) => Turn::New,
            Ok(found) if found.is_dir() && holds_only(&target, &self.folder, leaving) => Turn::New,
            Ok(found) if found.is_dir() => return Err(taken(&target)),
            Ok(found) if self.ours.contains(path) => {
                let comparable = found.is_file() && found.len() == contents.size()?;
                if comparable && Contents::on_disk(target).digest().ok() == Some(contents.digest()?) {
                    return Ok(None);
                }
                Turn::Replaced
            }
            // A file system that ignores case shows our old file under the new name.
            Ok(_) if leaving.iter().any(|old| old.as_str().to_lowercase() == path.as_str().to_lowercase()) => Turn::New,
            Ok(_) => return Err(taken(&target)),
        };
        Ok(Some(if is_page { Turn::Page } else { turn }))
    }

    /// A file or a symbolic link that stands where this path needs a folder. A link may lead out of the output.
    fn obstacle<'p>(&self, path: &'p ProjectPath) -> Option<&'p str> {
        path.ancestors()
            .find(|folder| fs::symlink_metadata(self.folder.join(folder)).is_ok_and(|found| !found.is_dir()))
    }

    /// Deletes a file of ours, and the folders that this leaves empty.
    fn remove(&self, path: &ProjectPath) -> Result<()> {
        let target = path.under(&self.folder);
        if self.obstacle(path).is_some() || target.is_dir() {
            return Ok(());
        }
        match fs::remove_file(&target) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(Diagnostic::io("delete the old file", &target, &error))
            }
            _ => {
                let folders = target.ancestors().skip(1).take_while(|folder| *folder != self.folder);
                folders.map_while(|folder| fs::remove_dir(folder).ok()).for_each(drop);
                Ok(())
            }
        }
    }
}

/// The stale files that must go first: a new file needs the path, in another letter case or as a folder, or
/// needs the path of their folder.
fn in_the_way<'a>(stale: &BTreeSet<&'a ProjectPath>, wanted: &BTreeSet<ProjectPath>) -> BTreeSet<&'a ProjectPath> {
    if stale.is_empty() {
        return BTreeSet::new();
    }
    let files: HashSet<String> = wanted.iter().map(|path| path.as_str().to_lowercase()).collect();
    let folders: HashSet<&str> = wanted.iter().flat_map(ProjectPath::ancestors).collect();
    let blocks = |path: &ProjectPath| {
        folders.contains(path.as_str())
            || path.ancestors().chain([path.as_str()]).any(|part| files.contains(&part.to_lowercase()))
    };
    stale.iter().copied().filter(|path| blocks(path)).collect()
}

fn holds_only(folder: &Path, output: &Path, leaving: &BTreeSet<&ProjectPath>) -> bool {
    let leaving: HashSet<PathBuf> =
        leaving.iter().map(|path| path.under(output)).filter(|path| path.starts_with(folder)).collect();
    let on_the_way = |entry: walkdir::DirEntry| leaving.iter().any(|path| path.starts_with(entry.path()));
    walkdir::WalkDir::new(folder).into_iter().all(|entry| entry.is_ok_and(on_the_way))
}

fn entries(folder: &Path) -> Result<Vec<String>> {
    match fs::read_dir(folder) {
        Ok(entries) => Ok(entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Diagnostic::io("list the output folder", folder, &error)),
    }
}

/// The absolute path without symbolic links, of something that need not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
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
