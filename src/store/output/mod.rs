//! Brings an output folder up to date so that it is loadable at every moment.
//!
//! Files are staged in full before anything moves. Then the bookkeeping claims the new paths, new names
//! appear, replaced files follow, entry pages come last, and only then is anything deleted. So a hashed
//! release is always the old one or the new one, and otherwise each file is whole.

mod plan;
mod update;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use self::update::Update;
pub use super::bookkeeping::Keep;
use super::bookkeeping::{self, Record};
use super::index::Stamps;
use super::lock::Lock;
use super::real_path;
use super::staging::{PREFIX as STAGING, Staging};
use crate::{Contents, Diagnostic, Part, ProjectPath, Result};

/// The files of a release by their paths in the output, in the order of those.
#[derive(Default)]
pub struct Places<'a> {
    pub main: Vec<(ProjectPath, &'a Contents)>,
    pub parts: BTreeMap<Part, Vec<(ProjectPath, &'a Contents)>>,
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
    /// `None` until the first sync.
    record: Option<Record>,
    project: PathBuf,
    on_wait: fn(&Path),
    _lock: Lock,
}

impl Output {
    /// Refuses a folder that holds the project, or anything of anyone else's without our bookkeeping.
    /// `on_wait` is called if another run must end first.
    pub fn open(folder: &Path, project: &Path, on_wait: fn(&Path)) -> Result<Self> {
        let refuse = |cause, remedy| Err(Diagnostic::error(cause).file(folder.display()).help(remedy));
        let real = real_path(folder);
        if real_path(project).starts_with(&real) {
            return refuse("the output folder is, or contains, the project", "choose another, such as `dist/publish`");
        }
        if real.metadata().is_ok_and(|found| !found.is_dir()) {
            return refuse("the output folder is a file", "choose another path, or move the file");
        }
        let lock = Lock::take(&real, || on_wait(folder))?;
        match bookkeeping::read(&real)? {
            None if entries(&real)?.iter().any(|name| !name.starts_with(STAGING)) => {
                refuse("the output folder is not empty, and Aigrette did not write it", "empty it, or choose another")
            }
            record => Ok(Self { folder: real, record, project: project.to_owned(), on_wait, _lock: lock }),
        }
    }

    /// Makes these the files of ours in the folder and in its parts, beside those to `keep`. One that is already right is
    /// not touched, and not read if `stamps` vouches for it.
    pub fn sync(&mut self, places: &Places, keep: Keep, stamps: &mut BTreeMap<String, Stamps>) -> Result<Synced> {
        let earlier = self.record.as_ref().map(|record| record.parts.clone()).unwrap_or_default();
        // Players of an earlier release still ask for the files of a part that is no more.
        let gone = earlier.into_iter().filter(|part| !places.parts.contains_key(part));
        let (kept, gone): (BTreeSet<Part>, _) = gone.partition(|_| keep.releases > 0);
        let mut parts = places.parts.keys().map(|part| self.open_part(part)).collect::<Result<Vec<_>>>()?;
        let names = places.parts.keys().cloned().chain(kept).collect();

        // The main output names the files of its parts, so theirs come first, and go last.
        let others = parts.iter_mut().zip(&places.parts).map(|(output, (part, files))| (output, part.as_str(), files));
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
        let mut synced = Synced { removed: self.clear_parts(&gone)?, ..Synced::default() };
        let mut records = Vec::new();
        for (name, update) in updates.into_iter().rev() {
            records.push(update.finish(stamps.entry(name.into()).or_default(), &mut synced)?);
        }
        self.record = records.into_iter().next();
        Ok(synced)
    }

    fn open_part(&self, part: &Part) -> Result<Self> {
        Self::open(&part.beside(&self.folder), &self.project, self.on_wait)
    }

    fn clear_parts(&self, parts: &BTreeSet<Part>) -> Result<Vec<ProjectPath>> {
        let ours = parts.iter().filter(|part| part.beside(&self.folder).join(bookkeeping::NAME).exists());
        Ok(ours.map(|part| self.open_part(part)?.clear()).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Deletes our files, in the parts too, and gives them. The folder goes too, unless others have files there: then its bookkeeping
    /// stays, or the next run would refuse it.
    pub fn clear(mut self) -> Result<Vec<ProjectPath>> {
        let Record { files, parts, .. } = self.record.take().unwrap_or_default();
        let of_parts = self.clear_parts(&parts)?;
        self.remove_leftovers()?;
        files.iter().try_for_each(|path| self.remove(path))?;
        if entries(&self.folder)?.len() == 1 {
            self.remove(&ProjectPath::new(bookkeeping::NAME)?)?;
            // It fails for a mount point.
            let _ = fs::remove_dir(&self.folder);
        } else if !files.is_empty() || !parts.is_empty() {
            Staging::new(&self.folder, Vec::new())?.record(&Record::default())?;
        }
        Ok(files.into_iter().chain(of_parts).collect())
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
