//! The files of a chain, in path order. No two have one path, even on a file system that ignores case.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::File;
use crate::{Contents, Diagnostic, ProjectPath, Result};

#[derive(Default)]
pub(super) struct Files {
    by_path: BTreeMap<ProjectPath, File>,
    by_lower_case: HashMap<String, ProjectPath>,
}

impl Files {
    pub fn iter(&self) -> impl Iterator<Item = &File> {
        self.by_path.values()
    }

    pub fn get(&self, path: &str) -> Option<&File> {
        self.by_path.get(path)
    }

    pub fn require(&self, path: &ProjectPath) -> Result<&File> {
        self.by_path.get(path).ok_or_else(|| absent(path))
    }

    /// The file that has this path, in any letter case.
    pub fn claimant(&self, path: &str) -> Option<&File> {
        self.get(self.by_lower_case.get(&path.to_lowercase())?.as_str())
    }

    pub fn insert(&mut self, file: File) -> Result<()> {
        match self.by_lower_case.entry(file.path().as_str().to_lowercase()) {
            Entry::Occupied(first) => return Err(clash(&self.by_path[first.get()], &file)),
            Entry::Vacant(free) => free.insert(file.path().clone()),
        };
        self.by_path.insert(file.path().clone(), file);
        Ok(())
    }

    pub fn remove(&mut self, path: &ProjectPath) -> Result<File> {
        let file = self.by_path.remove(path).ok_or_else(|| absent(path))?;
        self.by_lower_case.remove(&path.as_str().to_lowercase());
        Ok(file)
    }

    pub fn replace(&mut self, path: &ProjectPath, contents: Contents) -> Result<()> {
        let file = self.by_path.get_mut(path).ok_or_else(|| absent(path))?;
        *file = file.clone().with_contents(contents);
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
        let clashes = ProjectPath::folders_of(self.by_path.keys()).into_iter().filter_map(|folder| {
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
