//! The files of a chain, in path order. No two have one path, even on a file system that ignores case.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt};

use crate::File;
use crate::{Contents, Diagnostic, ProjectPath, Result};

/// Commands look files up far more often than they list them, so the order is worked out only for a listing.
#[derive(Default)]
pub(super) struct Files {
    /// In the order in which they came. A file that was removed leaves a gap.
    slots: Vec<Option<File>>,
    by_path: HashMap<ProjectPath, usize>,
    /// Only the paths that have capital letters.
    by_lower_case: HashMap<String, usize>,
    /// The slots in the order of their paths, until a file comes or goes.
    order: OnceLock<Vec<usize>>,
}

fn lower_case(path: &str) -> Cow<'_, str> {
    // Without an early exit this loop is vectorised.
    let may_change = path.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase() | !byte.is_ascii());
    may_change.then(|| path.to_lowercase()).filter(|lower| lower != path).map_or(path.into(), Cow::from)
}

impl Files {
    pub fn with_capacity(count: usize) -> Self {
        Self { slots: Vec::with_capacity(count), by_path: HashMap::with_capacity(count), ..Self::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &File> {
        let order = self.order.get_or_init(|| {
            let mut order = Vec::from_iter((0..self.slots.len()).filter(|&slot| self.slots[slot].is_some()));
            // Most files came in order, and this sort then takes one pass.
            order.sort_by_key(|&slot| self.at(slot).path());
            order
        });
        order.iter().map(|&slot| self.at(slot))
    }

    fn at(&self, slot: usize) -> &File {
        self.slots[slot].as_ref().expect("no index leads to a gap")
    }

    pub fn get(&self, path: &str) -> Option<&File> {
        self.by_path.get(path).map(|&slot| self.at(slot))
    }

    pub fn require(&self, path: &ProjectPath) -> Result<&File> {
        self.get(path.as_str()).ok_or_else(|| absent(path))
    }

    /// The file that has this path, in any letter case.
    pub fn claimant(&self, path: &str) -> Option<&File> {
        let lower = lower_case(path);
        self.by_path.get(&*lower).or_else(|| self.by_lower_case.get(&*lower)).map(|&slot| self.at(slot))
    }

    pub fn insert(&mut self, file: File) -> Result<()> {
        if let Some(first) = self.claimant(file.path().as_str()) {
            return Err(clash(first, &file));
        }
        if let Cow::Owned(lower) = lower_case(file.path().as_str()) {
            self.by_lower_case.insert(lower, self.slots.len());
        }
        self.by_path.insert(file.path().clone(), self.slots.len());
        self.slots.push(Some(file));
        self.order.take();
        Ok(())
    }

    pub fn remove(&mut self, path: &ProjectPath) -> Result<File> {
        let file = self.by_path.remove(path).and_then(|slot| self.slots[slot].take()).ok_or_else(|| absent(path))?;
        if let Cow::Owned(lower) = lower_case(path.as_str()) {
            self.by_lower_case.remove(&lower);
        }
        self.order.take();
        Ok(file)
    }

    pub fn replace(&mut self, path: &ProjectPath, contents: Contents) -> Result<()> {
        let slot = &mut self.slots[*self.by_path.get(path).ok_or_else(|| absent(path))?];
        *slot = slot.take().map(|file| file.with_contents(contents));
        Ok(())
    }

    /// Moves files all at once, so they may swap paths. After an error none has moved.
    pub fn move_all(&mut self, moves: &BTreeMap<ProjectPath, ProjectPath>) -> Result<()> {
        let mut arrivals: HashMap<String, File> = HashMap::default();
        for (old, new) in moves {
            let moved = self.get(old.as_str()).ok_or_else(|| absent(old))?.clone().with_path(new.clone());
            let staying = self.claimant(new.as_str()).filter(|other| !moves.contains_key(other.path()));
            if let Some(first) = staying.or(arrivals.get(&new.as_str().to_lowercase())) {
                return Err(clash(first, &moved));
            }
            arrivals.insert(new.as_str().to_lowercase(), moved);
        }
        moves.keys().try_for_each(|old| self.remove(old).map(drop))?;
        arrivals.into_values().try_for_each(|file| self.insert(file))
    }

    /// An error for each file that stands where another needs a folder.
    pub fn folder_clashes(&self) -> Vec<Diagnostic> {
        let clashes = ProjectPath::folders_of(self.iter().map(File::path)).into_iter().filter_map(|folder| {
            let file = self.claimant(folder)?;
            Some((file, self.iter().filter(|inside| inside.path().ancestors().any(|above| above == folder)).last()?))
        });
        clashes
            .map(|(file, inside)| {
                Diagnostic::error(format!("this path is claimed by a file, and by the folder of {}", inside.path()))
                    .file(file.path())
                    .help("rename one of them")
            })
            .collect()
    }
}

/// The files that have passed a command's `on_file`, or that it has created. Most commands change none there, so
/// the list is made only from the first change on.
#[derive(Default)]
pub(super) struct Passing {
    /// How many files passed as they were, before any change.
    same: usize,
    changed: Option<Files>,
}

impl Passing {
    /// Notes what became of `file`, the next of those `before` the command.
    pub fn pass(&mut self, file: &File, kept: Option<File>, before: &Files) -> Result<()> {
        let is_same = |kept: &File| {
            kept.path() == file.path() && kept.origin() == file.origin() && kept.contents().is(file.contents())
        };
        if self.changed.is_none() && kept.as_ref().is_some_and(is_same) {
            self.same += 1;
            return Ok(());
        }
        let files = self.files(before)?;
        kept.map_or(Ok(()), |file| files.insert(file))
    }

    pub fn files(&mut self, before: &Files) -> Result<&mut Files> {
        let files = self.changed.get_or_insert_default();
        before.iter().take(std::mem::take(&mut self.same)).try_for_each(|file| files.insert(file.clone()))?;
        Ok(files)
    }

    /// `None` if nothing changed.
    pub fn finish(self) -> Option<Files> {
        self.changed
    }
}

fn clash(first: &File, second: &File) -> Diagnostic {
    let cause = if first.path() != second.path() {
        format!("this path and {} differ only by letter case, so Windows and macOS hold only one of them", first.path())
    } else if first.origin() == second.origin() {
        "two files claim this path: it is already there when the command makes it".to_owned()
    } else {
        format!("two files claim this path: {} and {}", first.origin(), second.origin())
    };
    Diagnostic::error(cause).file(second.path()).help("rename one of them, or leave one out")
}

fn absent(path: &ProjectPath) -> Diagnostic {
    Diagnostic::error("there is no such file in the chain")
        .file(path)
        .help("check `input`, and the commands before this one")
}
