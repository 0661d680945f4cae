//! Brings an output folder up to date so that it is loadable at every moment.
//!
//! Files are staged in full before anything moves. Then the bookkeeping claims the new paths, new names
//! appear, replaced files follow, entry pages come last, and only then is anything deleted. So a hashed
//! release is always the old one or the new one, and otherwise each file is whole.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

pub use super::bookkeeping::Keep;
use super::bookkeeping::{self, Paths, Record};
use super::index::{Seen, Stamps};
use super::lock::Lock;
use super::staging::{PREFIX as STAGING, Staging};
use super::{identity, real_path};
use crate::stamp::Stamp;
use crate::{Contents, Diagnostic, ProjectPath, Result};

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
    _lock: Lock,
}

/// What a file of the release needs.
enum Need {
    /// It is there already.
    Nothing(Seen),
    Writing(Turn),
}

/// What all files of one sync are judged by.
struct Plan<'a> {
    ours: &'a Paths,
    /// The stale files that go before the new ones come.
    leaving: BTreeSet<&'a ProjectPath>,
    /// Files and symbolic links that stand where the release needs a folder.
    obstacles: Vec<&'a str>,
    known: &'a Stamps,
    time: SystemTime,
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
    /// `on_wait` is called if another run must end first.
    pub fn open(folder: &Path, project: &Path, on_wait: &dyn Fn(&Path)) -> Result<Self> {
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
            record => Ok(Self { folder: real, record, _lock: lock }),
        }
    }

    /// Makes these the files of ours in the folder, beside those to `keep`. One that is already
    /// right is not touched, and not read if `stamps` vouches for it.
    pub fn sync(&mut self, files: &[(&ProjectPath, &Contents)], keep: Keep, stamps: &mut Stamps) -> Result<Synced> {
        let (none, wanted) = (Record::default(), files.iter().map(|&(path, _)| path.clone()).collect());
        let before = self.record.as_ref().unwrap_or(&none);
        let plan = self.plan(&before.files, &wanted, stamps);
        let after = before.after(&wanted, keep, |path| !plan.leaving.contains(path));
        let stale: Vec<&ProjectPath> = before.files.difference(&after.files).collect();

        let needs: Vec<_> = files.par_iter().map(|(path, contents)| self.need(path, contents, &plan)).collect();
        let (mut seen, mut changes) = (Vec::with_capacity(files.len()), Vec::new());
        for (&(path, contents), need) in files.iter().zip(needs) {
            match need? {
                Need::Nothing(found) => seen.push((path.as_str(), found)),
                Need::Writing(turn) => changes.push((turn, path, contents)),
            }
        }
        changes.sort_by_key(|&(turn, path, _)| (turn, path));

        self.remove_leftovers()?;
        if !changes.is_empty() || self.record.as_ref() != Some(&after) {
            let staging =
                Staging::new(&self.folder, changes.iter().map(|&(_, path, contents)| (path, contents)).collect())?;
            let journal = before.claiming(&wanted);
            if self.record.as_ref() != Some(&journal) {
                staging.record(&journal)?;
            }
            plan.leaving.iter().try_for_each(|path| self.remove(path))?;
            staging.commit()?;
            stale.iter().filter(|path| !plan.leaving.contains(**path)).try_for_each(|path| self.remove(path))?;
            if after != journal {
                staging.record(&after)?;
            }
            seen.par_extend(changes.par_iter().filter_map(|(_, path, contents)| {
                Some((
                    path.as_str(),
                    Seen { stamp: staging.stamp(path)?, settled: true, digest: contents.digest().ok() },
                ))
            }));
        }
        let synced = Synced {
            files: files.len(),
            bytes: files.iter().map(|(_, contents)| contents.size()).sum::<Result<u64>>()?,
            written: changes.into_iter().map(|(_, path, _)| path.clone()).collect(),
            removed: stale.into_iter().cloned().collect(),
        };
        stamps.replace(seen);
        self.record = Some(after);
        Ok(synced)
    }

    /// Deletes our files, and gives them. The folder goes too, unless others have files there: then its bookkeeping
    /// stays, or the next run would refuse it.
    pub fn clear(mut self) -> Result<Vec<ProjectPath>> {
        let files = self.record.take().unwrap_or_default().files;
        self.remove_leftovers()?;
        files.iter().try_for_each(|path| self.remove(path))?;
        if entries(&self.folder)?.len() == 1 {
            self.remove(&ProjectPath::new(bookkeeping::NAME)?)?;
            // It fails for a mount point.
            let _ = fs::remove_dir(&self.folder);
        } else if !files.is_empty() {
            Staging::new(&self.folder, Vec::new())?.record(&Record::default())?;
        }
        Ok(files.into_iter().collect())
    }

    /// Removes what a killed run had staged. What cannot be removed now does no harm, and the next run tries again.
    fn remove_leftovers(&self) -> Result<()> {
        for leftover in entries(&self.folder)?.iter().filter(|name| name.starts_with(STAGING)) {
            let _ = fs::remove_dir_all(self.folder.join(leftover));
        }
        Ok(())
    }

    fn plan<'a>(&self, ours: &'a Paths, wanted: &'a Paths, known: &'a Stamps) -> Plan<'a> {
        let folders = ProjectPath::folders_of(wanted);
        let leaving = self.in_the_way(ours.difference(wanted).collect(), wanted, &folders);
        let mut obstacles: Vec<&str> = folders.into_par_iter().filter(|folder| self.is_obstacle(folder)).collect();
        obstacles.retain(|folder| !leaving.iter().any(|old| self.is_same(old.as_str(), folder)));
        Plan { ours, leaving, obstacles, known, time: SystemTime::now() }
    }

    /// The stale files that must go first: a new file needs the path, or needs it as a folder, or needs the path of
    /// their folder.
    fn in_the_way<'a>(
        &self,
        stale: Vec<&'a ProjectPath>,
        wanted: &Paths,
        folders: &BTreeSet<&str>,
    ) -> BTreeSet<&'a ProjectPath> {
        if stale.is_empty() {
            return BTreeSet::new();
        }
        let files: HashMap<String, &str> =
            wanted.iter().map(|path| (path.as_str().to_lowercase(), path.as_str())).collect();
        let folders: HashMap<String, &str> = folders.iter().map(|&folder| (folder.to_lowercase(), folder)).collect();
        let is_among = |part: &str, new: &HashMap<String, &str>| {
            new.get(&part.to_lowercase()).is_some_and(|new| self.is_same(part, new))
        };
        let blocks = |path: &&ProjectPath| {
            is_among(path.as_str(), &folders)
                || path.ancestors().chain([path.as_str()]).any(|part| is_among(part, &files))
        };
        stale.into_iter().filter(blocks).collect()
    }

    /// Whether two paths are one place, as they are in another letter case where the file system ignores that.
    fn is_same(&self, one: &str, other: &str) -> bool {
        let found = |path| fs::symlink_metadata(self.folder.join(path)).ok().map(|found| identity(&found));
        one == other
            || one.to_lowercase() == other.to_lowercase() && found(other).is_some() && found(one) == found(other)
    }

    fn need(&self, path: &ProjectPath, contents: &Contents, plan: &Plan) -> Result<Need> {
        let leaving = &plan.leaving;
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
        if let Some(folder) = path.ancestors().find(|folder| plan.obstacles.contains(folder)) {
            return Err(taken(&self.folder.join(folder)));
        }
        let turn = match fs::symlink_metadata(&target) {
            Err(_) => Turn::New,
            Ok(found) if found.is_dir() && holds_only(&target, &self.folder, leaving) => Turn::New,
            Ok(found) if found.is_dir() => return Err(taken(&target)),
            Ok(found) if plan.ours.contains(path) => {
                let stamp = Stamp::of(&found);
                if found.is_file() && stamp.size == contents.size()? {
                    let known = plan.known.digest(path.as_str(), stamp);
                    let digest = known.or_else(|| Contents::on_disk(target, stamp, None).digest().ok());
                    if digest == Some(contents.digest()?) {
                        let settled = known.is_some() || stamp.is_settled(plan.time);
                        return Ok(Need::Nothing(Seen { stamp, settled, digest }));
                    }
                }
                Turn::Replaced
            }
            // A file system that ignores case shows our old file under the new name.
            Ok(_) if leaving.iter().any(|old| self.is_same(old.as_str(), path.as_str())) => Turn::New,
            Ok(_) => return Err(taken(&target)),
        };
        Ok(Need::Writing(if path.is_page() { Turn::Page } else { turn }))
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
