//! The smaller trait, for a command that maps one file to one file. It gets threads and caching for free.

use rayon::prelude::*;

use super::{Command, Context, Work, panics};
use crate::File;
use crate::{ProjectPath, Result, Severity};

/// Maps one file to one file. Add one with [`Registry::add_transform`](crate::Registry::add_transform).
///
/// ```
/// use aigrette::{File, ProjectPath, Result, Transform, Work};
///
/// struct UnixNewlines;
///
/// impl Transform for UnixNewlines {
///     fn accepts(&self, path: &ProjectPath) -> bool {
///         path.has_extension(&["txt"])
///     }
///
///     fn transform(&self, file: File, _: &mut Work) -> Result<File> {
///         let text = file.contents().text()?.replace("\r\n", "\n");
///         Ok(file.with_contents(text))
///     }
/// }
/// ```
pub trait Transform: Send + Sync {
    /// Whether to work on the file at this path.
    fn accepts(&self, path: &ProjectPath) -> bool;

    /// The file with new contents, a new path, or both. References follow it to a new path.
    ///
    /// The result must depend only on the file, the command's options and what `work` tells.
    fn transform(&self, file: File, work: &mut Work) -> Result<File>;
}

pub(super) struct Each<T>(pub T);

impl<T: Transform> Each<T> {
    fn convert(&self, file: &File, cx: &Context) -> Result<File> {
        cx.cached(&(file.path(), file.origin(), file.contents()), |work| {
            work.describe(file.path(), [file]);
            let outcome = self.0.transform(file.clone(), work);
            work.diagnostics = work.diagnostics.drain(..).map(|diagnostic| diagnostic.file(file.path())).collect();
            outcome
        })
    }
}

impl<T: Transform> Command for Each<T> {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let mut files = Vec::new();
        for file in cx.files().filter(|file| cx.selects(file)) {
            let accepts = panics::catch(|| Ok(self.0.accepts(file.path()))).map_err(|panic| panic.file(file.path()))?;
            files.extend(accepts.then(|| file.clone()));
        }
        cx.expect_work(files.len());
        let outcomes: Vec<_> = files.par_iter().with_max_len(1).map(|file| self.convert(file, cx)).collect();
        let mut moves = Vec::new();
        for (file, outcome) in files.iter().zip(outcomes) {
            match outcome {
                Ok(converted) => {
                    cx.replace(file.path(), converted.contents().clone())?;
                    moves.push((file.path().clone(), converted.path().clone()));
                }
                Err(error) => cx.report(error.with_severity(Severity::Error).file(file.path())),
            }
        }
        cx.rename(moves)
    }
}
