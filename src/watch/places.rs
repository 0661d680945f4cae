//! Where on the disk a change can matter: the input, the config, and what commands read besides.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::files::path::join;
use crate::pipeline::config;
use crate::pipeline::input::InputSnapshot;
use crate::store::outside::Outside;
use crate::store::real_path;
use crate::store::selection::Selection;
use crate::store::source::{self, Listing};

/// Linux watches each folder by itself, which lets us leave out the likes of `node_modules`, and it tells when a
/// writer closes a file. Elsewhere one watch covers a tree.
pub const INOTIFY: bool = cfg!(any(target_os = "linux", target_os = "android"));

#[derive(Default)]
pub struct WatchedPaths {
    /// Each folder that was listed by where it really is, with its paths in the project.
    folders: BTreeMap<PathBuf, BTreeSet<String>>,
    /// What was listed there.
    selections: Vec<Selection>,
    /// Single files, and what symbolic links lead to.
    others: HashSet<PathBuf>,
}

impl WatchedPaths {
    pub fn of(survey: &InputSnapshot, outside: Option<&Outside>, project: &Path) -> Self {
        let config = real_path(project).join(config::NAME);
        let mut places =
            Self { others: source::targets(&config).into_iter().chain([config]).collect(), ..Self::default() };
        places.add(&survey.selection, &survey.listing);
        if let Some(outside) = outside {
            places.others.extend(outside.places());
            let answers = outside.answers();
            let watched = answers.listings.values().filter(|(selection, _)| selection.purpose.is_watched());
            watched.for_each(|(selection, listing)| places.add(selection, listing));
        }
        places
    }

    fn add(&mut self, selection: &Selection, listing: &Listing) {
        self.selections.push(selection.clone());
        self.others.extend(listing.targets.iter().cloned());
        for (real, path) in &listing.folders {
            self.folders.entry(real.clone()).or_default().insert(path.clone());
        }
    }

    /// Whether both need the same watches.
    pub fn are_those_of(&self, other: &Self) -> bool {
        self.folders == other.folders && self.others == other.others
    }

    pub fn watch(&self, watcher: &mut RecommendedWatcher) -> notify::Result<()> {
        let is_covered = |path: &Path| path.parent().is_some_and(|parent| self.folders.contains_key(parent));
        let mode = if INOTIFY { RecursiveMode::NonRecursive } else { RecursiveMode::Recursive };
        let folders =
            self.folders.keys().filter(|folder| INOTIFY || !is_covered(folder)).map(|folder| (&**folder, mode));
        let parents = self.others.iter().filter_map(|other| other.ancestors().skip(1).find(|above| above.exists()));
        let parents: HashSet<&Path> = parents.filter(|parent| !self.folders.contains_key(*parent)).collect();
        for (folder, mode) in folders.chain(parents.into_iter().map(|parent| (parent, RecursiveMode::NonRecursive))) {
            // One that is gone or closed to us is the listing's to find.
            watcher
                .watch(folder, mode)
                .or_else(|error| if folder.read_dir().is_err() { Ok(()) } else { Err(error) })?;
        }
        Ok(())
    }

    /// Whether this was listed, or is on the way to a single file.
    pub fn has_folder(&self, real: &Path) -> bool {
        self.folders.contains_key(real) || self.others.iter().any(|other| other != real && other.starts_with(real))
    }

    /// Whether the next look would take or enter what is at this path.
    pub fn has_file(&self, real: &Path) -> bool {
        let (Some(parent), Some(name)) = (real.parent(), real.file_name()) else { return false };
        let is_taken = |selection: &Selection| {
            let paths = self.folders.get(parent).into_iter().flatten();
            let mut paths = paths.map(|folder| join(folder, &name.to_string_lossy()));
            !selection.outputs.iter().any(|out| real.starts_with(out))
                && paths.any(|path| selection.takes_file(&path) || selection.enters(&path) && real.is_dir())
        };
        self.others.contains(real) || self.selections.iter().any(is_taken)
    }
}
