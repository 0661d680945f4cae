//! Moves files, with every reference to them.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::{Context, File, ProjectPath, Result};

impl Context {
    /// Moves files from old paths to new ones, and rewrites what points at them. For `on_finish` only.
    ///
    /// It is an error to move a file that has a [`Pin`](crate::refs::Pin) other than `Unreferenced`, and then none moves.
    pub fn rename(&mut self, moves: impl IntoIterator<Item = (ProjectPath, ProjectPath)>) -> Result<()> {
        let moves: BTreeMap<_, _> = moves.into_iter().filter(|(old, new)| old != new).collect();
        if moves.is_empty() {
            return Ok(());
        }
        let rewritten = self.edited(self.references()?.rewrite(&moves)?)?;
        let files = self.files_mut()?;
        files.move_all(&moves)?;
        rewritten
            .into_iter()
            .try_for_each(|(path, contents)| files.replace(moves.get(&path).unwrap_or(&path), contents))
    }

    /// Makes the references that can be rewritten lead to a copy of each file, in the same folder. The files stay.
    #[doc(hidden)]
    pub fn redirect(&mut self, copies: impl IntoIterator<Item = (ProjectPath, ProjectPath)>) -> Result<()> {
        let references = self.references()?;
        self.apply(references.rewrite_in(references.documents().map(|(path, _)| path), &copies.into_iter().collect())?)
    }

    /// Gives each file the name that `name` makes of its final bytes: those with the new names of the files that it refers to.
    /// Files in a cycle of references keep their names. It gives the new paths by the old.
    #[doc(hidden)]
    pub fn rename_leaves_first(
        &mut self,
        files: Vec<ProjectPath>,
        name: impl Fn(&File, &Self) -> Result<String> + Sync,
    ) -> Result<BTreeMap<ProjectPath, ProjectPath>> {
        let mut moves = BTreeMap::new();
        if files.is_empty() {
            return Ok(moves);
        }
        // One graph serves all waves, because each file is edited once, and no file moves before the end.
        let references = self.references()?;
        for wave in references.leaves_first(files).waves {
            self.apply(references.rewrite_in(wave.iter(), &moves)?)?;
            let renamed =
                wave.par_iter().map(|path| Ok((path.clone(), path.sibling(&name(self.files.require(path)?, self)?)?)));
            moves.extend(renamed.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?);
        }
        references.check_moves(&moves)?;
        let others = references.documents().map(|(path, _)| path).filter(|path| !moves.contains_key(*path));
        self.apply(references.rewrite_in(others, &moves)?)?;
        self.files_mut()?.move_all(&moves)?;
        Ok(moves)
    }
}
