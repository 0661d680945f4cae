//! No reader ever sees half a file: each is written under a temporary name, and then moved.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use rayon::prelude::*;
use tempfile::TempDir;

use super::bookkeeping::{self, Record};
use crate::files::stamp::{self, Stamp};
use crate::pipeline::interrupt;
use crate::{Contents, Diagnostic, ProjectPath, Result};

/// How the name of a staging folder starts.
pub(super) const PREFIX: &str = ".aigrette-staging-";

/// Writes files into any folder, each one whole, and touches no others.
pub fn overwrite(folder: &Path, files: Vec<(&ProjectPath, &Contents)>) -> Result<()> {
    Staging::new(folder, files)?.commit()
}

/// Complete copies of files, beside their destination so that moving them there cannot tear one.
pub(super) struct Staging<'a> {
    folder: &'a Path,
    temporary: TempDir,
    paths: Vec<&'a ProjectPath>,
    /// The time of modification that the files get. It is over a tick ago, so a later write cannot keep it.
    dated: SystemTime,
}

impl<'a> Staging<'a> {
    pub fn new(folder: &'a Path, files: Vec<(&'a ProjectPath, &Contents)>) -> Result<Self> {
        let temporary = fs::create_dir_all(folder)
            .and_then(|()| tempfile::Builder::new().prefix(PREFIX).tempdir_in(folder))
            .map_err(|error| Diagnostic::io("write to the output folder", folder, &error))?;
        let dated = SystemTime::now() - 2 * stamp::TICK;
        let outcomes: Vec<Result<()>> = files
            .par_iter()
            .enumerate()
            .map(|(index, (path, contents))| {
                let unwritable = |error| Diagnostic::io("write the file", &path.under(folder), &error);
                let mut file = fs::File::create(temporary.path().join(index.to_string())).map_err(unwritable)?;
                contents.stream(|bytes| interrupt::check().and_then(|()| file.write_all(bytes).map_err(unwritable)))?;
                // Where this fails, the next run reads the file to know it.
                let _ = file.set_modified(dated);
                Ok(())
            })
            .collect();
        outcomes.into_iter().collect::<Result<()>>()?;
        Ok(Self { folder, temporary, paths: files.into_iter().map(|(path, _)| path).collect(), dated })
    }

    /// Moves the files into place, in their order.
    pub fn commit(&self) -> Result<()> {
        self.paths.iter().enumerate().try_for_each(|(index, path)| {
            let (staged, target) = (self.temporary.path().join(index.to_string()), path.under(self.folder));
            fs::rename(&staged, &target)
                .or_else(|_| {
                    fs::create_dir_all(target.parent().unwrap_or(self.folder))?;
                    fs::rename(&staged, &target)
                })
                .map_err(|error| Diagnostic::io("write the file", &target, &error))
        })
    }

    /// The stamp of a file that was moved into place, if nothing has written to it since.
    pub fn stamp(&self, path: &ProjectPath) -> Option<Stamp> {
        let found = fs::symlink_metadata(path.under(self.folder)).ok()?;
        Some(Stamp::of(&found)).filter(|stamp| stamp.was_modified_at(self.dated))
    }

    /// Replaces the folder's bookkeeping.
    pub fn record(&self, record: &Record) -> Result<()> {
        let (staged, target) = (self.temporary.path().join("record"), self.folder.join(bookkeeping::NAME));
        fs::write(&staged, record.write()?)
            .and_then(|()| fs::rename(&staged, &target))
            .map_err(|error| Diagnostic::io("write the output's bookkeeping", &target, &error))
    }
}
