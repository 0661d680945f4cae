//! Commands that are one closure.

use super::{Command, Context};
use crate::File;
use crate::Result;

/// A command that is only [`Command::on_file`]. Each run gets a clone of the closure.
///
/// ```
/// # use aigrette::{Chain, on_file, testing::Test};
/// let no_notes = on_file(|file, _| Ok((!file.path().has_extension(&["md"])).then_some(file)));
/// let chain = Chain::new(aigrette::builtins()).command("no-notes", no_notes);
/// assert_eq!(Test::new(chain).file("a.md", "").file("b.txt", "").run().paths(), ["b.txt"]);
/// ```
pub fn on_file(hook: impl FnMut(File, &mut Context) -> Result<Option<File>> + Clone + Send) -> impl Command + Clone {
    OnFile(hook)
}

/// A command that is only [`Command::on_finish`]. Each run gets a clone of the closure.
///
/// ```
/// let mut registry = aigrette::builtins();
/// registry.add("count", |()| {
///     Ok(aigrette::on_finish(|cx| cx.create_file("count.txt", cx.files().count().to_string())))
/// });
/// ```
pub fn on_finish(hook: impl FnMut(&mut Context) -> Result<()> + Clone + Send) -> impl Command + Clone {
    OnFinish(hook)
}

#[derive(Clone)]
struct OnFile<F>(F);

impl<F: FnMut(File, &mut Context) -> Result<Option<File>> + Send> Command for OnFile<F> {
    fn on_file(&mut self, file: File, cx: &mut Context) -> Result<Option<File>> {
        self.0(file, cx)
    }
}

#[derive(Clone)]
struct OnFinish<F>(F);

impl<F: FnMut(&mut Context) -> Result<()> + Send> Command for OnFinish<F> {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        self.0(cx)
    }
}
