//! Brings an output folder up to date so that it is loadable at every moment.
//!
//! Files are staged in full before anything moves. Then the bookkeeping claims the new paths, new names
//! appear, replaced files follow, entry pages come last, and only then is anything deleted. So a hashed
//! release is always the old one or the new one, and otherwise each file is whole.

mod clear;
mod places;
mod plan;
mod recover;
mod update;

pub use self::places::{Places, Synced};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub use super::bookkeeping::Keep;
use super::bookkeeping::{self, Record};
use super::index::Stamps;
use super::lock::Lock;
use super::real_path;
use super::staging::PREFIX as STAGING;
use crate::{Diagnostic, Part, ProjectPath, Result};

/// A folder that is empty or ours. No other run works on it while this lasts.
pub struct Output {
    folder: PathBuf,
    record: Record,
    project: PathBuf,
    on_wait: fn(&Path),
    _lock: Lock,
}

impl Output {
    /// Refuses a folder that holds the project, or anything of anyone else's without our bookkeeping.
    /// `known` is what the last run wrote there. `on_wait` is called if another run must end first.
    pub fn open(folder: &Path, project: &Path, known: Option<&Stamps>, on_wait: fn(&Path)) -> Result<Self> {
        let refuse = |cause, remedy| Err(Diagnostic::error(cause).file(folder.display()).help(remedy));
        let real = real_path(folder);
        if real_path(project).starts_with(&real) {
            return refuse("the output folder is, or contains, the project", "choose another, such as `dist/publish`");
        }
        if real.metadata().is_ok_and(|found| !found.is_dir()) {
            return refuse("the output folder is a file", "choose another path, or move the file");
        }
        let lock = Lock::take(&real, || on_wait(folder))?;
        let record = bookkeeping::read(&real)?;
        let Some(record) = record.or_else(|| recover::record(&real, known)) else {
            return refuse(
                "the output folder is not empty, and Aigrette did not write it",
                "empty it, or choose another",
            );
        };
        Ok(Self { folder: real, record, project: project.to_owned(), on_wait, _lock: lock })
    }

    /// Refuses a folder that was an output once, and that someone has since made a project of.
    pub fn check_is_no_project(&self, config: &str) -> Result<()> {
        if self.folder.join(config).exists() && !self.record.files.contains(config) {
            let error = Diagnostic::error(format!("the output folder has its own {config}, so it is a project"));
            return Err(error.file(self.folder.display()).help("choose another output folder"));
        }
        Ok(())
    }

    /// The bookkeeping, unless its file is not there: it may have been deleted since the folder was opened.
    fn saved_record(&self) -> Option<&Record> {
        self.folder.join(bookkeeping::NAME).exists().then_some(&self.record)
    }

    fn has_part(&self, part: &Part) -> bool {
        part.beside(&self.folder).join(bookkeeping::NAME).exists()
    }

    fn open_part(&self, part: &Part, known: Option<&Stamps>) -> Result<Self> {
        Self::open(&part.beside(&self.folder), &self.project, known, self.on_wait)
    }

    /// Removes what a killed run had staged. What cannot be removed now does no harm, and the next run tries again.
    fn remove_leftovers(&self) -> Result<()> {
        for leftover in entries(&self.folder)?.iter().filter(|name| name.starts_with(STAGING)) {
            let _ = fs::remove_dir_all(self.folder.join(leftover));
        }
        Ok(())
    }

    /// Whether a file or a symbolic link stands in this folder's place. A link may lead out of the output.
    fn is_obstacle(&self, folder: &str) -> bool {
        fs::symlink_metadata(self.folder.join(folder)).is_ok_and(|found| !found.is_dir())
    }

    /// Deletes a file of ours, and the folders that this leaves empty.
    fn remove(&self, path: &ProjectPath) -> Result<()> {
        let target = path.under(&self.folder);
        if path.ancestors().any(|folder| self.is_obstacle(folder)) || target.is_dir() {
            return Ok(());
        }
        match fs::remove_file(&target) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(Diagnostic::io("delete the old file", &target, &error))
            }
            _ => {
                let folders = target.ancestors().skip(1).take_while(|folder| *folder != self.folder);
                folders.take_while(|folder| fs::remove_dir(folder).is_ok() || !folder.exists()).for_each(drop);
                Ok(())
            }
        }
    }
}

fn entries(folder: &Path) -> Result<Vec<String>> {
    match fs::read_dir(folder) {
        Ok(entries) => Ok(entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Diagnostic::io("list the output folder", folder, &error)),
    }
}
