//! The one trait that every step of a chain implements, ours and yours alike.

use super::Context;
use crate::File;
use crate::Result;

/// A step of a chain. Commands run one at a time: each gets every file in path order, and then
/// `on_finish`, before the next starts. A command is made afresh for each run.
///
/// ```
/// use aigrette::{Command, Context, File, Result};
///
/// /// Takes notes out of the release, and says how many there were.
/// struct DropNotes(usize);
///
/// impl Command for DropNotes {
///     fn on_file(&mut self, file: File, _: &mut Context) -> Result<Option<File>> {
///         let is_note = file.path().has_extension(&["md"]);
///         self.0 += usize::from(is_note);
///         Ok((!is_note).then_some(file))
///     }
///
///     fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
///         cx.create_file("notes.txt", format!("{} notes were left out", self.0))
///     }
/// }
/// ```
#[allow(unused_variables)]
pub trait Command: Send {
    /// Keep, change or rename the file, or return `None` to take it out of the chain.
    ///
    /// Files that the command's `include` and `exclude` rule out pass by without a call. After an error the
    /// other files still come, so that one run reports them all, but `on_finish` does not.
    fn on_file(&mut self, file: File, cx: &mut Context) -> Result<Option<File>> {
        Ok(Some(file))
    }

    /// Runs after the last file. It may read, replace, rename or remove any file that is still in the chain.
    /// What `cx.create_file` adds goes to the commands that follow.
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        Ok(())
    }
}
