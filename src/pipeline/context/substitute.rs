//! Lets a file take the place of another, as a translation does. To later commands it is the project's file of that path.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Context, File, ProjectPath, Result};

impl Context {
    /// Moves each of `chosen` to its path in `places`, over any file that is there. The other files in `places` are removed.
    /// References from a chosen file and to it follow; `redirected` are further files to which references follow. For
    /// `on_finish` only.
    #[doc(hidden)]
    pub fn substitute(
        &mut self,
        places: &BTreeMap<ProjectPath, ProjectPath>,
        chosen: &BTreeSet<ProjectPath>,
        redirected: &BTreeSet<ProjectPath>,
    ) -> Result<()> {
        let taken: BTreeSet<&ProjectPath> = chosen.iter().map(|path| &places[path]).collect();
        let follows = places.iter().filter(|(path, _)| chosen.contains(*path) || redirected.contains(*path));
        let follows = follows.map(|(path, place)| (path.clone(), place.clone())).collect();
        let references = self.references()?;
        let stays =
            |path: &&ProjectPath| chosen.contains(*path) || !places.contains_key(*path) && !taken.contains(path);
        self.apply(references.redirect(references.documents().map(|(path, _)| path).filter(stays), &follows)?)?;

        let mut new = Vec::new();
        for (path, place) in places {
            let contents = self.remove(path)?.contents().clone();
            match (chosen.contains(path), self.file(place)) {
                (false, _) => {}
                (true, Some(_)) => self.replace(place, contents)?,
                (true, None) => {
                    self.insert(File::new(place.clone(), contents))?;
                    new.push(place.clone());
                }
            }
        }
        self.environment.scanner.add_originals(new);
        self.stand_ins.extend(places.clone());
        Ok(())
    }

    /// Whether the run is a `check`, which reports more than a build does.
    #[doc(hidden)]
    pub fn is_check(&self) -> bool {
        self.environment.is_check
    }
}
