//! Brings an output folder up to date so that it is loadable at every moment.
//!
//! Files are staged in full before anything moves. Then the bookkeeping claims the new paths, new names
//! appear, replaced files follow, entry pages come last, and only then is anything deleted. So a hashed
//! release is always the old one or the new one, and otherwise each file is whole.

mod clear;
mod plan;
mod recover;
mod update;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use self::update::Update;
pub use super::bookkeeping::Keep;
use super::bookkeeping::{self, Paths, Record};
use super::index::Stamps;
use super::lock::Lock;
use super::real_path;
use super::staging::PREFIX as STAGING;
use crate::{Contents, Diagnostic, Part, ProjectPath, Result};

/// The files of a release by their paths in the output, in the order of those.
#[derive(Default)]
pub struct Places<'a> {
    pub main: Vec<(ProjectPath, &'a Contents)>,
    pub parts: BTreeMap<Part, Vec<(ProjectPath, &'a Contents)>>,
    /// The files whose names stand for their bytes.
    pub hashed: Paths,
}

impl Places<'_> {
    /// The file at this path, in whichever output.
    fn get(&self, path: &ProjectPath) -> Option<&Contents> {
        let mut outputs = self.parts.values().chain([&self.main]);
        outputs.find_map(|files| Some(files[files.binary_search_by(|(own, _)| own.cmp(path)).ok()?].1))
    }
}

/// What a sync did.
#[derive(Debug, Default)]
pub struct Synced {
    pub files: usize,
    pub bytes: u64,
    pub written: Vec<ProjectPath>,
    pub removed: Vec<ProjectPath>,
}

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

    /// Makes these the files of ours in the folder and in its parts, beside those to `keep`. One that is already right is
    /// not touched, and not read if `stamps` vouches for it.
    pub fn sync(&mut self, places: &Places, keep: Keep, stamps: &mut BTreeMap<String, Stamps>) -> Result<Synced> {
        // Players of an earlier release still ask for the hashed files of a part that is no more.
        let gone = self.record.parts.iter().filter(|part| !places.parts.contains_key(part)).cloned();
        let (kept, gone): (BTreeSet<Part>, _) = gone.partition(|part| keep.releases > 0 && self.has_part(part));
        let all =
            places.parts.iter().map(|(part, files)| (part, &files[..])).chain(kept.iter().map(|part| (part, &[][..])));
        let all: Vec<_> = all.collect();
        let parts =
            all.iter().map(|(part, _)| self.open_part(part, stamps.get(part.as_str()))).collect::<Result<Vec<_>>>()?;
        let names = all.iter().map(|&(part, _)| part.clone()).collect();

        // The main output names the files of its parts, so theirs come first, and go last.
        let others = parts.iter().zip(&all).map(|(output, &(part, files))| (output, part.as_str(), files));
        let mut updates = Vec::new();
        for (output, name, files) in others {
            updates.push((
                name,
                Update::stage(output, files, places, BTreeSet::new(), keep, stamps.entry(name.into()).or_default())?,
            ));
        }
        updates.push((
            "",
            Update::stage(self, &places.main, places, names, keep, stamps.entry(String::new()).or_default())?,
        ));
        updates.iter().rev().try_for_each(|(_, update)| update.claim())?;
        updates.iter().try_for_each(|(_, update)| update.put_in_place())?;
        let mut synced = Synced { removed: self.clear_parts(&gone)?.removed, ..Synced::default() };
        let mut records = Vec::new();
        for (name, update) in updates.into_iter().rev() {
            records.push(update.finish(stamps.entry(name.into()).or_default(), &mut synced)?);
        }
        self.record = records.swap_remove(0);
        Ok(synced)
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
