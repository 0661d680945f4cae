//! Empties an output folder. A file is deleted only if it still holds what we wrote.

use std::collections::BTreeSet;
use std::fs;

use rayon::prelude::*;

use super::{Output, entries};
use crate::files::stamp::Stamp;
use crate::store::bookkeeping::{self, Paths};
use crate::store::staging::Staging;
use crate::{Contents, Part, ProjectPath, Result};

#[derive(Default)]
pub struct Cleared {
    pub removed: Vec<ProjectPath>,
    /// The files that someone has changed, and that stay.
    pub edited: Vec<ProjectPath>,
}

impl Output {
    /// Deletes our files, in the parts too. If other files are left, the bookkeeping stays, or the next run would refuse
    /// the folder. An empty folder goes too, unless `keeps_folder`.
    pub fn clear(self, keeps_folder: bool) -> Result<Cleared> {
        let mut cleared = self.clear_parts(&self.record.parts)?;
        self.remove_leftovers()?;
        let (edited, ours): (Paths, Paths) =
            self.record.files.par_iter().cloned().partition(|path| self.is_edited(path));
        ours.iter().try_for_each(|path| self.remove(path))?;
        if entries(&self.folder)?.iter().all(|name| name == bookkeeping::NAME) {
            self.remove(&ProjectPath::new(bookkeeping::NAME)?)?;
            // It fails for a mount point.
            let _ = (!keeps_folder).then(|| fs::remove_dir(&self.folder));
        } else if !ours.is_empty() || !self.record.parts.is_empty() {
            Staging::new(&self.folder, Vec::new())?.record(&self.record.clone().only(edited.clone()))?;
        }
        cleared.removed.extend(ours);
        cleared.edited.extend(edited);
        Ok(cleared)
    }

    pub(super) fn clear_parts(&self, parts: &BTreeSet<Part>) -> Result<Cleared> {
        let mut all = Cleared::default();
        for part in parts.iter().filter(|part| self.has_part(part)) {
            let Cleared { removed, edited } =
                self.open_part(part, None)?.clear(part.beside(&self.folder).is_symlink())?;
            all.removed.extend(removed);
            all.edited.extend(edited);
        }
        Ok(all)
    }

    fn is_edited(&self, path: &ProjectPath) -> bool {
        let place = path.under(&self.folder);
        let Ok(found) = fs::symlink_metadata(&place) else { return false };
        // With no digest to compare, a file that is newer than the bookkeeping may have been edited.
        let is_newer = || {
            found.modified().ok()
                > fs::metadata(self.folder.join(bookkeeping::NAME)).and_then(|own| own.modified()).ok()
        };
        let digest = found.is_file().then(|| Contents::on_disk(place, Stamp::of(&found), None).digest().ok()).flatten();
        digest.is_none_or(|digest| self.record.wrote(path, digest).map_or_else(is_newer, |is_ours| !is_ours))
    }
}
