//! The smaller trait, for a command that maps one file to one file. It gets threads and caching for free.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Command, Context, File};
use crate::{Contents, Diagnostic, ProjectPath, Result, Severity};

/// Maps one file to one file. Add one with [`Registry::add_transform`](crate::Registry::add_transform).
///
/// ```
/// use aigrette::{Contents, Diagnostic, File, ProjectPath, Result, Transform};
///
/// struct UnixNewlines;
///
/// impl Transform for UnixNewlines {
///     fn accepts(&self, path: &ProjectPath) -> bool {
///         path.has_extension(&["txt"])
///     }
///
///     fn transform(&self, file: &File, _warnings: &mut Vec<Diagnostic>) -> Result<Contents> {
///         Ok(file.contents().text()?.replace("\r\n", "\n").into())
///     }
/// }
/// ```
pub trait Transform: Send + Sync {
    /// Whether to work on the file at this path.
    fn accepts(&self, path: &ProjectPath) -> bool;

    /// The file's new contents. They must depend only on the file and on the command's options.
    fn transform(&self, file: &File, warnings: &mut Vec<Diagnostic>) -> Result<Contents>;

    /// The file's new path, such as one with another extension. References to the file follow it.
    fn target(&self, path: &ProjectPath) -> Result<ProjectPath> {
        Ok(path.clone())
    }
}

pub(super) struct Each<T>(pub T);

impl<T: Transform> Each<T> {
    fn convert(&self, file: &File, cx: &Context) -> Result<(Contents, ProjectPath)> {
        let contents = cx.cached(&(file.path(), file.origin(), file.contents()), |warnings| {
            let outcome = self.0.transform(file, warnings);
            *warnings = warnings.drain(..).map(|warning| warning.file(file.path())).collect();
            outcome
        })?;
        Ok((contents, self.0.target(file.path())?))
    }
}

impl<T: Transform> Command for Each<T> {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let files: Vec<File> =
            cx.files().filter(|file| cx.selects(file) && self.0.accepts(file.path())).cloned().collect();
        let outcomes: Vec<_> = files.par_iter().map(|file| self.convert(file, cx)).collect();
        let (mut converted, mut moves) = (Vec::new(), BTreeMap::new());
        for (file, outcome) in files.iter().zip(outcomes) {
            match outcome {
                Ok((contents, target)) => {
                    converted.push((file.path(), contents));
                    moves.extend((target != *file.path()).then(|| (file.path().clone(), target)));
                }
                Err(error) => cx.report(error.with_severity(Severity::Error).file(file.path())),
            }
        }
        converted.into_iter().try_for_each(|(path, contents)| cx.replace(path, contents))?;
        if moves.is_empty() {
            return Ok(());
        }
        // The user asked for these names, so a file moves even when nothing refers to it.
        let references = cx.references()?;
        let unreferenced = moves.extract_if(.., |old, _| references.to(old).next().is_none()).collect();
        cx.rename(moves)?;
        cx.files_mut()?.move_all(&unreferenced)
    }
}
