//! What each file of a release needs, decided before anything is written. What stands in its way and is not ours is an error.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::places::Places;
use super::{Output, STAGING};
use crate::files::stamp::Stamp;
use crate::store::bookkeeping::{self, Paths};
use crate::store::identity;
use crate::store::index::{Seen, Stamps};
use crate::{Contents, Diagnostic, ProjectPath, Result};

/// What a file of the release needs.
pub(super) enum Need {
    /// It is there already.
    Nothing(Seen),
    Writing(Turn),
}

/// What all files of one sync are judged by.
pub(super) struct SyncPlan<'a> {
    ours: &'a Paths,
    /// The stale files that go before the new ones come.
    pub leaving: BTreeSet<&'a ProjectPath>,
    /// Files and symbolic links that stand where the release needs a folder.
    obstacles: Vec<&'a str>,
    known: &'a Stamps,
    time: SystemTime,
}

/// The order in which files are moved into place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    New,
    Replaced,
    Page,
}

impl Output {
    pub(super) fn plan<'a>(&self, ours: &'a Paths, wanted: &'a Paths, known: &'a Stamps) -> SyncPlan<'a> {
        let folders = ProjectPath::folders_of(wanted);
        let leaving = self.in_the_way(ours.difference(wanted).collect(), wanted, &folders);
        let mut obstacles: Vec<&str> = folders.into_par_iter().filter(|folder| self.is_obstacle(folder)).collect();
        obstacles.retain(|folder| !leaving.iter().any(|old| self.is_same(old.as_str(), folder)));
        SyncPlan { ours, leaving, obstacles, known, time: SystemTime::now() }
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

    /// Whether this earlier file would be served in the place of other bytes of the release, and so cannot be kept.
    pub(super) fn hides(&self, old: &ProjectPath, places: &Places) -> bool {
        let differs = |new: &Contents| {
            let file = old.under(&self.folder);
            file.metadata().is_ok_and(|found| Contents::on_disk(file, Stamp::of(&found), None).differs(new))
        };
        let is_sibling = || old.uncompressed().is_some_and(|original| places.get(&original).is_some());
        places.get(old).map_or_else(is_sibling, differs)
    }

    /// Whether two paths are one place, as they are in another letter case where the file system ignores that.
    fn is_same(&self, one: &str, other: &str) -> bool {
        let found = |path| fs::symlink_metadata(self.folder.join(path)).ok().map(|found| identity(&found));
        one == other
            || one.to_lowercase() == other.to_lowercase() && found(other).is_some() && found(one) == found(other)
    }

    pub(super) fn need(&self, path: &ProjectPath, contents: &Contents, plan: &SyncPlan) -> Result<Need> {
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
        if path.as_str().len() > 255 && path.as_str().split('/').any(|part| part.len() > 255) {
            return Err(Diagnostic::error("the name is longer than file systems allow").file(path).help("shorten it"));
        }
        if let Some(folder) = plan.obstacles.iter().find(|folder| path.lies_under(folder)) {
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
        Ok(Need::Writing(if path.uncompressed().as_ref().unwrap_or(path).is_page() { Turn::Page } else { turn }))
    }
}

fn holds_only(folder: &Path, output: &Path, leaving: &BTreeSet<&ProjectPath>) -> bool {
    let leaving: HashSet<PathBuf> =
        leaving.iter().map(|path| path.under(output)).filter(|path| path.starts_with(folder)).collect();
    let on_the_way = |entry: walkdir::DirEntry| leaving.iter().any(|path| path.starts_with(entry.path()));
    walkdir::WalkDir::new(folder).into_iter().all(|entry| entry.is_ok_and(on_the_way))
}
