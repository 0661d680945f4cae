//! Puts pictures into the output folder, each whole or not at all.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::TempDir;

use crate::store::real_path;
use crate::texture::{Effort, Image};
use crate::{Diagnostic, Result};

pub(super) struct ImageWriter<'a> {
    /// Real paths: the folder, and the files that are being read.
    folder: &'a Path,
    sources: HashSet<PathBuf>,
    effort: Effort,
    staging: TempDir,
    staged: AtomicUsize,
    /// The folders that are there, and lie inside.
    made: Mutex<HashSet<PathBuf>>,
}

impl<'a> ImageWriter<'a> {
    pub fn new(folder: &'a Path, effort: Effort, sources: HashSet<PathBuf>) -> Result<Self> {
        let staging = fs::create_dir_all(folder)
            .and_then(|()| tempfile::Builder::new().prefix(".aigrette-unpack-").tempdir_in(folder))
            .map_err(|error| Diagnostic::io("write to the output folder", folder, &error))?;
        Ok(Self { folder, sources, effort, staging, staged: AtomicUsize::new(0), made: Mutex::default() })
    }

    /// Gives the size of the file.
    pub fn write(&self, file: &str, picture: &Image) -> Result<u64> {
        let target = self.folder.join(file);
        let unwritable = |error| Diagnostic::io("write the file", &target, &error);
        let refuse = |cause: &str| Err(Diagnostic::error(cause).file(target.display()).help("choose another `--out`"));
        let parent = target.parent().unwrap_or(self.folder);
        if !self.made.lock().is_ok_and(|made| made.contains(parent)) {
            if real_path(parent) != parent {
                return refuse("a link in the output folder would lead the file elsewhere");
            }
            fs::create_dir_all(parent).map_err(unwritable)?;
            self.made.lock().iter_mut().for_each(|made| made.extend([parent.to_owned()]));
        }
        // Where letter case is ignored, the real path has that of the file which is there.
        if self.sources.contains(&target) || target.canonicalize().is_ok_and(|real| self.sources.contains(&real)) {
            return refuse("it would overwrite the atlas itself");
        }
        let png = picture.encode_png(self.effort)?;
        let staged = self.staging.path().join(self.staged.fetch_add(1, Ordering::Relaxed).to_string());
        fs::write(&staged, &png).and_then(|()| fs::rename(&staged, &target)).map_err(unwritable)?;
        Ok(png.len() as u64)
    }
}
