//! `split`: sends files to a second output. Paths and references stay as they are, so the two outputs laid over each other
//! are the whole release.

use aigrette::{Bytes, Command, Context, Diagnostic, File, Part, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::count;

/// Sends the files under `include` to a second output.
#[derive(Deserialize, JsonSchema)]
pub struct Split {
    /// The name of that output. The part `remote` of `dist/publish` is the folder `dist/publish-remote`.
    part: Part,
}

impl Command for Split {
    fn on_finish(&mut self, cx: &mut Context) -> Result<()> {
        let files: Vec<File> = cx.files().filter(|file| cx.selects(file)).cloned().collect();
        if files.len() == cx.files().count() {
            let error = Diagnostic::error("this would leave nothing in the main output");
            return Err(error.help("list the part's files under `include`"));
        }
        if files.is_empty() {
            let warning = Diagnostic::warning(format!("no file goes to the part `{}`", self.part));
            cx.report(warning.help("correct the globs of `include`; a merged image is no file any more"));
        }
        files.iter().for_each(|file| cx.set_part(file, self.part.clone()));

        let references = cx.references()?;
        let mut warnings = Vec::new();
        for page in cx.files() {
            let descriptors = references.descriptors_of(page.path()).filter_map(|path| cx.file(path));
            let apart =
                descriptors.filter(|one| cx.part(one) != cx.part(page) && (cx.selects(one) || cx.selects(page)));
            warnings.extend(apart.map(|descriptor| {
                Diagnostic::warning(format!(
                    "it goes to another output than {}, which looks for it there",
                    descriptor.path()
                ))
                .file(page.path())
                .help("have `include` take both, or neither")
            }));
        }
        warnings.into_iter().for_each(|warning| cx.report(warning));
        let size = Bytes(files.iter().map(|file| file.contents().size()).sum::<Result<u64>>()?);
        cx.report(Diagnostic::info(format!("{}, {size}, to the part `{}`", count(files.len(), "file"), self.part)));
        Ok(())
    }
}
